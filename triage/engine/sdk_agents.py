"""Finding the agents of a plain SDK graph, and refusing by name what can't be served."""

from typing import Any

from agents import Agent, ComputerTool, Handoff
from agents.sandbox import SandboxAgent

from triage.errors import ConfigError


def reachable(front: Agent[Any]) -> dict[str, Agent[Any]]:
    """Every agent that a conversation can be handed to, by name, the front desk first."""
    found: dict[str, Agent[Any]] = {}
    waiting = [front]
    while waiting:
        agent = waiting.pop(0)
        if found.get(agent.name) is agent:
            continue
        if agent.name in found:
            raise ConfigError(
                f"two agents are named {agent.name!r}: a session resumes by name, so rename one"
            )
        _check(agent)
        found[agent.name] = agent
        waiting += filter(None, map(_target, agent.handoffs))
    for agent in found.values():
        for handoff in agent.handoffs:
            if isinstance(handoff, Handoff) and handoff.agent_name not in found:
                raise ConfigError(
                    f"agent {agent.name}: the handoff {handoff.tool_name} doesn't say which Agent it leads "
                    "to, so a session couldn't resume there. Make it with agents.handoff(agent)"
                )
    return found


def _target(handoff: Agent[Any] | Handoff[Any, Any]) -> Any:
    if isinstance(handoff, Handoff):
        return handoff._agent_ref() if handoff._agent_ref else None
    return handoff


def _check(agent: Agent[Any]) -> None:
    if not isinstance(agent, Agent) or isinstance(agent, SandboxAgent):
        raise ConfigError(f"agent {agent.name}: a {type(agent).__name__} can't be served, only an Agent")
    for inner in filter(None, (getattr(tool, "_agent_instance", None) for tool in agent.tools)):
        names = [
            getattr(each, "tool_name", None) or Handoff.default_tool_name(each) for each in inner.handoffs
        ]
        if len(set(names)) < len(names):
            raise ConfigError(
                f"agent {inner.name}, used as a tool: two of its handoffs get the same tool name. "
                "Give them one each, with handoff(agent, tool_name_override=…)"
            )
    if any(isinstance(tool, ComputerTool) for tool in agent.tools):
        raise ConfigError(f"agent {agent.name}: a ComputerTool can't be served: its screen has no session")
