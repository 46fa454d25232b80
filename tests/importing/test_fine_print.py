"""Limits that stand apart from the rate they limit, and remarks that only look like limits."""

import pytest

from tests.importing.test_terms import M, pays, read

SALARY = "급여이체 시 연 1.0%p"
TWO = "① 급여이체 월 50만원 이상 0.6%p\n② 체크카드 월 30만원 이상 0.4%p"
FALLING = "1천만원 이하분 3.0%\n1천만원 초과분 1.0%"
everywhere = pytest.mark.parametrize("field", ["tiers", "bonus", "notes"])


def remarked(field, remark, base=1, top=2, **texts):
    texts[field] = f"{texts.get(field, '')}\n{remark}"
    return read(base, top, **texts)


def table(product):
    """The rate with no conditions and with all, on 1 and on 20 million won."""
    return [pays(product, won * M, every) for every in (False, True) for won in (1, 20)]


@everywhere
@pytest.mark.parametrize(
    ("remark", "at_1", "at_20"),
    [
        ("혜택은 1천만원까지 받을 수 있어요", 2, 1.5),
        ("보너스 금리 대상: 1천만원", 2, 1.5),
        ("우대금리는 가입금액 1천만원까지 적용", 2, 1.5),
        ("우대금리는 1천만원까지 적용(비과세 가입 가능)", 2, 1.5),
        ("우대금리 한도 1천만원 / 이체한도 100만원", 2, 1.5),
        ("최고 연 2.0%는 1천만원 이하 금액에 적용", 2, 1.5),
        ("예) 2천만원 예치 시 1천만원은 2.0%, 나머지 1천만원은 1.0%", 2, 1.5),
        ("1천만원을 초과하여 맡기신 금액에는 저축예금의 이율을 따릅니다", 2, 1.5),
        ("1천만원을 초과하는 예치금은 우대금리 산정에서 뺍니다", 2, 1.5),
        ("잔액이 1천만원을 넘으면 우대금리가 사라집니다", 2, 1),
        ("잔액 1천만원 이하인 날에만 우대금리 제공", 2, 1),
        ("1천만원 초과 시 초과분을 포함한 잔액 전체에 우대금리 미적용", 2, 1),
        ("1천만원 초과 시 전액 연 1.0%", 2, 1),
        ("평잔 500만원 이상 유지 필수", 1, 2),
        ("우대 최저 잔액: 500만원", 1, 2),
        ("500만원 미만은 기본금리", 1, 2),
        ("1천만원 이하분은 우대금리 미적용", 1, 1.5),
        ("500만원 이하분 및 1천만원 초과분은 우대 제외", 1, 1.25),
        ("우대금리는 잔액의 절반에만 적용", 1, 1),
        ("우대금리는 지난달보다 증가한 금액에만 적용", 1, 1),
    ],
)
def test_a_range_binds_the_bonus_wherever_it_stands(field, remark, at_1, at_20):
    assert table(remarked(field, remark, bonus=SALARY)) == [1, 1, at_1, at_20]


@pytest.mark.parametrize(
    "texts",
    [
        {"limit": "제한없음(단, 우대금리는 1천만원까지)"},
        {"who": "개인(우대금리는 1천만원까지)"},
        {"notes": "우대금리 적용한도\n- 1천만원"},
        {"top_range": "1천만원"},
        {"tiers": "1천만원 이하분 1.0~2.0%\n1천만원 초과분 1.0%"},
    ],
)
def test_a_range_found_by_the_safety_net_is_flagged(texts):
    product = read(1, 2, bonus=SALARY, **texts)
    assert table(product) == [1, 1, 2, 1.5]
    assert product.needs_review


@everywhere
@pytest.mark.parametrize(
    "remark",
    [
        "2026. 8. 31. 까지 한시 운영",
        "기간: 26.03.01~26.08.31",
        "프로모션 기한 2026-08-31",
        "우대금리는 2026년 상반기까지 제공",
        "2026년 3분기 한정",
        "2025년 가입 고객에 한함",
        "2026.9.1 이후 가입 고객은 우대 제외",
        "행사기간 2026.7월~8월",
        "이벤트 기간 7/1~8/31",
        "우대금리 제공은 종료되었습니다",
    ],
)
def test_a_bonus_that_is_over_is_not_paid(field, remark):
    product = remarked(field, remark, bonus=SALARY)
    assert table(product) == [1, 1, 1, 1]
    assert product.needs_review


@everywhere
@pytest.mark.parametrize(
    "remark",
    [
        "이자 포함 1억원까지 예금보험공사가 보장",
        "비대면 개설 시 1일 100만원까지만 이체 가능",
        "잔액 1만원 미만으로 1년간 거래가 없으면 거래중지",
        "광고 심의필(2025.3.2~2026.3.1)",
        "※ 환율 우대 80%(2026.6.30까지)",
        "※ 첫 거래 이벤트 0.5%p(1천만원 한도)는 2026.6.30 종료",
        "급여는 건당 50만원 이상만 인정",
        "급여이체 중단 시 우대금리 제공 종료",
    ],
)
def test_other_matters_leave_the_bonuses_alone(field, remark):
    product = remarked(field, remark, bonus=TWO)
    assert (table(product), product.needs_review) == ([1, 1, 2, 2], None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("우대금리 1.0%p(1천만원 이하분)\n- 급여 0.6%p\n- 카드 0.6%p", [2, 1.5]),
        ("1천만원 이하분에 최고 1%p (합계가 1%p를 넘어도 1%p만)\n급여 0.7%p\n카드 0.7%p", [2, 1.5]),
        ("급여 0.6%p(1천만원 한도)\n카드 0.4%p(한도 동일)", [2, 1.5]),
        ("급여 0.6%p(1천만원 한도)\n카드 0.4%p\n보너스 대상 금액 1천만원", [2, 1.5]),
        ("급여이체 1.0%p(월 50만원 이상, 1천만원 한도)", [2, 1.5]),
        ("급여이체 1.0%p(1천만원까지, 종전 1억원까지)", [2, 1.5]),
        ("급여이체 1.0%p(1천만원 초과분은 0.2%p)", [2, 1.6]),
        ("급여이체 시 500만원 초과 1천만원 이하 구간 금액에 1.0%p", [1, 1.25]),
        ("① 카드\n- 10만원 이상 0.2%p\n- 30만원 이상 0.4%p\n② 급여 0.6%p\n※ ①,②는 1천만원까지", [2, 1.5]),
        ("1) 급여 0.6%p\n2) 카드 0.4%p\n3) 연금 0.5%p\n※ 1)과 3)은 중복 불가", [2, 2]),
        ("급여 0.6%p\n카드 0.4%p\n연금 0.5%p\n※ 급여와 연금은 함께 받을 수 없음", [2, 2]),
        ("* 급여 0.6%p\n* 카드 0.4%p\n* 봄맞이 특별금리 0.5%p (2026.3.1~2026.4.30)", [2, 2]),
        ("첫 거래 0.6%p, 마케팅 동의 0.4%p (2026.6.30까지)", [1, 1]),
        ("첫 거래 1.0%p(2026.11.30까지 가입 시 2027.6.30까지 제공)", [1, 1]),
        ("첫 거래 1.0%p(행사 기간 2026.11.1~1.31)", [2, 2]),
        ("룰렛을 돌리면 누구나 1.0%p", [2, 2]),
        ("1천만원 이하분 1.0%p 우대\n※ 우대금리는 매월 신청해야 제공", [2, 1.5]),
    ],
)
def test_bonuses_keep_their_shared_limits_and_conditions(text, expected):
    assert table(read(1, 2, bonus=text)) == [1, 1, *expected]


@pytest.mark.parametrize("notes", ["우대 항목은 합산되지 않습니다", "우대금리 상한 0.6%p"])
def test_the_notes_may_cap_the_bonuses(notes):
    assert pays(read(1, 2.5, bonus=TWO, notes=notes, top_range="1억원 이하"), M, True) == 1.6


def test_a_cap_among_the_rates_is_no_tier():
    product = read(1, 1.6, "※ 우대 합계가 0.6%를 넘어도 0.6%만 적용", f"최대 0.6%p\n{TWO}")
    assert table(product) == [1, 1, 1.6, 1.6]


def test_terms_crowded_with_sums_are_flagged_unread():
    assert "too long" in read(1, 2, "1천만원 " * 500, SALARY).needs_review


def test_a_top_rate_that_contradicts_an_exclusion_is_flagged():
    assert read(1, 2, bonus=f"{TWO}\n※ 중복 불가").needs_review


def test_a_rate_quoted_with_the_base_is_not_added_to_it():
    product = read(1, 3, bonus="급여이체 시 연 1.5%(기본금리 포함)", top_range="1억원 이하")
    assert pays(product, M, True) == 1.5


@pytest.mark.parametrize(
    ("notes", "top_range", "at_20"),
    [
        ("우대금리 적용 대상은 잔액 중 1천만원", "", 2),
        ("1천만원 초과분은 조건을 충족해도 1.0%", "", 2),
        ("1천만원 초과분의 우대금리는 0.5%p", "", 2),
        ("우대금리는 모든 구간에 가산", "1천만원 이하", 2.5),
    ],
)
def test_the_terms_say_which_tiers_earn_the_bonuses(notes, top_range, at_20):
    product = read(1, 3, "1천만원 이하분 2%\n1천만원 초과분 1%", TWO, notes=notes, top_range=top_range)
    assert table(product) == [2, 1.5, 3, at_20]


def test_a_bonus_in_the_table_needs_the_conditions_beside_it():
    tiers = "1천만원 이하분 기본 2.0% + 우대 1.0%\n1천만원 초과분 기본 1.0% + 우대 0.5%"
    assert table(read(1, 3, tiers, "급여이체 시 구간별 우대")) == [2, 1.5, 3, 2.25]


@pytest.mark.parametrize("field", ["tiers", "notes"])
@pytest.mark.parametrize(
    "remark",
    [
        "※ 우대금리를 모두 더한 금리입니다",
        "급여이체 고객 대상 금리",
        "※ 임직원 전용 금리",
        "걸음 수 목표 달성 시 우대금리 적용",
        "출금한 달에는 기본금리만 적용",
        "※ 위 금리는 2026.8.31까지 적용",
        "2027.2.1부터 시행 예정",
        "(특판 종료)",
        "※ 기준금액을 500만원으로 축소",
    ],
)
def test_a_table_that_is_conditional_or_out_of_date_is_not_paid_to_all(field, remark):
    product = remarked(field, remark, 1, 3, tiers=FALLING)
    assert pays(product, M) == 1
    assert product.needs_review


@pytest.mark.parametrize(
    "text",
    [
        f"[법인]\n3천만원 이하분 3.0%\n3천만원 초과분 2.0%\n[개인]\n{FALLING}",
        f"변경 전\n3천만원 이하분 3.5%\n3천만원 초과분 2.0%\n변경 후\n{FALLING}",
        "1천만원 이하분 3.0%\n1천만원 초과분 1.5% → 1.0%",
        "연 3.0%(1천만원 초과분은 연 1.0%)",
        "1천만원 한도로 3.0%(한도 초과분 1.0%)",
        "1천만원 이하 3.0%\n1천만원 초과 1.0%\n각 구간에 속하는 금액마다 적용",
        f"{FALLING}\n체크카드 발급 가능, 변동금리",
        f"{FALLING}\n최대 5억원까지 예치 가능, 금리는 수시 변동",
    ],
)
def test_the_table_in_force_is_read(text):
    assert table(read(1, 3, text))[:2] == [3, 2]


@pytest.mark.parametrize(
    ("low", "high", "remark", "at_20"),
    [
        (3, 1, "누진 방식이 아님", 1),
        (3, 1, "1천만원을 넘으면 이하분도 낮은 금리", 1),
        (3, 1, "예) 2천만원 예치 시 3.0%가 아닌 1.0% 적용", 1),
        (3, 1, "예) 500만원 예치 시 3.0%, 2천만원 예치 시 1.0%", 1),
        (1, 3, "잔액 전체를 구간으로 나누어 계산", 2),
        (1, 3, "수수료 전액 면제", 2),
        (1, 3, "이자는 매월 전액 원금에 가산", 2),
        (1, 3, "예) 2천만원 예치 시 2천만원 모두 3.0%", 3),
        (1, 3, "구간별로 나누지 않고 전체 잔액에 적용", 3),
    ],
)
def test_slices_and_whole_balances_are_told_apart(low, high, remark, at_20):
    assert pays(read(1, 3, f"1천만원 이하 {low}%\n1천만원 초과 {high}%\n{remark}"), 20 * M) == at_20


@pytest.mark.parametrize("field", ["tiers", "notes"])
@pytest.mark.parametrize(
    ("remark", "expected"),
    [
        ("금리 적용 한도: 1천만원", [1, 0.5]),
        ("1천만원을 넘는 금액에는 이자가 붙지 않아요", [1, 0.5]),
        ("1천만원 초과 금액은 별도 고시 금리", [1, 0.5]),
        ("잔액 500만원 이상일 때만 이자 지급", [0, 1]),
        ("평잔 500만원 미만이면 이자가 붙지 않습니다", [0, 1]),
    ],
)
def test_a_sum_beside_a_flat_rate_limits_it(field, remark, expected):
    assert table(remarked(field, remark, 1, 1))[:2] == expected
