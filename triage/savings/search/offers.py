"""The problem to solve, and the ways of holding a product that are worth searching."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from triage.savings import law, rates
from triage.savings.catalog import Bonus, Product
from triage.savings.facts import ONE_BANK_ONLY, kind, subject
from triage.savings.interest import PAYOUT_MONTHS

Floats = NDArray[np.float64]
UNLIMITED = 10**13
_ROUNDED_OFF_TAX = 10  # Won a payout, on average.


@dataclass(frozen=True, eq=False)  # `offers_of` hands out each once, and identity is quick to hash.
class Offer:
    """A product, with the facts that it may count and the protection left at its institution."""

    product: Product
    facts: frozenset[str]
    room: int

    @cached_property
    def bank(self) -> str:
        return self.product.institution

    @cached_property
    def claims(self) -> frozenset[tuple[str, str]]:
        """What no other account of the plan may have."""
        group = [("group", self.product.exclusion_group)] if self.product.exclusion_group else []
        return frozenset(
            [("id", self.product.id), *group, *(("fact", f) for f in self.facts & ONE_BANK_ONLY)]
        )

    @cached_property
    def new_at(self) -> frozenset[str]:
        relied_on = self.facts.union(self.product.requires)
        return frozenset(subject(fact) for fact in relied_on if kind(fact) == "first_customer")

    @cached_property
    def is_timed(self) -> bool:
        met = (bonus for bonus in self.product.bonuses if bonus.is_met(self.facts))
        return any(b.months or b.until or b.after_months or b.from_next_month for b in met)

    def may_follow(self, earlier: "Offer") -> bool:
        return self.claims.isdisjoint(earlier.claims) and earlier.bank not in self.new_at


@dataclass(frozen=True)
class Problem:
    offers: tuple[Offer, ...]
    amount: int
    start: date
    end: date
    first_opening: date
    gap_days: int
    max_accounts: int
    current_rate: Decimal
    lift: bool  # Money may leave a new account before the end.


@lru_cache(maxsize=8192)
def offers_of(product: Product, facts: frozenset[str], room: int | None) -> tuple[Offer, ...]:
    """The salary may go elsewhere, and a second account at a bank is no first: one offer for each case."""
    scarce = sorted(fact for fact in facts if fact in ONE_BANK_ONLY or kind(fact) == "first_customer")
    by_bonuses: dict[tuple[Bonus, ...], Offer] = {}
    for count in range(len(scarce) + 1):
        for kept in combinations(scarce, count):
            held = facts.difference(scarce).union(kept)
            met = tuple(bonus for bonus in product.bonuses if bonus.is_met(held))
            by_bonuses.setdefault(met, Offer(product, held, UNLIMITED if room is None else room))
    return tuple(by_bonuses.values())


@lru_cache(maxsize=8192)
def daily_curve(schedule: rates.Schedule) -> tuple[Floats, Floats]:
    """Balances and the won a day that each earns; straight lines join them."""
    balances = sorted({0, UNLIMITED, *_corners(schedule)})
    yearly = [float(rates.yearly_interest(schedule, won)) for won in balances]
    return np.array(balances, dtype=float), np.array(yearly) / law.DAYS_A_YEAR


@lru_cache(maxsize=16)
def contenders(problem: Problem) -> list[Offer]:
    """Drop each offer that is beaten at every balance, on every day, at as many banks as a plan has accounts.

    Whatever else a plan holds, one of those banks is still free to take its place.
    """
    offers = problem.offers
    balances, least, most = _ranges(problem)
    takes = np.array([min(o.product.max_balance or UNLIMITED, o.room, balances[-1]) for o in offers])
    needs = np.array([offer.product.min_balance for offer in offers])
    free = _block_only_their_bank(offers)
    kept: list[int] = []
    for index in np.argsort(-(most + least).sum(axis=1), kind="stable").tolist():
        rivals = np.array(kept, dtype=int)
        pays_more = ((least[rivals] >= most[index]) | (balances > takes[index])).all(axis=1)
        fits = free[rivals] & (takes[rivals] >= takes[index]) & (needs[rivals] <= needs[index])
        if len({offers[rival].bank for rival in rivals[pays_more & fits]}) < problem.max_accounts:
            kept.append(index)
    # Accounts that open on one day go in this order, and a first customer's must come first.
    return sorted((offers[index] for index in kept), key=lambda offer: not offer.new_at)


def may_trail_present_account(offer: Offer, problem: Problem) -> bool:
    balances, daily = _extremes(offer, problem.start)[0]
    tried = np.minimum(balances, min(problem.amount, offer.room))
    present = tried * float(problem.current_rate) / 100 / law.DAYS_A_YEAR
    return bool((np.interp(tried, balances, daily) < present - 1e-6).any())


def _corners(schedule: rates.Schedule) -> Iterator[int]:
    for regime in schedule:
        yield from (band.up_to for band in regime.bands if band.up_to)
        if regime.up_to:
            yield from (regime.up_to, regime.up_to + 1)


@lru_cache(maxsize=8192)
def _extremes(offer: Offer, start: date) -> list[tuple[Floats, Floats]]:
    """The daily curve with only the bonuses that always run, and with all that ever may."""
    met = [bonus for bonus in offer.product.bonuses if bonus.is_met(offer.facts)]
    live = tuple(b for b in met if start <= min(b.until or start, b.open_by or start))
    lasting = tuple(b for b in live if not b.open_by and rates.bonus_period(b, start) == (start, date.max))
    return [daily_curve(rates.schedule_with(offer.product, paid)) for paid in (lasting, live)]


def _ranges(problem: Problem) -> tuple[Floats, Floats, Floats]:
    """Every balance at which some rate changes, and the least and the most that each offer earns there."""
    days = (problem.end - problem.start).days
    curves = [_extremes(offer, problem.start) for offer in problem.offers]
    corners = np.concatenate([balances for pair in curves for balances, _ in pair])
    top = problem.amount * (1 + 0.1 * days / law.DAYS_A_YEAR)  # Paid interest joins the balance.
    limits = [limit for o in problem.offers for limit in (o.room, o.product.max_balance or UNLIMITED)]
    balances = np.unique(np.clip([*corners, *limits], min(10_000, problem.amount), top))
    daily = np.array([[np.interp(balances, *curve) for curve in pair] for pair in curves])
    cycle = np.array([_cycle_days(offer.product, days) for offer in problem.offers])[:, None, None]
    # Frequent payouts compound sooner, and have more tax rounded off.
    daily = daily * (1 - daily / balances * cycle / 2) + _ROUNDED_OFF_TAX / cycle
    return balances, daily[:, 0], daily[:, 1]


def _cycle_days(product: Product, days: int) -> int:
    return 1 if product.payout == "daily" else min(days, 30 * PAYOUT_MONTHS.get(product.payout, days))


def _block_only_their_bank(offers: tuple[Offer, ...]) -> NDArray[np.bool_]:
    banks: dict[tuple[str, str], set[str]] = {}
    for offer in offers:
        for claim in offer.claims:
            banks.setdefault(claim, set()).add(offer.bank)
    return np.array([o.new_at.union(*(banks[claim] for claim in o.claims)) == {o.bank} for o in offers])
