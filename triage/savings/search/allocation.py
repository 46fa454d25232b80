"""The best amounts for given accounts in one period."""

from bisect import bisect_left
from functools import cached_property
from itertools import pairwise
from math import inf

_CLOSE_ENOUGH = 5e-5  # Of the period's interest. Rounded-off tax alone makes dents this small.


class Curve:
    """Gain by principal, in straight lines. No principal lies between zero and the next level."""

    def __init__(self, bank: str, levels: list[float], gains: list[float]) -> None:
        self.bank, self.levels, self.gains = bank, levels, gains

    @cached_property
    def stretches(self) -> list[tuple[float, float]]:
        """The rate and width between each two levels."""
        points = pairwise(zip(self.levels, self.gains, strict=True))
        return [((more - less) / (high - low), high - low) for (low, less), (high, more) in points]

    @cached_property
    def hull(self) -> list[tuple[float, float]]:
        """The stretches of the least concave curve above this one."""
        hull: list[tuple[float, float]] = []
        for (low, less), (high, more) in pairwise(zip(self.levels, self.gains, strict=True)):
            gain, width = more - less, high - low
            while hull and hull[-1][0] * width <= gain:
                rate, before = hull.pop()
                gain, width = gain + rate * before, width + before
            hull.append((gain / width, width))
        return hull

    @cached_property
    def slices(self) -> list[tuple[float, float]]:
        """The stretches of the hull that are worth filling."""
        return [(rate, width) for rate, width in self.hull if rate > 0]

    def hull_at(self, won: float) -> float:
        gain, left = self.gains[0], won - self.levels[0]
        for rate, width in self.hull:
            gain, left = gain + rate * min(left, width), max(left - width, 0)
        return gain

    def up_to(self, most: float) -> "Curve":
        stop = bisect_left(self.levels, most)
        if stop == len(self.levels):
            return self
        if self.levels[stop] == most:
            return self._part(0, stop + 1)
        if stop == 0 or not self.levels[stop - 1]:  # Less than the least balance.
            return self._part(0, 1)
        return Curve(self.bank, [*self.levels[:stop], most], [*self.gains[:stop], self.at(most)])

    def at(self, won: float) -> float:
        index = bisect_left(self.levels, won)
        if self.levels[index] == won:
            return self.gains[index]
        low, high = self.levels[index - 1 : index + 1]
        less, more = self.gains[index - 1 : index + 1]
        return less + (more - less) * (won - low) / (high - low) if low else -inf

    def cut(self, won: float) -> tuple["Curve", "Curve"]:
        """Two parts that meet at a level near `won`, or lie on either side of the gap above zero."""
        if not self.levels[0] and won < self.levels[1]:
            return self._part(0, 1), self._part(1, None)
        index = min(range(1, len(self.levels) - 1), key=lambda index: abs(self.levels[index] - won))
        return self._part(0, index + 1), self._part(index, None)

    def _part(self, first: int, stop: int | None) -> "Curve":
        return Curve(self.bank, self.levels[first:stop], self.gains[first:stop])


def allocate(
    curves: list[Curve], amount: int, rooms: dict[str, int], to_beat: float = -inf
) -> tuple[float, list[float]]:
    """Filling the best rate first is exact on concave curves; where one has a dent, try both sides."""
    held, hoped = _fill(curves, amount, rooms)
    if not held or sum(hoped) <= to_beat:
        return -inf, []
    gains = [curve.at(won) for curve, won in zip(curves, held, strict=True)]
    if sum(hoped) - sum(gains) <= _CLOSE_ENOUGH * abs(sum(hoped)) + 1:
        return sum(gains), held
    dent = max(range(len(curves)), key=lambda index: hoped[index] - gains[index])
    best: tuple[float, list[float]] = (-inf, [])
    for part in curves[dent].cut(held[dent]):
        tried = allocate([*curves[:dent], part, *curves[dent + 1 :]], amount, rooms, max(to_beat, best[0]))
        best = max(best, tried)
    return best


def _fill(curves: list[Curve], amount: float, rooms: dict[str, int]) -> tuple[list[float], list[float]]:
    held, gains = [curve.levels[0] for curve in curves], [curve.gains[0] for curve in curves]
    left: dict[str, float] = dict(rooms)
    for curve in curves:
        amount -= curve.levels[0]
        left[curve.bank] -= curve.levels[0]
    if amount < 0 or min(left.values()) < 0:
        return [], []
    slices = [(-rate, index, width) for index, curve in enumerate(curves) for rate, width in curve.slices]
    for loss, index, width in sorted(slices):
        won = min(width, amount, left[curves[index].bank])
        held[index] += won
        gains[index] -= won * loss
        left[curves[index].bank] -= won
        if not (amount := amount - won):
            break
    return held, gains
