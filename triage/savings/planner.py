"""The best plan of each kind."""

from dataclasses import replace
from datetime import date
from functools import lru_cache
from math import inf

import numpy as np

from triage.errors import InvalidInput
from triage.savings import law
from triage.savings.calendar import next_opening
from triage.savings.catalog import Catalog
from triage.savings.eligibility import no_product, screen
from triage.savings.facts import institution
from triage.savings.holdings import staying_put
from triage.savings.interest import held_on
from triage.savings.layout import Placement, lay_out, placements
from triage.savings.plans import Account, Kind, Plan
from triage.savings.posing import pose
from triage.savings.request import Saver
from triage.savings.search.openings import Freedom, can_switch
from triage.savings.search.options import option_of
from triage.savings.search.polish import keeps_the_rules, polish
from triage.savings.search.problem import Clock, Offer, Problem
from triage.savings.search.tree import Draft, drafts, fixed_days

TIME_LIMIT = 5.0  # Seconds of CPU for a whole request.
_SHARE = 0.45  # Of the time left, for each search.
_DRAFTS = 3  # The search's figures are close, not exact, so its runners-up are priced too.
_TIE = 3e-4


def build_plans(
    catalog: Catalog, saver: Saver, today: date, time_limit: float = TIME_LIMIT
) -> tuple[Plan, ...]:
    """The best `single`, `split` and `switch`, in that order. Each nets at least what the one before does."""
    return Planner.of(catalog, saver, today, Clock(time_limit)).plans()


class Planner:
    """The searches of one request, which share its time limit."""

    def __init__(self, problem: Problem, today: date, clock: Clock) -> None:
        self.problem, self.today, self.clock = problem, today, clock
        self._found: dict[tuple[Kind, Problem, date], Plan] = {}

    @classmethod
    def of(cls, catalog: Catalog, saver: Saver, today: date, clock: Clock) -> "Planner":
        screening = screen(catalog, saver, today)
        problem = pose(saver, screening, screening.held)
        if not (problem.offers or problem.pockets or problem.held):
            raise no_product("below_min_rate")
        return cls(problem, today, clock)

    def plans(self, max_accounts: int | None = None) -> tuple[Plan, ...]:
        problem = self.problem if max_accounts is None else replace(self.problem, max_accounts=max_accounts)
        single = self._without_a_new_account()
        if problem.max_accounts:
            lift = problem.lift and not problem.is_lump_sum  # A lump sum's single plan moves it once.
            single = self._improve(single, "single", replace(problem, max_accounts=1, lift=lift))
        split = single.model_copy(update={"kind": "split"})
        if problem.max_accounts > 1 or (problem.max_accounts and problem.is_lump_sum):
            split = self._improve(single, "split", problem)
        if not problem.max_accounts or not can_switch(problem):
            return single, split, split.model_copy(update={"kind": "switch"})
        switch = self._improve(split, "switch", problem)
        if _is_split(switch, problem):  # Among near ties, the wider search may happen on a better split.
            split = switch.model_copy(update={"kind": "split", "proven_best": split.proven_best})
        return single, split, switch

    def among_its_own(self, plan: Plan) -> "Planner":
        """A planner with only this plan's products to choose from, whose searches are much shorter."""
        ids = {account.product_id for account in plan.accounts}
        offers = tuple(offer for offer in self.problem.offers if offer.product.id in ids)
        return Planner(replace(self.problem, offers=offers), self.today, self.clock)

    def staying_put(self) -> Plan:
        """Everything left where it is, whether or not that keeps the rules."""
        offers: list[Offer] = []
        for choices in sorted(self.problem.held, key=lambda choices: -choices[0].initial):
            offers.append(next(each for each in reversed(choices) if all(map(each.may_follow, offers))))
        paths = staying_put(
            [(each.holding, each.facts) for each in offers if each.holding], self.problem.line
        )
        order = [choices[0].product.id for choices in self.problem.held]
        offers.sort(key=lambda offer: order.index(offer.product.id))
        placed = [
            Placement(each, each.holding.opened, paths[each.product.id]) for each in offers if each.holding
        ]
        return lay_out("single", self.problem, placed, self.today)

    def without_small_transfers(self, plan: Plan, least_gain: int) -> Plan:
        """The plan less each transfer that earns under `least_gain` won."""
        if len(plan.steps) == len(plan.new_accounts):
            return plan
        draft = self._draft_of(plan)
        tidied = polish(self.problem, draft, Clock(max(self.clock.left, 0.2)), transfer_cost=least_gain)
        if tidied.gain == -inf or np.array_equal(tidied.balances, draft.balances):
            return plan
        leaner = lay_out(plan.kind, self.problem, placements(tidied), self.today)
        if len(leaner.steps) >= len(plan.steps):
            return plan
        return leaner.model_copy(update={"proven_best": plan.proven_best})

    def _without_a_new_account(self) -> Plan:
        stay = self.staying_put()
        if not self.problem.held:
            return stay
        may_stay = keeps_the_rules(self.problem, self._draft_of(stay))
        return self._improve(stay if may_stay else None, "single", replace(self.problem, max_accounts=0))

    def _improve(self, simpler: Plan | None, name: Kind, problem: Problem) -> Plan:
        """The best plan of this kind, which is the simpler one again unless another earns more."""
        key = name, problem, self.today
        if proven_before := _slot(*key):
            return proven_before[0]
        if key in self._found:
            return self._found[key]
        best, proven = self._search(name, problem)
        # Rounded-off tax differs by a few won between plans that are as good as each other.
        if simpler and (not best or best.net - simpler.net <= (best.net - best.waiting.net) * _TIE):
            best = simpler
        if not best:
            raise InvalidInput(
                f"a held account lets out only {law.DAILY_TRANSFER_LIMIT:,} won a day, so the money can't be"
                " ready when it is needed: lift its limit, or ask the bank how to take it out",
                code="limit_blocks_withdrawal",
            )
        self._found[key] = best = best.model_copy(update={"kind": name, "proven_best": proven})
        if proven:
            _slot(*key).append(best)
        return best

    def _search(self, name: Kind, problem: Problem) -> tuple[Plan | None, bool]:
        clock = self.clock.share(_SHARE)
        freedom: Freedom = "none"
        if name == "switch":
            freedom = "all" if problem.is_lump_sum else "most"
        found, proven = drafts(problem, freedom, _DRAFTS if problem.is_lump_sum else 1, clock.share(0.7))
        polished = [polish(problem, draft, clock) for draft in found[: None if proven else 1]]
        proven = proven and clock.left > 0
        for draft in sorted(polished, key=lambda draft: -draft.gain):
            if draft.gain > -inf:
                return lay_out(name, problem, placements(draft), self.today), proven
        return None, proven

    def _draft_of(self, plan: Plan) -> Draft:
        line = self.problem.line
        options = [option_of(self._offer_of(account), account.opens_on, line) for account in plan.accounts]
        changes = (balance.since for account in plan.accounts for balance in account.balances)
        days = sorted(fixed_days(self.problem) | {max(day, line.start).toordinal() for day in changes})
        balances = [[held_on(date.fromordinal(day), each.path) for day in days] for each in plan.accounts]
        shaped = np.array(balances, dtype=float).reshape(len(options), len(days))
        return Draft(plan.net, tuple(options), [*days, line.end.toordinal()], shaped)

    def _offer_of(self, account: Account) -> Offer:
        problem = self.problem
        offers = (
            *problem.offers,
            *problem.pockets,
            *(offer for choices in problem.held for offer in choices),
        )
        own = (offer for offer in offers if offer.product.id == account.product_id)
        return next(each for each in own if each.facts.union(each.product.requires) >= set(account.relies_on))


@lru_cache(maxsize=256)
def _slot(name: Kind, problem: Problem, today: date) -> list[Plan]:
    """Where a proven plan is kept. One that ran out of time may do better with the next request's."""
    return []


def owed(plan: Plan) -> dict[str, int]:
    """What protection must cover, by institution: the highest principal, and all interest before tax."""
    totals = {}
    for bank in sorted({institution(account.bank) for account in plan.accounts if account.bank}):
        accounts = [account for account in plan.accounts if institution(account.bank) == bank]
        paths = [account.path for account in accounts]
        peak = max(sum(held_on(day, each) for each in paths) for path in paths for day, _ in path)
        totals[bank] = peak + sum(account.gross for account in accounts)
    return totals


def _is_split(plan: Plan, problem: Problem) -> bool:
    opened = [account.opens_on for account in plan.accounts]
    earliest = [problem.first_opening, *(next_opening(day, problem.gap_days) for day in opened)]
    return problem.is_lump_sum and opened == earliest[:-1] and all(step.on in opened for step in plan.steps)
