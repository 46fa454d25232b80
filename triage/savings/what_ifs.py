"""What a plan would earn if something were otherwise."""

from collections.abc import Set
from datetime import date
from decimal import Decimal
from fractions import Fraction

from pydantic import BaseModel, computed_field

from triage.errors import InvalidInput
from triage.savings import facts as fact_ids
from triage.savings import law, rates
from triage.savings.catalog import Catalog, Tier
from triage.savings.cautions import interest_of
from triage.savings.comparison import advise, net_with_only, plan
from triage.savings.eligibility import screen
from triage.savings.interest import Interest, earn, earn_flat, flat_account
from triage.savings.planner import TIME_LIMIT
from triage.savings.plans import Advice, Plan
from triage.savings.quote import check_rate
from triage.savings.request import Flow, Saver
from triage.savings.search.problem import Clock
from triage.savings.timeline import Timeline

_TIE = 0.001  # The search is exact to this share, so a smaller difference between two searches means nothing.


class Outcome(BaseModel):
    before: int
    net: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def difference(self) -> int:
        return self.net - self.before


class Couple(BaseModel):
    mine: Advice
    partner: Advice
    net: int  # Of their two starred plans.
    alone: int  # Of the starred plan for all the money in one name.
    difference: int


def if_only(catalog: Catalog, saver: Saver, today: date, chosen: Plan, facts: Set[str]) -> Outcome:
    """The same steps, if the saver meets no condition but these."""
    return Outcome(before=chosen.net, net=net_with_only(facts, chosen, screen(catalog, saver, today)))


def if_rates_fall(catalog: Catalog, saver: Saver, today: date, chosen: Plan, points: Decimal) -> Outcome:
    """The same steps, if every rate is this much lower from the first day, though none goes below zero."""
    check_rate("points", abs(points))
    screening = screen(catalog, saver, today)
    waiting = [(balance.since, balance.amount) for balance in chosen.waiting_balances]
    earned = [interest_of(account, screening, set(account.relies_on)) for account in chosen.accounts]
    net = sum(_net_after_a_fall(interest, points) for interest in earned)
    lower = max(saver.current_rate - points, Decimal(0)) if points > 0 else saver.current_rate
    return Outcome(before=chosen.net, net=net + earn_flat(lower, "quarterly", waiting, screening.end).net)


def if_rate_becomes(
    catalog: Catalog, saver: Saver, today: date, chosen: Plan, product_id: str, rate: Decimal
) -> Outcome:
    """The same steps, if this product pays one rate on everything."""
    check_rate("rate", rate)
    net, end = chosen.net, screen(catalog, saver, today).end
    for account in chosen.accounts:
        if account.product_id == product_id:
            flat = flat_account(rate, account.breakdown.payout)
            net += earn(flat, frozenset(), account.path, end, account.opens_on).net - account.net
    return Outcome(before=chosen.net, net=net)


def if_tax_free(catalog: Catalog, saver: Saver, today: date, chosen: Plan) -> Outcome:
    """The same steps as 비과세종합저축, whose limit goes to the best paid accounts first."""
    screening, left, saved = screen(catalog, saver, today), law.TAX_FREE_PRINCIPAL, 0
    peaks = {account.product_id: max(won for _, won in account.path) for account in chosen.accounts}
    for account in sorted(chosen.accounts, key=lambda each: -each.tax / max(peaks[each.product_id], 1)):
        covered = min(left, peaks[account.product_id])
        exempt = [(day, min(won, covered)) for day, won in account.path]
        product = screening.terms[account.product_id]
        saved += min(
            account.tax, earn(product, set(account.relies_on), exempt, screening.end, account.opens_on).tax
        )
        left -= covered
    return Outcome(before=chosen.net, net=chosen.net + saved)


def if_changed(
    catalog: Catalog, saver: Saver, today: date, other: Saver, chosen: Plan | None = None
) -> Outcome:
    """The starred plan for another request, against `chosen` or else this request's starred plan.

    If only `max_accounts` differs, the saver is asking what accounts earn, so even a weak one counts.
    """
    clock = Clock(TIME_LIMIT)
    before = chosen or advise(catalog, saver, today, clock.share(0.5)).starred
    advice = advise(catalog, other, today, clock)
    counts_accounts = other.max_accounts != saver.max_accounts
    net = (advice.plans[-1] if counts_accounts else advice.starred).net
    # A near tie goes to the simpler plan, which mustn't read as a loss.
    is_a_tie = other.amount == saver.amount and net < before.net <= net * (1 + _TIE)
    return Outcome(before=before.net, net=before.net if is_a_tie else net)


def replan_at_rate(catalog: Catalog, saver: Saver, today: date, product_id: str, rate: Decimal) -> Advice:
    """The advice if this product paid one rate on everything."""
    check_rate("rate", rate)
    flat: dict[str, object] = {"tiers": (Tier(rate=rate),), "bonuses": (), "bonus_cap": None, "minimums": {}}
    changed = catalog.product(product_id).model_copy(update=flat)
    products = tuple(changed if product.id == product_id else product for product in catalog.products)
    return plan(catalog.model_copy(update={"products": products}), saver, today)


def as_couple(catalog: Catalog, saver: Saver, today: date, share: int | None = None) -> Couple:
    """Two plans, each with its own protection limits and wait. `share` is the saver's won, by default half.

    The saver keeps the held accounts. The partner is taken to meet the saver's conditions, but for those
    that are personal: an age, a salary, a pension, or a history with a bank.
    """
    if share is not None and not 0 < share < saver.amount:
        raise InvalidInput("share must be more than zero and less than the amount", code="share_out_of_range")
    kept = max(share or saver.amount - saver.amount // 2, sum(account.amount for account in saver.held))
    if saver.amount and kept >= saver.amount:
        raise InvalidInput("all the money is in the saver's own accounts", code="nothing_to_share")
    theirs = Fraction(saver.amount - kept, saver.amount) if saver.amount else Fraction(1, 2)
    mine_flows, their_flows = _shared_flows(screen(catalog, saver, today).line, theirs)
    their_on_call = int(saver.on_call * theirs)
    mine = saver.model_copy(
        update={"amount": kept, "flows": mine_flows, "on_call": saver.on_call - their_on_call}
    )
    partner = saver.model_copy(
        update={
            "amount": saver.amount - kept,
            "flows": their_flows,
            "on_call": their_on_call,
            "held": (),
            "existing": {},
            "last_opened_on": None,
            "max_accounts": max(saver.max_accounts, 1),
            "answers": {fact: answer for fact, answer in saver.answers.items() if not _is_personal(fact)},
        }
    )
    clock = Clock(TIME_LIMIT)
    alone = advise(catalog, saver, today, clock.share(1 / 3)).starred.net
    first, second = advise(catalog, mine, today, clock.share(1 / 2)), advise(catalog, partner, today, clock)
    net = first.starred.net + second.starred.net
    return Couple(mine=first, partner=second, net=net, alone=alone, difference=net - alone)


def _shared_flows(line: Timeline, theirs: Fraction) -> tuple[tuple[Flow, ...], tuple[Flow, ...]]:
    """Split so that the partner holds that share of the money on every day."""
    mine, partners, total = [], [], line.amount
    for day, won in line.flows:
        part = int((total + won) * theirs) - int(total * theirs)
        total += won
        if part:
            partners.append(Flow(on=day, amount=part))
        if won - part:
            mine.append(Flow(on=day, amount=won - part))
    return tuple(mine), tuple(partners)


def _is_personal(fact: str) -> bool:
    return fact_ids.kind(fact) in (*fact_ids.AGES, *fact_ids.ONE_BANK_ONLY, *fact_ids.PER_INSTITUTION)


def _net_after_a_fall(interest: Interest, points: Decimal) -> int:
    """The net interest, scaled by what is left of each slice's rate."""
    before = after = Decimal(0)
    for stretch in interest.stretches:
        bands = rates.bands_at(rates.schedule_with(interest.product, stretch.bonuses), stretch.balance)
        for won, band in rates.slices(bands, stretch.balance):
            before += won * stretch.days * band.rate
            after += won * stretch.days * max(band.rate - points, Decimal(0))
    return int(interest.net * after / before) if before else 0
