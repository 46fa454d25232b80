"""What a saver must know before following a plan."""

from collections import Counter
from collections.abc import Iterator, Set
from datetime import date
from itertools import pairwise
from math import ceil

from triage.savings import law
from triage.savings.eligibility import Screening
from triage.savings.facts import LIMIT_LIFT
from triage.savings.holdings import Holding
from triage.savings.interest import Interest, earn
from triage.savings.planner import owed
from triage.savings.plans import Account, Caution, Plan
from triage.savings.posing import over_protection
from triage.savings.request import Saver


def cautions(plan: Plan, saver: Saver, screening: Screening, today: date) -> Iterator[Caution]:
    holdings = {holding.product.id: holding for holding in screening.holdings}
    for account in plan.accounts:
        holding = holdings.get(account.product_id)
        if holding.limited if holding else not account.pocket:
            yield from _transfer_limits(account, holding.amount if holding else 0, saver)
        if holding:
            yield from _unknown_terms(account, holding)
        elif not screening.held.issuperset(account.relies_on):
            yield Caution(code="new_customers_only", product_id=account.product_id, bank=account.bank)
        if account.stale:
            yield Caution(code="stale", product_id=account.product_id, days=(today - account.as_of).days)
    yield from _protection(plan, saver, screening)
    if plan.unplaced:
        held_back = saver.has_deadline and LIMIT_LIFT not in screening.held
        yield Caution(code="kept_for_deadline" if held_back else "unplaced", amount=plan.unplaced)
    yield from _tax_thresholds(plan, screening)


def interest_of(account: Account, screening: Screening, facts: Set[str]) -> Interest:
    """What the account's balances earn if, of the facts that it relies on, only these hold."""
    product = screening.terms[account.product_id]
    return earn(product, facts & set(account.relies_on), account.path, screening.end, account.opens_on)


def _transfer_limits(account: Account, initial: int, saver: Saver) -> Iterator[Caution]:
    amounts = [initial, *(balance.amount for balance in account.balances)]
    falls = [before - after for before, after in pairwise(amounts) if after < before]
    named = {"product_id": account.product_id, "bank": account.bank}
    if account.needs_lift and saver.has_deadline:
        code = "lift_now" if account.held else "lift_before_deposit"
        yield Caution(code=code, amount=max(amounts), days=_days_to_leave(max(amounts)), **named)
        return
    if falls and account.needs_lift:
        yield Caution(code="move_needs_lift", amount=max(falls), days=_days_to_leave(max(falls)), **named)
    elif falls:
        yield Caution(code="leaves_early", amount=sum(falls), days=len(falls), **named)
    if left := amounts[-1]:
        yield Caution(code="final_withdrawal_limit", amount=left, days=_days_to_leave(left), **named)


def _days_to_leave(won: int) -> int:
    return ceil(won / law.DAILY_TRANSFER_LIMIT)


def _unknown_terms(account: Account, holding: Holding) -> Iterator[Caution]:
    if holding.clock_unknown:
        yield Caution(code="opened_on_unknown", product_id=account.product_id, bank=account.bank)
    peak = max(balance.amount for balance in account.balances)
    if not holding.in_catalog and peak > holding.amount:
        yield Caution(code="rate_assumed_flat", product_id=account.product_id, bank=account.bank, amount=peak)


def _protection(plan: Plan, saver: Saver, screening: Screening) -> Iterator[Caution]:
    if_it_stayed = over_protection(saver, screening, screening.held)
    for bank, won in owed(plan).items():
        limit = law.protection_limit(bank)
        if limit and won and (over := won + screening.existing.get(bank, 0) - limit) > 0:
            yield Caution(code="unprotected", bank=bank, amount=over)
        elif bank in if_it_stayed:
            yield Caution(code="moved_for_protection", bank=bank, amount=if_it_stayed[bank])


def _tax_thresholds(plan: Plan, screening: Screening) -> Iterator[Caution]:
    """Interest is income in the year it is paid. The saver's other income is unknown and comes on top."""
    if plan.gross <= law.HEALTH_INSURANCE_THRESHOLD:
        return
    by_year: Counter[int] = Counter({screening.end.year: 0})
    for account in plan.accounts:
        for payment in interest_of(account, screening, set(account.relies_on)).payments:
            by_year[payment.day.year] += payment.gross
    year, gross = by_year.most_common(1)[0]
    gross += plan.waiting.gross // len(by_year)
    if gross > law.HEALTH_INSURANCE_THRESHOLD:
        yield Caution(code="health_insurance", amount=gross, year=year)
    if gross > law.COMPREHENSIVE_TAX_THRESHOLD:
        yield Caution(code="comprehensive_tax", amount=gross, year=year)
