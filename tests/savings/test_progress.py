from datetime import date

import icalendar
import pytest

from tests.savings.dated_oracle import follow
from tests.savings.plan_oracle import MILLION, account, catalog_of
from triage.errors import InvalidInput
from triage.savings import Saver, plan
from triage.savings.edits import apply
from triage.savings.ical import Event, calendar_file
from triage.savings.progress import due, pin, resume

TODAY, LATER = date(2026, 12, 28), date(2027, 2, 3)
CATALOG = catalog_of(account("first", [(20 * MILLION, 4), (None, 1)]), account("second", 3))


def pinned_for(**fields):
    saver = Saver(**{"amount": 30 * MILLION, "months": 6, **fields})
    advice = plan(CATALOG, saver, TODAY)
    return saver, pin(advice, advice.starred)


def resumed(saver, pinned, today, done):
    request, refused = apply(saver, resume(saver, pinned, today, done), CATALOG, today)
    assert not refused
    return request.saver()


def test_a_returning_saver_is_told_what_is_due():
    _, pinned = pinned_for()
    assert due(pinned, TODAY) == ((), pinned.steps[:1], pinned.steps[1:])
    assert due(pinned, LATER, done=1) == (pinned.steps[1:], (), ())


def test_a_returning_saver_is_planned_from_what_is_done_to_the_same_end():
    saver, pinned = pinned_for()
    now = resumed(saver, pinned, LATER, done=1)
    advice = plan(CATALOG, now, LATER)
    follow(CATALOG, now, LATER, advice, advice.starred)
    assert (advice.ends_on, now.all_at_once) == (date(2027, 6, 28), False)
    assert [(each.product_id, each.opened_on, each.limited) for each in now.held] == [("first", TODAY, True)]
    assert [(step.on, step.target) for step in advice.starred.steps] == [(LATER, "second")]


def test_with_every_step_done_nothing_is_left_to_do():
    saver, pinned = pinned_for(max_accounts=2, all_at_once=True, answers={"limit_lift": "yes"})
    now = resumed(saver, pinned, LATER, done=len(pinned.steps))
    assert plan(CATALOG, now, LATER).starred.steps == ()
    assert not any(each.limited for each in now.held)


def test_past_flows_join_the_amount_and_monthly_ones_keep_their_day():
    flows = [
        {"on": "2026-12-31", "amount": MILLION, "monthly": True},
        {"on": "2027-01-20", "amount": -5 * MILLION},
    ]
    now = resumed(*pinned_for(flows=flows), LATER, done=0)
    assert now.amount == 27 * MILLION
    assert [(str(flow.on), flow.monthly) for flow in now.flows] == [
        ("2027-02-28", False),
        ("2027-03-31", True),
    ]


def test_a_plan_that_has_ended_is_not_resumed():
    with pytest.raises(InvalidInput, match="ended on 2027-06-28"):
        resume(*pinned_for(), date(2027, 6, 28), 0)


def test_the_calendar_has_an_all_day_event_for_each_step_and_hides_its_key():
    events = [Event(TODAY, "통장 열기; 3,000만원\nEND:VEVENT" * 5), Event(LATER, "이체", "메모")]
    file = calendar_file(events, name="플랜", key="secret", today=TODAY)
    read = icalendar.Calendar.from_ical(file).walk("VEVENT")
    assert [(each["dtstart"].dt, each["summary"]) for each in read] == [event[:2] for event in events]
    assert len({each["uid"] for each in read}) == 2
    assert b"secret" not in file
