"""One turn at the parking desk: what is still to do, and the answer as it is put together."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple, TypeVar

from triage.desks.parking import words
from triage.desks.parking.state import Consultation, Progress
from triage.engine.context import Turn
from triage.engine.desk import Call, Say
from triage.errors import InvalidInput
from triage.savings import Advice, Catalog, Plan, Saver, plan
from triage.savings.workers import solve
from triage.texts import Texts

MOST_PRODUCTS_TOLD = 40

Result = TypeVar("Result")


class Errand(NamedTuple):
    """A tool that one agent is to call, or words that it is to say."""

    agent: str
    step: Call | Say


class Paragraph(NamedTuple):
    text: str
    is_verbatim: bool = False
    """It is shown under an LLM's words too. Other paragraphs are only material for them."""


@dataclass
class Visit:
    turn: Turn[Consultation]
    catalog: Catalog

    errands: list[Errand] = field(default_factory=list)
    llm_leads: bool = False
    """The message is no closed form: the LLM picks the tools and has the last word."""
    is_typed: bool = False
    """The message is a `set` or a suggestion, which code takes even with shortcuts off."""
    called: list[str] = field(default_factory=list)
    llm_steps: int = 0
    one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    """An LLM may call several tools at once, and they share the state."""

    # What stops the consultation from going on.
    is_refused: bool = False
    has_unused_fact: bool = False

    # What each agent passes to the next.
    is_changed: bool = False
    has_asked: bool = False
    is_interviewed: bool = False
    plans: Sequence[Plan] | None = None
    weighed: Advice | None = None

    # The answer.
    news: list[str] = field(default_factory=list)
    paragraphs: list[Paragraph] = field(default_factory=list)
    plan_text: str = ""
    asks_what_is_done: bool = False
    suggestions: dict[str, list[Call]] = field(default_factory=dict)
    has_figures: bool = False
    is_written_by_code: bool = False

    @property
    def state(self) -> Consultation:
        return self.turn.state

    @property
    def progress(self) -> Progress:
        return self.turn.state.progress

    @property
    def today(self) -> date:
        return self.turn.today

    @property
    def say(self) -> Texts:
        return words.texts(self.turn.language)

    def suggest(self, key: str, call: Call, **values: object) -> None:
        self.suggestions[self.say(f"suggest.{key}", **values)] = [call]

    def note_rates(self, product_id: str, *rates: float | None) -> None:
        told = self.progress.rates_told
        earlier = told.pop(product_id, [])
        told[product_id] = list(dict.fromkeys([*filter(None, rates), *earlier]))[:8]
        self.progress.rates_told = dict(list(told.items())[-MOST_PRODUCTS_TOLD:])

    def sum_to_look_up(self, given: int | None) -> int | None:
        self.progress.looked_up_amount = given or self.progress.looked_up_amount
        return given or self.state.amount or self.progress.looked_up_amount

    def reopen(self) -> None:
        """The request changed, so no earlier question or plan holds, not even one from this turn."""
        progress = self.progress
        progress.wants_advice, progress.plans_are_current = True, False
        progress.question = progress.pinned = progress.chosen_plan = progress.earlier_plan = None
        progress.suggested = {}
        self.is_changed = True
        self.has_asked = self.is_interviewed = self.asks_what_is_done = False
        self.plans = self.weighed = self.turn.data = self.turn.view = None
        self.plan_text = ""

    def saver(self) -> Saver:
        if self.state.missing:
            self.progress.wants_advice = True
            raise InvalidInput("the amount and the period must be known first", code="not_ready")
        return self.state.to_plan()

    async def solve(self, search: Callable[..., Result], saver: Saver, *more: object) -> Result:
        """Searches run in worker processes, so that other sessions don't wait."""
        self.has_figures = True
        result: Result = await solve(search, self.catalog, saver, self.today, *more)
        return result

    async def advice(self) -> Advice:
        """For the answers given so far."""
        advice = self.weighed or await self.solve(plan, self.saver())
        self.note_rates_of(advice)
        return advice

    def note_rates_of(self, advice: Advice) -> None:
        for each in (*advice.plans, advice.starred):
            for account in each.accounts:
                rates = (account.rate, account.rate_without_bonuses, account.rate_after_bonus)
                self.note_rates(account.product_id, *rates)
