"""Recording a turn's trace from the SDK's own spans."""

import time
from typing import Any

from agents import (
    AgentSpanData,
    CustomSpanData,
    FunctionSpanData,
    GenerationSpanData,
    HandoffSpanData,
    Span,
    Trace,
    TracingProcessor,
    set_trace_processors,
)
from agents.tracing.processors import BackendSpanExporter, BatchTraceProcessor

from triage.engine.context import Turn, current_turn
from triage.engine.tracing.flags import announces_handoff, asks_for_a_person, bounces
from triage.errors import TriageError
from triage.settings import Settings

MAX_TEXT = 4_000


def record_traces(settings: Settings) -> None:
    """Replace the SDK's exporter, which would send every message to OpenAI."""
    processors: list[TracingProcessor] = [_Recorder()]
    if settings.export_traces and settings.openai_api_key:
        processors.append(
            BatchTraceProcessor(BackendSpanExporter(settings.openai_api_key.get_secret_value()))
        )
    set_trace_processors(processors)


class Recording:
    """Made as a turn begins; `close` gives the trace that is stored with it."""

    def __init__(self, turn: Turn[Any]) -> None:
        self._turn, self._started = turn, time.perf_counter()
        self._state_before = turn.state.model_dump(mode="json")

    def close(self, outcome: str | Exception) -> dict[str, Any]:
        turn = self._turn
        record: dict[str, Any] = {
            "agent": turn.agent,
            "ms": round((time.perf_counter() - self._started) * 1000, 2),
        }
        if bounces(turn.steps):
            turn.flag("bounce")
        if asks_for_a_person(turn.message):
            turn.flag("human_requested")
        if isinstance(outcome, Exception):
            turn.flag("failed")
            record["error"] = str(outcome) if isinstance(outcome, TriageError) else type(outcome).__name__
        else:
            if turn.ai_generated and announces_handoff(outcome):
                turn.flag("handoff_not_made")
            state = turn.state.model_dump(mode="json")
            record["changes"] = {
                key: value for key, value in state.items() if self._state_before.get(key) != value
            }
            record["context"] = turn.desk.summary(turn)
        return record | {
            "handoffs": turn.handoffs,
            "steps": turn.steps,
            "flags": turn.flags,
            "usage": turn.usage.model_dump(),
            "previous_response_id": turn.chain.response_id,
        }


class _Recorder(TracingProcessor):
    """Lists spans in the order they start, each with its depth, so that a reader can draw the tree."""

    def __init__(self) -> None:
        self._open: dict[str | None, tuple[dict[str, Any], float]] = {}

    def on_span_start(self, span: Span[Any]) -> None:
        if turn := current_turn.get(None):
            parent = self._open.get(span.parent_id)
            step = {"kind": "step", "name": "", "ms": 0.0, "agent": turn.agent}
            step["depth"] = parent[0]["depth"] + 1 if parent else 0
            turn.steps.append(step)
            self._open[span.span_id] = (step, time.perf_counter())

    def on_span_end(self, span: Span[Any]) -> None:
        if opened := self._open.pop(span.span_id, None):
            step, started = opened
            step["ms"] = round((time.perf_counter() - started) * 1000, 2)
            step |= _details(span.span_data, current_turn.get())
            if span.error:
                step["error"] = span.error["message"]
                if step["kind"] == "handoff" and "requested_agents" in (span.error["data"] or {}):
                    current_turn.get().flag("handoff_dropped")

    def on_trace_start(self, trace: Trace) -> None: ...
    def on_trace_end(self, trace: Trace) -> None: ...
    def shutdown(self) -> None: ...
    def force_flush(self) -> None: ...


def _details(data: object, turn: Turn[Any]) -> dict[str, Any]:
    match data:
        case AgentSpanData():
            return {"kind": "agent", "name": data.name}
        case GenerationSpanData(model="routine"):
            return {"kind": "routine", "name": turn.agent}
        case GenerationSpanData():
            return {"kind": "llm", "name": data.model, **(data.model_config or {}), **(data.usage or {})}
        case FunctionSpanData():
            texts = {"arguments": (data.input or "")[:MAX_TEXT], "result": str(data.output or "")[:MAX_TEXT]}
            return {"kind": "tool", "name": data.name, **texts}
        case HandoffSpanData() if data.to_agent:
            return {"kind": "handoff", "name": f"{data.from_agent} → {data.to_agent}", **turn.handoffs[-1]}
        case CustomSpanData():
            return {"name": data.name, "data": data.data}
    return {"name": type(data).__name__}
