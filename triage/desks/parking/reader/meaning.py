"""From a labelled message to its Reading. Nothing here looks at the words, except to quote them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from triage.desks.parking.reader import limits, money, timing
from triage.desks.parking.reader.asks import LOOK_UPS, read_ask
from triage.desks.parking.reader.labels import NONE
from triage.desks.parking.reader.tally import Tally
from triage.desks.parking.reader.things import Thing
from triage.desks.parking.reader.types import Context, Reading, Unused, Why
from triage.language.answers import Answer
from triage.language.text import normalize
from triage.savings.law import ADULT_AGE

UNSURE = "?"  # The role of a thing that the model can't place.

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


def meaning(message: str, context: Context, labels: Mapping[str, str], things: Sequence[Thing]) -> Reading:
    tally = Tally(context, labels, things)
    ask = read_ask(tally)
    if not (ask and ask.intent in LOOK_UPS):
        for step in _STEPS:
            step(tally)
    tally.take("replaced")
    is_couple = tally.says("couple") or any(each.role == "each" for each in tally.used)
    if is_couple:
        tally.used.update(each for each in things if each.word == "spouse")
    answer = _answer(tally)
    return Reading(
        changes=tally.changes,
        answer=answer,
        ask=ask,
        supposing=tally.says("supposing") and bool(tally.changes),
        open_ended=tally.says("open_ended") and not any(each.role == "end" for each in things),
        on_call=tally.says("on_call") and not any(each.role == "reserve" for each in things),
        couple=is_couple,
        minor=tally.says("minor") or any(each.role == "age" and each.number < ADULT_AGE for each in things),
        tax_free=tally.says("tax_free"),
        unused=tuple(dict.fromkeys(_unused(message, tally))),
        rough=tuple(_quote(message, each) for each in tally.rough),
    )


def _answer(tally: Tally) -> Answer | None:
    """A condition that is volunteered while it is being asked about is the answer."""
    volunteered = tally.changes.get("answers", {}).pop(tally.context.question, None)
    if not tally.changes.get("answers"):
        tally.changes.pop("answers", None)
    said = {volunteered, tally.labels["answer"]} - {None, NONE}
    return cast(Answer, said.pop()) if len(said) == 1 else None


def _unused(message: str, tally: Tally) -> Iterator[Unused]:
    for thing in tally.things:
        why = tally.refused.get(thing) or (None if thing in tally.used else _why_unused(thing))
        if why:
            yield Unused(_quote(message, thing), why)


def _why_unused(thing: Thing) -> Why | None:
    """None for words such as 그거, 적금 and 하나, which are no fact by themselves."""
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
