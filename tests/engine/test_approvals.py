import asyncio

import pytest
from agents import Agent, GuardrailFunctionOutput, RunContextWrapper, function_tool, handoff, output_guardrail
from agents.extensions.handoff_filters import remove_all_tools
from pydantic import BaseModel

from triage import Call, Desk, HandOff, Say, Specialist, Turn
from triage.testing.loopback import Refusal


class Books(BaseModel):
    refunds: int = 0


class Shop:
    def __init__(self):
        self.done, self.keys, self.reached, self.hangs = [], [], asyncio.Event(), False

        @function_tool(needs_approval=True)
        async def refund(context: RunContextWrapper, order: str) -> str:
            self.done.append(order)
            Turn.current().state.refunds += 1
            self.reached.set()
            await asyncio.sleep(600 if self.hangs else 0)
            return f"refunded {order}"

        self.refund = refund
        self.front = Agent[Books]("Front", handoffs=[Agent("Refunds", tools=[refund])])


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
async def asked(serve, provider, shop):
    """A user who was asked to approve a refund, on a service that has restarted since."""
    before = await serve(shop.front)
    provider.queue = [HandOff("Refunds"), Call("refund", {"order": "A-1"})]
    reply = await before.say("refund my order")
    assert "tool" not in [step["kind"] for step in (await before.last_trace())["steps"]]
    user = await serve(shop.front)
    user.session_id, user.question = before.session_id, reply["question"]
    assert (reply["answer"], shop.done) == ("Shall I go ahead with this?\nrefund\n· order: A-1", [])
    return user


async def test_a_yes_runs_the_tool_once_and_the_chain_goes_on(asked, provider, shop):
    reply = await asked.say("Yes", question_id=asked.question["id"])
    assert (reply["answer"], reply["question"], reply["state"]) == ("OK.", None, {"refunds": 1})
    assert [item["type"] for item in provider.requests[-1].body["input"]] == ["function_call_output"]
    assert (await asked.post("Yes", question_id=asked.question["id"])).json()["code"] == "stale_question"
    assert (await asked.say("yes"))["agent"] == "Refunds"
    assert provider.requests[-1].user_messages == ["refund my order", "yes"]
    assert (shop.done, provider.rejected) == (["A-1"], [])


async def test_a_no_tells_the_model_and_runs_nothing(asked, provider, shop):
    await asked.say("아니요")
    assert (shop.done, "said no" in provider.requests[-1].history[-1]["output"]) == ([], True)


async def test_only_a_plain_yes_approves(asked, shop):
    assert (await asked.say("yes, but make it order B-2"))["question"] == asked.question
    assert shop.done == []
    await asked.say("네")
    assert shop.done == ["A-1"]


async def test_a_provider_that_fails_after_the_tool_ran_invites_no_retry(asked, provider, shop):
    provider.queue = [Refusal(401, "invalid_api_key")]
    assert "was carried out" in (await asked.say("yes"))["answer"]
    await asked.say("yes")
    assert (shop.done, provider.rejected) == (["A-1"], [])


async def test_a_turn_that_dies_in_the_tool_leaves_the_outcome_unknown(asked, provider, shop):
    shop.hangs = True
    dying = asyncio.create_task(asked.engine.chat("yes", session_id=asked.session_id))
    await shop.reached.wait()
    dying.cancel()
    await asyncio.wait([dying])
    assert "may have been" in (await asked.say("yes"))["answer"]
    assert (await asked.last_trace())["flags"] == ["outcome_unknown"]
    assert ((await asked.say("hello"))["answer"], shop.done, provider.rejected) == ("OK.", ["A-1"], [])


async def test_an_answer_that_is_withheld_does_not_deny_what_was_done(serve, provider, shop):
    never = output_guardrail(lambda context, agent, output: GuardrailFunctionOutput(None, output == "Oops."))
    refunds = Agent("Refunds", tools=[shop.refund], output_guardrails=[never])
    user = await serve(Agent[Books]("Front", handoffs=[handoff(refunds, input_filter=remove_all_tools)]))
    await user.say("I am Kim")
    provider.queue = [HandOff("Refunds"), Call("refund", {"order": "A-1"}), Say("Oops.")]
    await user.say("refund")
    reply = await user.say("yes")
    assert ("was carried out" in reply["answer"], reply["state"]) == (True, {"refunds": 1})
    await user.say("thanks")
    assert (provider.requests[-1].user_messages[0], provider.rejected) == ("I am Kim", [])


async def test_an_emergency_does_not_wait_for_an_approval(serve, provider, shop):
    class Watchful(Desk):
        def intercept(self, turn):
            return Say("Call 119.") if "chest" in turn.message else None

    clerk = Specialist(key="clerk", instructions="", tools=[shop.refund])
    user = await serve(Watchful(key="shop", title="Shop", agents=[clerk], state=Books))
    provider.queue = [Call("refund", {"order": "A-1"})]
    await user.say("refund")
    assert (await user.say("my chest hurts"))["answer"] == "Call 119."
    assert ((await user.say("yes"))["answer"], shop.done, provider.rejected) == ("OK.", [], [])


async def test_two_calls_are_approved_one_by_one(serve, provider, shop):
    user = await serve(Agent[Books]("Refunds", tools=[shop.refund]))
    provider.queue = [[Call("refund", {"order": "A-1"}), Call("refund", {"order": "B-2"})]]
    await user.say("refund both")
    assert "B-2" in (await user.say("no"))["question"]["text"]
    assert ((await user.say("yes"))["answer"], shop.done, provider.rejected) == ("OK.", ["B-2"], [])


async def test_an_agent_used_as_a_tool_can_ask_too(serve, provider, shop):
    clerk = Agent("Clerk", tools=[shop.refund]).as_tool("clerk", "Refunds.")
    user = await serve(Agent[Books]("Lead", tools=[clerk]))
    provider.queue = [Call("clerk", {"input": "A-1"}), Call("refund", {"order": "A-1"})]
    await user.say("refund")
    assert ((await user.say("yes"))["answer"], shop.done) == ("OK.", ["A-1"])


async def test_a_specialists_tool_can_need_approval(serve, provider, shop):
    clerk = Specialist(key="clerk", instructions="", tools=[shop.refund])
    user = await serve(Desk(key="shop", title="Shop", agents=[clerk], state=Books))
    provider.queue = [Call("refund", {"order": "A-1"}), Say("Refunded.")]
    await user.say("refund")
    assert ((await user.say("yes"))["answer"], shop.done, provider.rejected) == ("Refunded.", ["A-1"], [])


async def test_a_tools_idempotency_key_changes_only_after_it_has_worked(serve, provider):
    keys = []

    @function_tool
    def pay(works: bool) -> str:
        keys.append(Turn.current().idempotency_key)
        assert works
        return "paid"

    user = await serve(Agent("Till", tools=[pay]))
    for works in (False, True, True):
        provider.queue = [Call("pay", {"works": works})]
        await user.say("pay")
    assert keys[0] == keys[1] != keys[2]
