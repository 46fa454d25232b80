"""Checking data from outside, and the one wording of what is wrong with it."""

import json
from collections.abc import Sequence

from pydantic import ValidationError

from triage.errors import InvalidInput

MAX_CAUSES = 5
MAX_VALUE_CHARACTERS = 4_000
MAX_VALUE_DEPTH = 10

Location = Sequence[int | str]


def causes(error: ValidationError, *within: str) -> str:
    """Name each field at fault and why, without quoting its value. `within` is the way to the whole."""
    problems = error.errors()[:MAX_CAUSES]
    return "; ".join(cause((*within, *problem["loc"]), problem["msg"]) for problem in problems)


def cause(location: Location, reason: str) -> str:
    field = ".".join(str(part)[:60] for part in location)
    return f"{field}: {reason}".removeprefix(": ").replace("Value error, ", "")


def check_size(location: Location, value: object) -> None:
    """For free-form JSON that is stored, and then travels with every turn."""
    if _nests_deeper(value, MAX_VALUE_DEPTH):
        raise InvalidInput(cause(location, f"must be nested at most {MAX_VALUE_DEPTH} deep"))
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    if len(text) > MAX_VALUE_CHARACTERS:
        raise InvalidInput(cause(location, f"must be at most {MAX_VALUE_CHARACTERS:,} characters"))


def _nests_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list | tuple):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_deeper(item, levels - 1) for item in items)
