"""A plain yes, no or "not sure". Actions are approved on it, so a reply that says more is none of them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, cast

from triage.language.text import any_of, normalize, rx

Answer = Literal["yes", "no", "unsure"]

_LONGEST = 80  # Characters.
_DECORATION = r"[\s.,!~^;'…ㅎㅠㅜ🙂😊😀🙏♡-]|(?<!ㅇ)ㅋ"


def read_answer(message: str) -> Answer | None:
    """The message must be made of stock phrases that all agree, and of nothing else but politeness."""
    if len(message) > _LONGEST:
        return None
    text = _compact(message)
    meanings = _meanings()
    phrases = rx(any_of(" ".join(meanings))).findall(text)
    said = {meanings[phrase] for phrase in phrases} - {"polite"}
    is_plain = "".join(phrases) == text and len(said) == 1
    return cast(Answer, said.pop()) if is_plain else None


@cache
def _meanings() -> dict[str, str]:
    lists = tomllib.loads(Path(__file__).with_name("answers.toml").read_text("utf-8"))
    return {_compact(phrase): meaning for meaning, phrases in lists.items() for phrase in phrases.split(",")}


def _compact(text: str) -> str:
    return rx(_DECORATION).sub("", normalize(text))
