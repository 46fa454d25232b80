"""The same few schedules, in the many ways that banks put them."""

import pytest

from tests.importing.test_fine_print import SALARY, TWO, table
from tests.importing.test_terms import M, pays, read

SLICES = "1천만원 이하분 2%\n1천만원 초과분 1%"
in_any_field = pytest.mark.parametrize("field", ["tiers", "bonus", "notes"])


@in_any_field
@pytest.mark.parametrize(
    "text",
    [
        "처음 1천만원 연 3.0%\n1천만원 초과분 연 1.0%",
        "첫 1천만원은 3.0%, 나머지는 1.0%",
        "최초 1천만원까지 3.0%, 그 초과 1.0%",
        "(단위: 만원)\n1,000 이하분 3.0%\n1,000 초과분 1.0%",
        "[단위 : 천원, %]\n10,000 이하분 : 3.00\n10,000 초과분 : 1.00",
        "(단위: 억원, 연 %)\n0.1 이하분 3.0\n0.1 초과분 1.0",
        "구간마다 따로 계산 (단위: %, 백만원)\n0 ~ 10 : 3.0\n10 ~ : 1.0",
        "잔액(만원) 이율\n1,000 이하분 3%\n1,000 초과분 1%",
        "1천만원 이하 3.0%\n1천만원 초과 1.0%\n※ 구간별 금액에 그 이율을 곱함",
        "구간 | 금리\n1천만원 이하분 | 3.0\n1천만원 초과분 | 1.0",
        "예치금을 두 구간으로 잘라 이자를 셈합니다\n1천만원 이하 3.0%\n1천만원 초과 1.0%",
        "금액 구간별 이자를 합산해 지급\n1천만원 이하 3.0%\n1천만원 초과 1.0%",
        "잔액을 나눠서 각 금리로 계산\n1천만원 이하 3.0%\n1천만원 초과 1.0%",
        "1천만원 이하 3.0%\n1천만원 초과 1.0%\n※ 전액에 적용되지 않고 구간별로 따로 적용",
        "1천만원 이하 3.0%\n1천만원 초과 1.0%\n※ 각 금리는 해당 구간의 금액에만 적용",
        "1천만원 이하 3.0%\n1천만원 초과 1.0%\n※ 넘는 부분에만 낮은 금리 적용",
    ],
)
def test_slices(text, field):
    product = read(1, 3, **{field: text})
    assert (table(product), product.needs_review) == ([3, 2, 3, 2], None)


@pytest.mark.parametrize("field", ["tiers", "notes", "limit"])
@pytest.mark.parametrize(
    "remark",
    [
        "누진식이 아니고 잔액 총액에 그 구간의 금리를 줍니다",
        "그 금리를 잔액에 일괄 적용",
        "잔액이 속한 구간의 금리 하나를 적용",
        "구간별로 쪼개지 않고 한 가지 이율로 계산",
        "구간별로 각각 적용하지 않으며 전액에 같은 금리",
        "잔액이 속하는 구간의 금리를 첫 1원부터 적용",
    ],
)
def test_whole_balances(field, remark):
    texts = {"tiers": "1천만원 이하 1%\n1천만원 초과 3%"}
    texts[field] = f"{texts.get(field, '')}\n{remark}"
    assert table(read(1, 3, **texts))[:2] == [1, 3]


@pytest.mark.parametrize(
    "remark",
    ["구간별로 나누어 계산하지 않습니다", "구간을 쪼개는 방식이 아닙니다", "구간별 이자를 합산하지 않음"],
)
def test_slices_that_are_denied_are_not_paid(remark):
    assert pays(read(1, 3, f"1천만원 이하 3%\n1천만원 초과 1%\n{remark}"), 20 * M) == 1


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("gap", [" : ", "\n"])
@pytest.mark.parametrize(
    ("met", "unmet"),
    [
        ("동의 시", "미동의 시"),
        ("마케팅 동의 고객", "마케팅 미동의 고객"),
        ("우대조건 충족 시", "우대조건 미충족 시"),
        ("[동의한 경우]", "[동의하지 않은 경우]"),
        ("우대형", "일반형"),
        ("최고금리", "기본금리"),
        ("동의", "미동의"),
    ],
)
def test_one_table_with_the_bonus_and_one_without(met, unmet, gap, swap):
    tables = [f"{met}{gap}1천만원 이하분 3%, 초과분 1.5%", f"{unmet}{gap}1천만원 이하분 2.5%, 초과분 1%"]
    text = "\n".join(reversed(tables) if swap else tables)
    assert table(read(1, 3, text, "마케팅 동의 0.5%p", top_range="1천만원 이하")) == [2.5, 1.75, 3, 2.25]


def test_a_reading_that_does_not_add_up_counts_at_the_base_rate():
    product = read(1, 3.5, "1천만원 이하분 3%, 초과분 1%\n출금한 고객: 1천만원 이하분 2%")
    assert table(product.counted()) == [1, 1, 1, 1]


@pytest.mark.parametrize(
    "heading",
    [
        "최대 1%p(1천만원 이하분, 셋 다 채워도 1%p)",
        "1천만원까지 최고 1%p 우대 (조건을 더 채우더라도 1%p)",
        "1천만원 이하분에 1%p까지",
        "1천만원 이하분에 항목을 더하여 1%p 이내에서 우대",
        "알뜰 혜택 1%p (1천만원 한도)",
    ],
)
def test_the_limit_of_a_total_binds_its_parts(heading):
    product = read(1, 3, SLICES, f"{heading}\n- 급여 0.6%p\n- 카드 0.5%p\n- 연금 0.3%p")
    assert table(product) == [2, 1.5, 3, 2]


@pytest.mark.parametrize(
    ("bonus", "notes", "at_20"),
    [
        (TWO, "항목별 우대금리는 전체 금액 구간에 더해집니다", 2.5),
        (TWO, "우대이율은 한도 없이 제공", 2.5),
        (TWO, "우대는 잔액과 무관하게 가산", 2.5),
        (TWO, "각 구간의 금리에 우대금리를 더합니다", 2.5),
        (TWO, "우대금리는 전액에 적용되는 것이 아닙니다", 2),
        ("급여 0.6%p(모든 구간)\n카드 0.4%p(금액 제한 없음)", "", 2.5),
        ("급여 0.6%p(잔액 전체)\n카드 0.4%p", "", 2.3),
        ("급여 0.5%p(잔액 전체)\n카드 0.5%p", "", 2),
        ("급여 0.6%p\n카드 0.4%p(결제 금액 제한 없음)", "", 2),
        ("급여 0.6%p\n카드 0.4%p", "우대 고객은 이체 한도 없음", 2),
    ],
)
def test_a_bonus_covers_every_tier_when_the_terms_say_so(bonus, notes, at_20):
    assert table(read(1, 3, SLICES, bonus, notes=notes, top_range="1천만원 이하")) == [2, 1.5, 3, at_20]


@pytest.mark.parametrize("joint", ["과 ", ", ", " 및 ", " 또는 "])
def test_a_middle_slice_may_name_what_lies_either_side(joint):
    bonus = f"급여이체 시 500만원 초과 1천만원 이하분 1%p(500만원 이하분{joint}1천만원 초과분은 기본이율)"
    assert table(read(1, 2, bonus=bonus)) == [1, 1, 1, 1.25]


@pytest.mark.parametrize(
    "text",
    [
        "우대금리는 예치금 전부에 더함\n잔액별 우대\n- 100만원 이상 1억원 미만 0.5%p\n- 1억원 이상 1%p",
        "잔액별 우대(전액에 적용)\n- 100만원 이상 1억원 미만 0.5%p\n- 1억원 이상 1%p",
        "잔액 100만원 이상 1억원 미만 유지 시 0.5%p\n잔액 1억원 이상 유지 시 1%p",
    ],
)
def test_a_ladder_of_balances_may_lift_the_whole_balance(text):
    assert table(read(1, 2, bonus=text)) == [1.5] * 4


@pytest.mark.parametrize(
    ("text", "least"),
    [
        ("개설할 때 5만원 이상 입금", 50_000),
        ("초회 입금액 5만원 이상", 50_000),
        ("최소 입금액: 5만원", 50_000),
        ("5만원 이상으로 신규", 50_000),
        ("가입 시 5만원 이상 넣으면 커피 쿠폰 증정", 0),
    ],
)
def test_a_least_first_deposit(text, least):
    assert read(1, 1, text).min_balance == least


@pytest.mark.parametrize("remark", ["우대금리는 1,000 이하 금액에 적용, 만 19세 이상", "(우대 한도 1,000)"])
def test_a_unit_heading_serves_a_bonus_too(remark):
    assert table(read(1, 2, bonus=f"(단위: 만원)\n{SALARY}\n{remark}")) == [1, 1, 2, 1.5]


@pytest.mark.parametrize("aside", ["첫 구간만", "최고금리 구간에 한함", "초과분 제외", "이하분에만 가산"])
def test_a_bonus_that_names_its_tier_without_a_sum_is_left_to_the_review(aside):
    product = read(1, 3, SLICES, f"{SALARY}({aside})")
    assert table(product) == [2, 1.5, 2, 1.5]
    assert "some tiers only" in product.needs_review


def test_a_closing_limit_spares_a_bonus_for_every_tier():
    assert pays(read(1, 3, SLICES, "급여 0.6%p(전 구간)\n카드 0.4%p(1천만원 이하분)"), 20 * M, True) == 2.3


@pytest.mark.parametrize("aside", ["기존 가입자에 한함", "신규 고객은 적용 불가"])
def test_a_bonus_closed_to_new_accounts_is_not_paid(aside):
    assert table(read(1, 2, bonus=f"{SALARY}({aside})")) == [1] * 4


@pytest.mark.parametrize("row", ["동의 {}% / 미동의 {}%", "{}%(미동의 시 {}%)"])
def test_a_row_may_give_its_rate_with_and_without_the_bonus(row):
    text = f"1천만원 이하분 : {row.format(3, 2.5)}\n1천만원 초과분 : {row.format(1.5, 1)}"
    assert table(read(1, 3, text, "마케팅 동의 0.5%p")) == [2.5, 1.75, 3, 2.25]


def test_a_first_account_makes_a_first_customer():
    assert read(1, 2, bonus="입출금 계좌 최초 개설 시 1%p").bonuses[0].needs == (
        "first_customer:가람저축은행",
    )


def test_a_least_deposit_does_not_explain_tiers_above_the_base_rate():
    assert pays(read(0.5, 2, SLICES, limit="1만원 이상"), M) == 0.5


def test_a_word_that_only_looks_like_choose_one_excludes_nothing():
    assert not any(
        bonus.group for bonus in read(1, 3, bonus="급여 혜택 1%p\n카드 0.5%p", limit="1억원 이하").bonuses
    )
