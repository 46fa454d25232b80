"""One step by the LLM: continue the provider's chain, and mend what can be mended within the turn's time."""

import asyncio
import itertools
import random
from typing import Any

from triage.engine.context import Turn
from triage.engine.models.chain import Item, tokens
from triage.engine.models.faults import Fault
from triage.engine.models.provider import OnText, Output, Prompt, Provider

MAX_RETRIES = 3
FIRST_PAUSE = 0.2


class Llm:
    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self.can_chain = provider.has_responses

    async def step(
        self, turn: Turn[Any], prompt: Prompt, items: list[Item], on_text: OnText | None
    ) -> Output:
        """`items` are this turn's so far. Raises a `Fault` when the LLM can't take the step."""
        turn.chain.fit(turn.settings.context_tokens - prompt.size() - tokens(items))
        retries = itertools.count()
        try:
            async with asyncio.timeout_at(turn.deadline):
                while True:
                    try:
                        return await self._attempt(turn, prompt, items, on_text)
                    except Fault as fault:
                        if fault.kind == "passing":
                            await _pause(turn, fault, next(retries))
                        elif not self._mend(turn, fault):
                            raise
        except TimeoutError:
            raise Fault("lasting", "the provider didn't answer in time") from None

    async def _attempt(
        self, turn: Turn[Any], prompt: Prompt, items: list[Item], on_text: OnText | None
    ) -> Output:
        chain = turn.chain
        if not self.can_chain:
            chain.restart()
        turn.usage.model_requests += 1
        output = await self.provider.request(prompt, chain.unseen(items), chain.response_id, on_text)
        turn.usage.input_tokens += output.input_tokens
        turn.usage.output_tokens += output.output_tokens
        _check_usable(output, prompt, items)
        if self.can_chain and output.id:
            chain.advance(output.id, items + output.items())
        return output

    def _mend(self, turn: Turn[Any], fault: Fault) -> bool:
        """Change what the next attempt sends. False when nothing is left to change."""
        chain = turn.chain
        if fault.kind in ("chain_lost", "cannot_chain") and chain.response_id:
            self.can_chain &= fault.kind == "chain_lost"
            chain.restart()
        elif fault.kind == "too_long":
            before = (tokens(chain.items), chain.response_id is not None)
            chain.shorten(before[0] // 2)
            if (tokens(chain.items), False) >= before:
                return False
        else:
            return False
        turn.flag("chain_rebuilt")
        return True


async def _pause(turn: Turn[Any], fault: Fault, retry: int) -> None:
    seconds = fault.retry_after or FIRST_PAUSE * 2**retry * random.uniform(0.75, 1.25)
    if retry >= MAX_RETRIES or asyncio.get_running_loop().time() + seconds >= turn.deadline:
        raise fault
    await asyncio.sleep(seconds)


def _check_usable(output: Output, prompt: Prompt, items: list[Item]) -> None:
    """Catch here what would otherwise end the whole run, so that the built-in model can take over."""
    if not output.text and not output.calls:
        raise Fault("lasting", "the LLM's response is empty")
    names = {tool.name for tool in prompt.tools} | {handoff.tool_name for handoff in prompt.handoffs}
    used = {item.get("call_id") for item in items}
    for call in output.calls:
        if call["name"] not in names or not call["call_id"] or call["call_id"] in used:
            raise Fault("lasting", "the LLM called an unknown tool or reused a call id")
        used.add(call["call_id"])
