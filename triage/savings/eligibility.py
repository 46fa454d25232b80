"""Which products a saver can use."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Literal

from triage.errors import InvalidInput, UnknownProduct
from triage.savings import facts, law, rates
from triage.savings.answers import fact_id, settled, together
from triage.savings.calendar import business_day, next_opening
from triage.savings.catalog import Catalog, Product
from triage.savings.facts import institution
from triage.savings.holdings import Holding, holdings
from triage.savings.request import Saver
from triage.savings.timeline import Timeline, timeline

Reason = Literal[
    "already_held",
    "restricted",
    "excluded_product",
    "excluded_bank",
    "savings_bank",
    "not_by_app",
    "channel_unstated",
    "not_at_branch",
    "not_new_customer",
    "holds_account_there",
    "below_min_balance",
    "protection_used_up",
    "below_min_rate",
]
_CAUSES: dict[Reason, str] = {
    "already_held": "is not held already",
    "restricted": "is open to every adult",
    "excluded_product": "is left after excluded_products",
    "excluded_bank": "is left after excluded_banks and only_banks",
    "savings_bank": "is left without savings banks",
    "not_by_app": "can be opened by app",
    "channel_unstated": "is known to be opened by app",
    "not_at_branch": "is known to be opened at a branch",
    "not_new_customer": "takes a present customer",
    "holds_account_there": "goes with the existing deposits",
    "below_min_balance": "takes so small an amount",
    "protection_used_up": "has deposit protection left beside the existing deposits",
    "below_min_rate": "pays this saver min_rate",
}


@dataclass(frozen=True)
class Screening:
    eligible: tuple[Product, ...]
    rejected: dict[str, Reason]  # By product id.
    held: frozenset[str]  # The facts that a plan may count on,
    open: frozenset[str]  # and those that nobody has settled yet.
    existing: dict[str, int]  # By institution.
    line: Timeline
    first_opening: date
    holdings: tuple[Holding, ...]

    @property
    def start(self) -> date:
        return self.line.start

    @property
    def end(self) -> date:
        return self.line.end

    @cached_property
    def facts_named(self) -> dict[str, frozenset[str]]:
        """By product id. Kept, since every search of an interview asks."""
        return {product.id: product.facts for product in self.eligible}

    @cached_property
    def terms(self) -> dict[str, Product]:
        """By id, every product that a plan may hold, as it is counted."""
        products = (*self.eligible, *(holding.product for holding in self.holdings))
        return {product.id: product for product in products}


@lru_cache(maxsize=64)
def screen(catalog: Catalog, saver: Saver, today: date) -> Screening:
    """Raises `InvalidInput` if no account is left, coded `no_product_` and the last limit in the way."""
    _check_names(catalog, saver)
    line = timeline(saver, today)
    accounts = holdings(catalog, saver.held, line.start, today)
    existing = _existing(saver)
    customer_at = existing.keys() | {holding.bank for holding in accounts}
    known = {facts.LIMIT_LIFT, *products_by_fact(catalog)}.union(*(each.product.facts for each in accounts))
    yes, no = settled(saver, customer_at, known)
    undecided = known - yes - no
    held = yes | together(undecided) if saver.assume == "all" else yes
    first, hoped = _first_opening(saver, accounts, today), yes | undecided
    rejected: dict[str, Reason] = {}
    for product in catalog.products:
        if reason := next(_reasons(product, saver, line.peak, existing, accounts, no), None):
            rejected[product.id] = reason
        elif not pays_min_rate(product, saver, hoped, first, line):
            rejected[product.id] = "below_min_rate"
    eligible = tuple(product for product in catalog.products if product.id not in rejected)
    if not eligible and not accounts:
        raise no_product(max(rejected.values(), key=list(_CAUSES).index))
    still_open = frozenset(undecided if saver.assume == "none" else ())
    return Screening(eligible, rejected, frozenset(held), still_open, existing, line, first, accounts)


@lru_cache(maxsize=4)
def products_by_fact(catalog: Catalog) -> dict[str, list[Product]]:
    named: dict[str, list[Product]] = {}
    for product in catalog.products:
        for fact in product.facts if product.open_to_all else ():
            named.setdefault(fact, []).append(product)
    return named


def no_product(reason: Reason) -> InvalidInput:
    return InvalidInput(f"no product within the limits {_CAUSES[reason]}", code=f"no_product_{reason}")


def pays_min_rate(product: Product, saver: Saver, held: Set[str], opened: date, line: Timeline) -> bool:
    """Whether some part of the saver's money can earn `min_rate` there on some day of the period."""
    if not saver.min_rate:
        return True
    days = [opened, *(day for day in rates.change_days(product, held, opened) if day < line.end)]
    schedules = (rates.schedule(product, held, opened, day) for day in days)
    return any(rate >= saver.min_rate for each in schedules for rate in _reachable(each, line.peak))


def room(product: Product, saver: Saver, existing: dict[str, int]) -> int | None:
    """How much more the institution may owe this saver, interest included."""
    bank = institution(product.bank)
    limit = law.protection_limit(bank) if saver.protected else None
    return None if limit is None else limit - existing.get(bank, 0)


def _reachable(schedule: rates.Schedule, amount: int) -> Iterator[Decimal]:
    for regime in schedule:
        yield from (band.rate for _, band in rates.slices(regime.bands, amount))
        if amount <= (regime.up_to or amount):
            return


def objections(product: Product, saver: Saver) -> Iterator[Reason]:
    """Why the saver wants no money to go there."""
    bank = institution(product.bank)
    if product.id in saver.excluded_products:
        yield "excluded_product"
    is_unlisted = saver.only_banks and bank not in map(institution, saver.only_banks)
    if is_unlisted or bank in map(institution, saver.excluded_banks):
        yield "excluded_bank"
    if not saver.savings_banks and product.savings_bank:
        yield "savings_bank"


def _reasons(
    product: Product,
    saver: Saver,
    peak: int,
    existing: dict[str, int],
    accounts: Sequence[Holding],
    no: set[str],
) -> Iterator[Reason]:
    if any(holding.product.id == product.id for holding in accounts):
        yield "already_held"
    if not product.open_to_all:
        yield "restricted"
    yield from objections(product, saver)
    if saver.app_only and product.channel not in ("app", "any"):
        yield "channel_unstated" if product.channel == "unstated" else "not_by_app"
    if saver.branch_only and product.channel not in ("branch", "any"):
        yield "not_at_branch"
    for fact in sorted(no.intersection(product.requires)):
        yield "not_new_customer" if facts.kind(fact) == "first_customer" else "restricted"
    if product.exclusion_group and _may_hold_one_of_its_group(product, existing, accounts):
        yield "holds_account_there"
    if peak < product.min_balance:
        yield "below_min_balance"
    if (left := room(product, saver, existing)) is not None and left <= product.min_balance:
        yield "protection_used_up"


def _may_hold_one_of_its_group(
    product: Product, existing: dict[str, int], accounts: Sequence[Holding]
) -> bool:
    """Money in an unnamed account at its bank may well sit in one."""
    unnamed = existing.keys() | {holding.bank for holding in accounts if not holding.in_catalog}
    groups = {holding.product.exclusion_group for holding in accounts}
    return institution(product.bank) in unnamed or product.exclusion_group in groups


def _existing(saver: Saver) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for bank, won in saver.existing.items():
        totals[institution(bank)] += won
    return dict(+totals)


def _first_opening(saver: Saver, accounts: Sequence[Holding], today: date) -> date:
    if saver.last_opened_on and saver.last_opened_on > today:
        raise InvalidInput(f"last_opened_on is after today, {today}", code="last_opened_on_in_future")
    banks = [holding.bank for holding in accounts]
    openings = [saver.last_opened_on]
    for stated, holding in zip(saver.held, accounts, strict=True):
        if not (holding.product.pocket and banks.count(holding.bank) > 1):  # Else it joined an account there.
            openings.append(stated.opened_on)
    last = max(filter(None, openings), default=None)
    recent = last and (today - last).days <= 2 * saver.opening_gap_days + 14
    return business_day(max(today, next_opening(last, saver.opening_gap_days)) if last and recent else today)


def _check_names(catalog: Catalog, saver: Saver) -> None:
    banks = {institution(product.bank) for product in catalog.products} | facts.ALIASES.keys()
    for bank in (*saver.existing, *saver.excluded_banks, *saver.only_banks):
        if institution(bank) not in banks:
            raise InvalidInput(f"no bank in the catalog is called {bank!r}", code="unknown_bank")
    for fact in map(fact_id, saver.answers):
        if facts.kind(fact) in facts.PER_INSTITUTION and facts.subject(fact) not in banks:
            raise InvalidInput(f"answers: {fact!r} must name a bank of the catalog", code="unknown_fact")
    if unknown := set(saver.excluded_products) - {product.id for product in catalog.products}:
        raise UnknownProduct(f"no product has the id {min(unknown)!r}")
