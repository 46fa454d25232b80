from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.errors import InvalidInput, NotFound
from triage.savings import rates
from triage.savings.catalog import Catalog, dump_catalog, load_catalog, terms_hash
from triage.savings.facts import institution

PRODUCT = """
[[products]]
id = "sample"
bank = "SBI저축은행"
name = "보기통장"
source = "은행 홈페이지"
as_of = 2026-12-01
tiers = [{ up_to = 1_000_000, rate = 3.10 }, { rate = 1 }]
"""
FILE = "version = 1\n" + PRODUCT


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "rates.txt"
        path.write_bytes(text.encode(encoding))
        return load_catalog(path)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_a_catalog_is_read_whatever_its_name_and_encoding(load, encoding):
    product = load(FILE.replace("\n", "\r\n"), encoding).product("sample")
    assert (product.name, product.tiers[0].rate, product.payout) == ("보기통장", Decimal("3.1"), "quarterly")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILE.replace("version = 1", "version = 2\nnovelty = 1"), "version 2 is newer than 1"),
        (PRODUCT, "starts with `version = 1`"),
        ("version = 1\nproducts = []", "products: the catalog is empty"),
        ("version = 1\nproducts = [1]", "products: #1"),
        ('{"version": 1}', "not a catalog in TOML.*line 1"),
        (FILE + PRODUCT, "2 products have the id 'sample'"),
        (FILE.replace("tiers", "teirs"), "product 'sample': teirs: unknown key"),
        (FILE.replace("3.10", "310"), "product 'sample': tiers: #1: rate: .* 30"),
        (FILE.replace("3.10", "nan"), "rate: .*finite"),
        (FILE.replace("3.10", "3.12345"), "rate: .*4 decimal places"),
        (FILE.replace(", { rate = 1 }", ""), "tiers: end with a tier that has no up_to"),
        (FILE.replace("{ rate = 1 }", "{ up_to = 5, rate = 2 }, { rate = 1 }"), "higher than the one before"),
        (FILE + 'bonuses = [{ rate = 1, needs = ["salery"] }]', "bonuses: unknown fact 'salery'.*salary"),
        (FILE + "bonuses = [{ rate = 1, over = 5, up_to = 5 }]", "bonuses: #1: up_to must be more than over"),
        (FILE + 'bonuses = [{ rate = 1, any_of = ["card"], at_least = 2 }]', "at_least is more"),
        (FILE + "min_balance = 9\nmax_balance = 8", "product 'sample': max_balance"),
        (FILE + "minimums = { card = 100_000 }", "minimums names 'card'"),
    ],
)
def test_an_error_names_the_file_product_key_and_cause(load, text, message):
    with pytest.raises(InvalidInput, match=f"rates.txt: .*{message}"):
        load(text)


def test_an_unknown_product_is_not_found(load):
    with pytest.raises(NotFound, match="'other'"):
        load(FILE).product("other")


def test_the_revision_follows_content_not_layout(load):
    revision = load(FILE).revision
    assert load("# A note\n" + FILE.replace("3.10", "3.1")).revision == revision
    assert load(FILE.replace("3.10", "3.11")).revision != revision


def test_a_dump_reads_back_the_same(load):
    catalog = load_catalog()
    again = load(dump_catalog(catalog))
    assert (again, again.revision) == (catalog, catalog.revision)


@given(note=st.text(st.characters(codec="utf-8")))
def test_any_text_survives_a_dump(tmp_path_factory, note):
    path = tmp_path_factory.getbasetemp() / "dumped.toml"
    path.write_text(FILE, encoding="utf-8")
    catalog = Catalog(products=[load_catalog(path).products[0].model_copy(update={"needs_review": note})])
    path.write_text(dump_catalog(catalog), encoding="utf-8")
    assert load_catalog(path) == catalog


def test_first_customer_refers_to_the_institution_under_its_present_name(load):
    product = load(FILE + 'requires = ["first_customer"]').products[0]
    assert product.facts == {"first_customer:교보SBI저축은행"}
    assert product.savings_bank


def test_spellings_share_an_institution_but_sister_banks_do_not():
    assert institution("iM뱅크(구 대구은행)") == institution("대구은행") == institution("ＩＭ 뱅크")
    sisters = ["KB국민은행", "KB저축은행", "키움저축은행", "키움YES저축은행", "JT저축은행", "JT친애저축은행"]
    assert len({institution(bank) for bank in sisters}) == len(sisters)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ('requires = ["first_customer", "age_min:17"]\nneeds_parent = true', True),
        ('requires = ["age_min:55"]', False),
        ('requires = ["age_max:39"]', False),
        ('restricted_to = "group"', False),
    ],
)
def test_open_to_all_means_any_adult_new_to_the_bank(load, terms, expected):
    assert load(FILE + terms).products[0].open_to_all is expected


def test_a_product_is_stale_after_45_days(load):
    product = load(FILE).products[0]
    assert [product.is_stale(date(2027, 1, day)) for day in (15, 16)] == [False, True]


def test_the_terms_hash_ignores_layout_but_no_figure():
    assert terms_hash("- 잔액 1,000만원까지: 연 1.5%.", None) == terms_hash(
        "잔액１０００만원 까지\n", "연 1.5"
    )
    assert terms_hash("연 1.5%") != terms_hash("연 15%")


def test_the_bundled_catalog_holds_both_disclosures():
    catalog = load_catalog()
    dates = [product.as_of.isoformat() for product in catalog.products]
    assert (dates.count("2026-11-21"), dates.count("2026-09-21"), len(dates)) == (58, 30, 89)
    assert catalog.as_of == date(2026, 11, 21)
    assert [product.id for product in catalog.products if not product.terms_hash] == ["toss-split-savings"]


def test_a_pocket_lives_inside_another_account():
    pockets = {product.id: product for product in load_catalog().products if product.pocket}
    assert pockets.keys() >= {"kakao-safe-box", "kbank-plus-box", "toss-split-savings"}
    assert all(product.needs_parent for product in pockets.values())


def test_a_catalog_of_the_first_release_keeps_every_rule_and_gains_english_names():
    catalog = load_catalog(Path(__file__).with_name("catalog-1.toml"))
    assert catalog.revision == "8a9d32ef2862"
    assert all(product.bank_name("en").isascii() for product in catalog.products)


def test_a_bank_is_named_in_english_where_that_is_known(load):
    assert load(FILE).products[0].bank_name("en") == "Kyobo SBI Savings Bank"
    assert load(FILE).products[0].bank_name("ko") == "SBI저축은행"
    unknown = FILE.replace("SBI", "보기")
    assert load(unknown).products[0].bank_name("en") == "보기저축은행"
    assert load(unknown + 'bank_en = "Bogi"').products[0].bank_name("en") == "Bogi"


def test_a_capped_product_pays_no_more_than_its_base_rate_and_its_file_keeps_the_reading(load):
    rules = FILE + "base_rate = 2\nbonuses = [{ rate = 1 }]\ncapped = true\n"
    catalog = load(rules + 'needs_review = "unclear"')
    [product] = catalog.products
    assert ([tier.rate for tier in product.tiers], product.bonuses) == ([2, 1], ())
    assert load(dump_catalog(catalog)).products[0].as_read().tiers[0].rate == Decimal("3.1")
    assert load(rules).products[0].bonuses


def test_bundled_rules_reach_the_published_top_rate_or_say_why_not():
    differing = set()
    for product in load_catalog().products:
        opened = date(2026, 9, 21)
        days = [opened, *rates.change_days(product, product.facts, opened)]
        top = max(rates.top_rate(rates.schedule(product, product.facts, opened, day)) for day in days)
        if top > product.top_rate or (top < product.top_rate and not product.caveats):
            differing.add(product.id)
    assert differing == {"bnk-savings-samsam"}  # Its terms spell out 3.0%; the headline omits the bonus.
