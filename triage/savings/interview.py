"""Chooses what to ask: plan as if every open fact were true, and ask the one that this plan needs most."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple

from triage.savings.catalog import Catalog, Product
from triage.savings.eligibility import Screening, products_by_fact, screen
from triage.savings.facts import LIMIT_LIFT, kind
from triage.savings.layout import Placement, placements
from triage.savings.posing import pose
from triage.savings.request import Saver
from triage.savings.search.openings import Freedom, can_switch
from triage.savings.search.problem import Clock, Problem
from triage.savings.search.pruning import contenders
from triage.savings.search.tree import drafts

MAX_QUESTIONS = 8
_TIME_LIMIT = 3.0  # Seconds of CPU for one question: a backstop, far above the usual need.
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
    accounts: list[Placement]
    end: date

    @cached_property
    def stakes(self) -> dict[str, dict[Product, float]]:
        """By fact: what each of these very accounts would lose without it."""
        stakes: dict[str, dict[Product, float]] = defaultdict(dict)
        for account in self.accounts:
            product, facts = account.offer.product, account.needed_facts(self.end)
            to_open = () if account.offer.holding else product.requires
            net = account.earn(facts, self.end).net if facts or to_open else 0
            for fact in facts:
                stakes[fact][product] = net - account.earn(facts - {fact}, self.end).net
            for fact in to_open:
                stakes[fact][product] = net
            if account.offer.has_limit and account.lets_money_out:
                stakes[LIMIT_LIFT][product] = 0
        return dict(stakes)


def open_conditions(catalog: Catalog, saver: Saver, today: date) -> tuple[Condition, ...]:
    """The unsettled facts in the usable products' terms, the most shared first, then `limit_lift`."""
    screening = screen(catalog, saver, today)
    terms, named = products_by_fact(catalog), []
    for fact in sorted(screening.open):
        eligible = (product for product in terms.get(fact, ()) if product.id not in screening.rejected)
        held = (holding.product for holding in screening.holdings if fact in holding.product.facts)
        named.append(Condition(fact, (*eligible, *held)))
    shared = sorted((each for each in named if each.products), key=lambda each: -len(each.products))
    return (*shared, *(Condition(fact, ()) for fact in screening.open & {LIMIT_LIFT}))


def choose_question(
    catalog: Catalog, saver: Saver, today: date, conditions: Sequence[Condition] | None = None
) -> Question | None:
    """The next question, or None when it is time for the plans. Every answer in `saver` counts as asked."""
    if conditions is None:
        conditions = open_conditions(catalog, saver, today)
    interview = _Interview(saver, screen(catalog, saver, today))
    hopes = _hopes(saver, {each.fact for each in conditions})
    if saver.has_deadline and LIMIT_LIFT in hopes and (question := interview.about_the_limit(hopes)):
        return question
    left = MAX_QUESTIONS - len(saver.answers)
    if left <= 0:
        return None
    if left == 1:  # An account that can't be opened is worse than a bonus missed.
        return interview.confirmation() or interview.most_valuable(hopes)
    return interview.most_valuable(hopes) or interview.confirmation()


def _hopes(saver: Saver, facts: Set[str]) -> frozenset[str]:
    denied = [fact for fact, answer in saver.answers.items() if answer != "yes"]
    if sum(kind(fact) == "first_customer" for fact in denied) < _OLD_CUSTOMER_AFTER:
        return frozenset(facts)
    return frozenset(fact for fact in facts if kind(fact) != "first_customer")


class _Interview:
    """The searches for one question. `hopes` are open facts that a search may count on."""

    def __init__(self, saver: Saver, screening: Screening) -> None:
        self.saver, self.screening = saver, screening
        self.clock = Clock(_TIME_LIMIT)

    def about_the_limit(self, hopes: frozenset[str]) -> Question | None:
        """With a deadline, whether the limit can be lifted decides which plans are safe at all."""
        sketch = self._sketch_with(hopes)
        limited = [each for each in sketch.accounts if each.offer.has_limit]
        if not limited:
            return None
        without = self._sketch_with(hopes & sketch.stakes.keys() - {LIMIT_LIFT}, switch=False)
        worth = _roughly(max(sketch.gain - without.gain, 0))
        return Question(LIMIT_LIFT, tuple(each.offer.product for each in limited), worth)

    def most_valuable(self, hopes: frozenset[str]) -> Question | None:
        sketch = self._sketch_with(hopes)
        tired = len(self.saver.answers) >= _TIRED_AFTER
        if tired and self._sketch_with(frozenset()).gain >= _GOOD_ENOUGH * sketch.gain:
            return None
        while not self.clock.has_run_out and (unsettled := hopes and hopes & sketch.stakes.keys()):
            stakes = {fact: sum(losses.values()) for fact, losses in sketch.stakes.items()}
            if LIMIT_LIFT in unsettled:  # Without it there are other accounts, not these at a lower rate.
                stakes[LIMIT_LIFT] = sketch.gain - self._sketch_with(unsettled - {LIMIT_LIFT}).gain
            fact = max(sorted(unsettled), key=stakes.__getitem__)
            # Only this plan's facts stand in, or two banks' like bonuses would each seem worth nothing.
            hopes = unsettled - {fact}
            without = self._sketch_with(hopes)
            if (worth := sketch.gain - without.gain) >= max(_LEAST_WON, _LEAST_SHARE * sketch.gain):
                return Question(fact, tuple(sketch.stakes[fact]), _roughly(worth))
            sketch = without
        return None

    def confirmation(self) -> Question | None:
        """Plans may use an account for new customers until the saver denies being one, so ask if they do."""
        screening = self.screening
        problem = pose(self.saver, screening, screening.held)
        if not any(screening.open.intersection(offer.product.requires) for offer in contenders(problem)):
            return None
        single = replace(problem, max_accounts=1, lift=problem.lift and not problem.is_lump_sum)
        for each, switch in ((single, False), (problem, False), (problem, True)):
            sketch = self._sketch(each, switch)
            for account in sketch.accounts:
                product = account.offer.product
                if not account.offer.holding and (
                    unconfirmed := screening.open.intersection(product.requires)
                ):
                    fact = min(unconfirmed)
                    others = tuple(offer for offer in each.offers if fact not in offer.product.requires)
                    worth = sketch.gain - self._sketch(replace(each, offers=others), switch).gain
                    return Question(fact, (product,), _roughly(max(worth, 0)))
        return None

    def _sketch_with(self, hopes: Set[str], switch: bool = True) -> _Sketch:
        problem = pose(self.saver, self.screening, self.screening.held | hopes)
        doubtful = self.screening.open - hopes
        offers = tuple(offer for offer in problem.offers if doubtful.isdisjoint(offer.product.requires))
        return self._sketch(replace(problem, offers=offers), switch)

    def _sketch(self, problem: Problem, switch: bool) -> _Sketch:
        # Full freedom doubles the search, and hardly changes which facts matter.
        freedom: Freedom = "most" if switch and can_switch(problem) else "none"
        remembered = _slot(problem, freedom)
        if remembered:
            return remembered[0]
        found, complete = drafts(problem, freedom, 1, self.clock.share(0.3), rough=True)
        if not found and freedom != "none" and not complete:
            return self._sketch(problem, switch=False)
        end = problem.line.end
        sketch = _Sketch(found[0].gain, placements(found[0]), end) if found else _Sketch(0, [], end)
        if complete:
            remembered.append(sketch)
        return sketch


@lru_cache(maxsize=256)
def _slot(problem: Problem, freedom: Freedom) -> list[_Sketch]:
    """Where a finished search is kept, since the next question repeats most of this one's."""
    return []


def _roughly(won: float) -> int:
    """The search's figure is close but not exact, so show no more than three digits of it."""
    return int(float(f"{won:.3g}"))
