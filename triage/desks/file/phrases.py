"""Recognising what users say on any desk. The words are in phrases.toml."""

import re
import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path

from triage.desks.file.values import phrase_pattern
from triage.language.classifier import Classifier
from triage.language.words import words


def gives_up(message: str) -> bool:
    return bool(_pattern("gives_up").search(message))


def is_thanks(message: str) -> bool:
    return bool(_pattern("thanks").fullmatch(message))


def withdraws_an_emergency(message: str) -> bool:
    for sentence in re.split(r"(?<=[.?!\n])", message):
        rest = without_withdrawals(sentence)
        if rest != sentence and not _pattern("doubts").search(rest):
            return True
    return False


def without_withdrawals(text: str) -> str:
    return _pattern("withdraws").sub(",", text)


def follow_up_odds(message: str) -> float:
    """The chance, by its form alone, that it goes on with the same subject."""
    return _follow_ups().odds(_features(message))["follow_ups"]


@cache
def _lists() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return phrase_pattern("|".join(_lists()[name]))


@cache
def _follow_ups() -> Classifier:
    labels = ("follow_ups", "new_subjects")
    return Classifier.fit((_features(text), label) for label in labels for text in _lists()[label])


def _features(message: str) -> dict[str, float]:
    every = words(message)
    endings = [f"-{word[-size:]}" for word in every if not word.isascii() for size in (1, 2)]
    return dict.fromkeys([*every, *endings, *map(" ".join, pairwise(["", *every, ""]))], 1.0)
