"""A desk's specialists as SDK agents, joined by handoffs, and running them."""

import json
from dataclasses import replace
from typing import Any

from agents import (
    Agent,
    Handoff,
    MaxTurnsExceeded,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Runner,
    RunResult,
    Tool,
    UserError,
)

from triage.engine.context import Turn, current_turn
from triage.engine.desk import Desk, Specialist, tool, worded
from triage.engine.models.chain import Chain
from triage.engine.models.steps import StepModel, tool_name
from triage.errors import TriageError

STEP_LIMIT = 25
Context = RunContextWrapper[Turn[Any]]

_REASON = {
    "type": "object",
    "properties": {"reason": {"type": "string"}},
    "required": ["reason"],
    "additionalProperties": False,
}


class Team:
    def __init__(self, desk: Desk[Any]) -> None:
        self.desk = desk
        self._specialists = {specialist.key: specialist for specialist in desk.agents}
        self._agents = {key: self._agent(specialist) for key, specialist in self._specialists.items()}
        for key, specialist in self._specialists.items():
            targets = self._specialists if specialist.handoffs is None else specialist.handoffs
            self._agents[key].handoffs = [self._handoff(to) for to in dict.fromkeys(targets) if to != key]
        self._config = RunConfig(
            workflow_name=desk.key,
            tool_name_collision_policy="error",
            trace_include_sensitive_data=True,
            tracing={"include_task_and_turn_spans": False},
        )

    def resume_at(self, last_agent: str | None) -> str:
        """A new session starts at the front desk, and so does one whose agent was since removed."""
        return last_agent if last_agent in self._agents else self.desk.agents[0].key

    async def run(self, turn: Turn[Any], agent: Agent[Turn[Any]] | None = None) -> RunResult:
        """The Runner gets only the new message: the turn's chain decides what a provider is sent."""
        try:
            return await Runner.run(
                agent or self._agents[turn.agent],
                [{"role": "user", "content": turn.message}],
                context=turn,
                max_turns=STEP_LIMIT,
                hooks=_Events(),
                run_config=self._config,
            )
        except UserError as error:  # The SDK wraps whatever a tool raises.
            raise error.__cause__ if isinstance(error.__cause__, TriageError) else error from None

    def _agent(self, specialist: Specialist) -> Agent[Turn[Any]]:
        return Agent(
            name=specialist.key,
            instructions=specialist.instructions,
            tools=[*specialist.tools, *map(self._consult, specialist.consults)],
            model=StepModel(specialist),
        )

    def _handoff(self, to: str) -> Handoff[Turn[Any], Any]:
        async def hand_over(context: Context, arguments: str) -> Agent[Turn[Any]]:
            turn = context.context
            handoff = {"from": turn.agent, "to": to, "reason": str(json.loads(arguments).get("reason") or "")}
            turn.handoffs.append(handoff)
            turn.agent = to
            turn.emit("handoff", {"from": handoff["from"], "to": to})
            return self._agents[to]

        return Handoff(tool_name("transfer_to", to), self._describe(to), _REASON, hand_over, agent_name=to)

    def _consult(self, key: str) -> Tool:
        async def consult(context: Context, question: str) -> str:
            # The consulted agent sees only the question, on a chain of its own.
            aside = replace(
                context.context, agent=key, message=question, chain=Chain(), results={}, listener=None
            )
            current_turn.set(aside)  # Each tool call runs in its own task, so the lead's turn is untouched.
            try:
                return str((await self.run(aside, self._agents[key].clone(handoffs=[]))).final_output)
            except MaxTurnsExceeded:
                aside.flag("step_limit")
                return f"Error: {key} ran out of steps without an answer."

        consulting = tool(consult)
        consulting.name = tool_name("ask", key)
        consulting.description = f"Ask a self-contained question of {self._describe(key)}"
        return consulting

    def _describe(self, key: str) -> str:
        specialist = self._specialists[key]
        return f"{worded(specialist.name, 'en') or key}: {specialist.description}"


class _Events(RunHooks[Turn[Any]]):
    async def on_tool_start(self, context: Context, agent: Agent[Turn[Any]], tool: Tool) -> None:
        context.context.emit("tool", {"agent": agent.name, "name": tool.name})

    async def on_tool_end(
        self, context: Context, agent: Agent[Turn[Any]], tool: Tool, result: object
    ) -> None:
        context.context.results[tool.name] = result
