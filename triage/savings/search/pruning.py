"""Drops the offers that can't be in the best plan."""

from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from triage.savings import law, rates
from triage.savings.catalog import Product
from triage.savings.interest import PAYOUT_MONTHS
from triage.savings.search.options import UNIT, Floats, daily_curve
from triage.savings.search.problem import Offer, Problem

_ROUNDED_OFF_TAX = 10  # Won a payout, on average.


@lru_cache(maxsize=16)
def contenders(problem: Problem) -> list[Offer]:
    """Drop each offer that is beaten at every balance, on every day, at as many banks as a plan has accounts.

    Whatever else a plan holds, one of those banks is still free to take its place.
    """
    offers = problem.offers
    if not offers or not problem.max_accounts:
        return []
    balances, least, most = _ranges(problem)
    takes = np.array([min(offer.most, offer.room, balances[-1]) for offer in offers])
    needs = np.array([offer.product.min_balance for offer in offers])
    order = np.argsort(-(most + least).sum(axis=1), kind="stable").tolist()
    beaten_at: dict[str, NDArray[np.bool_]] = {}
    banks_ahead = np.zeros(len(offers), dtype=int)
    kept = []
    for index, stands_alone in zip(order, _stand_alone(problem)[order], strict=True):
        if banks_ahead[index] >= problem.max_accounts:
            continue
        kept.append(index)
        if stands_alone:
            pays_more = ((least[index] >= most) | (balances > takes[:, None])).all(axis=1)
            beaten = pays_more & (takes[index] >= takes) & (needs[index] <= needs)
            at_this_bank = beaten_at.setdefault(offers[index].bank, np.zeros(len(offers), dtype=bool))
            banks_ahead += beaten & ~at_this_bank
            at_this_bank |= beaten
    # Accounts that open on one day go in this order, and a first customer's must come first.
    return sorted((offers[index] for index in kept), key=lambda offer: not offer.new_at)


def may_trail_present_account(offer: Offer, problem: Problem) -> bool:
    balances, daily = _extremes(offer, _first_day(problem))[0]
    tried = np.minimum(balances, min(problem.line.peak, offer.room))
    present = tried * float(problem.current_rate) / 100 / law.DAYS_A_YEAR
    return bool((np.interp(tried, balances, daily) < present - 1e-6).any())


def _first_day(problem: Problem) -> date:
    return min(problem.first_opening, problem.line.start)


@lru_cache(maxsize=8192)
def _extremes(offer: Offer, start: date) -> list[tuple[Floats, Floats]]:
    """The daily curve with only the bonuses that always run, and with all that ever may."""
    live = tuple(each for each in offer.bonuses if start <= min(each.until or start, each.open_by or start))
    lasting = tuple(
        each for each in live if not each.open_by and rates.bonus_period(each, start) == (start, date.max)
    )
    return [daily_curve(rates.schedule_with(offer.product, paid)) for paid in (lasting, live)]


def _ranges(problem: Problem) -> tuple[Floats, Floats, Floats]:
    """Every balance at which some rate changes, and the least and the most that each offer earns there."""
    days, peak, start = problem.line.days, problem.line.peak, _first_day(problem)
    curves = [_extremes(offer, start) for offer in problem.offers]
    corners = np.concatenate([balances for pair in curves for balances, _ in pair])
    top = peak * (1 + 0.1 * days / law.DAYS_A_YEAR)  # Paid interest joins the balance.
    limits = [limit for offer in problem.offers for limit in (offer.room, offer.most)]
    balances = np.unique(np.clip(np.append(corners, limits), min(UNIT, peak), top))
    distinct = {id(curve): curve for pair in curves for curve in pair}  # Most offers have only one.
    earned = {key: np.interp(balances, *curve) for key, curve in distinct.items()}
    daily = np.array([[earned[id(curve)] for curve in pair] for pair in curves])
    cycle = np.array([_cycle_days(offer.product, days) for offer in problem.offers])[:, None, None]
    # Frequent payouts compound sooner, and have more tax rounded off.
    daily = daily * (1 - daily / balances * cycle / 2) + _ROUNDED_OFF_TAX / cycle
    return balances, daily[:, 0], daily[:, 1]


def _cycle_days(product: Product, days: int) -> int:
    return 1 if product.payout == "daily" else min(days, 30 * PAYOUT_MONTHS.get(product.payout, days))


def _stand_alone(problem: Problem) -> NDArray[np.bool_]:
    """Whether each offer can join any plan that has no new account at its bank."""
    given = [*problem.pockets, *(offer for offers in problem.held for offer in offers)]
    banks: dict[tuple[str, str], set[str]] = {}
    for offer in (*problem.offers, *given):
        for claim in offer.claims:
            banks.setdefault(claim, set()).add(offer.bank)
    in_use = {offer.bank for offer in given}
    return np.array(
        [
            offer.bank not in in_use
            and offer.new_at.union(*(banks[claim] for claim in offer.claims)) == {offer.bank}
            for offer in problem.offers
        ]
    )
