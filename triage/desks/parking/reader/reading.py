"""Reads one message: parsers find the things in it, the model labels them, and what is sure is taken."""

from collections.abc import Sequence
from dataclasses import replace

from triage.desks.parking.reader.doubts import (
    ERASING,
    other_labellings,
    sure_label,
    with_a_safe_amount,
    with_other_deposits,
    without_doubts,
)
from triage.desks.parking.reader.features import Outline
from triage.desks.parking.reader.labels import NONE
from triage.desks.parking.reader.meaning import meaning, used_things
from triage.desks.parking.reader.model import likeliest, shipped
from triage.desks.parking.reader.things import Thing, find_things
from triage.desks.parking.reader.types import Context, Reading, Unused
from triage.desks.parking.reader.words import find_words
from triage.language.answers import read_answer
from triage.language.text import blank, normalize, rx

MOST_THINGS = 24
MOST_CHARACTERS = 1000
MOST_ALTERNATIVES = 3


def read(message: str, context: Context) -> Reading:
    answer = read_answer(message)
    if answer and (context.question or (answer != "unsure" and not context.asked)):
        return Reading(answer=answer, is_bare=True)
    text = normalize(message)
    things = find_things(text, context) if len(text) <= MOST_CHARACTERS else None
    if things is None or len(things) > MOST_THINGS:
        return Reading(unused=(Unused(f"{message[:20]}…", "too_long"),))

    guess = shipped().guess(Outline(text, things, context.stage, context.today), things)
    labels = {head: sure_label(head, odds) for head, odds in guess.labels.items()}
    likely = [replace(thing, role=likeliest(odds)) for thing, odds in zip(things, guess.roles, strict=True)]
    sure = with_other_deposits(without_doubts(likely, guess, labels), context)
    sure = with_a_safe_amount(sure, used_things(message, context, labels, sure), context)
    reading = meaning(message, context, labels, sure)
    if labels["ask"] in ERASING and reading.unused:  # It isn't asked plainly, so it is only offered.
        labels["ask"] = NONE
        reading = meaning(message, context, labels, sure)

    others = (meaning(message, context, *each) for each in other_labellings(labels, sure, likely, guess))
    alternatives: list[Reading] = []
    for other in others:
        if other.is_understood and all(_differ(other, each) for each in (reading, *alternatives)):
            alternatives.append(other)
    reading = replace(reading, alternatives=tuple(alternatives[:MOST_ALTERNATIVES]))
    return replace(reading, is_bare=_is_bare(text, sure, reading))


def _differ(one: Reading, other: Reading) -> bool:
    return replace(one, unused=(), rough=()) != replace(other, unused=(), rough=())


def _is_bare(text: str, things: Sequence[Thing], reading: Reading) -> bool:
    """A sum, a period or both, and no word besides that could matter."""
    if not things or reading.unused or any(thing.role not in ("amount", "end") for thing in things):
        return False
    for thing in things:
        text = blank(text, thing.start, thing.end)
    for match, _ in list(find_words("fillers", text)):
        text = blank(text, *match.span())
    return bool(reading.changes) and not rx(r"\w").search(text)
