from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.language.amounts import find_amounts, find_rates
from triage.language.text import normalize


def values(text):
    return [amount.value for amount in find_amounts(normalize(text))]


def spell(won, group, gap=""):
    parts = [(won // size % 10_000, unit) for size, unit in ((10**8, "억"), (10**4, "만"), (1, ""))]
    return gap.join(group(count) + unit for count, unit in parts if count) + "원"


def in_units(digits):
    def group(count):
        places = zip(f"{count:04}", ("천", "백", "십", ""), strict=True)
        return "".join(digits[int(digit)] + unit for digit, unit in places if digit != "0")

    return group


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.one_of(st.integers(1, 10**12 - 1), st.integers(1, 10**8 - 1).map(lambda n: n * 10_000)))
def test_an_amount_survives_every_spelling(won):
    spellings = [f"{won}원", f"{won:,} won", f"₩{won:,}"]
    if won >= 10_000 and (won < 10**8 or won % 10**8 >= 10_000):  # 1억 2천원 is said for 1억 2천만원.
        spellings += [spell(won, str, " "), spell(won, "{:,}".format)]
        spellings += [spell(won, in_units("0123456789")), spell(won, in_units("영일이삼사오육칠팔구"))]
    for spelling in spellings:
        assert values(spelling) == [won], spelling


@pytest.mark.parametrize(
    ("text", "won"),
    [
        ("4억7천", 470_000_000),
        ("6천2백", 62_000_000),
        ("이천사백", 24_000_000),
        ("2.3억", 230_000_000),
        ("7천원", 7_000),
        ("７２０만 원", 7_200_000),
        ("forty-two million won", 42_000_000),
        ("half a billion", 500_000_000),
        ("18.5m krw", 18_500_000),
        ("-300만원", -3_000_000),
    ],
)
def test_everyday_forms(text, won):
    assert values(text) == [won]


def test_neighbouring_numbers_stay_apart():
    assert values("2천 7천") == [20_000_000, 70_000_000]
    assert values("3억 5개월") == [300_000_000]


@pytest.mark.parametrize(
    "text", ["추천만 부탁해요", "천천히 만들게요", "조건이 기억 안 나요", "천만에요", "4개 7살"]
)
def test_words_that_share_a_syllable_with_a_unit_are_not_sums(text):
    assert values(text) == []


@pytest.mark.parametrize(
    "text", ["2.5%", "연 2.5", "2.5프로", "이 점 오 퍼센트", "two and a half percent", "250bp"]
)
def test_rates(text):
    assert [rate.value for rate in find_rates(text)] == [Decimal("2.5")]


@pytest.mark.parametrize(
    ("text", "won"),
    [
        ("두달만 칠백만원", 7_000_000),
        ("\0\0만 천만원", 10_000_000),
        ("\0만 오천", 50_000_000),
        ("만 오천원", 15_000),
    ],
)
def test_the_particle_for_only_is_no_part_of_the_sum_after_it(text, won):
    assert [amount.value for amount in find_amounts(text)] == [won]
