"""The SDK `Model` behind every agent: a routine if the step is certain, else the LLM, else the best guess."""

import hashlib
import inspect
import json
import logging
import re
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from agents import FunctionTool, Model, ModelResponse, Usage, generation_span
from openai.types.responses import Response

from triage.engine.context import Turn
from triage.engine.desk import PERSON, Call, HandOff, Routine, Say, Specialist, Step
from triage.engine.models.asking import ask
from triage.engine.models.faults import Fault
from triage.engine.models.items import Item, call, for_history, from_assistant, text_of
from triage.engine.models.llm import Llm
from triage.engine.models.output import Output, message
from triage.engine.models.provider import Prompt
from triage.engine.run import Run, Stop, current_run
from triage.errors import Unavailable

logger = logging.getLogger(__name__)

REASON = {
    "type": "object",
    "properties": {"reason": {"type": "string"}},
    "required": ["reason"],
    "additionalProperties": False,
}


async def _never_run(*_: object) -> None:
    """The step model ends the run as soon as it sees this tool's call."""


_TO_PERSON = FunctionTool(
    f"transfer_to_{PERSON}",
    "Hand the conversation to a member of staff, when the user wants one or no agent can help.",
    REASON,
    _never_run,
)


@dataclass(kw_only=True, eq=False)
class StepModel(Model):
    specialist: Specialist
    llm: Llm | None
    model: str
    streams: bool
    """False when the answer must be whole before anyone may see it."""
    urgent_tools: set[str]
    can_reach_a_person: bool
    """False on a desk that has an agent of that name."""

    async def get_response(self, **request: Any) -> ModelResponse:  # type: ignore[override]
        run = current_run.get()
        run.items = for_history(request["input"])
        output = await self._next(run, prompt_of(request, self.model, run))
        self._stop_for_a_person(run, output)
        if output.text:
            run.said.append((output.text, run.turn.ai_generated))
        return for_the_runner(self._urgent_first(output))

    def stream_response(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("Use Runner.run: text streams to the turn's listener from inside get_response.")

    async def _next(self, run: Run, prompt: Prompt) -> Output:
        turn = run.turn
        turn.ai_generated = False
        turn.has_llm = self.llm is not None and "degraded" not in turn.flags
        step = turn.desk.intercept(turn)
        if step is None and (turn.settings.shortcuts or not turn.has_llm):
            step = await _call(self.specialist.routine, turn)
        if step is None and self.llm and turn.has_llm:
            try:
                return await self._ask(self.llm, run, prompt)
            except Fault as fault:
                _leave_the_llm(run, fault, self.specialist)
            step = await _call(self.specialist.routine, turn)
        item = step_item(step or await self._guess(run))
        with generation_span(model="routine"):
            return Output([message(text_of(item)) if "role" in item else item])

    async def _ask(self, llm: Llm, run: Run, prompt: Prompt) -> Output:
        if run.turn.settings.staffed and self.can_reach_a_person and not run.is_aside:
            prompt = replace(prompt, tools=[*prompt.tools, _TO_PERSON])
        output = await ask(llm, run, prompt, run.items, streams=self.streams)
        if output.is_empty:  # Every sentence was withheld. A guess could change what nobody asked to change.
            raise Stop(run.text("blocked_figure"))
        run.turn.ai_generated = True
        return output

    async def _guess(self, run: Run) -> Step:
        turn = run.turn
        if step := await _call(self.specialist.guess, turn):
            return step
        if self.specialist.needs_llm:
            raise Unavailable(
                f"The {turn.desk.key} desk needs an LLM: set OPENAI_API_KEY.", code="llm_required"
            )
        turn.flag("not_understood")
        return Say(run.text("rephrase"))

    def _stop_for_a_person(self, run: Run, output: Output) -> None:
        names = {made["name"]: made for made in output.calls}
        if self.can_reach_a_person and _TO_PERSON.name in names and not self.urgent_tools & names.keys():
            reason = json.loads(names[_TO_PERSON.name]["arguments"]).get("reason")
            run.wants_person = str(reason or "")
            raise Stop("")

    def _urgent_first(self, output: Output) -> Output:
        """Of two handoffs, the Runner makes the first."""
        urgent = [made for made in output.calls if made["name"] in self.urgent_tools]
        if not urgent or len(output.calls) == 1:
            return output
        others = [item for item in output.items if item not in output.calls]
        rest = [made for made in output.calls if made not in urgent and made["name"] != _TO_PERSON.name]
        return replace(output, items=others + urgent + rest)


async def _call(routine: Routine | None, turn: Turn[Any]) -> Step | None:
    step = routine(turn) if routine else None
    return await step if inspect.isawaitable(step) else step


def _leave_the_llm(run: Run, fault: Fault, specialist: Specialist) -> None:
    """The built-in model finishes this turn; the next one tries the LLM again."""
    turn = run.turn
    if fault.kind == "filtered":
        turn.flag("refused")
        raise Stop(run.text("refused"), undo=True, forget_message=True) from fault
    logger.warning("The LLM failed: %s", fault)
    described = next(each for each in turn.desk.describe()["agents"] if each["key"] == specialist.key)
    needs_llm = described["needs_llm"]
    if needs_llm and not turn.has_begun_effect:
        raise Unavailable(f"This desk needs an LLM, and {fault}.", code="provider_unavailable") from fault
    turn.has_llm = False
    turn.flag("degraded")
    run.said.clear()
    if needs_llm:  # An error would invite a retry of what has already been done.
        raise Stop(run.word_on_the_effect()) from fault


def prompt_of(request: dict[str, Any], model: str, run: Run) -> Prompt:
    """From the arguments of `Model.get_response`."""
    return Prompt(
        model=model,
        instructions=request["system_instructions"],
        tools=request["tools"],
        handoffs=request["handoffs"],
        settings=request["model_settings"],
        output_schema=request["output_schema"],
        stored=request.get("prompt"),
        cache_key=run.turn.session_label,
    )


def for_the_runner(output: Output) -> ModelResponse:
    items = Response.construct(output=output.items).output
    return ModelResponse(output=items, usage=Usage(), response_id=None)


def tool_name(prefix: str, key: str) -> str:
    """Providers take only short ASCII names, so other keys get a digest that can't collide."""
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,50}", key):
        key = f"agent_{hashlib.sha256(key.encode()).hexdigest()[:12]}"
    return f"{prefix}_{key}"


def step_item(step: Step) -> Item:
    if isinstance(step, Say):
        return from_assistant(step.text)
    if isinstance(step, HandOff):
        step = Call(tool_name("transfer_to", step.to), {"reason": step.reason})
    return call(step.tool, json.dumps(dict(step.arguments), ensure_ascii=False, default=str))
