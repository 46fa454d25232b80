"""From a published listing to a product, checked against its published base and top rates."""

import re
from datetime import date
from decimal import Decimal
from itertools import chain
from typing import Any

from triage.importing.listing import NAVER, Listing
from triage.importing.terms.access import read_access
from triage.importing.terms.clauses import Clause, clauses
from triage.importing.terms.closures import heed_closures
from triage.importing.terms.deposits import read_deposit_limits
from triage.importing.terms.draft import Draft, peak, top_range
from triage.importing.terms.expiry import heed_expiry
from triage.importing.terms.fitting import fit_bonuses
from triage.importing.terms.phrases import lines
from triage.importing.terms.tiers import find_table, is_only_for_some, is_unconditional, read_tiers
from triage.importing.terms.top_range import keep_to_top_range
from triage.importing.terms.unexplained import heed_unexplained
from triage.savings.catalog import Product, terms_hash
from triage.savings.facts import institution, kind

MAX_TERMS = 10_000  # Characters.
MAX_RATES = 30
MAX_SUMS = 100
_GAPS = "the tiers leave gaps or overlap"
_PAYOUTS = {  # The least frequent first: it earns least.
    "end": r"만기|해지시",
    "yearly": r"(?<!반)[연년](?:1회|지급)|매년",
    "half_yearly": r"반기|[연년]2회",
    "quarterly": r"분기|[연년]4회",
    "monthly": r"월지급|매월|월1회|월복리",
    "daily": r"매일|일지급|일복리",
}


def read_product(listing: Listing, as_of: date) -> Product:
    draft = Draft(listing, _headline(listing, as_of))
    texts = [listing.rates, *listing.bonuses, listing.notes]
    size = sum(map(len, [*texts, listing.who, listing.limit, listing.channels, listing.top_range]))
    if size > MAX_TERMS or "".join(texts).count("%") > MAX_RATES or _count_sums(listing, texts) > MAX_SUMS:
        draft.flatten("the terms are too long to read", listing.base)
        return draft.product(restricted_to="other")
    read_access(draft)
    unread = read_deposit_limits(draft)
    # A product named 급여통장 or 페이통장 doesn't thereby ask for a salary or a pay app.
    name = "".join(lines(listing.name))
    blocks = [[x.replace(name, "통장") if len(name) > 3 else x for x in lines(text)] for text in texts]
    explained = _read_tiers(draft, blocks)
    fit_bonuses(draft, blocks, explained)
    # The base rate may be that of balances which the product doesn't take.
    base, starts = listing.base, [row.balance.over or 0 for row in explained if row.balance]
    limited = "max_balance" in draft.fields or any(0 < won <= draft.fields["min_balance"] for won in starts)
    if min(draft.tier_rates) > base and not limited:
        draft.flatten("every tier is above the published base rate, so they may include bonuses", base)
    keep_to_top_range(draft, blocks)
    heed_unexplained(draft, blocks, explained)
    heed_expiry(draft)
    _note_the_rest(draft, "|".join(chain(*blocks)))
    heed_closures(draft)
    for cell in unread:
        draft.close_as_unread(cell)
    return draft.product()


def _count_sums(listing: Listing, texts: list[str]) -> int:
    return sum(line.count("₩") for text in (*texts, listing.limit, listing.who) for line in lines(text))


def _note_the_rest(draft: Draft, text: str) -> None:
    product = draft.product()
    if any(product.max_balance == bonus.up_to for bonus in product.bonuses) and draft.listing.source != NAVER:
        draft.fields.pop("max_balance", None)  # Here 최고한도 was the bonus's limit, not the deposit's.
    if re.search(r"이내[에의]?(?:중도)?해지[^|]*(?:금리|이율)적용", text):
        draft.fields["caveats"].append("early_closure")
    if any(kind(fact) == "other" for bonus in product.bonuses for fact in bonus.needs):
        draft.doubts["a bonus has a condition of no known kind"] = None
    if product.tiering == "unstated" and not draft.doubts:
        draft.doubts["the terms don't say whether a tier covers its slice or the whole balance"] = None
    if (reached := peak(product)) < draft.listing.top and not draft.listing.has_terms:
        reason = "the list gives no tiers or conditions, so only the base rate is counted"
        draft.doubts[reason] = "tiers_missing"
    elif reached < draft.listing.top:
        reason = f"the rules reach {reached.normalize():f}%, not the published top rate"
        draft.doubts[reason] = None if draft.doubts else "not_modelled"


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.casefold().replace("+", " plus")))


def _headline(listing: Listing, as_of: date) -> dict[str, Any]:
    payout, allowed = _payout(listing.payout[:100]), top_range(listing)
    terms = *listing.bonuses, listing.rates, listing.notes, listing.who, listing.limit, *listing.unread
    return {
        "id": slug(f"{institution(listing.bank)} {listing.name}")[:100] or "product",
        "bank": listing.bank,
        "name": listing.name,
        "source": listing.source,
        "as_of": as_of,
        "changed_on": listing.changed_on,
        "base_rate": listing.base,
        "top_rate": listing.top,
        "top_over": (allowed and allowed.over) or 0,
        "top_up_to": allowed and allowed.up_to,
        "payout": payout or "quarterly",
        "caveats": [] if payout else ["payout_unstated"],
        "terms_hash": terms_hash(*terms) if listing.has_terms else None,
    }


def _payout(text: str) -> str | None:
    """수시지급 is paid on request, so it names no cycle."""
    text = "".join(lines(text))
    return next((payout for payout, words in _PAYOUTS.items() if re.search(words, text)), None)


def _read_tiers(draft: Draft, texts: list[list[str]]) -> list[Clause]:
    """Take the first table of tiers, and return the clauses that are thereby explained."""
    base, top, every_line = draft.listing.base, draft.listing.top, list(chain(*texts))
    stated = [clause for clause in clauses(texts[0]) if is_unconditional(clause)]
    stated = [c for c in stated if not (c.text.startswith((",", "/")) and is_only_for_some(c.heading))]
    tables = (find_table(block, base, among_conditions=number > 0) for number, block in enumerate(texts))
    rows = next(filter(None, tables), [])
    if not rows or all(row.rate == base < top for row in rows):
        draft.fields["tiers"] = [{"rate": min([base, *(clause.rate for clause in stated)])}]
        return [clause for clause in stated if [clause] != rows]  # One row alone says where a bonus stops.
    rates = [row.rate for row in rows]
    rest = Decimal(0) if min(rates) <= base <= max(rates) else base
    limits = draft.fields.get("min_balance", 0), draft.fields.get("max_balance")
    fields, complete = read_tiers(rows, every_line + draft.asides, rest, *limits)
    draft.fields |= fields
    if max(draft.tier_rates) > top:
        draft.flatten("a tier is above the published top rate", min(base, *draft.tier_rates))
    elif not complete and not (rest and (base > max(rates) or "기본" in "".join(every_line))):
        draft.doubts[_GAPS] = "tiers_missing"
    return rows + stated
