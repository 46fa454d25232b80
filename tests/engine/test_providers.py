"""Each provider's habits, as the loopback server plays them."""

from dataclasses import replace

import pytest

from tests.engine.desks import notes_desk
from triage import Call, HandOff, Say
from triage.testing.loopback import CutOff, Refusal
from triage.testing.loopback.modes import FLAGGED

CHAT = {"model_api": "chat"}


@pytest.mark.parametrize(
    ("mode", "settings"),
    [
        ("phases", {}),
        ("ollama", {}),
        ("vllm", {}),
        ("gemini", CHAT | {"model": "gemini-3"}),
        ("deepseek", CHAT | {"model": "deepseek-reasoner"}),
        ("gemini", CHAT | {"model": "an-alias"}),
        ("mistral", CHAT),
        ("azure", {}),
        ("azure", CHAT),
        ("local", {}),
        ("local", CHAT),
        ("reused_ids", {}),
        ("empty_ids", CHAT),
        ("gateway", {}),
        ("gateway", CHAT),
    ],
)
async def test_later_turns_are_not_degraded_and_have_the_history(serve, provider, mode, settings):
    def script(seen):
        if "transfer_to_시인" in seen.tools or "transfer_to_clerk" in seen.tools:
            return HandOff("clerk")
        return Say("I recall the first." if "the first" in str(seen.history) else "I forgot.")

    provider.mode, provider.script = mode, script
    user = await serve(notes_desk(), openai_base_url=f"{provider.url}?api-version=1", **settings)
    replies = [await user.say(text) for text in ("the first", "note milk", "the third")]
    provider.queue = [HandOff("front_desk"), HandOff("clerk")]
    replies += [await user.say(text) for text in ("the fourth", "the fifth")]
    recalled = "I recall the first."
    assert [reply["answer"] for reply in replies] == [recalled, "1 noted", recalled, recalled, recalled]
    assert not any(reply["degraded"] for reply in replies)
    assert "think" not in str(user.deltas)
    assert replies[-1]["usage"]["model_requests"] == 1  # By now, what it refuses has been learned.


@pytest.mark.parametrize("model", ["gemini-3", "deepseek-reasoner"])
async def test_a_provider_gets_its_own_calls_back_whole(serve, provider, model):
    provider.mode, provider.queue = model.partition("-")[0], [HandOff("clerk")]
    await (await serve(notes_desk(), model=model, **CHAT)).say("hello")
    assert (len(provider.requests), provider.rejected) == (2, [])


async def test_a_routines_call_reaches_a_provider_that_wants_calls_signed_as_text(serve, provider):
    desk = notes_desk()
    desk.agents = [replace(agent, routine=None) if agent.key == "clerk" else agent for agent in desk.agents]
    provider.mode = "gemini"
    reply = await (await serve(desk, model="gemini-3", **CHAT)).say("note milk")
    assert (reply["answer"], reply["degraded"]) == ("OK.", False)


async def test_phases_are_given_back_when_the_chain_is_lost(serve, provider):
    provider.mode = "phases"
    user = await serve(notes_desk())
    await user.say("first")
    provider.chains.clear()
    await user.say("second")
    said = [item.get("phase") for item in provider.requests[-1].history if item.get("role") == "assistant"]
    assert said == ["commentary", "final_answer"]


async def test_reasoning_that_was_not_stored_is_left_out(serve, provider):
    provider.can_chain = False
    provider.queue = [[{"type": "reasoning", "summary": []}, HandOff("clerk")]]
    assert not (await (await serve(notes_desk())).say("first"))["degraded"]


async def test_an_overflow_in_other_words_is_shortened_too(serve, provider):
    provider.mode, provider.context_tokens = "vllm", 500
    user = await serve(notes_desk())
    assert not any([(await user.say(f"message {n} " + "x" * 200))["degraded"] for n in range(8)])


@pytest.mark.parametrize("settings", [{}, CHAT])
async def test_a_refused_message_stays_out_of_later_requests(serve, provider, settings):
    provider.mode = "azure"
    user = await serve(notes_desk(), openai_base_url=f"{provider.url}?api-version=1", **settings)
    await user.say("first")
    assert "can't help" in (await user.say(f"something {FLAGGED}"))["answer"]
    assert (await user.last_trace())["flags"] == ["refused"]
    assert (await user.say("third"))["answer"] == "OK."
    assert provider.requests[-1].user_messages == ["first", "third"]


async def test_a_flagged_message_that_a_routine_took_does_not_spoil_the_next(serve, provider):
    provider.mode = "azure"
    user = await serve(notes_desk(), openai_base_url=f"{provider.url}?api-version=1")
    for text in ("first", f"note {FLAGGED}"):
        await user.say(text)
    assert [(await user.say(text))["answer"] for text in ("third", "fourth")] == ["OK.", "OK."]


@pytest.mark.parametrize("settings", [{}, CHAT])
@pytest.mark.parametrize("reason", ["length", "content_filter"])
async def test_a_cut_off_answer_is_never_the_answer(serve, provider, settings, reason):
    provider.queue = [CutOff("First. You should tak", reason)]
    user = await serve(notes_desk(), **settings)
    assert "First" not in (await user.say("hello"))["answer"]
    assert (await user.say("again"))["answer"] == "OK."
    assert "should tak" not in str(provider.requests[-1].history)


@pytest.mark.parametrize(
    "fault", [Refusal(200, "server_error"), Refusal(429, retry_after=99, retry_after_ms=5)]
)
async def test_a_failed_response_and_a_wait_in_milliseconds_are_retried(serve, provider, fault):
    provider.queue = [fault]
    reply = await (await serve(notes_desk())).say("hello")
    assert (reply["answer"], reply["usage"]["model_requests"]) == ("OK.", 2)


@pytest.mark.parametrize("text", ["True when a<b", "Qwen writes a <think> tag first. Strip it."])
async def test_an_answer_that_only_looks_like_a_tag_stays_whole(serve, provider, text):
    provider.queue = [Say(text)]
    assert (await (await serve(notes_desk())).say("hello"))["answer"] == text


async def test_citations_are_shown_as_links(serve, provider):
    cited = {"type": "url_citation", "url": "https://news.example/a", "title": "News"}
    provider.queue = [[{"role": "assistant", "content": "It rained.", "annotations": [cited]}]]
    reply = await (await serve(notes_desk())).say("weather?")
    assert reply["answer"] == "It rained.\n\n- [News](https://news.example/a)"


async def test_instructions_and_tools_stay_the_same_while_the_state_changes(serve, provider):
    user = await serve(notes_desk(), shortcuts=False)
    provider.queue = [HandOff("clerk"), Call("note", {"text": "milk"})]
    await user.say("jot down milk")
    reply = await user.say("이제 뭐가 적혀 있나요")
    assert len({str((seen.body["instructions"], seen.body["tools"])) for seen in provider.requests[1:]}) == 1
    assert "milk" in provider.requests[-1].body["input"][0]["content"]
    assert reply["usage"]["cached_tokens"] > 0
