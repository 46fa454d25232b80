"""Tracing of our own within turns, beside whatever the host program has set up for itself.

A turn is recorded even if the SDK's tracing is turned off. The host's own processors hear of it too, but
the SDK's default exporter, which would send every message to OpenAI, does not.
"""

from typing import Any

from agents import TracingProcessor
from agents.tracing import get_trace_provider, set_trace_provider
from agents.tracing.processors import BackendSpanExporter, BatchTraceProcessor, default_processor
from agents.tracing.provider import DefaultTraceProvider

from triage.engine.run import current_run
from triage.engine.tracing.record import Recorder
from triage.settings import Settings


class _WithinTurns:
    """Stands in for the SDK's trace provider. Only what is created within a turn isn't the host's."""

    def __init__(self, host: Any) -> None:
        self.exporters: list[TracingProcessor] = []
        self._host = host
        self._recorder = Recorder()
        self._ours = DefaultTraceProvider()
        self._ours.set_disabled(False)

    def create_trace(self, *arguments: Any, **options: Any) -> Any:
        if current_run.get(None):
            self._ours.set_processors([self._recorder, *self.exporters, *self._hosts_processors()])
        return self._provider().create_trace(*arguments, **options)

    def create_span(self, *arguments: Any, **options: Any) -> Any:
        return self._provider().create_span(*arguments, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._host, name)

    def _provider(self) -> Any:
        return self._ours if current_run.get(None) else self._host

    def _hosts_processors(self) -> list[TracingProcessor]:
        if not isinstance(self._host, DefaultTraceProvider) or self._host.is_disabled():
            return []
        return [each for each in self._host.get_processors() if each is not default_processor()]


def record_traces(settings: Settings) -> None:
    provider: Any = get_trace_provider()
    if not isinstance(provider, _WithinTurns):
        provider = _WithinTurns(provider)
        set_trace_provider(provider)
    provider.exporters = []
    if settings.export_traces and settings.openai_api_key:
        exporter = BackendSpanExporter(settings.openai_api_key.get_secret_value())
        provider.exporters = [BatchTraceProcessor(exporter)]
