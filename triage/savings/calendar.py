"""Korean bank days, and the wait between two new accounts."""

from datetime import date, timedelta
from functools import lru_cache

_DAY = timedelta(1)


def is_business_day(day: date) -> bool:
    return day.weekday() < 5 and day not in _holidays(day.year)


def business_day(day: date) -> date:
    """This day, or the next on which banks work."""
    while not is_business_day(day):
        day += _DAY
    return day


def last_business_day(day: date) -> date:
    """This day, or the last before it on which banks work."""
    while not is_business_day(day):
        day -= _DAY
    return day


def previous_opening(day: date, gap_days: int) -> date:
    """The last day on which an account can open, if another is to open on this business day."""
    for _ in range(gap_days):
        day = last_business_day(day - _DAY)
    return day


@lru_cache(maxsize=1024)
def next_opening(opened: date, gap_days: int) -> date:
    """The first day for another account. The opening day is business day 1, and the wait is `gap_days`."""
    day = business_day(opened)
    for _ in range(gap_days):
        day = business_day(day + _DAY)
    return day


@lru_cache(maxsize=64)
def _holidays(year: int) -> frozenset[date]:
    import holidays

    return frozenset(holidays.country_holidays("KR", years=year, categories=("public", "bank")))
