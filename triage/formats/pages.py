"""The tables of an HTML page.

A page often keeps a row's details in one wide cell beneath it, shown on a click. Those become further
columns of that row.
"""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from triage.errors import InvalidInput
from triage.formats.rows import Sheet, check_size, numbered, tidy

DETAILS = "details"  # The title for what a hidden row says under no label.
_LABELLED = 60  # No label is longer.

Attributes = dict[str, str | None]


@dataclass
class _Cell:
    is_title: bool
    height: int
    width: int
    pieces: list[str] = field(default_factory=list)
    # Each list or inner row, as the indexes in `pieces` at which its items start and the last one ends.
    groups: list[list[int]] = field(default_factory=list)
    open_lists: list[list[int]] = field(default_factory=list)

    def text(self, start: int = 0, end: int | None = None) -> str:
        lines = (" ".join(line.split()) for line in "".join(self.pieces[start:end]).split("\n"))
        return tidy("\n".join(filter(None, lines)))

    def labelled(self) -> dict[str, str]:
        """The values by their labels, with the rest of the text under `DETAILS`."""
        found: list[tuple[str, str]] = []
        read_to = 0
        for marks in self.groups:
            if len(marks) % 2 == 0:
                continue
            for start, middle, end in zip(marks[::2], marks[1::2], marks[2::2], strict=False):
                label = self.text(start, middle)
                if start >= read_to and 0 < len(label) <= _LABELLED:
                    found += [(DETAILS, self.text(read_to, start)), (label, self.text(middle, end))]
                    read_to = end
        values: dict[str, str] = {}
        for label, text in [*found, (DETAILS, self.text(read_to))]:
            if text or label != DETAILS:
                values[label] = f"{values.get(label, '')}\n{text}".strip()
        return values


@dataclass
class _Row:
    is_hidden: bool = False
    cells: list[_Cell] = field(default_factory=list)

    def details(self) -> dict[str, str]:
        """What it adds to the row above; nothing if it is a row in its own right."""
        filled = [cell for cell in self.cells if cell.text()]
        if len(filled) != 1 or not (filled[0].width > 1 or len(self.cells) == 1):
            return {}
        values = filled[0].labelled()
        return values if self.is_hidden or values.keys() - {DETAILS} else {}


@dataclass
class _Table:
    rows: list[_Row] = field(default_factory=list)
    open_cell: _Cell | None = None


def read_page(text: str) -> list[Sheet]:
    page = _Page()
    page.feed(text)
    page.close()
    many = len(page.tables) > 1
    return [
        Sheet(numbered(_grid(table.rows)), f"table {number}" if many else "")
        for number, table in enumerate(page.tables, 1)
    ]


def _grid(rows: list[_Row]) -> list[list[str]]:
    grid: list[list[str]] = []
    details: dict[int, dict[str, str]] = {}  # By index in the grid.
    spans: dict[int, tuple[int, str]] = {}  # By column: the last row that a cell reaches, and its text.
    header = 0
    for number, row in enumerate(rows):
        if len(grid) > header + 1 and len(grid[-1]) > 1 and (more := row.details()):
            details.setdefault(len(grid) - 1, {}).update(more)
            continue
        if not details and len(row.cells) > 1 and all(cell.is_title for cell in row.cells):
            header = len(grid)
        grid.append(_spread(row, number, spans))
    labels = list(dict.fromkeys(label for more in details.values() for label in more))
    if labels:
        width = max(map(len, grid))
        check_size(len(grid) * (width + len(labels)))
        if len(grid[header]) < 2:
            header = next(index for index, cells in enumerate(grid) if len(cells) > 1)
        details[header] = {label: label for label in labels}
        for index, more in details.items():
            grid[index] += [""] * (width - len(grid[index])) + [more.get(label, "") for label in labels]
    return grid


def _spread(row: _Row, number: int, spans: dict[int, tuple[int, str]]) -> list[str]:
    """A merged cell's text goes in every place that it covers, unless it is alone in its row."""
    texts: list[str] = []

    def take_from_above() -> None:
        while (span := spans.get(len(texts))) and span[0] >= number:
            texts.append(span[1])

    take_from_above()
    for cell in row.cells:
        text = cell.text()
        for _ in range(cell.width if len(row.cells) > 1 or texts else 1):
            spans[len(texts)] = (number + cell.height - 1, text)
            texts.append(text)
        take_from_above()
    return texts


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[_Table] = []
        self._open: list[_Table] = []
        self._size = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table" or (tag == "tr" and not self._open):
            self._open.append(_Table())
            self.tables.append(self._open[-1])
        elif self._open and tag in ("tr", "td", "th"):
            self._start_row_or_cell(self._open[-1], tag, dict(attrs))
        elif self._open and (cell := self._open[-1].open_cell):
            if tag in ("ul", "ol", "dl"):
                cell.open_lists.append([])
            elif tag in ("li", "dt", "dd") and cell.open_lists:
                cell.open_lists[-1].append(len(cell.pieces))
            if tag in ("br", "p", "div", "li", "dt", "dd"):
                cell.pieces.append("\n")

    def _start_row_or_cell(self, table: _Table, tag: str, attributes: Attributes) -> None:
        table.open_cell = None
        if tag == "tr" or not table.rows:
            style = (attributes.get("style") or "").replace(" ", "").lower()
            table.rows.append(_Row("hidden" in attributes or "display:none" in style))
        if tag != "tr":
            table.open_cell = _Cell(tag == "th", _span(attributes, "rowspan"), _span(attributes, "colspan"))
            table.rows[-1].cells.append(table.open_cell)
            self._size += table.open_cell.height * table.open_cell.width
            check_size(self._size)

    def handle_endtag(self, tag: str) -> None:
        if not self._open:
            return
        table = self._open[-1]
        if tag in ("td", "th", "tr", "table"):
            table.open_cell = None
        elif tag in ("ul", "ol", "dl") and (cell := table.open_cell) and cell.open_lists:
            marks = [*cell.open_lists.pop(), len(cell.pieces)]
            if not cell.open_lists and (tag == "dl" or len(marks) == 3):  # A longer list is just a list.
                cell.groups.append(marks)
        if tag == "table":
            self._open.pop()
            if self._open and (outer := self._open[-1].open_cell):
                _copy_into(outer, table)

    def handle_data(self, data: str) -> None:
        if self._open and (cell := self._open[-1].open_cell) and not self.cdata_elem:
            cell.pieces.append(data)

    def close(self) -> None:
        super().close()
        if any(table.open_cell for table in self._open):
            raise InvalidInput("the page ends in the middle of its table; save it again")


def _copy_into(outer: _Cell, table: _Table) -> None:
    """A table inside a cell is that cell's text too, a line a row. Pages also nest tables for layout."""
    for row in table.rows[:50]:
        outer.pieces.append("\n")
        start = len(outer.pieces)
        outer.pieces += [f"{cell.text()[:10_000]} " for cell in row.cells[:20]]
        if [cell.is_title for cell in row.cells[:2]] == [True, False] and not outer.open_lists:
            outer.groups.append(list(range(start, len(outer.pieces) + 1)))


def _span(attributes: Attributes, name: str) -> int:
    digits = re.search(r"[1-9][0-9]{0,6}", attributes.get(name) or "")
    return int(digits[0]) if digits else 1
