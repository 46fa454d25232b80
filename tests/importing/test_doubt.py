"""What an import flags counts at no more than the base rate, until the operator has looked."""

from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from tests.importing.test_terms import M, pays, read
from triage.savings import Catalog, Saver, load_catalog, plan

TITLES = "저축은행,상품명,기본금리,최고금리,최고금리 적용 가능 금액"
UNCLEAR = f'{TITLES},금리구간\n가람,솔솔통장,1,5,1억원 이하,"1억 이하 5%, 1억 초과 1%"\n'
PHRASES = [
    "1천만원 이하분 5%",
    "1천만원 이하 4%",
    "1천만원 초과 2%",
    "초과분 1%",
    "급여이체 시 1%p",
    "마케팅 동의 시 4%p",
    "우대는 500만원까지",
    "가입 후 3개월간 적용",
    "첫 거래 고객",
    "최고 연 5%",
]


def best_net():
    advice = plan(load_catalog("catalog.toml"), Saver(amount=30 * M, months=6), date(2026, 12, 1))
    return max(each.net for each in advice.plans)


def test_a_flagged_reading_raises_no_plan_until_it_is_reviewed(imported, run, tmp_path):
    imported(f"{TITLES}\n가람,솔솔통장,1,1,제한없음\n")
    at_the_base_rate = best_net()
    (tmp_path / "catalog.toml").unlink()
    imported(UNCLEAR)
    assert best_net() == at_the_base_rate
    imported(UNCLEAR)
    assert best_net() == at_the_base_rate
    assert "5%" in run("show", "솔솔")
    run("set", "솔솔", "--reviewed")
    assert best_net() > 4 * at_the_base_rate
    imported(UNCLEAR)
    assert best_net() > 4 * at_the_base_rate


def test_reviewing_one_product_keeps_the_reading_of_another(imported, run):
    imported(UNCLEAR + UNCLEAR.splitlines()[1].replace("솔솔", "살살"))
    run("set", "살살", "--reviewed")
    run("set", "솔솔", "--reviewed")
    assert [product.tiers[0].rate for product in load_catalog("catalog.toml").products] == [5, 5]


@given(*[st.lists(st.sampled_from(PHRASES), max_size=4).map("\n".join)] * 3)
def test_whatever_the_terms_a_flagged_product_pays_no_more_than_its_base_rate(tiers, bonus, notes):
    [product] = Catalog(products=(read(1, 5, tiers, bonus, notes=notes),)).products
    highest = max(pays(product, won, everything=True) for won in (M, 10 * M, 100 * M))
    assert highest <= (1 if product.needs_review else 5)


def test_the_review_starts_where_a_typical_saver_gains_most(imported, run):
    rows = [
        "가람,반짝통장,0.1,7,50만원 이하",
        "나루,큰손통장,1,4,5천만원 초과",
        "다솜,넉넉통장,1,3,1억원 이하",
    ]
    imported("\n".join([TITLES, *rows, "라온,보통예금,2,2,제한없음", "마루,모임통장,1,9,제한없음"]))
    listed = run("list", "--flagged")
    names = [line.split()[2] for line in listed.splitlines()[::2]]
    assert names == ["넉넉통장", "반짝통장", "큰손통장", "모임통장"]
    assert "up to 300,000 won" in listed
    assert "up to 25,000 won" in listed
