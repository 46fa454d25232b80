"""The log holds what was shown, and what a provider is sent comes from it."""

from dataclasses import replace

import pytest

from tests.engine.desks import notes_desk
from triage import Call, Desk, HandOff, Say
from triage.engine.models.items import text_of


def finishing(finish):
    class Finishing(Desk):
        def finish(self, turn, answer):
            return finish(answer)

    return Finishing(**vars(notes_desk()))


def said(seen):
    return [text_of(item) for item in seen.history if item.get("role") == "assistant"]


async def test_a_draft_that_was_rewritten_leaves_the_history(serve, provider):
    user = await serve(finishing(lambda answer: "Rewritten."))
    for text in ("first", "second"):
        await user.say(text)
    assert said(provider.requests[-1]) == ["Rewritten."]


async def test_an_answer_that_was_added_to_keeps_the_chain(serve, provider):
    user = await serve(finishing(lambda answer: f"{answer} (A notice.)"))
    provider.queue = [[Say("First this."), HandOff("clerk")], Say("Then that.")]
    first = await user.say("first")
    await user.say("second")
    assert first["answer"] == "First this.\n\nThen that. (A notice.)" == said(provider.requests[-1])[-1]
    assert provider.requests[-1].body["previous_response_id"] == first["previous_response_id"]
    provider.chains.clear()
    await user.say("third")
    assert said(provider.requests[-1]) == [first["answer"], "OK. (A notice.)"]


async def test_text_beside_a_call_is_shown_before_a_routines_answer(serve, provider):
    user = await serve(notes_desk())
    provider.queue = [HandOff("clerk"), [Say("Eggs can wait."), Call("note", {"text": "milk"})]]
    reply = await user.say("milk, and what about eggs?")
    assert (reply["answer"], reply["ai_generated"]) == ("Eggs can wait.\n\n1 noted", True)


async def test_shortening_the_history_erases_nothing_from_the_log(serve, provider):
    user = await serve(notes_desk(), context_tokens=1000)
    for n in range(12):
        await user.say(f"message {n} " + "x" * 300)
    sent = provider.requests[-1].user_messages
    assert (sent[0][:10], sent[-1][:10], len(sent) < 12) == ("message 0 ", "message 11", True)
    log = (await user.engine.session(user.session_id))["log"]
    assert [(each["n"], each["role"]) for each in log] == list(enumerate(["user", "assistant"] * 12, 1))
    assert log[-1]["author"] == "front_desk"


async def test_one_bad_sentence_does_not_cost_the_report(serve, provider):
    provider.script = lambda seen: Say("Sales rose. The margin is 9.9%. Keep going.")
    user = await serve(notes_desk())
    reply = await user.say("report")
    assert reply["answer"].startswith("Sales rose. Keep going.\n\n(I left out")
    assert (reply["usage"]["model_requests"], "9.9" in str(user.deltas)) == (2, False)


async def test_a_desks_objection_goes_back_to_the_llm(serve, provider):
    class Choosy(Desk):
        def objection(self, turn, sentence, earlier):
            return "Say no colours." if "blue" in sentence else None

    provider.queue = [Say("Well. It is blue. Yes."), Say("It is nice.")]
    user = await serve(Choosy(**vars(notes_desk())))
    assert ((await user.say("how is it?"))["answer"], "blue" in str(user.deltas)) == ("It is nice.", False)
    assert "Say no colours." in provider.requests[-1].history[-1]["content"]


async def test_a_promised_transfer_is_asked_for_once(serve, provider):
    provider.queue = [Say("정형외과로 연결해 드릴게요."), HandOff("clerk")]
    reply = await (await serve(notes_desk())).say("무릎이 아파요")
    assert (reply["answer"], reply["agent"]) == ("OK.", "clerk")


async def test_an_offer_to_transfer_is_no_promise(serve, provider):
    provider.queue = [Say("Would it help if I'm transferring you to the clerk?")]
    assert (await (await serve(notes_desk())).say("hello"))["usage"]["model_requests"] == 1


async def test_of_two_handoffs_the_urgent_one_wins(serve, provider):
    desk = notes_desk()
    desk.agents = [replace(agent, urgent=agent.key == "시인") for agent in desk.agents]
    provider.queue = [[HandOff("clerk"), HandOff("시인")]]
    assert ((await (await serve(desk)).say("both"))["agent"], provider.rejected) == ("시인", [])


@pytest.mark.parametrize(("fields", "status"), [({"set": {"a": 1}}, 400), ({"question_id": "q"}, 409)])
async def test_what_the_session_cannot_take_changes_nothing(serve, fields, status):
    user = await serve(notes_desk())
    await user.say("first")
    assert (await user.post("second", **fields)).status_code == status
    assert (await user.engine.session(user.session_id))["message_count"] == 2
