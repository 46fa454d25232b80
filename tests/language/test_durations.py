import pytest

from triage.language.durations import find_durations, whole_months


@pytest.mark.parametrize(
    ("text", "months_and_days"),
    [
        ("일곱 달", [(7, 0)]),
        ("열한달", [(11, 0)]),
        ("십팔개월", [(18, 0)]),
        ("2년 반", [(30, 0)]),
        ("1년하고 4개월", [(16, 0)]),
        ("0.5년", [(6, 0)]),
        ("한 달 반", [(1, 15)]),
        ("45일", [(0, 45)]),
        ("열흘", [(0, 10)]),
        ("12 weeks", [(0, 84)]),
        ("two and a half years", [(30, 0)]),
        ("서너 달", [(3, 0), (4, 0)]),
        ("4-7개월", [(4, 0), (7, 0)]),
    ],
)
def test_a_duration_is_read_in_months_and_days(text, months_and_days):
    [found] = find_durations(text)
    assert [(whole_months(length), length.days) for length in found.lengths] == months_and_days


@pytest.mark.parametrize("text", ["88년생", "2025년", "40달러", "이 달 안에", "할 일"])
def test_look_alikes_are_not_durations(text):
    assert list(find_durations(text)) == []
