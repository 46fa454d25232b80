"""What the SDK offers a graph of plain agents, over HTTP."""

import json
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from agents import (
    Agent,
    GuardrailFunctionOutput,
    Handoff,
    ModelSettings,
    OpenAIChatCompletionsModel,
    RunContextWrapper,
    Runner,
    ToolGuardrailFunctionOutput,
    WebSearchTool,
    function_tool,
    handoff,
    input_guardrail,
    output_guardrail,
    tool_input_guardrail,
)
from agents.extensions.handoff_filters import remove_all_tools
from agents.mcp import MCPServerStreamableHttp
from openai import AsyncOpenAI
from pydantic import BaseModel

from tests.servers import free_port, wait_for
from triage import Call, ConfigError, Desk, Say, Turn


@dataclass
class Cart:
    items: list[str] = field(default_factory=list)


class Reason(BaseModel):
    why: str


@function_tool
def add(context: RunContextWrapper[Cart], item: str) -> str:
    context.context.items.append(item)
    return f"added {item}"


@function_tool
def secret() -> str:
    return "the safe's code is 4711"


async def test_korean_names_of_one_length_get_their_own_handoffs(serve, provider):
    user = await serve(Agent("안내", handoffs=[Agent("내과"), handoff(Agent("외과", instructions="Cut."))]))
    provider.script = lambda seen: Call(seen.tools[1]) if seen.tools else Say("네.")
    first, second = await user.say("다쳤어요"), await user.say("많이요")
    assert (first["handoffs"], second["agent"]) == ([{"from": "안내", "to": "외과"}], "외과")
    body = provider.requests[-1].body
    assert (body["instructions"], body["input"]) == ("Cut.", [{"role": "user", "content": "많이요"}])
    assert body["previous_response_id"] == first["previous_response_id"]


async def test_a_handoffs_input_callback_and_switch_are_honoured(serve, provider):
    heard = []
    billing = handoff(
        Agent("Billing"),
        input_type=Reason,
        on_handoff=lambda context, given: heard.append(given.why),
        is_enabled=lambda context, agent: bool(context.context.items),
    )
    user = await serve(Agent[Cart]("Front", tools=[add], handoffs=[billing]))
    provider.queue = [Call("add", {"item": "tea"}), Call("transfer_to_billing", {"why": "to pay"})]
    assert (await user.say("tea, then pay"))["agent"] == "Billing"
    assert [seen.tools for seen in provider.requests[:2]] == [["add"], ["add", "transfer_to_billing"]]
    assert heard == ["to pay"]


@pytest.mark.parametrize("options", [{"input_filter": remove_all_tools}, {"nest_handoff_history": True}])
async def test_a_filter_works_on_the_whole_conversation_and_holds_afterwards(serve, provider, options):
    user = await serve(Agent("Front", tools=[secret], handoffs=[handoff(Agent("Other"), **options)]))
    provider.queue = [Call("secret"), Say("Done."), Call("transfer_to_other")]
    for text in ("first", "second", "third"):
        await user.say(text)
    for seen in provider.requests[-2:]:
        assert (seen.calls, "first" in str(seen.history), "Done." in str(seen.history)) == ([], True, True)
    assert provider.rejected == []
    provider.chains.clear()
    await user.say("fourth")
    assert (provider.requests[-1].calls, str(provider.requests[-1].history).count("first")) == ([], 1)


async def test_the_context_is_kept_with_the_session_and_shapes_instructions(serve, provider):
    agent = Agent("Shop", instructions=lambda context, _: f"Cart: {context.context.items}", tools=[add])
    desk = Desk.from_agent(agent, key="shop", context=Cart)
    user = await serve(desk)
    provider.queue = [Call("add", {"item": "tea"})]
    await user.say("tea")
    later = await serve(desk)
    later.session_id = user.session_id
    assert (await later.say("and?"))["state"] == {"items": ["tea"]}
    assert provider.requests[-1].body["instructions"] == "Cart: ['tea']"


async def test_each_agent_has_its_own_model_and_settings(serve, provider):
    settings = ModelSettings(temperature=0.2, tool_choice="required", parallel_tool_calls=False)
    expert = Agent("Expert", model="large", model_settings=settings, tools=[secret])
    user = await serve(Agent("Front", handoffs=[expert]))
    provider.queue = [Call("transfer_to_expert"), Call("secret")]
    await user.say("hard question")
    front, forced, free = (seen.body for seen in provider.requests)
    assert (front["model"], "reasoning" in front, "temperature" in front) == ("scripted", False, False)
    assert [forced[key] for key in ("model", "temperature", "tool_choice")] == ["large", 0.2, "required"]
    assert (forced["parallel_tool_calls"], "tool_choice" in free) == (False, False)


async def test_an_agents_own_model_needs_no_key(serve, provider):
    async with AsyncOpenAI(base_url=provider.url, api_key="own") as client:
        user = await serve(Agent("Own", model=OpenAIChatCompletionsModel("mine", client)), provider=None)
        assert [(await user.say(text))["answer"] for text in ("first", "second")] == ["OK.", "OK."]
    assert provider.requests[-1].user_messages == ["first", "second"]


async def test_an_output_type_is_the_data(serve, provider):
    user = await serve(Agent("Judge", output_type=Reason))
    provider.queue = [Say("Because."), Say('{"why": "rain"}')]
    reply = await user.say("why?")
    assert reply["data"] == json.loads(reply["answer"]) == {"why": "rain"}
    assert provider.requests[0].body["text"]["format"]["type"] == "json_schema"


async def test_a_tool_that_ends_the_run_gives_the_answer_and_the_chain_goes_on(serve, provider):
    user = await serve(Agent("Teller", tools=[secret], tool_use_behavior="stop_on_first_tool"))
    provider.queue = [Call("secret")]
    assert (await user.say("tell"))["answer"] == "the safe's code is 4711"
    assert ((await user.say("thanks"))["answer"], provider.rejected) == ("OK.", [])


async def test_text_beside_a_call_is_neither_shown_nor_kept(serve, provider):
    user = await serve(Agent("Teller", tools=[secret]))
    provider.queue = [[Say("One moment."), Call("secret")]]
    assert (await user.say("tell"))["answer"] == "OK."
    await user.say("thanks")
    assert "One moment" not in str(provider.requests[-1].history)


async def test_the_front_desks_guardrail_and_its_agent_also_guard_a_resumed_session(serve, provider):
    @input_guardrail
    async def on_topic(context, agent, given):
        verdict = await Runner.run(Agent("Checker", instructions="Check."), given)
        return GuardrailFunctionOutput(None, tripwire_triggered=verdict.final_output == "off topic")

    user = await serve(Agent("Front", input_guardrails=[on_topic], handoffs=[Agent("Other")]))
    provider.queue = [Say("fine"), Call("transfer_to_other"), Say("Hi."), Say("off topic")]
    await user.say("first")
    refused = await user.say("do my homework")
    assert ("can't help" in refused["answer"], refused["usage"]["model_requests"]) == (True, 1)
    assert (await user.last_trace())["flags"] == ["guardrail"]
    assert (await user.say("third"))["agent"] == "Other"
    assert provider.requests[-1].user_messages == ["first", "third"]


async def test_an_output_guardrail_withholds_the_text_and_undoes_the_turn(serve, provider):
    @output_guardrail
    def discreet(context, agent, output):
        return GuardrailFunctionOutput(None, tripwire_triggered="4711" in output)

    user = await serve(Agent[Cart]("Front", tools=[add], output_guardrails=[discreet]))
    provider.queue = [Call("add", {"item": "tea"}), Say("Sure. It is 4711. Bye.")]
    reply = await user.say("the code?")
    await user.say("well")
    assert "4711" not in str([reply["answer"], user.deltas, provider.requests[-1].history])
    assert (reply["state"], provider.rejected) == ({"items": []}, [])


async def test_a_tools_tripwire_ends_the_turn_politely(serve, provider):
    @function_tool(tool_input_guardrails=[tool_input_guardrail(lambda _: TRIP)])
    def wipe() -> str:
        raise AssertionError

    user = await serve(Agent("Front", tools=[wipe]))
    provider.queue = [Call("wipe")]
    assert (await user.say("wipe it"))["answer"].startswith("Sorry")
    assert ((await user.say("hello"))["answer"], provider.rejected) == ("OK.", [])


TRIP = ToolGuardrailFunctionOutput.raise_exception()


@pytest.mark.parametrize("options", [{}, {"on_stream": lambda event: None}])
async def test_an_agent_as_a_tool_sees_only_its_input(serve, provider, options):
    tools = [Agent(name).as_tool(None, "Translate.", **options) for name in ("불어 Agent", "독어 Agent")]
    user = await serve(Agent("Lead", tools=tools))
    await user.say("first")
    provider.queue = [Call(provider.requests[0].tools[1], {"input": "tea"}), Say("Tee"), Say("It is Tee.")]
    reply = await user.say("in German?")
    assert (reply["answer"], reply["agent"], reply["usage"]["model_requests"]) == ("It is Tee.", "Lead", 3)
    assert provider.requests[-2].user_messages == ["tea"]
    assert [s["agent"] for s in (await user.last_trace())["steps"] if s["kind"] == "llm"][1] == "독어 Agent"


async def test_a_hosted_tool_is_offered_and_its_items_are_kept(serve, provider):
    searched = {"type": "web_search_call", "status": "completed", "action": {"type": "search", "query": "q"}}
    user = await serve(Agent("News", tools=[WebSearchTool()]))
    provider.queue = [[searched, Say("Rates are 9.9% now.")]]
    assert (await user.say("news?"))["answer"] == "Rates are 9.9% now."
    provider.chains.clear()
    await user.say("more")
    assert provider.requests[-1].tools == ["web_search"]
    assert "web_search_call" in [item.get("type") for item in provider.requests[-1].history]


@pytest.fixture(scope="module")
def mcp_url():
    def is_listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    port = free_port()
    command = [sys.executable, Path(__file__).with_name("mcp_server.py"), str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(is_listening)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.kill()


async def test_an_mcp_server_is_connected_and_called(serve, provider, mcp_url):
    user = await serve(Agent("Store", mcp_servers=[MCPServerStreamableHttp({"url": mcp_url})]))
    provider.queue = [Call("stock", {"item": "tea"})]
    await user.say("any tea?")
    assert provider.requests[0].body["tools"][0]["strict"] is False
    assert "Seoul has 7 of tea" in str(provider.requests[-1].history)


async def test_the_figure_guard_is_off_unless_asked_for(serve, provider):
    provider.script = lambda seen: Say("It pays 9.9%.")
    guarded = await serve(Desk.from_agent(Agent("Bank"), key="bank", check_figures=True))
    assert "9.9" in (await (await serve(Agent("Bank"))).say("rate?"))["answer"]
    assert "9.9" not in (await guarded.say("rate?"))["answer"]


async def test_a_plain_tool_can_reach_the_turn_and_its_user(serve, provider):
    @function_tool
    def who() -> str:
        return f"user {Turn.current().user['id']}"

    user = await serve(Agent("Front", tools=[who]))
    user.session_id = await user.engine.start_session("own", {"id": "u-7"})
    provider.queue = [Call("who")]
    await user.say("who am I?")
    assert provider.requests[-1].history[-1]["output"] == "user u-7"


class Needy(BaseModel):
    name: str


@pytest.mark.parametrize(
    ("front", "options", "words"),
    [
        (Agent("A", handoffs=[Agent("B"), Agent("B")]), {}, "two agents are named 'B'"),
        (Agent("A", handoffs=[Handoff("go", "", {}, None, "B")]), {}, "the handoff go"),
        (Agent("A", tools=[secret, secret]), {}, "two tools or handoffs are called secret"),
        (Agent("A", tools=[WebSearchTool()]), {"model_api": "chat"}, "web_search needs the Responses API"),
        (
            Agent("A", tools=[Agent("B", handoffs=[Agent("내과"), Agent("외과")]).as_tool("b", "")]),
            {},
            "agent B, used as a tool",
        ),
        (Agent[Needy]("A"), {}, "Needy needs a default for each field: name"),
        (Agent[socket.socket]("A"), {}, "socket must be the class of a pydantic model or a dataclass"),
    ],
)
async def test_what_cannot_be_served_is_refused_at_start_by_name(start, provider, front, options, words):
    with pytest.raises(ConfigError, match=words):
        await start(Desk.from_agent(front, key="own"), provider=provider, **options)
