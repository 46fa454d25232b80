"""Terms of our own making, with the rates that a careful reader would count."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.importing.listing import Listing
from triage.importing.terms.draft import peak
from triage.importing.terms.product import read_product
from triage.savings import rates

TODAY = date(2026, 12, 1)
M = 1_000_000


def read(base, top, tiers="", bonus="없음", name="솔솔통장", **texts):
    listing = Listing(
        "가람저축은행", name, Decimal(str(base)), Decimal(str(top)), rates=tiers, bonuses=(bonus,), **texts
    )
    return read_product(listing, TODAY)


def pays(product, balance, everything=False):
    facts = product.facts if everything else frozenset()
    days = [TODAY, *rates.bonus_days(product, facts, TODAY)]
    best = max(rates.blended_rate(rates.schedule(product, facts, TODAY, day), balance) for day in days)
    return float(round(best, 4))


SLICES = [
    "5천만원 이하분 연 3.0%\n5천만원 초과분 연 1.0%",
    "5,000만 원 이하 분: 3.00%(세전) / 5,000만 원 초과 분: 1.00%(세전)",
    "５천만원 이하분 ３％，초과분 １％",
    "50,000,000원까지 3%, 초과 금액 1%",
    "오천만원 이하 금액 3%, 나머지 금액 1%",
    "연 3.0%(5천만원 이하분), 연 1.0%(5천만원 초과분)",
    "3.0% : 5천만원 이하분\n1.0% : 5천만원 초과분",
    "① 0.5억원 이하분 3.0 ② 0.5억원 초과분 1.0",
    "~5천만원 : 3.0%\n5천만원 초과 부분 : 1.0%",
    "5천만원까지는 3%를 드리고 5천만원을 넘는 금액은 1%를 드립니다.",
    "5천만원 초과분 1.0% 5천만원 이하분 3.0%",
    "5천만원 이하 3.0%\n5천만원 초과 1.0%\n(예) 6천만원이면 5천만원은 3.0%, 1천만원은 1.0%",
    "5천만원 이하분 3.0%, 5천만원 초과분은 기본금리 적용",
    "모바일 전용\n5천만원 이하분 3.0%\n5천만원 초과분 1.0%\n이자소득세 15.4% 공제\n1억원까지 예금자보호",
    "1원 이상 ~ 5천만원 이하분 3.0%, 5천만원 초과 ~ 제한없음 1.0%",
    "5천만원 이하분\n연 3.0%\n5천만원 초과분\n연 1.0%",
    "기본금리 : 5천만원 이하분 3.0%, 5천만원 초과분 1.0%",
    "5천만원까지 3% 적용 초과분 1%",
    "5천만원 이하 3%, 5천만원 초과 1%\n(1%는 초과 금액에만 적용)",
    "5천만원↓ 3.0% 5천만원↑ 1.0% (구간별 각각 적용)",
]


@pytest.mark.parametrize("field", ["tiers", "bonus", "notes"])
@pytest.mark.parametrize("text", SLICES)
def test_slices_are_read_however_and_wherever_they_are_written(text, field):
    product = read(1, 3, **{field: text})
    assert [pays(product, won * M) for won in (10, 100)] == [3, 2]
    assert not product.needs_review


@pytest.mark.parametrize(
    ("text", "at_100", "flagged"),
    [
        ("5천만원 이하 3%, 5천만원 초과 1%", 1, True),
        ("5천만원 이하 1%, 5천만원 초과 3%", 2, True),
        ("5천만원 이하 1%, 5천만원 초과 시 전액 3%", 3, False),
        ("5천만원 이하 3%, 5천만원 초과 1%\n※ 해당 구간의 금리를 잔액 전체에 적용", 1, False),
        ("5천만원 이하분 3%", 2, True),
        ("5천만원 이하분 3.5%, 초과분 1%", 1, True),
        ("7일 미만 1%, 7일 이상 3%", 1, True),
        ("5천만원 이하분 1.0~3.0%, 5천만원 초과분 1.0%", 1, True),
        ("첫 거래 고객: 5천만원 이하분 3%, 5천만원 초과분 1%", 1, False),
        ("헌혈증을 낸 경우\n5천만원 이하분 3%\n5천만원 초과분 1%", 1, True),
        ("5천만원 이하분 3%, 초과분 1%\n※ 마케팅에 동의한 고객 기준", 1, True),
        ("5천만원 이하분 3%, 초과분 1% \n(우대금리 포함)", 1, True),
        ("5천만원 이하분 3% (2026.10.31까지)\n초과분 1%", 1, True),
        ("0원 미만 3%, 5천만원 초과분 1%", 0.5, True),
        ("일반형 1%\n우대형 5천만원 이하분 3%", 1, True),
    ],
)
def test_doubtful_tiers_get_the_reading_that_pays_less(text, at_100, flagged):
    product = read(1, 3, text)
    assert (pays(product, 100 * M), bool(product.needs_review)) == (at_100, flagged)


# The text, then the rate with no conditions and with all, on 1 and on 20 million won. Base 1%, top 2%.
BONUSES = [
    ("마케팅 수신에 동의하면 연 1.0%p 우대", 1, 1, 2, 2),
    ("급여이체 0.6%p, 자동이체 0.4%p", 1, 1, 2, 2),
    ("급여이체 0.6% + 자동이체 0.4%", 1, 1, 2, 2),
    ("1.급여이체:0.6%2.체크카드:0.4%", 1, 1, 2, 2),
    ("0.6%p : 급여이체 시\n0.4%p : 카드 사용 시", 1, 1, 2, 2),
    ("최대 1.0%p\n가. 급여이체 0.6%\n나. 카드 0.6%\n다. 연금 0.6%", 1, 1, 2, 2),
    ("우대금리 1.0%\n- 급여이체 0.6%\n- 카드 0.4%", 1, 1, 2, 2),
    ("급여이체 1.0%, 연금이체 0.5% (중복 불가)", 1, 1, 2, 2),
    ("체크카드 월 10만원 이상 0.5%, 30만원 이상 1.0%", 1, 1, 2, 2),
    ("체크카드 실적\n5만원 미만 1.0%\n5만원 이상 2.0%", 1, 1, 2, 2),
    ("체크카드 전월 5만원 이상 쓰면 연 2.0% 적용", 1, 1, 2, 2),
    ("기본 1.0% + 급여이체 우대 1.0% = 최고 2.0%", 1, 1, 2, 2),
    ("급여이체 시 1.0%p (1천만원 한도)", 1, 1, 2, 1.5),
    ("급여이체 시 1.0%p (한도: 1천만원)", 1, 1, 2, 1.5),
    ("급여이체 시 1.0%p\n우대금리 적용한도 : 1천만원", 1, 1, 2, 1.5),
    ("급여이체 시 1.0%p\n우대 대상 금액은 1천만원입니다", 1, 1, 2, 1.5),
    ("급여 50만원 이상 이체 시 잔액 1천만원까지 1.0%p", 1, 1, 2, 1.5),
    ("1천만원 이하 금액에 급여이체 0.6%, 카드 0.4% 우대", 1, 1, 2, 1.5),
    ("급여이체 0.6%, 카드 0.4% (1천만원 이하 금액에 한함)", 1, 1, 2, 1.5),
    ("급여이체 0.6%\n카드 0.4% (우대금리는 1천만원까지만 적용)", 1, 1, 2, 1.5),
    ("급여이체 1.0%\n※ 1천만원 초과분은 우대하지 않습니다", 1, 1, 2, 1.5),
    ("급여이체 1.0%\n※ 1천만원 초과분은 연 1.0%", 1, 1, 2, 1.5),
    ("급여이체 1.0%\n※ 잔액 1천만원 초과 시 우대하지 않습니다", 1, 1, 2, 1),
    ("급여이체 1.0%(단, 1천만원 초과 시 미적용)", 1, 1, 2, 1),
    ("급여이체 1.0%, 잔액이 1천만원 이하인 경우에 한함", 1, 1, 2, 1),
    ("급여이체 1.0%\n※ 잔액 500만원 미만인 경우 우대 제외", 1, 1, 1, 2),
    ("급여이체 시 1천만원 초과분에 1.0%p", 1, 1, 1, 1.5),
    ("급여이체 시 500만원 초과 1천만원 이하분에 1.0%p", 1, 1, 1, 1.25),
    ("급여이체 시 1.0%p\n적용 구간: 500만원 초과 ~ 1천만원 이하 금액", 1, 1, 1, 1.25),
    ("급여이체 시\n1천만원 이하분 2.0%\n1천만원 초과분 1.0%", 1, 1, 2, 1.5),
    ("급여이체 시\n1천만원 이하분 2.0%\n1천만원 초과분 1.5%", 1, 1, 2, 1.75),
    ("잔액 500만원 이상이면 1.0%p 우대", 1, 2, 1, 2),
    ("평균잔액 500만원 이상 유지 시 연 1.0% 추가", 1, 2, 1, 2),
    ("급여이체 고객에 한함\n잔액 500만원 이상 1.0%p", 1, 1, 1, 2),
    ("잔액 500만원 이상 1.0%p\n※ 급여이체 고객에게만 제공", 1, 1, 1, 2),
    ("헌혈 참여자 잔액 500만원 이상 1.0%p", 1, 1, 1, 2),
    ("잔액 500만원 이상이고 마케팅에 동의하면 1.0%p", 1, 1, 1, 2),
    ("첫 거래 1.0%p (2026.6.30까지 가입한 고객)", 1, 1, 1, 1),
    ("첫 거래 1.0%p\n행사 기간: '26.1.2 ~ 6.30", 1, 1, 1, 1),
    ("첫 거래 1.0%p (~26/06/30)", 1, 1, 1, 1),
    ("첫 거래 1.0%p (2026년 6월 말까지)", 1, 1, 1, 1),
    ("첫 거래 1.0%p (이벤트 종료)", 1, 1, 1, 1),
    ("첫 거래 1.0%p (2027년 6월 30일까지)", 1, 1, 2, 2),
    ("첫 거래 1.0%p (2025년 말까지)", 1, 1, 1, 1),
    ("첫 거래 1.0%p (20260831까지)", 1, 1, 1, 1),
    ("첫 거래 1.0%p\n행사 기간: 2026년 2월 ~ 2026년 5월", 1, 1, 1, 1),
    ("첫 거래 1.0%p\n※ 2026.8.1부터 우대를 중단합니다", 1, 1, 1, 1),
    ("급여이체 시 1.0%p(1천만원)", 1, 1, 2, 1.5),
    ("급여이체 시 처음 1천만원에 대해 1.0%p", 1, 1, 2, 1.5),
    ("카드 실적 20만원 이상(기본금리+1.0%)", 1, 1, 2, 2),
    ("아래 항목 각 0.5%p\n1. 급여이체\n2. 카드 사용", 1, 1, 2, 2),
    ("평잔 500만원 이상 또는 급여이체 시 1.0%p", 1, 2, 2, 2),
    ("다음 중 하나를 채우면 1.0%p\n1. 평균잔액 500만원 이상\n2. 급여이체", 1, 2, 2, 2),
    ("마케팅 동의 필수, 급여이체 또는 평잔 500만원 이상 1.0%p", 1, 1, 1, 2),
    ("수수료 면제: 평잔 500만원 이상\n급여이체 시 1.0%p", 1, 1, 2, 2),
    ("급여이체 시 1.0%p\n수수료 면제: 카드 사용 또는 평잔 500만원 이상", 1, 1, 2, 2),
    ("잔액 500만원 이상 시 2.0%", 1, 2, 1, 2),
    ("급여이체 고객 우대", 1, 1, 1, 1),
    ("급여이체 3.0%p", 1, 1, 1, 1),
]


@pytest.mark.parametrize(("text", "expected"), [(text, rest) for text, *rest in BONUSES])
def test_a_bonus_is_paid_only_where_and_when_the_terms_promise(text, expected):
    product = read(1, 2, bonus=text)
    assert [pays(product, won * M, every) for every in (False, True) for won in (1, 20)] == expected


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("첫 거래 시 가입일부터 6개월간 1%p", {"needs": ("first_customer:가람저축은행",), "months": 6}),
        ("급여 또는 연금 입금 시 1%p", {"needs": (), "any_of": ("salary", "pension")}),
        ("급여이체 및 체크카드 사용 시 1%p", {"needs": ("salary", "card")}),
        ("급여, 카드, 자동이체 중 2가지 충족 시 1%p", {"at_least": 2}),
        ("만 34세 이하 1%p", {"needs": ("age_max:34",)}),
        ("전월 카드 실적이 있으면 1%p", {"from_next_month": True}),
    ],
)
def test_a_bonus_keeps_its_conditions(text, fields):
    [bonus] = read(1, 2, bonus=text).bonuses
    assert {name: getattr(bonus, name) for name in fields} == fields


@pytest.mark.parametrize(
    "notes",
    [
        "1천만원 이하 금액에만 적용",
        "우대금리는 잔액\n1천만원까지 제공",
        "우대는 1천만원 범위에서 드립니다",
        "1천만원까지 우대, 비과세로 가입 가능",
        "1천만원 초과 금액 1.0%",
    ],
)
def test_a_limit_among_the_notes_binds_the_bonus(notes):
    assert pays(read(1, 2, bonus="급여이체 1%p", notes=notes), 20 * M, True) == 1.5


def test_a_bonus_of_unstated_size_counts_only_on_a_published_range():
    product = read(1, 2, bonus="체크카드를 쓰는 고객", top_range="10,000,000원 이하")
    assert [pays(product, 10 * M), pays(product, 10 * M, True), pays(product, 20 * M, True)] == [1, 2, 1.5]
    assert product.needs_review


@pytest.mark.parametrize(("bonus", "bare"), [("마케팅 동의 0.5%p", 2.5), ("마케팅 동의 고객", 1)])
def test_tiers_that_reach_the_top_rate_may_already_include_the_bonus(bonus, bare):
    product = read(1, 3, "1천만원 이하분 3%, 초과분 1%", bonus)
    assert [pays(product, M), pays(product, M, True), pays(product, 20 * M, True)] == [bare, 3, 2]
    assert product.needs_review


def test_a_tier_that_includes_only_part_of_the_bonuses_is_counted_without_them():
    product = read(1, 3, "1천만원 이하분 3%, 초과분 1.4%", "급여이체 1.6%p, 마케팅 동의 0.4%p")
    assert [pays(product, 20 * M), pays(product, 20 * M, True)] == [1, 2]


@pytest.mark.parametrize(
    ("bonus", "notes"),
    [("매달 2회 이상 입금", ""), ("없음", "마케팅 동의 필수"), ("없음", "카드 실적이 없으면 1%")],
)
def test_a_condition_beside_the_tiers_is_never_ignored(bonus, notes):
    assert pays(read(1, 3, f"1천만원 이하분 3%, 초과분 1%\n{notes}", bonus), M) == 1


def test_a_total_for_every_tier_spreads_the_bonus_past_the_top_range():
    tiers = "1천만원 이하분 2.5%(최고 3.0%)\n1천만원 초과분 1.0%(최고 1.5%)"
    assert pays(read(1, 3, tiers, "급여이체 0.5%p", top_range="1천만원 이하"), 20 * M, True) == 2.25


@pytest.mark.parametrize(
    "text", ["석 달을 채워야 최고금리를 드림", "예치기간별 차등", "법인 1억원 이하분 3%, 1억원 초과분 1%"]
)
def test_the_top_rate_is_not_inferred_where_the_terms_hint_at_a_condition(text):
    assert pays(read(1, 3, text, top_range="1억원 이하"), M) == 1


@pytest.mark.parametrize(
    ("text", "at_most"),
    [
        ("1천만원 초과분은 0.2%", 0.6),
        ("1천만원 초과분에는 보통예금 금리", 0.5),
        ("이자는 1천만원까지만 드림", 0.5),
    ],
)
def test_a_flat_rate_stops_where_the_terms_stop_it(text, at_most):
    product = read(1, 1, text)
    assert pays(product, M) == 1
    assert pays(product, 20 * M) <= at_most


@pytest.mark.parametrize(
    "text",
    [
        "평균잔액 50만원 미만은 이자를 지급하지 아니합니다",
        "50만원 미만 무이자, 50만원 이상 1%",
        "잔액 50만원 미만 시 이자 없음",
    ],
)
def test_small_balances_may_earn_nothing(text):
    product = read(1, 1, text)
    assert (pays(product, 400_000), pays(product, M)) == (0, 1)


@pytest.mark.parametrize(
    "text",
    [
        "예금자보호 1억원까지, 이자소득세 15.4%",
        "1일 이체한도 100만원\n체크카드 이용 시 0.2% 캐시백",
        "비과세종합저축 5천만원 한도 가입 가능",
        "금액 제한 없이 연 1.0%",
        "만기 후에는 0.1%",
        "3, 6, 9, 12월 셋째 토요일 결산 (2026.01.02 기준)",
        "타행 이체 수수료 면제(월 10회), 평잔 30만원 이상 시",
    ],
)
def test_remarks_leave_a_flat_rate_alone(text):
    product = read(1, 1, text, notes=text, top_range="제한없음")
    assert [pays(product, won) for won in (10_000, 1000 * M)] == [1, 1]
    assert (product.needs_review, product.min_balance, product.max_balance) == (None, 0, None)


def test_terms_of_absurd_length_are_flagged_unread():
    assert "too long" in read(1, 3, "1억 이하분 3% " * 5000).needs_review


WORDS = """1억 5천만원 100만 0원 3,000 이하 초과 이상 미만 분 시 까지 ~ , : ( ) + = ※
    ① 1) 0% 0.5%p 1% 2.0% 3% 99% 최대 기본금리
    우대 급여 카드 또는 잔액 전액 미적용 6개월간 1년 2026.6.30 만 19세 가입 한도 조건1
    이자 구간 종료 8/31 부터 → 합계 중복 불가 예시 최소 수수료"""
terms = st.lists(st.sampled_from([*WORDS.split(), "\n"]) | st.text(max_size=3), max_size=30).map(" ".join)


@given(terms, terms, terms, terms)
def test_no_text_crashes_or_pays_above_the_published_top_rate(tiers, bonus, notes, other):
    product = read(1, 3, tiers, bonus, notes=notes, who=other, limit=other, top_range=other)
    assert peak(product) <= 3
    assert peak(product) == 3 or product.needs_review


@given(
    st.lists(
        st.tuples(st.integers(1, 99_999), st.integers(1, 700)),
        min_size=2,
        max_size=5,
        unique_by=(lambda t: t[0], lambda t: t[1]),
    )
)
def test_any_table_of_slices_is_read_back(rows):
    *rows, (_, last) = [(man, Decimal(rate) / 100) for man, rate in sorted(rows)]
    text = "".join(f"{man:,}만원 이하분 연 {rate}%\n" for man, rate in rows) + f"초과분 연 {last}%"
    every = [last, *(rate for _, rate in rows)]
    tiers = read(min(every), max(every), text).tiers
    assert [(tier.up_to, tier.rate) for tier in tiers] == [
        *((man * 10_000, r) for man, r in rows),
        (None, last),
    ]
