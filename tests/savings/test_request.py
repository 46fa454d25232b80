from datetime import date

import pytest

from triage.errors import InvalidInput
from triage.savings import Saver, load_catalog, screen
from triage.savings.edits import Edit, apply, record, setting, undo
from triage.savings.request import PREFERENCES, Request

CATALOG, TODAY = load_catalog(), date(2026, 12, 25)
BOX = {"product_id": "kakao-safe-box", "amount": 4_000_000}


def edited(request, edits):
    request, refused = apply(request, edits, CATALOG, TODAY)
    assert not refused
    return request


@pytest.mark.parametrize(
    ("fields", "code", "named"),
    [
        ({"starts_on": "2026-12-24"}, "starts_on_in_past", "starts_on"),
        ({"months": None, "ends_on": "2026-12-01"}, "ends_on_in_past", "ends_on"),
        ({"months": None, "ends_on": "2026-12-25"}, "ends_on_too_early", "ends_on"),
        ({"months": None, "ends_on": "9999-12-31"}, "ends_on_too_late", "120 months"),
        ({"ends_on": "2027-03-15"}, "two_periods", "months and ends_on"),
        ({"flows": [{"on": "2026-12-01", "amount": 1}]}, "flow_in_past", "2026-12-01"),
        ({"flows": [{"on": "2028-01-01", "amount": 1}]}, "flow_after_end", "2028-01-01"),
        (
            {"flows": [{"on": "2027-01-10", "amount": -2_000_000, "monthly": True}]},
            "outflow_too_large",
            "2027-06-10",
        ),
        ({"flows": [{"on": "2027-01-10", "amount": 1}] * 25}, "too_many_flows", "24"),
        (
            {
                "months": 120,
                "flows": [{"on": f"2027-01-1{n}", "amount": 1, "monthly": True} for n in range(2)],
            },
            "too_many_flows",
            "130",
        ),
        ({"held": [BOX, {"rate": 2, "amount": 7_000_000}]}, "held_above_amount", "11,000,000"),
        ({"held": [BOX, BOX]}, "held_twice", "twice"),
        ({"held": [BOX | {"rate": 2}]}, "held_needs_product_or_rate", "product_id"),
        ({"held": [BOX | {"product_id": "nope"}]}, "unknown_product", "nope"),
        ({"held": [BOX | {"opened_on": "2027-01-01"}]}, "opened_on_in_future", "opened_on"),
        ({"on_call": 11_000_000}, "on_call_above_amount", "on_call"),
        ({"amount": 0}, "amount_too_small", "amount"),
    ],
)
def test_a_request_that_does_not_add_up_is_refused_with_its_cause(fields, code, named):
    with pytest.raises(InvalidInput, match=named) as refusal:
        screen(CATALOG, Saver(**{"amount": 10_000_000, "months": 6, **fields}), TODAY)
    assert refusal.value.code == code


def test_a_last_day_is_a_deadline_unless_the_saver_says_otherwise():
    assert Saver(amount=1, ends_on="2027-03-15").all_at_once is True
    assert Saver(amount=1, ends_on="2027-03-15", all_at_once=False).all_at_once is False
    assert Saver(amount=1, months=3).all_at_once is False


def test_a_period_that_ends_before_the_next_business_day_starts_today():
    assert screen(CATALOG, Saver(amount=1, ends_on="2026-12-27"), TODAY).start == TODAY


def test_months_and_a_last_day_replace_each_other():
    dated = edited(Request(amount=1_000_000, months=6), setting(ends_on="2027-03-15"))
    assert (dated.months, dated.saver().ends_on) == (2, date(2027, 3, 15))
    assert edited(dated, setting(ends_on="2027-01-04")).months is None
    assert edited(dated, setting(months=9)).ends_on is None
    assert edited(dated, setting(ends_on=None)).missing == ("months",)


def test_held_accounts_add_up_to_an_amount_that_was_not_stated():
    request = edited(Request(), setting(held=[BOX, {"rate": 2, "amount": 1_000_000}]))
    assert (request.amount, request.missing) == (5_000_000, ("months",))


def test_an_emergency_fund_stays_on_call_when_its_amount_changes():
    fund = edited(
        edited(Request(), setting(amount=10_000_000, months=12, on_call=10_000_000)),
        setting(amount=5_000_000),
    )
    assert (fund.months, fund.on_call) == (12, 5_000_000)


def test_one_bad_edit_does_not_lose_the_others_whatever_their_order():
    edits = setting(held=[BOX], max_accounts=44, amount=5_000_000)
    request, refused = apply(Request(amount=1_000_000, months=6), edits, CATALOG, TODAY)
    assert (request.amount, len(request.held), request.max_accounts) == (5_000_000, 1, 3)
    assert [(edit.field, error.code) for edit, error in refused] == [
        ("max_accounts", "max_accounts_too_large")
    ]


@pytest.mark.parametrize("values", [{"colour": 1}, {"amount": "much"}, {"amount": True}, {"flows": [{}]}])
def test_an_edit_of_the_wrong_type_names_its_field(values):
    with pytest.raises(InvalidInput, match=next(iter(values))):
        setting(**values)


def test_an_edit_survives_being_stored():
    [edit] = setting(held=[{"rate": "2.35", "amount": 1, "opened_on": "2026-11-26"}])
    assert Edit.model_validate_json(edit.model_dump_json()) == edit


def test_undo_takes_back_changes_and_answers_in_order():
    requests, stack = [Request()], []
    for edits in (
        setting(amount=5_000_000, months=6),
        setting(answers={"salary": "yes"}),
        setting(held=[BOX]),
    ):
        requests.append(edited(requests[-1], edits))
        stack = record(record(stack, *requests[-2:]), requests[-1], requests[-1])
    request = requests.pop()
    while requests:
        request, stack = undo(request, stack)
        assert request == requests.pop()
    assert undo(request, stack) == (request, [])


def test_no_sum_of_money_and_no_answer_may_be_remembered():
    assert "savings_banks" in PREFERENCES
    assert not {"amount", "flows", "held", "existing", "on_call", "answers"} & set(PREFERENCES)
