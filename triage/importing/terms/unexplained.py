"""The safety net: a sum, a date or a limiting word that no rule has used lowers the reading."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import chain, pairwise

from triage.importing.terms.bonus_ranges import WHOLE, Fields, limits_of, narrow
from triage.importing.terms.clauses import EXAMPLE, Clause, rates_in
from triage.importing.terms.dates import ENDED, dates_in, with_year
from triage.importing.terms.draft import Draft
from triage.importing.terms.phrases import (
    ACTIVITY,
    BALANCE,
    INTEREST,
    Range,
    about_interest,
    facts_in,
    is_about_balance,
    ranges,
)
from triage.importing.terms.top_range import covers_every_tier
from triage.savings.facts import kind

LEAST_SUM = 100_000  # Smaller sums are fees, gifts and units.
_BOUNDS = ("over", "up_to", "min_balance", "max_balance")
_RATES = rf"{INTEREST}|%"
_BONUS = r"우대|이벤트|특별|보너스|가산|혜택|프로모션|행사"
_DEPOSIT_LIMIT = (
    r"(?:가입|입금|예치|보관|지정|납입|저축|신규)(?:가능|한도|금액)"
    r"|까지(?:입금|예치|보관)|출금|인출|송금"
)
_MOVES_TIERS = rf"^(?=.*(?:{INTEREST})).*(?:한도|까지|초과|넘)|변경|축소|조정"
_UNKNOWN_SHARE = (
    r"(?:잔액|금액)[의중]?(?:절반|일부|\d\d%에)|증가(?:액|분|한?금액)|순증"
    r"|(?:입금|결제|이용|이체|사용)금?액[을의]?(?:한도|범위|만큼)"
)


def heed_unexplained(draft: Draft, texts: list[list[str]], explained: list[Clause]) -> None:
    remarks = [about_interest(line) for line in chain(*texts, draft.asides)]
    rows = {won for row in explained if row.balance for won in (row.balance.over, row.balance.up_to)}
    rows |= {tier.get("up_to") for tier in draft.fields["tiers"]}
    is_covered = covers_every_tier(draft, remarks)
    for above, line in pairwise(["", *filter(None, remarks)]):
        if _is_about_another_rate(draft, line):
            continue
        rest = _without_rows(line, explained)
        # A tier's bound explains its sum, unless the sum comes up again beside the bonuses.
        is_a_row = is_covered or not draft.bonuses or not re.search(f"{_BONUS}|조건", rest) or "에도" in rest
        for won, limits in _sums(rest, above):
            if not _is_used(draft, won, rows if is_a_row else set()) or _binds_all(rest, limits):
                _heed_sum(draft, rest, won, limits)
        if not re.search(EXAMPLE, line):
            _heed_dates(draft, line)
            _heed_words(draft, line)


def _without_rows(line: str, explained: list[Clause]) -> str:
    for row in explained:
        line = line if re.search("우대|조건", row.text) else line.replace(row.text, "|")
    return line


def _is_about_another_rate(draft: Draft, line: str) -> bool:
    """Such as an event that is over, whose limits don't bind what is counted."""
    if re.search("초과(?:분|금액)[의은에].*우대", line) and not facts_in(line):
        return False
    sizes = [item["rate"] for item in draft.bonuses]
    counted = {draft.listing.top, sum(sizes), *sizes, *draft.tier_rates}
    counted |= {rate + size for rate in draft.tier_rates for size in sizes}
    return bool(quoted := rates_in([line]) - {0}) and not quoted & counted and max(quoted) <= 30


def _sums(line: str, above: str) -> Iterator[tuple[int, Fields]]:
    """The sums that may limit a rate, each with the limit that it would set."""
    line = ",".join(x for x in line.split(",") if re.search(INTEREST, x) or not re.search(_DEPOSIT_LIMIT, x))
    spans, sums = list(ranges(line)), list(re.finditer(r"₩(\d+)", line))
    if re.search(EXAMPLE, line):  # Only where it splits a deposit does an example show a limit.
        sums = sums[1:2] if len(sums) > 1 and int(sums[1][1]) < int(sums[0][1]) else []
        spans = []
    for found in (found for found in sums if int(found[1]) >= LEAST_SUM):
        won, before, after = int(found[1]), line[: found.start()], line[found.end() :]
        span = next((span for span in spans if span.start <= found.start() < span.end), None)
        if span and (span.over or "미만" in line[span.start : span.end]):
            if re.search(f"{BALANCE}|{INTEREST}|조건|맡기|:0%", line) and _tests_balance(span, line, above):
                is_excess = span.over and not span.up_to and re.match("[을를이]?(?:초과|넘)", after)
                whole = re.search(WHOLE, after) or not re.search("금액|분|돈", after)
                yield won, {"max_balance" if whole else "up_to": won} if is_excess else limits_of(span, line)
        elif span:
            if not re.search(rf"(?:{ACTIVITY})[은는:]?$", before):
                yield won, limits_of(span, line)
        elif not (re.search(rf"(?:{ACTIVITY}|\d[회일]|합계)[은는:(]?$", before) or re.match(ACTIVITY, after)):
            is_floor = re.search("최[저소]", before[-10:]) or re.match("미달|에못|에미치", after)
            yield won, {"min_balance" if is_floor else "up_to": won}


def _tests_balance(span: Range, line: str, above: str) -> bool:
    heading = above if line[0] == "•" or "%" in line or "%" not in above else ""
    return is_about_balance(span, line, heading) or line.startswith(("맡기", "예치"), span.end)


def _is_used(draft: Draft, won: int, rows: set[int | None]) -> bool:
    holders = [draft.fields, *draft.bonuses, *draft.offered]
    used = rows | {holder.get(key) for holder in holders for key in _BOUNDS}
    return bool(used & {won - 1, won, won + 1})


def _binds_all(line: str, limits: Fields) -> bool:
    """A cap on "the bonus" isn't used up by one bonus that has it."""
    names_some = facts_in(line) or re.search(r"%|조건\d|이벤트|초과|넘", line)
    return bool(limits.keys() == {"up_to"} and re.search(_BONUS, line) and not names_some)


def _heed_sum(draft: Draft, line: str, won: int, limits: Fields) -> None:
    reason = f"no rule explains the sum of {won:,} won, so it is taken as a limit"
    if items := draft.bonuses:
        for item in items:
            narrow(item, limits)
        draft.replace_bonuses(items, reason, "bonus_range_unclear")
        return
    if won >= draft.fields.get("max_balance", won + 1):
        return
    top = draft.listing.top
    if len(draft.tier_rates) > 1 and re.search(_MOVES_TIERS, line):
        draft.flatten(reason, min(draft.tier_rates))
    elif draft.tier_rates == [top] and re.search(_RATES, line) and not re.search(_BONUS, line):
        is_floor = limits.get("min_balance") or limits.get("over")
        low, high = (Decimal(0), top) if is_floor else (top, Decimal(0))
        tiers = [{"up_to": won - bool(is_floor), "rate": low}, {"rate": high}]
        whole = limits.get("min_balance") or limits.get("max_balance")
        draft.fields |= {"tiers": tiers, "tiering": "whole" if whole else "marginal"}
        draft.doubts[reason] = "tiers_missing"


def _heed_dates(draft: Draft, line: str) -> None:
    today: date = draft.fields["as_of"]
    used = {day for item in draft.offered for day in item.values() if isinstance(day, date)}
    days = {key: day for key, day in dates_in(with_year(line, today.year)).items() if day not in used}
    if days.get("open_from", today) <= today:
        days.pop("open_from", None)
    is_over = re.search(ENDED, line) and not dates_in(line) and not re.search("[^당출한]시|경우|면|때", line)
    if not (days or is_over) or ("%" in line and facts_in(line) and is_over):
        return
    reason = "the terms name a date or an end that no rule explains"
    if items := draft.bonuses:
        earliest = [{key: min(day, item[key] or day) for key, day in days.items()} for item in items]
        items = [item | dates for item, dates in zip(items, earliest, strict=True)]
        draft.replace_bonuses([] if is_over else items, reason, "bonus_terms_unclear")
    elif max(draft.tier_rates) > draft.listing.base and not re.search(_BONUS, line):
        if is_over or "open_from" in days or min(days.values()) < today:
            draft.flatten(reason, min(draft.listing.base, *draft.tier_rates))
        else:
            draft.doubts[reason] = "not_modelled"


def _heed_words(draft: Draft, line: str) -> None:
    items = draft.bonuses
    if not items or not re.search(_BONUS, line):
        return
    if re.search(_UNKNOWN_SHARE, line):
        draft.replace_bonuses([], "the bonuses cover an unknown part of the balance", "bonus_range_unclear")
        return
    asked = {kind(x) for item in draft.offered for x in (*item.get("needs", ()), *item.get("any_of", ()))}
    unasked = [fact for fact in facts_in(line) if kind(fact) not in asked]
    if not (asked or unasked or "₩" in line) and re.search("해야|고객에게|달성|신청|참여|하면", line):
        unasked = ["other"]
    if unasked and "%" not in line:
        items = [item if item["needs"] or item["any_of"] else item | {"needs": unasked} for item in items]
        draft.replace_bonuses(items, "a condition stands apart from its bonus", "bonus_terms_unclear")
