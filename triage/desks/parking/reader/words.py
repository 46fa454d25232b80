"""The word lists of words.toml, as patterns."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from triage.language.text import any_of, normalize

LISTS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


def find_words(table: str, text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each word of a table that the text has, the longest where they overlap, with the name of its list."""
    pattern, list_of = _compiled(table)
    for match in pattern.finditer(text):
        yield match, list_of[re.sub(r"\s", "", match[0])]


def cues_in(message: str) -> set[str]:
    text = normalize(message).replace("면?", "면요?")  # "반만 넣으면?" is the same, less politely.
    return {cue for _, cue in find_words("cues", text)}


@cache
def _compiled(table: str) -> tuple[re.Pattern[str], dict[str, str]]:
    list_of = {word: name for name, words in LISTS[table].items() for word in words.split()}
    not_inside_a_latin_word = "(?!(?<=[a-z])[a-z])"
    pattern = not_inside_a_latin_word + any_of(" ".join(list_of)) + not_inside_a_latin_word
    return re.compile(pattern), {word.replace("_", ""): name for word, name in list_of.items()}
