import pytest

from tests.engine.desks import Notes, llm_only_desk, note, notes_desk
from triage import Call, Desk, HandOff, Say, Specialist, Unavailable
from triage.engine.models.items import tokens
from triage.testing.loopback import Refusal


class Talk:
    def __init__(self, engine, streams):
        self.engine, self.streams, self.session_id, self.events = engine, streams, None, []

    async def say(self, text):
        self.events.clear()
        listener = (lambda *event: self.events.append(event)) if self.streams else None
        reply = await self.engine.chat(text, session_id=self.session_id, listener=listener)
        self.session_id = reply.session_id
        if self.streams:
            assert self.streamed() == reply.answer
        return reply

    def streamed(self):
        text = ""
        for event, data in self.events:
            if event == "delta":
                text = ("" if data.get("replace") else text) + data["text"]
        return text

    async def last_trace(self):
        return (await self.engine.trace(self.session_id))["turns"][-1]


@pytest.fixture(params=[False, True], ids=["plain", "streamed"])
def begin(request, start, provider):
    async def begin(desk=None, **settings):
        return Talk(await start(desk or notes_desk(), provider=provider, **settings), request.param)

    return begin


async def test_turn_two_carries_the_stored_id_and_only_what_is_new(begin, provider):
    talk = await begin()
    provider.queue = [HandOff("clerk", "wants a clerk"), Say("Clerk here. What shall I write?")]
    first = await talk.say("first")
    second = await talk.say("second")
    body = provider.requests[-1].body
    assert body["previous_response_id"] == first.previous_response_id != second.previous_response_id
    situation, said = body["input"]
    assert said == {"role": "user", "content": "second"}
    assert situation["content"].startswith("Today is 2026-12-25.")
    assert body["instructions"].startswith("Take notes.")
    assert (first.usage.model_requests, first.ai_generated, second.agent) == (2, True, "clerk")


async def test_routine_steps_cost_no_request_and_reach_the_provider_later(begin, provider):
    talk = await begin()
    await talk.say("hello")
    routine = await talk.say("note milk")
    await talk.say("and now?")
    assert (routine.usage.model_requests, routine.ai_generated) == (0, False)
    assert provider.requests[-1].user_messages == ["hello", "note milk", "and now?"]
    assert not provider.rejected


async def test_routines_resume_after_the_llms_tool_call(begin, provider):
    talk = await begin()
    provider.queue = [
        HandOff("clerk"),
        [{"type": "reasoning", "summary": []}, Call("note", {"text": "milk"})],
    ]
    reply = await talk.say("could you jot down milk")
    await talk.say("thanks")
    assert (reply.answer, reply.usage.model_requests, provider.rejected) == ("1 noted", 2, [])


async def test_without_shortcuts_the_llm_takes_every_step(begin):
    assert (await (await begin(shortcuts=False)).say("note milk")).answer == "OK."


@pytest.mark.parametrize("in_stream", [False, True])
@pytest.mark.parametrize(
    "refusal",
    [
        (400, "previous_response_not_found", "previous_response_id"),
        (400, "unsupported_parameter", "previous_response_id"),
        (400, None, None, "this server does not support 'previous_response_id'."),
        (400, None, "input"),
        (404, None, "input"),
        (400, "context_length_exceeded", "input"),
        (429, "rate_limit_exceeded"),
        (503, "server_error"),
    ],
)
async def test_a_fault_is_mended_within_the_turn(begin, provider, refusal, in_stream):
    talk = await begin()
    await talk.say("the beginning")
    provider.queue = [Refusal(*refusal, retry_after=0.01, in_stream=in_stream)]
    reply = await talk.say("second")
    assert (reply.answer, reply.degraded) == ("OK.", False)
    assert (await talk.last_trace())["flags"] == (["chain_rebuilt"] if refusal[0] in (400, 404) else [])
    await talk.say("third")
    assert provider.requests[-1].user_messages == ["the beginning", "second", "third"]


async def test_a_provider_that_cannot_chain_is_not_asked_twice(begin, provider):
    provider.can_chain = False
    talk = await begin()
    replies = [await talk.say(text) for text in "abcd"]
    assert len(provider.rejected) == 1
    assert provider.requests[-1].user_messages == list("abcd")
    assert replies[-1].previous_response_id is None


async def test_chat_completions_get_the_whole_transcript(begin, provider):
    talk = await begin(model_api="chat")
    provider.queue = [HandOff("clerk"), Call("note", {"text": "milk"})]
    await talk.say("jot down milk")
    reply = await talk.say("thanks")
    assert (reply.answer, reply.previous_response_id, reply.state["notes"]) == ("OK.", None, ["milk"])
    assert provider.requests[-1].user_messages == ["jot down milk", "thanks"]


async def test_a_small_context_is_shortened_until_it_fits(begin, provider):
    provider.context_tokens = 400
    talk = await begin()
    replies = [await talk.say(f"message {n} " + "x" * 200) for n in range(12)]
    assert not any(reply.degraded for reply in replies)
    assert provider.requests[-1].user_messages[0].startswith("message 0 ")


@pytest.mark.parametrize(
    ("failure", "requests"),
    [
        (Refusal(429, "insufficient_quota"), 1),
        (Refusal(429, "insufficient_quota", in_stream=True), 1),
        (Refusal(401, "invalid_api_key"), 1),
        (Refusal(429, "rate_limit_exceeded", retry_after=3600), 1),
        (Refusal(500, retry_after=0.01), 4),
        (Call("no_such_tool"), 2),
        ([{"type": "function_call", "call_id": "c", "name": "transfer_to_clerk", "arguments": "{oops"}], 2),
        ([], 2),
    ],
)
async def test_the_built_in_model_finishes_what_the_llm_cannot(begin, provider, failure, requests):
    talk = await begin()
    await talk.say("the beginning")
    provider.queue = [failure] * requests
    reply = await talk.say("second")
    assert (reply.answer, reply.degraded) == ("Hello from the built-in model.", True)
    assert reply.usage.model_requests == requests
    assert (await talk.last_trace())["flags"] == ["degraded"]
    assert not (await talk.say("third")).degraded
    assert provider.requests[-1].user_messages == ["the beginning", "second", "third"]
    assert not provider.rejected


async def test_a_hanging_provider_is_given_up_on(begin, provider):
    provider.delay = 600
    assert (await (await begin(turn_timeout=0.3)).say("hello")).degraded


async def test_a_desk_that_needs_an_llm_stores_only_the_trace_when_it_fails(begin, provider):
    talk = await begin(llm_only_desk())
    await talk.say("first")
    provider.queue = [Call("ask_clerk", {"question": "?"}), Refusal(429, "insufficient_quota")]
    with pytest.raises(Unavailable, match="insufficient_quota"):
        await talk.say("second")
    assert (await talk.engine.session(talk.session_id))["message_count"] == 2
    assert (await talk.last_trace())["flags"] == ["failed"]


async def test_a_consulted_agent_reports_on_a_chain_of_its_own(begin, provider):
    talk = await begin(llm_only_desk())
    provider.queue = [Call("ask_clerk", {"question": "Stock?"}), Say("Three left."), Say("We have three.")]
    reply = await talk.say("how many?")
    steps = (await talk.last_trace())["steps"]
    assert provider.requests[1].user_messages == ["Stock?"]
    assert (reply.answer, reply.agent, reply.usage.model_requests) == ("We have three.", "lead", 3)
    assert [step["result"] for step in steps if step["name"] == "ask_clerk"] == ["Three left."]
    assert [step["agent"] for step in steps if step["kind"] == "llm"] == ["lead", "clerk", "lead"]


async def test_an_invented_figure_reaches_neither_the_user_nor_the_chain(begin, provider):
    talk = await begin()
    provider.queue = [Say("Good news. This one pays 9.9% a year. Enjoy."), Say("I don't know the rate.")]
    reply = await talk.say("what pays best?")
    assert (reply.answer, reply.degraded) == ("I don't know the rate.", False)
    assert "9.9% came from no tool" in provider.requests[-1].history[-1]["content"]
    assert "9.9" not in str(talk.events)
    assert (await talk.last_trace())["flags"] == ["blocked_figure"]
    await talk.say("again")
    assert "9.9" not in str(provider.requests[-1].history)


async def test_figures_from_a_tool_or_the_user_pass_even_rounded(begin, provider):
    talk = await begin()
    await talk.say("note milk")
    provider.queue = [Say("3,000만원이면 수수료는 약 52만원, 금리는 3.1%예요.")]
    assert "약 52만원" in (await talk.say("3천만원이면 얼마예요")).answer


async def test_turn_200_stays_within_the_token_budget(start, provider):
    talk = Talk(await start(notes_desk(), provider=provider, context_tokens=2000), streams=False)
    for n in range(200):
        await talk.say(f"이것은 {n}번째 이야기입니다")
    sizes = [tokens([s.body["instructions"], s.body["tools"], s.history]) for s in provider.requests]
    assert max(sizes) <= 2000 * 1.15  # The provider adds its own item ids.
    assert provider.requests[-1].user_messages[0] == "이것은 0번째 이야기입니다"
    assert len((await talk.engine.session(talk.session_id))["messages"]) == 400


async def test_the_step_limit_ends_politely_with_a_usable_session(begin, provider):
    talk = await begin()
    provider.script = lambda seen: HandOff("clerk" if "transfer_to_clerk" in seen.tools else "front_desk")
    assert (await talk.say("go round in circles")).answer.startswith("Sorry")
    assert set((await talk.last_trace())["flags"]) == {"step_limit", "bounce"}
    provider.queue = [Say("Better.")]
    assert (await talk.say("again")).answer == "Better."
    assert not provider.rejected


@pytest.mark.parametrize(
    ("reply", "flags"),
    [
        ([HandOff("clerk"), HandOff("시인")], ["handoff_dropped"]),
        (Say("담당자에게 연결해 드릴게요."), ["handoff_not_made"]),
        (Say("Let me transfer you to our clerk."), ["handoff_not_made"]),
        (HandOff("시인"), []),
    ],
)
async def test_handoff_mistakes_are_flagged(begin, provider, reply, flags):
    talk = await begin()
    provider.queue = [reply] * (2 if isinstance(reply, Say) else 1)
    await talk.say("hello")
    assert ((await talk.last_trace())["flags"], provider.rejected) == (flags, [])


async def test_personal_numbers_are_masked_before_they_are_sent_or_stored(begin, provider, tmp_path):
    await (await begin()).say("제 번호는 900101-1234567 이에요")
    assert "1234567" not in str(provider.requests)
    assert not any(b"1234567" in file.read_bytes() for file in tmp_path.glob("triage.db*"))


async def test_a_session_moves_between_models(start, provider):
    built_in, llm = await start(notes_desk()), await start(notes_desk(), provider=provider)
    first = await built_in.chat("note milk")
    for engine, text in [(llm, "two"), (built_in, "note eggs"), (llm, "four")]:
        await engine.chat(text, session_id=first.session_id)
    assert first.previous_response_id is None
    assert provider.requests[-1].user_messages == ["note milk", "two", "note eggs", "four"]
    assert not provider.rejected


async def test_a_figure_is_not_made_true_by_a_tool_or_a_colleague_repeating_it(begin, provider):
    talk = await begin(llm_only_desk())
    invented = "The refund is 987,654 won."
    provider.queue = [Call("ask_clerk", {"question": f"Confirm: {invented}"}), *[Say(invented)] * 4]
    assert "987" not in (await talk.say("how much do I get back?")).answer


async def test_a_colleague_that_runs_out_of_steps_leaves_the_lead_to_answer(begin, provider):
    lead = Specialist(key="lead", instructions="Lead.", consults=["clerk"])
    clerk = Specialist(
        key="clerk", instructions="", tools=[note], routine=lambda _: Call("note", {"text": "x"})
    )
    talk = await begin(Desk(key="loop", title="Loop", agents=[lead, clerk], state=Notes))
    provider.queue = [Call("ask_clerk", {"question": "?"}), Say("The clerk didn't say.")]
    assert (await talk.say("ask the clerk")).answer == "The clerk didn't say."
    assert (await talk.last_trace())["flags"] == ["step_limit"]
