"""An offer opened on a given day, and what it earns on many balances at once."""

from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from math import exp
from typing import Any, NamedTuple

import numpy as np

from triage.savings import law, rates
from triage.savings.catalog import Product, Tier
from triage.savings.interest import payout_days
from triage.savings.search.offers import UNLIMITED, Floats, Offer, daily_curve

UNIT = 10_000  # Plans transfer multiples of this, apart from the odd won of the amount.
_NET_SHARE = float(1 - law.INCOME_TAX * (1 + law.LOCAL_TAX))


class Earned(NamedTuple):
    accrued: Floats  # By path and day, before tax.
    gross: Floats
    net: Floats


class Option:
    """Days are ordinals here."""

    def __init__(self, offer: Offer, opened: date, end: date, amount: int) -> None:
        product = offer.product
        starts = [opened, *changes(offer, opened, end)]
        self.offer, self.opened, self.amount = offer, opened, amount
        self.starts, self.end = [day.toordinal() for day in starts], end.toordinal()
        self.schedules = [rates.schedule(product, offer.facts, opened, day) for day in starts]
        self.curves = [daily_curve(schedule) for schedule in self.schedules]
        self.paydays = _paydays(product.payout, opened, end)
        self.least = max(product.min_balance, min(UNIT, amount))
        self.most = product.max_balance or UNLIMITED

    def earn(self, days: list[int], paths: Floats) -> Earned:
        """`interest.earn` for each row of principals, which hold from one of `days` to the next."""
        steps = np.array(sorted({*self.paydays, *self.starts, *(d for d in days if d > self.starts[0])}))
        principal = paths[:, np.searchsorted(days, steps[:-1], "right") - 1]
        spans = np.searchsorted(steps, [*self.starts, self.end])
        paid_on = np.searchsorted(steps, [self.starts[0], *self.paydays])
        paid_before = np.searchsorted(self.paydays, steps[:-1], "right")
        lengths = steps[1:] - steps[:-1]
        accrued, kept = np.zeros((len(paths), len(steps))), np.zeros((len(paths), len(paid_on)))
        daily = np.empty_like(principal)
        # Each round adds one order of interest on interest, which is cheaper than walking the payouts.
        for _ in range(min(len(self.paydays), 3 + (self.end - self.starts[0]) // 500)):
            balance = principal + kept[:, paid_before]
            for first, stop, curve in zip(spans, spans[1:], self.curves, strict=False):
                daily[:, first:stop] = np.interp(balance[:, first:stop], *curve)
            accrued[:, 1:] = (daily * lengths).cumsum(axis=1)
            gross: Any = (accrued[:, paid_on[1:]] - accrued[:, paid_on[:-1]] + 1e-6).astype(np.int64)
            income_tax, local_tax = law.taxes(gross)
            kept[:, 1:] = (gross - income_tax - local_tax).cumsum(axis=1)
        return Earned(accrued[:, np.searchsorted(steps, days)], gross.sum(axis=1), kept[:, -1])

    def worth(self, days: list[int], levels: Floats) -> Floats:
        """By level and period: net interest, with what that interest goes on to earn until the end.

        Over all periods this adds up to exactly the net interest on a level that is held throughout.
        """
        earned = self.earn(days, np.repeat(levels[:, None], len(days), axis=1))
        net = earned.accrued * (earned.net / np.maximum(earned.accrued[:, -1], 1))[:, None]
        rate = earned.net / np.maximum(levels, 1) / (self.end - self.starts[0])
        grown: Floats = net * (1 + rate[:, None] * (self.end - np.array(days)))
        return np.diff(grown)

    @cached_property
    def protected(self) -> int:
        """About the most principal that stays protected, with its interest, until the end."""
        return self.offer.room if self.offer.room == UNLIMITED else self._short_of(self.offer.room, 1)

    @cached_property
    def levels(self) -> Floats:
        """The principals between which interest is close to a straight line."""
        top = min(self.amount, self.most, self.protected)
        levels = {self.least, top}
        for regime in {regime for schedule in self.schedules for regime in schedule}:
            # Interest carries a balance over a bound, so it may pay to start some way short of it.
            for bound in (band.up_to for band in regime.bands if band.up_to):
                levels.update(self._short_of(bound, share * _NET_SHARE) for share in (0, 0.5, 1))
            if cliff := regime.up_to:
                levels.update(self._short_of(cliff, share) for share in (0, 0.3, 0.6, 0.75, 0.9))
                levels.add(cliff // UNIT * UNIT + UNIT)
        return np.array([0, *sorted(won for won in levels if self.least <= won <= top)], dtype=float)

    def _short_of(self, bound: int, share: float) -> int:
        """The principal that grows to the bound with this share of its gross interest."""
        return int(bound * exp(-share * _growth(self, bound))) // UNIT * UNIT


option = lru_cache(maxsize=2048)(Option)


def present_account(rate: Decimal, start: date, end: date, amount: int) -> Option:
    product = Product(id="present", bank="-", name="-", source="-", as_of=start, tiers=(Tier(rate=rate),))
    return option(Offer(product, frozenset(), UNLIMITED), start, end, amount)


@lru_cache(maxsize=8192)
def changes(offer: Offer, opened: date, end: date) -> tuple[date, ...]:
    return tuple(day for day in rates.change_days(offer.product, offer.facts, opened) if day < end)


def _growth(held: Option, balance: int) -> float:
    spans = zip(held.starts, [*held.starts[1:], held.end], held.curves, strict=True)
    return sum((stop - first) * float(np.interp(balance, *curve)) for first, stop, curve in spans) / balance


@lru_cache(maxsize=256)
def _paydays(payout: Any, opened: date, end: date) -> list[int]:
    return [day.toordinal() for day in payout_days(payout, opened, end)]
