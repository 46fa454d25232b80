"""Changing the request, taking a change back, and starting over."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal

from agents import ModelBehaviorError
from pydantic import ValidationError

from triage.desks.parking import words
from triage.desks.parking.arrival import is_under_way, with_preferences, without_the_unlisted
from triage.desks.parking.state import Consultation, EarlierPlan, Progress
from triage.desks.parking.visit import Paragraph, Visit
from triage.engine.desk import Call
from triage.errors import InvalidInput
from triage.language.amounts import find_amounts, find_rates
from triage.language.text import normalize
from triage.savings import edits
from triage.validation import causes

OWN_FIELDS = ("circumstances", "output_format")
"""What the saver can change beside the request proper."""
GO_BACK = {
    "restart": Call("go_back", {"to": "start"}),
    "undo": Call("go_back", {"to": "before_last_change"}),
}
_THE_MONEY = ("amount", "months", "starts_on", "ends_on", "flows", "held", "current_rate")


async def update_request(visit: Visit, changes: Any = None, clear: list[str] | None = None) -> Paragraph:
    """Record what the saver stated or changed, and go on to the next question or to new plans.

    Not for a mere supposition: that is what_if.

    Args:
        changes: Only what changes; null for the rest. Totals, not differences. A list replaces the old one.
        clear: Fields to put back to their defaults.
    """
    values = as_values(changes, clear)
    _refuse_invented_rates(visit, values)
    before = visit.state
    after, refused = edited(visit, values)
    changed = words.changes(before, after, visit.catalog, visit.say)
    visit.progress.wants_advice, visit.is_refused = True, bool(refused)
    lines = [visit.say("request.understood", facts=", ".join(changed))] if changed else []
    if changed:
        if is_under_way(visit.progress.pinned, visit.today) and "held" not in values:
            lines.append(visit.say("due.assumed_none"))
        keep(visit, after)
    for each in after.circumstances:
        if each not in before.circumstances:
            is_left_aside = each == "couple" and not after.is_shared
            lines.append(visit.say("circumstance.not_shared" if is_left_aside else f"circumstance.{each}"))
    if values and not (changed or refused):
        without = after.model_copy(update={name: getattr(Consultation(), name) for name in values})
        known = ", ".join(words.changes(without, after, visit.catalog, visit.say))
        lines.append(visit.say("request.unchanged_facts" if known else "request.unchanged", facts=known))
    if refused:
        lines += dict.fromkeys(words.problem(error, visit.say) for error in refused)
        if not after.missing:
            visit.suggest("go_on", Call("update_request"))
    return Paragraph("\n".join(lines), is_verbatim=bool(changed))


def keep(visit: Visit, after: Consultation) -> None:
    """Make this the request, in a way that can be undone."""
    visit.progress.undo = edits.record(visit.progress.undo, visit.state, after)
    earlier, pinned = visit.progress.earlier_plan, visit.progress.pinned
    if pinned and pinned.made_on == visit.today:
        earlier = EarlierPlan(net=pinned.nets[pinned.chosen], steps=pinned.followed.steps)
    is_comparable = all(
        getattr(visit.state, name) == getattr(after, name) for name in _THE_MONEY + OWN_FIELDS
    )
    if not (after.missing or visit.state.missing):
        visit.progress.has_a_new_deadline = (
            after.saver().has_deadline and not visit.state.saver().has_deadline
        )
    visit.turn.state = after
    visit.reopen()
    visit.progress.earlier_plan = earlier if is_comparable else None


def as_values(changes: Any, clear: list[str] | None) -> dict[str, Any]:
    """A tool's arguments in the form of `set`, where None puts a default back.

    A strict schema makes an LLM fill in every field, so in arguments a null or an empty list is no change.
    """
    if not isinstance(changes, dict | None):
        raise ModelBehaviorError("changes must be an object")
    values = {name: value for name, value in (changes or {}).items() if value not in (None, [], {}, "")}
    try:
        for name, key, item in (("answers", "fact", "answer"), ("existing", "bank", "amount")):
            if isinstance(values.get(name), list):
                values[name] = {each[key]: each[item] for each in values[name]}
        for name in values.keys() & {"flows", "held"}:
            values[name] = [{k: v for k, v in each.items() if v is not None} for each in values[name]]
        for account in values.get("held", []):
            if "product_id" in account:
                account.pop("bank", None)  # The product says which.
    except (KeyError, TypeError, AttributeError) as error:
        raise ModelBehaviorError(f"{name} doesn't fit its schema") from error
    return dict.fromkeys(clear or []) | values


def as_arguments(values: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `as_values`."""
    clear = [name for name, value in values.items() if value in (None, [], (), {})]
    return {"changes": {name: value for name, value in values.items() if name not in clear}, "clear": clear}


def edited(visit: Visit, values: Mapping[str, Any]) -> tuple[Consultation, list[InvalidInput]]:
    """The state with all of these values that it can take, and why it can't take the others."""
    request = {name: value for name, value in values.items() if name not in OWN_FIELDS}
    if request.get("ends_on"):
        request.pop("months", None)
        if str(request["ends_on"]) != str(visit.state.ends_on):
            request.setdefault("all_at_once", None)  # A newly named day is a deadline, whatever held before.
    if isinstance(answers := request.get("answers"), dict):
        merged = visit.state.answers | answers
        request["answers"] = {fact: answer for fact, answer in merged.items() if answer is not None}
    state, refused = edits.apply(visit.state, edits.setting(**request), visit.catalog, visit.today)
    try:
        own = Consultation(**{name: values[name] for name in OWN_FIELDS if values.get(name) is not None})
    except ValidationError as error:
        raise InvalidInput(causes(error)) from None
    state = state.model_copy(update={name: getattr(own, name) for name in OWN_FIELDS if name in values})
    return state, [error for _, error in refused]


def if_edited(visit: Visit, values: Mapping[str, Any]) -> Consultation:
    """For a look ahead, where a bad value is no error yet."""
    try:
        return edited(visit, values)[0]
    except InvalidInput:
        return visit.state


def already_holds(visit: Visit, values: Mapping[str, Any]) -> bool:
    try:
        after, refused = edited(visit, values)
    except InvalidInput:
        return False
    return not (refused or words.changes(visit.state, after, visit.catalog, visit.say))


def _refuse_invented_rates(visit: Visit, values: Mapping[str, Any]) -> None:
    """The result repeats the request, which would make a rate that an LLM invented look like a fact."""
    if not visit.llm_leads:
        return
    state = visit.state
    said = normalize("\n".join([*visit.turn.user_messages, visit.turn.message]))
    known = {rate.value for rate in find_rates(said)} | {number.value for number in find_amounts(said)}
    known |= {
        state.current_rate,
        state.min_rate or Decimal(0),
        *(each.rate or Decimal(0) for each in state.held),
    }
    stated = [values.get("current_rate"), values.get("min_rate")]
    stated += [account.get("rate") for account in values.get("held") or []]
    for rate in filter(None, stated):
        if not any(str(rate) == str(each) or rate == float(each) for each in known):
            raise ModelBehaviorError(f"the saver stated no rate of {rate}; ask for it, or leave it out")


async def go_back(visit: Visit, to: Literal["before_last_change", "start"]) -> Paragraph:
    """Undo the last change or answer, or start over. Only when the saver plainly asks for it."""
    text = _start_over(visit) if to == "start" else _undo(visit)
    return Paragraph(text, is_verbatim=True)


def _start_over(visit: Visit) -> str:
    old = visit.progress
    kept = old.model_dump(include={"undo", "last_seen_on", "remembered", "notice_given", "catalog_revision"})
    fresh = Consultation(progress=Progress(**kept))
    fresh = with_preferences(fresh, visit.turn.memory.values, visit.catalog, visit.today)
    fresh.progress.undo = edits.record(old.undo, visit.state, fresh)
    visit.turn.state = fresh
    visit.reopen()
    if fresh.progress.undo != old.undo:
        visit.suggest("undo_restart", GO_BACK["undo"])
    return visit.say("request.restarted")


def _undo(visit: Visit) -> str:
    before = visit.state
    if not visit.progress.undo:
        return visit.say("request.nothing_to_undo")
    restored, visit.progress.undo = edits.undo(before, visit.progress.undo)
    visit.turn.state = without_the_unlisted(restored, visit.catalog)
    visit.reopen()
    if before.answers.keys() - restored.answers.keys():
        visit.progress.skips_questions = False  # Whoever takes an answer back means to give another.
    changed = words.changes(before, visit.state, visit.catalog, visit.say)
    return visit.say("request.undone", facts=", ".join(changed))
