"""A plan from its accounts' balances: priced in whole won, and laid out as dated steps."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from triage.savings import rates
from triage.savings.facts import kind
from triage.savings.interest import Balances, Interest, earn, earn_flat, held_on, needed_facts
from triage.savings.plans import Account, Balance, Breakdown, Earnings, Kind, Plan, Step
from triage.savings.quote import quoted_parts
from triage.savings.search.problem import Offer, Problem
from triage.savings.search.tree import Draft
from triage.savings.timeline import Timeline


class Placement(NamedTuple):
    """One account of a plan."""

    offer: Offer
    opened: date
    balances: Balances

    def earn(self, facts: frozenset[str], end: date) -> Interest:
        return earn(self.offer.product, facts, self.balances, end, self.opened)

    def needed_facts(self, end: date) -> frozenset[str]:
        return needed_facts(self.offer.product, self.offer.facts, self.balances, end, self.opened)

    @property
    def lets_money_out(self) -> bool:
        amounts = [self.offer.initial, *(won for _, won in self.balances)]
        return any(after < before for before, after in pairwise(amounts))


def placements(draft: Draft) -> list[Placement]:
    """A new account that never gets money is left out."""
    placed = []
    for option, row in zip(draft.options, draft.balances.tolist(), strict=True):
        offer = option.offer
        balances = {draft.dates[0] if offer.holding else option.opened: 0}
        for day, won, before in zip(draft.dates, row, [0, *row], strict=False):
            if won != before:
                balances[day] = round(won)
        if offer.holding or any(row):
            placed.append(Placement(offer, option.opened, list(balances.items())))
    return placed


def lay_out(name: Kind, problem: Problem, placed: Sequence[Placement], today: date) -> Plan:
    line = problem.line
    changes = (day for each in placed for day, _ in each.balances if day > line.start)
    days = sorted({*dict(line.money), *changes})
    left = [(day, line.money_on(day) - sum(held_on(day, each.balances) for each in placed)) for day in days]
    waiting = left_waiting(problem.current_rate, left, line.end)
    lifted = _lifted(problem, placed, days)
    accounts = [_account(each, problem, each.offer in lifted, today) for each in placed]
    return Plan(
        kind=name,
        gross=sum(part.gross for part in [waiting, *accounts]),
        tax=sum(part.tax for part in [waiting, *accounts]),
        net=sum(part.net for part in [waiting, *accounts]),
        proven_best=True,
        unplaced=min(won for _, won in left),
        waiting=waiting,
        waiting_balances=_balances(left),
        needs_lift=bool(lifted),
        accounts=tuple(accounts),
        steps=tuple(_explained(_transfers(line, placed, left), problem, accounts)),
    )


def left_waiting(rate: Decimal, balances: Balances, end: date) -> Earnings:
    """The present account's payout cycle is unknown, so it is taken as the commonest."""
    interest = earn_flat(rate, "quarterly", balances, end)
    return Earnings(gross=interest.gross, tax=interest.tax, net=interest.net)


def _lifted(problem: Problem, placed: Sequence[Placement], days: list[date]) -> set[Offer]:
    """The accounts whose limit must be lifted: money leaves them, or is needed while it is in them."""
    if not problem.lift:
        return set()
    limited = [each for each in placed if each.offer.has_limit]
    lifted = {each.offer for each in limited if each.lets_money_out}
    for day, most in zip(days, problem.access.most_locked(days), strict=True):
        if sum(held_on(day, each.balances) for each in limited if each.offer not in lifted) > most:
            lifted |= {each.offer for each in limited if held_on(day, each.balances)}
    return lifted


def _transfers(line: Timeline, placed: Sequence[Placement], left: Balances) -> Iterator[Step]:
    """Day by day, fill each place that is short of its balance from the one with most to spare."""
    wanted: dict[str | None, Balances] = {None: [(date.min, line.amount), *left]}
    now: dict[str | None, int] = {None: line.amount}
    unopened: dict[str | None, date] = {}
    for offer, opened, balances in placed:
        wanted[offer.product.id] = [(date.min, offer.initial), *balances]
        now[offer.product.id] = offer.initial
        now[None] -= offer.initial
        if not offer.holding:
            unopened[offer.product.id] = opened
    flows = dict(line.flows)
    for day in sorted({*dict(left), *unopened.values()}):
        now[None] += flows.get(day, 0)
        spare = {place: now[place] - held_on(day, path) for place, path in wanted.items()}
        for target in wanted:
            if unopened.get(target) == day and not spare[target]:
                del unopened[target]
                yield Step(on=day, action="open", source=None, target=target, amount=0)
            while spare[target] < 0 and day >= line.start:
                source = max(spare, key=spare.__getitem__)
                won = min(-spare[target], spare[source])
                action = "open" if unopened.pop(target, None) else "move"
                yield Step(on=day, action=action, source=source, target=target, amount=won)
                for place, change in ((source, -won), (target, won)):
                    spare[place] += change
                    now[place] += change


def _explained(transfers: Iterable[Step], problem: Problem, accounts: list[Account]) -> Iterator[Step]:
    """Each with its purpose. A limit that must be lifted is lifted at the account's first step."""
    by_id = {account.product_id: account for account in accounts}
    unlifted = {account.product_id for account in accounts if account.needs_lift}
    for step in transfers:
        lift_first = step.source in unlifted or step.target in unlifted
        unlifted -= {step.source, step.target}
        yield step.model_copy(update={"lift_first": lift_first, **_purpose(step, problem, by_id)})


def _purpose(step: Step, problem: Problem, by_id: dict[str, Account]) -> dict[str, object]:
    if step.source and by_id[step.source].limited:
        return {"purpose": "daily_limit", "due_on": problem.access.leaving_days.get(step.on)}
    if step.target is None and step.on in problem.access.needs:
        return {"purpose": "outflow", "due_on": step.on}
    return {}


def _account(placement: Placement, problem: Problem, needs_lift: bool, today: date) -> Account:
    offer, opened, balances = placement
    product, end = offer.product, problem.line.end
    facts = placement.needed_facts(end)
    interest = placement.earn(facts, end)
    peak = max(won for _, won in balances)
    fullest = Placement(offer, opened, [(max(opened, problem.line.start), peak or 1)])
    paid = {part.bonus for part in interest.parts if part.bonus}
    stop = min((day for bonus in paid if (day := rates.bonus_period(bonus, opened)[1]) < end), default=None)
    later = rates.blended_rate(rates.schedule(product, facts, opened, stop), peak or 1) if stop else None
    to_open = () if offer.holding else (fact for fact in product.requires if kind(fact) == "first_customer")
    in_catalog = not offer.holding or offer.holding.in_catalog
    return Account(
        product_id=product.id,
        bank=product.bank if not offer.holding or offer.holding.bank else "",
        name=product.name,
        as_of=product.as_of if in_catalog else today,
        stale=in_catalog and product.is_stale(today),
        held=bool(offer.holding),
        pocket=offer.pocket,
        limited=problem.is_limited(offer),
        needs_lift=needs_lift,
        opens_on=opened,
        balances=_balances(balances),
        stays=_stays(placement, problem),
        gross=interest.gross,
        tax=interest.tax,
        net=interest.net,
        rate=float(round(fullest.earn(facts, end).rate, 4)),
        rate_without_bonuses=float(round(fullest.earn(frozenset(), end).rate, 4)),
        top_rate=float(rates.best_rate(product, product.facts, opened)),
        bonus_ends_on=stop,
        rate_after_bonus=None if later is None else float(round(later, 4)),
        relies_on=tuple(sorted(facts.union(to_open))),
        caveats=product.caveats,
        breakdown=_breakdown(interest),
    )


def _stays(placement: Placement, problem: Problem) -> int:
    access, amounts = problem.access, [placement.offer.initial]
    for day, won in placement.balances:
        # In the last days, money leaves the limited accounts and gathers in the others.
        is_gathering = (won < amounts[-1]) == problem.is_limited(placement.offer)
        if is_gathering and access.leaving_days.get(day) == problem.line.end and not problem.lift:
            break
        amounts.append(won)
    return amounts[-1]


def _balances(balances: Balances) -> tuple[Balance, ...]:
    changed = [balances[0], *(now for before, now in pairwise(balances) if now[1] != before[1])]
    return tuple(Balance.model_validate({"from": day, "amount": won}) for day, won in changed)


def _breakdown(interest: Interest) -> Breakdown:
    return Breakdown(
        parts=tuple(quoted_parts(interest)),
        payout=interest.product.payout,
        payouts=len(interest.payments),
        income_tax=sum(payment.income_tax for payment in interest.payments),
        local_tax=sum(payment.local_tax for payment in interest.payments),
    )
