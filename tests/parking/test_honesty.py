"""What the desk does with a reading: it takes nothing that wasn't said, and drops nothing in silence."""

from decimal import Decimal
from typing import get_args

import pytest

from triage.desks.parking.notes import notes
from triage.desks.parking.reader import Ask, Reading, Unused
from triage.desks.parking.reader.labels import Intent, Topic

REQUEST = {"amount": 30_000_000, "months": 6}


@pytest.mark.parametrize("why", ["loan", "aside"])
async def test_no_plan_is_starred_until_the_saver_has_seen_what_was_left_out(saver, reads, why):
    reads(Reading(changes=REQUEST, ask=Ask("skip_questions"), unused=(Unused("마통 5.2%", why),)))
    reply = await saver.say("…")
    assert (reply.unused, reply.data) == (["마통 5.2%"], None)
    assert "마통 5.2%" in reply.answer and "★" not in reply.answer
    assert (await saver.say(reply.suggestions[0])).data["amount"] == 30_000_000


async def test_a_passing_remark_is_quoted_but_holds_nothing_up(saver, reads):
    await saver.set(**REQUEST)
    reads(Reading(ask=Ask("skip_questions"), unused=(Unused("3년", "aside"),)))
    reply = await saver.say("…")
    assert reply.data and reply.unused == ["3년"] and "‘3년’" in reply.answer


async def test_an_unlisted_product_is_said_not_to_be_listed(saver, reads):
    reads(Reading(ask=Ask("product"), unused=(Unused("모니모 KB", "unlisted"),)))
    answer = (await saver.say("…")).answer
    assert "‘모니모 KB’ 상품은 제 목록에 없어서" in answer and "%" not in answer


async def test_likely_readings_change_nothing_until_one_is_chosen(advised, reads):
    likely = (Reading(changes={"savings_banks": False}), Reading(ask=Ask("restart")))
    reads(Reading(alternatives=likely))
    reply = await advised.say("…")
    assert (reply.state["savings_banks"], reply.state["amount"]) == (True, 30_000_000)
    assert reply.suggestions == ["이렇게 바꿔줘: 저축은행 제외", "처음부터 다시 할게요"]
    assert not (await advised.say(reply.suggestions[0])).state["savings_banks"]


async def test_starting_over_can_be_undone(advised):
    before = advised.last.state
    fresh = await advised.set(restart=True)
    assert (fresh.state["amount"], fresh.state["answers"]) == (None, {})
    assert (await advised.say(fresh.suggestions[0])).state | {"progress": 0} == before | {"progress": 0}


async def test_undo_takes_back_the_latest_change_whether_answer_or_not(saver):
    first = (await saver.set(**REQUEST)).question
    await saver.say("네")
    await saver.set(savings_banks=False)
    state = (await saver.set(undo=True)).state
    assert (state["savings_banks"], state["answers"]) == (True, {first.id: "yes"})
    reply = await saver.set(undo=True)
    assert (reply.state["answers"], reply.question) == ({}, first)


async def test_a_yes_answers_nothing_when_no_question_was_put(advised):
    answers = advised.last.state["answers"]
    assert (await advised.say("네")).state["answers"] == answers


@pytest.mark.parametrize(
    ("message", "answers"), [("그러니까 예금이 낫냐고요", []), ("아니요, 예금은요?", ["no"])]
)
async def test_a_question_answers_ours_only_if_it_opens_with_a_yes_or_no(saver, reads, message, answers):
    await saver.set(**REQUEST)
    reads(Reading(answer="no", ask=Ask("against", rival="deposit")))
    assert list((await saver.say(message)).state["answers"].values()) == answers


async def test_a_what_if_can_be_adopted_in_the_next_message_only(advised, reads):
    supposing = Reading(changes={"savings_banks": False}, supposing=True)
    reads(supposing)
    assert (await advised.say("…")).state["savings_banks"]
    await advised.set(show="steps")
    reads(Reading(ask=Ask("adopt")))
    assert (await advised.say("그렇게 해줘")).state["savings_banks"]
    reads(supposing)
    await advised.say("…")
    assert not (await advised.say("그렇게 해줘")).state["savings_banks"]


async def test_forgetting_one_preference_keeps_the_others(saver, reads):
    values = {"savings_banks": False, "max_accounts": 2}
    saver.memory_id = (await saver.engine.create_memory("parking", values))["memory_id"]
    reads(Reading(changes={"savings_banks": False}, ask=Ask("forget")))
    assert (await saver.say("…")).state["savings_banks"]
    assert (await saver.engine.memory(saver.memory_id))["values"] == {"max_accounts": 2}


async def test_an_age_uses_up_no_questions_that_plans_do_not_need(saver, reads):
    reads(Reading(changes={"answers": {"age_max:18": "no", "age_max:39": "no", "age_min:55": "yes"}}))
    assert (await saver.say("…")).state["answers"] == {"age_max:39": "no"}


async def test_a_minor_is_told_that_plans_are_for_adults_and_again_with_the_plans(saver, reads):
    reads(Reading(changes=REQUEST, minor=True))
    assert "성인 기준" in (await saver.say("…")).answer
    assert "성인 기준" in (await saver.set(skip_questions=True)).answer


async def test_a_couple_is_planned_by_halves(saver):
    reply = await saver.plan(amount=300_000_000, months=6, circumstances=["couple"])
    assert (reply.state["amount"], reply.data["amount"]) == (300_000_000, 150_000_000)
    assert "배우자" in reply.view["reasons"][-1] and "합계" in reply.view["reasons"][-1]
    assert (await saver.say("한 사람 명의로 짜줘")).data["amount"] == 300_000_000


async def test_a_loan_asked_about_early_is_set_against_the_plan_when_it_comes(saver, reads):
    reads(Reading(changes={"amount": 10_000_000}, ask=Ask("against", rival="loan", rate=Decimal("5.2"))))
    assert "이자 520,000원을 아끼고" in (await saver.say("…")).answer
    assert "갚는 쪽이" in (await saver.set(months=6, skip_questions=True)).answer


async def test_a_ranking_needs_no_interview_and_names_its_example_amount(saver, reads):
    reads(Reading(ask=Ask("ranking", count=3, savings_banks=False)))
    reply = await saver.say("…")
    assert (reply.question, reply.data, reply.state["amount"]) == (None, None, None)
    assert "1,000만원" in reply.answer and "예시" in reply.answer
    assert "\n3. " in reply.answer and "\n4. " not in reply.answer
    assert reply.view["ranking"]["query"] == {"savings_banks": False, "limit": 3}


@pytest.mark.parametrize("language", ["ko", "en"])
def test_every_topic_that_the_reader_knows_has_a_note(language):
    assert set(get_args(Topic)) - {"other"} <= notes(language).keys()


@pytest.mark.parametrize(("values", "language"), [({}, "ko"), (REQUEST, "en")])
async def test_every_intent_gets_an_answer_at_any_stage(visit, reads, values, language):
    saver = await visit()
    for intent in get_args(Intent):
        await saver.set(skip_questions=True, output_format=None, **values)
        reads(Reading(ask=Ask(intent, topic="protection")))
        reply = await saver.say("…", answer_in=language)
        assert reply.answer and "Error" not in reply.answer, intent
        assert not {"step_limit", "tool_error"} & set((await saver.turns())[-1]["flags"]), intent


async def test_undoing_what_was_only_priced_changes_nothing(visit):
    saver = await visit()
    await saver.plan(months=12)
    await saver.say("1금융권만 하면 얼마 손해예요?")
    assert (await saver.say("방금 바꾼 것 취소해줘")).state["amount"] == 30_000_000


async def test_a_rival_is_weighed_against_the_fallen_rates_when_both_are_named(visit):
    saver = await visit()
    await saver.plan(months=6)
    before = (await saver.say("3.3% 정기예금이랑 비교해줘")).answer
    after = (await saver.say("금리 0.5%p 내리면 3.3% 정기예금이랑 비교해서 어느게 나아?")).answer
    assert ("파킹통장이" in before, "파킹통장이" in after, saver.last.unused) == (True, False, [])


async def test_a_supposed_sum_gets_plans_of_its_own(visit):
    saver = await visit()
    await saver.plan(months=12)
    assert (await saver.say("5천만원이면 어떻게 돼요?")).data["amount"] == 50_000_000


async def test_a_calculation_keeps_the_rate_of_the_last(visit):
    saver = await visit()
    await saver.say("3천만원 연 2.8%면 하루 이자 얼마예요")
    assert "2.8%" in (await saver.say("한 달에 세후 30만원 받으려면 얼마 넣어야 돼요?")).answer


async def test_a_period_inside_a_general_question_does_not_replace_the_plans(visit):
    saver = await visit()
    await saver.plan(months=6)
    reply = await saver.say("남은 돈은 한 달 동안 예금자보호 안 되는 거 아닌가요?")
    assert (reply.state["months"], "1억원" in reply.answer) == (6, True)


async def test_a_monthly_saver_who_wants_no_more_questions_starts_with_nothing(visit):
    saver = await visit()
    await saver.set(months=12, flows=[{"on": "2027-01-25", "amount": 800_000, "monthly": True}])
    reply = await saver.say("그냥 추천해줘")
    assert (reply.state["amount"], reply.data is not None) == (0, True)
