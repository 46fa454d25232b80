from datetime import date

import pytest

from triage.language.dates import find_dates

TODAY = date(2026, 11, 11)  # A Wednesday.


def days(found):
    return " ".join(dict.fromkeys([str(found.first), str(found.last)]))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("3월 15일", "2027-03-15"),
        ("3월 15일 전에", "2027-03-15"),
        ("27년 3월15일", "2027-03-15"),
        ("2027.3.15", "2027-03-15"),
        ("3/15까지", "2027-03-15"),
        ("다음달 20일", "2026-12-20"),
        ("3월15까지", "2027-03-15"),
        ("삼월 십오일", "2027-03-15"),
        ("내달 10일", "2026-12-10"),
        ("2월 마지막 날", "2027-02-28"),
        ("6월말", "2027-06-30"),
        ("이달 말", "2026-11-30"),
        ("연말까지", "2026-12-31"),
        ("내년 말", "2027-12-31"),
        ("8월까지", "2027-08-01 2027-08-31"),
        ("2월 중순", "2027-02-11 2027-02-20"),
        ("내년 가을", "2027-09-01 2027-11-30"),
        ("10일에", "2026-12-10"),
        ("다음 주 금요일", "2026-11-20"),
        ("월요일", "2026-11-16"),
        ("모레", "2026-11-13"),
        ("august 25th", "2027-08-25"),
        ("25 aug 2028", "2028-08-25"),
        ("the end of february", "2027-02-28"),
        ("the 20th of next month", "2026-12-20"),
        ("the end of the year", "2026-12-31"),
    ],
)
def test_looking_ahead_a_date_is_the_next_that_fits(text, meant):
    assert [days(day.future) for day in find_dates(text, TODAY)] == [meant]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("어제", "2026-11-10"),
        ("지난주", "2026-11-02 2026-11-08"),
        ("지난주 화요일", "2026-11-03"),
        ("지난 월요일", "2026-11-09"),
        ("last wednesday", "2026-11-04"),
        ("금요일", "2026-11-06"),
        ("2 weeks ago", "2026-10-28"),
        ("사흘 전", "2026-11-08"),
        ("12월 3일", "2025-12-03"),
        ("24일", "2026-10-24"),
        ("지난달", "2026-10-01 2026-10-31"),
    ],
)
def test_looking_back_a_date_is_the_latest_that_fits(text, meant):
    assert [days(day.past) for day in find_dates(text, TODAY)] == [meant]


@pytest.mark.parametrize("text", ["2월 30일", "13월 1일", "2027-00-10", "3월 0일"])
def test_a_day_that_no_calendar_has_is_found_with_no_reading(text):
    assert [(day.past, day.future) for day in find_dates(text, TODAY)] == [(None, None)]


@pytest.mark.parametrize(
    "text", ["88년생", "3.5%", "may i ask", "월급", "연말정산", "10일 동안", "45일", "잔금일"]
)
def test_look_alikes_are_not_dates(text):
    assert find_dates(text, TODAY) == []
