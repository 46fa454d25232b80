"""Products in order of what one amount really nets in each, with no interview."""

from collections.abc import Iterable, Sequence, Set
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from triage.errors import InvalidInput
from triage.savings import facts as fact_ids
from triage.savings import law, rates
from triage.savings.catalog import Catalog, Caveat, Payout, Product
from triage.savings.interest import earn, needed_facts
from triage.savings.quote import MAX_AMOUNT, MAX_DAYS, MAX_MONTHS, check_range, check_rate

EXAMPLE_AMOUNT = 10_000_000
EXAMPLE_MONTHS = 12
MAX_ROWS = 10_000


class RankingQuery(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    amount: int | None = Field(default=None, description="Won. Without it, an example amount is used.")
    months: int | None = None
    days: int | None = Field(default=None, description="Instead of months.")
    assume: Literal["none", "all"] = Field(default="none", description="The bonus conditions that are met.")
    payout: Payout | None = Field(default=None, description="Only products that pay interest this often.")
    savings_banks: bool = True
    branch: bool = Field(default=False, description="Only products that a branch can open.")
    app: bool = Field(default=False, description="Only products that an app can open.")
    condition: str | None = Field(
        default=None, description="Only products with a bonus that this one fact earns, such as salary."
    )
    min_rate: Decimal | None = Field(default=None, description="Only products that pay this on some slice.")
    limit: int = 10

    @model_validator(mode="after")
    def _is_in_range(self) -> Self:
        bounds = {"amount": MAX_AMOUNT, "months": MAX_MONTHS, "days": MAX_DAYS, "limit": MAX_ROWS}
        for name, most in bounds.items():
            if (value := getattr(self, name)) is not None:
                check_range(name, value, 1, most)
        check_rate("min_rate", self.min_rate or Decimal(0))
        if self.months and self.days:
            raise InvalidInput("give the period as either months or days", code="two_periods")
        kinds = (*fact_ids.SHARED, *fact_ids.PER_INSTITUTION, *fact_ids.AGES)
        if self.condition and fact_ids.kind(self.condition) not in kinds:
            raise InvalidInput(f"condition must be one of {', '.join(kinds)}", code="unknown_fact")
        return self


class Ranked(BaseModel):
    id: str
    bank: str
    bank_en: str
    name: str
    savings_bank: bool
    payout: Payout
    channel: str
    source: str
    as_of: date
    stale: bool
    open_to_all: bool
    placed: int  # As much of the amount as the product takes: none, if it is under the least balance.
    unprotected: int  # Principal and interest over the protection limit.
    rate: float  # Blended over `placed`, on its best day.
    rate_without_bonuses: float
    top_rate: float  # On the best slice, with every condition met.
    gross: int
    net: int
    net_without_bonuses: int
    net_per_day: int
    behind: int = 0  # Won less than the first.
    relies_on: tuple[str, ...]
    caveats: tuple[Caveat, ...]


class Ranking(BaseModel):
    as_of: date
    amount: int
    months: int | None
    days: int
    examples: tuple[str, ...]  # Which of `amount` and `months` are our choice, to be said with the figures.
    total: int  # Before `limit`.
    products: tuple[Ranked, ...]


def rank(catalog: Catalog, query: RankingQuery, today: date, facts: Set[str] = frozenset()) -> Ranking:
    """The products that any adult may open today and that pass the filters. `facts` count as met."""
    listed = (product for product in catalog.products if _passes(product, query, facts, today))
    return _ranking(catalog, listed, query, facts, today, query.limit)


def side_by_side(
    catalog: Catalog,
    product_ids: Sequence[str],
    query: RankingQuery,
    today: date,
    facts: Set[str] = frozenset(),
) -> Ranking:
    """These products, whoever may open them and whatever the filters say."""
    named = [catalog.product(product_id) for product_id in dict.fromkeys(product_ids)]
    return _ranking(catalog, named, query, facts, today, len(named))


def _ranking(
    catalog: Catalog,
    products: Iterable[Product],
    query: RankingQuery,
    facts: Set[str],
    today: date,
    limit: int,
) -> Ranking:
    amount, end = _amount(query), _end(query, today)
    rows = [_row(product, _met(product, query, facts), amount, today, end) for product in products]
    rows.sort(key=lambda row: (-row.net, len(row.relies_on), row.id))
    shown = tuple(row.model_copy(update={"behind": rows[0].net - row.net}) for row in rows[:limit])
    given = {"amount": query.amount, "months": query.months or query.days}
    return Ranking(
        as_of=min((row.as_of for row in shown), default=catalog.as_of),
        amount=amount,
        months=None if query.days else query.months or EXAMPLE_MONTHS,
        days=(end - today).days,
        examples=tuple(name for name, value in given.items() if value is None),
        total=len(rows),
        products=shown,
    )


def _amount(query: RankingQuery) -> int:
    return query.amount or EXAMPLE_AMOUNT


def _end(query: RankingQuery, today: date) -> date:
    if query.days:
        return today + timedelta(query.days)
    return rates.add_months(today, query.months or EXAMPLE_MONTHS)


def _met(product: Product, query: RankingQuery, facts: Set[str]) -> frozenset[str]:
    if query.assume == "all":
        return product.facts
    return _named(product, query.condition) | (product.facts & facts)


def _named(product: Product, condition: str | None) -> frozenset[str]:
    return frozenset(fact for fact in product.facts if condition in (fact, fact_ids.kind(fact)))


def _passes(product: Product, query: RankingQuery, facts: Set[str], today: date) -> bool:
    if not product.open_to_all or _amount(query) < product.min_balance:
        return False
    if query.payout not in (None, product.payout) or (product.savings_bank and not query.savings_banks):
        return False
    if query.branch and product.channel not in ("branch", "any"):
        return False
    if query.app and product.channel not in ("app", "any"):
        return False
    if query.condition:
        alone = _named(product, query.condition)
        if rates.schedules(product, alone, today) == rates.schedules(product, frozenset(), today):
            return False
    return rates.best_rate(product, _met(product, query, facts), today) >= (query.min_rate or 0)


def _row(product: Product, facts: frozenset[str], amount: int, today: date, end: date) -> Ranked:
    placed = min(amount, product.max_balance or amount) if amount >= product.min_balance else 0
    balances = [(today, placed)]
    interest = earn(product, facts, balances, end)
    bare = earn(product, frozenset(), balances, end) if facts else interest
    limit = law.protection_limit(product.institution)
    return Ranked(
        **{name: getattr(product, name) for name in _COPIED},
        bank_en=product.bank_name("en"),
        stale=product.is_stale(today),
        placed=placed,
        unprotected=max(placed + interest.gross - limit, 0) if limit else 0,
        rate=float(round(interest.rate, 4)),
        rate_without_bonuses=float(round(bare.rate, 4)),
        top_rate=float(rates.best_rate(product, product.facts, today)),
        gross=interest.gross,
        net=interest.net,
        net_without_bonuses=bare.net,
        net_per_day=interest.net // (end - today).days,
        relies_on=tuple(sorted(needed_facts(product, facts, balances, end).union(product.requires))),
    )


_COPIED = (
    "id",
    "bank",
    "name",
    "savings_bank",
    "payout",
    "channel",
    "source",
    "as_of",
    "open_to_all",
    "caveats",
)
