"""Copies of a graph's agents that run on our sessions. The author's own objects are never changed."""

import inspect
import json
import re
import weakref
from collections import Counter
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    Handoff,
    HandoffInputData,
    HandoffInputFilter,
    ItemHelpers,
    ModelSettings,
    RunContextWrapper,
    Tool,
    handoff,
    nest_handoff_history,
)
from agents.models import get_default_model_settings

from triage.engine.desk import PERSON, Desk
from triage.engine.models.completions import ChatApi
from triage.engine.models.connecting import Models
from triage.engine.models.steps import StepModel, tool_name
from triage.engine.run import current_run
from triage.errors import ConfigError

Agents = dict[str, Agent[Any]]


def adopt(desk: Desk[Any], originals: Agents, models: Models) -> Agents:
    front = next(iter(originals.values()))
    copies = {
        name: agent.clone(
            tools=[_with_a_usable_name(tool) for tool in agent.tools],
            input_guardrails=_input_guardrails(front, agent),
        )
        for name, agent in originals.items()
    }
    for specialist in desk.agents:
        original, agent = originals[specialist.key], copies[specialist.key]
        agent.handoffs = handoffs = [_handoff(each, copies) for each in original.handoffs]  # type: ignore[assignment]
        urgent = {each.key for each in desk.agents if each.urgent}
        llm, model = models.of(original.model)
        agent.model = StepModel(
            specialist=specialist,
            llm=llm,
            model=model,
            streams=_may_stream(desk, originals, agent),
            urgent_tools={each.tool_name for each in handoffs if each.agent_name in urgent},
            can_reach_a_person=all(each.tool_name != f"transfer_to_{PERSON}" for each in handoffs),
        )
        agent.model_settings = _settings(original, model)
        _check_tools(desk, agent, handoffs, is_chat=llm is not None and isinstance(llm.provider, ChatApi))
    return copies


def _input_guardrails(front: Agent[Any], agent: Agent[Any]) -> list[Any]:
    """The SDK runs only the starting agent's, beside it. Here the front desk's guard every turn, first."""
    own = [each for each in agent.input_guardrails if each not in front.input_guardrails]
    return [replace(each, run_in_parallel=False) for each in (*front.input_guardrails, *own)]


def _may_stream(desk: Desk[Any], originals: Agents, agent: Agent[Any]) -> bool:
    # Whether the web was searched, which the figure guard must know, is told only at the end.
    is_checked_late = desk.check_figures and any(tool.name == "web_search" for tool in agent.tools)
    is_guarded = any(each.output_guardrails for each in originals.values())
    return desk.stream_text and agent.output_type in (None, str) and not (is_checked_late or is_guarded)


def _settings(original: Agent[Any], model: str) -> ModelSettings:
    """An agent with no settings has those of the SDK's default model, which ours may refuse."""
    if original._uses_implicit_model_settings():
        return get_default_model_settings(model)
    return original.model_settings


def _with_a_usable_name(tool: Tool) -> Tool:
    """The SDK turns each Korean letter of a name into an underscore."""
    agent = getattr(tool, "_agent_instance", None)
    if isinstance(tool, FunctionTool) and agent and _is_garbled(tool.name, agent.name):
        tool = copy(tool)
        tool.name = tool_name("ask", agent.name)
    return tool


def _is_garbled(name: str, agent_name: str) -> bool:
    return not agent_name.isascii() and name == re.sub(r"[^a-z0-9_]", "_", agent_name.lower())


def _handoff(given: Agent[Any] | Handoff[Any, Any], copies: Mapping[str, Agent[Any]]) -> Handoff[Any, Any]:
    original = given if isinstance(given, Handoff) else handoff(given)

    async def hand_over(context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
        to = (await original.on_invoke_handoff(context, arguments)).name
        _note_handoff(to, json.loads(arguments or "{}"))
        return copies[to]

    adopted = copy(original)
    adopted.on_invoke_handoff = hand_over
    adopted._agent_ref = weakref.ref(copies[original.agent_name])
    if original._default_tool_identity and not original.agent_name.isascii():
        adopted.tool_name = tool_name("transfer_to", original.agent_name)
        adopted._default_tool_identity = None
    if original.input_filter or original.nest_handoff_history:
        adopted.input_filter = _over_the_whole_history(original.input_filter or nest_handoff_history)
    return adopted


def _note_handoff(to: str, arguments: dict[str, Any]) -> None:
    run = current_run.get()
    reason = arguments.get("reason", json.dumps(arguments, ensure_ascii=False) if arguments else "")
    run.turn.handoffs.append({"from": run.turn.agent, "to": to, "reason": str(reason or "")})
    run.emit("handoff", {"from": run.turn.agent, "to": to})
    run.turn.agent = to


def _over_the_whole_history(input_filter: HandoffInputFilter) -> HandoffInputFilter:
    """The Runner holds only this turn, so the earlier ones are moved into it, and a new chain begins."""

    async def filter_all(data: HandoffInputData) -> HandoffInputData:
        chain = current_run.get().chain
        given = data.input_history if isinstance(data.input_history, str) else list(data.input_history)
        history = (*chain.items, *ItemHelpers.input_to_new_input_list(given))
        chain.rewrite([])
        filtered = input_filter(data.clone(input_history=history))
        kept = await filtered if inspect.isawaitable(filtered) else filtered
        chain.carried = 1 if isinstance(kept.input_history, str) else len(kept.input_history)
        return kept

    return filter_all


def _check_tools(
    desk: Desk[Any], agent: Agent[Any], handoffs: list[Handoff[Any, Any]], is_chat: bool
) -> None:
    place = f"desk {desk.key}: agent {agent.name}"
    functions = [tool for tool in agent.tools if isinstance(tool, FunctionTool)]
    names = [tool.qualified_name for tool in functions] + [each.tool_name for each in handoffs]
    for name, count in Counter(names).items():
        if count > 1:
            raise ConfigError(f"{place}: two tools or handoffs are called {name}; rename one")
    for name in [tool.name for tool in functions] + [each.tool_name for each in handoffs]:
        if desk.front and not (name.isascii() and len(name) <= 64):
            raise ConfigError(f"{place}: the tool name {name} must be at most 64 ASCII characters")
    hosted = [tool.name for tool in agent.tools if not isinstance(tool, FunctionTool)]
    if desk.front and is_chat and hosted:
        raise ConfigError(f"{place}: the tool {hosted[0]} needs the Responses API, not Chat Completions")
