"""Rows of text from a workbook, an HTML page or a CSV file, told apart by content."""

import csv
import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from html.parser import HTMLParser

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from triage.errors import InvalidInput

MAX_UNPACKED_BYTES = 50_000_000
MAX_CELLS = 2_000_000
UNCLOSED_QUOTE = "\x04"  # Stands alone in the row where a quotation opens and never closes.

Table = list[list[str]]
Place = tuple[int, int]


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def workbook_tables(data: bytes) -> list[Table]:
    try:
        percents = _inspect_xlsx(data) if data.startswith(b"PK") else set()
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [_sheet_table(workbook.get_sheet_by_name(name), percents) for name in workbook.sheet_names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidInput(f"not a readable workbook ({error}); save it again as xlsx or CSV") from error


def text_tables(text: str) -> list[Table]:
    """For CSV, one reading per delimiter: the caller keeps the one in which it finds a header."""
    if re.search(r"<t(?:able|r)[\s>]", text, re.IGNORECASE):
        page = _Page()
        page.feed(text)
        page.close()
        return page.tables
    return [_csv_table(text, delimiter) for delimiter in ",\t;|" if delimiter in text]


def _csv_table(text: str, delimiter: str) -> Table:
    # The sentinel row shows whether the last quote was closed: an open one swallows the rows after it.
    reader = csv.reader(io.StringIO(f"{text}\n{UNCLOSED_QUOTE}"), delimiter=delimiter, skipinitialspace=True)
    try:
        *rows, last = reader
    except csv.Error as error:
        raise InvalidInput(f"line {reader.line_num}: {error}") from error
    if last != [UNCLOSED_QUOTE]:
        rows.append([UNCLOSED_QUOTE])
    return rows


def _inspect_xlsx(data: bytes) -> set[tuple[Place, float]]:
    """Refuse what would exhaust memory, and find the cells shown as percentages (0.035 for 3.5%)."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InvalidInput(f"the workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
        # A member that is larger than it claims fails its checksum here, having cost only the claimed size.
        parts = {m.filename: archive.open(m).read(m.file_size + 1) for m in archive.infolist()}
    styles = _percent_styles(parts.get("xl/styles.xml", b""))
    percents = set()
    for part in parts.values():
        height = width = 0
        for letters, digits, style, value in _XLSX_CELL.findall(part):
            place = (int(digits) - 1, _column(letters))
            height, width = max(height, place[0] + 1), max(width, place[1] + 1)
            if value and int(style or 0) in styles:
                percents.add((place, float(value)))
            if value:
                _check_cells(height * width)
    return percents


_XLSX_CELL = re.compile(
    rb'<(?:\w{1,9}:)?c (?=[^<>]{0,99}?\br="([A-Z]{1,3})(\d{1,9})")(?:(?=[^<>]{0,99}?\bs="(\d{1,9})"))?'
    rb"[^<>]{0,199}(?<!/)>(?:<v>(\d+(?:\.\d+)?(?:[eE]-?\d+)?)</v>)?"
)


def _percent_styles(styles: bytes) -> set[int]:
    custom = re.findall(rb'<numFmt numFmtId="(\d+)" formatCode="[^"\\&]{0,99}%', styles)
    formats = re.findall(rb'<xf [^<>]*?numFmtId="(\d+)"', styles.partition(b"<cellXfs")[2])
    return {index for index, number in enumerate(formats) if number in {b"9", b"10", *custom}}


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InvalidInput(f"the table spans more than the limit of {MAX_CELLS:,} cells")


def _sheet_table(sheet: CalamineSheet, percents: set[tuple[Place, float]]) -> Table:
    last_row, last_column = sheet.end or (0, 0)
    _check_cells((last_row + 1) * (last_column + 1))
    table = [
        [_cell_text(value, ((y, x), value) in percents) for x, value in enumerate(row)]
        for y, row in enumerate(sheet.to_python(skip_empty_area=False))
    ]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in table[top + 1 : bottom + 1]:
            row[left : left + 1] = table[top][left : left + 1]
    return table


def _cell_text(value: object, percent: bool) -> str:
    if isinstance(value, float):
        return f"{value * 100:.10g}%" if percent else f"{value:.15g}"
    return str(value).replace("_x000D_", "")


@dataclass
class _Grid:
    """One HTML table being read."""

    rows: Table = field(default_factory=list)
    spans: dict[int, tuple[int, str]] = field(default_factory=dict)  # column: (its last row, its text)
    cell: list[str] | None = None
    size: tuple[int, int] = (1, 1)

    def end_cell(self) -> None:
        if self.cell is not None:
            text = "".join(self.cell).strip()
            for _ in range(self.size[1]):
                self.spans[len(self.rows[-1])] = (len(self.rows) + self.size[0] - 1, text)
                self.rows[-1].append(text)
            self.cell = None
            self.fill_spans()

    def fill_spans(self) -> None:
        row = self.rows[-1]
        while (span := self.spans.get(len(row))) and span[0] >= len(self.rows):
            row.append(span[1])


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[Table] = []
        self._open: list[_Grid] = []
        self._cells = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table" or (tag == "tr" and not self._open):
            self._open.append(_Grid())
            self.tables.append(self._open[-1].rows)
        if not self._open:
            return
        grid = self._open[-1]
        if tag in ("tr", "td", "th"):
            grid.end_cell()
        if tag == "tr" or (tag in ("td", "th") and not grid.rows):
            grid.rows.append([])
            grid.fill_spans()
        if tag in ("td", "th"):
            grid.cell, grid.size = [], (_span(attrs, "rowspan"), _span(attrs, "colspan"))
            self._cells += grid.size[0] * grid.size[1]
            _check_cells(self._cells)
        elif tag in ("br", "p", "li", "div") and grid.cell is not None:
            grid.cell.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if self._open and tag in ("td", "th", "tr", "table"):
            self._open[-1].end_cell()
        if self._open and tag == "table":
            inner = self._open.pop()
            if self._open and (cell := self._open[-1].cell) is not None:  # A tier table inside a cell.
                cell += ["\n" + " ".join(row)[:500] for row in inner.rows[:50]]

    def handle_data(self, data: str) -> None:
        if self._open and (cell := self._open[-1].cell) is not None and not self.cdata_elem:
            cell.append(data)

    def close(self) -> None:
        super().close()
        if any(grid.cell is not None for grid in self._open):
            raise InvalidInput("the page ends in the middle of its table; save it again")


def _span(attrs: list[tuple[str, str | None]], name: str) -> int:
    digits = re.search(r"[1-9][0-9]{0,6}", dict(attrs).get(name) or "")
    return int(digits[0]) if digits else 1
