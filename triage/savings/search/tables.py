"""What each option gains in each period, and bounds on what any set of them can gain.

A bound puts a price on money. At any price, a plan gains no more than the price of all the money plus what
each account could gain by itself over that price: its surplus.
"""

from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from triage.savings.search.allocation import Curve
from triage.savings.search.options import Floats, Option, forgone
from triage.savings.search.problem import Problem

_CELLS_AT_ONCE = 200_000
_PRICES = 40
_PRICE_RANKS = np.linspace(0, 1, _PRICES) ** 0.6  # Denser among the higher rates, where the last won lands.


class Tables:
    """Days are ordinals, and a period runs from one of `days` to the next."""

    def __init__(self, problem: Problem, options: list[Option], days: list[int]) -> None:
        self.problem, self.options, self.days = problem, options, days
        self.place = {day: index for index, day in enumerate(days)}
        self.money = {day: problem.line.money_on(date.fromordinal(day)) for day in days[:-1]}
        self.levels, self.gains = self._gains()
        self._curves: dict[tuple[int, int, int], Curve] = {}

    def curve(self, index: int, first: int, stop: int) -> Curve:
        """An option's gain by principal, between two of the days."""
        if (key := (index, first, stop)) not in self._curves:
            option = self.options[index]
            needs_money = option.starts[0] >= first and not option.may_start_empty(self.problem)
            levels = slice(int(needs_money), len(option.levels))
            gains = self.gains[index, levels, self.place[first] : self.place[stop]].sum(axis=1)
            self._curves[key] = Curve(option.offer.bank, option.levels[levels].tolist(), gains.tolist())
        return self._curves[key]

    @cached_property
    def prices(self) -> Floats:
        """By price and period. A bound is exact at the rate that the last won earns, so these are rates."""
        widths = np.diff(self.levels)
        wide = widths >= widths.max(initial=0) / 10
        rises = self.gains[:, 1:][wide] - self.gains[:, :-1][wide]
        offered = rises / np.maximum(widths[wide], 1)[:, None]
        prices = np.zeros((_PRICES + 1, len(self.days) - 1))
        for period, column in enumerate(offered.T):
            if len(rates := np.sort(column[column > 0])):
                prices[1:, period] = rates[(_PRICE_RANKS * (len(rates) - 1)).astype(int)]
        return prices

    @cached_property
    def cost(self) -> Floats:
        """Of all the money, by price and period."""
        cost: Floats = self.prices * np.array(list(self.money.values()))
        return cost

    @cached_property
    def surplus(self) -> Any:
        """By price, option and period. Single precision is twice as fast."""
        prices, levels, gains = (each.astype(np.float32) for each in (self.prices, self.levels, self.gains))
        surplus = np.zeros((len(prices), len(gains), gains.shape[2]), dtype=np.float32)
        lengths = np.array([len(option.levels) for option in self.options])
        for level in range(1, levels.shape[1]):
            longer = np.flatnonzero(lengths > level)
            for rows in np.array_split(longer, len(longer) * prices.size // _CELLS_AT_ONCE + 1):
                over_price = gains[rows, level] - prices[:, None] * levels[rows, level, None]
                surplus[:, rows] = np.maximum(surplus[:, rows], over_price, out=over_price)
        return surplus

    def _gains(self) -> tuple[Floats, Floats]:
        """Levels by option, and their gain over the present account by period. Short rows are padded."""
        size, days = max(len(option.levels) for option in self.options), np.array(self.days, dtype=float)
        levels = np.empty((len(self.options), size))
        gains = np.empty((len(self.options), size, len(days) - 1))
        first_days = {option.starts[0] for option in self.options}
        waiting = {day: forgone(self.problem, np.maximum(self.days, day).tolist()) for day in first_days}
        for index, option in enumerate(self.options):
            length = len(option.levels)
            so_far = option.worth(days) - option.levels[:, None] * waiting[option.starts[0]]
            levels[index, :length], gains[index, :length] = option.levels, so_far[:, 1:] - so_far[:, :-1]
            levels[index, length:], gains[index, length:] = option.levels[-1], gains[index, length - 1]
        return levels, gains
