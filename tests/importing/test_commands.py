from pathlib import Path

import pytest
from typer.testing import CliRunner

from service.commands.catalog import app
from triage.errors import InvalidInput
from triage.savings.catalog import load_catalog

LIST = """저축은행,상품명,기본금리,최고금리,최고금리 적용 가능 금액,비교공시일
나루,[bold]보통\x1b예금,1,1,제한없음,2026-11-20
나루,모임통장,1,4,제한없음,2026-11-20
가람,솔솔통장,1,3,"100,000,000원 이하",2026-11-20
"""
ID = "가람저축은행-솔솔통장"


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def catalog(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRIAGE_CATALOG", "catalog.toml")
    monkeypatch.setenv("TRIAGE_TODAY", "2026-12-01")
    Path("list.csv").write_text(LIST, encoding="utf-8")
    assert "3 new" in run("import", "list.csv", "--as-of", "2026-11-21", "--out", "catalog.toml").output
    return tmp_path / "catalog.toml"


def test_flagged_products_that_could_enter_a_plan_come_first():
    lines = [line for line in run("list").output.splitlines() if not line.startswith(" ")]
    assert [line.split()[2] for line in lines] == ["솔솔통장", "모임통장", "[bold]보통예금"]


def test_a_dry_run_reports_and_writes_nothing(catalog):
    before = catalog.read_bytes()
    Path("list.csv").write_text(LIST.replace("1,3,", "1,2,"), encoding="utf-8")
    output = run("import", "list.csv", "--as-of", "2026-12-01", "--into", "catalog.toml", "--dry-run").output
    assert "1–3% → 1–2%" in output
    assert catalog.read_bytes() == before


def test_an_empty_list_or_a_failed_write_leaves_the_catalog(catalog, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = catalog.read_bytes()
    Path("empty.json").write_text("[]")
    monkeypatch.setattr("os.fsync", full_disk)
    for files, cause in ((["list.csv", "empty.json"], "no products"), (["list.csv"], "No space")):
        with pytest.raises(InvalidInput, match=cause):
            run("import", *files, "--as-of", "2026-12-01", "--into", "catalog.toml")
    assert catalog.read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["catalog.toml", "empty.json", "list.csv"]


def test_writing_over_another_catalog_keeps_a_copy(catalog):
    before = catalog.read_bytes()
    run("import", "list.csv", "--as-of", "2026-12-01", "--out", "catalog.toml")
    assert Path("catalog.toml.bak").read_bytes() == before


def test_typed_terms_clear_the_flag_and_outlast_a_refresh(catalog):
    run("set", ID, "--tiers", "1억 이하분 2.8%, 초과분 1.0%", "--bonus", "마케팅 동의 시 1억까지 0.2%")
    run("import", "list.csv", "--as-of", "2026-12-01", "--into", "catalog.toml")
    product = load_catalog(catalog).product(ID)
    assert [(tier.up_to, str(tier.rate)) for tier in product.tiers] == [(100_000_000, "2.8"), (None, "1")]
    assert (product.needs_review, product.bonuses[0].needs) == (None, ("marketing_consent",))
    assert "2.8%" in run("show", ID).output


@pytest.mark.parametrize(
    ("tiers", "cause"),
    [
        ("1억 이하분 3%", "gap"),
        ("1억 이하 3%, 초과 1%", "how the tiers apply"),
        ("1억 이하분 30%, 초과분 1%", "above the published top rate"),
        ("1억 이하분 99%, 초과분 1%", "no valid product"),
        ("높은 금리", "range and rate"),
    ],
)
def test_doubtful_typed_tiers_are_refused(tiers, cause):
    with pytest.raises(InvalidInput, match=cause):
        run("set", ID, "--tiers", tiers)


def test_a_product_is_found_by_words_of_its_name():
    assert run("show", "가람 솔솔").output.startswith(ID)
    with pytest.raises(InvalidInput, match="several products"):
        run("show", "통장")


def test_a_moved_headline_stays_flagged_until_its_tiers_are_confirmed(catalog):
    Path("list.csv").write_text(LIST.replace("1,3,", "1,2,"), encoding="utf-8")
    run("import", "list.csv", "--as-of", "2026-12-01", "--into", "catalog.toml")
    run("set", ID, "--bonus", "평잔 100만원 이상 또는 급여이체 0.5%")
    product = load_catalog(catalog).product(ID)
    assert (bool(product.needs_review), len(product.as_read().bonuses)) == (True, 2)
    run("set", ID, "--reviewed")
    product = load_catalog(catalog).product(ID)
    assert (product.needs_review, "headline_moved" in product.caveats) == (None, False)


def test_a_list_that_seems_partial_gets_a_hint():
    Path("part.csv").write_text("\n".join(LIST.splitlines()[:2]), encoding="utf-8")
    arguments = "import", "part.csv", "--as-of", "2026-12-01", "--into", "catalog.toml", "--dry-run"
    assert "pass --gone keep" in run(*arguments).output
    assert "pass --gone keep" not in run(*arguments, "--gone", "keep").output


def test_check_fails_on_a_tier_above_the_published_rate(catalog):
    assert (run("check").exit_code, run("check", "--strict").exit_code) == (0, 1)
    catalog.write_text(
        catalog.read_text(encoding="utf-8").replace("{ rate = 1.0", "{ rate = 10.0"), encoding="utf-8"
    )
    assert run("check").exit_code == 1


def test_the_bundled_catalog_passes_the_check(monkeypatch):
    monkeypatch.delenv("TRIAGE_CATALOG")
    assert run("check").exit_code == 0


@pytest.mark.parametrize(("as_of", "listed"), [("2026-12-02", "2026-11-20"), ("2026-12-01", "2062-11-20")])
def test_a_future_date_is_refused(catalog, as_of, listed):
    before = catalog.read_bytes()
    Path("list.csv").write_text(LIST.replace("2026-11-20", listed), encoding="utf-8")
    with pytest.raises(InvalidInput, match="after today, 2026-12-01"):
        run("import", "list.csv", "--as-of", as_of, "--into", "catalog.toml")
    assert catalog.read_bytes() == before


@pytest.mark.parametrize("terms", [("--tiers", "2%"), ("--bonus", "마케팅 동의 시 0.2%")])
def test_typed_terms_name_their_own_source_until_a_list_replaces_them(catalog, terms):
    def imported(text):
        Path("list.csv").write_text(text, encoding="utf-8")
        run("import", "list.csv", "--as-of", "2026-12-01", "--into", "catalog.toml")
        product = load_catalog(catalog).product(ID)
        return product.source, product.open_to_all

    typed = "저축은행 홈페이지(운영자 입력)"
    run("set", ID, *terms)
    assert typed in run("set", ID, *terms).output
    assert imported(LIST.partition("가람")[0]) == (typed, False)
    assert imported(LIST) == (typed, True)
    assert imported(LIST.replace("1,3,", "1,2,")) == ("저축은행중앙회", True)


def test_accepting_the_rules_keeps_their_source(catalog):
    run("set", ID, "--reviewed")
    assert load_catalog(catalog).product(ID).source == "저축은행중앙회"
