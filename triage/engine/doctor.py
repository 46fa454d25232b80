"""Checking a set-up: each check tries the real thing and says what it found."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import make_url

from triage.engine.context import Turn
from triage.engine.desk import Desk, HandOff, Say, Specialist, Step
from triage.engine.engine import Engine
from triage.engine.messages import Reply
from triage.engine.sessions import store
from triage.errors import TriageError
from triage.settings import Settings, slips

_QUESTION = "Reply with the word ready."


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: Literal["passed", "warning", "failed"]
    detail: str


def check_settings(settings: Settings) -> list[Finding]:
    warnings = slips()
    if settings.today:
        warnings.append(f"TRIAGE_TODAY pins the date to {settings.today}; unset it in production")
    if settings.openai_base_url and not (settings.uses_llm or settings.model):
        warnings.append("OPENAI_BASE_URL has no effect until TRIAGE_MODEL or OPENAI_API_KEY is set")
    found = [Finding("settings", "warning", warning) for warning in warnings]
    return found or [Finding("settings", "passed", "all valid")]


async def check_service(settings: Settings) -> AsyncIterator[Finding]:
    """The store, then a short conversation in it, which is erased afterwards."""
    subject = "store"
    try:
        # With shortcuts on, a routine's call and its output reach the provider together with a stored id.
        async with Engine([_desk()], settings.model_copy(update={"shortcuts": True})) as engine:
            await engine.check_store()
            yield Finding(subject, "passed", f"{_without_secrets(settings.database_url)} takes writes")
            subject = "conversation"
            for finding in await _converse(engine):
                yield finding
    except TriageError as error:
        yield Finding(subject, "failed", str(error))


def _without_secrets(url: str) -> str:
    return make_url(url).set(query={}).render_as_string(hide_password=True)


def _desk() -> Desk[Any]:
    """Every turn starts with a routine handoff, and leaves the answer to the model."""

    def pass_to(key: str) -> Callable[[Turn[Any]], Step | None]:
        return lambda turn: None if turn.handoffs else HandOff(key, "a check")

    agents = [
        Specialist(
            key=key,
            instructions="The conversation was passed to you. Answer in a few words, and call no tool.",
            handoffs=[other],
            routine=pass_to(other),
            guess=lambda turn: Say("Ready."),
        )
        for key, other in (("first", "second"), ("second", "first"))
    ]
    return Desk(key="doctor", title="Doctor", agents=agents, check_figures=False)


async def _converse(engine: Engine) -> list[Finding]:
    first = await engine.chat(_QUESTION)
    try:
        second = await engine.chat(_QUESTION, session_id=first.session_id, listener=lambda *_: None)
        turns = (await engine.trace(first.session_id))["turns"]
    finally:
        await engine.database.write(lambda c: store.erase(c, first.session_id))
    if first.degraded or second.degraded:
        cause = next(step["error"] for turn in turns for step in turn["steps"] if "error" in step)
        return [Finding("conversation", "failed", f"{engine.model_name}: {cause}")]
    if not (first.ai_generated and second.ai_generated) and engine.llm:
        return [Finding("conversation", "failed", f"{engine.model_name} kept handing off and never answered")]
    detail = f"{engine.model_name} answered a plain and a streamed turn, each after a handoff"
    return [Finding("conversation", "passed", detail), _chain(engine, first, second, turns[1]["flags"])]


def _chain(engine: Engine, first: Reply, second: Reply, flags: list[str]) -> Finding:
    if engine.llm is None:
        return Finding("chain", "passed", "the built-in model needs none; no LLM is configured")
    if not engine.llm.provider.keeps_chains:
        return Finding("chain", "passed", "Chat Completions has none, so each request sends the transcript")
    if not engine.llm.can_chain:
        return Finding("chain", "warning", "the provider can't chain, so each request sends the transcript")
    if "chain_rebuilt" in flags or not (first.previous_response_id and second.previous_response_id):
        detail = "the provider refused the stored id with a locally made call, so the transcript was resent"
        return Finding("chain", "warning", detail)
    return Finding("chain", "passed", "turn two sent the stored id with a locally made call and its output")
