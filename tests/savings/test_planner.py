import subprocess
import sys
from datetime import date

import pytest

from tests.savings.plan_oracle import (
    MILLION,
    account,
    brute_force,
    catalog_of,
    check_rules,
    price,
    random_case,
)
from triage import savings
from triage.savings import Saver, build_plans, load_catalog, plan, planner
from triage.savings.search import tree

TODAY = date(2026, 12, 25)
LIFT = {"limit_lift": "yes"}
TEASER = account("teaser", 1, bonuses=[{"rate": 4, "months": 3}])


def plans_for(*products, **fields):
    catalog, saver = catalog_of(*products), Saver(**{"amount": 30 * MILLION, "months": 12, **fields})
    advice = plan(catalog, saver, TODAY)
    check_rules(catalog, saver, TODAY, advice)
    return advice.plans


def held(each):
    return {account.product_id: [won for _, won in account.path] for account in each.accounts}


@pytest.mark.parametrize("seed", [*range(12), 18, 205, 272])
def test_plans_break_no_rule_and_are_within_a_thousandth_of_brute_force(seed):
    catalog, saver, today = random_case(seed)
    advice = plan(catalog, saver, today)
    check_rules(catalog, saver, today, advice)
    for each in advice.plans:
        assert each.proven_best
        assert each.net >= 0.999 * brute_force(catalog, saver, today, each.kind)
        for one in each.accounts:
            days, amounts = zip(*one.path, strict=True)
            gross, net = price(
                catalog.product(one.product_id), {*one.relies_on}, days, advice.ends_on, [amounts]
            )
            assert (one.gross, one.net) == (gross[0], net[0])


@pytest.mark.parametrize(
    "fields",
    [
        {"amount": 1, "months": 1},
        {"amount": 52_345_678, "months": 12, "assume": "all"},
        {"amount": 250 * MILLION, "months": 24},
        {"amount": 150 * MILLION, "months": 6, "assume": "all", "savings_banks": False},
        {
            "amount": 80 * MILLION,
            "months": 6,
            "existing": {"우리금융저축은행": 60 * MILLION},
            "max_accounts": 5,
        },
        {"amount": 300 * MILLION, "months": 3, "assume": "all", "opening_gap_days": 0, "protected": False},
        {"amount": 2 * MILLION, "months": 18, "assume": "all", "last_opened_on": date(2026, 12, 18)},
    ],
)
def test_plans_on_the_bundled_catalog_break_no_rule(fields):
    catalog, saver = load_catalog(), Saver(**fields)
    check_rules(catalog, saver, TODAY, plan(catalog, saver, TODAY))


def test_paid_interest_does_not_trip_a_cliff():
    cliff = account("cliff", [(20 * MILLION, 5), (None, 0.5)], tiering="whole")
    _, split, _ = plans_for(cliff, account("plain", 2))
    [placed] = held(split)["cliff"]
    assert 19 * MILLION < placed < 20 * MILLION
    assert [part.rate for a in split.accounts if a.product_id == "cliff" for part in a.breakdown.parts] == [5]


def test_protection_covers_interest_existing_deposits_and_every_account_at_the_bank():
    small = account("small", [(5 * MILLION, 6), (None, 1)], bank="한은행")
    products = small, account("big", 3, bank="한은행")
    _, split, _ = plans_for(*products, amount=90 * MILLION, existing={"한은행": 40 * MILLION})
    owed = sum(one.balances[-1].amount + one.gross for one in split.accounts)
    assert len(split.accounts) == 2
    assert 59_900_000 < owed <= 60 * MILLION
    assert split.unplaced == 90 * MILLION - sum(one.balances[-1].amount for one in split.accounts)


def test_an_account_whose_least_balance_would_outgrow_protection_is_not_opened():
    tight = account("tight", 5, min_balance=9_900_000)
    assert [each.accounts for each in plans_for(tight, existing={"TIGHT은행": 90 * MILLION})] == [()] * 3


def test_money_leaves_a_new_account_only_if_the_limit_can_be_lifted():
    _, split, switch = plans_for(TEASER, account("steady", 3))
    assert held(switch) == held(split) == {"steady": [30 * MILLION]}
    *_, switch = plans_for(TEASER, account("steady", 3), answers=LIFT)
    assert held(switch)["teaser"] == [30 * MILLION, 0]
    assert (switch.steps[-1].source, switch.steps[-1].target) == ("teaser", "steady")


def test_money_goes_back_when_the_present_account_pays_more_than_an_ended_bonus():
    *_, switch = plans_for(TEASER, current_rate=3, answers=LIFT)
    assert [(step.on, step.source, step.target) for step in switch.steps] == [
        (date(2026, 12, 28), None, "teaser"),
        (date(2027, 3, 28), "teaser", None),
    ]


def test_the_salary_counts_once():
    bonus = [{"rate": 4, "needs": ["salary"], "up_to": 10 * MILLION}]
    products = account("one", 2, bonuses=bonus), account("two", 2, bonuses=bonus)
    assert [one.relies_on for one in plans_for(*products, assume="all")[1].accounts] == [("salary",)]


def test_ties_go_to_fewer_accounts():
    assert [len(each.accounts) for each in plans_for(account("a", 3), account("b", 3), assume="all")] == [
        1
    ] * 3


def test_amounts_are_round_where_that_costs_next_to_nothing():
    tiered = account("tiered", [(10 * MILLION, 4), (None, 3.15)])
    _, split, _ = plans_for(tiered, account("plain", 3.2), amount=80 * MILLION)
    assert held(split) == {"plain": [70 * MILLION], "tiered": [10 * MILLION]}


def test_money_stays_when_nothing_beats_the_present_account_or_no_account_can_open_in_time():
    late = {"months": 1, "last_opened_on": TODAY, "opening_gap_days": 40}
    for fields in ({"current_rate": 4}, late):
        for each in plans_for(account("plain", 3), **fields):
            assert (each.accounts, each.unplaced, each.net) == ((), 30 * MILLION, each.waiting.net)


def test_past_the_time_limit_the_best_plan_so_far_is_not_called_proven():
    _, split, _ = build_plans(load_catalog(), Saver(amount=251 * MILLION, months=12), TODAY, time_limit=0)
    assert split.accounts
    assert not split.proven_best


def test_the_same_input_gives_the_same_plan_in_every_process():
    code = (
        "from datetime import date; from triage.savings import *;"
        "saver = Saver(amount=77_000_000, months=6, assume='all');"
        "print(plan(load_catalog(), saver, date(2026, 12, 25)).model_dump_json())"
    )
    there = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, check=True).stdout
    here = plan(load_catalog(), Saver(amount=77 * MILLION, months=6, assume="all"), TODAY)
    assert there.decode().strip() == here.model_dump_json()


def test_every_public_name_resolves():
    assert [getattr(savings, name).__name__ for name in savings.__all__] == savings.__all__


@pytest.mark.parametrize("seed", range(6))
def test_dropping_beaten_products_loses_nothing(seed, monkeypatch):
    _, saver, today = random_case(seed)
    drawn = [product for other in range(4) for product in random_case(100 * other + seed)[0].products]
    catalog = catalog_of(*(product.model_copy(update={"id": f"p{n}"}) for n, product in enumerate(drawn)))
    pruned = build_plans(catalog, saver, today, time_limit=60)
    monkeypatch.setattr(
        tree, "contenders", lambda problem: sorted(problem.offers, key=lambda o: not o.new_at)
    )
    planner._slot.cache_clear()
    whole = build_plans(catalog, saver, today, time_limit=60)
    assert [each.net for each in pruned] == pytest.approx([each.net for each in whole], rel=0.001)
