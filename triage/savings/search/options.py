"""An offer opened on a given day, and what it earns on many balances at once."""

from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from math import exp
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.savings import law, rates
from triage.savings.catalog import Payout, Product, Tier
from triage.savings.interest import payout_days
from triage.savings.search.offers import UNLIMITED, Floats, Offer, Problem, daily_curve

UNIT = 10_000  # Plans transfer multiples of this, apart from the odd won of the amount.
_NET_SHARE = float(1 - law.INCOME_TAX * (1 + law.LOCAL_TAX))


class Earned(NamedTuple):
    steps: NDArray[np.intp]
    accrued: Floats  # By path and step, before tax.
    gross: Floats
    net: Floats


class Option:
    """Days are ordinals here."""

    def __init__(self, offer: Offer, opened: date, end: date, amount: int) -> None:
        product = offer.product
        starts = [opened, *changes(offer, opened, end)]
        self.offer, self.opened, self.amount = offer, opened, amount
        self.starts, self.end = [day.toordinal() for day in starts], end.toordinal()
        self.schedules, self.curves = zip(*(_in_force(offer, opened, day) for day in starts), strict=True)
        self.paydays = _paydays(product.payout, opened, end)
        self.least = max(product.min_balance, min(UNIT, amount))
        self.most = product.max_balance or UNLIMITED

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
        return self.offer.room if self.offer.room == UNLIMITED else self._short_of(self.offer.room, [1])[0]

    @cached_property
    def levels(self) -> Floats:
        """The principals between which interest is close to a straight line."""
        top = min(self.amount, self.most, self.protected)
        levels = {self.least, top}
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


option = lru_cache(maxsize=1024)(Option)


def forgone(problem: Problem, days: list[int]) -> Floats:
    """`Option.worth` for one won in the present account."""
    present = _present_account(problem.current_rate, problem.start, problem.end, problem.amount)
    worth: Floats = present.worth(np.array(days, dtype=float))[-1]
    return worth / problem.amount


@lru_cache(maxsize=16)
def _present_account(rate: Decimal, start: date, end: date, amount: int) -> Option:
    product = Product(id="present", bank="-", name="-", source="-", as_of=start, tiers=(Tier(rate=rate),))
    return Option(Offer(product, frozenset(), UNLIMITED), start, end, amount)


@lru_cache(maxsize=8192)
def changes(offer: Offer, opened: date, end: date) -> tuple[date, ...]:
    return tuple(day for day in rates.change_days(offer.product, offer.facts, opened) if day < end)


@lru_cache(maxsize=8192)
def _in_force(offer: Offer, opened: date, day: date) -> tuple[rates.Schedule, tuple[Floats, Floats]]:
    schedule = rates.schedule(offer.product, offer.facts, opened, day)
    return schedule, daily_curve(schedule)


@lru_cache(maxsize=8192)
def _daily(schedule: rates.Schedule, balance: int) -> float:
    return float(rates.yearly_interest(schedule, balance)) / law.DAYS_A_YEAR


@lru_cache(maxsize=256)
def _paydays(payout: Payout, opened: date, end: date) -> list[int]:
    return [day.toordinal() for day in payout_days(payout, opened, end)]
