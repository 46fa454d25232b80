"""Dates as people write them: 3월 15일, 다음달 20일, 6월말, 지난주 화요일, 12/24, the end of August.

These functions take normalized text. Words seldom say whether they look back or ahead, so both are given.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from re import Match

from dateutil.relativedelta import relativedelta

from triage.language import amounts
from triage.language.durations import find_durations
from triage.language.text import any_of, blank, rx


@dataclass(frozen=True)
class Range:
    """The days that the words could mean: one for 3월 15일, thirty-one for 3월."""

    first: date
    last: date


@dataclass(frozen=True)
class Day:
    """`past` is the latest reading that has begun, and `future` the earliest that isn't over.

    They are the same if the words fix the date, as 어제 and 2027-03-15 do, and None for 2월 30일.
    """

    start: int
    end: int
    past: Range | None
    future: Range | None

    @property
    def exact(self) -> bool:
        return self.past is not None and self.past.first == self.past.last


def find_dates(text: str, today: date) -> list[Day]:
    """In the order of the text. "10일" is found as a day of the month, though it may be ten days."""
    days = list(_days_ago(text, today))
    for day in days:
        text = blank(text, day.start, day.end, "#")
    for form, readings in _FORMS:
        for match in rx(form).finditer(text):
            days.append(_nearest(match, readings(match, today), today))
            text = blank(text, *match.span(), "#")
    return sorted(days, key=lambda day: day.start)


def _words(numbers: dict[int, str]) -> dict[str, int]:
    return {word.replace("_", ""): number for number, words in numbers.items() for word in words.split()}


def _any(numbers: dict[int, str]) -> str:
    return any_of(" ".join(numbers.values()))


def _number(word: str, numbers: dict[int, str]) -> int:
    return _words(numbers)[word.replace(" ", "")]


# How far from now, in the unit that each is used with.
_YEARS = {-1: "작년 지난해 last_year", 0: "올해 금년 this_year the_year", 1: "내년 next_year", 2: "내후년"}
_STEPS = {-2: "지지난 저저번", -1: "지난 저번 last", 0: "이번 this", 1: "다음 담 next", 2: "다다음"}
_MONTH_STEPS = _STEPS | {0: "이번 this 이", 1: "다음 담 next 내 익"}  # 이달, 내달, 익월
_DAYS = {
    -2: "그저께 그제 엊그제 the_day_before_yesterday",
    -1: "어제 어저께 전일 yesterday",
    0: "오늘 금일 today",
    1: "내일 tomorrow",
    2: "모레 내일_모레 the_day_after_tomorrow",
}
_MONTH_NAMES = """january_jan february_feb march_mar april_apr may june_jun july_jul august_aug
    september_sept_sep october_oct november_nov december_dec"""
_MONTHS = {number: names.replace("_", " ") for number, names in enumerate(_MONTH_NAMES.split(), 1)}
_MONTHS_KO = dict(enumerate("일월 이월 삼월 사월 오월 유월 칠월 팔월 구월 시월 십일월 십이월".split(), 1))  # noqa: SIM905
_WEEKDAY_NAMES = "monday_mon tuesday_tues_tue wednesday_wed thursday_thurs_thu friday_fri saturday sunday"
_WEEKDAYS = {
    number: f"{names.replace('_', ' ')} {ko}요일 {ko}욜"
    for number, (names, ko) in enumerate(zip(_WEEKDAY_NAMES.split(), "월화수목금토일", strict=True))
}
# The first and last day of a part of a month, and the first and last month of a part of a year.
_MONTH_PARTS = {"초 early beginning start": (1, 10), "중순 mid middle": (11, 20), "하순 late": (21, 31)}
_MONTH_PARTS |= {"말 말일 마지막날 end": (31, 31)}
_YEAR_PARTS = {"초 연초 early": (1, 3), "봄 spring": (3, 5), "여름 summer": (6, 8), "상반기": (1, 6)}
_YEAR_PARTS |= {"가을 fall autumn": (9, 11), "하반기": (7, 12)}

_YEAR = rf"(?:(?P<year>{_any(_YEARS)}|(?<!\d)(?:20\d\d|2\d)\s?년)도?\s?)"
_YEAR_EN = rf"(?:,?\s(?:of\s)?(?P<year>20\d\d(?!\d)|{_any(_YEARS)}))"
_DAY = r"(?P<day>\d\d?)(?!\d)"
_DAY_KO = r"(?P<day>\d\d?(?!\d)|[이삼]?십[일이삼사오육칠팔구]?(?=일)|[일이삼사오육칠팔구](?=일))"
_PART_KO = r"(?P<part>말일|마지막\s?날|말(?![고씀해하했])|초(?![과기반])|중순|하순)"
_IN_MONTH = rf"(?:\s?(?:{_DAY_KO}(?:\s?일|(?=\s?(?:까지|부터|에)))|{_PART_KO}))"
_PART_EN = r"(?:(?:the\s)?(?P<part>early|mid|late|(?:beginning|start|middle|end)(?=\sof))(?:\sof)?[\s-])"
_NTH = r"(?:st|nd|rd|th)"
_NO_UNIT = r"(?![.,]?\d|\s?(?:%|[십백천만억건개]|mil|m\b|k\b|won|months?|weeks?|days?|tickets?))"
_MONTH_EN = rf"\b(?P<name>{_any(_MONTHS)})(?![a-z])"
_WEEKDAY = rf"(?<![a-z])(?P<weekday>{_any(_WEEKDAYS)})(?![a-z])"
_STEP = rf"(?<![a-z])(?P<step>{_any(_STEPS)})"


def _in_a_named_month(match: Match[str], today: date) -> list[Range]:
    said = match.groupdict()
    names = _words(_MONTHS) | _words(_MONTHS_KO)
    month = names[said["name"]] if said.get("name") else int(said["month"])
    if not 1 <= month <= 12:
        return []
    return [each for year in _years(match, today) for each in _within(date(year, month, 1), match)]


def _in_a_near_month(match: Match[str], today: date) -> list[Range]:
    step = match.groupdict().get("step")
    if step:
        steps = [_number(step, _MONTH_STEPS)]
    else:
        steps = [0] if "part" in match.groupdict() else [-2, -1, 0, 1, 2]
    return [each for step in steps for each in _within(today + relativedelta(months=step, day=1), match)]


def _within(month: date, match: Match[str]) -> list[Range]:
    said = match.groupdict()
    if said.get("day"):
        wanted = int(amounts.number(said["day"]))
        day = month + relativedelta(day=wanted)
        return [Range(day, day)] if day.day == wanted else []
    first, last = _part(said.get("part"), _MONTH_PARTS) or (1, 31)
    return [Range(month + relativedelta(day=first), month + relativedelta(day=last))]


def _in_a_year(match: Match[str], today: date) -> list[Range]:
    part = match.groupdict().get("part")
    if part in ("말", "연말", "end"):
        return [Range(date(year, 12, 31), date(year, 12, 31)) for year in _years(match, today)]
    first, last = _part(part, _YEAR_PARTS) or (1, 12)
    return [
        Range(date(year, first, 1), date(year, last, 1) + relativedelta(day=31))
        for year in _years(match, today)
    ]


def _in_a_week(match: Match[str], today: date) -> list[Range]:
    """Weeks start on Monday. With no word for the week, "last Friday" is the latest one before today."""
    said = match.groupdict()
    step = _number(said["step"], _STEPS) if said.get("step") else None
    monday = today - timedelta(today.weekday())
    if not said.get("weekday"):
        first = monday + timedelta(weeks=step or 0)
        return [Range(first, first + timedelta(6))]
    this_week = monday + timedelta(_number(said["weekday"], _WEEKDAYS))
    if step is None:
        steps = [-1, 0, 1]
    elif step < 0 and not said.get("week") and this_week < today:
        steps = [step + 1]
    else:
        steps = [step]
    return [Range(day, day) for day in (this_week + timedelta(weeks=each) for each in steps)]


def _near_today(match: Match[str], today: date) -> list[Range]:
    day = today + timedelta(_number(match[0], _DAYS))
    return [Range(day, day)]


# The fuller forms come first, and each takes its words away from those after it.
_FORMS: tuple[tuple[str, Callable[[Match[str], date], list[Range]]], ...] = (
    (rf"(?<![\d.])(?P<year>20\d\d|2\d)[-./]\s?(?P<month>\d\d?)[-./]\s?{_DAY}", _in_a_named_month),
    (rf"(?<![\d/])(?P<month>\d\d?)/{_DAY}(?:/(?P<year>20\d\d))?일?", _in_a_named_month),
    (r"(?<![\d.])(?P<year>20[23]\d)[-./](?P<month>\d\d?)(?![\d만억])", _in_a_named_month),
    (rf"(?<![\d.])(?P<month>1[0-2]|0?[1-9])[-.]{_DAY}(?=\s?(?:까지|부터)|(?<=\d\d)에)", _in_a_named_month),
    (rf"{_YEAR}?(?<!\d)(?P<month>\d\d?)\s?월(?!급|세)달?{_IN_MONTH}?", _in_a_named_month),
    (rf"{_YEAR}?(?<![가-힣])(?P<name>{_any(_MONTHS_KO)})(?:{_IN_MONTH}|(?=까지|부터))", _in_a_named_month),
    (rf"{_MONTH_EN}\.?\s(?:the\s)?{_DAY}{_NTH}?{_NO_UNIT}{_YEAR_EN}?", _in_a_named_month),
    (rf"(?<![\d.,]){_DAY}{_NTH}?\s(?:of\s)?{_MONTH_EN}{_YEAR_EN}?", _in_a_named_month),
    (rf"{_PART_EN}?(?:next\s)?(?!may\s(?:i|be|need|not|have|want)\b)(?<!\bi\s){_MONTH_EN}{_YEAR_EN}?",
     _in_a_named_month),
    (rf"{_DAY}{_NTH}\s(?:of\s)?{_STEP}\smonth", _in_a_near_month),
    (rf"{_STEP}\smonth,?\s(?:on\s)?the\s{_DAY}{_NTH}", _in_a_near_month),
    (rf"{_PART_EN}?{_STEP}\smonth", _in_a_near_month),
    (rf"{_STEP}\s?달{_IN_MONTH}?", _in_a_near_month),
    (rf"(?<![가-힣])(?P<step>내(?=달)|익(?=월)|이(?=달))[달월]{_IN_MONTH}", _in_a_near_month),
    (r"(?:(?<![가-힣])(?:이\s?달\s?|월)|(?=말일|end\sof\sthe\smonth))(?P<part>말일?|end)(?:\sof\sthe\smonth)?",
     _in_a_near_month),
    (rf"{_YEAR}(?P<part>봄|여름|가을|[상하]반기|연?초|연?말(?!고))", _in_a_year),
    (r"(?P<part>연말(?!\s?정산)|연초|[상하]반기|(?:봄|여름|가을)(?=\s?(?:까지|에|쯤)))", _in_a_year),
    (rf"(?:the\s)?(?P<part>end|early){_YEAR_EN}", _in_a_year),
    (r"(?:next|this|until|till|by)\s(?P<part>spring|summer|fall|autumn)", _in_a_year),
    (r"(?P<year>내후년|내년|작년|next\syear|last\syear|(?<!\d)20\d\d\s?년(?!생))", _in_a_year),
    (rf"{_WEEKDAY}\s(?:of\s)?{_STEP}\s(?P<week>week)", _in_a_week),
    (rf"(?:{_STEP}\s?(?P<week>주|week(?:\son)?)?\s?)?{_WEEKDAY}", _in_a_week),
    (rf"{_STEP}\s?(?:주(?![식택거])|week)", _in_a_week),
    (rf"(?<![a-z])(?!(?<=[가-힣])[금전]일){_any(_DAYS)}", _near_today),
    (r"(?<![\d.,~-])(?P<day>[12]\d|3[01]|[1-9])(?:\s?일(?![간째단]|\s?동안)|(?:st|nd|rd|th)\b)",
     _in_a_near_month),
)  # fmt: skip


def _days_ago(text: str, today: date) -> Iterator[Day]:
    for duration in find_durations(text):
        ago = rx(r"\s?(?:정도|쯤)?\s?(?:전(?![액세부체환까])|ago)").match(text, duration.end)
        follows_a_month = rx(r"(?:월|달)\s?$").search(text[: duration.start])  # 3월 15일 전에
        length = duration.lengths[0]
        if ago and not follows_a_month and abs(length.years) + abs(length.days) // 365 < 100:
            day = Range(today - length, today - length)
            yield Day(duration.start, ago.end(), day, day)


def _nearest(match: Match[str], readings: list[Range], today: date) -> Day:
    if not readings:
        return Day(*match.span(), None, None)
    begun = [each for each in readings if each.first <= today] or readings[:1]
    not_over = [each for each in readings if each.last >= today] or readings[-1:]
    return Day(*match.span(), begun[-1], not_over[0])


def _years(match: Match[str], today: date) -> list[int]:
    word = match.groupdict().get("year")
    if not word:
        return [today.year - 1, today.year, today.year + 1]
    if digits := rx(r"\d+").match(word):
        return [2000 + int(digits[0]) % 100]
    return [today.year + _number(word, _YEARS)]


def _part(word: str | None, parts: dict[str, tuple[int, int]]) -> tuple[int, int] | None:
    compact = (word or "").replace(" ", "")
    return next((bounds for words, bounds in parts.items() if compact in words.split()), None)
