"""Whether a figure is one exact step of arithmetic away from known ones.

Among many known numbers, some pair gives almost any round figure. So the rounder or the more rate-like a
figure is, the more of its working must be written beside it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

FEW = 40
"""Up to this many known sums, any three of them may be added."""
HIGHEST_INTEREST = 20
"""A percentage above this can't be taken for an interest rate."""


@dataclass(frozen=True)
class Numbers:
    sums: set[Decimal]
    rates: set[Decimal]
    counts: set[Decimal]


def gives_sum(value: Decimal, known: Numbers, beside: Numbers) -> bool:
    written = beside.sums & known.sums
    if len(written) > 1 and value == sum(written):
        return True
    is_round = len(value.normalize().as_tuple().digits) <= 2
    counts = beside.counts if is_round else known.counts | beside.counts
    for first in written if is_round else known.sums:
        if value - first in known.sums or first - value in known.sums or first + value in known.sums:
            return True
        shares = [first * rate / 100 for rate in known.rates & beside.rates]
        discounted = [first - first * rate / 100 for rate in beside.rates]
        scaled = [result for count in counts for result in (first * count, first / count)]
        if _is_among(value, [*shares, *(first + share for share in shares), *discounted, *scaled]):
            return True
    if is_round:  # "Three cost 90,000 won" names the count, if not the price.
        return any(value / count in known.sums for count in beside.counts if count <= 10)
    return len(known.sums) <= FEW and any(a + b + c == value for a, b, c in combinations(known.sums, 3))


def gives_rate(value: Decimal, known: Numbers, beside: Numbers, is_gap: bool) -> bool:
    """A gap between two rates, a discount whose result is given, or one number's share of another."""
    if is_gap:
        return any(rate + value in known.rates for rate in known.rates)
    if any(_is_among(price - price * value / 100, beside.sums - {price}) for price in known.sums):
        return True
    for anywhere, written in ((known.counts, beside.counts), (known.sums, beside.sums & known.sums)):
        others = anywhere | written if value > HIGHEST_INTEREST else written
        pairs = [sorted((a, b)) for a in written for b in others if a and b]
        if any(round(100 * part / whole, _decimals(value)) == value for part, whole in pairs):
            return True
    return False


def _is_among(value: Decimal, results: Iterable[Decimal]) -> bool:
    return any(abs(value - result) < 1 for result in results)


def _decimals(value: Decimal) -> int:
    return max(0, -int(value.as_tuple().exponent))
