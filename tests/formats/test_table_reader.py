"""A cell changes its kind only when its whole column plainly is that, and no row goes without a word."""

from pathlib import Path

import pytest

from tests.importing.test_files import as_xlsx
from triage.desks.file.tables import Tables
from triage.errors import InvalidInput
from triage.formats.tables import read_sheets, read_table
from triage.formats.text import decode


def saved(text, name="shop.csv"):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return Path(name)


def table(text):
    [sheet] = read_sheets(saved(text))
    return read_table(sheet)


def last_column(text):
    return table(text).columns()[-1]


def column(title, *cells):
    return last_column("\n".join([f"item\t{title}", *(f"x\t{cell}" for cell in cells)]))


@pytest.mark.parametrize(
    "title", ["price_per_day", "요금(1일)", "평일", "공휴일", "add_on", "sales to date", "마일"]
)
def test_a_price_is_no_date_whatever_its_title_ends_in(title):
    assert column(title, 35000, 45000).values == [35000, 45000]


@pytest.mark.parametrize("title", ["date", "Order Date", "sold_on", "createdAt", "주문일", "주문 일자"])
def test_day_numbers_under_the_title_of_a_date_are_dates_and_say_so(title):
    days = column(title, 46053, "46056.5")
    assert days.values == ["2026-01-31", "2026-02-03 12:00:00"]
    assert "read as dates" in days.remark


@pytest.mark.parametrize(
    "moment",
    [
        "2026. 1. 31 오후 3:05:00",
        "1/31/2026 3:05 PM",
        "2026-01-31T15:05",
        "2026년 1월 31일 (토) 15:05",
        "31 Jan 2026 15:05",
    ],
)
def test_times_sort_as_iso_text(moment):
    assert column("when", moment).values == ["2026-01-31 15:05:00"]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("release", ["1.10", "1.1", "2.20"]),
        ("version", ["1.10", "2.20"]),
        ("n", ["007", "120"]),
        ("n", ["1234567890123456789", "1"]),
        ("n", ["1.2.3", "10.11.12"]),
        ("n", ["1", "2", "about 3"]),
        ("price", ["$10", "₩1,200"]),
        ("share", ["35%", "0.4"]),
        ("date", ["2026-01-31", "2026-02-30"]),
    ],
)
def test_a_column_that_is_not_plainly_numbers_or_dates_stays_as_written(title, cells):
    assert column(title, *cells).values == cells


def test_a_quantity_may_have_trailing_zeros_and_keeps_its_unit():
    assert column("price", "1.5", "1.50").values == [1.5, 1.5]
    rate = column("growth", "3.5%", "(1.0%)", "")
    assert (rate.values, rate.unit) == ([3.5, -1, None], "%")


@pytest.mark.parametrize(
    "text",
    [
        "지점,매출\n서울,100\n부산,300\n총합계,400",
        "지점,매출\n전국,400\n서울,100\n부산,300",
        "지점,매출\n서울,100\n부산,300\n,400",
        "지점,매출\n서울,100\n부산,300\n합 계,400\n평균,200",
        "지점,월,매출\n서울,1월,100\n서울 소계,,100\n부산,1월,300\n부산,소계,300\n총합계,,400",
        "city,month,sales\nSeoul,Jan,100\nSeoul Total,,100\n"
        "Busan,Jan,300\nBusan Total,,300\nGrand Total,,400",
        "grade,count\ngood,100\naverage,200\npoor,100",
        "item,sales\nPen,100\nColgate Total,300",
        "item,grade,sales\nPen,average,100\n시계,good,300",
    ],
)
def test_totals_are_not_summed_again_and_items_that_sound_like_them_are(text):
    assert sum(last_column(text).values) == 400


@pytest.mark.parametrize(
    ("end", "rows"),
    [("A3,,", 3), ("A3", 3), (",Ink,", 3), ("※ VAT included,,", 2), ("\nPrepared by Sales,,", 2), ("```", 2)],
)
def test_a_last_row_with_gaps_is_data_unless_it_reads_as_a_note(end, rows):
    read = table(f"sku,name,price\nA1,Pen,1000\nA2,Ink,2000\n{end}")
    assert (len(read.rows), len(read.left_out)) == (rows, 3 - rows)


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("서울,100\n부산,200", ["column 1", "column 2"]),
        ("지점,2025,2026\n서울,100,200", ["지점", "2025", "2026"]),
        ("지점,90,100\n서울,100,200", ["지점", "90", "100"]),
        ("지점,,비용\n서울,100,5\n부산,200,7", ["지점", "column 2", "비용"]),
        (",매출\n서울,100\n부산,200", ["column 1", "매출"]),
        ("지점,매출,\n,1월,2월\n서울,100,200", ["지점", "매출 1월", "매출 2월"]),
        ("1월 보고,(단위: 천원)\n지점,매출\n서울,100\n부산,200", ["지점", "매출"]),
    ],
)
def test_the_titles_are_found_and_no_data_is_taken_for_them(text, titles):
    read = table(text)
    assert [each.title for each in read.columns()] == titles
    assert read.rows[0].cells[:2] == ["서울", "100"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("(단위: 천원)\n지점,매출\n서울,1200", "(단위: 천원)"),
        ("지점,매출\n,(천원)\n서울,1200", "매출 is in 천원"),
        ("지점,매출\n서울,1200\n※ 단위: 천원", "※ 단위: 천원"),
        ("지점,매출\n서울,$1200", "매출 is in $"),
        ("지점,비중(%)\n서울,12", "비중(%)"),
        ("지점,매출\n서울,1\n합계,1", "totals are left out"),
    ],
)
def test_units_and_notes_reach_whoever_queries(text, said):
    assert said in Tables([saved(text)]).schema


def test_a_workbook_is_a_table_too():
    tables = Tables([saved(as_xlsx([["item", "price"], ["컵", "1200"]]), "shop.xlsx").parent])
    assert tables.query("SELECT sum(price) n FROM shop") == '{"n": 1200}'


def test_raw_rows_keep_every_cell_as_text():
    [sheet] = read_sheets(
        saved('카드|잃어버렸어요, 어쩌죠?|"정지하고,\n\n<table>을 보세요."\n\n합계|007|1,200\n')
    )
    assert [(row.number, row.cells) for row in sheet.rows if row.filled] == [
        (1, ["카드", "잃어버렸어요, 어쩌죠?", "정지하고,\n\n<table>을 보세요."]),
        (5, ["합계", "007", "1,200"]),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp949"])
def test_korean_text_reads_alike_in_every_encoding(encoding):
    assert decode("상품,금액\r\n컵,1200\r\n".encode(encoding), "a") == "상품,금액\n컵,1200\n"


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("₩1,200", "utf-8"), ("€5", "utf-8"), ("café", "utf-8"), ("반년", "cp949"), ("don’t", "cp1252")],
)
def test_one_word_beyond_ascii_is_read_as_it_was_written(word, encoding):
    text = f"item,note\npen,{word}\n"
    assert decode(text.encode(encoding), "a") == text


def test_western_text_is_not_taken_for_korean_and_a_picture_for_neither():
    text = "The café’s crème brûlée costs €5 – “cheap”, they say.\n"
    assert decode(text.encode("cp1252"), "a") == text
    with pytest.raises(InvalidInput, match="logo: not text"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\x06\0\0\0\x1f\x15\xc4\x89", "logo")
