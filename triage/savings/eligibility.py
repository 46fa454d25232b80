"""Which products a saver can use, and which facts about the saver hold."""

from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from triage.errors import InvalidInput, UnknownProduct
from triage.savings import facts, law, rates
from triage.savings.calendar import business_day, next_opening
from triage.savings.catalog import Catalog, Product
from triage.savings.request import Saver
from triage.savings.timeline import timeline

Reason = Literal[
    "restricted",
    "excluded_product",
    "excluded_bank",
    "savings_bank",
    "not_by_app",
    "channel_unstated",
    "not_new_customer",
    "holds_account_there",
    "below_min_balance",
    "protection_used_up",
    "below_min_rate",
]
_ADULT = range(law.ADULT_AGE, 120)
_CAUSES: dict[Reason, str] = {
    "restricted": "is open to every adult",
    "excluded_product": "is left after excluded_products",
    "excluded_bank": "is left after excluded_banks and only_banks",
    "savings_bank": "is left without savings banks",
    "not_by_app": "can be opened by app",
    "channel_unstated": "is known to be opened by app",
    "not_new_customer": "takes a present customer",
    "holds_account_there": "goes with the existing deposits",
    "below_min_balance": "takes so small an amount",
    "protection_used_up": "has deposit protection left beside the existing deposits",
    "below_min_rate": "pays this saver min_rate",
}


institution = lru_cache(maxsize=4096)(facts.institution)  # Every question reads every bank's name.


@dataclass(frozen=True)
class Screening:
    eligible: tuple[Product, ...]
    rejected: dict[str, Reason]  # By product id.
    held: frozenset[str]  # The facts that a plan may count on,
    open: frozenset[str]  # and those that nobody has settled yet.
    existing: dict[str, int]  # By institution.
    start: date
    end: date
    first_opening: date


@lru_cache(maxsize=64)
def screen(catalog: Catalog, saver: Saver, today: date) -> Screening:
    """Raises `InvalidInput` if no product is left, coded `no_product_` and the last limit in the way."""
    _check_names(catalog, saver)
    existing = _existing(saver)
    known = {facts.LIMIT_LIFT, *products_by_fact(catalog)}
    yes, no = _settled(saver, existing, known)
    undecided = known - yes - no
    held = yes | _together(undecided) if saver.assume == "all" else yes
    line = timeline(saver, today)
    start, end, first = line.start, line.end, _first_opening(saver, today)
    rejected: dict[str, Reason] = {}
    for product in catalog.products:
        if reason := next(_reasons(product, saver, existing, no), None):
            rejected[product.id] = reason
        elif not pays_min_rate(product, saver, yes | undecided, first, end):
            rejected[product.id] = "below_min_rate"
    eligible = tuple(product for product in catalog.products if product.id not in rejected)
    if not eligible:
        raise no_product(max(rejected.values(), key=list(_CAUSES).index))
    still_open = frozenset(undecided if saver.assume == "none" else ())
    return Screening(eligible, rejected, frozenset(held), still_open, existing, start, end, first)


@lru_cache(maxsize=4)
def products_by_fact(catalog: Catalog) -> dict[str, list[Product]]:
    named: dict[str, list[Product]] = {}
    for product in catalog.products:
        for fact in product.facts if product.open_to_all else ():
            named.setdefault(fact, []).append(product)
    return named


def no_product(reason: Reason) -> InvalidInput:
    return InvalidInput(f"no product within the limits {_CAUSES[reason]}", code=f"no_product_{reason}")


def pays_min_rate(product: Product, saver: Saver, held: Set[str], opened: date, end: date) -> bool:
    """Whether some part of the saver's money can earn `min_rate` there on some day of the period."""
    if not saver.min_rate:
        return True
    days = [opened, *(day for day in rates.change_days(product, held, opened) if day < end)]
    schedules = (rates.schedule(product, held, opened, day) for day in days)
    return any(rate >= saver.min_rate for each in schedules for rate in _reachable(each, saver.amount))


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


def _reasons(product: Product, saver: Saver, existing: dict[str, int], no: Set[str]) -> Iterator[Reason]:
    bank = institution(product.bank)
    if not product.open_to_all:
        yield "restricted"
    if product.id in saver.excluded_products:
        yield "excluded_product"
    is_unlisted = saver.only_banks and bank not in map(institution, saver.only_banks)
    if is_unlisted or bank in map(institution, saver.excluded_banks):
        yield "excluded_bank"
    if not saver.savings_banks and product.savings_bank:
        yield "savings_bank"
    if saver.app_only and product.channel not in ("app", "any"):
        yield "channel_unstated" if product.channel == "unstated" else "not_by_app"
    for fact in sorted(no & set(product.requires)):
        yield "not_new_customer" if facts.kind(fact) == "first_customer" else "restricted"
    if product.exclusion_group and bank in existing:
        yield "holds_account_there"  # That money may well sit in an account of the same group.
    if saver.amount < product.min_balance:
        yield "below_min_balance"
    if (left := room(product, saver, existing)) is not None and left <= product.min_balance:
        yield "protection_used_up"


def _settled(saver: Saver, existing: dict[str, int], known: Set[str]) -> tuple[set[str], set[str]]:
    """The facts that are true and those that count as false. One answer about age can settle others."""
    answers = {_fact_id(fact): answer for fact, answer in saver.answers.items()}
    ages = set(_ADULT)
    for fact, answer in answers.items():
        if facts.kind(fact) in facts.AGES and answer != "unsure":
            ages = ages & _ages(fact) if answer == "yes" else ages - _ages(fact)
    if not ages:
        raise InvalidInput("the answers about age fit no adult", code="contradictory_answers")
    about_age = {fact for fact in known if facts.kind(fact) in facts.AGES}
    no = {fact for fact, answer in answers.items() if answer != "yes"}
    no |= {f"first_customer:{bank}" for bank in existing} | {f for f in about_age if not ages & _ages(f)}
    return (answers.keys() | {fact for fact in about_age if ages <= _ages(fact)}) - no, no


def _together(undecided: Set[str]) -> set[str]:
    """Nobody is both young and old: keep what holds at the adult age that meets the most."""
    about_age = {fact: _ages(fact) for fact in undecided if facts.kind(fact) in facts.AGES}
    age = max(_ADULT, key=lambda age: sum(age in ages for ages in about_age.values()))
    return {fact for fact in undecided if age in about_age.get(fact, {age})}


def _ages(fact: str) -> set[int]:
    years = int(facts.subject(fact))
    return set(range(years, _ADULT.stop) if facts.kind(fact) == "age_min" else range(years + 1))


def _fact_id(fact: str) -> str:
    if fact == facts.LIMIT_LIFT:
        return fact
    try:
        return facts.qualify(fact, "")
    except ValueError as error:
        raise InvalidInput(f"answers: {error}, {facts.LIMIT_LIFT}", code="unknown_fact") from error


def _existing(saver: Saver) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for bank, won in saver.existing.items():
        totals[institution(bank)] += won
    return dict(+totals)


def _first_opening(saver: Saver, today: date) -> date:
    last = saver.last_opened_on
    if last and last > today:
        raise InvalidInput(f"last_opened_on is after today, {today}", code="last_opened_on_in_future")
    recent = last and (today - last).days <= 2 * saver.opening_gap_days + 14
    return business_day(max(today, next_opening(last, saver.opening_gap_days)) if last and recent else today)


def _check_names(catalog: Catalog, saver: Saver) -> None:
    banks = {institution(product.bank) for product in catalog.products} | facts.ALIASES.keys()
    for bank in (*saver.existing, *saver.excluded_banks, *saver.only_banks):
        if institution(bank) not in banks:
            raise InvalidInput(f"no bank in the catalog is called {bank!r}", code="unknown_bank")
    for fact in map(_fact_id, saver.answers):
        if facts.kind(fact) in facts.PER_INSTITUTION and facts.subject(fact) not in banks:
            raise InvalidInput(f"answers: {fact!r} must name a bank of the catalog", code="unknown_fact")
    if unknown := set(saver.excluded_products) - {product.id for product in catalog.products}:
        raise UnknownProduct(f"no product has the id {min(unknown)!r}")
