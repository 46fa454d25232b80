"""The one reader of tables: CSV in its dialects, Excel and HTML, told apart by content.

`read_sheets` gives a file's cells as text. `read_table` also finds the titles, and sets aside, each with its
reason, the rows that are not data.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Literal

from triage.errors import InvalidInput
from triage.formats.cells import read_date, read_number
from triage.formats.columns import Column, typed_column
from triage.formats.delimited import read_delimited
from triage.formats.pages import read_page
from triage.formats.rows import Row, Sheet, check_size
from triage.formats.text import decode, read_bytes
from triage.formats.totals import total_rows

_TITLES_WITHIN = 50  # Rows.
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNIT = re.compile(r"\W*|[(\[]\D*[)\]]|[천백만억 ]*원|개|건|명|kg|g|cm|mm|KRW|USD|EUR")
_NOTE = re.compile(
    r"[※*(\[`]|#(?!\d)|[-=_]{3}|주\d?\)|[^\d:]{1,20}:(?!//)|(?:출처|자료|단위|source|notes?)\b", re.IGNORECASE
)


Reason = Literal["a heading", "a note", "a total", "the titles again"]


@dataclass(frozen=True)
class LeftOut:
    place: str
    text: str
    reason: Reason

    def __str__(self) -> str:
        return f"{self.place}, {self.reason}: {self.text[:200]}"


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    titles: list[str]  # As written. A column may have none.
    units: list[str]  # From a row of units beneath the titles, if there is one.
    rows: list[Row]
    left_out: list[LeftOut]

    def columns(self) -> list[Column]:
        """Typed, and without those that have neither a title nor a value."""
        return [
            typed_column(
                title or f"column {index + 1}",
                [(self.sheet.place(row), row.cell(index)) for row in self.rows],
                unit=self.units[index],
                may_have_decimal_comma=self.sheet.delimiter == ";",
            )
            for index, title in enumerate(self.titles)
            if title or any(row.cell(index) for row in self.rows)
        ]


def read_sheets(path: Path) -> list[Sheet]:
    return sheets_in(read_bytes(path), path)


def sheets_in(data: bytes, name: object) -> list[Sheet]:
    """Those that hold anything."""
    text = "" if is_workbook(data) else decode(data, name)
    with naming(name):
        if is_workbook(data):
            from triage.formats.workbooks import read_workbook  # Its library is slow to load.

            sheets = read_workbook(data)
        else:
            sheets = read_page(text) if _is_page(text) else [read_delimited(text)]
    return [sheet for sheet in sheets if any(row.filled for row in sheet.rows)]


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOK)


def _is_page(text: str) -> bool:
    """A cell of a CSV file may hold markup too."""
    is_markup = text.lstrip().startswith("<") or re.search(r"(?i)</(?:table|div|body|html)>\s*$", text[-200:])
    return bool(is_markup and re.search(r"(?i)<t(?:able|r)[\s>]", text))


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the file, or the place in it, before the cause of a refusal."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{place}: {error}") from error


def read_table(sheet: Sheet) -> Table:
    """The titles are the first row that is about full, unless that is data already."""
    rows = [row for row in sheet.rows if row.filled]
    start = _first_full_row(rows)
    if _is_data(rows[start], rows[start + 1 :]):
        above = rows[start - 1]
        has_titles = start and (len(above.filled) > 1 or not above.cell(0)) and not _is_remark(above)
        if not has_titles:
            return _table(sheet, rows, start, [""] * len(rows[start].cells), 0)
        start -= 1  # Titles with a gap among them.
    return _table(sheet, rows, start, *_titles(rows[start : start + 3]))


def find_table(sheet: Sheet, are_titles: Callable[[list[str]], bool]) -> Table | None:
    """For a caller that knows which titles it wants."""
    rows = [row for row in sheet.rows if row.filled]
    for start, row in enumerate(rows[:_TITLES_WITHIN]):
        for titles, depth in ((row.cells, 1), _titles(rows[start : start + 3])):
            if are_titles(titles):
                return _table(sheet, rows, start, titles, depth)
    return None


def _table(sheet: Sheet, rows: list[Row], start: int, titles: list[str], depth: int) -> Table:
    """The titles take `depth` rows, from `start`."""
    check_size(len(titles) * len(rows))
    left_out = [_left_out(sheet, row, "a heading") for row in rows[:start]]
    units = _units(rows[start + depth :], len(titles)) if depth else []
    depth += bool(units)
    head, body = [row.cells for row in rows[start : start + depth]], rows[start + depth :]
    totals = total_rows(body)
    notes = _notes(body, titles, totals, sheet)
    kept = []
    for row in body:
        if row.cells in head:
            left_out.append(_left_out(sheet, row, "the titles again"))
        elif row.number in totals:
            left_out.append(_left_out(sheet, row, "a total"))
        elif row.number in notes:
            left_out.append(_left_out(sheet, row, "a note"))
        elif any(row.cells[len(titles) :]):
            raise InvalidInput(
                f"{sheet.place(row)}: more cells than the header has; quote text that contains the delimiter"
            )
        else:
            kept.append(row)
    return Table(sheet, titles, units or [""] * len(titles), kept, left_out)


def _left_out(sheet: Sheet, row: Row, reason: Reason) -> LeftOut:
    return LeftOut(sheet.place(row), " ".join(row.filled), reason)


def _first_full_row(rows: list[Row]) -> int:
    counts = [len(row.filled) for row in rows]
    widths = Counter(count for count in counts if count > 1)
    usual = max(widths, key=lambda count: (widths[count], count), default=1)
    enough = max(usual - 1, min(usual, 3))
    full = (index for index, row in enumerate(rows) if counts[index] >= enough and not _is_remark(row))
    return next(full, counts.index(usual))


def _is_remark(row: Row) -> bool:
    states_unit = any(re.match(r"\W*(?:단위|unit) ?:", cell, re.IGNORECASE) for cell in row.filled)
    return states_unit or (len(row.filled) == 1 and bool(_NOTE.match(row.filled[0])))


def _is_figure(cell: str) -> bool:
    return bool(read_number(cell) or read_date(cell) or read_date(cell, day_first=True))


def _is_data(first: Row, others: list[Row]) -> bool:
    """Whether there is no header: the first row has figures just where the next has, and of their kind."""
    if not others:
        return False
    figures = [cell for cell in first.cells if _is_figure(cell)]
    is_alike = all(
        (_is_figure(above), bool(read_number(above))) == (_is_figure(below), bool(read_number(below)))
        for above, below in zip(first.cells, others[0].cells, strict=False)
        if above and below
    )
    numbers = [number.value for cell in figures if (number := read_number(cell))]
    are_years = all(re.fullmatch(r"(?:19|20)\d\d", cell) for cell in figures)
    are_a_scale = len(numbers) == len(figures) > 1 and all(low < high for low, high in pairwise(numbers))
    return is_alike and not (are_years or are_a_scale)


def _titles(rows: list[Row]) -> tuple[list[str], int]:
    """The titles, and how many rows they take: a second may give the parts of a merged title."""
    titles = rows[0].cells
    if len(rows) < 2 or any(map(_is_figure, rows[1].cells)) or any(rows[1].cells[len(titles) :]):
        return titles, 1
    pairs = list(zip_longest(titles, rows[1].cells[: len(titles)], fillvalue=""))
    is_merged = any(below and above in ("", left) for (left, _), (above, below) in pairwise(pairs))
    is_over_figures = len(rows) > 2 and any(
        below and _is_figure(rows[2].cell(index)) for index, (_, below) in enumerate(pairs)
    )
    if not (is_merged and is_over_figures):
        return titles, 1
    joined, group = [], ""
    for above, below in pairs:
        group = above or group
        joined.append(f"{group} {below}".strip() if below and below != above else above)
    return joined, 2


def _units(rows: list[Row], width: int) -> list[str]:
    if width < 2 or not rows or not all(map(_UNIT.fullmatch, rows[0].cells)):
        return []
    return [rows[0].cell(index).strip("()[]-= ") for index in range(width)]


def _notes(body: list[Row], titles: list[str], totals: set[int], sheet: Sheet) -> set[int]:
    """A lone cell is a row with gaps, unless it reads like a note or stands apart below the table."""
    if len(titles) < 2:
        return set()
    first = next((index for index, title in enumerate(titles) if title), 0)
    lone = [row for row in body if len(row.filled) == 1 and any(row.cells[: first + 1])]
    notes = {row.number for row in lone if _NOTE.match(row.filled[0])}
    full = [row for row in body if len(row.filled) > 1]
    if not full:
        return notes
    most_words = max(len(row.filled[0].split()) for row in full)
    is_apart = full[-1].number in totals
    for row in sheet.rows:
        if row.number <= full[-1].number:
            continue
        if not row.filled:
            is_apart = True
        elif is_apart or (row.cell(first) and len(row.cell(first).split()) > most_words + 1):
            notes.add(row.number)
    return notes
