"""CSV and its dialects."""

import csv
import io
import re
from collections import Counter

from triage.errors import InvalidInput
from triage.formats.rows import Row, Sheet, check_size, tidy

_DELIMITERS = "\t;|,"  # The first wins a tie, and a comma is the likeliest to be part of the text.
_SAMPLE = 50_000
_END = "\x04"  # Read as a row of its own, unless an open quotation swallows it.


def read_delimited(text: str) -> Sheet:
    if declared := re.match(r'"?sep=(.)"?\n', text):  # Excel's way to name the delimiter.
        delimiter, text = declared[1], text[declared.end() - 1 :]
    else:
        delimiter = _delimiter(text[:_SAMPLE])
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=delimiter, skipinitialspace=True)
    rows, line, size = [], 1, 0
    try:
        for cells in reader:
            size += len(cells) or 1
            check_size(size)
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InvalidInput(f"line {line}: {error}; is a quotation mark never closed?") from error
    last = rows.pop()
    if last.cells != [_END]:
        raise InvalidInput(f"line {last.number}: a quotation mark is never closed")
    return Sheet([Row(row.number, [_plain(cell) for cell in row.cells]) for row in rows], delimiter=delimiter)


def _delimiter(sample: str) -> str:
    best = max(_DELIMITERS, key=lambda delimiter: _fit(sample, delimiter))
    return best if best in sample else ","


def _fit(sample: str, delimiter: str) -> tuple[float, int]:
    """The share of rows that it splits, plus the share that it splits alike; then how finely."""
    reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    widths = [len(cells) for cells in reader if cells]
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0, 0
    [(width, alike)] = split.most_common(1)
    return (split.total() + alike) / len(widths), width


def _plain(cell: str) -> str:
    """Spreadsheets write ="007" to keep a cell as text."""
    cell = tidy(cell)
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
