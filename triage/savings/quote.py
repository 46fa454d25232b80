"""What one amount earns in one product, or at a flat rate."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, ConfigDict, StrictInt

from triage.errors import InvalidInput
from triage.savings.catalog import MAX_RATE, Catalog, Payout, Product
from triage.savings.interest import Interest, earn, earn_flat
from triage.savings.rates import add_months

MAX_AMOUNT = 100_000_000_000
MAX_MONTHS = 120
MAX_DAYS = 3_653


class QuoteRequest(BaseModel):
    """Give `product_id`, or `rate` and `payout`; and `months` or `days`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    product_id: str | None = None
    rate: Decimal | None = None
    payout: Payout | None = None
    amount: StrictInt
    months: StrictInt | None = None
    days: StrictInt | None = None
    assume: Literal["none", "all"] = "none"


class QuotedPart(BaseModel):
    kind: Literal["tier", "bonus"]
    rate: float
    over: int
    up_to: int | None
    needs: list[str]
    gross: int


class QuotedPayout(BaseModel):
    day: date
    gross: int
    income_tax: int
    local_tax: int
    net: int


class Quote(BaseModel):
    rate: float  # Blended over the amount, at its highest during the period.
    gross: int
    tax: int
    net: int
    parts: list[QuotedPart]
    payouts: list[QuotedPayout]


def quote(catalog: Catalog, request: QuoteRequest, today: date) -> Quote:
    """Price an account opened today, whoever may open it."""
    check_range("amount", request.amount, 1, MAX_AMOUNT)
    balances, end = [(today, request.amount)], _end(request, today)
    match request:
        case QuoteRequest(product_id=str(product_id), rate=None, payout=None):
            product = catalog.product(product_id)
            _check_limits(product, request.amount)
            facts = product.facts if request.assume == "all" else frozenset()
            return _report(earn(product, facts, balances, end))
        case QuoteRequest(product_id=None, rate=Decimal() as rate, payout=payout) if payout:
            check_rate("rate", rate)
            return _report(earn_flat(rate, payout, balances, end))
    raise InvalidInput("give either product_id, or both rate and payout")


def _end(request: QuoteRequest, today: date) -> date:
    if request.months is not None and request.days is None:
        check_range("months", request.months, 1, MAX_MONTHS)
        return add_months(today, request.months)
    if request.days is not None and request.months is None:
        check_range("days", request.days, 1, MAX_DAYS)
        return today + timedelta(request.days)
    raise InvalidInput("give the period as either months or days")


def check_range(name: str, value: int | Decimal, least: int, most: int) -> None:
    if value < least:
        floor = "be more than zero" if least else "not be negative"
        raise InvalidInput(f"{name} must {floor}", code=f"{name}_too_small")
    if value > most:
        raise InvalidInput(f"{name} must be at most {most:,}", code=f"{name}_too_large")


def check_rate(name: str, rate: Decimal) -> None:
    check_range(name, rate, 0, MAX_RATE)
    if rate != round(rate, 4):
        raise InvalidInput(f"{name} may have at most four decimals", code=f"{name}_too_precise")


def _check_limits(product: Product, amount: int) -> None:
    if amount < product.min_balance:
        raise InvalidInput(
            f"amount is below the minimum of {product.name}, {product.min_balance:,} won",
            code="amount_too_small",
        )
    if product.max_balance is not None and amount > product.max_balance:
        raise InvalidInput(
            f"amount is above the maximum of {product.name}, {product.max_balance:,} won",
            code="amount_too_large",
        )


def quoted_parts(interest: Interest) -> list[QuotedPart]:
    return [
        QuotedPart(
            kind="bonus" if part.bonus else "tier",
            rate=float(part.rate),
            over=part.over,
            up_to=part.up_to,
            needs=sorted(part.bonus.facts) if part.bonus else [],
            gross=part.gross,
        )
        for part in interest.parts
    ]


def _report(interest: Interest) -> Quote:
    return Quote(
        rate=float(round(interest.rate, 4)),
        gross=interest.gross,
        tax=interest.tax,
        net=interest.net,
        parts=quoted_parts(interest),
        payouts=[QuotedPayout(**payment._asdict()) for payment in interest.payments],
    )
