import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.language.masking import MASK, mask

PRIVATE = """880214-2345678|8802142345678|880214 2345678|880214-2******|010-2222-3456|01022223456
010 2222 3456
０１０－２２２２－３４５６|+82 10-2222-3456|02-345-6789|4000 1234 5678 9010|4000123456789010|3712-345678-90123
110-222-345678|3333-01-2345678|100212345678|352 0123 4567 89
900101  1234567|90.01.01-1234567|900101/1234567|19900101-1234567|900101 - 1234567|900101\u200b1234567
010/1234/5678|010·1234·5678|010ㆍ1234ㆍ5678|010 - 1234 - 5678|공일공 일이삼사 오육칠팔|(415) 555-2671
+44 20 7946 0958|4000/1234/5678/9010|4000  1234  5678  9011|110/222/345678|110 - 222 - 345678
hong@example.com|hong.gd+shop@mail.example.co.kr|hong＠example.com|hong [at] example [dot] com
01022223456@example.com"""
PLAIN = """100000000원|30000000 6개월|65,000,000|2500000000|1234567890원|2026-12-28|2026.12.28 3000|연 3.25%
20000000-30000000|3000 5000 7000|30 000 000 000|1.2345678901
계좌 잔고 1000000000 6개월|계좌 1000000000 6개월
잔액은 1234567891|26.12.28 3000000|3000/5000/7000|3000@3.5%"""
REFERENCES = """주문번호 20261220-0001234|20261220-0001234|112-1234567-1234567
ORD-2026-123456|2026122012345678
송장번호 123456789012|운송장 번호는 6889-1234-5678 입니다
CJ대한통운 688912345678|688912345678 송장 조회해 주세요
my tracking number is 9400111899223197428490|1Z999AA10123456784|EE123456789KR|order #1234567890
고객번호 0212345678|customer no. 1234567890|카드로 산 주문 1234567890123|ISBN 978-89-1234-567-8
550e8400-e29b-41d4-a716-446655441234"""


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


@pytest.mark.parametrize("after", [" 만기 됐어요", " 원금은요", " 천만원 있어요", " 만 35세", " 원화통장"])
@pytest.mark.parametrize("number", ["110-222-345678", "8802142345678", "110 222 345678", "100212345678"])
def test_a_word_that_merely_begins_like_a_unit_does_not_make_it_a_sum(number, after):
    assert mask(number + after) == MASK + after


def test_every_number_in_a_list_is_masked():
    assert mask("880214-2345678,900315-1234567") == f"{MASK},{MASK}"
    assert mask("1.010-2222-3456 2.110-222-345678") == f"1.{MASK} 2.{MASK}"


@pytest.mark.parametrize("text", REFERENCES.replace("\n", "|").split("|"))
def test_order_tracking_and_customer_numbers_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "주문 환불은 <110-222-345678>로 보내 주세요",
        "주문번호 20261220-0001234 <010-2222-3456>",
        "<110-222-345678> 주문번호 20261220-0001234",
        "주문번호 <4111-1111-1111-1111>",
        "주문번호 <900101-1234567>",
        "고객 <02-345-6789>",
        "KB<110-222-345678>",
        "계좌 <1234-5678-9012-345>",
        "앞자리 <900101> 뒷자리 <1234567>",
        "주민번호 뒤 7자리는 <1234567>이에요",
    ],
)
def test_a_label_spares_only_its_own_number_and_never_a_certain_one(text):
    assert mask(re.sub("[<>]", "", text)) == re.sub("<.*?>", MASK, text)


def test_a_desk_keeps_what_its_patterns_match_whole():
    keep = [re.compile(r"\d{3}-\d{3}-\d{6}"), re.compile(r"\S+@\S+"), re.compile(r"\d{4}")]
    assert mask("110-222-345678 a@example.com 01022223456", keep) == f"110-222-345678 a@example.com {MASK}"


@pytest.mark.parametrize("number", ["900101-1234567", "9001011234567", "90.01.01 1234567"])
def test_no_pattern_keeps_a_resident_registration_number(number):
    assert mask(number, [re.compile(".+")]) == MASK


PIECES = ["010", "1234", "900101", "1234567", "00000", "-", " ", ".", "@", "a.com", "원", "계좌번호", "주문"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


def test_a_chain_of_numbers_that_uncover_each_other_is_masked_whole():
    assert mask("1234567890." * 300) == f"{MASK}." * 300
