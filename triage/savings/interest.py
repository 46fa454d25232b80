"""Interest by the banks' rule, in integers.

Each day accrues closing balance × rate ÷ 365. A payout is cut down to whole won and taxed, and the rest
joins the balance. Payout days differ by bank, so we assume whole months, quarters or years from the
opening day, and a last payout at the withdrawal.
"""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import count, pairwise, takewhile
from typing import NamedTuple

from triage.errors import InvalidInput
from triage.savings import law, rates
from triage.savings.catalog import Bonus, Payout, Product, Tier

Balances = Sequence[tuple[date, int]]  # The principal from each day on.

PAYOUT_MONTHS = {"monthly": 1, "quarterly": 3, "half_yearly": 6, "yearly": 12}
_RATE_UNITS = 10_000  # Rates have at most four decimals.
_WON = 100 * _RATE_UNITS * law.DAYS_A_YEAR  # One won, in the units that interest accrues in.


class Payment(NamedTuple):
    day: date
    gross: int
    income_tax: int
    local_tax: int
    net: int


class Stretch(NamedTuple):
    """Days on which nothing changes."""

    days: int
    principal: int
    balance: int
    bonuses: tuple[Bonus, ...]


class Part(NamedTuple):
    """What one tier, or one bonus, earned before tax on the slice from `over` to `up_to`."""

    rate: Decimal
    over: int
    up_to: int | None
    bonus: Bonus | None
    gross: int = 0


@dataclass(frozen=True)
class Interest:
    product: Product
    payments: tuple[Payment, ...]
    stretches: tuple[Stretch, ...]

    @property
    def gross(self) -> int:
        return sum(payment.gross for payment in self.payments)

    @property
    def net(self) -> int:
        return sum(payment.net for payment in self.payments)

    @property
    def tax(self) -> int:
        return self.gross - self.net

    @property
    def rate(self) -> Decimal:
        """The blended rate on the principal, at its highest."""
        held = {(stretch.bonuses, stretch.principal) for stretch in self.stretches if stretch.principal}
        blends = (rates.blended_rate(rates.schedule_with(self.product, paid), won) for paid, won in held)
        return max(blends, default=Decimal(0))

    @property
    def parts(self) -> tuple[Part, ...]:
        """The gross by tier, then by bonus. The largest part takes the rounding, so that they add up."""
        accrued: dict[Part, int] = defaultdict(int)
        for stretch in self.stretches:
            for part, daily in _daily_parts(self.product, stretch):
                accrued[part] += daily * stretch.days
        won = {part: units // _WON for part, units in accrued.items() if units}
        excess = sum(won.values()) - self.gross
        for part in sorted(won, key=won.__getitem__, reverse=True):
            cut = min(excess, won[part])
            won[part], excess = won[part] - cut, excess - cut
        in_order = sorted(won, key=lambda part: part.bonus is not None)
        return tuple(part._replace(gross=won[part]) for part in in_order)


def earn(
    product: Product, facts: Set[str], balances: Balances, end: date, opened: date | None = None
) -> Interest:
    """Interest until the withdrawal on `end`, which earns nothing. `opened` is for an older account.

    Paid interest stays in the account, so it counts when the whole balance chooses the rate.
    """
    _check(balances)
    first, principals = balances[0][0], dict(balances)
    opened = opened or first
    paydays = set(payout_days(product.payout, opened, end, after=first))
    changes = {first, *rates.bonus_days(product, facts, opened)}
    days = sorted(day for day in paydays | changes | principals.keys() if first <= day <= end)
    payments, stretches = [], []
    principal = kept = accrued = 0
    for day, following in pairwise(days):
        if day in changes:
            bonuses = rates.bonuses_in_force(product, facts, opened, day)
            schedule = rates.schedule_with(product, bonuses)
        principal = principals.get(day, principal)
        stretch = Stretch((following - day).days, principal, principal + kept, bonuses)
        stretches.append(stretch)
        accrued += _daily(schedule, stretch.balance) * stretch.days
        if following in paydays:
            payments.append(_pay(following, accrued // _WON))
            kept, accrued = kept + payments[-1].net, 0
    return Interest(product, tuple(payments), tuple(stretches))


def earn_flat(rate: Decimal, payout: Payout, balances: Balances, end: date) -> Interest:
    return earn(flat_account(rate, payout), frozenset(), balances, end)


@lru_cache(maxsize=64)
def flat_account(rate: Decimal, payout: Payout = "quarterly") -> Product:
    """An account known only by its rate. An unknown payout cycle is taken as the commonest."""
    tiers = (Tier(rate=rate),)
    return Product(id="flat", bank="-", name="-", source="-", as_of=date.min, payout=payout, tiers=tiers)


def needed_facts(
    product: Product, facts: frozenset[str], balances: Balances, end: date, opened: date | None = None
) -> frozenset[str]:
    """The facts less those that add nothing, as when either of two would do."""
    gross = earn(product, facts, balances, end, opened).gross if facts else 0
    for fact in sorted(facts, reverse=True):
        if earn(product, facts - {fact}, balances, end, opened).gross >= gross:
            facts -= {fact}
    return facts


def held_on(day: date, balances: Balances) -> int:
    return next((won for since, won in reversed(balances) if since <= day), 0)


def payout_days(payout: Payout, opened: date, end: date, after: date | None = None) -> list[date]:
    after = after or opened
    if payout == "end":
        return [end]
    if payout == "daily":
        days = (after + timedelta(n) for n in count(1))
    else:
        days = (rates.add_months(opened, n * PAYOUT_MONTHS[payout]) for n in count(1))
    return [*(day for day in takewhile(lambda day: day < end, days) if day > after), end]


def _check(balances: Balances) -> None:
    if not balances or any(won < 0 for _, won in balances):
        raise InvalidInput("interest needs at least one balance, and none below zero")
    if any(earlier > later for (earlier, _), (later, _) in pairwise(balances)):
        raise InvalidInput("balances must be in order of date")


def _pay(day: date, gross: int) -> Payment:
    income_tax, local_tax = law.taxes(gross)
    return Payment(day, gross, income_tax, local_tax, gross - income_tax - local_tax)


def _daily(schedule: rates.Schedule, balance: int) -> int:
    bands = rates.bands_at(schedule, balance)
    return sum(won * int(band.rate * _RATE_UNITS) for won, band in rates.slices(bands, balance))


def _daily_parts(product: Product, stretch: Stretch) -> list[tuple[Part, int]]:
    bare = rates.schedule_with(product)
    parts, over = [], 0
    for won, band in rates.slices(rates.bands_at(bare, stretch.balance), stretch.balance):
        parts.append((Part(band.rate, over, band.up_to, None), won * int(band.rate * _RATE_UNITS)))
        over += won
    # Under a cap or an either/or, a bonus earns what it adds to the higher ones.
    bonuses = tuple(sorted(stretch.bonuses, key=lambda bonus: -bonus.rate))
    before = _daily(bare, stretch.balance)
    for paid, bonus in enumerate(bonuses, 1):
        after = _daily(rates.schedule_with(product, bonuses[:paid]), stretch.balance)
        parts.append((Part(bonus.rate, bonus.over, bonus.up_to, bonus), after - before))
        before = after
    return parts
