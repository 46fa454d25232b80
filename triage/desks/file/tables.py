"""Spreadsheets as SQL tables that can only be read."""

import json
import logging
import re
import sqlite3
import time
import unicodedata
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from triage.errors import InvalidInput
from triage.formats.columns import Column
from triage.formats.tables import LeftOut, Table, naming, read_sheets, read_table

log = logging.getLogger(__name__)

MAX_SECONDS = 2.0
MAX_ROWS = 50
MAX_CHARACTERS = 8_000
MAX_NOTES = 10
_SUFFIXES = (".csv", ".tsv", ".xlsx")
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


class Tables:
    def __init__(self, paths: Iterable[Path]) -> None:
        with closing(sqlite3.connect(":memory:")) as database:
            self.schema = "\n".join(_load(database, file) for path in paths for file in _files(path))
            database.commit()
            self._image = database.serialize()

    def query(self, sql: str) -> str:
        """Each query gets a copy in memory, so even a write that got through would change nothing."""
        deadline = time.monotonic() + MAX_SECONDS
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(self._image)
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 500_000)
            database.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 200)
            database.set_authorizer(_only_reading)
            database.set_progress_handler(lambda: time.monotonic() > deadline, 100)
            try:
                return _report(database.execute(sql))
            except (sqlite3.Error, ValueError) as error:
                if time.monotonic() > deadline:
                    raise InvalidInput(f"the query took over {MAX_SECONDS:g} s; simplify it") from error
                raise InvalidInput(f"{error}. Send one SELECT over these tables:\n{self.schema}") from error


def _files(path: Path) -> list[Path]:
    """Excel keeps a ~$ file beside a workbook that is open."""
    files = [file for file in sorted(path.glob("[!.~]*")) if file.suffix.lower() in _SUFFIXES]
    if path.is_dir() and not files:
        raise InvalidInput(f"{path}: no .csv, .tsv or .xlsx file in this folder")
    texts = {file.stem for file in files if file.suffix.lower() != ".xlsx"}
    # A workbook beside its own export is the same table.
    return [file for file in files if file.suffix.lower() != ".xlsx" or file.stem not in texts] or [path]


def _load(database: sqlite3.Connection, path: Path) -> str:
    """Make a table of each sheet, and describe them for the model."""
    sheets = read_sheets(path)
    descriptions = []
    with naming(path):
        if not sheets:
            raise InvalidInput("the file is empty")
        for sheet in sheets:
            name = _identifier(path.stem if len(sheets) == 1 else f"{path.stem} {sheet.name}")
            table = read_table(sheet)
            columns = _named_columns(table)
            _create(database, name, columns)
            descriptions.append(_describe(name, columns, table.left_out))
            for left_out in table.left_out:
                log.info("%s: left out %r", path, str(left_out))
    return "\n".join(descriptions)


def _identifier(text: str) -> str:
    return re.sub(r"\W+", "_", unicodedata.normalize("NFC", text))


def _named_columns(table: Table) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for number, column in enumerate(table.columns(), 1):
        name = _identifier(column.title).strip("_").lower() or f"column_{number}"
        if name in columns:
            raise InvalidInput(f"the header names the column {name} twice")
        columns[name] = column
    return columns


def _create(database: sqlite3.Connection, name: str, columns: dict[str, Column]) -> None:
    rows = zip(*(column.values for column in columns.values()), strict=True)
    try:
        database.execute(f"CREATE TABLE {_definition(name, columns, text='TEXT COLLATE NOCASE')}")
        database.executemany(f'INSERT INTO "{name}" VALUES ({", ".join("?" * len(columns))})', rows)
    except sqlite3.Error as error:
        raise InvalidInput(str(error)) from error


def _definition(table: str, columns: dict[str, Column], text: str = "TEXT") -> str:
    fields = (
        f'"{name}" {"NUMERIC" if column.kind == "number" else text}' for name, column in columns.items()
    )
    return f'"{table}" ({", ".join(fields)})'


def _describe(table: str, columns: dict[str, Column], left_out: list[LeftOut]) -> str:
    """All that the file says beside its values, since a unit or a footnote changes what they mean."""
    values = [column.values for column in columns.values()]
    sample = json.dumps([each[0] for each in values if each], ensure_ascii=False)[:300]
    parts = [f"{_definition(table, columns)}, {len(values[0])} rows such as {sample}"]
    for name, column in columns.items():
        if re.search(r"[%$€£¥₩]", column.title):
            parts.append(f"{name} is titled {column.title!r}")
        if column.unit:
            parts.append(f"{name} is in {column.unit}")
        if column.remark:
            doubt = ": say that its sums and comparisons are unsure" if column.kind == "text" else ""
            parts.append(f"{name} {column.remark}{doubt}")
    said = [each.text[:200] for each in left_out if each.reason in ("a heading", "a note")]
    parts += [f"the file says {text!r}" for text in said[:MAX_NOTES]]
    if totals := [each for each in left_out if each.reason == "a total"]:
        parts.append(f"rows of totals are left out ({len(totals)}, such as {totals[-1].text[:60]!r})")
    return "; ".join(parts)


def _only_reading(action: int, _: str | None, function: str | None, *__: str | None) -> int:
    return sqlite3.SQLITE_OK if action in _READING and function != "load_extension" else sqlite3.SQLITE_DENY


def _report(cursor: sqlite3.Cursor) -> str:
    """One JSON object a row: a figure beside its column's name is harder to misread."""
    names = [column[0] for column in cursor.description or ()]
    names = [f"{name}_{n + 1}" if names.count(name) > 1 else name for n, name in enumerate(names)]
    report = ""
    for number, row in enumerate(cursor):
        report += json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=repr) + "\n"
        if number == MAX_ROWS or len(report) > MAX_CHARACTERS:
            kept = report.rstrip().rpartition("\n")[0] or report[:MAX_CHARACTERS]
            return f"{kept}\nThe rest is cut off: aggregate, or select less."
    return report.rstrip() or "No rows."
