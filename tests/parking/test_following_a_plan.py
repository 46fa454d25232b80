"""Deadlines, held accounts, and coming back to a plan."""

import json
from pathlib import Path

import httpx2
import icalendar
import pytest

from service.app import create_app
from triage.desks.parking.reader import Ask, Reading
from triage.engine.sessions import store

FIRST_RELEASE = json.loads(Path(__file__).with_name("first_release.json").read_text(encoding="utf-8"))


async def test_money_with_a_deadline_is_first_asked_about_the_limit(saver):
    reply = await saver.set(amount=230_000_000, ends_on="2027-03-15")
    assert reply.question.id == "limit_lift" and "늘어요" in reply.answer


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ({"months": 3}, "아니요"),
        ({"ends_on": "2027-03-15", "answers": {"limit_lift": "yes"}}, "미리 풀어야만"),
        ({"ends_on": "2027-03-15", "answers": {"limit_lift": "no"}}, "네,"),
    ],
)
async def test_whether_the_money_can_be_had_on_the_day_gets_a_plain_answer(saver, reads, values, verdict):
    await saver.plan(**values)
    reads(Reading(ask=Ask("can_withdraw")))
    assert verdict in (await saver.say("…")).answer[:20]


async def test_a_plan_that_needs_the_limit_lifted_says_to_lift_it_before_depositing(saver):
    reply = await saver.plan(ends_on="2027-03-15", answers={"limit_lift": "yes"})
    assert "한도를 먼저 푼 뒤" in reply.view["next_step"]
    assert (await saver.say(reply.suggestions[0])).state["answers"] == {"limit_lift": "no"}


async def test_an_emergency_fund_stays_on_call_though_its_amount_comes_later(saver, reads):
    reads(Reading(changes={"months": 12}, open_ended=True))
    assert "1년으로 잡고" in (await saver.say("…")).answer
    reads(Reading(changes={"amount": 10_000_000}))
    reply = await saver.say("…")
    assert (reply.state["on_call"], reply.question.id) == (10_000_000, "limit_lift")


async def test_a_saver_who_holds_the_best_account_is_told_to_stay(saver):
    reply = await saver.plan(
        amount=500_000, months=6, held=[{"product_id": "daol-ssamjitdon-3", "amount": 500_000}]
    )
    assert "그대로 두시는 것을 추천해요" in reply.answer and "개설" not in reply.answer
    assert reply.view["next_step"] is None


async def test_a_saver_who_comes_back_is_told_what_is_due_and_replanned_to_the_same_end(advised, later):
    first = advised.plans["starred"]["steps"][0]
    saver = await later(advised, "2027-01-15")
    reply = await saver.say("안녕하세요")
    assert (reply.question.id, reply.data) == ("steps_done", None)
    assert f"1. {first['on']}" in reply.answer
    reply = await saver.say("네")
    assert [(each["product_id"], each["opened_on"]) for each in reply.state["held"]] == [
        (first["target"], first["on"])
    ]
    assert reply.data["ends_on"] == advised.plans["ends_on"]
    assert first["target"] not in [
        s["target"] for s in reply.data["starred"]["steps"] if s["action"] == "open"
    ]


async def test_a_saver_who_did_nothing_starts_today_and_still_ends_on_the_same_day(advised, later):
    saver = await later(advised, "2027-02-15")
    await saver.say("안녕하세요")
    data = (await saver.say("아니요")).data
    assert (data["starts_on"], data["ends_on"]) == ("2027-02-15", advised.plans["ends_on"])


async def test_a_plan_whose_period_is_over_is_closed(advised, later):
    reply = await (await later(advised, "2028-02-01")).say("안녕하세요")
    assert "끝났어요" in reply.answer and reply.state["amount"] is None


async def test_days_that_pass_in_mid_interview_are_dropped_aloud(saver, later):
    flows = [{"on": "2026-12-30", "amount": 1_000_000, "monthly": True}]
    await saver.set(amount=5_000_000, months=6, starts_on="2026-12-29", flows=flows)
    reply = await (await later(saver, "2027-01-05")).say("네")
    assert (reply.state["starts_on"], reply.state["flows"][0]["on"]) == (None, "2027-01-30")
    assert "지난 날짜" in reply.answer and reply.state["answers"] == {}


async def test_the_calendar_holds_the_chosen_plans_steps(saver):
    transport = httpx2.ASGITransport(create_app(saver.engine))
    async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:
        await saver.set(amount=30_000_000)
        url = f"/api/sessions/{saver.session_id}/plan.ics"
        assert (await http.get(url)).status_code == 404
        data = (await saver.plan(months=12, answers={"limit_lift": "yes"})).data
        await saver.set(plan="split")
        response = await http.get(url)
    assert response.headers["content-type"].startswith("text/calendar")
    days = [str(event.start) for event in icalendar.Calendar.from_ical(response.content).events]
    assert days == [*(step["on"] for step in data["plans"][1]["steps"]), data["ends_on"]]


@pytest.fixture
def stored(saver):
    async def stored(name):
        session = store.Session("parking", language="ko", message_count=2, **FIRST_RELEASE[name])
        await saver.engine.database.write(lambda connection: store.save(connection, session))
        saver.session_id = session.id
        return FIRST_RELEASE[name]["state"]

    return stored


async def test_an_interview_stored_by_the_first_release_goes_on_and_can_be_undone(saver, stored):
    old = await stored("interview")
    state = (await saver.say("네")).state
    assert state["answers"] == old["answers"] | {old["progress"]["question"]["fact"]: "yes"}
    assert all(state[name] == old[name] for name in old.keys() - {"answers", "progress"})
    await saver.set(undo=True)
    assert (await saver.set(undo=True)).state["excluded_banks"] == []
    assert list((await saver.set(undo=True)).state["answers"]) == list(old["answers"])[:1]


async def test_plans_stored_by_the_first_release_keep_the_chosen_one(saver, stored):
    old = await stored("plans")
    reply = await saver.set(show="steps")
    assert "② 나눠 담기: " in reply.answer and reply.view["editor"]["chosen"] == "split"
    assert all(reply.state[name] == old[name] for name in old.keys() - {"progress"})


async def test_half_a_request_stored_by_the_first_release_is_completed(saver, stored):
    await stored("amount")
    reply = await saver.say("6개월")
    assert (reply.state["amount"], reply.state["months"], reply.agent) == (30_000_000, 6, "question")


async def test_money_that_leaves_day_by_day_is_said_to_go_where_the_plan_puts_it(visit):
    held = [{"product_id": "kbank-plus-box", "amount": 50_000_000}]
    reply = await (await visit()).plan(amount=50_000_000, ends_on="2027-08-31", held=held)
    assert "100만원씩 케이뱅크 플러스박스에 모으기" in reply.answer
    assert sum(account["stays"] for account in reply.data["starred"]["accounts"]) == 50_000_000


async def test_an_opening_that_names_no_account_is_asked_about(visit):
    saver = await visit()
    planned = (await saver.plan(months=6)).data["starred"]["steps"][0]["target"]
    asked = await saver.say("오늘 통장 하나 만들었어요")
    assert (asked.state["last_opened_on"], asked.data) == (None, None)
    [held] = (await saver.say(asked.suggestions[0])).state["held"]
    assert (held["product_id"], held["limited"]) == (planned, True)


async def test_an_opening_from_before_the_plan_is_taken_as_said(visit):
    saver = await visit()
    await saver.plan(months=6)
    reply = await saver.say("어제 통장 하나 만들었어요")
    assert reply.state["last_opened_on"] < reply.state["progress"]["pinned"]["made_on"]
    assert reply.state["held"] == []


async def test_a_deadline_that_comes_later_brings_the_limit_question_and_no_other(visit):
    saver = await visit()
    await saver.plan(months=6)
    assert (await saver.set(ends_on="2027-06-15")).question.id == "limit_lift"
    assert (await saver.say("네")).data is not None


async def test_a_deadline_met_from_a_held_account_says_to_check_its_limit(visit):
    held = [{"product_id": "kakao-safe-box", "amount": 30_000_000}]
    assert "이체 한도를 미리 확인" in (await (await visit()).plan(ends_on="2027-03-15", held=held)).answer


async def test_a_second_ranking_keeps_the_sum_of_the_first(visit):
    saver = await visit()
    await saver.say("2300만원 기준 순위 보여줘")
    assert "2,300만원" in (await saver.say("저축은행 빼고 순위")).answer
