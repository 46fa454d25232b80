"""Small changes to a draft, for `polish` to choose from. Each shifts money between two places for a while."""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.savings.search.options import UNIT, Floats
from triage.savings.search.problem import Problem
from triage.savings.search.tree import Draft

ROUND = (100_000, 1_000_000)
_NEAR = 0.1  # Within this share of a bound, paid interest may carry a balance across it.
_RUNS = 2


class Moves(NamedTuple):
    shifts: Floats  # Won by period. The first is none.
    picks: NDArray[np.intp]  # By move and account, the shift that it takes. The first move changes nothing.


class _Change(NamedTuple):
    """`won` more in one place, from one period until before another."""

    place: int
    won: float
    first: int
    stop: int


_Move = tuple[_Change, ...]


def every_shift(problem: Problem, draft: Draft) -> Moves:
    """For a lump sum, whose few periods allow it: steps of every size between every two places."""
    places = _places(problem, draft)
    periods = places.shape[1]
    ladder = _ladder(problem.line.amount)
    shifts = []
    for first, stop in _spans(draft) if problem.lift else [(0, periods)]:
        held = places[:, first] if problem.lift else places[:, -1]
        sizes = ladder.union(*(_to_round_sums(won) for won in held[:-1].tolist()), [held[-1]])
        for beside in (max(first - 1, 0), min(stop, periods - 1)) if problem.lift else ():
            sizes.update(abs(places[:, beside] - held).tolist())
        span = (first <= np.arange(periods)) & (np.arange(periods) < stop)
        shifts.append(np.outer(sorted(sizes - {0}), span))
    ins = np.vstack(shifts)
    numbers = np.arange(1, 2 * len(ins) + 1)
    blocks = [np.zeros((1, len(places)), dtype=np.intp)]
    for one, other in combinations(range(len(places)), 2):
        blocks.append(np.zeros((len(numbers), len(places)), dtype=np.intp))
        blocks[-1][:, one], blocks[-1][:, other] = numbers, np.roll(numbers, len(ins))
    return Moves(np.vstack([ins[:1] * 0, ins, -ins]), np.vstack(blocks)[:, :-1])


def likely_shifts(problem: Problem, draft: Draft) -> Moves:
    """For a dated plan: only those that save a transfer, or that adjust a balance near one of its bounds."""
    places = _places(problem, draft)
    return _moves(places, [*_merges(draft, places), *_nudges(draft, places)])


def merged_transfers(problem: Problem, draft: Draft) -> Moves:
    places = _places(problem, draft)
    return _moves(places, _merges(draft, places))


def _places(problem: Problem, draft: Draft) -> Floats:
    """The balances of each account, and last of the present account."""
    money = [problem.line.money_on(day) for day in draft.dates]
    return np.vstack([draft.balances, money - draft.balances.sum(axis=0)])


def _shift(into: int, out_of: int, won: float, first: int, stop: int) -> _Move:
    return _Change(into, won, first, stop), _Change(out_of, -won, first, stop)


def _merges(draft: Draft, places: Floats) -> Iterator[_Move]:
    """Put each transfer off until the account's next, make it with its last, or never make it."""
    periods, present = places.shape[1], len(places) - 1
    initial = [[option.offer.initial] for option in draft.options]
    transfers = np.diff(draft.balances, prepend=initial)

    def partners(period: int, won: float) -> list[int]:
        """The accounts that change the other way."""
        return np.flatnonzero(transfers[:, period] * won < 0).tolist() if period < periods else []

    for account, row in enumerate(transfers):
        made = np.flatnonzero(row).tolist()
        for before, period, following in zip([0, *made], made, [*made[1:], periods], strict=False):
            won = float(row[period])
            for other in {present, *np.flatnonzero(transfers[:, period]).tolist()} - {account}:
                for stop in {following, periods}:
                    if won > 0 or places[other, period:stop].min() >= -won:
                        yield _shift(other, account, won, period, stop)
                if before < period and (won < 0 or places[other, before:period].min() >= won):
                    yield _shift(account, other, won, before, period)
            for other in partners(period, won):  # Or let it go with the next transfer, to that one's place.
                for third in set(partners(following, won)) - {other}:
                    put_off = _Change(account, -won, period, following)
                    yield (
                        put_off,
                        _Change(other, won, period, periods),
                        _Change(third, -won, following, periods),
                    )


def _nudges(draft: Draft, places: Floats) -> Iterator[_Move]:
    for account in range(len(draft.options)):
        for first, stop in _spans_near_a_bound(draft, account):
            won = float(places[account, first:stop].max())
            sizes = sorted({*_ladder(min(won, 20 * ROUND[-1])), *_to_round_sums(won)} - {0})
            spare = places[:, first:stop].min(axis=1).tolist()
            in_use = np.flatnonzero(places[:-1, first:stop].any(axis=1)).tolist()
            for other in {*in_use, len(places) - 1} - {account}:
                yield from (_shift(other, account, size, first, stop) for size in sizes)
                yield from (
                    _shift(account, other, size, first, stop) for size in sizes if size <= spare[other]
                )


def _spans_near_a_bound(draft: Draft, account: int) -> list[tuple[int, int]]:
    """Where its bank's protection is nearly used up, and the longest runs near a change of rate."""
    option, row = draft.options[account], draft.balances[account]
    at_bank = draft.balances[[each.offer.bank == option.offer.bank for each in draft.options]].sum(axis=0)
    is_full = (at_bank >= option.protected * (1 - _NEAR / 4)) & (row > 0)
    spans = {span for span in _runs(is_full) if is_full[span[0]]}
    near = []
    for first, stop in _runs(row):
        if is_full[first] or any(abs(row[first] - bound) < bound * _NEAR for bound in option.bounds):
            near.append((first, stop))
    near.sort(key=lambda span: draft.days[span[0]] - draft.days[span[1]])
    fullest = [span for span in near if is_full[span[0]] and at_bank[slice(*span)].max() == at_bank.max()]
    return sorted({*spans, *near[:_RUNS], *fullest[:1]})


def _moves(places: Floats, proposed: Iterable[_Move]) -> Moves:
    listed = list(proposed)
    numbers = {(0.0, 0, 0): 0}
    picks = [[0] * len(places) for _ in range(len(listed) + 1)]
    for row, move in zip(picks[1:], listed, strict=True):
        for change in move:
            row[change.place] = numbers.setdefault(change[1:], len(numbers))
    sums, firsts, stops = np.array(list(numbers)).T[:, :, None]
    periods = np.arange(places.shape[1])
    return Moves(sums * ((firsts <= periods) & (periods < stops)), np.array(picks)[:, :-1])


def _ladder(won: float) -> set[float]:
    steps = (size * UNIT * 10**power for power in range(5) for size in (1, 3))
    return {step for step in steps if step <= max(won / 20, UNIT)}


def _to_round_sums(won: float) -> set[float]:
    return {rest % unit for rest in (won, -won) for unit in (UNIT, *ROUND)}


def _runs(row: np.ndarray) -> list[tuple[int, int]]:
    """The spans of periods in which it stays the same."""
    return list(pairwise([0, *(np.flatnonzero(np.diff(row)) + 1).tolist(), len(row)]))


def _spans(draft: Draft) -> list[tuple[int, int]]:
    """Each period, and each run of an account's or a bank's balance."""
    banks = np.array([option.offer.bank for option in draft.options])
    rows = [*draft.balances, *(draft.balances[banks == bank].sum(axis=0) for bank in set(banks))]
    singles = {(period, period + 1) for period in range(draft.balances.shape[1])}
    return sorted(singles.union(*(_runs(row) for row in rows)))
