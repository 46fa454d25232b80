"""Recording a turn's trace from the SDK's own spans."""

import time
from typing import Any

from agents import (
    AgentSpanData,
    CustomSpanData,
    FunctionSpanData,
    GenerationSpanData,
    GuardrailSpanData,
    HandoffSpanData,
    Span,
    Trace,
    TracingProcessor,
)
from pydantic_core import to_jsonable_python

from triage.engine import states
from triage.engine.run import Run, current_run
from triage.engine.tracing.flags import bounces
from triage.errors import TriageError

MAX_TEXT = 4_000

Record = dict[str, Any]


class Recording:
    """Made as a turn begins; gives the trace that is stored with it."""

    def __init__(self, run: Run) -> None:
        self._run, self._started = run, time.perf_counter()
        self._state_before = states.dump(run.turn.state)

    def answered(self, state: Record) -> Record:
        turn = self._run.turn
        changes = {key: value for key, value in state.items() if self._state_before.get(key) != value}
        # While a person has the conversation, the desk takes no part in it.
        return self._record(changes=changes, context=turn.desk.summary(turn) if self._run.steps else {})

    def failed(self, error: Exception) -> Record:
        turn = self._run.turn
        turn.flag("failed")
        if turn.has_begun_effect:
            turn.flag("outcome_unknown")
        return self._record(error=str(error) if isinstance(error, TriageError) else type(error).__name__)

    def _record(self, **outcome: object) -> Record:
        run, turn = self._run, self._run.turn
        if bounces(run.steps):
            turn.flag("bounce")
        return {
            "agent": turn.agent,
            "ms": _ms_since(self._started),
            **outcome,
            "handoffs": turn.handoffs,
            "steps": run.steps,
            "flags": turn.flags,
            "usage": run.usage.model_dump(),
            "previous_response_id": run.chain.response_id,
        }


class Recorder(TracingProcessor):
    """Lists spans in the order they start, each with its depth, so that a reader can draw the tree."""

    def __init__(self) -> None:
        self._open: dict[str | None, tuple[Record, float, Run]] = {}

    def on_span_start(self, span: Span[Any]) -> None:
        if run := current_run.get(None):
            parent = self._open.get(span.parent_id)
            above: Record = parent[0] if parent else {"agent": run.turn.agent, "depth": -1}
            agent = span.span_data.name if isinstance(span.span_data, AgentSpanData) else above["agent"]
            step = {"kind": "step", "name": "", "ms": 0.0, "agent": agent, "depth": above["depth"] + 1}
            run.steps.append(step)
            self._open[span.span_id] = (step, time.perf_counter(), run)

    def on_span_end(self, span: Span[Any]) -> None:
        if opened := self._open.pop(span.span_id, None):
            step, started, run = opened
            step |= {"ms": _ms_since(started), **_details(span.span_data, step["agent"], run)}
            if span.error:
                step.setdefault("error", span.error["message"])
                run.tool_failed |= step["kind"] == "tool"
                if step["kind"] == "handoff" and "requested_agents" in (span.error["data"] or {}):
                    run.turn.flag("handoff_dropped")

    def on_trace_start(self, trace: Trace) -> None: ...
    def on_trace_end(self, trace: Trace) -> None: ...
    def shutdown(self) -> None: ...
    def force_flush(self) -> None: ...


def _details(data: object, agent: str, run: Run) -> Record:
    match data:
        case AgentSpanData():
            return {"kind": "agent", "name": data.name}
        case GenerationSpanData(model="routine"):
            return {"kind": "routine", "name": agent}
        case GenerationSpanData():
            return {"kind": "llm", "name": data.model, **(data.model_config or {}), **(data.usage or {})}
        case FunctionSpanData():
            texts = {"arguments": (data.input or "")[:MAX_TEXT], "result": str(data.output or "")[:MAX_TEXT]}
            return {"kind": "tool", "name": data.name, **texts}
        case HandoffSpanData() if data.to_agent:
            made = {"from": data.from_agent, "to": data.to_agent}
            reasons = [each["reason"] for each in run.turn.handoffs if each["to"] == data.to_agent]
            name = f"{data.from_agent} → {data.to_agent}"
            return {"kind": "handoff", "name": name, **made, "reason": reasons[-1] if reasons else ""}
        case GuardrailSpanData():
            return {
                "kind": "guardrail",
                "name": data.name,
                "result": "tripped" if data.triggered else "passed",
            }
        case CustomSpanData():
            return {"name": data.name, "data": to_jsonable_python(data.data, fallback=str)}
    return {"name": str(getattr(data, "type", type(data).__name__))}


def _ms_since(started: float) -> float:
    return round((time.perf_counter() - started) * 1000, 2)
