"""The history that an LLM works from, and how much of it the provider already holds."""

from dataclasses import dataclass, field

from triage.engine.models.items import Item, from_assistant, from_user, text_of, tokens


@dataclass
class Chain:
    items: list[Item] = field(default_factory=list)
    """The turns before this one, as the session's log gives them."""
    response_id: str | None = None
    seen: int = 0
    """How many items, this turn's included, the provider has accepted. It holds them under `response_id`."""
    is_rewritten: bool = False
    """`items` were shortened or filtered, so they must be stored to stand in for the log so far."""
    carried: int = 0
    """How many of this turn's first items are really earlier ones, moved there for a handoff's filter."""

    def to_send(self, this_turn: list[Item]) -> list[Item]:
        whole = self.items + this_turn
        return whole[self.seen :] if self.response_id else whole

    def advance(self, response_id: str | None, this_turn: list[Item]) -> None:
        self.response_id, self.seen = response_id, len(self.items) + len(this_turn)

    def restart(self) -> None:
        self.response_id = None

    def rewrite(self, items: list[Item]) -> None:
        self.items, self.response_id, self.seen, self.is_rewritten = items, None, 0, True

    def fit(self, room: int) -> None:
        # Going down to half leaves the fresh chain room to grow before it must restart again.
        if tokens(self.items) > room:
            self.shorten(room // 2)

    def shorten(self, room: int) -> None:
        """Keep the opening and the most recent whole turns that fit."""
        turns = _turns(self.items)
        opening = _opening(turns[0], room) if turns else []
        room -= tokens(opening)
        recent: list[Item] = []
        for turn in reversed(turns[1:]):
            room -= tokens(turn)
            if room < 0:
                break
            recent = turn + recent
        self.rewrite(opening + recent)

    def settle(self, this_turn: list[Item], answer: str) -> list[Item]:
        """This turn's items as the log keeps them, in which the assistant said exactly what was shown."""
        if self.carried:
            self.items, self.is_rewritten = self.items + this_turn[: self.carried], True
            this_turn = this_turn[self.carried :]
        drafts = [text_of(item) for item in this_turn if _is_draft(item, answer)]
        if "\n\n".join(drafts) == answer:
            return this_turn
        held = this_turn[: max(0, self.seen - len(self.items))]
        held_drafts = [text_of(item) for item in held if _is_draft(item, answer)]
        kept = [item for item in this_turn if not _is_draft(item, answer)]
        self.seen -= len(held_drafts)
        while kept and kept[-1].get("type") == "reasoning":  # It can't be sent without its own message.
            kept.pop()
            self.seen = min(self.seen, len(self.items) + len(kept))
        if not all(draft in answer for draft in held_drafts):
            self.restart()
        return [*kept, from_assistant(answer)] if answer else kept


def _is_draft(item: Item, answer: str) -> bool:
    """A model that marks a message as commentary knows that it isn't the answer."""
    if item.get("role") != "assistant":
        return False
    return item.get("phase") != "commentary" or text_of(item) in answer


def _turns(items: list[Item]) -> list[list[Item]]:
    """A turn begins with the user's message, or with the notes just before it."""
    turns: list[list[Item]] = []
    has_begun = False
    for item in items:
        begins = item.get("role") in ("user", "developer")
        if not turns or (begins and not has_begun):
            turns.append([])
        has_begun = item.get("role") == "developer"
        turns[-1].append(item)
    return turns


def _opening(turn: list[Item], room: int) -> list[Item]:
    def last(role: str) -> str:
        return next((text_of(item) for item in reversed(turn) if item.get("role") == role), "…")

    opening = [from_user(last("user")), from_assistant(last("assistant"))]
    if tokens(opening) > room:
        return [from_user(last("user")[: max(room, 200)]), from_assistant("…")]
    return opening
