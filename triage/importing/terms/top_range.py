"""How far the top rate reaches, where a bonus or a flat rate states no range of its own."""

import re
from decimal import Decimal
from itertools import chain

from triage.importing.terms.bonus_ranges import balance_ranges
from triage.importing.terms.clauses import clauses, rates_in
from triage.importing.terms.draft import INCLUDES, Draft, top_range
from triage.importing.terms.phrases import ACTIVITY, ALL_BONUSES, DENIED, EVERY_TIER, Range, facts_in

_SOME_TIERS = rf"구간(?!별|에따)|한도내|이하분에?[만한]|(?:초과분|초과금액).*(?:{DENIED})"


def keep_to_top_range(draft: Draft, texts: list[list[str]]) -> None:
    """What has no range of its own gets the one published for the top rate."""
    every_line = list(chain(*texts))
    if len(draft.tier_rates) > 1 and any(map(_is_for_some_tiers, every_line)):
        bounded = [item for item in draft.bonuses if item["up_to"] or item["max_balance"]]
        draft.replace_bonuses(
            bounded, "a bonus is for some tiers only, so it is not counted", "bonus_range_unclear"
        )
    allowed, product = top_range(draft.listing) or _quoted_range(draft, texts), draft.product()
    if not allowed or (allowed.up_to or 0) >= (product.max_balance or 10**16):
        return
    key, bound = ("up_to", allowed.up_to) if allowed.up_to else ("min_balance", (allowed.over or 0) + 1)
    if bound <= product.min_balance:
        return
    if not covers_every_tier(draft, every_line):
        items, spread = draft.bonuses, _spread_sizes(texts) if len(draft.tier_rates) > 1 else set()
        for item in items:
            if not (item[key] or item["max_balance"] or item["rate"] in spread):
                item[key] = bound
        reason = "a bonus has no stated range, so the top rate's is used"
        draft.replace_bonuses(items, reason, "bonus_range_unclear")
    if draft.tier_rates == [draft.listing.top]:
        low, high = (draft.listing.top, Decimal(0)) if allowed.up_to else (Decimal(0), draft.listing.top)
        tiers = [{"up_to": allowed.up_to or allowed.over, "rate": low}, {"rate": high}]
        draft.fields |= {"tiers": tiers, "tiering": "unstated"}
        draft.doubts["no rate is stated outside the published range, so none is counted"] = "tiers_missing"
    elif allowed.up_to and any(
        t.rate == product.top_rate and (t.up_to or 10**16) > bound + 1 for t in product.tiers
    ):
        draft.flatten("the tiers pay the top rate beyond its published range", min(draft.tier_rates))


def _spread_sizes(texts: list[list[str]]) -> set[Decimal]:
    """The sizes of the bonuses that are each said to cover every tier."""
    offers = [c for block in texts for c in clauses(block) if c.facts or c.role == "bonus"]
    promise = rf"^(?!.*(?:₩\d+(?!\d|이상)|기본)).*(?:{EVERY_TIER})"
    return {c.rate for c in offers} - {c.rate for c in offers if not _says(promise, c.text)}


def _says(promise: str, line: str) -> bool:
    line = re.sub(f"(?:{ACTIVITY}|가입)(?:금액|실적)", "", line)
    return bool(re.search(f"(?:{promise})(?!.*(?:미적용|않|아[니닌님닙]))", line))


def _quoted_range(draft: Draft, texts: list[list[str]]) -> Range | None:
    """The range beside the top rate in the terms, if it takes a bonus to get there."""
    top = draft.listing.top
    spans = []
    for block in texts:
        for clause in (clause for clause in clauses(block) if clause.rate == top):
            spans += [clause.balance] if clause.balance else balance_ranges(block[clause.line])[:1]
    is_taken = any(item["over"] or item["up_to"] for item in draft.bonuses)
    is_bounded = spans and all(span.up_to for span in spans) and max(draft.tier_rates) < top and not is_taken
    return max(spans, key=lambda span: span.up_to or 0) if is_bounded else None


def covers_every_tier(draft: Draft, every_line: list[str]) -> bool:
    """Whether the terms say so, or give each tier's rate with the bonuses as well as without."""
    totals = {rate + draft.listing.top - max(draft.tier_rates) for rate in draft.tier_rates}
    quoted = len(totals) > 1 and totals <= rates_in(every_line) - set(draft.tier_rates)
    subject = "우대|%p" if len(draft.offered) == 1 else ALL_BONUSES
    promise = (
        rf"(?:{subject})(?:(?!기본)[^₩]){{0,40}}(?:{EVERY_TIER})"
        rf"|^[•※]*(?:{EVERY_TIER})[^₩%,]{{0,10}}우대(?:금리|이율)?[를을이가]?(?:더|가산|적용|제공|추가)"
    )
    said = any(_says(promise, line) for line in every_line)
    return INCLUDES in draft.doubts or quoted or (said and len(totals) > 1)


def _is_for_some_tiers(line: str) -> bool:
    """Whether it gives a bonus to tiers that it names without their sums."""
    is_a_bonus = re.search("우대|%p", line) or ("%" in line and facts_in(line))
    return bool(is_a_bonus and re.search(_SOME_TIERS, line) and not re.search(f"₩|비과세|{EVERY_TIER}", line))
