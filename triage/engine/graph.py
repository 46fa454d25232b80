"""Running a desk's graph of SDK agents for one turn, ours or anyone's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any

from agents import (
    Agent,
    InputGuardrailTripwireTriggered,
    MaxTurnsExceeded,
    ModelBehaviorError,
    OutputGuardrailTripwireTriggered,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    RunResult,
    RunState,
    Tool,
    ToolInputGuardrailTripwireTriggered,
    ToolOutputGuardrailTripwireTriggered,
    UserError,
)
from agents.run import AgentRunner
from pydantic_core import to_json, to_jsonable_python

from triage.engine import approvals
from triage.engine.adopting import adopt
from triage.engine.desk import Desk, NoState
from triage.engine.models.chain import Chain
from triage.engine.models.connecting import Models
from triage.engine.models.items import for_history, from_user
from triage.engine.models.nested import NestedModels
from triage.engine.run import Run, Stop, current_run
from triage.engine.sdk_agents import reachable
from triage.engine.specialists import compile_specialists
from triage.errors import ConfigError, TriageError, Unavailable

STEP_LIMIT = 25

_LATER_TRIPWIRES = (
    OutputGuardrailTripwireTriggered,
    ToolInputGuardrailTripwireTriggered,
    ToolOutputGuardrailTripwireTriggered,
)


class Graph:
    def __init__(self, desk: Desk[Any], models: Models) -> None:
        self.desk = desk
        self.nested_models = NestedModels(models)
        originals = reachable(desk.front) if desk.front else compile_specialists(desk, self._consult)
        self._agents = adopt(desk, originals, models)
        self.has_llm = any(models.of(agent.model)[0] for agent in originals.values())
        self._config = RunConfig(
            workflow_name=desk.key,
            model_provider=self.nested_models,
            tool_name_collision_policy="error",
            trace_include_sensitive_data=True,
            tracing={"include_task_and_turn_spans": False},
        )

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        servers = [server for agent in self._agents.values() for server in _mcp_servers(agent, set())]
        async with self.desk.lifespan(), _connected(servers, self.desk.key):
            yield

    def resume_at(self, last_agent: str | None) -> str:
        """A new session starts at the front desk, and so does one whose agent was since removed."""
        return last_agent if last_agent in self._agents else self.desk.agents[0].key

    async def answer(self, run: Run) -> str:
        """Leaves the turn's history in `run.items`."""
        turn = run.turn
        if run.paused and self.desk.intercept(turn):  # An emergency can't wait for a yes or no.
            run.paused = None
            run.chain.restart()
        if run.paused and not approvals.is_answered(run):
            return approvals.ask_again(run)
        paused, run.paused = run.paused, None
        before = turn.agent, deepcopy(turn.state), deepcopy(turn.memory), replace(run.chain)
        try:
            front = self._agents[self.desk.agents[0].key]
            given = await approvals.resume(run, paused, front, self._context(run)) if paused else turn.message
            result = await self._run(run, self._agents[turn.agent], given)
        except Stop as stop:
            if stop.undo:
                run.chain, run.notes = before[-1], None
                run.items = [] if stop.forget_message else [from_user(turn.message)]
                turn.data = turn.view = turn.question = None
            if paused or not stop.undo:  # The provider's chain may end in a call that is never answered.
                run.chain.restart()
            turn.ai_generated = False
            if stop.undo and turn.has_begun_effect:  # What was done outside can't be undone, or denied.
                return run.word_on_the_effect()
            if stop.undo:
                turn.agent, turn.state, turn.memory = before[:-1]
                turn.handoffs.clear()
            return stop.answer
        if result.interruptions:
            run.items = []
            turn.ai_generated = False
            return approvals.pause(run, result)
        run.items = for_history(result.to_input_list(mode="normalized"))
        return self._shown(run, result)

    async def _run(self, run: Run, agent: Agent[Any], given: str | RunState[Any]) -> RunResult:
        """The Runner gets only the new message: the run's chain decides what a provider is sent."""
        context = self._context(run) if isinstance(given, str) else None
        try:
            return await AgentRunner().run(
                agent, given, context=context, max_turns=STEP_LIMIT, hooks=_Events(), run_config=self._config
            )
        except MaxTurnsExceeded as error:
            run.turn.flag("step_limit")
            raise Stop(run.text("step_limit"), undo=True) from error
        except InputGuardrailTripwireTriggered as error:
            run.turn.flag("guardrail")
            raise Stop(run.text("refused"), undo=True, forget_message=True) from error
        except _LATER_TRIPWIRES as error:
            run.turn.flag("guardrail")
            raise Stop(run.text("withheld"), undo=True) from error
        except ModelBehaviorError as error:
            raise Unavailable("The LLM's response can't be used.", code="provider_unavailable") from error
        except UserError as error:  # The SDK wraps whatever a tool raises.
            if isinstance(cause := error.__cause__, TriageError | Stop):
                raise cause from cause.__cause__
            raise

    def _context(self, run: Run) -> object:
        if self.desk.front is None:
            return run.turn
        return None if isinstance(run.turn.state, NoState) else run.turn.state

    def _shown(self, run: Run, result: RunResult) -> str:
        """The final output. On a desk of specialists, what was said beside tool calls comes before it."""
        final = result.final_output
        if not isinstance(final, str):
            run.turn.data = to_jsonable_python(final, fallback=str)
            return to_json(run.turn.data).decode()
        if self.desk.front or not self.desk.stream_text:
            return final
        run.turn.ai_generated = any(is_the_llms for _, is_the_llms in run.said)
        return "\n\n".join(dict.fromkeys(text for text, _ in run.said))

    async def _consult(self, key: str, question: str) -> str:
        """The consulted agent sees only the question, on a chain of its own."""
        run = current_run.get()
        turn = replace(run.turn, agent=key, message=question, results={})
        aside = replace(run, turn=turn, chain=Chain(), listener=None, notes=None, said=[], is_aside=True)
        with aside.as_current():
            try:
                result = await self._run(aside, self._agents[key].clone(handoffs=[]), question)
            except Stop:
                return f"Error: {key} could give no answer."
        if result.interruptions:
            return f"Error: {key} needs the user's approval for that. Transfer the conversation to them."
        return str(result.final_output)


class _Events(RunHooks[Any]):
    async def on_tool_start(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool) -> None:
        current_run.get().emit("tool", {"agent": agent.name, "name": tool.name})

    async def on_tool_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object
    ) -> None:
        current_run.get().turn.results[tool.name] = result


def _mcp_servers(agent: Agent[Any], seen: set[int]) -> list[Any]:
    """Its own, and those of the agents that it uses as tools."""
    servers = list(agent.mcp_servers)
    for tool in agent.tools:
        if (inner := getattr(tool, "_agent_instance", None)) and id(inner) not in seen:
            seen.add(id(inner))
            servers += _mcp_servers(inner, seen)
    return servers


@asynccontextmanager
async def _connected(servers: list[Any], desk: str) -> AsyncIterator[None]:
    """A server that the host program has connected stays its own."""
    waiting = [server for server in servers if getattr(server, "session", None) is None]
    if not waiting:
        yield
        return
    from agents.mcp import MCPServerManager  # Slow to import.

    # In parallel, each server has a task of its own, so it needn't be closed by the task that opened it.
    async with MCPServerManager(waiting, connect_in_parallel=True, connect_timeout_seconds=30) as manager:
        for server in manager.failed_servers:
            raise ConfigError(f"desk {desk}: the MCP server {server.name} can't be reached")
        yield
