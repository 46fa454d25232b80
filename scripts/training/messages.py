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
ANY_STAGE = "any"  # The messages mean the same at each of these stages, and take them in turn.
_STAGES: tuple[Stage, ...] = ("first", "plans", "question")
UNKNOWN = "?"  # As a label: what these messages ask isn't labelled, so only roles and answers are learnt.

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
            stages, labels = heading
            yield Message(place, stages[number % len(stages)], labels, *_unmarked(normalize(line), place))


def _heading(line: str, place: str) -> tuple[tuple[Stage, ...], dict[str, str]]:
    stage, _, names = line.removeprefix("==").strip().partition(":")
    stages = _STAGES if stage == ANY_STAGE else tuple(each for each in get_args(Stage) if each == stage)
    if not stages:
        raise ValueError(f"{place}: the stage is {ANY_STAGE} or one of {', '.join(get_args(Stage))}")
    labels = dict.fromkeys(HEADS, NONE)
    for name in names.replace(UNKNOWN, "").split():
        if name not in _HEAD_OF:
            raise ValueError(f"{place}: no label is called {name!r}")
        if labels[_HEAD_OF[name]] != NONE:
            raise ValueError(f"{place}: choose one of {labels[_HEAD_OF[name]]} and {name}")
        labels[_HEAD_OF[name]] = name
    if labels["answer"] != NONE and stage != "question":
        raise ValueError(f"{place}: only a message at the stage `question` can answer one")
    return stages, {"answer": labels["answer"]} if UNKNOWN in names else labels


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
