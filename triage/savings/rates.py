"""What a product pays on a given day, as plain hashable tuples.

A schedule is a row of regimes. The whole balance chooses one; inside it the bands are marginal slices.
"""

import calendar
from collections.abc import Iterable, Iterator, Set
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from triage.savings.catalog import Bonus, Product


class Band(NamedTuple):
    up_to: int | None
    rate: Decimal


class Regime(NamedTuple):
    up_to: int | None
    bands: tuple[Band, ...]


Schedule = tuple[Regime, ...]


def schedule(product: Product, facts: Set[str], opened: date, day: date) -> Schedule:
    return schedule_with(product, bonuses_in_force(product, facts, opened, day))


def change_days(product: Product, facts: Set[str], opened: date) -> tuple[date, ...]:
    """The days after opening on which the schedule differs from the day before, in order."""
    return tuple(
        day
        for day in bonus_days(product, facts, opened)
        if schedule(product, facts, opened, day) != schedule(product, facts, opened, day - timedelta(1))
    )


def schedules(product: Product, facts: Set[str], opened: date) -> list[Schedule]:
    """Every schedule that the account goes through, in order."""
    return [schedule(product, facts, opened, day) for day in (opened, *change_days(product, facts, opened))]


def best_rate(product: Product, facts: Set[str], opened: date) -> Decimal:
    """On the best slice, on the best day."""
    return max(top_rate(each) for each in schedules(product, facts, opened))


def bonus_days(product: Product, facts: Set[str], opened: date) -> list[date]:
    """The days after opening on which a bonus starts or stops."""
    days = {day for bonus in product.bonuses if bonus.is_met(facts) for day in bonus_period(bonus, opened)}
    return sorted(day for day in days if opened < day < date.max)


def bonuses_in_force(product: Product, facts: Set[str], opened: date, day: date) -> tuple[Bonus, ...]:
    periods = ((bonus, *bonus_period(bonus, opened)) for bonus in product.bonuses if bonus.is_met(facts))
    return tuple(bonus for bonus, start, stop in periods if start <= day < stop)


def bonus_period(bonus: Bonus, opened: date) -> tuple[date, date]:
    """The first day that earns the bonus and the first that no longer does (`date.max` if it never ends)."""
    if not (bonus.open_from or date.min) <= opened <= (bonus.open_by or date.max):
        return opened, opened
    start = add_months(opened, bonus.after_months)
    if bonus.from_next_month:
        start = max(start, add_months(opened.replace(day=1), 1))
    stop = date.max if bonus.months is None else add_months(opened, bonus.months)
    if bonus.until and bonus.until < stop:
        stop = bonus.until + timedelta(1)
    return (start, stop) if start < stop else (opened, opened)


@lru_cache(maxsize=4096)
def schedule_with(product: Product, bonuses: tuple[Bonus, ...] = ()) -> Schedule:
    """The schedule while exactly these bonuses are in force."""
    cuts = [cut for bonus in bonuses for cut in (bonus.min_balance - 1, bonus.max_balance)]
    if product.tiering != "marginal":
        cuts += [tier.up_to for tier in product.tiers]
    regimes: list[Regime] = []
    for low, high in _spans(cuts):
        bands = _bands(product, bonuses, low + 1)
        if regimes and regimes[-1].bands == _cut(bands, low):
            regimes.pop()
        regimes.append(Regime(high, _cut(bands, high)))
    return tuple(regimes)


def flat(rate: Decimal) -> Schedule:
    return (Regime(None, (Band(None, rate),)),)


def bands_at(schedule: Schedule, balance: int) -> tuple[Band, ...]:
    return next(regime.bands for regime in schedule if regime.up_to is None or balance <= regime.up_to)


def slices(bands: Iterable[Band], balance: int) -> Iterator[tuple[int, Band]]:
    """How much of the balance lies in each band that it reaches."""
    low = 0
    for band in bands:
        high = balance if band.up_to is None else min(balance, band.up_to)
        if high > low:
            yield high - low, band
        low = high


def yearly_interest(schedule: Schedule, balance: int) -> Decimal:
    """Won a year, before tax and compounding."""
    return _yearly(bands_at(schedule, balance), balance)


def blended_rate(schedule: Schedule, balance: int) -> Decimal:
    return yearly_interest(schedule, balance) * 100 / balance


def top_rate(schedule: Schedule) -> Decimal:
    return max(band.rate for regime in schedule for band in regime.bands)


def add_months(day: date, months: int) -> date:
    """The same day of a later month, or that month's last day."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _yearly(bands: Iterable[Band], balance: int) -> Decimal:
    return sum((won * band.rate for won, band in slices(bands, balance)), Decimal(0)) / 100


def _bands(product: Product, bonuses: tuple[Bonus, ...], balance: int) -> tuple[Band, ...]:
    tiers = _tiers(product, balance)
    paid = [b for b in bonuses if b.min_balance <= balance and _within(balance, b.max_balance)]
    cuts = [tier.up_to for tier in tiers] + [cut for bonus in paid for cut in (bonus.over, bonus.up_to)]
    bands: list[Band] = []
    for low, high in _spans(cuts):
        base = next(tier.rate for tier in tiers if _within(low + 1, tier.up_to))
        rate = base + _combined(product, [b for b in paid if b.over <= low and _within(low + 1, b.up_to)])
        if bands and bands[-1].rate == rate:
            bands.pop()
        bands.append(Band(high, rate))
    return tuple(bands)


def _tiers(product: Product, balance: int) -> tuple[Band, ...]:
    marginal = tuple(Band(tier.up_to, tier.rate) for tier in product.tiers)
    whole = (Band(None, next(tier.rate for tier in marginal if _within(balance, tier.up_to))),)
    if product.tiering == "unstated":
        # Inside a tier both readings grow at that tier's rate, so the lower one stays the lower.
        return min(whole, marginal, key=lambda bands: _yearly(bands, balance))
    return whole if product.tiering == "whole" else marginal


def _combined(product: Product, bonuses: list[Bonus]) -> Decimal:
    best: dict[object, Decimal] = {}
    for index, bonus in enumerate(bonuses):
        key = bonus.group or index
        best[key] = max(bonus.rate, best.get(key, bonus.rate))
    total = sum(best.values(), Decimal(0))
    return total if product.bonus_cap is None else min(total, product.bonus_cap)


def _cut(bands: tuple[Band, ...], limit: int | None) -> tuple[Band, ...]:
    """Drop the bands that no balance up to the limit reaches, so that equal terms give equal schedules."""
    if limit is None:
        return bands
    last = next(index for index, band in enumerate(bands) if _within(limit, band.up_to))
    return (*bands[:last], Band(None, bands[last].rate))


def _spans(cuts: Iterable[int | None]) -> Iterator[tuple[int, int | None]]:
    bounds = sorted({cut for cut in cuts if cut is not None and cut > 0})
    return zip([0, *bounds], [*bounds, None], strict=True)


def _within(won: int, up_to: int | None) -> bool:
    return up_to is None or won <= up_to
