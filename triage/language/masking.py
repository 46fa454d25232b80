"""Hides resident registration, card, account and phone numbers, and leaves sums, dates and rates alone."""

import unicodedata
from re import Match

from triage.language.text import rx

MASK = "[***]"

_SEP = r"(?:\s?[-.]\s?|\s)"
_BIRTH = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_NOT_WON = r"(?!\s?(?:원(?![래금])|won\b|krw|%))"
_NOT_COUNTED = rf"{_NOT_WON}(?!\s?(?:만(?![기료]|\s?\d\d\s?[세살])|억|개월)|천)"
_NOT_A_TAIL = r"(?<!\d[,.])"  # Of a number with separators or decimals.
_LABEL = r"(?:계좌|카드|주민|등록|전화|휴대폰|핸드폰|폰|연락처|번호|account|acct|card|phone|mobile|number)"
_PRIVATE = rf"""(?i)(?<!\d)(?<!₩)(?:
    (?P<certain>
        {_BIRTH}\s?-\s?[1-8](?:\d{{6}}|[*x]{{6}})                          # resident registration
      | (?:\+\s?82|\(\+82\)|82(?=[-\s]1)){_SEP}?\(?0?\)?\d{{1,2}}\)?{_SEP}?\d{{3,4}}{_SEP}?\d{{4}}  # phone
      | \(?0(?:1[016789]|2|[3-7]\d|50\d)\)?{_SEP}?\d{{3,4}}{_SEP}?\d{{4}}(?!-\d)
    )
  | (?P<groups>                                                             # card
        \d{{4}}(?:{_SEP}\d{{4}}){{3}}{_NOT_COUNTED} | \d{{4}}{_SEP}\d{{6}}{_SEP}\d{{4,5}}{_NOT_COUNTED}
      | {_BIRTH}[\s.]?[1-8]\d{{6}}{_NOT_WON}
      | \+?\d{{1,8}}(?:-\d{{1,8}}){{2,5}} | \d{{1,8}}-\d{{1,8}}{_NOT_WON}        # account
      | {_NOT_A_TAIL}\d{{3,6}}(?:[\ .]\d{{2,7}}){{2,4}}{_NOT_COUNTED}
      | (?<!\d\.)\d{{10,}}{_NOT_WON}
    )
)(?!\d)"""
_DATE = r"(?:19|20)\d\d[-.\ ](?:0?[1-9]|1[0-2])[-.\ ]\d{1,2}(?!\d)"


def mask(text: str) -> str:
    plain = "".join(map(_ordinary, text))
    pieces, position = [], 0
    for match in rx(_PRIVATE).finditer(plain):
        if match["certain"] or _is_private(match):
            pieces += [text[position : match.start()], MASK]
            position = match.end()
    return "".join([*pieces, text[position:]])


def _ordinary(char: str) -> str:
    """One character for one, so that positions hold and the rest of the message stays as typed."""
    if char.isascii():
        return char
    if unicodedata.category(char) in ("Pd", "Cf") or char in "−ㅡ":
        return "-"
    return unicodedata.normalize("NFKC", char)[0]


def _is_private(match: Match[str]) -> bool:
    groups = rx(r"\d+").findall(match[0])
    digits = "".join(groups)
    if len(digits) < 10 or rx(_DATE).match(match[0]):
        return False
    if rx(rf"(?i){_LABEL}[^\d에]{{0,8}}$").search(match.string, max(match.start() - 16, 0), match.start()):
        return True
    if len(groups) == 1:  # Sums this large are round; account numbers aren't.
        return not digits.endswith("00000")
    is_round = [group.endswith("00") and not group.startswith("0") for group in groups]
    in_thousands = len(groups[0]) <= 3 and all(len(group) == 3 for group in groups[1:])
    return not (all(is_round) or in_thousands or (is_round[0] and len(groups[-1]) <= 2))
