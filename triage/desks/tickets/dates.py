"""The day that a message's counts belong to."""

import datetime as dt
from re import Match

from triage.errors import InvalidInput
from triage.language.text import rx

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAYS_AGO = {"오늘": 0, "금일": 0, "today": 0, "어제": 1, "전일": 1, "yesterday": 1, "그제": 2, "그저께": 2}
_NAME = rf"\b(?P<name>{'|'.join(_MONTHS)})(?:[a-z]*(?:ary|ch|il|ust|ber)|[eyt])?\b\.?"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = (
    rf"(?<!\d)(?P<month>\d\d?)/{_DAY}/(?P<year>20\d\d)",
    rf"(?<!\d)(?P<year>(?:20)?\d\d)\s?[-./년]\s?(?P<month>\d\d?)\s?[-./월]\s?{_DAY}",
    r"(?<!\d)(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
    rf"(?<!\d)(?P<month>\d\d?)(?:/|\s?월\s?){_DAY}",
    rf"^\W*(?P<month>1[0-2]|0?[1-9])[-.]{_DAY}",  # Anywhere else, 1.5 is a number.
    rf"{_NAME}\s{_DAY}\b(?:,?\s(?P<year>20\d\d))?",
    rf"{_DAY}\s(?:of\s)?{_NAME}(?:,?\s(?P<year>20\d\d))?",
    rf"^\W*{_DAY}(?=일(?![간째]|\s?동안))",
)
_AFTER = r"(?!\d|\s?[건개])일?\.?(?:\s?\(\w{1,3}\)|\s[월화수목금토일]요일)?(?:자|에는|[은에])?"
_RELATIVE = rf"(?i)({'|'.join(_DAYS_AGO)})(?!만)(?:'s|[은는자])?"
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_WEEKS_AGO = {
    "지지난": 2,
    "저저번": 2,
    "지난": 1,
    "저번": 1,
    "전": 1,
    "last": 1,
    "이번": 0,
    "금": 0,
    "this": 0,
    "다음": -1,
    "next": -1,
}
_WHICH = rf"(?P<which>{'|'.join(_WEEKS_AGO)})"
_WEEKDAY = rf"""(?i)(?<!\w)(?:on\s)?(?:{_WHICH}(?:\spast)?\s?(?P<week>주|week(?:'s|\son)?)?\s?)?
    (?:(?P<ko>[월화수목금토일])(?:요일|욜)(?!\s?(?:보다|대비|마다))(?:\s?날)?(?:에는|[은에엔의]|자(?!\w))?
    | (?<!black\s)(?<!cyber\s)(?P<en>(?:mon|tues|wednes|thurs|fri|satur|sun)day
        | (?-i:[Mm]on|[Tt]ues?|[Ww]ed|[Tt]hu(?:rs?)?|[Ff]ri|Sat|Sun))
      \b(?:'s)?(?:\s(?:of\s)?(?P<after>last|this)\sweek)?)"""


def read_date(text: str, today: dt.date) -> tuple[dt.date | None, str]:
    """The date, and the text without it."""
    for form in _FORMS:
        if found := rx(f"(?i){form}{_AFTER}").search(text):
            return _day(found, today), _without_days(text.replace(found[0], ","))
    ago, weekday = rx(_RELATIVE).search(text), rx(_WEEKDAY).search(text)
    if weekday and not (ago and ago.start() < weekday.start()):
        return _weekday(weekday, today), _without_days(text)
    return today - dt.timedelta(_DAYS_AGO[ago[1].lower()]) if ago else None, _without_days(text)


def _without_days(text: str) -> str:
    return rx(_WEEKDAY).sub(",", rx(_RELATIVE).sub(",", text))


def _weekday(found: Match[str], today: dt.date) -> dt.date:
    """The latest such day, unless a week is named. Weeks start on Monday, and "last Friday" isn't today."""
    day = "월화수목금토일".index(found["ko"]) if found["ko"] else _WEEKDAYS.index(found["en"][:3].lower())
    back, weeks = today.weekday() - day, _WEEKS_AGO.get((found["which"] or found["after"] or "").lower(), 0)
    if found["week"] or found["after"] or weeks < 0:
        return today - dt.timedelta(back + 7 * weeks)
    return today - dt.timedelta((back - 1) % 7 + 1 + 7 * (weeks - 1) if weeks else back % 7)


def _day(found: Match[str], today: dt.date) -> dt.date:
    """What is left out is that of the nearest such day, leaning to the past."""
    parts, day = found.groupdict(), int(found["day"])
    if name := parts.get("name"):
        month = _MONTHS.index(name.lower()) + 1
    else:
        month = int(parts.get("month") or (today.month - 1 - (day > today.day)) % 12 + 1)
    year = 2000 + int(parts["year"]) % 100 if parts.get("year") else today.year - (month > today.month + 1)
    try:
        return dt.date(year, month, day)
    except ValueError as error:
        raise InvalidInput(f"date: {found[0]} is not a day of the calendar") from error
