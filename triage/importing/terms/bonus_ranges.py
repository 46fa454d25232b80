"""Which balances a bonus covers. Each range is read the narrower way when the words allow two."""

import re
from itertools import accumulate, pairwise, product
from typing import Any

from triage.importing.terms.clauses import Clause
from triage.importing.terms.phrases import (
    ALL_BONUSES,
    DENIED,
    EVERY_WON,
    Range,
    about_interest,
    facts_in,
    is_about_balance,
    ranges,
)

Fields = dict[str, Any]  # Of a `Bonus`.

_SCOPE = r"우대|적용(?:구간|금액|범위)"
WHOLE = r"전액|전체|전부|모두|모든금액"
_TESTS_BALANCE = r"[인일의]?(?:유지)?(?:시|경우|때|날|계좌|고객)|이면|이어야|여야|로유지"
_WHOLE_TEST = rf"평잔|월말|평균|[만하](?:[인일]|유지)?(?:시|경우|때|이?면)|{EVERY_WON}"
_WITHHELD = (
    r"(?:및₩\d+초과(?:분|금액)?)?"
    r"(?:[인일은는:에]|이면|시|경우|때|날|계좌|고객|구간|금액|대해서)*"
    rf"(?:우대[가-힣]{{0,6}}?)?(?:{DENIED}|0%)(?![과와및])"
)
_BARE_LIMIT = (
    r"((?:우대|적용)(?:(?!최[저소])[^₩]){0,8}(?:금액|잔액|한도)[은는:]*₩\d+)"
    r"(?![\d~]|이[하상내]|초과|미만|까지)"
)


def balance_ranges(line: str, heading: str = "") -> list[Range]:
    return [found for found in ranges(line) if is_about_balance(found, line, heading)]


def own_limits(clause: Clause, neighbours: list[str], every_line: list[str]) -> Fields:
    """The ranges in the clause itself, and a least balance in the lines that explain it."""
    limits: Fields = {}
    for line in neighbours:
        for found in balance_ranges(line) if not re.search("^※|%|수수료", line) else ():
            if found.over and not found.up_to and not re.compile(DENIED).search(line, found.end):
                limits = limits_of(found, line)
    promise = re.compile(rf"{ALL_BONUSES}[^₩]*(?:{EVERY_WON})(?!.*(?:{DENIED}))")
    is_whole = re.search(_WHOLE_TEST, clause.heading) or any(map(promise.search, every_line))
    own: Fields = {}
    for found in balance_ranges(clause.text, clause.heading) or filter(None, [clause.balance]):
        narrow(own, limits_of(found, f"{clause.text}|{'전액에' if is_whole else ''}"))
    return limits | own


def apply_remarks(items: list[Fields], remarks: list[str]) -> None:
    """A limit that stands apart from any one bonus holds for all, unless it names them by number."""
    # "Up to 5, with the bonus" limits nothing when the next row is "over 5, with the bonus".
    rows = [line for line in remarks if "%" in line and not re.search(DENIED, line)]
    passed = {found.over for line in rows for found in ranges(line) if found.is_part and found.over}
    # The steps of a ladder may share one number.
    steps = [(item.get("needs"), item.get("any_of")) for item in items]
    shared = accumulate(step != before for before, step in pairwise([None, *steps]))
    numbers = list(enumerate(map(int, shared), 1))
    for line in remarks:
        meant = [items[n - 1] for n, step in numbers if is_meant(n, line) or is_meant(step, line)]
        for limits, item in product(_remark_limits(re.sub(_BARE_LIMIT, r"\1이하", line), passed), meant):
            narrow(item, limits)


def narrow(item: Fields, limits: Fields) -> None:
    for key, tighter in (("up_to", min), ("max_balance", min), ("over", max), ("min_balance", max)):
        if limits.get(key):
            item[key] = tighter(item.get(key) or limits[key], limits[key])


def _remark_limits(line: str, passed: set[int]) -> list[Fields]:
    line = "" if re.search("예시|^[^우]*가입금액", line) else about_interest(line)
    stated = [limits_of(found, line) for found in balance_ranges(line) if found.up_to not in passed]
    is_unclear = re.search("초과|넘", line) and not re.search(f"적용|제공|가산|지급|{DENIED}", line)
    if re.search(_SCOPE, line) and not (facts_in(line) or "%" in line or is_unclear):
        return stated
    # Elsewhere a least balance is one condition among several.
    return [limits for limits in stated if not (limits.get("over") or limits.get("min_balance"))]


def is_meant(number: int, line: str) -> bool:
    if not (named := re.search(r"조건((?:\d[,~]?)+)", line)):
        return True
    spans = re.findall(r"(\d)(?:~(\d))?", named[1])
    return any(int(low) <= number <= int(high or low) for low, high in spans)


def limits_of(found: Range, line: str) -> Fields:
    after = re.sub(r"\((?![^()]*(?:우대|금리|이율|적용))[^()]*\)", "", line[found.end :])
    denied = re.match(rf"[^₩%]{{0,45}}?(?:{DENIED})", after) and not re.search("합산|더하|더해", after[:30])
    if denied and found.over and found.up_to is None:
        # 초과분 미적용 spares the first slice; 초과 시 미적용 spares nothing.
        spares = any(other.is_part for other in ranges(line)) or re.match("[:은는]?기본", after)
        is_whole = re.search(rf"(?:{WHOLE})(?![이가]아)", after)
        return {"up_to" if spares and not is_whole else "max_balance": found.over}
    is_withheld = re.match(_WITHHELD, after) or (denied and re.match("[인일]?(?:시|경우|때)|[은는]", after))
    if is_withheld and found.up_to and not found.over:
        is_slice = found.is_part or line[: found.end].endswith("까지")
        return {"over": found.up_to} if is_slice else {"min_balance": found.up_to + 1}
    if found.over and not found.up_to and re.match(r"[^₩]*(?:초과|넘는)(?:분|금액|돈)에(?:만|한)", after):
        return {"over": found.over}
    is_granted = re.match(r"에|[^₩]*%|$|\|", after) and re.search(f"{_SCOPE}|가산|추가|%", line)
    if found.over and found.is_part and not found.up_to and not is_granted:
        return {"up_to": found.over}  # An unknown way of saying that the excess earns no bonus.
    if found.over and found.is_part:
        return {"over": found.over, "up_to": found.up_to}
    if found.over and found.up_to and not re.search(_WHOLE_TEST, line):
        return {"over": found.over, "up_to": found.up_to, "max_balance": found.up_to}
    if found.over or (not found.is_part and re.match(_TESTS_BALANCE, after)):
        return {"min_balance": (found.over or -1) + 1, "max_balance": found.up_to}
    return {"up_to": found.up_to}
