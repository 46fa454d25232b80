"""The transcript that an LLM works from, and how much of it the provider already holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

Item = dict[str, Any]


@dataclass
class Chain:
    items: list[Item] = field(default_factory=list)
    """Earlier turns: the conversation's opening, then the recent ones, whole."""
    response_id: str | None = None
    seen: int = 0
    """How many items, this turn's included, the provider holds under `response_id`."""

    def unseen(self, this_turn: list[Item]) -> list[Item]:
        return (self.items + this_turn)[self.seen :]

    def advance(self, response_id: str, this_turn: list[Item]) -> None:
        self.response_id, self.seen = response_id, len(self.items) + len(this_turn)

    def restart(self) -> None:
        self.response_id, self.seen = None, 0

    def fit(self, room: int) -> None:
        # Going down to half leaves the fresh chain room to grow before it must restart again.
        if tokens(self.items) > room:
            self.shorten(room // 2)

    def shorten(self, room: int) -> None:
        """Keep the opening and the most recent whole turns that fit, on a fresh provider chain."""
        turns = _turns(self.items)
        opening = [item for first in turns[:1] for item in (first[0], first[-1])]
        if tokens(opening) > room:
            opening = [{"role": "user", "content": item["content"][: max(room, 200)]} for item in opening[:1]]
        recent: list[Item] = []
        room -= tokens(opening)
        for turn in reversed(turns[1:]):
            room -= tokens(turn)
            if room < 0:
                break
            recent = turn + recent
        self.items = opening + recent
        self.restart()


def tokens(value: object) -> int:
    """A cautious estimate: a token for each Hangul syllable, or for three other characters."""
    return len(to_json(value)) // 3


def plain(items: Iterable[Any]) -> list[Item]:
    """The Runner's items without their ids, which only the provider that made them would accept."""
    return [_plain(item) for item in items]


def _plain(item: Item) -> Item:
    if "role" not in item:
        return {key: item[key] for key in ("type", "call_id", "name", "arguments", "output") if key in item}
    content = item["content"]
    text = content if isinstance(content, str) else "".join(part["text"] for part in content)
    return {"role": item["role"], "content": text}


def _turns(items: list[Item]) -> list[list[Item]]:
    turns: list[list[Item]] = []
    for item in items:
        if item.get("role") == "user":
            turns.append([])
        turns[-1].append(item)
    return [turn if len(turn) > 1 else [*turn, {"role": "assistant", "content": "…"}] for turn in turns]
