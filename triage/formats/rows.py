"""What every kind of table file is first read into: sheets of rows of text."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from triage.errors import InvalidInput

MAX_CELLS = 2_000_000
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\ud800-\udfff\ufeff]")


@dataclass(frozen=True)
class Row:
    number: int  # Counted from 1. In a text file, the line on which the row starts.
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    """A CSV file, a workbook's sheet or a page's table. Blank rows are kept."""

    rows: list[Row]
    name: str = ""
    delimiter: str = ""  # Only a CSV file has one.

    def place(self, row: Row) -> str:
        place = f"line {row.number}" if self.delimiter else f"row {row.number}"
        return f"{self.name}, {place}" if self.name else place


def numbered(grid: Iterable[Iterable[str]]) -> list[Row]:
    return [Row(number, [tidy(cell) for cell in cells]) for number, cells in enumerate(grid, 1)]


def tidy(text: str) -> str:
    """The text as it looks: composed Hangul, with nothing invisible in or around it."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text).replace("\xa0", " ")).strip()


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InvalidInput(f"the table spans more than the limit of {MAX_CELLS:,} cells")
