from datetime import date

import pytest

from tests.savings.plan_oracle import MILLION, account, catalog_of
from triage.savings import Saver, plan

TODAY = date(2026, 12, 28)
PLAIN = account("plain", 3)
CONSENT = account("consent", 2, bonuses=[{"rate": 2, "needs": ["marketing_consent"]}])
TEASER = account("teaser", 1, bonuses=[{"rate": 4, "months": 3}])


def advise(*products, **fields):
    return plan(catalog_of(*products), Saver(**{"amount": 30 * MILLION, "months": 12, **fields}), TODAY)


def warnings(each):
    return {warning.code: warning for warning in each.warnings}


def small(rate):
    return account("small", [(2 * MILLION, rate), (None, 0.1)])


@pytest.mark.parametrize(
    ("products", "fields", "kind", "reason"),
    [
        ([PLAIN], {"current_rate": 5}, "single", "stay"),
        ([PLAIN], {}, "single", "single_is_best"),
        ([PLAIN, small(4.5)], {}, "single", "extra_accounts_earn_little"),
        ([PLAIN, small(5.5)], {}, "split", "split_pays"),
        ([PLAIN, TEASER], {"assume": "all"}, "switch", "switch_pays"),
    ],
)
def test_the_simpler_plan_wins_unless_each_extra_account_earns_2000_won_a_month(
    products, fields, kind, reason
):
    advice = advise(*products, **fields)
    assert (advice.recommended, advice.reason) == (kind, reason)
    assert advice.switch_equals_split == (kind != "switch")


def test_gains_are_over_the_present_account_and_the_single_plan():
    advice = advise(PLAIN, small(5.5), current_rate=1)
    single, split, _ = advice.plans
    assert advice.present.net == advise(PLAIN, current_rate=1, last_opened_on=TODAY).present.net > 250_000
    assert split.gain_over_present == split.net - advice.present.net
    assert (single.gain_per_extra_account, split.gain_per_extra_account) == (None, split.net - single.net)


def test_the_figures_without_bonuses_stand_beside_those_with():
    single = advise(CONSENT, assume="all").plans[0]
    [one] = single.accounts
    assert (one.rate, one.rate_without_bonuses, one.relies_on) == (4, 2, ("marketing_consent",))
    assert single.net_without_bonuses == advise(CONSENT).plans[0].net
    assert sum(part.gross for part in one.breakdown.parts) == one.gross
    assert one.breakdown.income_tax + one.breakdown.local_tax == one.tax


def test_an_unsure_answer_counts_as_no_and_says_what_a_yes_would_add():
    unsure, yes = (advise(PLAIN, CONSENT, answers={"marketing_consent": said}) for said in ("unsure", "yes"))
    assert unsure.plans[2].net == advise(PLAIN).plans[2].net
    assert [(u.fact, u.gain) for u in unsure.unsure] == [
        ("marketing_consent", yes.plans[2].net - unsure.plans[2].net)
    ]


def test_the_transfer_limit_is_named_for_the_withdrawal_and_for_each_move():
    single, _, switch = advise(PLAIN, TEASER, assume="all").plans
    assert [(w.code, w.days) for w in single.warnings] == [("final_withdrawal_limit", 30)]
    assert ("move_needs_lift", "teaser") in {(w.code, w.product_id) for w in switch.warnings}


def test_unprotected_and_unplaced_money_is_named():
    single = advise(PLAIN, amount=150 * MILLION, protected=False).plans[0]
    assert warnings(single)["unprotected"].amount == 50 * MILLION + single.gross
    single = advise(PLAIN, amount=150 * MILLION).plans[0]
    assert "unprotected" not in warnings(single)
    assert warnings(single)["unplaced"].amount == single.unplaced > 50 * MILLION


@pytest.mark.parametrize(
    ("millions", "months", "codes"),
    [(300, 24, set()), (400, 12, {"health_insurance"}), (700, 12, {"health_insurance", "comprehensive_tax"})],
)
def test_tax_thresholds_go_by_calendar_year(millions, months, codes):
    single = advise(PLAIN, amount=millions * MILLION, months=months, protected=False).plans[0]
    assert warnings(single).keys() & {"health_insurance", "comprehensive_tax"} == codes


def test_old_data_and_an_unconfirmed_new_customer_rule_are_named():
    old = account("old", 4, as_of=date(2026, 11, 12), requires=["first_customer"])
    advice = advise(PLAIN, old)
    assert advice.as_of == old.as_of
    assert warnings(advice.plans[0])["stale"].days == 46
    assert "new_customers_only" in warnings(advice.plans[0])
    assert "new_customers_only" not in warnings(advise(old, assume="all").plans[0])


def test_the_json_states_its_assumptions_and_dates_each_balance():
    body = advise(PLAIN, current_rate=1.6).model_dump(mode="json", by_alias=True)
    assert body["assumptions"]["defaults"] == ["last_opened_on", "existing"]
    assert body["plans"][0]["accounts"][0]["balances"] == [{"from": "2026-12-28", "amount": 30 * MILLION}]
