"""Which of the model's guesses are sure enough to take, and the likely ways to settle the others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from triage.desks.parking.reader.asks import LOOK_UPS
from triage.desks.parking.reader.labels import NONE, UNSURE
from triage.desks.parking.reader.model import Guess, Odds, likeliest
from triage.desks.parking.reader.things import Thing
from triage.desks.parking.reader.types import Context

ERASING = ("restart", "forget")
_STEPS_OF_THE_AMOUNT = ("more", "less", "amount_times")

# How likely a label must be to be taken. What would lose the saver something asks for more.
_SURE = 0.7
_SURE_OF_AN_ASK = 0.5
_SURE_OF = dict.fromkeys((*ERASING, "undo", "human", "tax_free"), 0.85) | {"unsure": 0.5, "off_topic": 0.75}
_SURE_OF_A_ROLE = 0.6
_MAY_BE = 0.3  # If it may be a ranking or a calculation, its sum may be only an example.
_WORTH_OFFERING = 0.08

_SAME_AS_NONE = (NONE, "advise", "skip_questions")  # The consultation goes on, whichever it is.
_ONE_VALUE = ("amount", "each", "reserve", "wanted", "end", "start", "accounts", "least", "given", "age")
_FLOWS = ("in", "out", "monthly_in", "monthly_out")
_HAS_AN_OPPOSITE = (*_FLOWS, "exclude", "only", "more", "less")
_ANY_SIZE = ("amount", "part", "each", "balance", "elsewhere")  # Here "50" may well be 50 million.


def sure_label(head: str, odds: Odds) -> str:
    label = likeliest(odds)
    chance = sum(odds.get(each, 0) for each in _SAME_AS_NONE) if label == "advise" else odds[label]
    return label if chance >= _SURE_OF.get(label, _SURE_OF_AN_ASK if head == "ask" else _SURE) else NONE


def without_doubts(things: Sequence[Thing], guess: Guess, labels: Mapping[str, str]) -> list[Thing]:
    """A thing loses its role if that is unlikely, if its value is unclear, or if another contradicts it."""
    look_up = sum(guess.labels["ask"].get(each, 0) for each in LOOK_UPS)
    may_be_a_look_up = labels["ask"] not in LOOK_UPS and look_up > _MAY_BE
    sure = []
    for thing, odds in zip(things, guess.roles, strict=True):
        is_unlikely = odds[thing.role] < (_SURE if thing.role in _HAS_AN_OPPOSITE else _SURE_OF_A_ROLE)
        if thing.kind == "name" and thing.role in (NONE, "about") and labels["ask"] in LOOK_UPS:
            is_doubtful = False  # It is looked up either way.
        elif thing.role == NONE:
            is_a_fact = thing.kind not in ("count", "condition", "factor") and not thing.word
            is_doubtful = is_unlikely and is_a_fact
        else:
            is_doubtful = is_unlikely or may_be_a_look_up or not _has_one_value(thing, things)
        sure.append(replace(thing, role=UNSURE) if is_doubtful else thing)
    return sure


def with_other_deposits(things: Sequence[Thing], context: Context) -> list[Thing]:
    """More at a bank than the whole amount can't be a part of it: it is another deposit there."""
    amount = context.request.get("amount")
    is_more = amount and any(each.won[0] > amount for each in things if each.role == "balance")
    return (_as_another_deposit(things) if is_more else None) or list(things)


def with_a_safe_amount(things: Sequence[Thing], used: set[Thing], context: Context) -> list[Thing]:
    """A sum doesn't change the amount while a day, a bank or a correction beside it is unexplained.

    It may well be a payment on that day, a deposit at that bank, or the correction of another sum.
    """
    amount = context.request.get("amount")
    changing = (*_STEPS_OF_THE_AMOUNT, "amount") if amount else _STEPS_OF_THE_AMOUNT
    has_a_loose_end = any(_is_loose(each, context) for each in things if each not in used)
    replaced = {won for each in things if each.role == "replaced" for won in each.won}
    known = {amount, *(context.request.get("existing") or {}).values()}
    corrects_another = bool(amount and replaced) and not replaced & known
    of_flows = {each.won for each in things if each.role in _FLOWS}
    repeats_a_flow = bool(amount) and any(each.won in of_flows for each in things if each.role == "amount")
    if not (has_a_loose_end or corrects_another or repeats_a_flow):
        return list(things)
    return [replace(each, role=UNSURE) if each.role in changing else each for each in things]


def _is_loose(thing: Thing, context: Context) -> bool:
    if thing.kind == "name":
        return bool(thing.banks) and thing.word != "that_product"
    if thing.day and thing.day.future:
        return thing.role != "opened" and thing.day.future.first > context.today
    return thing.kind == "period" and thing.role in ("on", UNSURE)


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


def _has_one_value(thing: Thing, things: Sequence[Thing]) -> bool:
    """Its own value is clear, and no other thing gives another for a role that can have only one."""
    rivals = [each for each in things if each.role == thing.role and _value(each) != _value(thing)]
    return _values(thing) == [thing] and not (rivals and thing.role in _ONE_VALUE)


def _value(thing: Thing) -> object:
    return thing.day.future if thing.day else thing.won or thing.lengths or thing.number


def other_labellings(
    labels: Mapping[str, str], sure: Sequence[Thing], likely: Sequence[Thing], guess: Guess
) -> Iterator[tuple[Mapping[str, str], Sequence[Thing]]]:
    """The likely ways to settle each doubt, one doubt at a time."""
    for index, odds in enumerate(guess.roles):
        for role in _offered(odds) if sure[index].role == UNSURE else ():
            for choice in _values(replace(likely[index], role=role)):
                yield labels, _settled(sure, likely, choice)
    yield from ((labels, each) for each in _as_a_flow(sure))
    says_nothing = {*labels.values(), *(each.role for each in sure)} == {NONE}
    if deposit := _as_another_deposit(sure):
        yield labels, deposit
    if says_nothing and len(sure) == 1 and (sure[0].kind == "rate" or sure[0].number % 1):
        yield labels, [replace(sure[0], role="current")]  # "아니 2.3"
    if len(sure) == 1 and sure[0].role == UNSURE and sure[0].banks:  # "카뱅도" lengthens either list.
        yield from ((labels, [replace(sure[0], role=role)]) for role in ("include", "exclude"))
    for head, odds in guess.labels.items():
        is_open = labels[head] == NONE and sum(odds.get(each, 0) for each in _SAME_AS_NONE) < _SURE_OF_A_ROLE
        if is_open or (says_nothing and head == "ask"):
            yield from (({**labels, head: label}, _settled(sure, likely)) for label in _offered(odds))


def _as_a_flow(things: Sequence[Thing]) -> Iterator[list[Thing]]:
    """A doubtful sum and a time that has no use may be money going out or coming in."""
    sums = [each for each in things if each.won and each.role == UNSURE]
    times = [each for each in things if each.kind in ("date", "period") and each.role in (UNSURE, NONE, "on")]
    if len(sums) == len(times) == 1 and _values(times[0]) == times:
        for direction in ("out", "in"):
            roles = {sums[0]: direction, times[0]: "on"}
            yield [replace(each, role=roles.get(each, each.role)) for each in things]


def _as_another_deposit(things: Sequence[Thing]) -> list[Thing] | None:
    """A sum at a bank, with no product named and nothing else said, may be no part of the amount."""
    said = sorted(each.role for each in things if each.role != NONE)
    if said != ["balance", "held"] or any(each.products for each in things):
        return None
    roles = {"held": "other_deposit", "balance": "elsewhere"}
    return [replace(each, role=roles.get(each.role, each.role)) for each in things]


def _settled(sure: Sequence[Thing], likely: Sequence[Thing], choice: Thing | None = None) -> list[Thing]:
    """With the choice made, and other doubtful things given their likeliest role if nothing is against it."""
    things = [choice if choice and each.start == choice.start else each for each in likely]
    return [
        each if each is choice or _has_one_value(each, things) else doubtful
        for each, doubtful in zip(things, sure, strict=True)
    ]


def _offered(odds: Odds) -> list[str]:
    return [label for label, chance in odds.items() if chance >= _WORTH_OFFERING and label != NONE]
