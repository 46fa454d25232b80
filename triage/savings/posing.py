"""Turns a screened request into the problem that the search solves."""

from collections import Counter
from collections.abc import Set

from triage.savings.access import Access
from triage.savings.answers import true_at_opening
from triage.savings.catalog import Product
from triage.savings.eligibility import Screening, objections, pays_min_rate, room
from triage.savings.facts import LIMIT_LIFT
from triage.savings.holdings import Holding
from triage.savings.interest import earn
from triage.savings.request import Saver
from triage.savings.search.problem import Offer, Problem, offers_of


def pose(saver: Saver, screening: Screening, facts: Set[str]) -> Problem:
    """`facts` are those that the plan may count on."""
    lift = LIMIT_LIFT in facts
    stuck = _banks_stuck_over_protection(saver, screening, facts)
    offers, pockets = list[Offer](), list[Offer]()
    for product in screening.eligible:
        if product.institution in stuck:
            continue
        pocket = _opens_at_once(product, screening)
        left = room(product, saver, screening.existing)
        for offer in offers_of(product, screening.facts_named[product.id] & facts, left, None, pocket):
            if pays_min_rate(product, saver, offer.facts, screening.first_opening, screening.line):
                (pockets if pocket else offers).append(offer)
    return Problem(
        offers=tuple(offers),
        pockets=tuple(pockets),
        held=tuple(_held_offers(each, saver, screening, facts, stuck) for each in screening.holdings),
        access=Access(screening.line, bool(saver.all_at_once), saver.on_call),
        first_opening=screening.first_opening,
        gap_days=saver.opening_gap_days,
        max_accounts=saver.max_accounts,
        current_rate=saver.current_rate,
        lift=lift,
    )


def over_protection(saver: Saver, screening: Screening, facts: Set[str]) -> dict[str, int]:
    """By institution, the won that the held accounts would have over the limit if nothing moved."""
    owed: Counter[str] = Counter()
    rooms = {}
    for holding in screening.holdings:
        product, balances = holding.product, [(screening.start, holding.amount)]
        counted = _facts_of(holding, saver, screening, facts)
        interest = earn(product, counted, balances, screening.end, holding.opened)
        owed[product.institution] += holding.amount + interest.gross
        rooms[product.institution] = room(product, saver, screening.existing)
    over = {bank: owed[bank] - max(left, 0) for bank, left in rooms.items() if left is not None}
    return {bank: won for bank, won in over.items() if won > 0}


def _banks_stuck_over_protection(saver: Saver, screening: Screening, facts: Set[str]) -> set[str]:
    """Where the excess can't be sent out, or is at a bank that we don't know. No more money goes there."""
    unmovable = {
        holding.product.institution
        for holding in screening.holdings
        if not holding.bank or (holding.limited and LIMIT_LIFT not in facts)
    }
    return unmovable & over_protection(saver, screening, facts).keys() if unmovable else set()


def _opens_at_once(product: Product, screening: Screening) -> bool:
    """A pocket shares the transfer limit of the account that it is in."""
    there = [holding for holding in screening.holdings if holding.bank == product.institution]
    if there:
        return (product.pocket or product.needs_parent) and not any(holding.limited for holding in there)
    return product.pocket and product.institution in screening.existing


def _facts_of(holding: Holding, saver: Saver, screening: Screening, facts: Set[str]) -> frozenset[str]:
    own = true_at_opening(saver, screening.holdings)[holding.product.id]
    return holding.product.facts & (own | facts)


def _held_offers(
    holding: Holding, saver: Saver, screening: Screening, facts: Set[str], stuck: Set[str]
) -> tuple[Offer, ...]:
    product, counted = holding.product, _facts_of(holding, saver, screening, facts)
    if product.institution in stuck:
        return offers_of(product, counted, None, holding, takes_more=False)
    left = room(product, saver, screening.existing)
    takes_more = not product.restricted_to and not (holding.bank and any(objections(product, saver)))
    return offers_of(product, counted, left and max(left, 0), holding, takes_more=takes_more)
