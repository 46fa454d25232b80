"""One step by an LLM: continue the provider's chain, and mend what can be mended within the turn's time."""

import asyncio
import random
from dataclasses import dataclass, field, replace

from triage.engine.models.chain import Chain
from triage.engine.models.faults import Fault, as_faults
from triage.engine.models.habits import Habits
from triage.engine.models.items import Item, simplified, text_of, tokens
from triage.engine.models.output import Output, read_output
from triage.engine.models.provider import OnText, Prompt, Provider, Request, Response
from triage.engine.run import Run

MAX_RETRIES = 3
FIRST_PAUSE = 0.2


@dataclass
class Llm:
    provider: Provider
    model: str
    """For the agents that name none."""
    habits: Habits = field(default_factory=Habits)

    @property
    def can_chain(self) -> bool:
        return self.provider.keeps_chains and self.habits.chains

    async def step(
        self, run: Run, prompt: Prompt, items: list[Item], on_text: OnText | None = None
    ) -> Output:
        """`items` are this turn's so far. Raises a `Fault` when the LLM can't take the step."""
        budget = run.turn.settings.context_tokens
        run.chain.fit(max(budget - prompt.size() - tokens(items), budget // 8))
        try:
            async with asyncio.timeout_at(run.deadline):
                return await _Step(self, run, prompt, items, on_text).take()
        except TimeoutError:
            raise Fault("lasting", "the provider didn't answer in time") from None


class _Step:
    """The attempts at one step. Each refusal changes one thing about the next request."""

    def __init__(self, llm: Llm, run: Run, prompt: Prompt, items: list[Item], on_text: OnText | None) -> None:
        self._llm, self._run, self._prompt, self._items = llm, run, prompt, items
        self._on_text = None if llm.habits.thinks_aloud else on_text
        self._is_simple = llm.habits.wants_simple_input
        self._retries = 0
        self._lost_the_chain = False

    async def take(self) -> Output:
        try:
            return await self._until_answered()
        except Fault as fault:
            if fault.kind != "filtered" or not self._leave_out_untried_messages():
                raise
        return await self._until_answered()

    async def _until_answered(self) -> Output:
        while True:
            try:
                return await self._attempt()
            except Fault as fault:
                if fault.kind == "passing":
                    await self._pause(fault)
                elif self._mend(fault):
                    self._run.turn.flag("chain_rebuilt")
                else:
                    raise

    async def _attempt(self) -> Output:
        request = self._request()
        self._run.usage.model_requests += 1
        with as_faults():
            response = await self._llm.provider.send(request)
            self._run.usage.add(**response.usage)
            if request.previous_id and response.previous_id != request.previous_id:
                raise Fault("cannot_chain", "the provider took the chain's id and didn't echo it")
            is_kept = self._llm.can_chain and self._prompt.settings.store is not False
            used = {item["call_id"] for item in self._run.chain.items + self._items if "call_id" in item}
            output = read_output(response.items, response.id if is_kept else None, used)
        self._learn(request, response)
        self._run.own_calls |= {made["call_id"] for made in output.calls}
        return output

    def _request(self) -> Request:
        chain = self._run.chain
        if not self._llm.can_chain:
            chain.restart()
        items = chain.to_send(self._items)
        return Request(
            prompt=self._prompt,
            items=simplified(items, self._run.own_calls) if self._is_simple else items,
            previous_id=chain.response_id,
            is_simple=self._is_simple,
            on_text=self._on_text,
        )

    def _learn(self, request: Request, response: Response) -> None:
        habits = self._llm.habits
        if request.previous_id:
            habits.kept_a_chain()
        if self._is_simple and not habits.wants_simple_input:
            habits.took_only_simple_input()
        elif self._lost_the_chain:
            habits.lost_a_chain()
        text = "".join(text_of(item) for item in response.items if item["type"] == "message")
        habits.thinks_aloud |= "</think>" in text and "<think>" not in text

    def _mend(self, fault: Fault) -> bool:
        """Change what the next attempt sends. False when nothing is left to change."""
        chain = self._run.chain
        if fault.kind == "too_long":
            return _shorten(chain)
        if fault.kind == "cannot_chain" and chain.response_id:
            self._llm.habits.cannot_chain()
        elif fault.kind == "rejected" and chain.response_id:
            self._lost_the_chain = True
            chain.restart()
        elif fault.kind == "rejected" and not self._is_simple:
            self._is_simple = True
        elif fault.kind == "rejected" and self._run.own_calls:
            self._run.own_calls.clear()  # It wants something back with them that we can't give.
        else:
            return False
        return True

    def _leave_out_untried_messages(self) -> bool:
        """A filter may object to an earlier message that routines answered, rather than to this one."""
        chain = self._run.chain
        if not any(item.get("role") == "user" for item in chain.items[chain.seen :]):
            return False
        self._run.chain = replace(chain, items=chain.items[: chain.seen], is_rewritten=True)
        return True

    async def _pause(self, fault: Fault) -> None:
        seconds = fault.retry_after or FIRST_PAUSE * 2**self._retries * random.uniform(0.75, 1.25)
        self._retries += 1
        if self._retries > MAX_RETRIES or asyncio.get_running_loop().time() + seconds >= self._run.deadline:
            raise fault
        await asyncio.sleep(seconds)


def _shorten(chain: Chain) -> bool:
    was_chained, size = chain.response_id is not None, tokens(chain.items)
    chain.shorten(size // 2)
    return was_chained or tokens(chain.items) < size
