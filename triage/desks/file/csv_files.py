"""A CSV file as people save it, read into named columns of numbers, ISO dates and text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path

from triage.errors import InvalidInput
from triage.formats.text import read_text

Value = str | int | float | None
Row = tuple[int, list[str]]
"""A line number and its cells."""

_MISSING = r"(?i)|-|n/?a|null|nan|#(?:n/a|div/0!|value!|ref!|name\?|num!)"
_DATE_COLUMN = r"(?:^|_)(?:date|day)(?:_|$)|_(?:on|at)$|(?:일|일자|일시|날짜)$"
_UNIT = r"\W*|[(\[]\D*[)\]]|원|개|건|명|kg|g|cm|mm|KRW|USD"
_TOTAL = r"(?i)(?:grand |sub)?totals?:?|sum|[합총소] ?계"
_CURRENCY = r"(?i)[₩$€£\\원]|krw|usd|eur|[\s']"
_WON = r"(?i)[₩￦\\원]|krw"  # Korean Windows saves ₩ as a backslash.
_POINT = r"[+-]?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3}){1,4})?(?:(?<=\d)|(?=\.))(?:\.\d+)?(?:[eE][+-]\d\d)?"
_DAY = r"(\d{1,4}) ?[-./년] ?(\d\d?) ?[-./월] ?(\d{1,4})[.일]?(?:[ T](\d\d?:\d\d.*))?"
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")


def read_csv(path: Path) -> dict[str, list[Value]]:
    text = unicodedata.normalize("NFC", read_text(path))
    try:
        delimiter, rows = _split(text)
        names, body = _header_and_body(rows)
        columns = {name: [(line, cells[n]) for line, cells in body] for n, name in enumerate(names) if name}
        return {name: _typed(name, cells, delimiter) for name, cells in columns.items()}
    except ValueError as error:
        raise InvalidInput(f"{path}: {error}") from error


def _split(text: str) -> tuple[str, list[Row]]:
    """The delimiter is the one that gives the most rows of one width."""

    def evenness(delimiter: str) -> tuple[int, int]:
        lines = text[:50_000].splitlines()
        widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=delimiter) if len(cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    delimiter = max(",;\t|", key=evenness)
    # The sentinel shows whether the last quote was closed: an open one swallows the rows after it.
    reader = csv.reader(io.StringIO(text + "\n\x04"), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [_unwrapped(cell) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from error
    if rows.pop()[1] != ["\x04"]:
        raise ValueError(f"line {rows[-1][0] + 1 if rows else 1}: a quotation mark is never closed")
    return delimiter, [row for row in rows if any(row[1])]


def _unwrapped(cell: str) -> str:
    """Spreadsheets write ="007" to keep a cell as text."""
    return re.sub(r'^="(.*)"$', r"\1", cell.replace("\xa0", " ").strip(" \t\n\ufeff\u200b\u3000\x1a"))


def _header_and_body(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Titles above the header are not data, nor are units, notes, totals and repeated headers."""
    if not rows:
        raise ValueError("the file is empty")
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = Counter(count for count in filled if count > 1).most_common(1) or [(1, 0)]
    start = next(n for n, count in enumerate(filled) if count >= max(usual[0][0] - 1, min(usual[0][0], 3)))
    line, header = rows[start]
    names = [re.sub(r"\W+", "_", name).strip("_").lower() for name in header]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise ValueError(f"line {line}: the header names the column {repeated[0]} twice")
    body = [row for row in rows[start + 1 :] if row[1] != header and not _is_total(row[1])]
    if body and all(re.fullmatch(_UNIT, cell) for cell in body[0][1]):
        del body[0]
    while body and usual[0][0] > 2 and sum(map(bool, body[-1][1])) == 1:
        body.pop()
    for line, cells in body:
        if any(cells[len(names) :]):
            raise ValueError(f"line {line}: more cells than the header has; put quotes around commas")
        cells += [""] * (len(names) - len(cells))
    return [name or (f"column_{n + 1}" * any(c[n] for _, c in body)) for n, name in enumerate(names)], body


def _is_total(cells: list[str]) -> bool:
    label, *rest = filter(None, cells)
    return bool(re.fullmatch(_TOTAL, label)) and all(re.search(r"\d", cell) for cell in rest)


def _typed(name: str, cells: list[tuple[int, str]], delimiter: str) -> list[Value]:
    given = {text: line for line, text in reversed(cells) if not re.fullmatch(_MISSING, text)}
    if given and re.search(_DATE_COLUMN, name) and all(re.fullmatch(r"[345]\d{4}", text) for text in given):
        # Spreadsheets count days from here, and save the count when a cell loses its format.
        return [
            str(date(1899, 12, 30) + timedelta(int(text))) if text in given else None for _, text in cells
        ]
    for read in (_dates, _numbers):
        readings = read(list(given), delimiter)
        most = max(map(len, readings))
        if most > len(given) / 2:
            first, *others = (reading for reading in readings if len(reading) == most)
            for text in (text for other in others for text in first if first[text] != other.get(text)):
                fix = "write dates as 2026-01-31 and numbers as 1234.5"
                raise ValueError(f"line {given[text]}: {name}: {text} can be read in two ways; {fix}")
            if any(text.startswith("0") and text.isdigit() and len(text) > 1 for text in given):
                break  # Codes such as 007 are names, not numbers.
            return [first.get(text, text) if text in given else None for _, text in cells]
    return [text or None for _, text in cells]


def _dates(texts: list[str], _: str) -> list[dict[str, Value]]:
    """The column read day first, and month first."""
    return [{text: day for text in texts if (day := _date(text, day_first))} for day_first in (True, False)]


def _date(text: str, day_first: bool) -> str | None:
    if found := re.fullmatch(_DAY, text):
        first, middle, last = map(int, found.groups()[:3])
        day, month = (first, middle) if day_first else (middle, first)
        time = re.sub(r"^(?=\d:)", "0", found[4] or "") if re.search("[1-9]", found[4] or "") else ""
        with suppress(ValueError):
            read = date(first, middle, last) if first > 999 else date(last, month, day)
            return f"{read} {time}".strip() if read.year > 999 else None
    for form in _NAMED_MONTHS if re.fullmatch(r"[\w ,-]{8,16}\d\d", text) and not text.isdigit() else ():
        with suppress(ValueError):
            return str(datetime.strptime(re.sub(r"[ ,-]+", " ", text), form).date())
    return None


def _numbers(texts: list[str], delimiter: str) -> list[dict[str, Value]]:
    """The column read with a decimal point, and with a decimal comma where that is likely."""
    is_won = any(re.search(_WON, text) for text in texts) and not any("." in text for text in texts)
    point, comma = (
        {text: number for text in texts if (number := _number(text.translate(marks))) is not None}
        for marks in ({}, str.maketrans(",.", ".,"))
    )
    readings: list[dict[str, Value]] = [{**point}, {**comma}]
    return readings if (delimiter == ";" and not is_won) or len(comma) > len(point) else readings[:1]


def _number(text: str) -> int | float | None:
    text = re.sub(_CURRENCY, "", unicodedata.normalize("NFKC", text)).replace("−", "-")
    text = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", text)
    if not re.fullmatch(_POINT, text) or not re.search(r"\d", text):
        return None
    number = float(text.replace(",", ""))
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
