"""From a labelled message to its Reading."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from dateutil.relativedelta import relativedelta

from triage.desks.parking.reader import limits, money, timing
from triage.desks.parking.reader.asks import LOOK_UPS, read_ask
from triage.desks.parking.reader.labels import NONE, UNSURE
from triage.desks.parking.reader.tally import Tally
from triage.desks.parking.reader.things import Thing
from triage.desks.parking.reader.types import Ask, Context, Reading, Unused, Why
from triage.desks.parking.reader.words import cues_in
from triage.language.answers import Answer, read_answer
from triage.language.text import normalize
from triage.savings import facts
from triage.savings.law import ADULT_AGE

_WISHES = ("access", "channel")
_LIMITS = ("savings_banks", "banks", "internet_banks", "개", "곳", "군데", "account", "accounts")
_STEPS = (
    money.read_amount,
    timing.read_period,
    timing.read_flows,
    money.read_reserve,
    money.read_holdings,
    money.read_present_rate,
    money.read_openings,
    money.read_other_deposits,
    limits.read_limits,
    limits.read_conditions,
)


def used_things(
    message: str, context: Context, labels: Mapping[str, str], things: Sequence[Thing]
) -> set[Thing]:
    tally = Tally(context, labels, things, cues_in(message))
    _take_all(tally)
    return tally.used - tally.refused.keys()


def _take_all(tally: Tally) -> Ask | None:
    ask = read_ask(tally)
    if not (ask and ask.intent in LOOK_UPS):
        for step in _STEPS:
            step(tally)
    elif ask.intent == "product":
        limits.read_customers(tally)  # Whether they can have it may depend on that.
    if tally.used:  # Otherwise nothing has taken its place.
        tally.take("replaced")
    things, context = tally.things, tally.context
    tally.used.update(each for each in things if each.role == NONE and _is_in_the_request(each, context))
    tally.used.update(each for each in things if _is_settled(each, tally, ask))
    if _wants_daily_interest_in_vain(tally, ask):
        tally.refuse(tally.outside("daily"), "unsupported")
    return ask


def meaning(message: str, context: Context, labels: Mapping[str, str], things: Sequence[Thing]) -> Reading:
    tally = Tally(context, labels, things, cues_in(message))
    ask = _take_all(tally)
    is_couple = tally.says("couple") or any(each.role == "each" for each in tally.used)
    if is_couple:
        tally.used.update(each for each in things if each.word == "spouse")
    answer = _answer(message, tally)
    return Reading(
        changes=tally.changes,
        answer=answer,
        ask=ask,
        supposing=_is_supposed(tally),
        open_ended=tally.says("open_ended") and not any(each.role == "end" for each in things),
        on_call=tally.says("on_call") and not any(each.role in ("reserve", UNSURE) for each in things),
        couple=is_couple,
        minor=_is_minor(tally),
        tax_free=tally.says("tax_free") and not tally.says("note:tax_free"),
        unused=tuple(dict.fromkeys(_unused(message, tally))),
        rough=tuple(_quote(message, each) for each in tally.rough),
    )


def _is_supposed(tally: Tally) -> bool:
    if tally.says("supposing"):
        return bool(tally.changes)
    changes_the_amount = "amount" in tally.changes and bool(tally.context.request.get("amount"))
    return changes_the_amount and "supposing" in tally.cues


def _wants_daily_interest_in_vain(tally: Tally, ask: Ask | None) -> bool:
    """Only a ranking can be narrowed to it. In any other question, it is the subject."""
    if "interest" not in tally.cues:
        return False
    return ask is None or (ask.intent in ("advise", "skip_questions", "ranking") and not ask.daily_payout)


def _is_minor(tally: Tally) -> bool:
    """A stated age settles it."""
    ages = [each.number for each in tally.things if each.role == "age"]
    return min(ages) < ADULT_AGE if ages else tally.says("minor")


def _is_settled(thing: Thing, tally: Tally, ask: Ask | None) -> bool:
    """Words such as 비대면 and 저축은행 are quoted, unless a label took them or they are in a question."""
    is_a_wish = thing.word in _WISHES or (thing.role == NONE and thing.word in _LIMITS)
    if not is_a_wish:
        return False
    if tally.labels["answer"] != NONE or (ask and ask.intent not in ("advise", "skip_questions")):
        return True
    if thing.word == "access" and tally.changes.keys() & {"on_call", "ends_on", "flows"}:
        return True
    return tally.labels.get(thing.word, NONE) != NONE


def _is_in_the_request(thing: Thing, context: Context) -> bool:
    """A value that only repeats what the plan is already made for."""
    request = context.request
    lists = [*(request.get("flows") or ()), *(request.get("held") or ())]
    if thing.kind == "sum":
        return thing.won[0] in (request.get("amount"), *(abs(each["amount"]) for each in lists))
    if thing.day and thing.day.future:
        days = {request.get("starts_on"), request.get("ends_on"), *(each.get("on") for each in lists)}
        return thing.day.future.first in days
    return thing.kind == "period" and thing.lengths == (relativedelta(months=request.get("months") or 0),)


def _answer(message: str, tally: Tally) -> Answer | None:
    """A message that states something answers only if that was asked, or if it opens with yes or no."""
    volunteered = tally.changes.get("answers", {}).pop(tally.context.question, None)
    if not tally.changes.get("answers"):
        tally.changes.pop("answers", None)
    states_something_else = bool(tally.changes) or tally.labels["access"] != NONE
    if states_something_else and not (volunteered or read_answer("".join(message.split()[:1]))):
        return None
    if not volunteered and _is_about_another_fact(tally):
        return None
    said = {volunteered, tally.labels["answer"]} - {None, NONE}
    return cast(Answer, said.pop()) if len(said) == 1 else None


def _is_about_another_fact(tally: Tally) -> bool:
    """ "네 처음이에요" says what its yes is to, and "네 근데 처음이에요" only adds something."""
    kinds = {each.word for each in tally.things if each.kind == "condition"} | tally.cues & {"first_customer"}
    asked = facts.kind(tally.context.question or "")
    is_the_same = any(kind in asked for kind in kinds)  # A credit_card is a card.
    return bool(kinds) and not is_the_same and "besides" not in tally.cues


def _unused(message: str, tally: Tally) -> Iterator[Unused]:
    for thing in tally.things:
        why = tally.refused.get(thing) or (None if thing in tally.used else _why_unused(thing))
        if why:
            yield Unused(_quote(message, thing), why)


def _why_unused(thing: Thing) -> Why | None:
    """None for words such as 그거, 적금 and 하나, which are no fact by themselves."""
    if thing.word in _WISHES:
        return "unsure"
    if thing.word == "figure" or (thing.role == NONE and thing.word in _LIMITS):
        return "aside"
    if thing.kind == "outside":
        return cast(Why, thing.word) if thing.word in ("loan", "spouse", "currency") else None
    if thing.role == UNSURE:
        return "unsure"
    if thing.role not in (NONE, "about", "plan", "top", "filter", "given"):
        return "unsupported" if thing.role == "cap" else "incomplete"
    if thing.kind in ("count", "factor", "condition") or (thing.kind == "name" and thing.word):
        return None
    return "unlisted" if thing.kind == "name" and not thing.banks else "aside"


def _quote(message: str, thing: Thing) -> str:
    """In the saver's own capitals, where they can be found again."""
    words = normalize(message)[thing.start : thing.end].strip()
    as_typed = re.search(re.escape(words), message, re.IGNORECASE)
    return as_typed[0] if as_typed else words
