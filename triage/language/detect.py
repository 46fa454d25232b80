"""Which language to answer in."""

from typing import Literal

from triage.language.text import any_of, normalize, rx

_ASKS_ENGLISH = r"""영어로(?!\s?(?:말고|하지)) | 영문으로 | \b(?:in|speak|use|to)\senglish
    | english,?\s(?:please|pls|plz) | ^english\W*$
    | (?:n't|not|no)\s(?:speak\s|read\s|understand\s)?korean(?!\s[a-z])"""
_ASKS_KOREAN = r"""한국어로 | 한국말로 | 한글로 | \b(?:in|speak|use|to)\skorean(?!\s(?:won|bank|saving))
    | korean,?\s(?:please|pls|plz) | ^korean\W*$"""
# Koreans type these too, so they tell nothing.
_SHARED = any_of("ok okay yes no [a-z] krw json ai cma isa sbi kb nh sc ibk jt db bnk kdb sh im vs lol top")
_ENGLISH_GRAMMAR = """i my me you is are the a an what which how why can does do about for of to and with
    have tell without exclude drop"""
_KOREAN_GRAMMAR = r"(?:요|니다|[줘죠까]|추천|알려|[은는을를]|으로|빼고|말고)(?![가-힣])"


def detect_language(text: str) -> Literal["ko", "en"] | None:
    """None when the message doesn't tell, as with digits, emoji or "ok"."""
    text = normalize(text)
    if rx(_ASKS_ENGLISH).search(text):
        return "en"
    if rx(_ASKS_KOREAN).search(text):
        return "ko"
    korean = rx(r"[가-힣ㄱ-ㅣ]+").findall(text)
    english = [word for word in rx("[a-z]+").findall(text) if not rx(_SHARED).fullmatch(word)]
    if not korean:
        return "en" if english else None
    is_sentence = bool(rx(rf"\b{any_of(_ENGLISH_GRAMMAR)}\b").search(text))
    names_something = len(english) >= len(korean) and not rx(_KOREAN_GRAMMAR).search(text)
    return "en" if is_sentence and names_something else "ko"
