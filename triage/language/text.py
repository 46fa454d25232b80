"""One spelling of a message for the grammars to work on."""

import re
import unicodedata
from functools import cache

_INVISIBLE = r"[\u00ad\u200b-\u200f\u2060\ufe0f\ufeff]"
_LONE_JAMO = "[\u1100-\u1112\u1161-\u1175]"
_INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
_FINALS = "ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
_LOOSE_FINAL = r"([가-힣])([ㄱㄴㄹㅁㅂ])(?=[가-힣])"


@cache
def rx(pattern: str) -> re.Pattern[str]:
    """Compile on first use. Patterns are verbose, so a space is written `\\s`."""
    return re.compile(pattern, re.VERBOSE)


def any_of(words: str) -> str:
    """A pattern for any of the space-separated alternatives, longest first; `_` is an optional space."""
    return "(?:" + "|".join(sorted(words.split(), key=len, reverse=True)).replace("_", r"\s?") + ")"


def normalize(text: str) -> str:
    """Lower case, ordinary widths and single spaces; syllables typed in pieces (ㅍㅏ킹) are joined."""
    text = unicodedata.normalize("NFKC", rx(_INVISIBLE).sub("", text)).lower()
    text = rx(_LONE_JAMO).sub(lambda jamo: _as_typed(jamo[0]), text)
    text = rx(_LOOSE_FINAL).sub(_with_final, text)
    text = rx(r"\s+").sub(lambda gap: "\n" if "\n" in gap[0] else " ", text)
    return text.replace("’", "'").replace("−", "-").strip()


def jamo(word: str) -> str:
    """Hangul taken apart, so that a slip of one key is a difference of one letter."""
    return unicodedata.normalize("NFD", word)


def blank(text: str, start: int, end: int, fill: str = " ") -> str:
    return text[:start] + fill * (end - start) + text[end:]


def _with_final(match: re.Match[str]) -> str:
    is_open = (ord(match[1]) - ord("가")) % 28 == 0
    return chr(ord(match[1]) + _FINALS.index(match[2]) + 1) if is_open else match[0]


def _as_typed(jamo: str) -> str:
    """NFKC turns the ㅇㅋ of a keyboard into joining letters that nobody would write in a pattern."""
    code = ord(jamo)
    return _INITIALS[code - 0x1100] if code < 0x1161 else chr(code - 0x1161 + ord("ㅏ"))
