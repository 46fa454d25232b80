"""Which flagged products are worth the operator's time."""

from decimal import Decimal

from triage.importing.terms.draft import UNREAD, peak
from triage.savings.catalog import Catalog, Product
from triage.savings.rates import Band, Regime, Schedule, bonus_days, schedule, yearly_interest

TYPICAL_SUM = 30_000_000


def review_order(catalog: Catalog) -> list[tuple[Product, int]]:
    """Every product as it was read, with the most that its review could add in a year, in won before tax.

    The saver has `TYPICAL_SUM`, meets every condition, and otherwise keeps the money at the best rate that
    the catalog already counts for all of it with no conditions.
    """
    fits = [p for p in catalog.products if p.open_to_all and TYPICAL_SUM in _balances(p, [])]
    earned = [yearly_interest(schedule(p, frozenset(), p.as_of, p.as_of), TYPICAL_SUM) for p in fits]
    elsewhere = max(earned, default=Decimal(0)) / TYPICAL_SUM

    def rank(product: Product) -> tuple[bool, bool, int, int, Decimal]:
        # Among those that can't beat the best rate, the ones that are counted furthest below their own.
        worth, own_worth = _worth(product, elsewhere), _worth(product, Decimal(0))
        top = product.top_rate or peak(product)
        return bool(product.needs_review), _could_enter_a_plan(product), worth, own_worth, top

    ordered = sorted(catalog.products, key=rank, reverse=True)
    return [(product.as_read(), _worth(product, elsewhere)) for product in ordered]


def _could_enter_a_plan(product: Product) -> bool:
    is_closed_by_doubt = product.restricted_to == "other" and UNREAD in (product.needs_review or "")
    return product.open_to_all or is_closed_by_doubt


def _worth(product: Product, elsewhere: Decimal) -> int:
    if not (product.needs_review and _could_enter_a_plan(product)):
        return 0
    counted = _gain(product, _schedules(product), elsewhere) if product.open_to_all else 0
    return max(_gain(product, _at_best(product.as_read()), elsewhere) - counted, 0)


def _at_best(product: Product) -> list[Schedule]:
    """The rules as read, or the top rate on its published range if they fall short of it."""
    top, lowest = product.top_rate, min(tier.rate for tier in product.tiers)
    if top is None or peak(product) >= top or product.top_over >= TYPICAL_SUM:
        return _schedules(product)
    bands = (Band(product.top_up_to, top), Band(None, lowest)) if product.top_up_to else (Band(None, top),)
    return [(Regime(None, bands),)]


def _schedules(product: Product) -> list[Schedule]:
    opened = product.as_of
    days = [opened, *bonus_days(product, product.facts, opened)]
    return [schedule(product, product.facts, opened, day) for day in days]


def _gain(product: Product, schedules: list[Schedule], elsewhere: Decimal) -> int:
    """Over keeping the money elsewhere, with the best part of the typical sum in this product."""
    best = Decimal(0)
    for rates in schedules:
        bounds = [regime.up_to for regime in rates] + [
            band.up_to for regime in rates for band in regime.bands
        ]
        for balance in _balances(product, bounds):
            best = max(best, yearly_interest(rates, balance) - balance * elsewhere)
    return int(best)


def _balances(product: Product, bounds: list[int | None]) -> list[int]:
    most = min(product.max_balance or TYPICAL_SUM, TYPICAL_SUM)
    return [won for won in (*bounds, most) if won and product.min_balance <= won <= most]
