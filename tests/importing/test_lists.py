"""Every cell of a list is used, named as left out, or holds its product back."""

import json
from pathlib import Path

import pytest

from triage.errors import InvalidInput
from triage.savings.catalog import load_catalog

M = 1_000_000
ROWS = [
    {
        "은행": "누리은행",
        "상품명": "여유통장",
        "기본금리": "0.5",
        "최고금리": "3.0",
        "은행 최종제공일": "2026-11-20",
    }
    | {"우대조건": "마케팅 동의 시 연 0.5%p", "가입대상": "만 39세 이하 개인", "최고한도": "100,000,000원"}
    | {"기타 유의사항": "1천만원 이하분 2.5%\n1천만원 초과분 0.5%"},
    {
        "은행": "다솜은행",
        "상품명": "보통예금",
        "기본금리": "1.0",
        "최고금리": "1.0",
        "은행 최종제공일": "2026-11-02",
    }
    | {"우대조건": "없음", "가입대상": "제한없음", "최고한도": "", "기타 유의사항": "-"},
]


def page(rows=ROWS, pair="<ul><li>{}</li><li>{}</li></ul>", around="{}", style="display:none"):
    """As 은행연합회 lays it out: four columns, and the rest in a hidden row beneath."""
    html = "<table><tr><th>은행</th><th>상품명</th><th>기본금리( %)</th>"
    html += "<th>최고금리<br>(우대금리 포함, %)</th></tr>"
    for row in rows:
        cells = [(title, text.replace("\n", "<br />\n")) for title, text in row.items()]
        html += "<tr>" + "".join(f"<td>{text}&nbsp;</td>" for _, text in cells[:4]) + "</tr>\n"
        details = around.format("\n".join(pair.format(*cell) for cell in cells[4:]))
        html += f'<tr style="{style}"><td colspan="11"><div>{details}</div></td></tr>\n'
    return html + "</table>"


def with_column(title, value, above=""):
    return f'{above}은행,상품명,기본금리,최고금리,{title}\n가나저축은행,가나 파킹통장,7,7,"{value}"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "euc-kr"])
@pytest.mark.parametrize(
    "html",
    [
        page(),
        page(style="display: table-row"),
        page(pair="<dt>{}</dt><dd>{}</dd>", around="<dl>{}</dl>"),
        page(pair="<tr><th>{}</th><td>{}</td></tr>", around="<table>{}</table>"),
    ],
    ids=["lists", "opened", "definitions", "inner table"],
)
def test_a_page_gives_the_same_rules_as_its_rows_in_json(imported, html, encoding):
    _, from_json = imported(json.dumps(ROWS))
    Path("catalog.toml").unlink()
    _, products = imported(html.replace("&nbsp;", " "), encoding=encoding)
    assert products == from_json
    first = products[0]
    assert (first.requires, first.max_balance, len(first.bonuses)) == (("age_max:39",), 100 * M, 1)


def test_a_tier_changed_in_a_hidden_row_is_reported(imported):
    imported(page())
    report, products = imported(page().replace("1천만원", "5백만원"))
    assert "1 changed" in report
    assert products[0].tiers[0].up_to == 5 * M


@pytest.mark.parametrize(
    "text",
    [
        with_column("최고한도", "3000000.0"),
        with_column("최고한도", "3.00E+06"),
        with_column("최고한도", "₩3,000,000"),
        with_column("최고한도", "3.000.000"),
        with_column("최고한도(만원)", "300"),
        with_column("최고한도 [단위: 백만 원]", "3"),
        with_column("최고한도_천원", "3,000"),
        with_column("최고한도(억)", "0.03"),
        with_column("최고한도(만원)", "300 이하"),
        with_column("최고한도(만원)", "300만원"),
        with_column("최고한도", "300", above="(단위: %  만원)\n"),
        with_column("최고한도", "300").replace("\n", "\n,,(%),(%),(만원)\n", 1),
        with_column("최고 예치한도", "300만원"),
        with_column("Deposit limit", "3000000"),
        '[{"bank": "가나저축은행", "name": "통장", "base": 7, "max": 7, "deposit_limit": 3000000.0}]',
    ],
)
def test_a_limit_is_read_however_it_is_written(imported, text):
    _, [product] = imported(text)
    assert (product.max_balance, product.needs_review) == (3 * M, None)


def test_a_similar_title_fills_its_field(imported):
    assert imported(with_column("가입 대상자", "개인사업자 전용"))[1][0].restricted_to == "business"


@pytest.mark.parametrize(
    ("title", "value"),
    [
        ("최고한도", "5000"),
        ("최고한도", "별도 문의"),
        ("최고금리 적용 가능 금액", "소액"),
        ("메모", "300만원까지"),
        ("누가", "사업자 전용"),
        ("연령 제한", "청년"),
        ("", "3000000"),
    ],
)
def test_what_may_be_a_limit_and_cannot_be_read_keeps_the_product_out_of_plans(imported, title, value):
    report, [product] = imported(with_column(title, value))
    assert not product.open_to_all
    assert value in product.needs_review
    assert "1 need review" in report


def test_mending_the_list_or_typing_the_limit_opens_it_again(imported, run):
    imported(with_column("최고한도", "300"))
    _, [product] = imported(with_column("최고한도", "300만원"))
    assert (product.open_to_all, product.max_balance, product.needs_review) == (True, 3 * M, None)
    assert not imported(with_column("최고한도", "문의"))[1][0].open_to_all
    run("set", "가나", "--limit", "2백만원", "--open")
    [product] = load_catalog("catalog.toml").products
    assert (product.open_to_all, product.max_balance) == (True, 2 * M)


def test_a_list_of_headlines_still_brings_a_new_limit(imported):
    imported(with_column("최고한도", ""))
    report, [product] = imported(with_column("최고한도", "300만원"))
    assert ("1 changed" in report, product.max_balance) == (True, 3 * M)


def test_terms_replace_a_rate_that_came_from_headlines_even_if_they_are_flagged(imported):
    imported(with_column("최고한도", ""))
    assert not imported(with_column("비고", "월 입금한도 30만원"))[1][0].open_to_all


def test_other_columns_and_rows_are_named_in_the_report(imported):
    report, [product] = imported(
        with_column("담당자", "김", above="12월 금리\n") + "평균,,7,7,\n※ 세전,,,,\n"
    )
    assert product.needs_review is None
    for left_out in ("line 1, a heading: 12월 금리", "line 4, a total", "line 5, a note", "meaning: 담당자"):
        assert left_out in report


def test_terms_that_run_on_below_a_product_belong_to_it(imported):
    _, [product] = imported(with_column("비고", "1인 1계좌") + ",,,,가입한도: 300만원\n")
    assert product.max_balance == 3 * M


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        ({"name": "누리 정기예금"}, "정기예금"),
        ({"name": "누리 자유적금"}, "적금"),
        ({"name": "CMA 파킹 RP형"}, "CMA"),
        ({"bank": "누리증권"}, "CMA"),
        ({"type": "savings"}, "적금"),
        ({"save_trm": 12}, "정기예금"),
        ({"만기 후 금리": "0.1%"}, "정기예금"),
        ({"name": "플러스예금", "비고": "가입기간: 12개월"}, "정기예금"),
        ({"name": "외화보통예금"}, "foreign"),
    ],
)
def test_only_parking_accounts_come_in(imported, other, kind):
    account = {"bank": "누리은행", "name": "여유통장", "base": 2, "max": 2, "save_trm": 0}
    other = account | {"name": "든든통장"} | other
    with pytest.raises(InvalidInput, match=f"no parking accounts, only 1 {kind}"):
        imported(json.dumps([other]))
    report, products = imported(json.dumps([account, other]))
    assert [product.name for product in products] == ["여유통장"]
    assert f"1 of other kinds in all: 1 {kind}" in report


def test_a_name_that_may_be_a_term_deposit_waits_for_review(imported):
    _, [product] = imported("은행,상품명,기본금리,최고금리\n누리은행,플러스예금,3,3\n")
    assert not product.open_to_all
    assert "term deposit" in product.needs_review


def test_a_heading_can_say_what_kind_the_list_is(imported):
    with pytest.raises(InvalidInput, match="only 1 적금"):
        imported("적금 금리 비교\n은행,상품명,기본금리,최고금리\n누리은행,차곡차곡,3,4\n")
