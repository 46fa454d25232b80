"""Reads one message: parsers find the things in it, the model labels them, and what is sure is taken."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from triage.desks.parking.reader.asks import LOOK_UPS
from triage.desks.parking.reader.features import Outline
from triage.desks.parking.reader.labels import NONE, UNSURE
from triage.desks.parking.reader.meaning import meaning
from triage.desks.parking.reader.model import Guess, Model, Odds, likeliest, shipped
from triage.desks.parking.reader.things import Thing, find_things
from triage.desks.parking.reader.types import Context, Reading, Unused
from triage.desks.parking.reader.words import find_words
from triage.language.answers import read_answer
from triage.language.text import blank, normalize, rx

MOST_THINGS = 24
MOST_CHARACTERS = 1000
MOST_ALTERNATIVES = 3

_ERASING = ("restart", "forget")

# How likely a label must be to be taken. What would lose the saver something asks for more.
_SURE = 0.7
_SURE_OF_AN_ASK = 0.5
_SURE_OF = dict.fromkeys((*_ERASING, "undo", "human"), 0.85) | {"unsure": 0.5}
_SURE_OF_A_ROLE = 0.6
_MAY_BE = 0.3
_WORTH_OFFERING = 0.12

_SAME_AS_NONE = (NONE, "advise", "skip_questions")  # The consultation goes on, whichever it is.
_ONE_VALUE = ("amount", "each", "reserve", "wanted", "end", "start", "accounts", "least", "given", "age")
_HAS_AN_OPPOSITE = ("in", "out", "monthly_in", "monthly_out", "exclude", "only", "more", "less")
_ANY_SIZE = ("amount", "part", "each", "balance", "elsewhere")  # Here "50" may well be 50 million.


def read(message: str, context: Context, model: Model | None = None) -> Reading:
    answer = read_answer(message)
    if answer and (context.question or (answer != "unsure" and not context.asked)):
        return Reading(answer=answer, is_bare=True)
    text = normalize(message)
    things = find_things(text, context) if len(text) <= MOST_CHARACTERS else None
    if things is None or len(things) > MOST_THINGS:
        return Reading(unused=(Unused(f"{message[:20]}…", "too_long"),))

    guess = (model or shipped()).guess(Outline(text, things, context.stage, context.today), things)
    labels = {head: _sure_label(head, odds) for head, odds in guess.labels.items()}
    likely = [replace(thing, role=likeliest(odds)) for thing, odds in zip(things, guess.roles, strict=True)]
    sure = _without_doubts(likely, guess, labels)
    reading = meaning(message, context, labels, sure)
    if labels["ask"] in _ERASING and reading.unused:  # It isn't asked plainly, so it is only offered.
        labels["ask"] = NONE
        reading = meaning(message, context, labels, sure)

    others = (meaning(message, context, *each) for each in _other_labellings(labels, sure, likely, guess))
    alternatives: list[Reading] = []
    for other in others:
        if other.is_understood and all(_differ(other, each) for each in (reading, *alternatives)):
            alternatives.append(other)
    reading = replace(reading, alternatives=tuple(alternatives[:MOST_ALTERNATIVES]))
    return replace(reading, is_bare=_is_bare(text, sure, reading))


def _sure_label(head: str, odds: Odds) -> str:
    label = likeliest(odds)
    chance = sum(odds.get(each, 0) for each in _SAME_AS_NONE) if label == "advise" else odds[label]
    return label if chance >= _SURE_OF.get(label, _SURE_OF_AN_ASK if head == "ask" else _SURE) else NONE


def _without_doubts(things: Sequence[Thing], guess: Guess, labels: Mapping[str, str]) -> list[Thing]:
    """A thing loses its role if that is unlikely, if its value is unclear, or if another contradicts it."""
    look_up = sum(guess.labels["ask"].get(each, 0) for each in LOOK_UPS)
    may_be_a_look_up = labels["ask"] not in LOOK_UPS and look_up > _MAY_BE
    sure = []
    for thing, odds in zip(things, guess.roles, strict=True):
        is_unlikely = odds[thing.role] < (_SURE if thing.role in _HAS_AN_OPPOSITE else _SURE_OF_A_ROLE)
        if thing.role == NONE:
            is_doubtful = (
                is_unlikely and thing.kind not in ("count", "condition", "factor") and not thing.word
            )
        else:
            is_doubtful = (
                is_unlikely or may_be_a_look_up or _values(thing) != [thing] or bool(_rivals(thing, things))
            )
        sure.append(replace(thing, role=UNSURE) if is_doubtful else thing)
    return sure


def _values(thing: Thing) -> list[Thing]:
    """The thing with each value that it could have in its role; none for 2월 30일 or a thousand years."""
    if thing.role == "replaced":
        return [thing]
    if thing.day:
        return [thing] if thing.day.future else []
    if thing.kind == "period" or thing.role == "end":
        possible = [each for each in thing.lengths if abs(each.years) + abs(each.days) / 365 < 1000]
        return [replace(thing, lengths=(each,)) for each in possible]
    if thing.role in _ANY_SIZE:
        return [replace(thing, won=(each,)) for each in thing.won]
    return [thing]


def _rivals(thing: Thing, things: Sequence[Thing]) -> list[Thing]:
    """The things that give another value for a role that can have only one."""
    if thing.role not in _ONE_VALUE:
        return []
    return [each for each in things if each.role == thing.role and _value(each) != _value(thing)]


def _value(thing: Thing) -> object:
    return thing.day.future if thing.day else thing.won or thing.lengths or thing.number


def _other_labellings(
    labels: Mapping[str, str], sure: Sequence[Thing], likely: Sequence[Thing], guess: Guess
) -> Iterator[tuple[Mapping[str, str], Sequence[Thing]]]:
    """The likely ways to settle each doubt, one doubt at a time."""
    for index, odds in enumerate(guess.roles):
        for role in _offered(odds) if sure[index].role == UNSURE else ():
            for choice in _values(replace(likely[index], role=role)):
                yield labels, _settled(sure, likely, choice)
    yield from ((labels, each) for each in _as_a_flow(sure))
    for head, odds in guess.labels.items():
        if labels[head] == NONE and sum(odds.get(each, 0) for each in _SAME_AS_NONE) < _SURE_OF_A_ROLE:
            yield from (({**labels, head: label}, _settled(sure, likely)) for label in _offered(odds))


def _as_a_flow(things: Sequence[Thing]) -> Iterator[list[Thing]]:
    """A doubtful sum and a time that has no use may be money going out or coming in."""
    sums = [each for each in things if each.won and each.role == UNSURE]
    times = [each for each in things if each.kind in ("date", "period") and each.role in (UNSURE, NONE, "on")]
    if len(sums) == len(times) == 1 and _values(times[0]) == times:
        for direction in ("out", "in"):
            roles = {sums[0]: direction, times[0]: "on"}
            yield [replace(each, role=roles.get(each, each.role)) for each in things]


def _settled(sure: Sequence[Thing], likely: Sequence[Thing], choice: Thing | None = None) -> list[Thing]:
    """With the choice made, and other doubtful things given their likeliest role if nothing is against it."""
    things = [choice if choice and each.start == choice.start else each for each in likely]
    return [
        each if each is choice or (_values(each) == [each] and not _rivals(each, things)) else doubtful
        for each, doubtful in zip(things, sure, strict=True)
    ]


def _offered(odds: Odds) -> list[str]:
    return [label for label, chance in odds.items() if chance >= _WORTH_OFFERING and label != NONE]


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
