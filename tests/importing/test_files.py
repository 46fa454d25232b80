import csv
import io
import json
import unicodedata
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from triage.errors import InvalidInput
from triage.importing.lists.reading import read_lists

TITLES = ["저축은행", "상품명", "기본금리", "최고금리", "최고금리 적용 가능 금액", "비교공시일"]
ROWS = [
    TITLES,
    ["가람", "솔솔통장", "0.5", "3.5", "10,000,000원 이하", "2026-11-20"],
    ["가람", "보통예금", "1", "1", "제한없음", "2026-11-20"],
]


def as_csv(rows=ROWS, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def with_cell(column, value):
    return [TITLES, [value if n == column else cell for n, cell in enumerate(ROWS[1])], ROWS[2]]


def as_xlsx(rows=ROWS, more_rows="", after="", parts=None):
    def cell(place, value):
        if isinstance(value, float):
            return f'<c r="{place}" s="1"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'

    body = "".join(
        f'<row r="{y}">' + "".join(cell(f"{'ABCDEF'[x]}{y}", value) for x, value in enumerate(row)) + "</row>"
        for y, row in enumerate(rows, 1)
    )
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    relation = '<Relationships><Relationship Id="rId1" Type="{}/{}" Target="{}"/></Relationships>'
    files = {
        "_rels/.rels": relation.format(kinds, "officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": relation.format(kinds, "worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{kinds}"><sheets><sheet name="A" sheetId="1" r:id="rId1"/>'
        "</sheets></workbook>",
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="10"/></cellXfs></styleSheet>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{body}{more_rows}</sheetData>{after}</worksheet>",
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (files | (parts or {})).items():
            archive.writestr(name, text)
    return data.getvalue()


PAGE = """<html><meta charset="euc-kr"><table><tr><td>메뉴</td></tr></table><table>
<tr><th rowspan=2>저축은행<th rowspan=2>상품명<th colspan=2>금리<th rowspan=2>최고금리<br>적용 가능 금액
<th rowspan=2>비교공시일<tr><th>기본금리<br>(%)<th>최고금리(우대금리 포함)
<tr><td rowspan="2">가람</td><td><a href="#">솔솔통장</a></td><td>0.50</td><td>3.50</td>
<td>10,000,000원 이하</td><td rowspan="2">2026.11.20</td></tr>
<tr><td>&nbsp;보통예금</td><td colspan="2">1.00</td><td>제한없음</td></tr></table></html>"""
KEYS = ["bank", "product", "baseRate", "maxRate", "maxRateCondition", "disclosedAt"]

SAVED = {
    "cp949": as_csv().encode("cp949"),
    "utf-16 with tabs": as_csv(delimiter="\t").encode("utf-16"),
    "bom and semicolons": as_csv(delimiter=";").encode("utf-8-sig"),
    "title, blank rows and a footnote": as_csv([["금리 비교"], [], *ROWS[:2], [""] * 6, ROWS[2], ["※ 세전"]]),
    "a row of averages": as_csv([*ROWS, ["평균", "", "0.75", "2.25", "", ""]]),
    "repeated titles": as_csv([*ROWS[:2], TITLES, ROWS[2]]),
    "other column order": as_csv([row[::-1] for row in ROWS]),
    "decomposed Hangul": unicodedata.normalize("NFD", as_csv()),
    **{
        rate: as_csv(with_cell(3, rate))
        for rate in ("3.5%", "연 3.50", "３．５", "3,5", "35E-1", " 연3.5 %(세전)")
    },
    **{
        day: as_csv(with_cell(5, day))
        for day in (
            "20261120",
            "2026. 11. 20.",
            "2026년 11월 20일",
            "26/11/20",
            "11/20/2026",
            "20 Nov 2026",
            "46346",
            "2026 11 20",
            "2026.11.20 오후 3시 기준",
            "Friday, November 20, 2026",
        )
    },
    "day first, as one date shows": as_csv().replace("2026-11-20", "20/11/2026"),
    "titles on two rows": as_csv(
        [[*TITLES[:2], "금리", "", *TITLES[4:]], ["", "", "기본", "최고", "", ""], *ROWS[1:]]
    ),
    "full bank name": as_csv(with_cell(0, "가람저축은행")),
    "html": PAGE.encode("euc-kr"),
    "xlsx": as_xlsx(),
    "xlsx with a percent cell": as_xlsx(with_cell(3, 0.035)),
    "xlsx with merged cells": as_xlsx(
        [*ROWS[:2], ["", *ROWS[2][1:]]], after='<mergeCells><mergeCell ref="A2:A3"/></mergeCells>'
    ),
    "xls": Path(__file__).with_name("headlines.xls").read_bytes(),
    "json": json.dumps({"products": [dict(zip(KEYS, row, strict=True)) for row in ROWS[1:]]}),
}


@pytest.fixture
def read(tmp_path):
    def read(data):
        path = tmp_path / "list.xls"  # The name says nothing of the content.
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_lists([path]).listings

    return read


def test_a_clean_export(read):
    first, _ = read(as_csv())
    assert (first.bank, first.name, first.base, first.top) == (
        "가람저축은행",
        "솔솔통장",
        Decimal("0.5"),
        3.5,
    )
    assert (first.changed_on, first.source, first.has_terms) == (date(2026, 11, 20), "저축은행중앙회", False)


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved_the_list_is_the_same(read, way):
    assert read(SAVED[way]) == read(as_csv())


REFUSED = [
    (b"", "no products"),
    (as_csv([TITLES]), "no products"),
    (as_csv([TITLES, ["조회된 자료가 없습니다"]]), "no products"),
    ('{"products": []}', "no products"),
    ("[]", "no products"),
    ('{"products": [', "not valid JSON"),
    ("[" * 100_000, "not valid JSON"),
    ("[{}, 1]", "product 2: expected an object"),
    (as_csv(ROWS[1:]), "no row has the column titles"),
    (as_csv(with_cell(3, "3~4")), "line 2: '3~4' is not a rate"),
    (as_csv(with_cell(3, "350")), "line 2: '350' is not a rate"),
    (as_csv(with_cell(3, "3,500")), "line 2: '3,500' is not a rate"),
    (as_csv(with_cell(3, "0.1")), "line 2: the top rate"),
    (as_csv(with_cell(2, "")), "line 2: 기본금리 is missing"),
    (as_csv(with_cell(5, "01/02/2026")), "line 2: .* not one clear date"),
    (as_csv().replace('"', ""), "line 2: more cells than the header"),
    (as_csv().replace("보통예금", '"보통예금'), "line 3: a quotation mark"),
    (as_csv([[*row, "기본금리" if row is TITLES else "9"] for row in ROWS]), "two columns"),
    (as_csv([TITLES, ["가람", "솔솔통장", "0.005", "0.035", "", ""]]), "fractions"),
    (as_csv()[:-18], "line 3: fewer cells"),
    (PAGE[: PAGE.index("보통예금")], "ends in the middle"),
    (PAGE.replace("colspan=2", "colspan=9999999"), "limit of"),
    (as_xlsx()[:300], "not a readable workbook"),
    (as_xlsx(parts={"xl/sharedStrings.xml": " " * 60_000_000}), "unpacks to more than"),
    (
        as_xlsx(more_rows='<row r="999999"><c r="XFD999999" t="inlineStr"><is><t>x</t></is></c></row>'),
        "cells",
    ),
    (b"x" * 20_000_001, "larger than the limit"),
]


@pytest.mark.parametrize(("data", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_bad_file_is_refused_with_its_cause(read, data, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(data)


def test_one_clear_date_settles_the_order_of_the_others(read):
    text = as_csv(with_cell(5, "02/11/2026")).replace("2026-11-20", "20/11/2026")
    assert read(text)[0].changed_on == date(2026, 11, 2)


def test_line_breaks_in_a_page_separate_conditions(read):
    [listing] = read(
        "<table><tr><th>은행<th>상품명<th>기본금리<th>최고금리<th>우대조건<th>가입대상"
        "<tr><td>누리은행<td>A&amp;B<td>1<td>2<td>급여 0.5%<br/>카드 0.5%<td>개인</table>"
    )
    assert (listing.name, listing.bonuses, listing.source) == ("A&B", ("급여 0.5%\n카드 0.5%",), "은행연합회")


def test_a_disclosure_with_terms(read):
    product = {
        "bank": "가람저축은행",
        "name": "솔솔통장",
        "base": 1,
        "max": 2.1,
        "spcl_cnd": None,
        "rate_notes": "가",
    }
    [listing] = read(json.dumps([product | {"max_rate_amount": {"amount": 500, "relation": "이하"}}]))
    assert (listing.top, listing.rates, listing.top_range) == (Decimal("2.1"), "가", "500원 이하")


def test_a_nested_listing_has_each_rate_beside_its_condition(read):
    guide = {
        "basic_rate_info": [{"condition": "1억원 이하분", "rate": "1%"}],
        "preferential_details": {
            "intro": "",
            "conditions": [{"index": "1", "description": "급여\n각주 : 1%"}],
        },
    }
    product = {
        "company_name": "누리은행",
        "product_name": "통장",
        "interest_rate": 1,
        "prime_interest_rate": 2,
    }
    [listing] = read(json.dumps([product | {"interest_guide": guide}]))
    assert (listing.rates, listing.bonuses) == ("1억원 이하분 : 1%", ("", "급여 : 1%\n각주"))
