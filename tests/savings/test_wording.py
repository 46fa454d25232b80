import re
import tomllib
from datetime import date
from pathlib import Path
from typing import get_args

import pytest

from triage.savings import facts, wording
from triage.savings.catalog import Caveat, Payout, Restriction, load_catalog

TODAY = date(2026, 12, 28)
CATALOG = load_catalog()
KINDS = (*facts.SHARED, *facts.PER_INSTITUTION, *facts.AGES, facts.LIMIT_LIFT)


def described(product_id, language="ko"):
    return "\n".join(wording.describe(CATALOG.product(product_id), language, TODAY))


def texts(language):
    path = Path(wording.__file__).with_name("texts") / f"{language}.toml"
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: set(table) for name, table in tables.items() if isinstance(table, dict)}


def test_both_languages_word_everything_that_a_catalog_can_state():
    korean = texts("ko")
    assert korean == texts("en")
    assert korean["label"] & korean["question"] >= set(KINDS)
    for table, values in (("caveat", Caveat), ("payout", Payout), ("restricted", Restriction)):
        assert korean[table] >= set(get_args(values))


@pytest.mark.parametrize("language", ["ko", "en"])
def test_every_product_is_described_with_its_source_and_date(language):
    for product in CATALOG.products:
        text = described(product.id, language)
        assert wording.source(product.source, language) in text and product.as_of.isoformat() in text


def test_the_rate_without_bonuses_stands_beside_the_top_rate():
    assert re.search(r"없이 연 0\.2–2\.7%.*7\.7%", described("sbi-living").splitlines()[0])


def test_terms_tell_of_lower_readings_ended_events_and_old_dates():
    assert "whichever pays less" in described("pepper-parking-5", "en")
    assert "not paid on an account opened today" in described("kwangju-daily-wa", "en")
    assert "5.1" not in described("kwangju-daily-wa", "en")
    assert "over 45 days old" in described("kwangju-daily-wa", "en")
    assert "over 45 days old" not in described("pepper-parking-5", "en")


def test_exclusive_bounds_are_worded_from_the_round_number():
    assert "1,000만원 이상 1억원 미만 3.1%" in described("snt-family")
    assert "잔액 50만원 초과일 때" in described("welcome-modu-pay")


def test_a_question_asks_for_the_strictest_terms_behind_it():
    lenient, strict = CATALOG.product("daemyung-ordinary"), CATALOG.product("koryo-bogopa-plus")
    assert "월 5만원 이상" in wording.fact_question("card", [lenient], "ko")
    assert "월 10만원 이상" in wording.fact_question("card", [lenient, strict], "ko")
    assert "at least 3 a month" in wording.fact_question("autopay", CATALOG.products, "en")


@pytest.mark.parametrize("kind", KINDS)
def test_no_question_is_negative(kind):
    for language, negative in (("ko", r"없|않|안 |못"), ("en", r"\b(no|not|never)\b|n't")):
        question = wording.fact_question(f"{kind}:39", [], language)
        assert question.endswith("?") and not re.search(negative, question)


@pytest.mark.parametrize(
    ("amount", "korean", "english"),
    [
        (0, "0원", "0 won"),
        (9_500, "9,500원", "9,500 won"),
        (30_000_000, "3,000만원", "30 million won"),
        (120_000_000, "1억 2,000만원", "120 million won"),
        (100_000_001, "1억 1원", "100,000,001 won"),
        (1_234_567, "123만 4,567원", "1,234,567 won"),
        (1_500_000_000, "15억원", "1.5 billion won"),
    ],
)
def test_short_amounts_are_never_rounded(amount, korean, english):
    assert (wording.won_short(amount, "ko"), wording.won_short(amount, "en")) == (korean, english)


def test_exact_amounts_have_thousands_separators():
    assert (wording.won(1_234_567, "ko"), wording.won(1_234_567, "en")) == ("1,234,567원", "1,234,567 won")
