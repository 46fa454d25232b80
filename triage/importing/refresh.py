"""Merging newly published lists into a catalog, without losing reviewed rules or keeping old rates."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import chain, count
from typing import Any, Literal

from triage.errors import InvalidInput, Unavailable
from triage.importing.listing import ENTERED, OWN_PAGE, Listing
from triage.importing.matching import Key, key_of, match
from triage.importing.terms.closures import OFF_SALE
from triage.importing.terms.draft import UNREAD, peak, top_range
from triage.importing.terms.product import read_product
from triage.savings.catalog import Catalog, Product
from triage.savings.rates import bands_at, schedule, slices
from triage.savings.wording import percent

Outcome = Literal["new", "changed", "gone", "unchanged", "older", "repeated"]
WhenGone = Literal["suspend", "keep", "drop"]

_MISSING = "no longer in the published list"
_SUSPENDED = f"{_MISSING}, so closed to plans"
_OWN_PAGES = {OWN_PAGE, *ENTERED.values()}
KEPT = "kept as it was"
_ACCESS = {"restricted_to", "requires", "needs_parent", "min_balance", "max_balance"}
_PUBLISHED = {"bank", "name", "source", "as_of", "changed_on", "base_rate", "top_rate"}
_NEVER_PUBLISHED = {"bank_en", "pocket", "exclusion_group", "channel"}


@dataclass(frozen=True)
class Change:
    outcome: Outcome
    product: Product
    detail: str = ""


@dataclass(frozen=True)
class Refresh:
    catalog: Catalog
    changes: list[Change]


def refresh(
    catalog: Catalog | None, listings: list[Listing], as_of: date, gone: WhenGone = "suspend"
) -> Refresh:
    before = [product.as_read() for product in catalog.products] if catalog else []
    products = {product.id: product for product in before}
    distinct, repeats = _distinct(listings)
    matches = match(before, distinct)
    groups = {product.institution: product.exclusion_group for product in before if product.exclusion_group}
    changes = []
    for key, listing in distinct.items():
        new = read_product(listing, as_of)
        if new.exclusion_group in groups:
            new = revise(new, exclusion_group=groups[new.exclusion_group])
        if key in matches:
            change = _update(matches[key], new, listing)
        else:
            change = Change("new", revise(new, id=_free_id(new.id, products)))
        products[change.product.id] = change.product
        changes += [change, *(Change("repeated", change.product, detail) for detail in repeats[key])]
    for product in _missing(before, changes, listings, as_of):
        if gone == "drop":
            del products[product.id]
        elif gone == "suspend":
            products[product.id] = _suspended(relisted(product))
        detail = {"drop": "removed", "suspend": "kept, but left out of plans", "keep": KEPT}[gone]
        changes.append(Change("gone", product, detail))
    return Refresh(Catalog(products=tuple(products.values())), changes)


def refuse_future_dates(listings: list[Listing], as_of: date, today: date) -> None:
    """A date that has not come yet would make every later list look older."""
    if as_of > today:
        raise InvalidInput(f"--as-of {as_of} is after today, {today}; give the day the lists were saved")
    for listing in listings:
        if listing.changed_on and listing.changed_on > today:
            raise InvalidInput(
                f"{listing.bank} {listing.name} is dated {listing.changed_on}, after today, {today}; "
                "correct the date in the list"
            )


def refuse_mass_withdrawal(before: Catalog, result: Refresh) -> None:
    """A reply that nobody has looked at, and that lacks a quarter of its list, is more likely partial."""
    listed = [product for product in before.products if not _reasons(product, _MISSING)]
    gone = {change.product.id for change in result.changes if change.outcome == "gone"}
    sizes = Counter(product.source for product in listed)
    for source, lost in Counter(product.source for product in listed if product.id in gone).items():
        if source in ENTERED and lost > max(sizes[source] / 4, 1):
            raise Unavailable(
                f"{source}: the reply lacks {lost} of the catalog's {sizes[source]} products, so it may be "
                "partial. The catalog is unchanged; if the reply is right, pass it to `triage catalog import`"
            )


def warnings(result: Refresh, listings: list[Listing], as_of: date) -> list[str]:
    latest = max(listing.changed_on or date.min for listing in listings)
    found = []
    outcomes = [change.outcome for change in result.changes if change.detail != KEPT]
    if "older" in outcomes:
        found.append("the list is older than the catalog, so its new products may have old rates")
    if outcomes.count("gone") > len(listings):
        found.append("more products are gone than listed; if the list is only a part, pass --gone keep")
    return found + ([f"the list has an entry of {latest}, after --as-of {as_of}"] if latest > as_of else [])


def revise(product: Product, **changes: Any) -> Product:
    return Product.model_validate(product.as_read().model_dump() | changes)


def _reasons(product: Product, starting: str = "") -> list[str]:
    reasons = product.needs_review.split("; ") if product.needs_review else []
    return [reason for reason in reasons if reason.startswith(starting)]


def _flag(product: Product, *reasons: str, **changes: Any) -> Product:
    return revise(product, needs_review="; ".join(dict.fromkeys([*reasons, *_reasons(product)])), **changes)


def _unflag(product: Product, starting: str, **changes: Any) -> Product:
    rest = [reason for reason in _reasons(product) if not reason.startswith(starting)]
    return revise(
        product, needs_review="; ".join(rest) or None, capped=product.capped and bool(rest), **changes
    )


def _suspended(product: Product) -> Product:
    """A partial list looks like a withdrawal, so this keeps the rules and can be undone."""
    if product.restricted_to:
        return _flag(product, _MISSING)
    return _flag(product, _SUSPENDED, restricted_to="other")


def relisted(product: Product) -> Product:
    if _reasons(product, _SUSPENDED):
        return _unflag(product, _MISSING, restricted_to=None)
    return _unflag(product, _MISSING) if _reasons(product, _MISSING) else product


def _free_id(wanted: str, taken: dict[str, Product]) -> str:
    return next(name for name in chain([wanted], (f"{wanted}-{n}" for n in count(2))) if name not in taken)


def _distinct(listings: list[Listing]) -> tuple[dict[Key, Listing], dict[Key, list[str]]]:
    kept: dict[Key, Listing] = {}
    repeats = defaultdict(list)
    for listing in listings:
        first = kept.setdefault(key := key_of(listing), listing)
        if replace(first, payout="") == replace(listing, payout=""):  # One row for each way of paying.
            kept[key] = replace(first, payout=", ".join(dict.fromkeys([first.payout, listing.payout]))[:100])
        else:
            other, kept[key] = _ranked(first, listing)
            repeats[key].append(f"its other entry, at {_headline(other.base, other.top)}, is not used")
    return kept, repeats


def _ranked(a: Listing, b: Listing) -> list[Listing]:
    """The better entry last: the newer, else the one with terms, else the lower."""
    if (a.base, a.top) == (b.base, b.top) and a.has_terms != b.has_terms:
        return [a, b] if b.has_terms else [b, a]
    return sorted([a, b], key=lambda x: (x.changed_on or date.min, x.has_terms, -x.top, -x.base))


def _missing(
    before: Sequence[Product], changes: list[Change], listings: list[Listing], as_of: date
) -> list[Product]:
    """Only the list that a product came from can say that it is gone, and only if that list is current."""
    seen = {change.product.id for change in changes}
    outdated = {change.product.source for change in changes if change.outcome == "older"}
    sources = {listing.source for listing in listings} - outdated
    sources |= {ENTERED[source] for source in sources & ENTERED.keys()}
    return [p for p in before if p.id not in seen and p.source in sources and p.as_of <= as_of]


def _update(old: Product, new: Product, listing: Listing) -> Change:
    if new.as_of < old.as_of or (new.changed_on or date.max) < (old.changed_on or date.min):
        return Change("older", old, "the list's entry is older than the catalog's, so it is not used")
    notes = [f"was {old.bank} {old.name}"] if key_of(old) != key_of(new) else []
    if relisted(old) != old:
        old = relisted(old)
        notes.append("listed again")
    if _reasons(old, OFF_SALE) and not _reasons(new, OFF_SALE) and listing.has_terms:
        old = _unflag(old, OFF_SALE, restricted_to=new.restricted_to)
        notes += [] if new.restricted_to else ["on sale again"]
    says_who_and_how_much = listing.has_terms or listing.limit or listing.who
    if _reasons(old, UNREAD) and not _reasons(new, UNREAD) and says_who_and_how_much:
        old = _unflag(old, UNREAD, restricted_to=new.restricted_to)
        notes.append("its limits can now be read")
    if moved := _movement(old, listing):
        notes.append(moved)
    # Tiers that the operator entered for a list without terms are better than a doubtful reading.
    entered = _was_entered(old) and new.needs_review and not moved
    if listing.has_terms and old.terms_hash != new.terms_hash and not entered:
        product = _reread(old, new, listing)
        notes.append("new terms")
    elif moved:
        product = _lowered(old, _reread(old, new, listing), moved)
    else:
        product = _kept(old, new, listing)
    if (entered or not listing.has_terms) and (limited := _limited(product, new, listing)) != product:
        product = limited
        notes.append("new limits")
    # The last day of a sale passes with no change in the terms.
    if _reasons(new, OFF_SALE) and not old.restricted_to:
        product = _flag(product, OFF_SALE, restricted_to="other")
        notes.append("not on sale")
    if product.payout != old.payout:
        notes.append(f"payout {old.payout} → {product.payout}")
    if product.institution != old.institution:
        product = _flag(_rebanked(product, old), f"taken to be the same bank as {old.bank}", capped=True)
    return Change("changed" if notes else "unchanged", product, "; ".join(notes))


def _rebanked(product: Product, old: Product) -> Product:
    """A fact that names no institution is taken to be of the product's own."""

    def own(facts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(fact.removesuffix(f":{old.institution}") for fact in facts)

    bonuses = [b.model_copy(update={"needs": own(b.needs), "any_of": own(b.any_of)}) for b in product.bonuses]
    return revise(product, requires=own(product.requires), bonuses=bonuses)


def _was_entered(product: Product) -> bool:
    has_rules = len(product.tiers) > 1 or bool(product.bonuses) or product.source in _OWN_PAGES
    return has_rules and product.terms_hash is None and not product.needs_review


def _limited(product: Product, new: Product, listing: Listing) -> Product:
    """Rules that are kept still take any limit that the list adds, on the deposit or on who may open."""
    ceilings = [won for won in (product.max_balance, new.max_balance) if won]
    most = min(ceilings, default=None)
    least = max(product.min_balance, new.min_balance)
    requires = tuple(dict.fromkeys(product.requires + new.requires))
    product = revise(product, min_balance=min(least, most or least), max_balance=most, requires=requires)
    is_stated = listing.who or listing.who_limited or listing.limit or _reasons(new, UNREAD)
    if product.restricted_to or not (new.restricted_to and is_stated):
        return product
    reasons = _reasons(new, UNREAD) or ["the list now limits who may open it, or with how much"]
    return _flag(product, *reasons, restricted_to=new.restricted_to, capped=True)


def _headline(base: Decimal | None, top: Decimal | None) -> str:
    return "–".join("?" if rate is None else percent(rate) for rate in (base, top)) + "%"


def _movement(old: Product, listing: Listing) -> str | None:
    base, top = old.base_rate, peak(old) if old.top_rate is None else old.top_rate
    if top != listing.top or base not in (None, listing.base):
        return f"{_headline(base, top)} → {_headline(listing.base, listing.top)}"
    allowed = top_range(listing)
    if not allowed:
        return None
    outside = allowed.up_to + 2 if allowed.up_to else (allowed.over or 0) - 1
    if max(old.min_balance, 1) <= outside <= (old.max_balance or outside):
        bands = bands_at(schedule(old, old.facts, old.as_of, old.as_of), outside)
        if list(slices(bands, outside))[-1][1].rate == top:
            return f"the top rate is now only for {listing.top_range}"
    return None


def _kept(old: Product, new: Product, listing: Listing) -> Product:
    published = new.model_dump(include=_PUBLISHED, exclude_none=True)
    if old.source in _OWN_PAGES:  # The rules are still those of the bank's page.
        published["source"] = old.source
    if old.needs_review and listing.top_range:
        published |= new.model_dump(include={"top_over", "top_up_to"})
    if "payout_unstated" not in new.caveats:
        published["payout"] = new.payout
    product = revise(old, **published, terms_hash=new.terms_hash or old.terms_hash)
    has_rules = len(old.tiers) > 1 or old.bonuses
    if has_rules and not listing.has_terms and (new.changed_on or date.min) > (old.changed_on or date.max):
        reason = f"the bank changed its entry on {new.changed_on}, but not the headline rates"
        return _flag(product, reason, capped=True)
    return product


def _reread(old: Product, new: Product, listing: Listing) -> Product:
    """The new rules, with what the catalog knew and the list doesn't say."""
    has_new_terms = listing.has_terms and old.terms_hash != new.terms_hash
    kept = _NEVER_PUBLISHED | ({"restricted_to"} if has_new_terms else _ACCESS)
    known = old.model_dump(include=kept, exclude_defaults=True)
    if old.pocket:
        known["needs_parent"] = True
    if "payout_unstated" in new.caveats and "payout_unstated" not in old.caveats:
        known |= {"payout": old.payout, "caveats": [c for c in new.caveats if c != "payout_unstated"]}
    return revise(new, id=old.id, **known)


def _lowered(old: Product, new: Product, moved: str) -> Product:
    """The headline moved and the terms didn't follow, so the old rules can't be trusted."""
    fields: dict[str, Any] = {"caveats": [*new.caveats, "headline_moved"]}
    lowest = min(tier.rate for tier in old.tiers)
    if new.terms_hash is None and lowest < (old.base_rate or 0) and len(new.tiers) == 1:
        # Here the base rate was not the lowest tier, so it may not be now.
        fields["tiers"] = [{"up_to": t.up_to, "rate": min(t.rate, new.tiers[0].rate)} for t in old.tiers]
        fields["tiering"] = old.tiering
    return _flag(new, f"the headline moved ({moved}) and the list gives no new tiers", capped=True, **fields)
