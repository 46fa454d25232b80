from datetime import date

import pytest

from tests.savings.plan_oracle import MILLION, account, catalog_of
from triage.errors import InvalidInput
from triage.savings import Saver, screen

TODAY = date(2026, 12, 25)
CATALOG = catalog_of(
    account("plain", 2, channel="app"),
    account("club", 9, restricted_to="group"),
    account("teen", 9, requires=["age_max:18"]),
    account("sbi", 3, bank="교보SBI저축은행", channel="branch", exclusion_group="sbi"),
    account("new", 3, requires=["first_customer"], channel="any"),
    account("large", 2.5, min_balance=20 * MILLION),
    account(
        "ages",
        1,
        channel="app",
        bonuses=[{"rate": 2, "needs": [fact]} for fact in ("age_max:34", "age_max:39", "age_min:55")],
    ),
)


def screened(**fields):
    return screen(CATALOG, Saver(**{"amount": 30 * MILLION, "months": 6, **fields}), TODAY)


@pytest.mark.parametrize(
    ("fields", "reasons"),
    [
        ({}, {}),
        ({"savings_banks": False}, {"sbi": "savings_bank"}),
        ({"app_only": True}, {"sbi": "not_by_app", "large": "channel_unstated"}),
        ({"excluded_banks": ["SBI 저축은행"]}, {"sbi": "excluded_bank"}),
        ({"excluded_products": ["plain"]}, {"plain": "excluded_product"}),
        ({"amount": MILLION}, {"large": "below_min_balance"}),
        ({"min_rate": 3}, {"plain": "below_min_rate", "large": "below_min_rate"}),
        ({"answers": {"first_customer:NEW은행": "unsure"}}, {"new": "not_new_customer"}),
        ({"existing": {"NEW은행": 1}, "assume": "all"}, {"new": "not_new_customer"}),
        ({"existing": {"NEW은행": 0}}, {}),
        ({"existing": {"SBI저축은행": 1}}, {"sbi": "holds_account_there"}),
        ({"existing": {"PLAIN은행": 100 * MILLION}}, {"plain": "protection_used_up"}),
        ({"existing": {"PLAIN은행": 100 * MILLION}, "protected": False}, {}),
    ],
)
def test_every_product_is_eligible_or_has_a_reason(fields, reasons):
    screening = screened(**fields)
    assert screening.rejected == {"club": "restricted", "teen": "restricted", **reasons}
    assert {p.id for p in screening.eligible} == {p.id for p in CATALOG.products} - screening.rejected.keys()


def test_answers_override_what_is_assumed():
    held = screened(assume="all", answers={"limit_lift": "unsure"}).held
    assert "first_customer:NEW은행" in held
    assert "limit_lift" not in held


def test_assuming_all_makes_nobody_both_young_and_old():
    assert {fact for fact in screened(assume="all").held if "age" in fact} == {"age_max:34", "age_max:39"}


def test_one_answer_about_age_settles_the_others():
    screening = screened(answers={"age_max:34": "yes"})
    assert screening.held == {"age_max:34", "age_max:39"}
    assert screening.open == {"first_customer:NEW은행", "limit_lift"}


def test_the_period_runs_from_the_first_business_day_even_while_no_account_can_open():
    screening = screened(last_opened_on=date(2026, 12, 21))
    assert (screening.start, screening.end) == (date(2026, 12, 28), date(2027, 6, 28))
    assert screening.first_opening == date(2027, 1, 20)
    assert screened(last_opened_on=date(1, 1, 1)).first_opening == date(2026, 12, 28)


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"amount": 0}, "amount_too_small", "amount"),
        ({"amount": -5}, "amount_too_small", "amount"),
        ({"amount": 10**15}, "amount_too_large", "amount"),
        ({"months": 0}, "months_too_small", "months"),
        ({"months": 1200}, "months_too_large", "months"),
        ({"max_accounts": 0}, "max_accounts_too_small", "max_accounts"),
        ({"opening_gap_days": -1}, "opening_gap_days_too_small", "negative"),
        ({"current_rate": 300}, "current_rate_too_large", "current_rate"),
        ({"current_rate": "1.23456"}, "current_rate_too_precise", "decimals"),
        ({"existing": {"PLAIN은행": -1}}, "existing_too_small", "existing"),
        ({"existing": {"없는은행": 1}}, "unknown_bank", "없는은행"),
        ({"excluded_products": ["gone"]}, "unknown_product", "gone"),
        ({"answers": {"lucky": "yes"}}, "unknown_fact", "lucky"),
        ({"answers": {"first_customer": "yes"}}, "unknown_fact", "bank"),
        ({"answers": {"age_max:34": "yes", "age_min:55": "yes"}}, "contradictory_answers", "age"),
        ({"last_opened_on": date(2027, 1, 1)}, "last_opened_on_in_future", "after today"),
        ({"min_rate": 20}, "no_product_below_min_rate", "min_rate"),
    ],
)
def test_bad_input_names_its_cause(fields, code, cause):
    with pytest.raises(InvalidInput, match=cause) as raised:
        screened(**fields)
    assert raised.value.code == code
