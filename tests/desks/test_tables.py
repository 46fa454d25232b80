import json

import pytest

from triage import InvalidInput
from triage.desks.file import tables
from triage.desks.file.tables import Tables

PLAIN = "item,sold_on,price\n컵,2026-01-31,1200\n접시,2026-02-03,15000\n"
ROWS = [
    {"item": "컵", "sold_on": "2026-01-31", "price": 1200},
    {"item": "접시", "sold_on": "2026-02-03", "price": 15000},
]
FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def load(tmp_path):
    def load(text=PLAIN, encoding="utf-8"):
        (tmp_path / "sales.csv").write_bytes(text.encode(encoding))
        return Tables([tmp_path / "sales.csv"])

    return load


def rows(loaded):
    return [json.loads(line) for line in loaded.query("SELECT * FROM sales").splitlines()]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN.replace("\n", "\r\n"), "cp949"),
        (PLAIN.replace(",", "\t"), "utf-16"),
        ("sep=;\n" + PLAIN.replace(",", ";"), "utf-8-sig"),
        (f"1월 매출,,\n\n{PLAIN}\n합계,,16200\n출처: 가게,,\n", "utf-8"),
        ('Item, Sold On, Price\n,,(원)\n컵,2026. 1. 31.,"₩1,200"\n접시,2026년 2월 3일,"15,000원"', "utf-8"),
        ("item,sold_on,price\n컵,31/01/2026,１２００\n접시,03/02/2026,1.5E+04", "utf-8"),
        ("item;sold_on;price\n컵;46053;1.200,00\n접시;46056;15.000,00", "utf-8"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(load, text, encoding):
    assert rows(load(text, encoding)) == ROWS


def test_codes_keep_their_zeros_and_gaps_are_null(load):
    assert rows(load("code,n\n007,n/a\n120,2\n130,3"))[0] == {"code": "007", "n": None}


def test_letter_case_does_not_split_a_value(load):
    assert load("a,b\n1,Paid\n2,paid").query("SELECT count(*) n FROM sales WHERE b = 'paid'") == '{"n": 2}'


def test_text_among_numbers_is_pointed_out_to_the_model(load):
    assert "n also holds text" in load("a,n\nx,1\ny,2\nz,about 3").schema


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a,day\nx,01/02/2026", "line 2: day: 01/02/2026 can be read in two ways"),
        ("a,b\nx,1\ny,1,200\nz,3", "line 3: more cells than the header"),
        ('a,b\nx,1\n"y,2\nz,3', "line 3: a quotation mark is never closed"),
        ("a,A\n1,2", "the header names the column a twice"),
        ("\n", "the file is empty"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line(load, text, problem):
    with pytest.raises(InvalidInput, match=f"sales.csv: {problem}"):
        load(text)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM sales",
        "DROP TABLE sales",
        "CREATE TEMP TABLE t (a)",
        "SELECT 1; DELETE FROM sales",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA writable_schema = ON",
        "SELECT * FROM pragma_database_list",
        "SELECT load_extension('other')",
        "SELECT zeroblob(10000000)",
        "SELECT '\0'",
    ],
)
def test_a_query_can_only_read(load, tmp_path, sql):
    loaded = load()
    with pytest.raises(InvalidInput, match="Send one SELECT"):
        loaded.query(sql)
    assert rows(loaded) == ROWS
    assert not (tmp_path / "other.db").exists()


def test_time_rows_and_size_are_capped(load, monkeypatch):
    assert len(load().query(f"{FOREVER} SELECT i FROM n").splitlines()) == tables.MAX_ROWS + 1
    assert len(load().query("SELECT hex(zeroblob(90000))")) < tables.MAX_CHARACTERS + 100
    monkeypatch.setattr(tables, "MAX_SECONDS", 0.02)
    with pytest.raises(InvalidInput, match="took over"):
        load().query(f"{FOREVER} SELECT count(*) FROM n")


@pytest.mark.parametrize("price", ["₩1,200", "1,200원", "￦1,200", "\\1,200", "KRW 1,200", "1,200 원"])
def test_won_settles_that_a_comma_groups_thousands(load, price):
    assert [row["금액"] for row in rows(load(f"상품;금액\n컵;{price}\n접시;3,000"))] == [1200, 3000]


@pytest.mark.parametrize("price", ["1,200", "€1,200"])
def test_without_won_such_a_comma_stays_doubtful(load, price):
    with pytest.raises(InvalidInput, match="can be read in two ways"):
        load(f"상품;금액\n컵;{price}")
