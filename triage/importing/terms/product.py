"""From a published listing to a product, checked against its published base and top rates."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import chain, takewhile
from typing import Any

from triage.importing.listing import NAVER, Listing
from triage.importing.terms.access import read_access
from triage.importing.terms.bonuses import EXCLUSIVE, Block, Bonuses, bonus_fields, read_bonuses
from triage.importing.terms.clauses import RATE, Clause, clauses, rates_in
from triage.importing.terms.closures import heed_closures
from triage.importing.terms.dates import ENDED
from triage.importing.terms.deposits import read_deposit_limits
from triage.importing.terms.draft import EXCEED, INCLUDES, Draft, peak, top_range
from triage.importing.terms.expiry import heed_expiry
from triage.importing.terms.leftovers import heed_leftovers
from triage.importing.terms.limits import WHOLE, Fields, narrow
from triage.importing.terms.phrases import about_interest, facts_in, is_plain, lines, ranges
from triage.importing.terms.reach import keep_to_top_range
from triage.importing.terms.tiers import find_table, is_only_for_some, is_unconditional, read_tiers
from triage.savings.catalog import Product, terms_hash
from triage.savings.facts import institution, kind

MAX_TERMS = 10_000  # Characters.
MAX_RATES = 30
MAX_SUMS = 100
_INCLUDED = (
    r"우대[가-힣]{0,6}(?<!미)(?:포함|반영|더한|합산[한된])(?!되지|하지|안|전)"
    r"|우대조건[을를]?(?:모두)?충족|최고(?:금리|이율)기준|(?:회원|직원|고객)(?:전용|대상)(?:금리|이율)"
    r"|^[^₩]*기본(?:금리|이율)만|(?:달성|신청|참여)(?:시|하면|한경우)에?만?우대"
)
_ONLY_IF = r"(?:고객|회원)기준|없으면|충족|필수|실적이?없|고객에[게한]|(?:경우|시)[^수]*우대(?:금리|이[율자])"
_HINTS_AT_MORE = r"우대|최고(?:금리|이율)|기간(?:별|에따)|(?:일|개월)이상"
_WITH_BASE = r"기본[가-힣]{0,4}(?<!미)포함|(?:시|경우|고객)연[\d.]+%(?:로|를)?적용"
_GAPS = "the tiers leave gaps or overlap"
_NONE = r"[•※-]*(?:[가-힣]{0,8}없음|無|[x-])?\.?"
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
    _read_bonuses(draft, blocks, explained)
    # The base rate may be that of balances which the product doesn't take.
    base, starts = listing.base, [row.balance.over or 0 for row in explained if row.balance]
    limited = "max_balance" in draft.fields or any(0 < won <= draft.fields["min_balance"] for won in starts)
    if min(draft.tier_rates) > base and not limited:
        draft.flatten("every tier is above the published base rate, so they may include bonuses", base)
    keep_to_top_range(draft, blocks)
    heed_leftovers(draft, blocks, explained)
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


def _read_bonuses(draft: Draft, texts: list[list[str]], explained: list[Clause]) -> None:
    rates, *conditions, notes = (_block(block, explained, draft.tier_rates) for block in texts)
    # The other fields tend to repeat the conditions, so they count only where those give no size.
    extra = [] if any(b.offers for b in conditions) else [b for b in (rates, notes) if b.offers][:1]
    others = [line for block in (rates, notes) if block not in extra for line in block.lines]
    sizes = {offer.rate for block in conditions + extra for offer in block.offers}
    found = read_bonuses(conditions + extra, [line for line in others if not _is_another_event(line, sizes)])
    draft.offered = found.items
    if found.items:
        _choose_reading(draft, found, list(chain(*texts)))
        return
    said = [line for block in conditions for line in block.lines if not re.fullmatch(_NONE, line)]
    hints = any(map(_hints_at_a_condition, others))
    if any(map(_is_a_condition, said)) or (hints and max(draft.tier_rates) == draft.listing.top):
        _read_unsized(draft, said, others)
    elif not said and not any(re.search(_HINTS_AT_MORE, line) or facts_in(line) for line in others):
        _read_top_range(draft)


def _is_another_event(line: str, sizes: set[Decimal]) -> bool:
    quoted = rates_in([line])
    return bool(re.search("이벤트|특별", line) and quoted and not quoted & {*sizes, sum(sizes)})


def _hints_at_a_condition(line: str) -> bool:
    line = about_interest(line)
    beside_a_rate = any(facts_in(part) and re.search("금리|이율", part) for part in line.split(","))
    hints = beside_a_rate or re.search(_INCLUDED, line) or (facts_in(line) and re.search(_ONLY_IF, line))
    return bool(hints) and not re.search("조건없이|여부와", line)


def _is_a_condition(line: str) -> bool:
    if re.search("수수료|조건없|^[•※]*해당(?:사항)?없", line):
        return False
    if is_plain(line):
        return "우대" in line and any(found.over for found in ranges(line))
    return bool(facts_in(line) or re.search(r"충족|경우|고객|실적|\d[회건]이상", line))


def _block(block: list[str], explained: list[Clause], tier_rates: list[Decimal]) -> Block:
    found = list(clauses(block))
    sizes = {clause.line: clause.rate for clause in found if clause.role == "bonus"}
    result = Block(block.copy(), [])
    for clause in found:
        line, is_sum = result.lines[clause.line], clause.line in sizes and clause.role != "bonus"
        if clause in explained and not re.search("우대(?!.{0,2}미)", clause.text):
            # A tier's bounds aren't a bonus's.
            result.lines[clause.line] = line.replace(clause.text, "")
        elif _repeats_a_tier(clause, tier_rates) and not is_sum:
            as_words = re.sub(f"연?{RATE}", "기본금리", clause.text)
            result.lines[clause.line] = line.replace(clause.text, as_words)
        elif is_sum and (clause.role == "total" or (sizes[clause.line] == clause.rate and not clause.facts)):
            continue
        elif clause not in explained and clause.role != "base" and 0 < clause.rate <= 30:
            if re.search(ENDED, clause.text):  # Its dates and limits are not the other bonuses'.
                result.lines[clause.line] = line.replace(clause.text, "")
            elif not re.search(r"(?:미충족|미달|실적이?없).*%", clause.text):
                result.offers.append(clause)
    return result


def _repeats_a_tier(clause: Clause, tier_rates: list[Decimal]) -> bool:
    if not is_unconditional(clause) or clause.rate not in tier_rates or "우대" in clause.heading:
        return False
    if clause.balance:
        return not clause.text.startswith("시", clause.balance.end) or bool(re.search(WHOLE, clause.text))
    return not (clause.facts or facts_in(clause.heading))


def _choose_reading(draft: Draft, found: Bonuses, every_line: list[str]) -> None:
    top, stated = draft.listing.top, bonus_fields(found.items, found.cap, found)
    reached, base = peak(draft.product(**stated)), draft.tier_rates[0]
    for items, cap in _readings(found, base) if max(draft.tier_rates) < top != reached else ():
        # The top rate may still count an event that is over.
        undated = [{k: v for k, v in item.items() if not isinstance(v, date)} for item in items]
        if peak(draft.product(**bonus_fields(undated, cap, found))) == top:
            draft.fields |= bonus_fields(items, cap, found)
            is_stated = cap != found.cap or any(map(re.compile(EXCLUSIVE).search, every_line))
            if is_stated and peak(draft.product()) > reached:
                draft.doubts["the top rate needs bonuses that seem not to add up"] = "bonus_terms_unclear"
            return
    if reached == top:
        draft.fields |= stated
    elif reached < top:  # Something was missed, and it may be a limit.
        ranged = [item for item in found.items if item.get("up_to") or draft.states_range]
        if any(re.search(_WITH_BASE, line) and not re.search("최[고대]", line) for line in every_line):
            ranged = [item | {"rate": item["rate"] - base * (item["rate"] > base)} for item in ranged]
        draft.fields |= bonus_fields(ranged, found.cap, found)
    elif max(draft.tier_rates) == top > draft.listing.base and reached not in rates_in(every_line):
        _take_out_of_tiers(draft, found, reached - top)
    else:
        draft.doubts[EXCEED] = "bonus_terms_unclear"


def _take_out_of_tiers(draft: Draft, found: Bonuses, size: Decimal) -> None:
    """Tiers that reach the top rate by themselves are taken as what is paid with every condition met."""
    stated, base = draft.fields["tiers"], draft.listing.base
    bare = [tier | {"rate": max(tier["rate"] - size, min(tier["rate"], base))} for tier in stated]
    gaps = [tier["rate"] - low["rate"] for tier, low in zip(stated, bare, strict=True)]
    full = len(list(takewhile(lambda gap: gap == size, gaps)))
    items, is_marginal = found.items if full else [], draft.fields.get("tiering") == "marginal"
    if 0 < full < len(stated):  # The next tier has less than all of them in it.
        bound, first = stated[full - 1]["up_to"], items[0]
        for item in items:
            narrow(item, {"up_to" if is_marginal else "max_balance": bound})
        if is_marginal and all(item.get("needs") or item.get("any_of") for item in items):
            facts = [fact for item in items for fact in (*item.get("needs", ()), *item.get("any_of", ()))]
            rest = {"rate": gaps[full], "over": bound, "up_to": stated[full]["up_to"], "group": None}
            items = [*items, first | rest | {"needs": list(dict.fromkeys(facts)), "any_of": []}]
    draft.fields |= {"tiers": bare} | bonus_fields(items, found.cap, found)
    if len(set(draft.tier_rates)) == 1:
        draft.fields |= {"tiers": bare[-1:], "tiering": "marginal"}
    draft.doubts[INCLUDES] = "bonus_terms_unclear"


def _readings(found: Bonuses, base: Decimal) -> Iterator[tuple[list[Fields], Decimal | None]]:
    """The ways in which banks quote bonuses, the plainest first. The published top rate tells them apart."""
    items, cap = found.items, found.cap
    largest = max(items, key=lambda item: item["rate"])
    ladder = [item for item in items if item is largest or item.get("group", 0) == largest.get("group")]
    yield items, cap
    yield items, None
    yield [item | {"group": None} for item in items], cap
    # The largest may be a total that went unrecognised, and then its limit holds for the rest.
    limit = {key: largest[key] for key in ("up_to", "max_balance") if largest.get(key)}
    is_named = largest.get("any_of") or set(largest.get("needs", ())) - {"other"}
    yield (
        [(item if is_named or item.get("over") else limit | item) | {"group": "either"} for item in items],
        cap,
    )
    yield [item | {"rate": item["rate"] - base} if item in ladder else item for item in items], None
    if largest["rate"] in (rest := sum(i["rate"] for i in items if i is not largest), rest + base):
        parts = [item.copy() for item in items if item is not largest]
        for part in parts:
            narrow(part, largest)
        yield parts, None
    yield [item | {"group": "either", "rate": item["rate"] - base} for item in items], None


def _read_unsized(draft: Draft, conditions: list[str], notes: list[str]) -> None:
    """Conditions with no size earn the published top rate together, but only on a range that is stated."""
    listing, included = draft.listing, max(draft.tier_rates) == draft.listing.top
    if not (size := listing.top - (listing.base if included else max(draft.tier_rates))):
        return
    offers = [Clause("", size, "most", -1, "", None)]
    if len(conditions) == 1 and is_plain(conditions[0]):  # Only a balance is asked for.
        offers = list(clauses([f"{conditions[0]}:{size}%p"]))
    found = read_bonuses([Block(conditions, offers)], notes)
    if included:
        _take_out_of_tiers(draft, found, size)
    elif draft.states_range or all(item.get("up_to") for item in found.items):
        draft.fields |= bonus_fields(found.items, None, found)
    draft.doubts["a bonus has no stated size"] = "bonus_size_unstated"


def _read_top_range(draft: Draft) -> None:
    """With no tiers and no conditions, the top rate is for its published range and the base for the rest."""
    listing, allowed = draft.listing, top_range(draft.listing)
    is_silent = any(listing.bonuses) and "%" not in listing.rates + listing.notes and not draft.doubts
    if is_silent and allowed and allowed.up_to and draft.tier_rates == [listing.base] != [listing.top]:
        tiers = [{"up_to": allowed.up_to, "rate": listing.top}, {"rate": listing.base}]
        draft.fields |= {"tiers": tiers, "tiering": "unstated"}
        draft.doubts["the tiers are inferred from the headline rates"] = "tiers_missing"
