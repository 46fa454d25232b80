"""CSV files as SQL tables that can only be read."""

import json
import re
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from triage.desks.file.csv_files import read_csv
from triage.errors import InvalidInput

MAX_SECONDS = 2.0
MAX_ROWS = 50
MAX_CHARACTERS = 8_000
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
    files = [file for file in sorted(path.glob("[!.]*")) if file.suffix.lower() in (".csv", ".tsv")]
    if path.is_dir() and not files:
        raise InvalidInput(f"{path}: no .csv file in this folder")
    return files or [path]


def _load(database: sqlite3.Connection, path: Path) -> str:
    """Make the table, and describe it for the model. Names hold only letters, digits and underscores."""
    table, columns = re.sub(r"\W+", "_", path.stem), read_csv(path)
    kinds = {
        name: "TEXT" if {*map(type, v)} <= {str, type(None)} else "NUMERIC" for name, v in columns.items()
    }
    definition = f'"{table}" (' + ", ".join(f'"{name}" {kind}' for name, kind in kinds.items()) + ")"
    rows = list(zip(*columns.values(), strict=True))
    try:
        database.execute(f"CREATE TABLE {definition}".replace('" TEXT', '" TEXT COLLATE NOCASE'))
        database.executemany(f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(columns))})', rows)
    except sqlite3.Error as error:
        raise InvalidInput(f"{path}: {error}") from error
    sample = json.dumps(rows[:1], ensure_ascii=False)[1:-1][:300]
    mixed = (name for name, values in columns.items() if kinds[name] != "TEXT" and str in map(type, values))
    warnings = "".join(f"; {name} also holds text, so say that its sums are unsure" for name in mixed)
    return f"{definition}, {len(rows)} rows such as {sample}{warnings}"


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
