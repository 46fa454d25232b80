import pytest

from triage.language.masking import MASK, mask

PRIVATE = """880214-2345678|8802142345678|880214 2345678|880214-2******|010-2222-3456|01022223456
010 2222 3456
０１０－２２２２－３４５６|+82 10-2222-3456|02-345-6789|4000 1234 5678 9010|4000123456789010|3712-345678-90123
110-222-345678|3333-01-2345678|100212345678|352 0123 4567 89"""
PLAIN = """100000000원|30000000 6개월|65,000,000|2500000000|1234567890원|2026-12-28|2026.12.28 3000|연 3.25%
20000000-30000000|3000 5000 7000|30 000 000 000|1.2345678901"""


@pytest.mark.parametrize("number", PRIVATE.replace("\n", "|").split("|"))
def test_a_private_number_is_masked(number):
    assert mask(f"제 것은 {number}이고 ５천만원이요") == f"제 것은 {MASK}이고 ５천만원이요"


@pytest.mark.parametrize("text", PLAIN.replace("\n", "|").split("|"))
def test_sums_dates_and_rates_are_left_alone(text):
    assert mask(text) == text


def test_a_round_number_called_an_account_is_masked():
    assert mask("계좌번호 110200300000") == f"계좌번호 {MASK}"


def test_a_sum_after_a_private_number_survives():
    assert mask("010-2222-3456 3000만원") == f"{MASK} 3000만원"
    assert mask("110-222-345678 3000만원") == f"{MASK} 3000만원"
    assert mask("110 222 345678 12개월") == f"{MASK} 12개월"


@pytest.mark.parametrize("after", [" 만기 됐어요", " 원금은요", " 천만원 있어요", " 만 35세"])
@pytest.mark.parametrize("number", ["110-222-345678", "8802142345678", "110 222 345678", "100212345678"])
def test_a_word_that_merely_begins_like_a_unit_does_not_make_it_a_sum(number, after):
    assert mask(number + after) == MASK + after


def test_every_number_in_a_list_is_masked():
    assert mask("880214-2345678,900315-1234567") == f"{MASK},{MASK}"
    assert mask("1.010-2222-3456 2.110-222-345678") == f"1.{MASK} 2.{MASK}"
