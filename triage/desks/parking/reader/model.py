"""The learned model: one linear classifier for each thing that is decided. `scripts/train` fits it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from triage.desks.parking.reader.features import Outline
from triage.desks.parking.reader.labels import HEADS, NONE, ROLES
from triage.desks.parking.reader.things import Thing
from triage.language.classifier import Classifier

WEIGHTS = Path(__file__).with_name("weights")
# Kinds that have roles in common share a classifier.
ROLE_HEADS = {kind: f"{kind}_role" for kind in ROLES}
ROLE_HEADS |= {"number": "sum_role", "period": "time_role", "date": "time_role"}

Odds = Mapping[str, float]
"""Each label's probability, the likeliest first."""


@dataclass(frozen=True)
class Guess:
    labels: Mapping[str, Odds]  # By head.
    roles: Sequence[Odds]  # One for each thing.


@dataclass(frozen=True)
class Model:
    heads: Mapping[str, Classifier]

    def guess(self, outline: Outline, things: Sequence[Thing]) -> Guess:
        """Sums, then the other things, then the whole message, each in the light of what came before."""
        labelled = list(things)
        roles: list[Odds] = [{NONE: 1.0}] * len(things)
        sums_first = sorted(range(len(things)), key=lambda index: not things[index].won)
        for index in sums_first:
            if things[index].kind in ROLES:
                roles[index] = self._role(outline, labelled, index)
                labelled[index] = replace(things[index], role=likeliest(roles[index]))
        of_message = outline.of_message(labelled)
        labels = {head: self.heads[head].odds(of_message) for head in HEADS}
        if outline.stage != "question":
            labels["answer"] = {NONE: 1.0}
        return Guess(labels, roles)

    def _role(self, outline: Outline, things: Sequence[Thing], index: int) -> Odds:
        kind = things[index].kind
        odds = self.heads[ROLE_HEADS[kind]].odds(outline.of_thing(things, index))
        possible = {role: chance for role, chance in odds.items() if role == NONE or role in ROLES[kind]}
        total = sum(possible.values()) or 1
        return {role: chance / total for role, chance in possible.items()}

    def save(self, folder: Path) -> None:
        for head, classifier in self.heads.items():
            classifier.save(folder / f"{head}.npz")


@cache
def shipped() -> Model:
    return Model({head: Classifier.load(WEIGHTS / f"{head}.npz") for head in {*HEADS, *ROLE_HEADS.values()}})


def likeliest(odds: Odds) -> str:
    return next(iter(odds))
