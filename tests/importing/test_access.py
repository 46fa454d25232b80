"""Who may open a product, with how much, and when it pays."""

import pytest

from tests.importing.test_terms import M, read


@pytest.mark.parametrize(
    "who",
    [
        "제한 없음",
        "누구나",
        "개인, 법인",
        "개인 및 법인(외국인 제외)",
        "법인 및 개인",
        "실명의 개인(미성년자, 외국인 가입 불가)",
        "만 19세 이상 내국인 개인, 법인 제외",
        "개인(법인 및 개인사업자 제외)",
        "개인(미성년자 포함)",
        "내국인 및 외국인",
        "실명의 개인 또는 임의단체",
        "국내에 거주하는 만 17세 이상 개인",
        "인터넷뱅킹 가입 고객",
        "우리 은행과 첫 거래인 개인",
        "가입대상 제한 없음(단, 미성년자는 영업점에서 가입)",
        "모든 고객",
        "전 고객",
        "신분증을 가지고 있는 개인",
        "스마트뱅킹에 가입된 개인",
        "개인, 임의단체(동호회 등)",
        "모바일로 가입하는 개인",
        "실명확인된 개인(미성년자 가능)",
        "개인, 법인, 외국인",
        "금융거래목적이 확인된 고객",
        "금융거래 목적 증빙서류를 제출한 만 19세 이상 실명의 개인",
        "본인인증을 받은 개인",
        "개인고객, 법인",
        "비대면 실명확인 절차를 거친 고객",
        "약관에 동의하는 고객",
        "당행 앱을 이용 중인 고객",
        "개인\n외국인은 창구에서만 가입 가능",
        "",
    ],
)
def test_open_to_any_adult(who):
    assert read(1, 1, who=who).open_to_all


@pytest.mark.parametrize(
    "who",
    [
        "법인",
        "개인사업자 및 법인",
        "사업자등록증이 있는 개인",
        "법인(개인 제외)",
        "만 60세 이상 개인",
        "만 19세 ~ 34세",
        "19세 이상 39세 이하 개인",
        "현역 군인",
        "기초생활수급자",
        "실명의 외국인",
        "반려견을 기르는 개인",
        "여성 개인 고객",
        "금융거래목적이 확인된 현역 군인",
        "금융거래목적이 확인된 만 65세 이상 고객",
        "소득이 확인된 고객",
        "법인(금융거래목적이 확인된 고객)",
        "부산에 주소를 둔 개인",
        "동호회 회비를 맡은 개인",
        "개인\n※ 만 30세 이하만 가입 가능",
    ],
)
def test_not_open_to_all(who):
    assert not read(1, 1, who=who).open_to_all


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("30,000,000원", (0, 30 * M)),
        ("30000000", (0, 30 * M)),
        ("10만원 이상 3천만원 이하", (100_000, 30 * M)),
        ("최소 10만원, 최대 3천만원", (100_000, 30 * M)),
        ("제한 없음", (0, None)),
        ("1억원(연 3%)", (0, 100 * M)),
        ("1인당 5천만원", (0, 50 * M)),
        ("1만원 이상", (10_000, None)),
        ("제한없음(단, 1억원 초과 입금 불가)", (0, 100 * M)),
        ("1억원, 1일 이체는 100만원까지", (0, 100 * M)),
    ],
)
def test_deposit_limits(text, limits):
    product = read(1, 1, limit=text)
    assert (product.min_balance, product.max_balance) == limits


@pytest.mark.parametrize("text", ["영업점 문의", "300", "1만원 이상, 최대 300", "최소 5천만원, 최대 1천만원"])
def test_a_limit_that_cannot_be_read_closes_the_product_and_is_quoted(text):
    product = read(7, 7, limit=text)
    assert not product.open_to_all
    assert text in product.needs_review


def test_the_column_for_restrictions_restricts_too():
    assert read(1, 1, who_limited="만 34세 이하").requires == ("age_max:34",)
    assert read(1, 1, who_limited="제한없음").open_to_all


def test_a_product_closed_by_unknown_words_is_flagged_with_them():
    assert "반려견" in read(1, 1, who="반려견을 기르는 개인").needs_review


@pytest.mark.parametrize(
    ("text", "payout"),
    [("수시지급, 월지급", "monthly"), ("수시지급", "quarterly"), ("반기지급", "half_yearly")],
)
def test_interest_paid_on_request_is_not_counted_as_daily(text, payout):
    assert read(1, 1, payout=text).payout == payout


def test_sums_beyond_any_balance_still_make_a_product():
    assert read(1, 1, limit="9999조원 이상").min_balance > 1000 * M
    assert not read(1, 1, limit="9999조원 초과 ~").max_balance
