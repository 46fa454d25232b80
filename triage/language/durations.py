"""Lengths of time as people write them: 반년, 석 달, 1년 3개월, 열흘, a year and a half.

These functions take normalized text and say what is written, not what it is for.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from re import Match

from dateutil.relativedelta import relativedelta

from triage.language.amounts import DIGITS, ENGLISH, number
from triage.language.text import any_of, rx

_NATIVE_ONES = {"한": 1, "하나": 1, "두": 2, "둘": 2, "세": 3, "석": 3, "셋": 3, "네": 4, "넉": 4, "넷": 4}
_NATIVE_ONES |= {"다섯": 5, "여섯": 6, "일곱": 7, "여덟": 8, "여덜": 8, "아홉": 9}
_NATIVE = _NATIVE_ONES | {"열": 10, "스물": 20, "스무": 20, "서른": 30}
_ROUGHLY = {"한두": (1, 2), "두세": (2, 3), "두어": (2, 3), "두서너": (2, 4), "서너": (3, 4), "너댓": (4, 5)}
_ROUGHLY |= {"네다섯": (4, 5), "대여섯": (5, 6), "예닐곱": (6, 7), "일이": (1, 2), "이삼": (2, 3)}
_ROUGHLY |= {"삼사": (3, 4), "오육": (5, 6)}
_NAMED_DAYS = {"하루": 1, "이틀": 2, "사흘": 3, "나흘": 4, "닷새": 5, "엿새": 6, "열흘": 10, "보름": 15}
_NAMED_DAYS |= {"fortnight": 14}
_DAYS_IN_A_MONTH = 30  # For the half of "한 달 반".

_ONES = any_of(" ".join(_NATIVE_ONES))
NATIVE = rf"(?:(?:열|스물|서른)\s?{_ONES}|열|스무|서른|{_ONES})"
_SINO = r"(?:[이삼사오육칠팔구]?십[일이삼사오육칠팔구]?|[일이삼사오육칠팔구백])"
_COUNT = rf"(?:{DIGITS}|{NATIVE}|{_SINO}|{ENGLISH}|\ban?(?=\s))"
_MONTH = r"(?:[개게]월|개[얼윌웡]|달(?![러라리])|(?:months?|mos?|mn?ths?)(?![a-z]))"
_YEAR = r"(?:년(?![생도대])|(?:(?<=[한두]\s)|(?<=\b[한두]))해(?![보봐야요서주줘도])|y(?:ears?|rs?)?(?![a-z]))"
_HALF = r"(?:\s?반(?![드대영짝환납복])|\sand\sa\shalf)"
_DURATION = rf"""
    (?P<half_year>(?<!일)반\s?년|(?<![상하])반기|half[\s-](?:a[\s-])?year)
  | (?P<roughly>{any_of(" ".join(_ROUGHLY))})\s?(?P<rough_unit>개월|달|년)
  | (?P<named>{any_of(" ".join(_NAMED_DAYS))})
  | (?P<couple>(?:a\s)?couple\s(?:of\s)?months)
  | (?P<quarter>한\s?분기|1\s?분기(?=\s?(?:동안|만|정도))|(?:a|one)\squarter(?!\sof))
  | (?!(?:19|20)\d\d\s?년|이\s?달|(?<=[가-힣])[이사오구일]\s[년달]|[이사오구일]\s달)(?P<minus>(?<!\S)-)?
    (?:(?![a-z]+ty-)(?P<low>\d{{1,2}}|{ENGLISH})\s?(?:[~-]|,(?!\s)|to|or|에서)\s?(?=\d{{1,2}}(?!\d)|[a-z]))?
    (?P<count>{_COUNT})(?P<early_half>\sand\sa\shalf)?[\s-]?(?:(?:more|extra)\s)?
    (?: (?P<years>{_YEAR})(?:(?:\s?하고|\sand)?\s?(?P<and_months>{_COUNT})\s?{_MONTH})?
      | (?P<months>{_MONTH})
      | (?P<weeks>주일|(?<![이사오구세네])주(?![세시고면는식거택말])|weeks?|wks?)
      | (?:(?<![가-힣])(?<![가-힣]\s)|(?<=[십백])|(?<=십[일삼사오육칠팔구]))
        (?P<days>일(?![단까째자곱])|days?) )
    (?P<half>{_HALF})?"""


@dataclass(frozen=True)
class Duration:
    """`lengths` has one length, in whole months and days, or the two ends of a range such as 서너 달."""

    start: int
    end: int
    lengths: tuple[relativedelta, ...]


def find_durations(text: str) -> Iterator[Duration]:
    for match in rx(_DURATION).finditer(text):
        yield Duration(*match.span(), _lengths(match))


def count(text: str) -> Decimal:
    """A small number in digits, English, Sino-Korean or native Korean words."""
    if rx(NATIVE).fullmatch(text):
        return Decimal(sum(_NATIVE[word] for word in rx(any_of(" ".join(_NATIVE))).findall(text)))
    return Decimal(1) if text == "an" else number(text)


def whole_months(length: relativedelta) -> int:
    return length.years * 12 + length.months


def _lengths(match: Match[str]) -> tuple[relativedelta, ...]:
    if match["roughly"]:
        size = 12 if match["rough_unit"] == "년" else 1
        return tuple(relativedelta(months=each * size) for each in _ROUGHLY[match["roughly"]])
    if match["named"]:
        return (relativedelta(days=_NAMED_DAYS[match["named"]]),)
    if not match["count"]:
        return (relativedelta(months=6 if match["half_year"] else 3 if match["quarter"] else 2),)
    value = count(match["count"])
    if match["half"] or match["early_half"]:
        value += Decimal("0.5")
    if match["minus"]:
        value = -value
    values = (count(match["low"]), value) if match["low"] else (value,)
    return tuple(_length(each, match) for each in values)


def _length(value: Decimal, match: Match[str]) -> relativedelta:
    if match["weeks"] or match["days"]:
        return relativedelta(days=int(value * (7 if match["weeks"] else 1)))
    months = value * (12 if match["years"] else 1)
    if match["and_months"]:
        months += count(match["and_months"])
    return relativedelta(months=int(months), days=int((months - int(months)) * _DAYS_IN_A_MONTH))
