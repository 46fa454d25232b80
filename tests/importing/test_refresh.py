from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from triage.importing.listing import BANKS, SAVINGS_BANKS, Listing
from triage.importing.refresh import refresh, revise
from triage.importing.terms.draft import peak
from triage.savings.catalog import Catalog

OCTOBER, NOVEMBER, DECEMBER = (date(2026, month, 1) for month in (10, 11, 12))
HEADLINE = Listing(
    "가람저축은행",
    "솔솔 파킹통장Ⅱ",
    Decimal(1),
    Decimal(3),
    SAVINGS_BANKS,
    OCTOBER,
    "1억원 이하",
    has_terms=False,
)
FULL = replace(HEADLINE, rates="1억 이하 3%, 1억 초과 1%", who="개인", has_terms=True)
PLAIN = Listing("나루저축은행", "보통예금", Decimal(1), Decimal(1), SAVINGS_BANKS)
BANK = Listing("누리은행", "여유통장", Decimal(2), Decimal(2), BANKS)


@pytest.fixture
def catalog():
    first, *others = refresh(None, [FULL, PLAIN, BANK], NOVEMBER).catalog.products
    return Catalog(
        products=(revise(first, id="solsol", tiering="marginal", needs_review=None, capped=False), *others)
    )


def after(catalog, listing, as_of=DECEMBER):
    result = refresh(catalog, [listing, PLAIN], as_of)
    return result.changes[0].outcome, result.catalog.product("solsol")


@pytest.mark.parametrize(
    "listing", [FULL, replace(FULL, rates="- １억 이하 : 3%\n- 1억 초과 : 1%"), HEADLINE]
)
def test_reviewed_rules_stay_while_the_terms_do(catalog, listing):
    assert after(catalog, listing) == ("unchanged", revise(catalog.product("solsol"), as_of=DECEMBER))


def test_new_terms_are_read_again(catalog):
    outcome, product = after(catalog, replace(FULL, rates="5천만원 이하분 3%, 초과분 1%"))
    assert (outcome, product.tiers[0].up_to) == ("changed", 50_000_000)


@pytest.mark.parametrize("listing", [HEADLINE, FULL])
@pytest.mark.parametrize(
    "move",
    [{"top": Decimal("2.5")}, {"base": Decimal("0.5")}, {"top": Decimal(4)}, {"top_range": "5천만원 이하"}],
)
def test_a_moved_headline_never_keeps_the_old_rate(catalog, listing, move):
    outcome, product = after(catalog, replace(listing, **move))
    assert outcome == "changed"
    assert "headline moved" in product.needs_review
    assert peak(product) <= move.get("top", 3)
    assert product.tiers != catalog.product("solsol").tiers or move == {"top": 4}


def test_the_full_terms_restore_what_a_headline_lowered(catalog):
    moved = {"top": Decimal("2.5")}
    lowered = refresh(catalog, [replace(HEADLINE, **moved)], DECEMBER).catalog
    assert peak(lowered.product("solsol")) == 1
    _, product = after(lowered, replace(FULL, rates="1억 이하분 2.5%, 초과분 1%", **moved))
    assert (peak(product), product.needs_review) == (2.5, None)


def test_a_headline_keeps_who_may_open(catalog):
    closed = Catalog(products=(revise(catalog.product("solsol"), requires=["age_max:34"]),))
    assert not after(closed, replace(HEADLINE, top=Decimal(2)))[1].open_to_all


@pytest.mark.parametrize(("as_of", "changed_on"), [(OCTOBER, OCTOBER), (DECEMBER, date(2026, 9, 1))])
def test_older_data_changes_nothing(catalog, as_of, changed_on):
    result = refresh(catalog, [replace(HEADLINE, top=Decimal(9), changed_on=changed_on)], as_of)
    assert (result.catalog, [change.outcome for change in result.changes]) == (catalog, ["older"])


@pytest.mark.parametrize(
    "spelling",
    [
        {"name": "솔솔파킹통장 II"},
        {"name": "솔솔 파킹통장2"},
        {"name": "가람 솔솔파킹Ⅱ"},
        {"name": "술솔 파킹통장Ⅱ"},
        {"bank": "(주)가람상호저축은행"},
        {"bank": "새이름저축은행"},
    ],
)
def test_a_product_is_known_despite_spelling(catalog, spelling):
    result = refresh(catalog, [replace(FULL, **spelling), PLAIN], DECEMBER)
    assert len(result.catalog.products) == 3
    assert result.catalog.product("solsol").tiering == "marginal"


@pytest.mark.parametrize(
    "name", ["솔솔 파킹통장Ⅲ", "e-솔솔 파킹통장Ⅱ", "비대면 솔솔 파킹통장Ⅱ", "돌솔 파킹통장Ⅱ"]
)
def test_a_sibling_is_another_product(catalog, name):
    assert after(catalog, replace(FULL, name=name))[0] == "new"


def test_a_common_name_at_another_bank_is_another_product(catalog):
    changes = refresh(catalog, [FULL, replace(PLAIN, bank="다솜저축은행")], DECEMBER).changes
    assert [change.outcome for change in changes] == ["unchanged", "new", "gone"]


def test_a_missing_product_leaves_the_plans_until_it_is_listed_again(catalog):
    result = refresh(catalog, [PLAIN], DECEMBER)
    assert [change.product.id for change in result.changes if change.outcome == "gone"] == ["solsol"]
    assert [product.open_to_all for product in result.catalog.products] == [False, True, True]
    again = refresh(result.catalog, [PLAIN], DECEMBER).catalog
    assert after(again, FULL)[1] == revise(catalog.product("solsol"), as_of=DECEMBER)


@pytest.mark.parametrize(("gone", "left"), [("drop", 2), ("keep", 3)])
def test_the_operator_may_drop_or_keep_missing_products(catalog, gone, left):
    assert [p.open_to_all for p in refresh(catalog, [PLAIN], DECEMBER, gone).catalog.products] == [
        True
    ] * left


def test_a_product_listed_twice_is_imported_once():
    rows = [replace(HEADLINE, payout="수시지급"), replace(HEADLINE, payout="월지급")]
    [product] = refresh(None, rows, NOVEMBER).catalog.products
    assert product.payout == "monthly"
    result = refresh(None, [PLAIN, replace(PLAIN, base=Decimal(2), top=Decimal(2))], NOVEMBER)
    assert [(change.outcome, peak(change.product)) for change in result.changes] == [
        ("new", 1),
        ("repeated", 1),
    ]
