"""The notes that answer general questions. Their texts are in `knowledge/`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from triage.texts import Language

CHECKED = "2026-12"


class Note(NamedTuple):
    question: str
    text: str
    source: str


@cache
def notes(language: Language) -> dict[str, Note]:
    """By topic."""
    file = Path(__file__).with_name("knowledge") / f"{language}.toml"
    return {topic: Note(**note) for topic, note in tomllib.loads(file.read_text(encoding="utf-8")).items()}
