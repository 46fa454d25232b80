"""A plan from its accounts' balances: priced in whole won, and laid out as dated steps."""

from collections.abc import Iterator, Sequence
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
        steps=tuple(_steps(problem, placed, accounts, left)),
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


def _steps(
    problem: Problem, placed: Sequence[Placement], accounts: list[Account], left: Balances
) -> Iterator[Step]:
    line, by_id = problem.line, {account.product_id: account for account in accounts}
    wanted: dict[str | None, Balances] = {None: [(date.min, line.amount), *left]}
    wanted |= {each.offer.product.id: each.balances for each in placed}
    now: dict[str | None, int] = {None: line.amount - sum(each.offer.initial for each in placed)}
    now |= {each.offer.product.id: each.offer.initial for each in placed if each.offer.holding}
    unlifted = {account.product_id for account in accounts if account.held and account.needs_lift}
    flows = dict(line.flows)
    for day in sorted({*dict(left), *(account.opens_on for account in accounts if not account.held)}):
        now[None] += flows.get(day, 0)
        short = {place: held_on(day, path) - now.get(place, 0) for place, path in wanted.items()}
        for target in wanted:
            is_new = target is not None and target not in now and by_id[target].opens_on == day
            while is_new or (short[target] > 0 and day >= line.start):
                source = min(short, key=short.__getitem__) if short[target] else None
                won = min(short[target], -short[source]) if short[target] else 0
                step = Step(
                    on=day, action="open" if is_new else "move", source=source, target=target, amount=won
                )
                lift_first = bool({source, target} & unlifted) or (is_new and by_id[target or ""].needs_lift)
                yield step.model_copy(update={"lift_first": lift_first, **_purpose(step, problem, by_id)})
                short[source], short[target] = short[source] + won, short[target] - won
                now[source], now[target] = now[source] - won, now.get(target, 0) + won
                unlifted -= {source, target}
                is_new = False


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
        leaves_for_the_end = won < amounts[-1] and access.leaving_days.get(day) == problem.line.end
        if leaves_for_the_end and problem.is_limited(placement.offer):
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
