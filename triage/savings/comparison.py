"""Weighs the plans on interest, effort, conditions and protection, and recommends one."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from datetime import date
from itertools import pairwise
from math import ceil

from triage.savings import facts, law
from triage.savings.catalog import Catalog
from triage.savings.eligibility import Screening, screen
from triage.savings.interest import Interest, earn
from triage.savings.planner import TIME_LIMIT, build_plans, left_waiting, owed
from triage.savings.plans import Account, Advice, Assumptions, Caution, Plan, Reason, Unconfirmed, WeighedPlan
from triage.savings.saver import Saver

WORTH_AN_ACCOUNT = 2_000  # Won a month.
_GUESSED = ("current_rate", "last_opened_on", "existing")


def plan(catalog: Catalog, saver: Saver, today: date) -> Advice:
    """Build the three plans and compare them."""
    return compare(catalog, saver, today, build_plans(catalog, saver, today))


def compare(catalog: Catalog, saver: Saver, today: date, plans: Sequence[Plan]) -> Advice:
    """Weigh what `build_plans` gave for the same arguments."""
    screening = screen(catalog, saver, today)
    single, split, switch = plans
    present = left_waiting(saver.current_rate, [(screening.start, saver.amount)], screening.end)
    best = _recommend(plans, saver.months)
    weighed = (
        WeighedPlan(
            **dict(each),
            gain_over_present=each.net - present.net,
            gain_per_extra_account=_gain_per_extra_account(each, single),
            net_without_bonuses=net_with_only(set(), each, catalog, screening.end),
            warnings=tuple(_warnings(each, catalog, screening, today)),
        )
        for each in plans
    )
    return Advice(
        as_of=min((account.as_of for each in plans for account in each.accounts), default=catalog.as_of),
        recommended=best.kind,
        reason=_reason(best, switch),
        plans=tuple(weighed),
        switch_equals_split=switch.accounts == split.accounts,
        net_with_one_fewer=_net_with_one_fewer(catalog, saver, today, split),
        amount=saver.amount,
        months=saver.months,
        starts_on=screening.start,
        ends_on=screening.end,
        present=present,
        assumptions=_assumptions(saver, screening),
        unsure=tuple(_unsure(catalog, saver, today, switch)),
    )


def _recommend(plans: Sequence[Plan], months: int) -> Plan:
    best = plans[0]
    for rival in plans[1:]:
        # Watching for the day a bonus ends is as much bother as an account.
        extra = max(len(rival.accounts) - len(best.accounts), 1)
        if rival.net - best.net >= WORTH_AN_ACCOUNT * months * extra:
            best = rival
    return best


def _reason(best: Plan, richest: Plan) -> Reason:
    if best.kind != "single":
        return "split_pays" if best.kind == "split" else "switch_pays"
    if not best.accounts:
        return "stay"
    return "single_is_best" if best.net == richest.net else "extra_accounts_earn_little"


def _net_with_one_fewer(catalog: Catalog, saver: Saver, today: date, split: Plan) -> int | None:
    """An average hides a second account that pays well beside a third that hardly does."""
    if len(split.accounts) < 3:
        return None
    return build_plans(catalog, saver.model_copy(update={"max_accounts": len(split.accounts) - 1}), today)[
        1
    ].net


def _gain_per_extra_account(each: Plan, single: Plan) -> int | None:
    extra = len(each.accounts) - len(single.accounts)
    return (each.net - single.net) // extra if extra > 0 else None


def net_with_only(held: Set[str], each: Plan, catalog: Catalog, end: date) -> int:
    """What the same steps earn if, of the facts that they rely on, only these hold."""
    earned = (_earn(account, catalog, held & set(account.relies_on), end) for account in each.accounts)
    return each.waiting.net + sum(interest.net for interest in earned)


def _earn(account: Account, catalog: Catalog, held: Set[str], end: date) -> Interest:
    return earn(catalog.product(account.product_id), held, account.path, end)


def _warnings(each: Plan, catalog: Catalog, screening: Screening, today: date) -> Iterator[Caution]:
    for account in each.accounts:
        yield from _transfer_limits(account)
        if not screening.held.issuperset(account.relies_on):
            yield Caution(code="new_customers_only", product_id=account.product_id, bank=account.bank)
        if account.stale:
            yield Caution(code="stale", product_id=account.product_id, days=(today - account.as_of).days)
    yield from _unprotected(each, screening)
    if each.unplaced:
        yield Caution(code="unplaced", amount=each.unplaced)
    yield from _tax_thresholds(each, catalog, screening.end)


def _transfer_limits(account: Account) -> Iterator[Caution]:
    amounts = [balance.amount for balance in account.balances]
    moved = max((before - after for before, after in pairwise(amounts)), default=0)
    for code, won in (("move_needs_lift", moved), ("final_withdrawal_limit", amounts[-1])):
        if won > 0:
            days = ceil(won / law.DAILY_TRANSFER_LIMIT)
            yield Caution(code=code, product_id=account.product_id, bank=account.bank, amount=won, days=days)


def _unprotected(each: Plan, screening: Screening) -> Iterator[Caution]:
    for bank, won in owed(each).items():
        limit = law.protection_limit(bank)
        if limit and (over := won + screening.existing.get(bank, 0) - limit) > 0:
            yield Caution(code="unprotected", bank=bank, amount=over)


def _tax_thresholds(each: Plan, catalog: Catalog, end: date) -> Iterator[Caution]:
    """Interest is income in the year it is paid. The saver's other income is unknown and comes on top."""
    by_year: Counter[int] = Counter({end.year: 0})
    for account in each.accounts:
        for payment in _earn(account, catalog, set(account.relies_on), end).payments:
            by_year[payment.day.year] += payment.gross
    year, gross = by_year.most_common(1)[0]
    gross += each.waiting.gross // len(by_year)
    if gross > law.HEALTH_INSURANCE_THRESHOLD:
        yield Caution(code="health_insurance", amount=gross, year=year)
    if gross > law.COMPREHENSIVE_TAX_THRESHOLD:
        yield Caution(code="comprehensive_tax", amount=gross, year=year)


def _assumptions(saver: Saver, screening: Screening) -> Assumptions:
    return Assumptions(
        current_rate=float(saver.current_rate),
        last_opened_on=saver.last_opened_on,
        existing=screening.existing,
        protected=saver.protected,
        opening_gap_days=saver.opening_gap_days,
        max_accounts=saver.max_accounts,
        limit_lift=facts.LIMIT_LIFT in screening.held,
        defaults=tuple(name for name in _GUESSED if getattr(saver, name) == Saver.model_fields[name].default),
    )


def _unsure(catalog: Catalog, saver: Saver, today: date, richest: Plan) -> Iterator[Unconfirmed]:
    doubts = [fact for fact, answer in saver.answers.items() if answer == "unsure"]
    for fact in doubts:
        confirmed = build_plans(catalog, saver.answering(fact, "yes"), today, TIME_LIMIT / len(doubts))[-1]
        yield Unconfirmed(fact=fact, gain=max(confirmed.net - richest.net, 0))
