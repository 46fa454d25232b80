"""When a rate is paid: months after opening, and an event's dates."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from triage.importing.terms.phrases import DENIED

ENDED = (
    r"(?:종료|마감|중단|폐지|미운영)(?:됨|함|되었|됐|하였|했|합니다|\)|\]|$)"
    r"|기존(?:가입자|가입고객|가입계좌)(?:에게?)?[한만]|신규(?:가입자?|고객)?[은는]?(?:적용|제공)(?:불가|제외)"
)
_DATE = r"(?<![\d.])((?:20)?[123]\d)[./년-](\d{1,2})[./월-](\d{1,2})(?![\d%])[.일]?(?:\([월화수목금토일]\))?"
_BEFORE_LAST_DAY = r"(?:[~-]|부터|(?:기한|유효기간|종료일|마감일?)[:은는]?)$"
_LAST_DAY = r"까지|이내|이전|한|[^\d]{0,20}(?:종료|중단|폐지|마감|만료)"


def period_in(text: str) -> dict[str, Any]:
    """The months after opening in which a bonus is paid, as fields of a `Bonus`."""
    length = r"(?<![\d.])([1-9]\d?)(년|개월)"
    if window := re.search(rf"{length}(?:초과|이후|경과후?)~?{length}", text):
        return {"after_months": _months(*window.group(1, 2)), "months": _months(*window.group(3, 4))}
    if later := re.search(rf"{length}(?:초과|이후|후부터|이상(?:예치|유지|보유)|경과(?!.*까지))", text):
        return {"after_months": _months(*later.group(1, 2))}
    limited = re.compile(
        rf"(?:가입|신규|개설)[일시]?\)?(?:로?부터|이?후|기준)(?:최대|최초)?{length}"
        rf"(?!이내.{{0,4}}(?:해지|재가입)|미만)"
        rf"|(?<!최근)(?<!직전)(?<!과거)(?<!기준)(?<!익월){length}"
        rf"(?:간|동안|만|한정)(?!.{{0,30}}(?:실적|이력|없))"
    )
    if found := limited.search(text):
        return {"months": _months(*(part for part in found.groups() if part))}
    return {}


def _months(count: str, unit: str) -> int:
    return min(int(count) * (12 if unit == "년" else 1), 120)


def dates_in(line: str) -> dict[str, date]:
    """An event's dates, as fields of a `Bonus`. Unless they are said to be for signing up, they end it."""
    days: dict[str, date] = {}
    line = _with_days(line)
    for match in re.finditer(_DATE, line):
        before, after = line[: match.start()], line[match.end() :]
        with suppress(ValueError):
            day = _day(match)
            signing_up = re.search("가입|신규|개설|판매", before[-25:] + after[:8])
            end = "open_by" if signing_up and not re.match("까지만?(?:제공|적용|우대)", after) else "until"
            is_last = re.match(_LAST_DAY, after) or re.match(rf"(?:부터|이후)[^,\d]*(?:{DENIED})", after)
            is_first = re.match("~|부터|이후", after) and not is_last
            if is_last or (not is_first and re.search(_BEFORE_LAST_DAY, before)):
                days[end] = min(day, days.get(end, day))
            elif short := re.match(r"~(\d\d?)(?:[./월](\d\d?)(?![\d%]|[./]\d)|월)", after):
                days[end] = date(day.year + (int(short[1]) < day.month), int(short[1]), int(short[2] or 28))
            if is_first:
                days["open_from"] = day
    return days


def every_date(line: str) -> list[date]:
    days = []
    for match in re.finditer(_DATE, _with_days(line)):
        with suppress(ValueError):
            days.append(_day(match))
    return days


def _day(match: re.Match[str]) -> date:
    return date(2000 + int(match[1]) % 100, int(match[2]), int(match[3]))


def with_year(line: str, year: int) -> str:
    """A deadline that names no year is taken to be in this one."""
    if re.search(_DATE, _with_days(line)):
        return line
    deadline = r"(?<=~)\d\d?[/월]\d\d?(?![\d회건])|(?<![\d,])\d\d?(?:[/월]\d\d?일?|월말?)까지"
    return re.sub(deadline, rf"{year}년\g<0>", line)


def _with_days(line: str) -> str:
    """A year, a half, a quarter or a month becomes a day near its end."""
    line = re.sub(r"(?<=\d년)([1-4])분기", lambda quarter: f"{int(quarter[1]) * 3}월", line)
    line = re.sub(r"(?<=\d년)상반기", "6월", line)
    line = re.sub(r"(?<=20\d\d년)(?:연?말|하반기|(?=까지|한정))", "12월", line)
    line = re.sub(r"(?<=20\d\d년)[중에]?(?=가입|신규|개설)", "12월까지", line)
    line = re.sub(r"(\d년\d\d?월)[중에]?(?=가입|신규|개설)", r"\1까지", line)
    return re.sub(r"(\d\d[년.]\d\d?월)(?!\d)(?:말일?)?", r"\g<1>28일", line)
