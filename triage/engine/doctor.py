"""Checking a set-up: each check tries the real thing and says what it found."""

import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import make_url

from triage.engine.context import Turn
from triage.engine.desk import Desk, HandOff, Say, Specialist, Step
from triage.engine.engine import Engine
from triage.engine.messages import Reply
from triage.engine.models.llm import Llm
from triage.engine.sessions import store
from triage.errors import TriageError
from triage.settings import Settings, slips

_WORDS = ("walnut", "harbor", "violet", "lantern", "pepper", "meadow", "copper", "falcon")
_NEEDS = (
    ("no connection", "Check OPENAI_BASE_URL, and that the server is running"),
    ("insufficient_quota", "The account needs credit"),
    ("model_not_found", "Set TRIAGE_MODEL to a model that this key may use"),
    ("401", "Check OPENAI_API_KEY"),
    ("403", "The key isn't allowed this model or region"),
    (
        "404",
        "Check TRIAGE_MODEL, and that OPENAI_BASE_URL ends in /v1 or, for an Azure deployment, in "
        "?api-version=VERSION. A provider without the Responses API needs TRIAGE_MODEL_API=chat",
    ),
    ("429", "The provider's rate limit is used up"),
    ("400", "It needs a model with tool calls turned on. Also try TRIAGE_MODEL_API=chat"),
    ("in time", "Raise TRIAGE_TURN_TIMEOUT, or use a faster model"),
    ("cut off", "Raise the server's limit on output tokens"),
    ("unknown tool", "It needs a model that can call tools"),
    ("unusable", "Check that OPENAI_BASE_URL is the API's address, and try TRIAGE_MODEL_API=chat"),
)
_SIMPLE_INPUT = (
    "the provider refuses `strict` schemas, the service's notes or calls that it didn't make, so it gets "
    "simplified requests, at the cost of a refused one now and then"
)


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
            await engine.database.check()
            yield Finding(
                subject, "passed", f"{_without_secrets(settings.database_url)} is sound and takes writes"
            )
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
    word = secrets.choice(_WORDS)
    first = await engine.chat(f"The code word is {word}. Remember it, and reply with the word ready.")
    try:
        question = "What is the code word? Reply with that word alone."
        second = await engine.chat(question, session_id=first.session_id, listener=lambda *_: None)
        turns = (await engine.trace(first.session_id))["turns"]
    finally:
        await engine.database.write(lambda c: store.erase(c, first.session_id))
    model = engine.model_name
    if first.degraded or second.degraded:
        cause = next(step["error"] for turn in turns for step in turn["steps"] if "error" in step)
        return [Finding("conversation", "failed", f"{model}: {cause}. {_what_it_needs(cause)}".strip())]
    if not (first.ai_generated and second.ai_generated) and engine.llm:
        return [Finding("conversation", "failed", f"{model} kept handing off or refused, and never answered")]
    detail = f"{model} answered a plain and a streamed turn, each after a handoff"
    findings = [
        Finding("conversation", "passed", detail),
        _chain(engine.llm, first, second, turns[1]["flags"]),
    ]
    if engine.llm:
        findings.append(_memory(word, second))
    if engine.llm and engine.llm.habits.wants_simple_input:
        findings.append(Finding("requests", "warning", _SIMPLE_INPUT))
    return findings


def _what_it_needs(cause: str) -> str:
    return next((need for sign, need in _NEEDS if sign in cause), "")


def _chain(llm: Llm | None, first: Reply, second: Reply, flags: list[str]) -> Finding:
    if llm is None:
        return Finding("chain", "passed", "the built-in model needs none; no LLM is configured")
    if not llm.provider.keeps_chains:
        return Finding("chain", "passed", "Chat Completions has none, so each request sends the history")
    if not llm.can_chain:
        return Finding("chain", "warning", "the provider can't chain, so each request sends the history")
    if "chain_rebuilt" in flags or not (first.previous_response_id and second.previous_response_id):
        return Finding("chain", "warning", "the provider refused the stored id, so the history was resent")
    return Finding("chain", "passed", "turn two sent the stored id with a locally made call and its output")


def _memory(word: str, second: Reply) -> Finding:
    if word in second.answer.lower():
        return Finding("memory", "passed", "in turn two the model repeated a word from turn one")
    detail = "the model couldn't repeat a word from turn one. Try TRIAGE_MODEL_API=chat, or a larger model"
    return Finding("memory", "failed", detail)
