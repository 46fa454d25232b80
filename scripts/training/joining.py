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
_STYLES = {"reply": 5, "follow-up": 15, "terse": 15, "opening": 15, "clauses": 50}  # Percent.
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
        self.terse_amounts = list(filter(_is_terse, self.amounts))
        self.terse_periods = list(filter(_is_terse, self.periods))
        self.requests = [each for each in self.clauses if each.labels["ask"] != NONE]
        short = [each for each in messages if len(each.text) < _SHORT and "ask" in each.labels]
        self.openings = [each for each in short if each.stage == "first" and _roles(each)]
        self.replies = [each for each in short if each.labels["answer"] != NONE and len(each.text) < 10]

    def draw(self, chance: random.Random) -> list[Message]:
        """Clauses in the order in which they are said. The first one gives the stage."""

        def perhaps(pool: Sequence[Message], likelihood: float) -> list[Message]:
            return [chance.choice(pool)] if chance.random() < likelihood else []

        wishes = chance.choices(self.clauses, k=chance.choice((1, 1, 1, 2)))
        [style] = chance.choices(list(_STYLES), list(_STYLES.values()))
        if style == "reply":
            return [chance.choice(self.replies), wishes[0]]
        if style == "follow-up":
            return [replace(each, stage="plans") for each in wishes + perhaps(self.requests, 0.3)]
        if style == "terse":  # 3천만원 6개월, and then the rest.
            terse = [chance.choice(self.terse_amounts), chance.choice(self.terse_periods)]
            return [replace(each, stage="first") for each in terse + wishes]
        if style == "opening":
            drawn = [chance.choice(self.openings), wishes[0]]
        else:
            drawn = perhaps(self.amounts, 0.9) + perhaps(self.periods, 0.85) + wishes
        if chance.random() < 0.6:
            chance.shuffle(drawn)
        return [replace(each, stage="first") for each in drawn + perhaps(self.requests, 0.25)]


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
