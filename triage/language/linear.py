"""A small classifier over named features: multinomial logistic regression, fitted ahead of time."""

import gzip
import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

from triage.language.text import rx

Features = Mapping[str, float]
Example = tuple[Features, Set[str]]
"""The features, and the labels of which any would be right."""

_SCALE = 100  # Weights are kept as whole hundredths.
_SHOWN = 0.65  # The share of its features that an example shows at each pass, so that none decides alone.


@dataclass(frozen=True)
class Classifier:
    weights: Mapping[str, Mapping[str, int]]
    """By label, then by feature."""

    def odds(self, features: Features) -> dict[str, float]:
        """Each label's probability."""
        scores = {
            label: sum(weights[name] * features[name] for name in weights.keys() & features.keys()) / _SCALE
            for label, weights in self.weights.items()
        }
        top = max(scores.values())
        total = sum(math.exp(score - top) for score in scores.values())
        return {label: math.exp(score - top) / total for label, score in scores.items()}

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(json.loads(gzip.decompress(path.read_bytes())))

    def save(self, path: Path) -> None:
        text = json.dumps(self.weights, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
        path.write_bytes(gzip.compress(text.encode(), mtime=0))

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> Self:
        """By AdaGrad. Rare features and slight weights are left out: they cost size and add nothing."""
        import numpy as np  # Slow to import, and not needed to read a message.

        labels = sorted({label for _, right in examples for label in right})
        seen = Counter(name for features, _ in examples for name in features)
        names = sorted(name for name, times in seen.items() if times >= 3)
        column = {name: index for index, name in enumerate(names)}
        rows = [
            (np.array([column[name] for name in x], int), np.array([*x.values()]), np.isin(labels, [*right]))
            for x, right in (({n: f[n] for n in sorted(f) if n in column}, right) for f, right in examples)
        ]
        weights, moved = np.zeros((len(names), len(labels))), np.ones((len(names), len(labels)))
        chance = np.random.default_rng(0)
        for _ in range(20):
            for columns, values, is_right in (rows[index] for index in chance.permutation(len(rows))):
                shown = chance.random(len(columns)) < _SHOWN
                columns, values = columns[shown], values[shown] / _SHOWN
                scores = values @ weights[columns]
                odds = np.exp(scores - scores.max()) + 1e-12
                slope = np.outer(values, odds / odds.sum() - odds * is_right / (odds * is_right).sum())
                moved[columns] += slope**2
                weights[columns] -= 0.15 * slope / np.sqrt(moved[columns])
        kept = ({names[i]: round(_SCALE * w[i]) for i in np.flatnonzero(abs(w) >= 0.07)} for w in weights.T)
        return cls(dict(zip(labels, kept, strict=True)))


def pieces(text: str) -> set[str]:
    """Latin words and their pairs, and runs of up to three other characters: Korean spacing is erratic."""
    words = rx(r"[a-z']+|[Ⓐ-Ⓩ]").findall(text)
    runs = rx(r"[a-z']+").split(text.replace(" ", ""))
    found = {run[at : at + size] for run in runs for size in (1, 2, 3) for at in range(len(run))}
    return {*found, *words, *map(" ".join, pairwise(words))}
