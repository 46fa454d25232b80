"""Chooses what to ask: plan as if every open fact were true, and ask the one that this plan needs most."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from triage.savings.catalog import Catalog, Product
from triage.savings.eligibility import Screening, products_by_fact, screen
from triage.savings.facts import LIMIT_LIFT, kind
from triage.savings.interest import Balances, earn
from triage.savings.planner import build_plans, holdings, needed_facts, pose
from triage.savings.plans import Plan
from triage.savings.saver import Saver
from triage.savings.search.offers import Offer, Problem, contenders
from triage.savings.search.tree import Freedom, can_switch, drafts

MAX_QUESTIONS = 8
_TIME_LIMIT = 1.0  # Seconds of CPU for each search: a backstop, far above the usual need.
_LEAST_SHARE = 0.005  # Of the plan's gain: a fact that is worth less isn't worth a question.
_LEAST_WON = 100
_TIRED_AFTER = 5  # Questions. From then on, stop once the known facts give
_GOOD_ENOUGH = 0.978  # this share of what all of them would.
_OLD_CUSTOMER_AFTER = 3  # A saver who already banks at this many is not asked about further banks.


class Condition(NamedTuple):
    fact: str
    products: tuple[Product, ...]  # The eligible ones whose terms name it.


class Question(NamedTuple):
    fact: str
    products: tuple[Product, ...]  # Those that the plan would use it for.
    worth: int  # About how much net interest a yes adds, in won.


@dataclass
class _Sketch:
    """A plan as the search leaves it, which is enough to weigh facts by."""

    gain: float
    accounts: list[tuple[Offer, Balances]]
    end: date

    @cached_property
    def stakes(self) -> dict[str, dict[Product, float]]:
        """By fact: what each of these very accounts would lose without it."""
        stakes: dict[str, dict[Product, float]] = defaultdict(dict)
        for offer, balances in self.accounts:
            product, facts = offer.product, needed_facts(offer, balances, self.end)
            net = earn(product, facts, balances, self.end).net
            for fact in facts:
                stakes[fact][product] = net - earn(product, facts - {fact}, balances, self.end).net
            for fact in product.requires:
                stakes[fact][product] = net
            if any(later < earlier for (_, earlier), (_, later) in pairwise(balances)):
                stakes[LIMIT_LIFT][product] = 0
        return dict(stakes)


def open_conditions(catalog: Catalog, saver: Saver, today: date) -> tuple[Condition, ...]:
    """The unsettled facts in the eligible products' terms, the most shared first, then `limit_lift`."""
    screening = screen(catalog, saver, today)
    terms = products_by_fact(catalog)
    named = (
        Condition(
            fact, tuple(product for product in terms.get(fact, ()) if product.id not in screening.rejected)
        )
        for fact in sorted(screening.open)
    )
    shared = sorted((each for each in named if each.products), key=lambda each: -len(each.products))
    return (*shared, *(Condition(fact, ()) for fact in screening.open & {LIMIT_LIFT}))


def choose_question(
    catalog: Catalog, saver: Saver, today: date, conditions: Sequence[Condition] | None = None
) -> Question | None:
    """The next question, or None when it is time for the plans. Every answer in `saver` counts as asked."""
    left = MAX_QUESTIONS - len(saver.answers)
    if left <= 0:
        return None
    if conditions is None:
        conditions = open_conditions(catalog, saver, today)
    screening = screen(catalog, saver, today)
    hopes = _hopes(saver, {each.fact for each in conditions})
    if left == 1:  # An account that can't be opened is worse than a bonus missed.
        return _confirmation(catalog, saver, today) or _most_valuable(saver, screening, hopes)
    return _most_valuable(saver, screening, hopes) or _confirmation(catalog, saver, today)


def _hopes(saver: Saver, facts: Set[str]) -> frozenset[str]:
    denied = [fact for fact, answer in saver.answers.items() if answer != "yes"]
    if sum(kind(fact) == "first_customer" for fact in denied) < _OLD_CUSTOMER_AFTER:
        return frozenset(facts)
    return frozenset(fact for fact in facts if kind(fact) != "first_customer")


def _most_valuable(saver: Saver, screening: Screening, hopes: frozenset[str]) -> Question | None:
    sketch = _sketch_with(saver, screening, hopes)
    tired = len(saver.answers) >= _TIRED_AFTER
    if tired and _sketch_with(saver, screening, frozenset()).gain >= _GOOD_ENOUGH * sketch.gain:
        return None
    while unsettled := hopes and hopes & sketch.stakes.keys():
        stakes = {fact: sum(losses.values()) for fact, losses in sketch.stakes.items()}
        if LIMIT_LIFT in unsettled:  # Without it there are other accounts, not these at a lower rate.
            stakes[LIMIT_LIFT] = sketch.gain - _sketch_with(saver, screening, unsettled - {LIMIT_LIFT}).gain
        fact = max(sorted(unsettled), key=stakes.__getitem__)
        # Only this plan's facts stand in, or two banks' like bonuses would each seem worth nothing.
        hopes = unsettled - {fact}
        without = _sketch_with(saver, screening, hopes)
        if (worth := sketch.gain - without.gain) >= max(_LEAST_WON, _LEAST_SHARE * sketch.gain):
            return Question(fact, tuple(sketch.stakes[fact]), _roughly(worth))
        sketch = without
    return None


def _confirmation(catalog: Catalog, saver: Saver, today: date) -> Question | None:
    """Plans may use an account for new customers until the saver denies being one, so ask if they do."""
    screening = screen(catalog, saver, today)
    problem = pose(saver, screening, screening.held)
    if not problem.offers or not any(screening.open & set(o.product.requires) for o in contenders(problem)):
        return None
    for plan in build_plans(catalog, saver, today):
        for account in plan.accounts:
            if unconfirmed := screening.open.intersection(account.relies_on):
                fact = min(unconfirmed)
                return Question(fact, (catalog.product(account.product_id),), _worth_to(plan, fact, problem))
    return None


def _worth_to(plan: Plan, fact: str, problem: Problem) -> int:
    if plan.kind == "single":
        problem = replace(problem, max_accounts=1, lift=False)
    without = replace(problem, offers=tuple(o for o in problem.offers if fact not in o.product.requires))
    switch = plan.kind == "switch"
    return _roughly(max(_sketch(problem, switch).gain - _sketch(without, switch).gain, 0))


def _sketch_with(saver: Saver, screening: Screening, hopes: Set[str]) -> _Sketch:
    problem = pose(saver, screening, screening.held | hopes)
    doubtful = screening.open - hopes
    offers = tuple(offer for offer in problem.offers if doubtful.isdisjoint(offer.product.requires))
    return _sketch(replace(problem, offers=offers))


@lru_cache(maxsize=256)
def _sketch(problem: Problem, switch: bool = True) -> _Sketch:
    # Full freedom doubles the search, and hardly changes which facts matter.
    freedom: Freedom = "most" if switch and can_switch(problem) else "none"
    found, _ = drafts(problem, freedom, keep=1, seconds=_TIME_LIMIT)
    if not found:
        return _Sketch(0, [], problem.end)
    return _Sketch(found[0].gain, list(holdings(found[0])), problem.end)


def _roughly(won: float) -> int:
    """The search's figure is close but not exact, so show no more than three digits of it."""
    return int(float(f"{won:.3g}"))
