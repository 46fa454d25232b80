"""A recorded session as a conversation file."""

import datetime as dt
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import yaml

from triage.errors import InvalidInput

Record = dict[str, Any]

_NO_FAULTS = ("human_requested", "guardrail")
_HEAD = """\
# The expectations are what happened: correct them to what should have.
# A turn that was flagged for a fault expects that flag to be gone, so it fails while the fault lasts.
"""


def write_conversation(session: Record, path: Path, pinned: dt.date | None) -> None:
    try:
        with path.open("x", encoding="utf-8") as out:
            out.write(as_conversation(session, pinned))
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}") from error


def as_conversation(session: Record, pinned: dt.date | None) -> str:
    turns: list[Record] = session["turns"]
    file = {"desk": session["desk"], "today": pinned or dt.date.fromisoformat(turns[0]["at"][:10])}
    if any(turn["with_person"] for turn in turns):
        file["staffed"] = True
    if remembered := [step["data"] for step in turns[0]["steps"] if step["name"] == "load_memory"]:
        file["memory"] = {key: value for key, value in remembered[0].items() if value is not None}
    file["turns"] = list(_entries(turns))
    return _HEAD + yaml.safe_dump(file, allow_unicode=True, sort_keys=False, width=110)


def _entries(turns: list[Record]) -> Iterator[Record]:
    for turn, later in zip_longest(turns, turns[1:], fillvalue=Record()):
        was_sent_again = "error" in turn and turn["message"] == later.get("message")
        if not was_sent_again:
            typed = {"set": turn["set"]} if turn.get("set") is not None else {}
            yield {"say": turn["message"], **typed, "expect": _expectation(turn)}
        for event in turn.get("then", []):
            if event["kind"] == "reply":
                yield {"person": event["text"]}
            elif event["kind"] == "take":
                yield {"take": True}
            else:
                yield {"release": {field: event[field] for field in ("to", "note") if event.get(field)}}


def _expectation(turn: Record) -> Record:
    expect: Record = {}
    if "error" not in turn:
        expect = {"agent": turn["agent"], "handoffs": [f"{h['from']} → {h['to']}" for h in turn["handoffs"]]}
    if turn["with_person"]:
        expect["with_person"] = True
    if state := {key: value for key, value in turn.get("changes", {}).items() if _is_flat(value)}:
        expect["state"] = state
    if turn["flags"]:
        expect["flags"] = [flag for flag in turn["flags"] if flag in _NO_FAULTS]
    return expect


def _is_flat(value: object) -> bool:
    """Deeper parts of a state are the desk's bookkeeping, which would make the file brittle."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return not any(isinstance(part, dict | list) for part in parts)
