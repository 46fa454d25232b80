"""One turn at the parking desk: what the message asked for, and the answer as the tools write it."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

from agents import FunctionTool, ModelBehaviorError, RunContextWrapper

from triage.desks.parking import words
from triage.desks.parking.reading import Changes, Reading
from triage.desks.parking.state import Consultation
from triage.engine.context import Turn
from triage.engine.desk import Call, HandOff, Say, Step, tool
from triage.errors import InvalidInput
from triage.language.figures import numbers_in, unsupported
from triage.savings import Advice, Catalog, Plan, Saver, plan
from triage.texts import Texts

Job = Callable[["Visit"], Call | None]
"""The tool call that the turn still needs from one agent, if any."""

_UNREAD = Reading()
_HARMLESS = {"human", "data_date", "explain_why", "explain_calculation", "compare", "steps"}
_STAGES = {"ask_for_missing", "next_question", "build_plans", "weigh_plans", "present_plans"}


@dataclass
class Visit:
    turn: Turn[Consultation]
    catalog: Catalog
    agenda: Sequence[tuple[str, Job]]
    best_reading: Reading
    news: list[str]
    """What the saver must hear first, whoever writes the answer."""
    seen_question: str | None
    """The fact of the only question that this message can answer."""

    paragraphs: list[tuple[str, str]] = field(default_factory=list)
    """Each tool's name, and its part of the answer."""
    done: set[str] = field(default_factory=set)
    one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    """An LLM may call several tools at once, and they share the state."""
    at_work: str | None = None
    """The agent whose next step is routine, because it just used a tool or a routine handed to it."""
    waits: bool = False
    """The saver must settle something before the consultation goes on."""
    has_figures: bool = False

    # What each agent passes to the next.
    interviewed: Saver | None = None
    plans: Sequence[Plan] | None = None
    compared: Advice | None = None

    @property
    def state(self) -> Consultation:
        return self.turn.state

    @property
    def say(self) -> Texts:
        return words.texts(self.turn.language)

    @property
    def trusts_reading(self) -> bool:
        """With an LLM at hand, code acts on a message only if it understood all of it."""
        return self.turn.llm is None or (self.best_reading.complete and self.turn.settings.shortcuts)

    @property
    def reading(self) -> Reading:
        return self.best_reading if self.trusts_reading else _UNREAD

    @property
    def understood_nothing(self) -> bool:
        read = self.reading
        names_one = read.products and not read.references
        return self.trusts_reading and not any(
            (read.changes, read.answer, read.intents, read.doubt, names_one)
        )

    def asks(self, *intents: str) -> list[str]:
        asked = self.reading.intents
        if self.at_work and self.turn.settings.shortcuts:
            # Routines resume after the LLM's first tool call, so they take on what else was plainly asked.
            asked |= self.best_reading.intents & _HARMLESS
        return [intent for intent in intents if intent in asked]

    def reopen(self) -> None:
        """The request changed, so a question or plans from earlier in this turn no longer hold."""
        self.state.progress.plans_are_current, self.state.progress.wants_advice = False, True
        self.state.progress.chosen_plan = None
        self.done -= _STAGES
        self.paragraphs = [(name, text) for name, text in self.paragraphs if name not in _STAGES]
        self.interviewed = self.plans = self.compared = self.turn.data = self.turn.view = None

    def saver(self) -> Saver:
        if not self.state.is_ready:
            self.state.progress.wants_advice = True
            raise InvalidInput("the amount and the period must be known first", code="not_ready")
        return self.state.saver()

    async def solve(self, function: Callable[..., Any], saver: Saver, *more: object) -> Any:
        """Searches run in a thread, so that other sessions don't wait."""
        self.has_figures = True
        return await asyncio.to_thread(function, self.catalog, saver, self.turn.today, *more)

    async def advice(self) -> Advice:
        """For the answers given so far."""
        advice: Advice = await self.solve(plan, self.saver())
        return advice

    def check_rates(self, changes: Changes) -> None:
        """A tool repeats its arguments, which would make a rate that an LLM invented look like a result."""
        stated = [rate for rate in (changes.min_rate, changes.current_rate) if rate]
        if stated and not self.trusts_reading:
            said = [item["content"] for item in self.turn.chain.items if item.get("role") == "user"]
            known = " ".join([*said, self.turn.message, f"{self.state.min_rate}% {self.state.current_rate}%"])
            if unsupported(" ".join(f"{rate}%" for rate in stated), numbers_in(known)):
                raise ModelBehaviorError("the saver stated no such rate; ask for it")

    def next_job(self) -> tuple[str, Call] | None:
        jobs = ((agent, job(self)) for agent, job in self.agenda)
        return next(((agent, call) for agent, call in jobs if call and call.tool not in self.done), None)

    def text(self) -> str:
        return "\n\n".join(dict.fromkeys([*self.news, *(text for _, text in self.paragraphs if text)]))


def routine(turn: Turn[Consultation]) -> Step | None:
    """Every agent's routine: do the agenda's next job, or hand to the agent whose job it is."""
    visit: Visit = turn.work
    if not visit.trusts_reading and visit.at_work != turn.agent:
        return None
    job = visit.next_job()
    if job is None:
        return Say(visit.text() or visit.say("courtesy.anything_else"))
    agent, call = job
    if agent == turn.agent:
        return call
    visit.at_work = agent
    return HandOff(agent, call.tool.replace("_", " "))


def speaking_tool(function: Callable[..., Awaitable[str]]) -> FunctionTool:
    """A tool that takes the `Visit` and returns its part of the answer. An LLM is told what is next."""

    @wraps(function)
    async def run(context: RunContextWrapper[Turn[Consultation]], *arguments: Any) -> str:
        visit: Visit = context.context.work
        async with visit.one_at_a_time:
            try:
                text = await function(visit, *arguments)
            except InvalidInput as error:
                text = _explained(visit, error)
        visit.done.add(function.__name__)
        visit.paragraphs.append((function.__name__, text))
        visit.at_work = visit.turn.agent
        return json.dumps({"say": text, "next": _next_for_llm(visit)}, ensure_ascii=False)

    run.__annotations__ = function.__annotations__ | {"visit": RunContextWrapper[Any]}
    return tool(run)


def _explained(visit: Visit, error: InvalidInput) -> str:
    if error.code == "not_ready":
        return visit.say("problem.not_ready")
    visit.waits, visit.state.progress.question = True, None
    if error.code == "no_product_below_min_rate":
        visit.state.min_rate = None
    return words.problem(error, visit.say)


def _next_for_llm(visit: Visit) -> str:
    job = visit.next_job()
    if job is None:
        return "reply"
    return job[1].tool if job[0] == visit.turn.agent else f"transfer_to_{job[0]}"


HOW_TOOLS_WORK = """
You are part of a desk that advises savers on Korean parking accounts (파킹통장). Tools do all the arithmetic.
Call every tool that the saver's message needs, together. Each result has `say`, text for the saver, and
`next`: the tool to call next, or `reply`. To reply, give this turn's `say` texts in order, figures unchanged.
If a message is not yours, transfer it: front_desk for general questions, memory, a person or other subjects;
eligibility for the amount, period, limits or one product; question for yes/no answers; comparator for why,
comparisons and what-ifs; formatter for the calculation or the steps. When unsure what was meant, ask."""
