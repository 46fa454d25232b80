import pytest

from triage.language.figures import numbers_in, numbers_meant, unsupported

KNOWN = numbers_in('{"months": 6, "rate": 3.12, "top_rate": 7, "net": 523456, "as_of": "2026-11-21"}')
KNOWN |= numbers_in("4천만원을 9개월, 통장 5개")


@pytest.mark.parametrize(
    "text",
    [
        "세후 523,456원, 연 3.12%",
        "약 52만원이고 3.1%예요",
        "about 520,000 won on 40 million won at 7 percent",
        "1. 2026-11-21 기준 6개월, 통장 3개, 20영업일, 119",
    ],
)
def test_known_figures_pass_also_when_rounded(text):
    assert unsupported(text, KNOWN) == []


@pytest.mark.parametrize(
    "figure",
    [
        "9.9%",
        "４.５％",
        "0.3%p",
        "오 퍼센트",
        "4프로",
        "four percent",
        "삼십만 원",
        "53만원",
        "₩600,000",
        "$40",
        "610,000",
    ],
)
def test_an_invented_figure_is_caught(figure):
    assert len(unsupported(f"그러면 {figure} 받아요", KNOWN)) == 1


@pytest.mark.parametrize("rate", ["6%", "9%", "5%", "11%", "21%"])
def test_periods_counts_and_dates_license_no_rate(rate):
    assert unsupported(rate, KNOWN) == [rate]


def test_neither_markup_nor_a_missing_sign_hides_a_rate():
    assert unsupported("**8.8**%, 연 4.4, 2.2~3.12%", KNOWN) == ["8.8%", "4.4", "2.2"]


def test_rounding_may_not_mislead():
    assert unsupported("4%", numbers_in("3.5%")) == ["4%"]


def test_a_bare_round_sum_is_a_figure_but_a_year_or_an_id_is_not():
    assert unsupported('{"refund": 550000, "order": 48213, "year": 2026}', set()) == ["550000"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('{"counts": {"로그인": 9, "결제": 6}, "total": 15}', "로그인 오류가 15건의 60%예요."),
        ("price: 39000, quantity: 3", "합계 117,000원이에요."),
        ("39,000원, 29,000원, 49,000원", "합계 117,000원이에요."),
        ("price: 39000", "10% 할인하면 35,100원이에요."),
        ("452,106원과 497,878원", "45,772원이에요."),
        ("8천만원 중 3천만원", "8천만원에서 3천만원을 빼면 5천만원이에요."),
        ("3.1%와 2.8%", "0.3%p 차이예요."),
        ("세후 523,456원, 6개월", "한 달에 87,242원이에요."),
    ],
)
def test_plain_arithmetic_on_known_figures_passes(source, text):
    assert unsupported(text, numbers_in(source)) == []


@pytest.mark.parametrize(
    "text",
    [
        "3천만원에 9.9%면 2,970,000원이에요.",
        "12개월이면 8%예요.",
        "금리는 0.3%예요.",
        "가입하면 5만원을 드려요.",
        "전부 50% 할인이에요.",
        "차이는 45,773원이에요.",
    ],
)
def test_arithmetic_is_no_cover_for_an_invented_figure(text):
    known = numbers_in("3천만원, 1만원, 12개월, 1. 2. 통장 5개, 3.1%, 2.8%, 452,106원, 497,878원")
    assert unsupported(text, known) != []


def test_a_users_sum_without_its_unit_is_known_in_full():
    assert (
        unsupported("2,500만원에 매달 120만원, 3,000만원", numbers_meant("2500 있고 매달 120씩, 3천")) == []
    )
    assert unsupported("12만원", numbers_meant("12개월이요")) == ["12만원"]
