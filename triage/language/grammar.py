"""Named patterns kept in TOML files, apart from the logic that uses them.

A rule is a list of alternatives separated by white space, tried in order. Each is a regular expression with
three shorthands: `_` is an optional space (Korean spacing is erratic), `…` is a short gap within a sentence,
and `{name}` is another rule. A rule never starts or ends in the middle of a Latin word.
"""

import re
import tomllib
from functools import cached_property
from pathlib import Path

_GAP = r"(?:[a-z']++|[^.?!\n]){0,14}?"
_EDGE = r"(?!(?<=[a-z])[a-z])"


class Grammar:
    def __init__(self, *paths: Path) -> None:
        self._paths = paths
        self._compiled: dict[str, re.Pattern[str]] = {}
        self._tables: dict[str, list[str]] = {}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        if name not in self._compiled:
            self._compiled[name] = re.compile(self._source(name))
        return self._compiled[name]

    def names(self, table: str) -> list[str]:
        if table not in self._tables:
            self._tables[table] = [
                name.partition(".")[2] for name in self.rules if name.startswith(f"{table}.")
            ]
        return self._tables[table]

    @cached_property
    def rules(self) -> dict[str, str]:
        rules: dict[str, str] = {}
        for path in self._paths:
            for key, value in tomllib.loads(path.read_text(encoding="utf-8")).items():
                is_table = isinstance(value, dict)
                rules |= {f"{key}.{name}": rule for name, rule in value.items()} if is_table else {key: value}
        return rules

    def _source(self, name: str) -> str:
        body = re.sub(r"\{([a-z_.]+)\}|_|…", self._expand, "|".join(self.rules[name].split()))
        return f"(?:{_EDGE}(?:{body}){_EDGE})"

    def _expand(self, shorthand: re.Match[str]) -> str:
        return self._source(shorthand[1]) if shorthand[1] else {"_": " ?", "…": _GAP}[shorthand[0]]
