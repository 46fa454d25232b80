"""Sums, rates, periods, names and sources."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path

from triage.savings import Product, wording
from triage.savings.banks import bank_name
from triage.savings.plans import Account
from triage.savings.ranking import Ranked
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


def name(product: Product | Account | Ranked, say: Texts) -> str:
    return full_name(product.bank, product.name, say)


def full_name(bank: str, product: str, say: Texts) -> str:
    """A product keeps its Korean name, by which the bank's app knows it. One held by its rate has none."""
    bank, product = bank_name(bank, say.language), " ".join(product.split())
    if not product:
        return say("account.at_bank", bank=bank) if bank else say("account.unnamed")
    return product if product.startswith(bank) else f"{bank} {product}"


def sources(products: Iterable[Product | Ranked], say: Texts) -> str:
    """Each source with the oldest of its dates."""
    oldest: dict[str, date] = {}
    for product in products:
        oldest[product.source] = min(product.as_of, oldest.get(product.source, product.as_of))
    return ", ".join(f"{wording.source(source, say.language)} {day}" for source, day in oldest.items())
