"""Fitting the bonuses in the terms to the published top rate, which tells how they combine."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import chain, takewhile

from triage.importing.terms.bonus_ranges import WHOLE, Fields, narrow
from triage.importing.terms.bonuses import EXCLUSIVE, Block, Bonuses, bonus_fields, read_bonuses
from triage.importing.terms.clauses import RATE, Clause, clauses, rates_in
from triage.importing.terms.dates import ENDED
from triage.importing.terms.draft import EXCEED, INCLUDES, Draft, peak, top_range
from triage.importing.terms.phrases import about_interest, facts_in, is_plain, ranges
from triage.importing.terms.tiers import is_unconditional

_INCLUDED = (
    r"우대[가-힣]{0,6}(?<!미)(?:포함|반영|더한|합산[한된])(?!되지|하지|안|전)"
    r"|우대조건[을를]?(?:모두)?충족|최고(?:금리|이율)기준|(?:회원|직원|고객)(?:전용|대상)(?:금리|이율)"
    r"|^[^₩]*기본(?:금리|이율)만|(?:달성|신청|참여)(?:시|하면|한경우)에?만?우대"
)
_ONLY_IF = r"(?:고객|회원)기준|없으면|충족|필수|실적이?없|고객에[게한]|(?:경우|시)[^수]*우대(?:금리|이[율자])"
_HINTS_AT_MORE = r"우대|최고(?:금리|이율)|기간(?:별|에따)|(?:일|개월)이상"
_WITH_BASE = r"기본[가-힣]{0,4}(?<!미)포함|(?:시|경우|고객)연[\d.]+%(?:로|를)?적용"
_NONE = r"[•※-]*(?:[가-힣]{0,8}없음|無|[x-])?\.?"


def fit_bonuses(draft: Draft, texts: list[list[str]], explained: list[Clause]) -> None:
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
        _infer_tiers(draft)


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
            ranged = [
                item | {"rate": item["rate"] - base} if item["rate"] > base else item for item in ranged
            ]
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
    items = found.items if full else []
    if 0 < full < len(stated):  # The next tier has less than all of them in it.
        key = "up_to" if draft.fields.get("tiering") == "marginal" else "max_balance"
        for item in items:
            narrow(item, {key: stated[full - 1]["up_to"]})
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


def _infer_tiers(draft: Draft) -> None:
    """With no tiers and no conditions, the top rate is for its published range and the base for the rest."""
    listing, allowed = draft.listing, top_range(draft.listing)
    is_silent = any(listing.bonuses) and "%" not in listing.rates + listing.notes and not draft.doubts
    if is_silent and allowed and allowed.up_to and draft.tier_rates == [listing.base] != [listing.top]:
        tiers = [{"up_to": allowed.up_to, "rate": listing.top}, {"rate": listing.base}]
        draft.fields |= {"tiers": tiers, "tiering": "unstated"}
        draft.doubts["the tiers are inferred from the headline rates"] = "tiers_missing"
