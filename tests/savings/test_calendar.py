from datetime import date

import pytest

from triage.savings.calendar import business_day, next_opening


@pytest.mark.parametrize(
    ("day", "first"),
    [
        (date(2026, 12, 24), date(2026, 12, 24)),
        (date(2026, 12, 25), date(2026, 12, 28)),
        (date(2027, 2, 6), date(2027, 2, 10)),  # Seollal and its substitute holiday.
        (date(2025, 5, 1), date(2025, 5, 2)),  # Banks closed on Workers' Day before it was a public holiday.
    ],
)
def test_weekends_and_holidays_are_skipped(day, first):
    assert business_day(day) == first


def test_the_next_account_opens_on_business_day_21():
    assert next_opening(date(2026, 12, 28), 20) == date(2027, 1, 26)
    assert next_opening(date(2027, 1, 26), 20) == date(2027, 2, 25)


def test_an_opening_on_a_holiday_counts_from_the_next_business_day():
    assert next_opening(date(2026, 12, 26), 20) == date(2027, 1, 26)


def test_with_no_gap_the_next_account_opens_the_same_day():
    assert next_opening(date(2026, 12, 28), 0) == date(2026, 12, 28)
