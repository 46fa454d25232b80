"""Runs that an agent's own code starts within a turn: an agent as a tool, or a guardrail's agent.

They get the service's provider, its repairs and its count of tokens, and none of the session's history.
"""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import Any

from agents import ItemHelpers, Model, ModelProvider, ModelResponse, MultiProvider, RunConfig
from agents.run import AgentRunner, get_default_agent_runner, set_default_agent_runner
from openai.types.responses import Response, ResponseCompletedEvent

from triage.engine.models.asking import traced_step
from triage.engine.models.chain import Chain
from triage.engine.models.connecting import Models
from triage.engine.models.faults import Fault
from triage.engine.models.llm import Llm
from triage.engine.models.steps import for_the_runner, prompt_of
from triage.engine.run import Stop, current_run
from triage.errors import Unavailable


class NestedModels(ModelProvider):
    def __init__(self, models: Models) -> None:
        self._models = models

    def get_model(self, model_name: str | None) -> Model:
        llm, name = self._models.of(model_name)
        if llm is None:
            raise Unavailable("An agent of this desk needs an LLM: set OPENAI_API_KEY.", code="llm_required")
        return _NestedModel(llm, name)


@dataclass(eq=False)
class _NestedModel(Model):
    llm: Llm
    model: str

    async def get_response(self, **request: Any) -> ModelResponse:  # type: ignore[override]
        run = replace(current_run.get(), chain=Chain())
        items: Any = ItemHelpers.input_to_new_input_list(request["input"])
        try:
            return for_the_runner(
                await traced_step(self.llm, run, prompt_of(request, self.model, run), items)
            )
        except Fault as fault:
            if fault.kind == "filtered":
                run.turn.flag("refused")
                raise Stop(run.text("refused"), undo=True, forget_message=True) from fault
            raise Unavailable(f"This desk needs an LLM, and {fault}.", code="provider_unavailable") from fault

    async def stream_response(self, *arguments: Any, **request: Any) -> AsyncIterator[Any]:
        names = ("system_instructions", "input", "model_settings", "tools", "output_schema", "handoffs")
        whole = await self.get_response(**dict(zip(names, arguments, strict=False)), **request)
        response = Response.construct(id="nested", output=whole.output, status="completed")
        yield ResponseCompletedEvent.construct(type="response.completed", response=response)


class _Runner:
    """Stands behind the SDK's `Runner`. Outside a turn it changes nothing."""

    def __init__(self, host: AgentRunner) -> None:
        self._host = host
        self.run_sync = host.run_sync  # It has an event loop of its own, which our client can't serve.

    async def run(self, *arguments: Any, **options: Any) -> Any:
        return await self._host.run(*arguments, **_with_our_models(options))

    def run_streamed(self, *arguments: Any, **options: Any) -> Any:
        return self._host.run_streamed(*arguments, **_with_our_models(options))


def _with_our_models(options: dict[str, Any]) -> dict[str, Any]:
    run = current_run.get(None)
    if run is None or run.loop is not asyncio.get_running_loop():
        return options
    given = options.get("run_config") or {}
    config = RunConfig(**given) if isinstance(given, dict) else given
    if type(config.model_provider) is not MultiProvider:
        return options
    return options | {"run_config": replace(config, model_provider=run.nested_models)}


def serve_nested_runs() -> None:
    runner: Any = get_default_agent_runner()
    if not isinstance(runner, _Runner):
        set_default_agent_runner(_Runner(runner))  # type: ignore[arg-type]
