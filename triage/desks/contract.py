"""An output contract: every answer is one JSON object with these keys, in this order."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from triage.engine.context import Turn


def object_in(text: str) -> dict[str, Any]:
    """The JSON object in a model's answer, even inside a code fence or a sentence; empty if it has none."""
    with suppress(ValueError, RecursionError):
        decoder = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
        found = dict(decoder.raw_decode(text, text.index("{"))[0])
        # What no reply can hold, such as an escaped lone surrogate or 1e999, voids the object.
        json.dumps(found, ensure_ascii=False, allow_nan=False).encode()
        return found
    return {}


def enforce(turn: Turn[Any], keys: Sequence[str], values: Mapping[str, Any]) -> str:
    turn.data = {key: values.get(key) for key in keys}
    return json.dumps(turn.data, ensure_ascii=False)
