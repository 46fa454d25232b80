"""Which balances a bonus covers. Each range is read the narrower way when the words allow two."""

from itertools import product
from typing import Any

from triage.language.text import rx
from triage.savings.importing.clauses import Clause
from triage.savings.importing.phrases import DENIED, Range, facts_in, is_about_balance, ranges

Fields = dict[str, Any]  # Of a `Bonus`.

_OTHER_LIMITS = r"보호|과세|수수료|(?:이체|출금|거래)한도|한도제한|가입금액|예시"
_BARE_LIMIT = r"((?:우대|적용)[^₩]{0,8}(?:금액|잔액|한도)[은는:]*₩\d+)(?![\d~]|이[하상내]|초과|미만|까지)"


def balance_ranges(line: str, heading: str = "") -> list[Range]:
    return [found for found in ranges(line) if is_about_balance(found, line, heading)]


def own_limits(clause: Clause, neighbours: list[str]) -> Fields:
    """The ranges in the clause itself, and a least balance in the lines that explain it."""
    limits: Fields = {}
    for line in neighbours:
        for found in balance_ranges(line) if not rx("^※|%|수수료").search(line) else ():
            if found.over and not found.up_to and not rx(DENIED).search(line, found.end):
                limits = _limits(found, line)
    averaged = "".join(rx("평잔|월말|평균").findall(clause.heading))
    for found in balance_ranges(clause.text, clause.heading) or filter(None, [clause.balance]):
        limits |= _limits(found, f"{clause.text}|{averaged}")
    return limits


def apply_remarks(items: list[Fields], remarks: list[str]) -> None:
    """A limit that stands apart from any one bonus holds for all, unless it names them by number."""
    # "Up to 5, with the bonus" limits nothing when the next row is "over 5, with the bonus".
    rows = [line for line in remarks if "%" in line and not rx(DENIED).search(line)]
    passed = {found.over for line in rows for found in ranges(line) if found.is_part and found.over}
    for line in remarks:
        meant = [item for number, item in enumerate(items, 1) if _is_meant(number, line)]
        for limits, item in product(_remark_limits(rx(_BARE_LIMIT).sub(r"\1이하", line), passed), meant):
            narrow(item, limits)


def narrow(item: Fields, limits: Fields) -> None:
    for key, tighter in (("up_to", min), ("max_balance", min), ("over", max), ("min_balance", max)):
        if limits.get(key):
            item[key] = tighter(item.get(key) or limits[key], limits[key])


def _remark_limits(line: str, passed: set[int]) -> list[Fields]:
    if rx(_OTHER_LIMITS).search(line):  # The bonus's own limit may share the line.
        parts = rx(",|및").split(line)
        line = ",".join(part for part in parts if "우대" in part and not rx(_OTHER_LIMITS).search(part))
    stated = [_limits(found, line) for found in balance_ranges(line) if found.up_to not in passed]
    if rx("우대|적용(?:구간|금액|범위)").search(line) and not facts_in(line) and "%" not in line:
        return stated
    # Elsewhere a least balance is one condition among several.
    return [limits for limits in stated if not (limits.get("over") or limits.get("min_balance"))]


def _is_meant(number: int, line: str) -> bool:
    if not (named := rx(r"조건((?:\d[,~]?)+)").search(line)):
        return True
    spans = rx(r"(\d)(?:~(\d))?").findall(named[1])
    return any(int(low) <= number <= int(high or low) for low, high in spans)


def _limits(found: Range, line: str) -> Fields:
    after = rx(r"\((?![^()]*(?:우대|금리|이율|적용))[^()]*\)").sub("", line[found.end :])
    denied = rx(rf"[^₩%]{{0,45}}?(?:{DENIED})").match(after) and not rx("합산|더하|더해").search(after[:30])
    if denied and found.over and found.up_to is None:
        # 초과분 미적용 spares the first slice; 초과 시 미적용 spares nothing.
        spares = any(other.is_part for other in ranges(line)) or rx("[:은는]?기본").match(after)
        return {"up_to" if spares else "max_balance": found.over}
    if denied and found.up_to and not found.over and rx("[인일]?(?:시|경우|때)|[은는]").match(after):
        return {"min_balance": found.up_to + 1}
    if found.over and found.is_part and not found.up_to and not rx(r"에|[^₩]*%|$|\|").match(after):
        return {"up_to": found.over}  # An unknown way of saying that the excess earns no bonus.
    if found.over and found.is_part:
        return {"over": found.over, "up_to": found.up_to}
    if found.over and found.up_to and not rx("평잔|월말|평균|[만하][인일]?(?:시|경우)").search(line):
        return {"over": found.over, "up_to": found.up_to, "max_balance": found.up_to}
    if found.over or (not found.is_part and rx("[인일]?(?:유지)?(?:시|경우|때)|이면").match(after)):
        return {"min_balance": (found.over or -1) + 1, "max_balance": found.up_to}
    return {"up_to": found.up_to}
