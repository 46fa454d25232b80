from datetime import date

import pytest

from triage.language.periods import find_periods, latest_day

TODAY = date(2026, 11, 11)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "months"),
    [
        ("일곱 달", (7,)),
        ("열한달", (11,)),
        ("십팔개월", (18,)),
        ("2년 반", (30,)),
        ("1년하고 4개월", (16,)),
        ("0.5년", (6,)),
        ("180일", (6,)),
        ("12 weeks", (3,)),
        ("two and a half years", (30,)),
        ("내년 4월", (5,)),
        ("2월 말", (3,)),
        ("2027-08-15", (9,)),
        ("next june", (7,)),
        ("서너 달", (3, 4)),
        ("4-7개월", (4, 7)),
        ("내년 가을", (10, 12)),
        ("열흘", (0,)),
    ],
)
def test_a_period_is_read_in_months(text, months):
    assert [period.months for period in find_periods(text, TODAY)] == [months]


@pytest.mark.parametrize("text", ["88년생", "2025년", "40달러", "이 달 안에", "may i ask"])
def test_look_alikes_are_not_periods(text):
    assert list(find_periods(text, TODAY)) == []


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("어제", date(2026, 11, 10)),
        ("지난주", date(2026, 11, 8)),
        ("지난주 화요일", date(2026, 11, 3)),
        ("2 weeks ago", date(2026, 10, 28)),
        ("12월 3일", date(2025, 12, 3)),
        ("언젠가", None),
    ],
)
def test_a_past_day_is_the_latest_it_could_be(text, day):
    assert latest_day(text, TODAY) == day
