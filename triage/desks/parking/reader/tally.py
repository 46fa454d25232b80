"""Keeps count of which things of a labelled message have been used, so that none is dropped in silence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from triage.desks.parking.reader.labels import UNSURE
from triage.desks.parking.reader.things import Thing
from triage.desks.parking.reader.types import Context, Why


@dataclass
class Tally:
    context: Context
    labels: Mapping[str, str]  # By head.
    things: Sequence[Thing]  # With their roles.
    cues: set[str]  # The lists of words.toml's cues that the message has a word of.
    changes: dict[str, Any] = field(default_factory=dict)
    used: set[Thing] = field(default_factory=set)
    refused: dict[Thing, Why] = field(default_factory=dict)
    rough: list[Thing] = field(default_factory=list)  # Their day had to be chosen for them.

    def says(self, label: str) -> bool:
        return label in self.labels.values()

    def outside(self, word: str) -> list[Thing]:
        return [each for each in self.things if each.kind == "outside" and each.word == word]

    def having(self, *roles: str) -> list[Thing]:
        """The things with one of these roles that nothing has used yet."""
        return [each for each in self.things if each.role in roles and each not in self.used]

    def take(self, *roles: str, kind: str | None = None) -> list[Thing]:
        taken = [each for each in self.having(*roles) if kind in (None, each.kind)]
        self.used.update(taken)
        return taken

    def take_one(self, role: str) -> Thing | None:
        """For a role that can have one value only. A message that gives it two is asked about beforehand."""
        return next(iter(self.take(role)), None)

    def refuse(self, things: Iterable[Thing], why: Why) -> None:
        self.refused |= dict.fromkeys(things, why)

    def is_unsure_of(self, *kinds: str) -> bool:
        return any(each.role == UNSURE and each.kind in kinds for each in self.things)

    def has_a_sum_between(self, one: Thing, other: Thing) -> bool:
        first, last = sorted((one.start, other.start))
        return any(each.won and first < each.start < last for each in self.things)

    def value(self, name: str) -> Any:
        """A field of the request, with the changes so far."""
        return self.changes.get(name, self.context.request.get(name))


def pair(owners: Sequence[Thing], details: Sequence[Thing]) -> dict[Thing, list[Thing]]:
    """Which details belong to each owner: in order if they are as many, and otherwise by nearness."""
    if len(owners) == len(details):
        return {owner: [detail] for owner, detail in zip(owners, details, strict=True)}
    paired: dict[Thing, list[Thing]] = {owner: [] for owner in owners}
    for detail in details if owners else ():
        paired[min(owners, key=lambda owner: gap(owner, detail))].append(detail)
    return paired


def gap(one: Thing, other: Thing) -> int:
    return max(one.start - other.end, other.start - one.end)
