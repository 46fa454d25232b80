"""Amounts for accounts whose transfer limit stays, when money comes, goes or is needed.

What such an account holds in one period it must hold in the next, so the periods can't be settled one by
one. They make a small linear program. Its prices on money then bound every other set of accounts.
"""

from collections import defaultdict
from datetime import date
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.savings import law
from triage.savings.search.allocation import Curve
from triage.savings.search.columns import MILLION, add_exactly, add_hull
from triage.savings.search.options import Floats
from triage.savings.search.problem import Clock, Problem
from triage.savings.search.program import Program
from triage.savings.search.tables import Tables

_CLOSE_ENOUGH = 3e-4
_SHORT = 32  # Periods.
_MOST_RUNGS = 150
_MOST_CELLS = 2_000_000


class Limits(NamedTuple):
    """By period."""

    money: Floats
    locked: Floats  # The most in all limited accounts together.
    leaving: Floats  # The most that each may let out as the period begins.


def limits(problem: Problem, days: list[int]) -> Limits:
    firsts = [date.fromordinal(day) for day in days[:-1]]
    return Limits(
        np.array([problem.line.money_on(day) for day in firsts], dtype=float),
        np.array(problem.access.most_locked(firsts), dtype=float),
        np.array([day in problem.access.leaving_days for day in firsts]) * float(law.DAILY_TRANSFER_LIMIT),
    )


class LimitedAccounts:
    def __init__(self, tables: Tables, opens: NDArray[np.int64], clock: Clock, rough: bool) -> None:
        self.tables, self.opens, self.clock, self.rough = tables, opens, clock, rough
        self.limits = limits(tables.problem, tables.days)
        self.is_limited = np.array([tables.problem.is_limited(option.offer) for option in tables.options])
        self.caps = self._caps()
        self.costs, self.surpluses = np.empty(0), np.empty((0, len(tables.options)))
        self._curves: dict[tuple[int, int, int], Curve] = {}
        self._add_bound(np.zeros_like(self.caps), np.zeros_like(self.caps))

    def bounds(self, chosen: tuple[int, ...], nexts: NDArray[np.intp], later: list[int]) -> Floats:
        """The most that `chosen` can gain with each of `nexts`, and with one more from each `later` day."""
        total = self.costs + self.surpluses[:, chosen].sum(axis=1)
        for day in later:
            total += self.surpluses[:, self.opens >= day].max(axis=1, initial=0)
        bounds: Floats = (total[:, None] + self.surpluses[:, nexts]).min(axis=0)
        return bounds

    def allocate(
        self, chosen: tuple[int, ...], days: list[int], rooms: dict[str, int], to_beat: float
    ) -> tuple[float, Floats]:
        """The gain, and the balances by account and period. A curve's dents count only once they matter."""
        curves = {
            (row, period): self._curve(index, first, stop)
            for row, index in enumerate(chosen)
            for period, (first, stop) in enumerate(pairwise(days))
            if self.tables.options[index].starts[0] <= first
        }
        balances, exact = np.zeros((len(chosen), len(days) - 1)), set[int]()
        while True:
            program, amounts = self._program(chosen, days, curves, rooms, exact)
            lowest = sum(curve.gains[0] for curve in curves.values())
            if not program.maximise(self.clock.left, to_beat - lowest):
                return -inf, balances
            if not exact:
                self._learn(program.prices, days)
            hoped = program.value + lowest
            if min(hoped, (self.costs + self.surpluses[:, chosen].sum(axis=1)).min()) <= to_beat:
                return -inf, balances
            dents, gain = np.zeros(len(chosen)), 0.0
            for (row, period), curve in curves.items():
                won = curve.levels[0] + round(program.total(amounts[row, period]) * MILLION)
                balances[row, period] = won = min(won, curve.levels[-1])
                earned = 0 if won < self._crumb(chosen[row]) else curve.at(won)
                gain += earned
                dents[row] += curve.hull_at(won) - earned
            if self.rough:
                return hoped, balances
            dents[list(exact)] = 0
            if dents.sum() <= _CLOSE_ENOUGH * abs(hoped) + 1:
                return gain, balances
            exact.update(np.flatnonzero(dents >= dents.max() / 4).tolist())

    def _crumb(self, index: int) -> float:
        """Tables start at one unit, but an account with no least balance may hold less, for no gain."""
        option = self.tables.options[index]
        return 0 if option.offer.product.min_balance else option.least

    def _learn(self, row_prices: Floats, days: list[int]) -> None:
        """Spread a program's prices over the tables' periods, which are finer than its own."""
        prices = np.maximum(row_prices[: 2 * len(days) - 2], 0).reshape(2, -1) / MILLION
        within = np.searchsorted(days, self.tables.days[:-1], "right") - 1
        self._add_bound(*(prices / np.diff(days))[:, within] * np.diff(self.tables.days))

    def _caps(self) -> Floats:
        """The most that one limited account can hold in each period, and still let it out in time."""
        caps = self.limits.locked.copy()
        for period in reversed(range(len(caps) - 1)):
            caps[period] = min(caps[period], caps[period + 1] + self.limits.leaving[period + 1])
        return caps

    def _curve(self, index: int, first: int, stop: int) -> Curve:
        if (key := (index, first, stop)) not in self._curves:
            caps = self.caps if self.is_limited[index] else self.limits.money
            self._curves[key] = self.tables.curve(*key).up_to(float(caps[self.tables.place[first]]))
        return self._curves[key]

    def _program(
        self,
        chosen: tuple[int, ...],
        days: list[int],
        curves: dict[tuple[int, int], Curve],
        rooms: dict[str, int],
        exact: set[int],
    ) -> tuple[Program, dict[tuple[int, int], list[int]]]:
        """Each principal is its curve's lowest level plus some columns. The first rows price the money."""
        program, (money, locked, leaving) = Program(), limits(self.tables.problem, days)
        limited = [row for row, index in enumerate(chosen) if self.is_limited[index]]
        # In a long plan, a free account keeps to one side of a dent while the limited ones are emptied.
        is_short = len(money) <= _SHORT
        stages = np.cumsum(is_short | (leaving == 0) | (np.diff(money, prepend=0) != 0)).tolist()
        amounts = {}
        for (row, period), curve in curves.items():
            group = row, period if row in limited else stages[period]
            amounts[row, period] = (
                add_exactly(program, curve, group) if row in exact else add_hull(program, curve)
            )
        offers = [self.tables.options[index].offer for index in chosen]

        def at_most(won: float, added: list[tuple[int, int]], taken: list[tuple[int, int]]) -> None:
            terms: dict[int, float] = {}
            for sign, keys in ((1, added), (-1, taken)):
                for key in keys:
                    if key in curves:
                        won -= sign * curves[key].levels[0]
                        terms |= dict.fromkeys(amounts[key], sign)
            program.at_most(won / MILLION, terms)

        for rows, most in ((range(len(chosen)), money), (limited, locked)):
            for period, won in enumerate(most):
                at_most(won, [(row, period) for row in rows], [])
        for row in limited:
            for period, won in enumerate(leaving):
                at_most(won - (0 if period else offers[row].initial), [(row, period - 1)], [(row, period)])
        at_bank = defaultdict(list)
        for row, offer in enumerate(offers):
            at_bank[offer.bank].append(row)
        for bank, rows in at_bank.items():
            room = max(rooms[bank], sum(offers[row].initial for row in rows if row in limited))
            for period in np.flatnonzero(money > room).tolist() if len(rows) > 1 else ():
                at_most(room, [(row, period) for row in rows], [])
        return program, amounts

    def _add_bound(self, price: Floats, lock_price: Floats) -> None:
        """Price all money, and locked money on top, and find what each option could gain by itself."""
        free, surplus = ~self.is_limited, np.empty(len(self.is_limited))
        over_price = self.tables.gains[free] - self.tables.levels[free, :, None] * price
        surplus[free] = over_price.max(axis=1).sum(axis=1)
        grid, gains, best, reach = self._ladders
        for period, each in enumerate(price + lock_price):
            best = np.maximum.accumulate(best, axis=1)  # More may always go in.
            if self.limits.leaving[period]:
                best = np.take_along_axis(best, reach, axis=1)
            best += gains[period] - each * grid
        surplus[self.is_limited] = best.max(axis=1)
        self.costs = np.append(self.costs, price @ self.limits.money + lock_price @ self.limits.locked)
        self.surpluses = np.vstack([self.surpluses, surplus])

    @cached_property
    def _ladders(self) -> tuple[Floats, Floats, Floats, NDArray[np.intp]]:
        """For each limited option: principals a day's limit apart, with its own levels among them; their gain
        by period; which can be held at the start; and the highest from which each is a day's transfer away.
        """
        tables, indices = self.tables, np.flatnonzero(self.is_limited)
        top = min(tables.levels[indices].max(), self.caps.max() + law.DAILY_TRANSFER_LIMIT)
        # Rungs that are further apart give a looser bound, in less memory.
        count = np.clip(_MOST_CELLS // (len(indices) * len(self.caps)), 10, _MOST_RUNGS)
        step = law.DAILY_TRANSFER_LIMIT * max(np.ceil(top / law.DAILY_TRANSFER_LIMIT / count), 1)
        rungs = np.arange(0, top + step, step)
        grid = np.sort(np.hstack([np.tile(rungs, (len(indices), 1)), tables.levels[indices]]), axis=1)
        gains: Any = np.empty((len(self.caps), *grid.shape), dtype=np.float32)
        start, reach = np.empty(grid.shape), np.empty(grid.shape, dtype=np.intp)
        for row, index in enumerate(indices):
            option, principals = tables.options[index], grid[row]
            place = np.interp(principals, option.levels, np.arange(len(option.levels)))
            below, above = np.floor(place).astype(int), np.ceil(place).astype(int)
            table = tables.gains[index].T
            gains[:, row] = table[:, below] + (table[:, above] - table[:, below]) * (place - below)
            is_open = np.array(tables.days[:-1]) >= option.starts[0]
            most = np.minimum(np.ceil(self.caps / step) * step, option.levels[-1]) * is_open
            gains[:, row][principals > most[:, None]] = -inf
            start[row] = np.where(principals >= option.offer.initial // step * step, 0, -inf)
            reach[row] = principals.searchsorted((principals // step + 2) * step) - 1
        return grid, gains, start, reach
