"""Fine print on whether a product can be opened and filled, and on how long its rate lasts."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from tests.importing.test_terms import TODAY, M, read
from triage.importing.listing import Listing
from triage.importing.refresh import refresh
from triage.savings import rates


def cases(name, text):
    """One case on each line, or several between bars. ¶ is a line break within a case."""
    found = [case.strip().replace("¶", "\n") for line in text.splitlines() for case in line.split("|")]
    return pytest.mark.parametrize(name, [case for case in found if case])


def over_time(product):
    """The rate on a million won with every condition met: at first, after two months and after two years."""
    days = TODAY, date(2027, 2, 1), date(2028, 12, 1)
    return [float(rates.blended_rate(rates.schedule(product, product.facts, TODAY, x), M)) for x in days]


@pytest.mark.parametrize("field", ["notes", "bonus", "limit"])
@cases(
    "text",
    """월 입금한도 30만원 | 월 최대 30만원까지 입금 가능 | 1일 입금한도 5만원 | 입금한도: 월 30만원
    매월 1만원 이상 50만원 이하 납입 | 하루 5만원까지만 저축할 수 있어요 | 1회 입금한도 10만원
    분기별 납입한도 300만원 | 연간 입금한도 600만원 | 입금한도 30만원/월 | 입금한도(월) 30만원
    월 30만원 초과 입금 불가 | 입금한도¶- 월 30만원 | 이체한도 1일 100만원, 입금한도 월 30만원
    한 달에 100만원까지 넣을 수 있습니다 | 입금은 매월 50만원 이내로 제한 | 월 적립한도 : 1~30만원
    입금은 하루 한 번, 최대 5만원 | 월 30만원 한도 | 월 한도 30만원 | 월불입금 50만원 이하
    급여만 입금 가능""",
)
def test_a_limit_on_each_deposit_leaves_no_room_for_a_lump_sum(field, text):
    product = read(4, 4, **{field: text})
    assert not product.open_to_all
    assert "deposits are limited" in product.needs_review


@cases("limit", "월 30만원 | 1일 5만원 | 30만원/월 | 매월 최대 50만원 | 1천만원(월 100만원 이내)")
def test_the_limit_column_needs_no_word_for_deposits(limit):
    assert not read(4, 4, limit=limit).open_to_all


@cases("limit", "1일 이체한도 100만원 | 1억원(1일 출금 100만원) | 1억원(연 3%) | 1인당 5천만원")
def test_other_limits_in_that_column_leave_it_open(limit):
    assert read(4, 4, limit=limit).open_to_all


@pytest.mark.parametrize("field", ["notes", "who"])
@cases(
    "text",
    """2026.6.30까지 가입 가능 | 판매기간: 2026.01.01 ~ 2026.06.30 | 판매 종료된 상품 | 신규 판매 중단
    2026년 11월 30일 판매 종료 | (판매중단) | 현재 신규 가입 불가 | 판매기간¶- 2026.1.1 ~ 6.30
    2026.12.1부터 신규 가입 중단 | 한도 소진으로 판매가 종료되었습니다 | 판매종료일: 2026-06-30
    판매기간 2026.1.1~2026.6.30(한도 소진 시 조기 종료) | 2027.1.5부터 판매 | 2027년 1월 5일 출시 예정
    더 이상 판매하지 않는 상품입니다 | 판매 일시 중지 | 가입기간: 2026.3.2~2026.3.31 | 완판
    2026년 6월까지 한시 판매 | 기존 가입자만 이용 가능 | 판매 종료 예정(2026.10.31) | 11월 30일까지 판매
    신규 가입이 제한된 상품 | 2026.6.30 이후 가입 불가 | 당행 정책에 따라 판매 중단되었습니다
    판매중단 상품으로 기존 고객의 경우 계속 이용 가능""",
)
def test_a_product_that_is_not_on_sale_is_closed(field, text):
    product = read(4, 4, **{field: f"실명의 개인\n{text}"})
    assert not product.open_to_all
    assert "not on sale" in product.needs_review


@cases("who", "부산 거주 개인 | 관내 거주자 | 개인(용인 거주) | 제주 지역 개인 | 실명의 개인(경기도 한정)")
def test_a_product_for_one_region_is_closed(who):
    assert not read(4, 4, who=who).open_to_all


@cases(
    "notes",
    """부산 거주자만 가입 가능 | 만 65세 이상만 가입 가능 | 임직원 전용 상품 | 가입대상: 개인사업자
    만 19~34세 청년에 한해 가입 가능 | 법인 전용
    서울시민 대상 | 부산 거주자에 한함 | 만 65세 이상 가입 가능""",
)
def test_the_notes_may_say_who_can_open_it(notes):
    assert not read(4, 4, who="개인", notes=notes).open_to_all


@cases(
    "notes",
    """1일 이체한도 100만원 | 월 출금한도 300만원 | 월 입금한도 없음 | ATM 1일 입금한도 600만원
    월 50만원 이상 입금 시 수수료 면제 | 1일 출금한도 100만원 입금한도 없음 | 이자는 매월 입금
    한도 소진 시 조기 판매 종료될 수 있음 | 은행 사정에 따라 판매가 중단될 수 있습니다
    판매기간: 2026.1.1 ~ 한도 소진 시까지 | 판매 종료일: 미정 | 2020.3.2 출시 | 외국인 신규 가입 불가
    비과세종합저축은 2025.12.31까지 가입 가능 | 옛통장(2020.02.20. 판매중지)과 중복 가입 불가
    모바일 전용 상품 | 1인 1계좌만 가입 가능 | 개인만 가입 가능 | 국내 거주자만 가입 가능
    가입 후 3개월간 수수료 면제 | 가입 후 1개월간 이체한도 제한 적용 | 1년간 거래가 없으면 거래중지
    금리는 3개월마다 변경 | 2026.11.1부터 적용 | 가입기간 제한없음 | 2026.11.20 기준 금리
    매월 1일 이자 지급 | 이자는 3개월간 계산하여 지급 | 이자는 매월 말일까지 계산
    상품출시일~2019.04.28 가입 계좌는 종이통장 발급 | 미성년자 가입 가능 | 개인사업자 가입 가능
    예금자보호 대상 | 외국인 가입 가능 | 법인 가입 가능""",
)
def test_remarks_that_limit_nothing(notes):
    product = read(4, 4, who="개인", notes=notes)
    assert (product.open_to_all, product.needs_review, over_time(product)) == (True, None, [4, 4, 4])


@cases(
    "notes",
    """2027.6.30까지 가입 가능 | 판매기간: 2026.01.01 ~ 2026.12.01 | 2027년 3월 31일 판매 종료
    2027.1.1부터 신규 판매 중단 | 가입기간: 2026.3.2~2027.3.31""",
)
def test_a_sale_that_has_yet_to_end_is_only_flagged(notes):
    product = read(4, 4, notes=notes)
    assert (product.open_to_all, over_time(product)) == (True, [4, 4, 4])
    assert "sale ends" in product.needs_review


def test_a_sale_starts_and_ends_while_its_terms_stay_the_same():
    listing = Listing("나은행", "나통장", Decimal(4), Decimal(4), notes="판매기간: 2026.6.1 ~ 2026.6.30")
    extended = replace(listing, notes="판매기간: 2026.6.1 ~ 2026.12.31")
    headline = replace(listing, notes="", has_terms=False)
    catalog, seen = None, []
    for month, entry in enumerate([listing, listing, listing, headline, extended], 5):
        catalog = refresh(catalog, [entry], date(2026, month, 15)).catalog
        seen.append(catalog.products[0].open_to_all)
    assert seen == [False, True, False, False, True]


@pytest.mark.parametrize("field", ["notes", "bonus", "tiers"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("가입 후 3개월간만 적용", [4, 4, 0]),
        ("최고금리는 2026.12.31까지 적용", [4, 0, 0]),
        ("최고금리는 2026.6.30까지 적용", [0, 0, 0]),
        ("가입기간 3개월, 이후 연 0.1% 적용", [4, 4, 0.1]),
        ("첫 6개월 연 4%, 이후 연 1%", [4, 4, 1]),
        ("가입일로부터 100일간 적용", [4, 4, 0]),
        ("금리 적용기간: 1년", [4, 4, 0]),
        ("3개월 경과 후 보통예금 금리 적용", [4, 4, 0]),
        ("1년 후 보통예금으로 자동 전환", [4, 4, 0]),
        ("2027.1.1부터 연 1%로 인하", [4, 1, 1]),
        ("연 4%는 2026.6.30까지 가입한 고객에게 적용", [0, 0, 0]),
        ("6개월 이상 예치 시 적용", [0, 0, 4]),
        ("계약기간 6개월\n만기 후 연 0.1%", [4, 4, 0.1]),
        ("석 달간 적용", [4, 4, 0]),
        ("가입 첫 달만 적용", [4, 0, 0]),
        ("올해 말까지 한시 적용", [4, 0, 0]),
        ("한시적으로 적용되는 금리", [0, 0, 0]),
        ("특판 종료 시 연 0.1% 적용", [0.1, 0.1, 0.1]),
        ("신규 후 3개월간 연 4%(중도 해지 시 0.1%)", [4, 4, 0]),
        ("특별금리는 12월 31일까지 제공", [4, 0, 0]),
    ],
)
def test_a_time_limit_ends_a_flat_rate(field, text, expected):
    product = read(4, 4, **{field: text})
    assert product.needs_review
    # Among the rates themselves, the later one may be counted from the start.
    assert over_time(product) == expected or (field == "tiers" and over_time(product) == [expected[2]] * 3)
    assert "exceed" not in product.needs_review


@pytest.mark.parametrize("notes", ["가입 후 3개월간만 적용", "최고금리는 2027.3.31까지 적용"])
@pytest.mark.parametrize(
    "terms", [{"bonus": "급여이체 시 연 3.0%p"}, {"tiers": "1천만원 이하분 4.0%\n1천만원 초과분 1.0%"}]
)
def test_a_time_limit_ends_whatever_reaches_the_top_rate(terms, notes):
    assert over_time(read(1, 4, notes=notes, **terms)) == [4, 4, 1]
