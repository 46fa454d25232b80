"""An offer opened on a given day, and what it earns on many balances at once."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from math import exp
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.savings import law, rates
from triage.savings.catalog import Payout
from triage.savings.interest import flat_account, payout_days
from triage.savings.search.problem import UNLIMITED, Offer, Problem
from triage.savings.timeline import Timeline

Floats = NDArray[np.float64]
UNIT = 10_000  # Plans transfer multiples of this, apart from the odd won of the amount.
_NET_SHARE = float(law.NET_SHARE)


class Earned(NamedTuple):
    steps: NDArray[np.intp]
    accrued: Floats  # By path and step, before tax.
    gross: Floats
    net: Floats


class Option:
    """Days are ordinals here. `starts` has the first that it can hold money on, then each change of rate."""

    def __init__(self, offer: Offer, opened: date, first: date, end: date, amount: int) -> None:
        product = offer.product
        starts = [first, *changes(offer, opened, first, end)]
        self.offer, self.opened, self.amount = offer, opened, amount
        self.starts, self.end = [day.toordinal() for day in starts], end.toordinal()
        self.schedules, self.curves = zip(*(_in_force(offer, opened, day) for day in starts), strict=True)
        self.paydays = _paydays(product.payout, opened, first, end)
        self.least = min(max(product.min_balance, min(UNIT, amount)), offer.initial or UNLIMITED)

    def may_start_empty(self, problem: Problem) -> bool:
        return bool(self.offer.holding) or not (problem.is_lump_sum or self.offer.product.min_balance)

    def tabulate(self) -> None:
        """Do now the slow part of `worth`."""
        _ = self._held_throughout

    def earn(self, days: list[int], paths: Floats) -> Earned:
        """`interest.earn` for each row of principals, which hold from one of `days` to the next."""
        steps = np.array(sorted({*self.paydays, *self.starts, *(d for d in days if d > self.starts[0])}))
        principal = paths[:, np.array(days).searchsorted(steps[:-1], "right") - 1]
        spans = steps.searchsorted([*self.starts, self.end]).tolist()
        paid_on = steps.searchsorted([self.starts[0], *self.paydays])
        paid_before = paid_on[1:].searchsorted(np.arange(len(steps) - 1), "right")
        accrued, kept = np.zeros((len(paths), len(steps))), np.zeros((len(paths), len(paid_on)))
        daily = np.empty_like(principal)
        # Each round adds one order of interest on interest, which is cheaper than walking the payouts.
        for _ in range(min(len(self.paydays), 3 + (self.end - self.starts[0]) // 800)):
            balance = principal + kept.take(paid_before, axis=1)
            for first, stop, curve in zip(spans, spans[1:], self.curves, strict=False):
                daily[:, first:stop] = np.interp(balance[:, first:stop], *curve)
            (daily * (steps[1:] - steps[:-1])).cumsum(axis=1, out=accrued[:, 1:])
            by_payday = accrued.take(paid_on, axis=1)
            gross: Any = (by_payday[:, 1:] - by_payday[:, :-1] + 1e-6).astype(np.int64)
            income_tax, local_tax = law.taxes(gross)
            kept[:, 1:] = (gross - income_tax - local_tax).cumsum(axis=1)
        return Earned(steps, accrued, gross.sum(axis=1), kept[:, -1])

    def worth(self, days: Floats) -> Floats:
        """By level and day: the net interest so far, with what it goes on to earn until the end.

        The rise between two days is what holding that level between them is worth. From the opening to the
        end it is exactly the net interest.
        """
        steps, net, rate = self._held_throughout
        place = np.interp(days, steps, np.arange(len(steps)))
        before = np.minimum(place.astype(int), len(steps) - 2)
        so_far = net.take(before, axis=1) * (before + 1 - place) + net.take(before + 1, axis=1) * (
            place - before
        )
        grown: Floats = so_far * (1 + rate * (self.end - days))
        return grown

    @cached_property
    def _held_throughout(self) -> tuple[NDArray[np.intp], Floats, Floats]:
        steps, accrued, _, net = self.earn(self.starts[:1], self.levels[:, None])
        rate = net / np.maximum(self.levels, 1) / (self.end - self.starts[0])
        return steps, accrued * (net / np.maximum(accrued[:, -1], 1))[:, None], rate[:, None]

    @cached_property
    def protected(self) -> int:
        """About the most principal that stays protected, with its interest, until the end."""
        room = self.offer.room
        return room if room in (0, UNLIMITED) else self._short_of(room, [1])[0]

    @cached_property
    def bounds(self) -> set[int]:
        """The balances at which its rate changes."""
        return {won for schedule in self.schedules for won in _corners(schedule)}

    @cached_property
    def levels(self) -> Floats:
        """The principals between which interest is close to a straight line."""
        top = min(self.amount, self.offer.most, self.protected)
        if self.offer.has_limit:
            top = max(top, self.offer.initial)
        levels = {self.least, self.offer.initial, top}
        for regime in (regime for schedule in self.schedules for regime in schedule):
            # Interest carries a balance over a bound, so it may pay to start some way short of it.
            for bound in (band.up_to for band in regime.bands if band.up_to and band.up_to < 2 * top):
                levels.update(self._short_of(bound, [0, _NET_SHARE / 2, _NET_SHARE]))
            if cliff := regime.up_to:
                levels.update(self._short_of(cliff, [0, 0.3, 0.6, 0.75, 0.9]), [cliff // UNIT * UNIT + UNIT])
        return np.array([0, *sorted(won for won in levels if self.least <= won <= top)], dtype=float)

    def _short_of(self, bound: int, shares: list[float]) -> list[int]:
        """The principals that grow to the bound with these shares of their gross interest."""
        spans = zip(self.starts, [*self.starts[1:], self.end], self.schedules, strict=True)
        gross = sum((stop - first) * _daily(schedule, bound) for first, stop, schedule in spans)
        return [int(bound * exp(-share * gross / bound)) // UNIT * UNIT for share in shares]


_option = lru_cache(maxsize=1024)(Option)


def option_of(offer: Offer, opened: date, line: Timeline) -> Option:
    return _option(offer, opened, max(opened, line.start), line.end, line.peak)


def forgone(problem: Problem, days: list[int]) -> Floats:
    """`Option.worth` for one won in the present account."""
    line = problem.line
    present = _present_account(problem.current_rate, line.start, line.end, line.peak)
    worth: Floats = present.worth(np.array(days, dtype=float))[-1]
    return worth / line.peak


@lru_cache(maxsize=16)
def _present_account(rate: Decimal, start: date, end: date, amount: int) -> Option:
    return Option(Offer(flat_account(rate), frozenset(), UNLIMITED), start, start, end, amount)


@lru_cache(maxsize=8192)
def daily_curve(schedule: rates.Schedule) -> tuple[Floats, Floats]:
    """Balances and the won a day that each earns; straight lines join them."""
    balances = sorted({0, UNLIMITED, *_corners(schedule)})
    yearly = [float(rates.yearly_interest(schedule, won)) for won in balances]
    return np.array(balances, dtype=float), np.array(yearly) / law.DAYS_A_YEAR


def _corners(schedule: rates.Schedule) -> Iterator[int]:
    for regime in schedule:
        yield from (band.up_to for band in regime.bands if band.up_to)
        if regime.up_to:
            yield from (regime.up_to, regime.up_to + 1)


@lru_cache(maxsize=8192)
def changes(offer: Offer, opened: date, first: date, end: date) -> tuple[date, ...]:
    return tuple(day for day in rates.change_days(offer.product, offer.facts, opened) if first < day < end)


@lru_cache(maxsize=8192)
def _in_force(offer: Offer, opened: date, day: date) -> tuple[rates.Schedule, tuple[Floats, Floats]]:
    schedule = rates.schedule(offer.product, offer.facts, opened, day)
    return schedule, daily_curve(schedule)


@lru_cache(maxsize=8192)
def _daily(schedule: rates.Schedule, balance: int) -> float:
    return float(rates.yearly_interest(schedule, balance)) / law.DAYS_A_YEAR


@lru_cache(maxsize=256)
def _paydays(payout: Payout, opened: date, first: date, end: date) -> list[int]:
    return [day.toordinal() for day in payout_days(payout, opened, end, after=first)]
