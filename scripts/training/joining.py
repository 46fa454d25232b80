"""Longer messages made of labelled clauses.

Savers put an amount, a period and a wish or two in any order. Writing out every order would take tens of
thousands of lines, so the clauses are labelled once and joined here, by a seeded chance.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scripts.training.messages import Message, Span
from triage.desks.parking.reader.labels import NONE
from triage.language.text import rx

_ONCE = {"amount", "each", "part", "end", "start", "reserve", "accounts", "least", "current", "age"}
_SHORT = 40  # Characters.
_GAPS = (" ", " ", " ", ", ", ". ")


def joined(messages: Sequence[Message], count: int) -> Iterator[Message]:
    chance = random.Random(0)
    pools = [_Pool([each for each in messages if _is_korean(each) == korean]) for korean in (True, False)]
    for _ in range(count):
        [pool] = chance.choices(pools, weights=(4, 1))
        whole, *others = pool.draw(chance)
        for other in others:
            if _go_together(whole, other):
                whole = _join(whole, other, chance.choice(_GAPS))
        yield replace(whole, place="joined")


class _Pool:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.clauses = [each for each in messages if each.place.startswith("clauses")]
        self.amounts = [each for each in self.clauses if _roles(each) == {"amount"}]
        self.periods = [each for each in self.clauses if _roles(each) == {"end"}]
        self.requests = [each for each in self.clauses if each.labels["ask"] != NONE]
        short = [each for each in messages if len(each.text) < _SHORT and "ask" in each.labels]
        self.openings = [each for each in short if each.stage == "first" and _roles(each)]
        self.replies = [each for each in short if each.labels["answer"] != NONE and len(each.text) < 10]

    def draw(self, chance: random.Random) -> list[Message]:
        """Clauses in the order in which they are said."""
        wishes = chance.choices(self.clauses, k=chance.choice((1, 1, 1, 2)))
        style = chance.random()
        if style < 0.05:
            return [chance.choice(self.replies), wishes[0]]
        if style < 0.2:
            return [
                replace(wishes[0], stage="plans"),
                *wishes[1:],
                *self._perhaps(self.requests, 0.3, chance),
            ]
        if style < 0.35:  # 3천만원 6개월, and then the rest.
            terse = [
                chance.choice([each for each in pool if _is_terse(each)])
                for pool in (self.amounts, self.periods)
            ]
            return [replace(each, stage="first") for each in terse + wishes]
        if style < 0.5:
            drawn = [chance.choice(self.openings), wishes[0]]
        else:
            drawn = [
                *self._perhaps(self.amounts, 0.9, chance),
                *self._perhaps(self.periods, 0.85, chance),
                *wishes,
            ]
        if chance.random() < 0.6:
            chance.shuffle(drawn)
        return [replace(each, stage="first") for each in drawn + self._perhaps(self.requests, 0.25, chance)]

    @staticmethod
    def _perhaps(pool: Sequence[Message], likelihood: float, chance: random.Random) -> list[Message]:
        return [chance.choice(pool)] if chance.random() < likelihood else []


def _go_together(one: Message, other: Message) -> bool:
    labels_agree = all(NONE in (label, other.labels[head]) for head, label in one.labels.items())
    roles = _roles(one) | _roles(other)
    has_no_end = "open_ended" in (one.labels["horizon"], other.labels["horizon"])
    return labels_agree and not (_roles(one) & _roles(other) & _ONCE) and not (has_no_end and "end" in roles)


def _join(one: Message, other: Message, gap: str) -> Message:
    shift = len(one.text) + len(gap)
    spans = (Span(span.start + shift, span.end + shift, span.role) for span in other.spans)
    labels = {head: other.labels[head] if label == NONE else label for head, label in one.labels.items()}
    return replace(one, labels=labels, text=one.text + gap + other.text, spans=(*one.spans, *spans))


def _is_terse(message: Message) -> bool:
    return len(message.text) - sum(span.end - span.start for span in message.spans) <= len("for ")


def _roles(message: Message) -> set[str]:
    return {span.role for span in message.spans}


def _is_korean(message: Message) -> bool:
    return bool(rx("[가-힣]").search(message.text)) or not rx("[a-z]").search(message.text)
