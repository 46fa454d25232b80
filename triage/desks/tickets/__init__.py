"""A desk in Python, as a worked example: a day's support counts become one JSON object."""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from agents import RunContextWrapper
from pydantic import BaseModel, Field, ValidationError, field_validator

from triage.desks.contract import enforce, object_in
from triage.desks.tickets.commands import keys_of
from triage.desks.tickets.priority import rank
from triage.desks.tickets.reading import Request, read
from triage.desks.tickets.suggestions import suggest
from triage.engine.context import Turn
from triage.engine.desk import Call, Desk, HandOff, NoState, Say, Specialist, Step, tool
from triage.errors import InvalidInput
from triage.texts import Texts

FIELDS = {"date", "top_issue", "action", "count", "total", "counts", "priority_rule"}

Context = RunContextWrapper[Turn[NoState]]
Text = Annotated[str, Field(min_length=1, max_length=500)]


class Preferences(BaseModel):
    priority_rule: Text = "결제/환불 > 로그인 > 기능요청"
    output_schema: list[Text] | Text | dict[Text, Any] = ["date", "top_issue", "action"]

    @field_validator("output_schema")
    @classmethod
    def _names_keys(cls, schema: Any) -> Any:
        if not 0 < len(keys_of(schema)) <= 20:
            raise ValueError('must name 1 to 20 keys, such as ["date", "top_issue"]')
        return schema


class Count(BaseModel):
    issue: str
    count: int = Field(ge=0)


def make_digest(context: Context, counts: list[Count], date: dt.date | None) -> dict[str, Any]:
    """Rank one day's tickets by the user's rule. `date` is YYYY-MM-DD, or null if the user gave none."""
    turn, totals = context.context, dict[str, int]()
    for entry in counts:
        totals[entry.issue] = totals.get(entry.issue, 0) + entry.count
    _refuse_days_added_up(turn.work, totals)
    rule = _preferences(turn)["priority_rule"]
    top = next(iter(rank(totals, rule)), None)
    digest = {
        "date": str(date or turn.today),
        "top_issue": top,
        "action": _texts(turn)("action", issue=top, count=totals[top]) if top else _texts(turn)("no_action"),
        "count": totals[top] if top else 0,
        "total": sum(totals.values()),
        "counts": totals,
        "priority_rule": rule,
    }
    turn.data = digest
    return digest


def remember(context: Context, priority_rule: str | None, output_schema: list[str] | None) -> str:
    """Change the standing rule ("A/B > C") or the output's keys, if asked to. Null leaves one as it is."""
    changes = {"priority_rule": priority_rule, "output_schema": output_schema}
    context.context.memory.remember({key: value for key, value in changes.items() if value is not None})
    return _describe(context.context, "remembered")


def forget(context: Context) -> str:
    """Erase what is remembered, if asked to."""
    context.context.memory.forget()
    return _describe(context.context, "forgotten")


def next_step(turn: Turn[NoState]) -> Step:
    """The built-in model's reading: first any change to the preferences, then the digest."""
    request: Request = turn.work
    turn.unused = request.unused
    turn.suggestions = suggest(request, turn.memory.values["priority_rule"], _texts(turn))
    if not _are_valid(request.changes | request.this_time):
        return Say(_describe(turn, "bad_preference"))
    if request.forget and "forget" not in turn.results:
        return Call("forget")
    if request.changes and "remember" not in turn.results:
        return Call("remember", dict.fromkeys(Preferences.model_fields) | request.changes)
    if request.doubt or not request.days:
        return Say(_without_a_digest(turn))
    if turn.agent != "digest":
        return HandOff("digest", "the message has counts")
    if "make_digest" not in turn.results:
        [(day, counts)] = request.days.items()
        listed = [{"issue": issue, "count": count} for issue, count in counts]
        return Call("make_digest", {"counts": listed, "date": day})
    return Say(_conform(turn, {}))


def certain_step(turn: Turn[NoState]) -> Step | None:
    """A closed form needs no LLM, unless the schema has a key that only an LLM can fill."""
    request: Request = turn.work
    keys = request.changes.get("output_schema") or _keys(turn)
    return next_step(turn) if request.is_closed and (not request.days or set(keys) <= FIELDS) else None


class Tickets(Desk[NoState]):
    async def begin(self, turn: Turn[NoState]) -> None:
        values = turn.memory.values
        turn.work = read(turn.message, turn.today, values["priority_rule"], keys_of(values["output_schema"]))

    def finish(self, turn: Turn[NoState], answer: str) -> str:
        request, written = turn.work, object_in(answer)
        if request.is_closed and request.days and turn.has_llm and not turn.data:  # It skipped the tool.
            [(day, counts)] = request.days.items()
            make_digest(RunContextWrapper(turn), [Count(issue=name, count=n) for name, n in counts], day)
        if turn.data or written:
            return _conform(turn, written)
        change = _confirmation(turn)
        return answer if change in answer else f"{answer}\n\n{change}"

    def facts(self, turn: Turn[NoState]) -> list[str]:
        """A digest holds only its keys, so this is where it shows the rule that it followed."""
        return [_texts(turn)("priority", rule=_preferences(turn)["priority_rule"])]


def build() -> Tickets:
    tools = [tool(remember), tool(forget)]
    front_desk = Specialist(
        key="front_desk",
        name={"ko": "안내", "en": "Front desk"},
        description="Explains the desk, and keeps the priority rule and the output schema.",
        instructions="Hand support counts to digest. Change the rule or the schema only when asked to.",
        tools=tools,
        routine=certain_step,
        guess=next_step,
    )
    digest = Specialist(
        key="digest",
        name={"ko": "문의 요약", "en": "Digest"},
        description="Turns a day's support counts into one JSON object.",
        instructions="Call make_digest with the counts, then answer with one JSON object that has the keys "
        "of output_schema, in order. Never add up the counts of different days: ask which day is wanted. "
        "Answer a question about an earlier digest in prose, with no call. "
        "Change the rule or the schema only when asked to.",
        tools=[tool(make_digest), *tools],
        routine=certain_step,
        guess=next_step,
    )
    return Tickets(
        key="tickets",
        title={"ko": "문의 요약", "en": "Ticket digest"},
        agents=[front_desk, digest],
        memory=Preferences,
        openers={"ko": ["환불 3건, 로그인 오류 7건, 기능요청 1건"], "en": ["3 refunds, 7 login errors"]},
        stream_text=False,
    )


def _refuse_days_added_up(request: Request, totals: Mapping[str, int]) -> None:
    daily = [sum(count for _, count in counts) for counts in request.days.values()]
    if len(daily) > 1 and max(daily) < sum(totals.values()) == sum(daily):
        raise InvalidInput("these counts are of different days, and a digest covers one")


def _are_valid(changes: Mapping[str, Any]) -> bool:
    try:
        Preferences.model_validate(changes)
    except ValidationError:
        return False
    return True


def _without_a_digest(turn: Turn[NoState]) -> str:
    request, texts, change = turn.work, _texts(turn), _confirmation(turn)
    if not (request.doubt or request.unused):
        return change or _describe(turn, "help")
    if request.doubt != "several_days":
        turn.flag("not_understood")
    lines = [change]
    if request.unused:
        lines.append(texts("unused", parts=", ".join(f"“{part}”" for part in request.unused)))
    if request.doubt:
        lines.append(texts(request.doubt))
    elif not change:
        lines += [texts("unchanged"), _describe(turn, "help")]
    return "\n".join(filter(None, lines))


def _confirmation(turn: Turn[NoState]) -> str:
    """The preferences said back, if this turn changed them."""
    if turn.memory.changes:
        return _describe(turn, "remembered")
    return _describe(turn, "forgotten") if "forget" in turn.results else ""


def _conform(turn: Turn[NoState], written: Mapping[str, Any]) -> str:
    """The LLM may word the action and fill keys of the user's own; what code computed stands."""
    computed = turn.results.get("make_digest")
    computed = computed if isinstance(computed, dict) else turn.data or {}
    action = {"action": written["action"]} if written.get("action") else {}
    return enforce(turn, _keys(turn), {"date": str(turn.today), **written, **computed, **action})


def _preferences(turn: Turn[NoState]) -> dict[str, Any]:
    request: Request = turn.work
    return turn.memory.values | request.this_time


def _keys(turn: Turn[NoState]) -> list[str]:
    return keys_of(_preferences(turn)["output_schema"])


def _describe(turn: Turn[NoState], opening: str) -> str:
    texts, rule = _texts(turn), turn.memory.values["priority_rule"]
    return f"{texts(opening)}\n{texts('preferences', rule=rule, keys=', '.join(_keys(turn)))}"


def _texts(turn: Turn[NoState]) -> Texts:
    return Texts(Path(__file__).parent, turn.language)
