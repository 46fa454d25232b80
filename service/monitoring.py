"""Metrics and structured logs. Neither ever holds a message's text or a whole id."""

import json
import logging
import os
import time
import traceback

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from triage.engine.context import current_turn
from triage.engine.messages import Reply

logger = logging.getLogger(__name__)


class Metrics:
    def __init__(self) -> None:
        own = self._registry = CollectorRegistry()
        self.requests = Histogram(
            "triage_request_seconds", "HTTP requests", ["route", "status"], registry=own
        )
        self._turns = Counter("triage_turns", "Turns answered", ["agent", "degraded"], registry=own)
        self._usage = Counter("triage_llm_usage", "LLM requests and tokens", ["kind"], registry=own)

    def count(self, reply: Reply) -> None:
        self._turns.labels(reply.agent, str(reply.degraded).lower()).inc()
        for kind, amount in reply.usage:
            self._usage.labels(kind).inc(amount)

    def render(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        all_workers = CollectorRegistry()
        multiprocess.MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
        return generate_latest(all_workers)


class Observer:
    """Times and logs each request under its route's pattern, since a real path may hold an id."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            if scope["type"] == "http":
                route, seconds = getattr(scope.get("route"), "path", "other"), time.perf_counter() - started
                self._metrics.requests.labels(route, status).observe(seconds)
                fields = {
                    "method": scope["method"],
                    "route": route,
                    "status": status,
                    "ms": round(seconds * 1000),
                }
                logger.info("request", extra={"fields": fields | scope.get("log_fields", {})})


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {"at": self.formatTime(record, "%Y-%m-%dT%H:%M:%S%z"), "level": record.levelname.lower()}
        line |= {"event": record.getMessage().strip(), **getattr(record, "fields", {})}
        if turn := current_turn.get(None):
            line["session"] = turn.session_label
        if record.exc_info and record.exc_info[1]:
            line["error"] = _without_text(record.exc_info[1])
        return json.dumps(line, ensure_ascii=False)


def _without_text(error: BaseException) -> str:
    """An exception's own text may quote the user, so only its type and place are logged."""
    here = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
    return f"{_without_text(error.__cause__)}\nwhich caused\n{here}" if error.__cause__ else here


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in ("service", "triage"):
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("openai").setLevel(logging.CRITICAL)  # The SDK's records may quote the conversation.
