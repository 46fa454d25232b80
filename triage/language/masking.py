"""Hides what identifies a person: resident registration, card, account and phone numbers, and e-mail.

Sums, dates and rates stay, and so do order, tracking and customer numbers. Ten to fourteen digits could be
an account or a parcel, so they stay only if their form or the word beside them says which.
"""

import re
import unicodedata
from collections.abc import Iterable
from re import Match, Pattern

from triage.language.text import rx

MASK = "[***]"

_HIDDEN = "\0"
_ROUNDS = 5
_NEARBY = 40  # The characters on each side of a number in which its label is looked for.

_SEP = r"(?:\s{0,3}[-./·_]\s{0,3}|\s{1,3})"
_WON = r"원(?:(?![가-힣])|[이을은도만에엔의과으씩쯤정짜입인밖까부보어예넣있요])|won\b|krw"
_NOT_WON = rf"(?!\s?(?:{_WON}|%))"
_NOT_COUNTED = rf"{_NOT_WON}(?!\s?(?:만(?![기료]|\s?\d\d\s?[세살])|억|개월)|천)"
_NOT_A_TAIL = r"(?<!\d[,.])"  # Of a number with separators or decimals.
_IS = r"(?:[\s:=\#.()'\"은는이가요]|is|was){0,6}"

_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_BIRTH = rf"(?:19)?\d\d(?:{_MONTH}{_DAY}|[-./\s]{_MONTH}[-./\s]{_DAY})"
_RESIDENT = rf"""(?i)(?<![\d₩])(?:
      {_BIRTH}\s{{0,8}}-\s{{0,8}}[1-8](?:\d{{6}}|[*x●]{{6}})
    | {_BIRTH}[-\s./·_,~]{{0,8}}(?!\d{{3}}0000)[1-8]\d{{6}}{_NOT_WON}     # Not a date and a round sum.
    | {_BIRTH}(?=[^\d]{{0,12}}(?:뒷|뒤)\s?(?:[7일]곱?\s?)?(?:자리|번호))
    )(?!\d)"""
_RESIDENT_HALF = rf"""(?:(?:뒷|뒤)\s?(?:[7일]곱?\s?)?(?:자리|번호)|주민\s?(?:등록)?\s?번호){_IS}
    (?P<number>[1-8]\d{{6}})(?![-\d])"""

_AT = r"(?:\s?@\s?|\s?[(\[]at[)\]]\s?|\s?골뱅이\s?)"
_DOT = r"(?:\.|\s?[(\[]dot[)\]]\s?)"
_EMAIL = rf"(?ai)(?<![\w.%+-])[\w.%+-]++{_AT}(?:[a-z\d-]{{1,63}}{_DOT}){{1,8}}[a-z]{{2,24}}"

_SPOKEN_DIGIT = "[공영일이삼사오육칠팔구]"
_MOBILE = rf"""(?<![\d₩])(?:
      (?:\+\s?82|\(\+82\)|82(?=[-\s]1)){_SEP}?\(?0?\)?\d{{1,2}}\)?{_SEP}?\d{{3,4}}{_SEP}?\d{{4}}
    | \(?01[016789]\)?{_SEP}?\d{{3,4}}{_SEP}?\d{{4}}(?!-\d{{1,8}}(?![-\d]))
    | [공영]일[공영]{_SEP}?{_SPOKEN_DIGIT}{{4}}{_SEP}?{_SPOKEN_DIGIT}{{4}}
    )(?!\d)"""

_LONG_NUMBER = rf"""(?i)(?<![\d₩])(?:
      (?P<phone>\(?0(?:2|[3-7]\d|50\d)\)?{_SEP}?\d{{3,4}}{_SEP}?\d{{4}}(?!-\d)
        | (?:\+\d{{1,3}}{_SEP}?)?\(\d{{3}}\){_SEP}?\d{{3}}{_SEP}\d{{4}}
        | \+\d{{1,3}}(?:{_SEP}\d{{2,4}}){{3,4}}{_NOT_COUNTED})
    | (?P<card>\d{{4}}(?:{_SEP}\d{{4}}){{3}} | \d{{4}}{_SEP}\d{{6}}{_SEP}\d{{4,5}} | [2-69]\d{{14,15}})
        {_NOT_COUNTED}
    | \+?\d{{1,14}}(?:-\d{{1,14}}){{2,5}} | \d{{1,14}}-\d{{1,14}}{_NOT_WON}
    | {_NOT_A_TAIL}\d{{3,6}}(?:(?:[\ ./·]|\ -\ )\d{{2,7}}){{2,4}}{_NOT_COUNTED}
    | (?<!\d\.)\d{{10,}}+{_NOT_WON}
    )(?!\d)"""
_DATE = r"(?:19|20)\d\d[-./\ ](?:0?[1-9]|1[0-2])[-./\ ]\d{1,2}(?!\d)"
_DATED_SERIAL = rf"20[23]\d{_MONTH}{_DAY}"

_NUMBER = r"(?:번호|코드|number|num|no|id|code)"
_PRIVATE = r"""(?:계좌|통장|카드|주민|등록|전화|폰|연락처|은행|뱅크
    |account|acct|card|phone|mobile|tel|bank|iban)"""
_SHIPMENT = r"(?:송장|택배|등기|tracking|waybill)"
_REFERENCE = rf"""(?:{_SHIPMENT}|주문|배송|예약|예매|접수|승인|거래|상품|문의|통운
    |(?:고객|회원)(?=\s?{_NUMBER})
    |order|parcel|package|shipment|invoice|booking|reservation|confirmation|ticket|reference|\bref|isbn
    |customer|member(?:ship)?|\bups|fedex|dhl|usps)"""
_BALANCE = r"(?:잔고|잔액|금액|원금|총액|balance|amount|total)"
_BANK_INITIALS = r"(?:kb|nh|ibk|sc|keb|bnk|dgb|kdb|sbi|mg|toss|kakao|woori|hana|shinhan|visa|acc|no)"


def mask(text: str, keep: Iterable[Pattern[str]] = ()) -> str:
    """What lies within a match of a `keep` pattern stays, unless it is a resident registration number."""
    keep = list(keep)
    # Hiding one number can change how its neighbour reads, and masked text must not change again.
    for _ in range(_ROUNDS):
        masked = _mask_once(text, keep)
        if masked == text:
            return text
        text = masked
    return re.sub(r"\d+", MASK, text)  # A long chain of such numbers, where each round would find one more.


def _mask_once(text: str, keep: list[Pattern[str]]) -> str:
    plain = "".join(map(_ordinary, text))
    kept_until = _kept_until(plain, keep)

    def hide_unless_kept(match: Match[str]) -> str:
        return match[0] if kept_until[match.start()] >= match.end() else _hide(match)

    def hide_if_private(match: Match[str]) -> str:
        return hide_unless_kept(match) if _is_private(match) else match[0]

    plain = rx(_RESIDENT).sub(_hide, plain)
    plain = rx(_RESIDENT_HALF).sub(lambda match: match[0].replace(match["number"], _HIDDEN * 7), plain)
    plain = rx(_EMAIL).sub(hide_unless_kept, plain)
    plain = rx(_MOBILE).sub(hide_unless_kept, plain)
    plain = rx(_LONG_NUMBER).sub(hide_if_private, plain)

    pieces, position = [], 0
    for hidden in re.finditer(f"{_HIDDEN}+", plain):
        pieces += [text[position : hidden.start()], MASK]
        position = hidden.end()
    return "".join([*pieces, text[position:]])


def _hide(match: Match[str]) -> str:
    return _HIDDEN * len(match[0])


def _ordinary(char: str) -> str:
    """One character for one, so that positions hold and the rest of the message stays as typed."""
    if char.isascii():
        return char.replace(_HIDDEN, " ")
    if unicodedata.category(char) in ("Pd", "Cf") or char in "−ㅡ":
        return "-"
    return "·" if char in "ㆍ•・‧∙" else unicodedata.normalize("NFKC", char)[0]


def _kept_until(text: str, keep: list[Pattern[str]]) -> list[int]:
    """For each position, where the longest kept span over it ends."""
    ends = [0] * len(text)
    for pattern in keep:
        for match in pattern.finditer(text):
            for position in range(*match.span()):
                ends[position] = max(ends[position], match.end())
    return ends


def _is_private(match: Match[str]) -> bool:
    groups = re.findall(r"\d+", match[0])
    digits = "".join(groups)
    before = match.string[max(match.start() - _NEARBY, 0) : match.start()].lower()
    after = match.string[match.end() : match.end() + _NEARBY].lower()

    if not match["phone"] and (len(digits) < 10 or rx(_DATE).match(match[0])):
        return False
    if match["card"] and digits[0] in "3456" and not _are_sums(groups) and _passes_luhn(digits):
        return True
    if rx(rf"{_PRIVATE}\s?{_NUMBER}{_IS}$").search(before):
        return True
    if _is_named_a_reference(before, after):
        return False
    if match["phone"]:
        return True
    if _are_sums(groups) or (len(groups) == 1 and rx(rf"{_BALANCE}{_IS}$").search(before)):
        return False
    if rx(rf"{_PRIVATE}{_IS}$").search(before):
        return True
    if _ends_a_code(before) or rx(_DATED_SERIAL).match(match[0]):
        return False
    return bool(match["card"]) or len(digits) <= 14  # No Korean account is longer.


def _is_named_a_reference(before: str, after: str) -> bool:
    if rx(rf"{_REFERENCE}\s?(?:조회\s?)?{_NUMBER}?{_IS}$").search(before):
        return True
    is_named_after = rx(rf"{_IS}(?:이?게\s|my\s)?운?(?:{_REFERENCE}\s?{_NUMBER}|{_SHIPMENT})(?!.*\d{{6}})")
    return bool(is_named_after.match(after)) and not rx(_PRIVATE).search(before)


def _ends_a_code(before: str) -> bool:
    """Letters joined to the digits, as in ORD-2026-123456, unless they name a bank or an account."""
    letters = rx(r"(?<![a-z])([a-z]+)[-_\d]*$").search(before)
    return letters is not None and not rx(rf"{_BANK_INITIALS}|.*{_PRIVATE}").fullmatch(letters[1])


def _are_sums(groups: list[str]) -> bool:
    if len(groups) == 1:  # Sums this large are round; account numbers aren't.
        return groups[0].endswith("00000")
    is_round = [group.endswith("00") and not group.startswith("0") for group in groups]
    in_thousands = len(groups[0]) <= 3 and all(len(group) == 3 for group in groups[1:])
    return all(is_round) or in_thousands or (is_round[0] and len(groups[-1]) <= 2)


def _passes_luhn(digits: str) -> bool:
    backwards = [int(digit) for digit in reversed(digits)]
    doubled = [sum(divmod(2 * digit, 10)) for digit in backwards[1::2]]
    return (sum(backwards[::2]) + sum(doubled)) % 10 == 0
