"""An LLM may state only known figures, but it could still give one product the rate of another."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations, groupby

from triage.desks.parking.reader.names import Name, find_names
from triage.language.amounts import find_rates
from triage.language.text import normalize
from triage.savings import Catalog, Product

_TAX_RATES = (Decimal("15.4"), Decimal(14))
_MOST_BONUSES_ADDED = 10
_POINTS = re.compile(r"\s?(?:p\b|p[가-힣]|포인트|points?\b|percentage)")
_ANOTHER_SUBJECT = re.compile(
    r"정기\s?예금|적금|대출|마통|마이너스|cma|기준\s?금리|(?:지금|현재|기존)\s?(?:통장|금리|계좌)|세율|소득세"
    r"|(?:fixed|time|term) deposit|loan|overdraft|(?:present|current) (?:account|rate)|policy rate|income tax"
)

Told = Mapping[str, Sequence[float]]
"""Further rates that are true of a product for this saver, such as the average over a balance."""


def objection(sentence: str, earlier: str, catalog: Catalog, told: Told) -> str | None:
    text = _plain(sentence)
    rates = list(_product_rates(text))
    if not rates:
        return None
    names = find_names(text, catalog)
    pairs = _paired(names, rates) if names else ((_last_named(earlier, catalog), rate) for _, rate in rates)
    for meant, rate in pairs:
        products = [product for product in catalog.products if any(_means(name, product) for name in meant)]
        if products and not any(_is_rate_of(rate, product, told) for product in products):
            return f"{rate}% is not a rate of {products[0].bank} {products[0].name}; look_up gives its rates"
        if names and meant and not products:
            return f"that product is not in the catalog, so {rate}% can't be said of it"
    return None


def _plain(text: str) -> str:
    return normalize(re.sub(r"[*`_]", "", text))


def _product_rates(text: str) -> Iterator[tuple[int, Decimal]]:
    """Not differences, taxes, or rates that stand right beside something that is no parking account."""
    since = 0
    for rate in find_rates(text):
        is_difference = _POINTS.match(text, rate.end) or re.search(
            r"(?:p|포인트|points?)$", text[rate.start : rate.end]
        )
        nearby = text[max(since, rate.start - 16) : rate.start]
        after = re.match(r"\S{0,3}\s?", text[rate.end :])
        is_another = _ANOTHER_SUBJECT.search(nearby) or _ANOTHER_SUBJECT.match(
            text, rate.end + len(after[0] if after else "")
        )
        if not (is_difference or is_another or rate.value in _TAX_RATES):
            yield rate.start, rate.value
        since = rate.end


def _paired(names: list[Name], rates: list[tuple[int, Decimal]]) -> Iterator[tuple[list[Name], Decimal]]:
    """Each rate with the names that it may be said of: those before it, or in "5% at A, 1% at B", after."""
    found = sorted([*((name.start, name) for name in names), *rates], key=lambda each: each[0])
    runs = [
        [item for _, item in run] for _, run in groupby(found, key=lambda each: isinstance(each[1], Name))
    ]
    rates_lead = not isinstance(runs[0][0], Name) and isinstance(runs[-1][0], Name)
    for place, run in enumerate(runs):
        values = [item for item in run if isinstance(item, Decimal)]
        if not values:
            continue
        beside = runs[place + 1] if rates_lead or place == 0 else runs[place - 1]
        named = [item for item in beside if isinstance(item, Name)]
        if len(named) == len(values):  # "A and B pay 1% and 2%."
            yield from (([name], value) for name, value in zip(named, values, strict=True))
        else:
            yield from ((named, value) for value in values)


def _last_named(earlier: str, catalog: Catalog) -> list[Name]:
    """A sentence with no name goes on about the products last named in its paragraph."""
    paragraph = earlier.rsplit("\n\n", 1)[-1]
    for sentence in reversed(re.split(r"(?<=[.!?])\s|\n", paragraph)):
        if names := find_names(_plain(sentence), catalog):
            return names
    return []


def _means(name: Name, product: Product) -> bool:
    return product.id in name.products if name.products else product.institution in name.banks


def _is_rate_of(said: Decimal, product: Product, told: Told) -> bool:
    known = {*_published(product), *(Decimal(str(rate)) for rate in told.get(product.id, ()))}
    # A rate may be rounded or cut to the decimals shown, but never to a whole number.
    step = min(Decimal(10) ** int(said.as_tuple().exponent), Decimal("0.1"))
    if said == said.to_integral_value():
        step = Decimal("0.01")
    return any(said - step / 2 <= rate < said + step for rate in known)


def _published(product: Product) -> Iterable[Decimal]:
    bonuses = [bonus.rate for bonus in product.bonuses][:_MOST_BONUSES_ADDED]
    added = {
        sum(some, Decimal(0)) for count in range(len(bonuses) + 1) for some in combinations(bonuses, count)
    }
    if product.bonus_cap is not None:
        added = {min(each, product.bonus_cap) for each in added}
    totals = {tier.rate + extra for tier in product.tiers for extra in added}
    highest = product.top_rate or max(totals)
    return {*(total for total in totals if total <= highest), *added, *bonuses, highest} - {Decimal(0)}
