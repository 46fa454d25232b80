"""Everything that a desk's specialists can answer from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from triage.language.retrieval import Hit, Index, Passage
from triage.language.text import normalize

_NEAR = 0.05  # The share of a question that a passage must cover to be worth suggesting.


class Library:
    """A shelf is one agent's passages. The open ones are searched as one, from anywhere on the desk."""

    def __init__(self, shelves: Mapping[str, Sequence[Passage]], open_to_all: Sequence[str]) -> None:
        self.shelves = shelves
        self.open_to_all = tuple(open_to_all)
        self._owners = {passage: agent for agent in reversed(self.open_to_all) for passage in shelves[agent]}
        self._by_title: dict[tuple[str, str], list[Passage]] = {}
        for agent, passages in shelves.items():
            for passage in passages:
                self._by_title.setdefault((agent, bare(passage.title)), []).append(passage)
        self._index = cache(self._new_index)

    def owner(self, passage: Passage) -> str:
        return self._owners[passage]

    def titled(self, message: str, current: str | None) -> tuple[str, Passage] | None:
        """The passage that has the message as its question or heading, and whose it is."""
        for agent in (current, *self.open_to_all):
            if agent and (passages := self._by_title.get((agent, bare(message)))):
                exact = [passage for passage in passages if passage.title == message] or passages
                texts = dict.fromkeys(passage.text for passage in exact)
                return agent, replace(exact[0], text="\n\n".join(texts))
        return None

    def search(self, agents: Sequence[str], query: str, limit: int = 6) -> list[Hit]:
        return self._index(tuple(agents)).search(query, limit, _NEAR)

    def _new_index(self, agents: tuple[str, ...]) -> Index:
        return Index(dict.fromkeys(passage for agent in agents for passage in self.shelves.get(agent, ())))


def bare(text: str) -> str:
    """Without case, spacing or punctuation."""
    return re.sub(r"\W", "", normalize(text)) or text


def in_language(language: str, texts: Sequence[str]) -> list[str]:
    """Those that are written in the language, or all if none is."""
    return [text for text in texts if bool(re.search("[가-힣]", text)) == (language == "ko")] or list(texts)
