"""Sums, rates, periods, names and sources."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path

from triage.savings import Product, wording
from triage.savings.plans import Account
from triage.texts import Language, Texts

_FOLDER = Path(__file__).parent


def texts(language: Language) -> Texts:
    return Texts(_FOLDER, language)


def won(amount: int, say: Texts) -> str:
    return wording.won(amount, say.language)


def short_won(amount: int, say: Texts) -> str:
    return wording.won_short(amount, say.language)


def months(count: int, say: Texts) -> str:
    return say("one_month" if count == 1 else "months", count=count)


def rate(value: float | Decimal) -> str:
    """Cut to two decimals, never rounded up."""
    return wording.percent(Decimal(str(value)).quantize(Decimal("0.01"), "ROUND_DOWN"))


def name(product: Product | Account) -> str:
    published = " ".join(product.name.split())
    return published if published.startswith(product.bank) else f"{product.bank} {published}"


def sources(products: Iterable[Product], say: Texts) -> str:
    """Each source with the oldest of its dates."""
    oldest: dict[str, date] = {}
    for product in products:
        oldest[product.source] = min(product.as_of, oldest.get(product.source, product.as_of))
    names = {source: say(f"source.{source}") if f"source.{source}" in say else source for source in oldest}
    return ", ".join(f"{names[source]} {day}" for source, day in oldest.items())
