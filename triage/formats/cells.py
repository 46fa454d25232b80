"""What one cell can mean as a number or a date. Where that is in doubt, its column decides."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from dateutil import parser

_LONGEST = 50
_MISSING = re.compile(r"|[-–—]|n/?a|null|nan|#(?:n/a|div/0!|value!|ref!|name\?|num!)", re.IGNORECASE)

# Korean Windows saves ₩ as a backslash.
_UNITS = {"₩": "원", "\\": "원", "원": "원", "krw": "원", "$": "$", "usd": "$", "€": "€", "eur": "€"}
_UNITS |= {"£": "£", "¥": "¥", "%": "%"}
_UNIT = re.compile("|".join(map(re.escape, _UNITS)), re.IGNORECASE)
_NUMBER = re.compile(
    r"""[+-]? (?=\.?\d)
    (?: 0 | [1-9]\d{0,14} | [1-9]\d{0,2} (?:[,' ]\d{3}){1,4} )?
    (?:\.\d+)? (?:[eE][+-]\d\d?)?""",
    re.VERBOSE,
)

_DAY = r"""(?: (?P<first>\d{1,4}) \s?[-./년]\s? (?P<middle>\d\d?) \s?[-./월]\s? (?P<last>\d{1,4}) [.일]?
      | (?P<named> (?: \d\d?[ -][a-z]{3,9}\.? | [a-z]{3,9}\.?[ -]\d\d? ) ,?[ -] (?:\d{4}|\d\d)
                 | \d{4}[ -][a-z]{3,9}[ -]\d\d? ) )"""
_WEEKDAY = r"\s? (?: \([월화수목금토일]\) | [월화수목금토일]요일 )"
_TIME = r",?[ T] (?P<half>오전|오후)? \s? (?P<time>\d\d?:\d\d.*)"
_MOMENT = re.compile(rf"{_DAY} (?:{_WEEKDAY})? (?:{_TIME})?", re.VERBOSE | re.IGNORECASE)
_DAY_ZERO = datetime(1899, 12, 30)  # Spreadsheets count days from here.


class Number(NamedTuple):
    value: Decimal
    unit: str  # A currency, "%" or nothing.


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def read_number(text: str, *, decimal_comma: bool = False) -> Number | None:
    """A code with a leading zero is no number, nor is one too long to be held exactly."""
    if len(text) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").removeprefix("'")
    units = {_UNITS[mark.lower()] for mark in _UNIT.findall(text)}
    text = _UNIT.sub("", text).strip()
    text = re.sub(r"^\((.*)\)$|^(.*)-$|^- +(.*)$", r"-\1\2\3", text)  # As accountants write a loss.
    if decimal_comma:
        text = text.translate(str.maketrans(",.", ".,"))
    if len(units) > 1 or not _NUMBER.fullmatch(text):
        return None
    return Number(Decimal(re.sub("[,' ]", "", text)), "".join(units))


def read_date(text: str, *, day_first: bool = False, is_expected: bool = False) -> datetime | None:
    """`day_first` orders 01/02/2026.

    Some forms are dates only where one `is_expected`: 26.11.20, 20261120 and a spreadsheet's 46346.
    """
    if len(text) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", text).removeprefix("'")
    if is_expected:
        if re.fullmatch(r"[345]\d{4}(\.\d+)?", text):
            return _DAY_ZERO + timedelta(seconds=round(float(text) * 86_400))
        text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?![\d.])", r"\1-\2-\3", text)
    found = _MOMENT.fullmatch(text)
    if not found:
        return None
    try:
        day = parser.parse(found["named"]).date() if found["named"] else _day(found, day_first, is_expected)
        half = {"오전": "AM", "오후": "PM"}.get(found["half"], "")
        if not found["time"]:
            return datetime(day.year, day.month, day.day)
        return parser.parse(f"{day} {found['time']} {half}", tzinfos={"KST": 9 * 3600})
    except (ValueError, OverflowError):
        return None


def day_in(text: str) -> str:
    """The part of a cell that names a day, for a caller that needs no more: "2026.11.20 기준"."""
    text = unicodedata.normalize("NFKC", text[:_LONGEST])
    text = re.sub(r"(?<![\d.])(\d{4})(?:(\d\d)(\d\d)| (\d\d?) (\d\d?))", r"\1-\2\4-\3\5 ", text)
    found = re.search(_DAY, text, re.VERBOSE | re.IGNORECASE)
    return found[0] if found else text


def date_orders(texts: Collection[str], *, is_expected: bool = False) -> list[bool]:
    """The values of `day_first` that read the most of a column: 20/11/2026 settles 02/11/2026."""
    counts = {
        order: sum(bool(read_date(text, day_first=order, is_expected=is_expected)) for text in texts)
        for order in (True, False)
    }
    return [order for order, count in counts.items() if count == max(counts.values())]


def _day(found: re.Match[str], day_first: bool, is_expected: bool) -> date:
    first, middle, last = map(int, found.group("first", "middle", "last"))
    if first > 999:
        return date(first, middle, last)
    if last > 999:
        return date(last, middle, first) if day_first else date(last, first, middle)
    if not (is_expected or "년" in found[0]):
        raise ValueError("no year is written in full")
    if len(found["first"]) == 2 and middle <= 12:
        return date(2000 + first, middle, last)  # Korea puts the year first.
    return date(2000 + last, middle, first) if day_first else date(2000 + last, first, middle)
