from datetime import date
from pathlib import Path

import pytest

from tests.savings.dated_brute_force import brute_force
from tests.savings.dated_oracle import follow, random_dated_case
from tests.savings.plan_oracle import MILLION, account, catalog_of
from triage.errors import InvalidInput
from triage.savings import Saver, choose_question, load_catalog, plan

TODAY = date(2026, 12, 28)
LIFT = {"limit_lift": "yes"}
PLAIN = account("plain", 3)
RELEASED = load_catalog(Path(__file__).with_name("catalog-1.toml"))


def advise(*products, **fields):
    period = {} if "ends_on" in fields else {"months": 6}
    catalog, saver = catalog_of(*products), Saver(**{"amount": 30 * MILLION, **period, **fields})
    advice = plan(catalog, saver, TODAY)
    for each in (*advice.plans, advice.starred):
        follow(catalog, saver, TODAY, advice, each)
    return advice


def stays(each):
    return {one.product_id: one.stays for one in each.accounts}


def codes(each):
    return {warning.code for warning in each.warnings}


@pytest.mark.parametrize("seed", [*range(14), 115, 252])
def test_dated_plans_can_be_followed_and_are_within_a_thousandth_of_brute_force(seed):
    catalog, saver, today, unit = random_dated_case(seed)
    advice = plan(catalog, saver, today)
    for each in (*advice.plans, advice.starred):
        follow(catalog, saver, today, advice, each)
    single, split, switch = advice.plans
    assert single.net <= split.net <= switch.net
    assert switch.net >= 0.999 * brute_force(catalog, saver, today, unit)


@pytest.mark.parametrize(
    "fields",
    [
        {"amount": 230 * MILLION, "ends_on": "2027-03-15"},
        {"amount": 230 * MILLION, "ends_on": "2027-03-15", "assume": "all"},
        {"amount": 40 * MILLION, "starts_on": "2027-03-20", "ends_on": "2027-06-26", "assume": "all"},
        {"amount": 80 * MILLION, "months": 8, "flows": [{"on": "2027-02-10", "amount": -30 * MILLION}]},
        {"amount": 0, "months": 12, "flows": [{"on": "2027-01-31", "amount": 500_000, "monthly": True}]},
        {"amount": 10 * MILLION, "months": 12, "on_call": 4 * MILLION},
        {"amount": 50 * MILLION, "ends_on": "2026-12-29", "answers": LIFT},
    ],
)
def test_plans_for_real_jobs_can_be_followed(fields):
    saver = Saver(**fields)
    advice = plan(RELEASED, saver, TODAY)
    for each in (*advice.plans, advice.starred):
        follow(RELEASED, saver, TODAY, advice, each, reprice=False)
    assert advice.starred.gain_over_present > 0


def test_without_a_lifted_limit_ten_days_transfers_are_all_that_an_account_takes():
    best = advise(PLAIN, ends_on="2027-06-15").starred
    leaving = [step for step in best.steps if step.purpose == "daily_limit"]
    assert stays(best) == {"plain": 10 * MILLION}
    assert [(step.on.day, step.amount) for step in leaving] == [(day, MILLION) for day in range(5, 15)]
    assert {step.due_on for step in leaving} == {date(2027, 6, 15)}
    assert codes(best) == {"leaves_early", "kept_for_deadline"}


def test_a_plan_that_relies_on_lifting_the_limit_says_to_lift_it_before_the_deposit():
    best = advise(PLAIN, ends_on="2027-06-15", answers=LIFT).starred
    assert [(step.action, step.amount, step.lift_first) for step in best.steps] == [
        ("open", 30 * MILLION, True)
    ]
    assert codes(best) == {"lift_before_deposit"}


def test_money_on_call_stays_out_of_a_limited_account():
    assert stays(advise(PLAIN, on_call=12 * MILLION).starred) == {"plain": 18 * MILLION}
    assert advise(PLAIN, on_call=30 * MILLION).reason == "stay"


def test_needs_on_neighbouring_days_share_the_daily_limit():
    bill = {"on": "2027-06-14", "amount": -500_000}
    assert stays(advise(PLAIN, ends_on="2027-06-15", flows=[bill]).starred)["plain"] >= 10 * MILLION


@pytest.mark.parametrize(
    "deadline",
    [{"all_at_once": True}, {"on_call": 30 * MILLION}, {"flows": [{"on": "2027-03-02", "amount": -MILLION}]}],
)
def test_with_a_deadline_the_first_question_is_about_the_limit(deadline):
    rich = account("rich", 1, bonuses=[{"rate": 5, "needs": ["salary"]}])
    question = choose_question(catalog_of(rich), Saver(amount=30 * MILLION, months=6, **deadline), TODAY)
    assert question.fact == "limit_lift"
    assert question.worth > 0


def test_accounts_open_ahead_of_money_that_comes_later():
    products = (account(name, [(15 * MILLION, 4), (None, 0.1)]) for name in "ab")
    best = advise(*products, starts_on="2027-03-02").starred
    assert [(step.on, step.action) for step in best.steps if not step.amount] == [(date(2027, 1, 28), "open")]
    assert {step.on for step in best.steps if step.amount} == {date(2027, 3, 2)}


def test_a_held_account_is_not_opened_again_and_sets_the_baseline():
    advice = advise(PLAIN, account("rival", 3.02), held=[{"product_id": "plain", "amount": 30 * MILLION}])
    assert (advice.reason, advice.starred.steps, advice.starred.net) == ("stay", (), advice.present.net)
    assert [(one.product_id, one.held) for one in advice.starred.accounts] == [("plain", True)]
    assert advice.present.net > 370_000


def test_a_held_bonus_runs_from_its_real_opening_and_is_not_counted_without_it():
    teaser = account("teaser", 1, bonuses=[{"rate": 4, "months": 3}])
    held = {"product_id": "teaser", "amount": 30 * MILLION}
    best = advise(teaser, PLAIN, held=[held | {"opened_on": "2026-11-10"}]).starred
    assert [(step.on, step.amount) for step in best.steps if step.amount] == [
        (date(2027, 2, 10), 30 * MILLION)
    ]
    unknown = plan(catalog_of(teaser), Saver(amount=30 * MILLION, months=6, held=[held]), TODAY).starred
    assert (unknown.accounts[0].rate, codes(unknown)) == (1, {"opened_on_unknown"})


def test_a_held_account_settles_first_customer_and_starts_the_wait():
    welcome = account("welcome", 1, bank="PLAIN은행", bonuses=[{"rate": 5, "needs": ["first_customer"]}])
    held = [{"product_id": "plain", "amount": 30 * MILLION, "opened_on": "2026-12-18"}]
    best = advise(PLAIN, welcome, account("other", 4), held=held, assume="all").starred
    assert [(step.on, step.target) for step in best.steps] == [(date(2027, 1, 19), "other")]


def test_a_pocket_at_the_savers_own_bank_opens_at_once_and_has_no_limit():
    pocket = account("pocket", 3, bank="내은행", pocket=True)
    held = [{"rate": "0.1", "bank": "내은행", "amount": 0}]
    best = advise(pocket, held=held, last_opened_on=TODAY, on_call=30 * MILLION).starred
    assert [(step.on, step.target, step.amount) for step in best.steps] == [(TODAY, "pocket", 30 * MILLION)]


def test_a_held_balance_over_protection_is_moved_and_the_saver_is_told_why():
    best = advise(
        PLAIN, amount=120 * MILLION, held=[{"product_id": "plain", "amount": 120 * MILLION}]
    ).starred
    assert 98 * MILLION < stays(best)["plain"] < 99 * MILLION
    assert "moved_for_protection" in codes(best)


def test_a_held_limited_account_that_cannot_be_emptied_in_time_gets_no_plan():
    fields = {
        "ends_on": "2027-03-15",
        "held": [{"product_id": "plain", "amount": 30 * MILLION, "limited": True}],
    }
    with pytest.raises(InvalidInput) as refusal:
        advise(PLAIN, **fields)
    assert refusal.value.code == "limit_blocks_withdrawal"
    assert (
        choose_question(catalog_of(PLAIN), Saver(amount=30 * MILLION, **fields), TODAY).fact == "limit_lift"
    )
    assert codes(advise(PLAIN, **fields, answers=LIFT).starred) == {"lift_now"}


def test_the_star_goes_to_two_accounts_when_the_third_adds_little():
    products = account("small", [(10 * MILLION, 6), (None, 1)]), account("tiny", [(MILLION, 4.5), (None, 1)])
    advice = advise(PLAIN, *products, months=12)
    assert len(advice.plans[1].accounts) == 3
    assert stays(advice.starred).keys() == {"plain", "small"}
    assert (advice.recommended, advice.starred_is_listed) == ("single", False)
    assert advice.next_account_adds == advice.plans[1].net - advice.starred.net < 2_000 * 12


def test_the_starred_plan_makes_no_transfer_that_earns_next_to_nothing():
    small_change = {"on": "2027-01-05", "amount": 20_000, "monthly": True}
    advice = advise(PLAIN, amount=3 * MILLION, flows=[small_change])
    assert len(advice.plans[-1].steps) > len(advice.starred.steps) == 1
