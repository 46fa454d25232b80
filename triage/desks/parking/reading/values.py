"""The deposit, its period and the number of accounts, worked out from the roles of a message's numbers.

Each way of casting the roles gives a total. The likeliest total is taken if it is likely enough, and asked
about if it isn't: a misread is worse than a question.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod, sqrt
from typing import get_args

from triage.desks.parking.reading import gist, roles
from triage.desks.parking.reading.roles import Kind, Number
from triage.desks.parking.reading.scaling import scaled
from triage.desks.parking.reading.sheet import WORDS, Sheet
from triage.desks.parking.reading.types import Doubt

LIKELY = 0.6
CERTAIN = 0.8  # Below it a number stays unexplained, so that an LLM, if there is one, reads the message.
MOST_NUMBERS = 5
SIGNS = {"other": 0, "value": 0, "more": 1, "less": -1}
_SURELY_THE_VALUE = {role: float(role == "value") for role in SIGNS}

Found = int | Doubt | None
Totals = tuple[int, ...]  # Empty when the message sets nothing, and two when "50" could be two things.


@dataclass(frozen=True)
class Judged(Number):
    odds: dict[str, float]

    @property
    def idle(self) -> float:
        return self.odds["other"]


def read_values(sheet: Sheet, change: float) -> dict[str, Found]:
    """`change` is how likely the message as a whole is to ask for one."""
    is_plain = _is_plain(sheet)
    kinds = {kind: _judge(sheet, kind, is_plain) for kind in get_args(Kind)}
    every = [number for numbers in kinds.values() for number in numbers]
    is_relative = WORDS["relative"].search(sheet.unclaimed()) or any(n.values[0] < 0 for n in every)
    found: dict[str, Found] = {}
    for kind, numbers in kinds.items():
        # Bare digits go to the kind that wants them most.
        own = [n for n in numbers if not any(o.token == n.token and o.idle < n.idle for o in every)]
        present = _present(sheet, kind, own) if own and is_relative else None
        found[kind] = value = _settle(sheet, kind, own, present, change)
        named = value.candidates if isinstance(value, Doubt) else (value,)
        if change > 0.25 and kind != "max_accounts" and len(named) == 1:
            found[kind] = scaled(sheet, kind, named[0]) or value
    return found


def castings(numbers: Sequence[Number], present: int | None) -> Iterator[tuple[tuple[str, ...], Totals]]:
    """Each sensible set of roles, with what it comes to: a value or the present one, plus and minus."""
    for cast in product(SIGNS, repeat=len(numbers)):
        step = sum(SIGNS[role] * abs(number.values[0]) for number, role in zip(numbers, cast, strict=True))
        if cast.count("value") == 1 and "more" not in cast[: cast.index("value")]:
            named = numbers[cast.index("value")].values
            if present and present + step in named:  # "200 나가서 2800만" names the step and its result.
                yield cast, (present + step,)
            elif not (present and named[0] < 0):  # "-200만원" takes from the present amount.
                yield cast, tuple(value + step for value in named)
        elif set(cast) <= {"other"}:
            yield cast, ()
        elif "value" not in cast and present:
            yield cast, (present + step,)


def _judge(sheet: Sheet, kind: Kind, is_plain: bool) -> list[Judged]:
    kin = roles.numbers(sheet, kind)
    if kind == "max_accounts":
        is_plain = len(kin) == 1 and sheet.says("accounts.plain", kin[0].token)
    if is_plain:
        return [Judged(number.token, number.values, _SURELY_THE_VALUE) for number in kin]
    odds = (gist.classifier(kind).odds(roles.features(sheet, kind, kin, n)) for n in range(len(kin)))
    judged = [Judged(number.token, number.values, each) for number, each in zip(kin, odds, strict=True)]
    likeliest = sorted(judged, key=lambda number: number.idle)[:MOST_NUMBERS]
    return [number for number in judged if number in likeliest]


def _is_plain(sheet: Sheet) -> bool:
    """ "3천만원 6개월 추천해줘" needs no classifier. Later on, a lone number may be a reply or a question."""
    sums, periods = sheet.tokens("Ⓐ"), sheet.tokens("ⓅⒹ")
    is_later = sheet.context.amount and sheet.context.months and not sheet.find("intent.advise")
    is_one_each = all(len(each) in ((1,) if is_later else (0, 1)) for each in (sums, periods))
    return is_one_each and "-" not in sheet.plain and bool(WORDS["plain"].match(sheet.unclaimed()))


def _settle(sheet: Sheet, kind: Kind, numbers: list[Judged], present: int | None, change: float) -> Found:
    weighed = [
        (prod(number.odds[role] for number, role in zip(numbers, cast, strict=True)), cast, totals)
        for cast, totals in castings(numbers, present)
    ]
    odds: dict[Totals, float] = defaultdict(float)
    for weight, _, totals in weighed:
        odds[totals] += weight * sqrt(0.01 + (change if totals else 1 - change))
    ranked, whole = sorted(odds, key=odds.__getitem__, reverse=True), sum(odds.values()) or 1
    if not (best := ranked[0]):
        return None
    cast = max(each for each in weighed if each[2] == best)[1]
    used = [number for number, role in zip(numbers, cast, strict=True) if role != "other"]
    for number in used:
        sheet.spend(number.token.at, number.token.at + 1)
    if doubt := _unusable(sheet, kind, numbers, used):
        return doubt
    if odds[best] / whole < LIKELY or len(best) > 1:
        return _doubt(
            kind, [total for totals in ranked[:3] for total in totals if odds[totals] / whole > 0.1]
        )
    if odds[best] / whole >= CERTAIN:
        _claim(sheet, numbers if sheet.find("revision") else used)
    return best[0]


def _present(sheet: Sheet, kind: Kind, numbers: list[Judged]) -> int | None:
    """What "more" and "less" start from."""
    context = sheet.context
    if kind == "amount" and context.amount_before and sheet.says("instead_of_a_sum", numbers[-1].token):
        return context.amount_before
    if kind == "max_accounts" and sheet.find("one_more") and context.accounts_used:
        is_supposed = sheet.find("supposed") or sheet.find("asks_the_difference")
        return context.accounts_used if is_supposed else context.max_accounts
    present: int | None = getattr(context, kind)
    return present


def _unusable(sheet: Sheet, kind: Kind, numbers: list[Judged], used: list[Judged]) -> Doubt | None:
    written = [number.token.value for number in used]
    if kind == "amount" and any(each.form == "foreign" for each in written):
        return Doubt("foreign_currency")
    if kind == "amount" and any(sheet.says("several_such", number.token, wide=True) for number in used):
        return _doubt(kind, [])
    if kind == "months" and [number.values for number in used] == [(0,)] and used[0].token.symbol != "Ⓝ":
        return Doubt("under_a_month") if written[0].days or written[0].is_date else None
    is_a_choice = len(numbers) == 2 and sheet.says("alternative", numbers[0].token, wide=True)
    if is_a_choice and not sheet.find("from_to"):
        return _doubt(kind, [value for number in numbers for value in number.values])
    return None


def _doubt(kind: Kind, candidates: list[int]) -> Doubt:
    if kind == "max_accounts":
        return Doubt("which_count")
    values = tuple(dict.fromkeys(value for value in candidates if value > 0))[:4]
    return Doubt("which_amount" if kind == "amount" else "which_period", values)


def _claim(sheet: Sheet, numbers: list[Judged]) -> None:
    for number in numbers:
        sheet.claim(number.token.at, number.token.at + number.token.length)
    for match in sheet.find("with_a_value"):
        sheet.claim(*match.span())
