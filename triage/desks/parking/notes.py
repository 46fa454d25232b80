"""Finding the note that answers a general question."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from triage.language.retrieval import Index, Passage
from triage.language.text import any_of, normalize, rx
from triage.texts import Language

CHECKED = "2026-12"


@dataclass(frozen=True)
class Note:
    title: str
    asked_as: str
    text: str
    source: str
    about: str | None = None
    """Names what the front desk can add about the saver's own plan."""


def find(question: str, language: Language, *, strictly: bool = False) -> Note | None:
    """`strictly` is for a message that isn't known to be a question about savings at all."""
    index, notes = _library(language)
    hits = index.search(question, limit=len(notes), min_coverage=0.3 if strictly else 0)
    ranked = [notes[hit.passage] for hit in hits] + ([] if strictly else list(notes.values()))
    # Nearly every note speaks of interest and accounts, so sharing words with one doesn't make it fit.
    return next((note for note in ranked if rx(any_of(note.asked_as)).search(normalize(question))), None)


@cache
def _library(language: Language) -> tuple[Index, dict[Passage, Note]]:
    file = Path(__file__).with_name("knowledge") / f"{language}.toml"
    notes = [Note(**entry) for entry in tomllib.loads(file.read_text(encoding="utf-8"))["notes"]]
    passages = {Passage(f"{note.title} {note.asked_as}", note.text, note.source): note for note in notes}
    return Index(passages), passages
