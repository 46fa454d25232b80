"""Labelled messages, and a check of their files: `python -m scripts.training.messages FILE…`.

A line such as `== plans: ranking daily` gives the stage and the labels of the messages under it, and
`[3천만원|amount]` gives a found thing its role. docs/reading.md lists the labels.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from triage.desks.parking.reader.labels import HEADS, NONE, ROLES, Stage
from triage.language.text import normalize

FOLDER = Path(__file__).with_name("messages")
UNKNOWN = "?"  # As a label: nobody has said what these messages ask, so only their roles are learnt.

_HEAD_OF = {label: head for head, labels in HEADS.items() for label in labels}
_ROLES = {role for roles in ROLES.values() for role in roles}
_SPAN = re.compile(r"\[([^\[\]|]+)\|([^\[\]|]+)\]")


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    role: str


@dataclass(frozen=True)
class Message:
    place: str  # The file and the line.
    stage: Stage
    labels: dict[str, str]  # By head.
    text: str  # Normalized, with no marks.
    spans: tuple[Span, ...]


def load(path: Path) -> Iterator[Message]:
    heading = None
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        place = f"{path.name}:{number}"
        if line.startswith("=="):
            heading = _heading(line, place)
        elif line.strip() and not line.startswith("#"):
            if heading is None:
                raise ValueError(f"{place}: a line such as `== first: advise` must come first")
            yield Message(place, *heading, *_unmarked(normalize(line), place))


def _heading(line: str, place: str) -> tuple[Stage, dict[str, str]]:
    stage, _, names = line.removeprefix("==").strip().partition(":")
    if stage not in get_args(Stage):
        raise ValueError(f"{place}: the stage is one of {', '.join(get_args(Stage))}")
    labels = dict.fromkeys(HEADS, NONE)
    for name in names.split():
        if name == UNKNOWN:
            del labels["ask"]
        elif name not in _HEAD_OF:
            raise ValueError(f"{place}: no label is called {name!r}")
        elif labels[_HEAD_OF[name]] != NONE:
            raise ValueError(f"{place}: choose one of {labels[_HEAD_OF[name]]} and {name}")
        else:
            labels[_HEAD_OF[name]] = name
    if labels["answer"] != NONE and stage != "question":
        raise ValueError(f"{place}: only a message at the stage `question` can answer one")
    return stage, labels


def _unmarked(line: str, place: str) -> tuple[str, tuple[Span, ...]]:
    text, spans, position = "", [], 0
    for mark in _SPAN.finditer(line):
        words, role = mark.groups()
        if role not in _ROLES:
            raise ValueError(f"{place}: no role is called {role!r}")
        text += line[position : mark.start()]
        spans.append(Span(len(text), len(text) + len(words), role))
        text += words
        position = mark.end()
    text += line[position:]
    if "|" in text:
        raise ValueError(f"{place}: a mark is written [words|role]")
    return text, tuple(spans)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        try:
            print(f"{name}: {len(list(load(Path(name))))} messages")
        except ValueError as error:
            sys.exit(str(error))
