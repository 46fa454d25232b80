"""A column as numbers or dates, but only when all of it plainly is that."""

import re
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from typing import Literal, TypeVar

from triage.errors import InvalidInput
from triage.formats.cells import Number, is_missing, read_date, read_number

Value = str | int | float | None
Meaning = TypeVar("Meaning")

# Titles settle only what the cells leave open: 46053 as a day or a price, 1.10 as a version or a rate.
_NAMES_A_DAY = re.compile(r"\bdate\b|^day$|[a-z]{2}(?:ed|ld|id|ue) (?:on|at)$|날짜|일자|일시$|[가-힣]{2}일$")
_ENDS_LIKE_A_DAY = re.compile(r"[휴요평마파타과매]일$")
_NAMES_A_QUANTITY = re.compile(
    r"\b(?:price|cost|fee|amount|sales|revenue|total|rate|weight)s?\b|가격|단가|요금|금액|매출|비용|금리|[이비]율"
)
_NAMES_A_CODE = re.compile(r"\b(?:version|ver|code|zip|phone|sku)$|버전$|코드$|[편화좌]번호$")


@dataclass(frozen=True)
class Column:
    title: str
    kind: Literal["number", "date", "text"]
    values: list[Value]  # Dates are ISO text, and a gap is None.
    unit: str = ""
    remark: str = ""  # What a reader of the values should know.


def typed_column(
    title: str, cells: list[tuple[str, str]], *, unit: str = "", may_have_decimal_comma: bool = False
) -> Column:
    """Each cell comes as its place and its text."""
    texts = [text for _, text in cells]
    places = {text: place for place, text in reversed(cells) if not is_missing(text)}
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower()))
    is_quantity = bool(_NAMES_A_QUANTITY.search(words))
    is_day = bool(_NAMES_A_DAY.search(words)) and not _ENDS_LIKE_A_DAY.search(words) and not is_quantity

    def as_text(remark: str = "") -> Column:
        return Column(title, "text", [text or None for text in texts], unit, remark)

    if not places or _NAMES_A_CODE.search(words):
        return as_text()
    dates = _dates(title, places, is_day)
    if len(dates) == len(places):
        remark = "was saved as numbers, which are read as dates" if all(map(read_number, places)) else ""
        return Column(title, "date", [_iso(dates[t]) if t in dates else None for t in texts], remark=remark)
    numbers = _numbers(title, places, may_have_decimal_comma)
    if len(numbers) < len(places):
        most = max(numbers.keys(), dates.keys(), key=len)
        odd = next(text for text in reversed(places) if text not in most)
        if len(most) * 2 < len(places) or re.fullmatch(r"0\d+", odd):
            return as_text()
        return as_text(f"also holds text ({places[odd]}: {odd[:40]}), so it is all kept as text")
    units = {number.unit for number in numbers.values()} - {""}
    if len(units) > 1 or (units == {"%"} and not all(n.unit or not n.value for n in numbers.values())):
        return as_text("mixes units, so it is kept as text")
    if not (units or is_quantity) and _merges_labels(numbers):
        return as_text("has values that differ only by a last 0, as versions do, so it is kept as text")
    values: list[Value] = [_plain(numbers[text].value) if text in numbers else None for text in texts]
    return Column(title, "number", values, unit or "".join(units))


def _dates(title: str, places: dict[str, str], is_expected: bool) -> dict[str, datetime]:
    day_first, month_first = (
        {text: day for text in places if (day := read_date(text, day_first=order, is_expected=is_expected))}
        for order in (True, False)
    )
    return _fuller(day_first, month_first, title, places)


def _numbers(title: str, places: dict[str, str], may_have_decimal_comma: bool) -> dict[str, Number]:
    point = {text: number for text in places if (number := read_number(text))}
    is_won = any(number.unit == "원" for number in point.values())
    if len(point) == len(places) and (is_won or not may_have_decimal_comma):
        return point
    comma = {text: number for text in places if (number := read_number(text, decimal_comma=True))}
    return _fuller(point, comma, title, places)


def _fuller(
    one: dict[str, Meaning], other: dict[str, Meaning], title: str, places: dict[str, str]
) -> dict[str, Meaning]:
    """Of two conventions, the one that reads more cells. If both read them all, they must agree."""
    if len(one) == len(other) == len(places) and one != other:
        text = next(text for text in reversed(places) if one[text] != other[text])
        fix = "write dates as 2026-01-31 and numbers as 1234.5"
        raise InvalidInput(f"{places[text]}: {title}: {text} can be read in two ways; {fix}")
    return max(one, other, key=len)


def _merges_labels(numbers: dict[str, Number]) -> bool:
    """Whether 1.1 and 1.10 would become one."""
    fractions = [number.value for number in numbers.values() if number.value != int(number.value)]
    return len(set(map(str, fractions))) > len(set(fractions))


def _plain(number: Decimal) -> int | float:
    return int(number) if number == int(number) and abs(number) < 2**53 else float(number)


def _iso(moment: datetime) -> str:
    return str(moment.date() if moment.time() == time() and not moment.tzinfo else moment)
