from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.savings import rates
from triage.savings.catalog import Product

OPENED = date(2027, 1, 31)


def product(*bonuses, tiers=((None, 1),), **terms):
    tiers = [{"up_to": up_to, "rate": rate} for up_to, rate in tiers]
    return Product(
        id="p", bank="b", name="n", source="s", as_of=OPENED, tiers=tiers, bonuses=bonuses, **terms
    )


def rate(account, balance=100, facts=(), day=OPENED):
    return rates.blended_rate(rates.schedule(account, set(facts), OPENED, day), balance)


@pytest.mark.parametrize(
    ("tiering", "tiers", "at_bound", "above"),
    [
        ("marginal", [(100, 4), (None, 2)], 4, 3),
        ("whole", [(100, 4), (None, 2)], 4, 2),
        ("unstated", [(100, 4), (None, 2)], 4, 2),
        ("whole", [(100, 2), (None, 4)], 2, 4),
        ("unstated", [(100, 2), (None, 4)], 2, 3),
    ],
)
def test_tiers_apply_as_stated_with_inclusive_bounds(tiering, tiers, at_bound, above):
    account = product(tiers=tiers, tiering=tiering)
    assert (rate(account, 100), rate(account, 200)) == (at_bound, above)


@given(st.lists(st.integers(0, 5), min_size=4, max_size=4), st.integers(1, 80))
def test_unstated_tiers_pay_the_lower_reading_at_every_balance(percents, balance):
    tiers = list(zip([10, 25, 60, None], percents, strict=True))
    paid = [rate(product(tiers=tiers, tiering=kind), balance) for kind in ("unstated", "marginal", "whole")]
    assert paid[0] == min(paid[1:])


@pytest.mark.parametrize(
    ("bonus", "expected"),
    [
        ({}, [3, 3, 3]),
        ({"up_to": 100}, [3, 2, 1.5]),
        ({"over": 100, "up_to": 200}, [1, 2, 1.5]),
        ({"max_balance": 200}, [3, 3, 1]),
        ({"min_balance": 200}, [1, 3, 3]),
    ],
)
def test_a_bonus_covers_its_slice_while_the_balance_is_within_its_limits(bonus, expected):
    account = product({"rate": 2, **bonus})
    assert [rate(account, balance) for balance in (100, 200, 400)] == expected


def test_a_bonus_needs_its_prerequisite_and_enough_of_its_choices():
    account = product(
        {"rate": 2, "needs": ["salary"], "any_of": ["card", "autopay", "pay_app"], "at_least": 2}
    )
    assert rate(account, facts=["salary", "card", "pay_app"]) == 3
    assert rate(account, facts=["salary", "card"]) == 1
    assert rate(account, facts=["card", "autopay", "pay_app"]) == 1


def test_bonuses_add_up_unless_grouped_or_capped():
    assert rate(product({"rate": 2}, {"rate": 2})) == 5
    assert rate(product({"rate": 2, "group": "g"}, {"rate": 3, "group": "g"}, {"rate": 1})) == 5
    assert rate(product({"rate": 2}, {"rate": 3}, bonus_cap="3.5")) == Decimal("4.5")


@pytest.mark.parametrize(
    ("bonus", "first", "changes"),
    [
        ({"months": 1}, 3, [date(2027, 2, 28)]),
        ({"until": date(2027, 3, 10)}, 3, [date(2027, 3, 11)]),
        ({"until": date.max}, 3, []),
        ({"from_next_month": True, "months": 3}, 1, [date(2027, 2, 1), date(2027, 4, 30)]),
        ({"after_months": 6}, 1, [date(2027, 7, 31)]),
        ({"open_by": OPENED, "months": 2}, 3, [date(2027, 3, 31)]),
        ({"open_by": date(2027, 1, 30), "months": 2}, 1, []),
        ({"open_from": date(2027, 2, 1)}, 1, []),
        ({"until": date(2027, 1, 30)}, 1, []),
        ({"needs": ["card"], "months": 2}, 1, []),
    ],
)
def test_a_bonus_is_paid_only_in_its_time(bonus, first, changes):
    account = product({"rate": 2, **bonus})
    assert rate(account) == first
    assert list(rates.change_days(account, set(), OPENED)) == changes
    for day in changes:
        assert {rate(account, day=day), rate(account, day=day - timedelta(1))} == {1, 3}


def test_terms_that_pay_the_same_give_the_same_schedule():
    with_bonus = rates.schedule(product({"rate": 2, "up_to": 100}), set(), OPENED, OPENED)
    with_tiers = rates.schedule_with(product(tiers=[(50, 3), (100, 3), (None, 1)]))
    assert {with_bonus} == {with_tiers}
    assert rates.schedule_with(product(tiers=[(50, 3), (None, 3)], tiering="whole")) == rates.flat(Decimal(3))
