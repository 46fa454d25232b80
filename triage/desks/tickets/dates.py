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


def read_date(text: str, today: dt.date) -> tuple[dt.date | None, str]:
    """The date, and the text without it."""
    relative = rx(rf"(?i)({'|'.join(_DAYS_AGO)})(?!만)(?:'s|[은는자])?")
    for form in _FORMS:
        if found := rx(f"(?i){form}{_AFTER}").search(text):
            return _day(found, today), relative.sub(",", text.replace(found[0], ","))
    ago = relative.search(text)
    return today - dt.timedelta(_DAYS_AGO[ago[1].lower()]) if ago else None, relative.sub(",", text)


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
