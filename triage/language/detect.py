"""Which language to answer in."""

import re
from typing import Literal

from triage.language.text import normalize

_ASKS_ENGLISH = re.compile(
    r"영어로(?! ?(?:말고|하지))|영문으로|\b(?:in|speak|use|to) english"
    r"|english,? (?:please|pls|plz)|^english\W*$"
    r"|(?:n't|not|no) (?:speak |read |understand )?korean(?! [a-z])"
)
_ASKS_KOREAN = re.compile(
    r"한국어로|한국말로|한글로|\b(?:in|speak|use|to) korean(?! (?:won|bank|saving))"
    r"|korean,? (?:please|pls|plz)|^korean\W*$"
)
_LATIN_TOKEN = re.compile(r"[!-~]+")
_ADDRESS_OR_CODE = re.compile(r"[@_=]|://|[a-z]\.[a-z]{2}|[a-z][-#]?\d|\d[a-z]{1,2}\d")
# Koreans type these too, so they tell nothing.
_SHARED = re.compile(
    r"[a-z]|ok|okay|yes|no|krw|json|ai|cma|isa|sbi|kb|nh|sc|ibk|jt|db|bnk|kdb|sh|im|vs|lol|top"
)
_ENGLISH_GRAMMAR = re.compile(
    r"\b(?:i|my|me|you|is|are|the|a|an|what|which|how|why|can|does|do|about|for|of|to|and|with"
    r"|have|tell|without|exclude|drop)\b"
)
_KOREAN_GRAMMAR = re.compile(r"(?:요|니다|[줘죠까]|추천|알려|[은는을를]|으로|빼고|말고)(?![가-힣])")
_CAPITALS = re.compile(r"[A-Z]{2,}(?:-[A-Z]+)*")


def detect_language(text: str, *, in_mid_conversation: bool = False) -> Literal["ko", "en"] | None:
    """None when the message doesn't tell, as with digits, emoji, "ok", an address or a code."""
    is_one_word_in_capitals = _CAPITALS.fullmatch(text.strip())  # A coupon or a booking code.
    text = _LATIN_TOKEN.sub(_unless_a_code, normalize(text))
    if _ASKS_ENGLISH.search(text):
        return "en"
    if _ASKS_KOREAN.search(text):
        return "ko"
    korean = re.findall(r"[가-힣ㄱ-ㅣ]+", text)
    english = [word for word in re.findall("[a-z]+", text) if not _SHARED.fullmatch(word)]
    if not korean:
        may_be_a_name = is_one_word_in_capitals or (in_mid_conversation and len(text.split()) == 1)
        return "en" if english and not may_be_a_name else None
    names_something = len(english) >= len(korean) and not _KOREAN_GRAMMAR.search(text)
    return "en" if _ENGLISH_GRAMMAR.search(text) and names_something else "ko"


def _unless_a_code(token: re.Match[str]) -> str:
    return "" if _ADDRESS_OR_CODE.search(token[0]) else token[0]
