"""Periods and dates as people write them: 반년, 석 달, 1년 3개월, 내년 3월까지, a year and a half, 지난주.

These functions take normalized text and say what is written, not what it is for.
"""

import calendar
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from re import Match

from triage.language.amounts import DIGITS, ENGLISH, number
from triage.language.text import any_of, rx

_NATIVE_ONES = {"한": 1, "하나": 1, "두": 2, "둘": 2, "세": 3, "석": 3, "셋": 3, "네": 4, "넉": 4, "넷": 4}
_NATIVE_ONES |= {"다섯": 5, "여섯": 6, "일곱": 7, "여덟": 8, "여덜": 8, "아홉": 9}
_NATIVE = _NATIVE_ONES | {"열": 10, "스물": 20, "스무": 20, "서른": 30}
_ROUGHLY = {"한두": (1, 2), "두세": (2, 3), "두어": (2, 3), "두서너": (2, 4), "서너": (3, 4), "너댓": (4, 5)}
_ROUGHLY |= {"네다섯": (4, 5), "대여섯": (5, 6), "예닐곱": (6, 7), "일이": (1, 2), "이삼": (2, 3)}
_ROUGHLY |= {"삼사": (3, 4), "오육": (5, 6)}
_NAMED_DAYS = {"보름": 15, "열흘": 10, "며칠": 3, "이틀": 2, "사흘": 3, "fortnight": 14}
_SEASONS = {"봄": (3, 5), "여름": (6, 8), "가을": (9, 11), "초": (1, 3), "상반기": (6, 6), "말": (12, 12)}
_SEASONS |= {"spring": (3, 5), "summer": (6, 8), "fall": (9, 11), "autumn": (9, 11), "하반기": (7, 12)}
_MONTHS = """jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)?
    oct(?:ober)? nov(?:ember)? dec(?:ember)?"""

_ONES = any_of(" ".join(_NATIVE_ONES))
NATIVE = rf"(?:(?:열|스물|서른)\s?{_ONES}|열|스무|서른|{_ONES})"
_SINO = r"(?:[이삼사오육]?십[일이삼사오육칠팔구]?|[일이삼사오육칠팔구백])"
_COUNT = rf"(?:{DIGITS}|{NATIVE}|{_SINO}|{ENGLISH}|\ban?(?=\s))"
_MONTH = r"(?:개월|달(?![러라리])|(?:months?|mos?|mths?)(?![a-z]))"
_YEAR = r"(?:년(?![생도대])|(?:(?<=[한두]\s)|(?<=\b[한두]))해(?![보봐야요서주줘도])|y(?:ears?|rs?)?(?![a-z]))"
_HALF = r"(?:\s?반(?![드대영짝환납복])|\sand\sa\shalf)"
_SPAN = rf"""
    (?P<half_year>(?<!일)반\s?년|(?<![상하])반기|half[\s-](?:a[\s-])?year)
  | (?P<roughly>{any_of(" ".join(_ROUGHLY))})\s?(?P<rough_unit>개월|달|년)
  | (?P<named>{any_of(" ".join(_NAMED_DAYS))})
  | (?P<couple>(?:a\s)?couple\s(?:of\s)?months)
  | (?P<quarter>한\s?분기|1\s?분기(?=\s?(?:동안|만|정도))|(?:a|one)\squarter(?!\sof))
  | (?!(?:19|20)\d\d\s?년|이\s?달|(?<=[가-힣])[이사오구일]\s[년달]|[이사오구일]\s달)(?P<minus>(?<!\S)-)?
    (?:(?![a-z]+ty-)(?P<low>\d{{1,2}}|{ENGLISH})\s?(?:[~,-]|to|or|에서)\s?(?=\d{{1,2}}(?!\d)|[a-z]))?
    (?P<count>{_COUNT})(?P<early_half>\sand\sa\shalf)?[\s-]?
    (?: (?P<years>{_YEAR})(?:(?:\s?하고|\sand)?\s?(?P<and_months>{_COUNT})\s?{_MONTH})?
      | (?P<months>{_MONTH})
      | (?P<weeks>주일|(?<![이사오구세네])주(?![세시고면는식거택말])|weeks?|wks?)
      | (?<![가-힣])(?<![가-힣]\s)(?P<days>일(?![단까째자에날곱])|days?) )
    (?P<half>{_HALF})?"""

_WHICH_YEAR = r"(?:(?P<year>내후년|내년|올해|금년|작년|(?:20)?\d\d\s?년)도?\s?)"
_DATE = rf"""
    (?<!\d)(?P<iso>20\d\d)[-./]\s?(?P<iso_month>\d\d?)(?:[-./]\s?(?P<iso_day>\d\d?))?(?!\d)
  | {_WHICH_YEAR}?(?: (?<!\d)(?P<month>1[0-2]|0?[1-9])\s?월(?!급)\s?(?:달|(?P<day>\d\d?)\s?일|말|초|중순)?
                    | (?(year)(?P<season>봄|여름|가을|[상하]반기|연?초|연?말(?!고)|이맘때)|연말) )
  | (?P<next_month>다다음\s?달|다음\s?달|담달|next\smonth)
  | \b(?:(?:the\s)?end\sof\s)?(?P<next>next\s)?(?!may\s(?:i|be|need|not|have|want)\b)
    (?P<name>{any_of(_MONTHS)}|(?<=next\s)(?:spring|summer|fall|autumn))\b
    (?:\s(?P<en_day>\d\d?)(?:st|nd|rd|th)?\b)?(?:,?\s(?:of\s)?(?P<en_year>20\d\d|next\syear))?
  | (?:the\s)?end\sof\s(?P<en_end>(?:the|this|next)(?=\syear)|20\d\d)(?:\syear)?"""
_DAYS_AGO = {"오늘|방금|아까|today|just|이번\\s?주|this\\sweek|최근|얼마\\s?전|recently": 0}
_DAYS_AGO |= {"그저께|그제|며칠\\s?전|days\\sago": 2, "어제|yesterday": 1}


@dataclass(frozen=True)
class Period:
    """`months` is one value or the two ends of a range. `days` is set if it was said in days or weeks."""

    start: int
    end: int
    months: tuple[int, ...]
    days: int | None = None
    is_date: bool = False
    day: date | None = None  # For a date that names its day: the last such day up to today.
    is_rounded: bool = False  # Such a date isn't a whole number of months away.


def find_periods(text: str, today: date) -> Iterator[Period]:
    """Dates, as the months from today until then, and after them the spans of time."""
    dates = [_until(match, today) for match in rx(_DATE).finditer(text)]
    yield from dates
    yield from map(_span, rx(_SPAN).finditer(rx(_DATE).sub(lambda match: "#" * len(match[0]), text)))


def count(text: str) -> Decimal:
    """A small number in digits, English, Sino-Korean or native Korean words."""
    if rx(NATIVE).fullmatch(text):
        return Decimal(sum(_NATIVE[word] for word in rx(any_of(" ".join(_NATIVE))).findall(text)))
    return Decimal(1) if text == "an" else number(text)


def latest_day(text: str, today: date) -> date | None:
    """The latest day that words such as 어제, 지난주 or "two weeks ago" could mean."""
    for period in find_periods(text, today):
        if period.day:
            return period.day
        if not period.is_date and rx(r"\s?(?:정도|쯤)?\s?(?:전|됐|ago)").match(text, period.end):
            return today - timedelta(min(abs(period.days or 28 * period.months[0]), 36500))
    if weekday := rx(r"([월화수목금토일])요일").search(text):
        back = today.weekday() - "월화수목금토일".index(weekday[1])
        return today - timedelta(back + 7 if rx(r"(?:지난|저번)\s?주").search(text) else back % 7)
    if week := rx(r"(지)?(?:지난|저번)\s?주|last\sweek").search(text):
        return today - timedelta(today.weekday() + (8 if week[1] else 1))
    if rx(r"(?:지난|저번)\s?달|last\smonth").search(text):
        return today.replace(day=1) - timedelta(1)
    ago = [days for words, days in _DAYS_AGO.items() if rx(words).search(text)]
    return today - timedelta(max(ago)) if ago else None


def _span(match: Match[str]) -> Period:
    start, end = match.span()
    if match["roughly"]:
        size = 12 if match["rough_unit"] == "년" else 1
        return Period(start, end, tuple(n * size for n in _ROUGHLY[match["roughly"]]))
    if match["named"]:
        return Period(start, end, (0,), _NAMED_DAYS[match["named"]])
    if not match["count"]:
        return Period(start, end, (6 if match["half_year"] else 3 if match["quarter"] else 2,))
    value = count(match["count"]) + (Decimal("0.5") if match["half"] or match["early_half"] else 0)
    value *= -1 if match["minus"] else 1
    if match["weeks"] or match["days"]:
        days = int(value * (7 if match["weeks"] else 1))
        return Period(start, end, (days * 12 // 365 if days > 365 else (days + 6) // 30,), days)
    size = 12 if match["years"] else 1
    months = value * size + (count(match["and_months"]) if match["and_months"] else 0)
    if match["low"]:
        return Period(start, end, (int(count(match["low"]) * size), int(months)))
    return Period(start, end, (int(months),) if months == int(months) else (int(months), int(months) + 1))


def _until(match: Match[str], today: date) -> Period:
    if match["next_month"]:
        return Period(*match.span(), (2 if "다다음" in match[0] else 1,), is_date=True)
    ends, year = _months_named(match, today), _year_named(match, today)
    if year is None:
        has_passed = ends[0] < today.month or (ends[0] == today.month and match["next"])
        year = today.year + bool(has_passed)
    months = sorted({(year - today.year) * 12 + month - today.month for month in ends})
    day, past = int(match["day"] or match["iso_day"] or match["en_day"] or 0), None
    if 1 <= ends[0] <= 12 and 1 <= day <= calendar.monthrange(2001, ends[0])[1]:  # A day that every year has.
        past = date(min(year, today.year), ends[0], day)
        past = past if past <= today else past.replace(year=past.year - 1)
        months = [months[0] - (day < today.day)]  # Only the months that are whole by that day.
    is_rounded = past is not None and day != today.day
    return Period(*match.span(), tuple(months), is_date=True, day=past, is_rounded=is_rounded)


def _months_named(match: Match[str], today: date) -> tuple[int, ...]:
    if digits := match["month"] or match["iso_month"]:
        return (int(digits),)
    name = (match["season"] or match["name"] or "말").removeprefix("연")
    numbers = tuple(n for n, month in enumerate(_MONTHS.split(), 1) if rx(month).fullmatch(name))
    return _SEASONS.get(name) or numbers or (today.month,)


def _year_named(match: Match[str], today: date) -> int | None:
    word = match["iso"] or match["year"] or match["en_year"] or match["en_end"]
    if not word:
        return None
    if digits := rx(r"\d+").match(word):
        return 2000 + int(digits[0]) % 100
    return today.year + {"내후년": 2, "내년": 1, "next": 1, "next year": 1, "작년": -1}.get(word, 0)
