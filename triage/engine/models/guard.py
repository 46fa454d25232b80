"""No sum of money or rate that an LLM made up reaches the user."""

import re
from functools import cached_property
from typing import Any

from triage.engine.context import Turn
from triage.engine.models.chain import Item
from triage.language.figures import Figure, numbers_in, unsupported

_UP_TO_LAST_SENTENCE_END = re.compile(r".*(?:[.!?。](?=\s)|\n)", re.DOTALL)


class InventedFigure(Exception):
    pass


class FigureGuard:
    """Trusts the instructions, the user, tool results, and earlier answers, which passed in their turn."""

    def __init__(self, turn: Turn[Any], instructions: str, items: list[Item]) -> None:
        self._turn = turn
        self._instructions = instructions
        self._items = items

    def check(self, text: str) -> None:
        # Most text holds no figure at all, and then the sources needn't be read.
        if self._turn.desk.check_figures and unsupported(text, set()) and unsupported(text, self._known):
            raise InventedFigure

    def show_passed_sentences(self, text_so_far: str) -> None:
        finished = _UP_TO_LAST_SENTENCE_END.match(text_so_far.lstrip())
        if finished and finished[0] != self._turn.shown:
            self.check(finished[0])
            self._turn.show(finished[0].rstrip())

    @cached_property
    def _known(self) -> set[Figure]:
        known, unsourced = numbers_in(self._instructions), set[Figure]()
        for item in self._turn.chain.items + self._items:
            figures = numbers_in(
                str(item.get("content") or item.get("output") or item.get("arguments") or "")
            )
            if "arguments" in item:
                unsourced |= figures - known
            else:  # A result may merely repeat what the LLM put in the call.
                known |= figures if "role" in item else figures - unsourced
        return known
