"""What a product pays with no bonus: its tiers, and whether they are slices or cover the whole balance."""

import re
from decimal import Decimal
from itertools import groupby
from typing import Any

from triage.importing.terms.clauses import EXAMPLE, Clause, clauses, rates_in
from triage.importing.terms.dates import dates_in, period_in
from triage.importing.terms.phrases import about_interest, facts_in, is_plain, ranges

_WHOLE = (
    r"(?:전액|(?:잔액|금액|예치금|원금)의?(?:전[체부]|모두|총액)|(?:전체|모든)(?:잔액|금액|예치))"
    r"(?!금?[를을중]|기준으로)"
    r"|총잔?액에|(?:₩\d+|[시면])(?:모두|전[체부])(?=[에연\d])|이하분(?:도|을포함)"
    r"|통째|돈전부|잔액에일괄|₩1부터(?:모두)?적용|(?:단일|하나의|한가지)(?:금리|이[율자])|(?:금리|이율)하나[를가만]"
)
_WHOLE_ROW = r"잔액이₩.*(?:경우|이면|때)|₩\d+이상(?:유지|(?:예치)?[시인일])|평잔₩"
_MARGINAL = (
    r"구간[^%₩]{0,8}(?:각각|각기|따로|분리|분할|나[누눠눈뉘]|쪼[개갠]|잘라)"
    r"|(?:나[누눠]어?|쪼개어?|분할(?:하여)?)서?(?:각|계산)|구간(?:별|의)이자[를의]?(?:계산[하해][여서]?)?(?:합|더)"
    r"|구간마다|누진|(?:넘는|초과하는)(?:돈|금액|부분)에"
    r"|구간(?:별|에)?(?:해당|속)(?:하는|되는)?(?:금액|잔액)|구간별(?:금액|잔액)에(?!따)"
    r"|구간[의내]*(?:금액|잔액|부분)에(?:대해서)?만"
    r"|(?:이하|초과)분|까지는|(?:이하|까지|초과)[의한]?(?:금액|잔액)에"
)
_NOT_SO = (
    r"(?:전액|전체|초과분|초과금액|누진|분할|각각|따로|나누어?|나눠서?|쪼개어?|[\d.]+%)"
    r"(?:방?식|계산|적용|하는|되는|것|[에만이가은는을를뿐])*(?:아[니닌님닙]|미적용|없이|[하되]?지[는]?않)"
)
_WITHOUT_BONUS = (
    r"우대[가-힣]{0,5}(?:미적용|제외|없음|미충족|미포함)"
    r"|(?:우대)?조건을?충족(?:해도|여부와)"
)
_UNMET = (
    r"^[^₩%]*(?:미(?:동의|충족|달성|등록|이용|사용|이체|신청)|실적이?없는?"
    r"|(?:동의|충족|등록)[하되]지않[은는을])(?:시|경우|고객|때)?"
)
_ONLY_FOR = r"(?:[^차]시|경우|고객|우대형)[\])(:]*$"
_CONDITIONAL = r"우대|충족|실적|이벤트|특별|프리미엄|고객|동의|등록"


def is_unconditional(clause: Clause) -> bool:
    if clause.role in ("bonus", "total") or (clause.balance is None and "₩" in clause.text):
        return False
    words = re.sub(_WITHOUT_BONUS, "", re.sub(_UNMET, "", clause.text) if clause.balance else clause.text)
    conditional = facts_in(words) or re.search(_CONDITIONAL, words)
    is_temporary = "₩" in words and any(
        period_in(text) or dates_in(text).keys() - {"open_from"} for text in (words, clause.heading)
    )
    return not is_temporary and (clause.role == "base" or (not conditional and clause.role == "plain"))


def find_table(block: list[str], base: Decimal, *, among_conditions: bool) -> list[Clause]:
    """The rows of the table of tiers. Bonuses come in tables too, so among conditions we ask for more."""
    rows = [clause for clause in clauses(block) if clause.balance and is_unconditional(clause)]
    if not among_conditions:
        return [row for row in rows if not is_only_for_some(row.heading)]
    for heading, group in groupby(rows, key=lambda row: row.heading):
        table = list(group)
        rates = [row.rate for row in table]
        is_title = is_plain(heading) or "기본" in heading or (base in rates and _explains_tiers(heading))
        plain = is_title and all(is_plain(row.text) for row in table)
        fits = (base in rates and len(rates) > 1) or ("우대" not in heading and min(rates) > base)
        if plain and not facts_in(heading) and (fits or not any(rates)):
            return table
    return []


def _explains_tiers(heading: str) -> bool:
    has_condition = re.search(f"{_CONDITIONAL}|[^차]시|경우|[^하]면|대상|전용|참여", heading)
    return (
        bool(re.search(f"구간|(?:잔액|금액)(?:별|에따)|{_MARGINAL}|{_WHOLE}", heading)) and not has_condition
    )


def is_only_for_some(heading: str) -> bool:
    is_for_all = is_plain(heading) or re.search(f"이력|보유|소지|{_UNMET}", heading)
    return bool(re.search(_ONLY_FOR, heading)) and not is_for_all


def read_tiers(
    rows: list[Clause], lines: list[str], rest: Decimal, low: int = 0, high: int | None = None
) -> tuple[dict[str, Any], bool]:
    """Fields of a `Product` for balances from low to high, and whether each has exactly one row.

    Where no row applies, `rest` is paid.
    """
    spans = _closed([(row.balance.over, row.balance.up_to, row.rate) for row in rows if row.balance])
    tiers, complete = _lowest(spans, rest, low, high)
    bounds = {bound for over, up_to, _ in spans for bound in (over, up_to) if bound}
    tiering = _tiering(rows, lines, bounds) if len(tiers) > 1 else "marginal"
    return {"tiers": tiers, "tiering": tiering}, complete


def _lowest(
    spans: list[tuple[int, int | None, Decimal]], rest: Decimal, low: int, high: int | None
) -> tuple[list[dict[str, Any]], bool]:
    bounds = {bound for over, up_to, _ in spans for bound in (over, up_to) if bound}
    cuts = sorted(cut for cut in bounds if low <= cut < (high or cut + 1))
    tiers: list[dict[str, Any]] = []
    complete = True
    for start, end in zip([max(low - 1, 0), *cuts], [*cuts, None], strict=True):
        rates = {rate for over, up_to, rate in spans if over <= start and (up_to is None or start < up_to)}
        if end == start + 1 and len(rates) != 1:  # "Under 5" beside "over 5" leaves out one won.
            continue
        complete &= len(rates) == 1
        rate = min(rates, default=rest)
        if tiers and tiers[-1]["rate"] == rate:
            tiers.pop()
        tiers.append({"up_to": end, "rate": rate})
    return tiers, complete


def _closed(spans: list[tuple[int | None, int | None, Decimal]]) -> list[tuple[int, int | None, Decimal]]:
    """In "up to 1, up to 5, over 5" each row starts where another ends; so too for "over 1, over 5"."""
    ends = [up_to for _, up_to, _ in spans if up_to is not None]
    starts = [over for over, _, _ in spans if over is not None]
    return [
        (
            max((end for end in ends if end < (up_to or 0)), default=0) if over is None else over,
            min((start for start in starts if start > (over or 0)), default=None) if up_to is None else up_to,
            rate,
        )
        for over, up_to, rate in spans
    ]


def _tiering(rows: list[Clause], lines: list[str], bounds: set[int]) -> str:
    lines = [re.sub(_NOT_SO, "", line) for line in lines]
    said = [line for line in lines if _is_about_tiers(line, bounds)]
    examples = [line for line in lines if re.search(EXAMPLE, line)]
    rates = {row.rate for row in rows}
    marginal = (
        any(row.balance and row.balance.is_part for row in rows)
        or any(re.search(_MARGINAL, line) or any(r.is_part for r in ranges(line)) for line in said)
        or any(len(rates & rates_in([case])) > 1 for x in examples for case in re.split("예치|입금", x))
    )
    is_floor = 0 in rates and len(rates) <= 2  # "No interest under so much" tests the whole balance.
    implied = is_floor or all(re.search(_WHOLE_ROW, row.text) for row in rows)
    whole = any(re.search(_WHOLE, line) for line in said + examples) or (implied and not marginal)
    return "unstated" if whole == marginal else "whole" if whole else "marginal"


def _is_about_tiers(line: str, bounds: set[int]) -> bool:
    at_a_bound = all(
        {found.over, found.up_to} & bounds for found in ranges(line) if found.over or found.up_to
    )
    unrelated = about_interest(line) != line or re.search(
        "인출|출금|(?<![더정])해지(?!급)|아닌|않|이벤트|원금에", line
    )
    of_a_bonus = re.search("우대|%p", line) or ("%" in line and facts_in(line) and "₩" not in line)
    return at_a_bound and not unrelated and (not of_a_bonus or "기본" in line)
