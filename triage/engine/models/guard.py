"""No sum of money or rate that an LLM made up reaches the user."""

import re
from functools import cached_property

from triage.engine.desk import Desk
from triage.engine.models.items import Item, text_of
from triage.engine.run import Run
from triage.language.figures import Figure, numbers_in, numbers_meant, unsupported

_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?。])(?=\s)|(?<=\n)")


class Guard:
    """Trusts the instructions, the user, tool results, and earlier answers, which passed in their turn."""

    def __init__(self, run: Run, instructions: str, items: list[Item]) -> None:
        self._run = run
        self._desk: Desk = run.turn.desk  # type: ignore[type-arg]
        self._instructions = instructions
        self._items = items
        self._verdicts: dict[tuple[str, str], str | None] = {}

    @property
    def is_on(self) -> bool:
        return self._desk.check_figures or type(self._desk).objection is not Desk.objection

    def objections(self, text: str) -> list[str]:
        return [objection for _, objection in self._judged(_SENTENCE_END.split(text)) if objection]

    def passed(self, text: str) -> str:
        """The text without the sentences that are objected to."""
        judged = self._judged(_SENTENCE_END.split(text))
        return "".join(sentence for sentence, objection in judged if not objection).strip()

    def passed_so_far(self, growing_text: str) -> str:
        """The finished sentences, up to the first that is objected to."""
        if not self.is_on:
            return growing_text.rstrip()
        passed = ""
        for sentence, objection in self._judged(_SENTENCE_END.split(growing_text)[:-1]):
            if objection:
                break
            passed += sentence
        return passed.rstrip()

    def _judged(self, sentences: list[str]) -> list[tuple[str, str | None]]:
        judged, earlier = [], ""
        for sentence in sentences:
            if (sentence, earlier) not in self._verdicts:
                self._verdicts[sentence, earlier] = self._objection(sentence, earlier)
            objection = self._verdicts[sentence, earlier]
            judged.append((sentence, objection))
            earlier += "" if objection else sentence
        return judged

    def _objection(self, sentence: str, earlier: str) -> str | None:
        # Most text holds no figure at all, and then the sources needn't be read.
        has_figures = self._desk.check_figures and unsupported(sentence, set())
        if has_figures and (figures := unsupported(sentence, self._known, earlier)):
            return (
                f"{', '.join(figures)} came from no tool and not from the user. Leave it out, get it from "
                "a tool, or, if it is plain arithmetic, write the numbers that it comes from beside it."
            )
        return self._desk.objection(self._run.turn, sentence, earlier)

    @cached_property
    def _known(self) -> set[Figure]:
        known, unsourced = numbers_in(self._instructions), set[Figure]()
        for item in self._run.chain.items + self._items:
            if "arguments" in item:
                unsourced |= numbers_in(str(item["arguments"])) - known
            elif item.get("role") == "user":
                known |= numbers_meant(text_of(item))
            elif "role" in item:
                known |= numbers_in(text_of(item))
            elif "output" in item:  # A result may merely repeat what the LLM put in the call.
                known |= numbers_in(text_of(item)) - unsourced
        return known
