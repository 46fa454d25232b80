"""Traces as lines of plain text, which read the same in a terminal, a pipe and a bug report."""

import json
import re
from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len

from triage.engine.tracing.endings import ENDINGS
from triage.engine.tracing.flags import MEANINGS

Record = dict[str, Any]
Branch = tuple[int, str]
"""A line of a tree, with its depth."""


def listed(session: Record) -> Iterator[str]:
    path, count = session["path"], session["turn_count"]
    shown = path if len(path) <= 12 else [*path[:6], f"({len(path) - 11} more)", *path[-5:]]
    head = [session["session_id"], session["at"][:16].replace("T", " "), session["desk"]]
    yield "  ".join([*head, f"{count} turn" + "s" * (count != 1)]) + _marked(session["flags"])
    yield f"    > {_short(session['first_message'], 80)}"
    yield f"    {' → '.join(shown)}"


def tree(session: Record) -> Iterator[str]:
    yield f"Session {session['session_id']} · {session['desk']}"
    for number, turn in enumerate(session["turns"], 1):
        tokens = turn["usage"]["input_tokens"] + turn["usage"]["output_tokens"]
        yield ""
        cost = f"{turn['ms']:,.1f} ms · {tokens:,} tokens"
        yield f"Turn {number} · {turn['at']} · {cost}{_marked(turn['flags'])}"
        yield from _with_guides([*_branches(turn), *map(_by_a_person, turn.get("then", []))])


def summed_up(summary: Record) -> Iterator[str]:
    latest = "The latest " if summary["sessions"] == summary["limit"] else ""
    yield f"{latest}{summary['sessions']:,} sessions, {summary['turns']:,} turns"
    yield ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in summary["outcomes"].items())
    yield "Answers rated helpful: {helpful:,}, unhelpful: {unhelpful:,}".format(**summary["ratings"])
    yield from _table("Who hands to whom", summary["handoffs"])
    yield from _table("Where users leave", [_exit(row) for row in summary["exits"]])
    yield from _table("Each agent's time and tokens in a turn", summary["agents"])
    flags = [
        {"flag": flag, "sessions": n, "meaning": MEANINGS.get(flag)} for flag, n in summary["flags"].items()
    ]
    yield from _table("Flags", flags)


def as_json(record: Record) -> str:
    """One line, with the characters escaped that a terminal obeys or a reader takes for a line's end."""
    line = json.dumps(record, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda found: f"\\u{ord(found[0]):04x}", line)


def _branches(turn: Record) -> Iterator[Branch]:
    yield 0, f"user: {turn['message']}"
    for step in turn["steps"]:
        yield step["depth"], f"{_title(step)} · {step['ms']:,.1f} ms"
        for field in (
            "reason",
            "arguments",
            "result",
            "data",
            "previous_response_id",
            "response_id",
            "error",
        ):
            if step.get(field) and step[field] != "{}":
                yield step["depth"] + 1, f"{field}: {_short(step[field])}"
    for field in ("changes", "context"):
        if turn.get(field):
            yield 0, field
            yield from ((1, f"{key}: {_short(value)}") for key, value in turn[field].items())
    yield 0, f"last_agent: {turn['agent']} · previous_response_id: {turn['previous_response_id'] or 'null'}"
    if "error" in turn:
        yield 0, f"error: {turn['error']}"
    elif turn["answer"]:
        yield 0, f"answer: {turn['answer']}"
    if "helpful" in turn:
        yield 0, "rated helpful" if turn["helpful"] else "rated unhelpful"


def _by_a_person(event: Record) -> Branch:
    details = [event[field] for field in ("text", "to", "note") if event.get(field)]
    doer = "desk" if event["kind"] == "timeout" else event.get("operator") or "person"
    return 0, " · ".join([f"{doer}: {event['kind']}", event["at"], *details])


def _exit(row: Record) -> Record:
    return {
        "desk": row["desk"],
        "agent": row["agent"],
        "count": row["count"],
        "how": f"{row['outcome']}: {ENDINGS[row['ending']]['meaning']}",
        "question": _short(row["question_text"] or row["question"] or "", 60),
    }


def _title(step: Record) -> str:
    if step["kind"] == "llm":
        tokens = f"{step.get('input_tokens', 0):,} tokens in, {step.get('output_tokens', 0):,} out"
        return f"LLM {step['name']} · {tokens}"
    return "routine" if step["kind"] == "routine" else f"{step['kind']} {step['name']}"


def _with_guides(branches: list[Branch]) -> list[str]:
    """Drawn from the bottom up, where it is known which depths have more to come."""
    lines: list[str] = []
    continuing: set[int] = set()
    for depth, text in reversed(branches):
        guides = ["│  " if level in continuing else "   " for level in range(depth + 1)]
        first, *rest = text.split("\n")
        fork = "├─ " if depth in continuing else "└─ "
        lines += reversed(["".join([*guides[:-1], fork, first]), *("".join([*guides, r]) for r in rest)])
        continuing = {level for level in continuing if level < depth} | {depth}
    return [line.rstrip() for line in reversed(lines)]


def _table(title: str, rows: list[Record]) -> Iterator[str]:
    if not rows:
        return
    yield from ("", title)
    columns = []
    for name, first in rows[0].items():
        is_number = isinstance(first, int | float)
        style = ",.1f" if name.endswith("_ms") else ","
        cells = [name, *(format(row[name], style) if is_number else row[name] or "-" for row in rows)]
        width = max(map(cell_len, cells))
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        columns.append(
            [gap + cell if is_number else cell + gap for cell, gap in zip(cells, gaps, strict=True)]
        )
    yield from ("  " + "  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _marked(flags: list[str]) -> str:
    return f"  ⚑ {', '.join(flags)}" if flags else ""


def _short(value: object, limit: int = 200) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= limit else text[: limit - 1] + "…"
