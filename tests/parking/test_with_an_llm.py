import pytest

from triage import Call, HandOff, Say
from triage.desks.parking.rehearsal import script
from triage.testing.loopback import Refusal

RAMBLING = "음 저희 집 강아지가 그러는데 쌈짓돈을 어디 좀 묻어 두래요"


async def test_an_llm_taking_every_step_reaches_the_same_plans(visit, provider):
    provider.script = script
    by_routine = await (await visit()).consult()
    by_llm = await (await visit(provider=provider, shortcuts=False)).consult()
    assert by_llm[-1].data == by_routine[-1].data
    assert [reply.handoffs for reply in by_llm] == [reply.handoffs for reply in by_routine]
    turn_two = provider.requests[by_llm[0].usage.model_requests].body
    assert turn_two["previous_response_id"] == by_llm[0].previous_response_id
    assert turn_two["input"] == [{"role": "user", "content": "네"}]
    assert not provider.rejected


async def test_plain_words_and_buttons_need_no_llm(visit, provider):
    replies = await (await visit(provider=provider)).consult("3천만원 6개월 넣을 파킹통장 추천해줘")
    assert (replies[-1].agent, provider.requests) == ("formatter", [])


async def test_a_free_form_message_takes_two_requests_and_then_routines_resume(visit, provider):
    changes = {"amount": 7_000_000, "months": 4}
    provider.queue = [HandOff("eligibility"), Call("update_request", {"changes": changes})]
    reply = await (await visit(provider=provider)).say(RAMBLING)
    assert (reply.usage.model_requests, reply.state["amount"], reply.agent) == (2, 7_000_000, "question")


async def test_an_llms_own_words_are_labelled(visit, provider):
    provider.queue = [Say("얼마를 맡기실 건가요?")]
    reply = await (await visit(provider=provider)).say(RAMBLING)
    assert reply.ai_generated and "AI" in reply.answer


@pytest.mark.parametrize("failure", [Say("이 통장은 연 9.9%를 드려요."), Refusal(429, "insufficient_quota")])
async def test_the_saver_gets_the_code_written_answer_when_the_llm_fails(visit, provider, failure):
    provider.queue = [failure]
    reply = await (await visit(provider=provider, shortcuts=False)).say("3천만원 6개월")
    assert reply.question and "9.9" not in reply.answer


async def test_an_llm_cannot_pass_off_an_invented_rate_as_the_savers(visit, provider):
    call = Call("update_request", {"changes": {"current_rate": 9.9}})
    provider.queue = [HandOff("eligibility"), call, Say("지금 금리는 얼마인가요?")]
    reply = await (await visit(provider=provider)).say(RAMBLING)
    assert reply.state["current_rate"] == 0.1 and "9.9" not in reply.answer


async def test_a_second_request_in_the_message_is_not_dropped_when_routines_resume(visit, provider):
    provider.queue = [HandOff("eligibility"), Call("update_request", {"changes": {"amount": 7_000_000}})]
    saver = await visit(provider=provider, contact="the help desk")
    assert "the help desk" in (await saver.say(f"{RAMBLING}. 상담원 연결해 주세요")).answer


async def test_a_question_asked_beside_a_change_is_worked_out_again(visit, provider):
    saver = await visit(provider=provider)
    await saver.say("5천만원 1년")
    provider.queue = [[Call("next_question"), Call("update_request", {"changes": {"amount": 2_000_000}})]]
    expected = await (await visit()).say("200만원 1년")
    assert (await saver.say(RAMBLING)).answer.split("\n\n")[1:] == expected.answer.split("\n\n")[1:]


async def test_a_degraded_turn_admits_that_it_did_not_understand(visit, provider):
    provider.queue = [Refusal(429, "insufficient_quota")]
    saver = await visit(provider=provider)
    await saver.say("뷁쉛꿻")
    assert (await saver.turns())[-1]["flags"] == ["degraded", "not_understood"]


async def test_an_infinite_rate_from_the_llm_changes_nothing(visit, provider):
    call = Call("update_request", {"changes": {"current_rate": float("inf")}})
    provider.queue = [HandOff("eligibility"), call]
    assert (await (await visit(provider=provider)).say(RAMBLING)).state["current_rate"] == 0.1


async def test_the_open_question_is_put_again_after_an_llms_aside(visit, provider):
    saver = await visit(provider=provider)
    asked = (await saver.say("3천만원 6개월")).question
    provider.queue = [Say("귀엽네요! 예금자보호도 설명해 드릴까요?")]
    answer = (await saver.say("그런데 우리 강아지가 있잖아")).answer
    assert answer.index(asked.text) > answer.index("드릴까요?")


async def test_an_llm_cannot_answer_a_question_that_the_saver_never_saw(visit, provider):
    provider.script = script
    saver = await visit(provider=provider, shortcuts=False)
    asked = (await saver.say("3천만원 6개월")).question
    provider.queue = [
        *[Call("record_reply", {"replies": ["yes"]}), Call("next_question")] * 2,
        Say("다음이에요."),
    ]
    assert (await saver.say("네")).state["answers"] == {asked.id: "yes"}
