"""Typed changes, and the view that a page draws."""

import pytest

from triage.errors import InvalidInput


async def test_a_set_is_applied_and_its_message_is_not_read(saver):
    reply = await saver.say("1억 10년", set={"amount": 5_000_000, "ends_on": "2027-03-15"})
    assert (reply.state["amount"], reply.state["ends_on"], reply.state["months"]) == (
        5_000_000,
        "2027-03-15",
        2,
    )


async def test_months_and_a_last_day_replace_each_other(saver):
    await saver.set(ends_on="2027-03-15")
    state = (await saver.set(months=6)).state
    assert (state["months"], state["ends_on"]) == (6, None)
    assert (await saver.set(months=6, ends_on="2027-02-01")).state["months"] == 1


async def test_answers_are_merged_and_null_takes_one_back(advised):
    reply = await advised.set(answers={"salary": "no", "limit_lift": None})
    assert list(reply.state["answers"]) == ["marketing_consent", "first_customer:HB저축은행", "salary"]
    latest = reply.view["editor"]["answers"][-1]
    assert (latest["fact"], latest["label"], latest["answer"]) == ("salary", "급여 이체", "no")
    assert latest["question"].startswith("급여를 새 통장으로")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"ends_on": "2026-01-01"}, "지난 날.*ends_on_in_past"),
        ({"flows": [{"on": "2027-02-01", "amount": -40_000_000}]}, "outflow_too_large"),
        ({"held": [{"product_id": "toss-account", "amount": 40_000_000}]}, "held_above_amount"),
        ({"amount": "many"}, "amount"),
        ({"colour": "red"}, "colour"),
        ({"colour": None}, "colour"),
        ({"progress": {}}, "progress"),
        ({"output_format": "poem"}, "output_format"),
        ({"done": 99}, "done"),
        ({"plan": "best"}, "plan"),
        ({"note": "weather"}, "note"),
        ({"undo": "yes"}, "undo"),
    ],
)
async def test_a_bad_value_is_refused_by_its_cause_and_nothing_changes(advised, values, cause):
    extra = {} if "done" in values else {"max_accounts": 2}
    with pytest.raises(InvalidInput, match=cause):
        await advised.set(**values, **extra)
    assert (await advised.engine.session(advised.session_id))["state"] == advised.last.state


async def test_sending_the_whole_form_unchanged_leaves_nothing_to_undo(saver):
    first = await saver.plan(ends_on="2027-03-15", held=[{"product_id": "toss-account", "amount": 1_000}])
    again = await saver.set(**{name: value for name, value in first.state.items() if name != "progress"})
    assert again.state["progress"]["undo"] == first.state["progress"]["undo"]
    assert again.view["editor"]["revision"] == first.view["editor"]["revision"]


async def test_steps_of_another_plan_can_be_marked_done_at_once(advised):
    first = advised.plans["plans"][0]["steps"][0]
    reply = await advised.set(plan="single", done=1)
    assert [(each["product_id"], each["amount"]) for each in reply.state["held"]] == [
        (first["target"], first["amount"])
    ]
    assert "① 한 통장" not in reply.view["lead"]


async def test_a_note_can_be_asked_for_by_its_topic(advised):
    reply = await advised.set(note="cma_protection")
    assert reply.answer.startswith("대부분 안 돼요") and reply.data is None


async def test_the_view_splits_the_answer_around_the_plans(advised):
    reply = await advised.set(amount=40_000_000)
    view = reply.view
    assert view["lead"] == "이렇게 반영했어요: 금액 4,000만원."
    starred = view["plans"][view["recommended"]]
    assert starred["net"] == f"{reply.data['starred']['net']:,}원"
    assert view["next_step"] == f"{starred['steps'][0]['on']} {starred['steps'][0]['text']}"
