"""The one classifier: multinomial logistic regression over named features."""

import io
import json
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Features = Mapping[str, float]
Example = tuple[Features, str | Set[str]]
"""The features, and the right label, or several of which any would be right."""

_UNIT = 100  # Weights are kept as whole hundredths, so that a saved classifier equals the fitted one.


@dataclass(frozen=True, eq=False)
class Classifier:
    """It has no intercept, so what it has never seen gets even odds. A constant feature gives it one."""

    labels: Sequence[str]
    rows: Mapping[str, int]
    """Each feature's row in `weights`."""
    weights: NDArray[np.int16]
    """A row for each feature and a column for each label."""

    def odds(self, features: Features) -> dict[str, float]:
        """Each label's probability, the likeliest first."""
        known = [name for name in features if name in self.rows]
        values = np.array([features[name] for name in known], np.float32)
        odds = _softmax(values @ self.weights[[self.rows[name] for name in known]] / _UNIT)
        return {self.labels[column]: float(odds[column]) for column in np.argsort(-odds, kind="stable")}

    @classmethod
    def fit(
        cls,
        examples: Iterable[Example],
        *,
        passes: int = 10,
        rate: float = 0.3,
        dropout: float = 0.35,
        min_count: int = 1,
        min_weight: float = 0.0,
    ) -> Self:
        """Fit by AdaGrad; the same examples give the same classifier.

        `rate` suits features with values near 1; divide it by their typical value otherwise. `dropout` hides
        that share of an example's features at each pass, so that none decides alone. `min_count` and
        `min_weight` leave out rare features and slight weights, which makes the file smaller.
        """
        rows: dict[str, int] = {}
        columns: dict[str, int] = {}
        vectors = []
        for features, right in examples:
            labels = [right] if isinstance(right, str) else sorted(right)
            names = sorted(features)
            used = np.array([rows.setdefault(name, len(rows)) for name in names], np.intp)
            values = np.array([features[name] for name in names], np.float32)
            vectors.append((used, values, [columns.setdefault(label, len(columns)) for label in labels]))
        is_common = np.bincount(np.concatenate([used for used, _, _ in vectors])) >= min_count

        weights = np.zeros((len(rows), len(columns)), np.float32)
        moved = np.ones(len(rows), np.float32)
        chance = np.random.default_rng(0)
        for _ in range(passes):
            for index in chance.permutation(len(vectors)):
                used, values, right_columns = vectors[index]
                shown = is_common[used] & (chance.random(len(used)) >= dropout)
                used, values = used[shown], values[shown] / (1 - dropout)
                error = _error(values @ weights[used], right_columns)
                moved[used] += values**2 * (error @ error)
                weights[used] -= np.outer(rate * values / np.sqrt(moved[used]), error)

        weights[abs(weights) < min_weight] = 0
        hundredths = np.rint(weights * _UNIT).astype(np.int16)
        is_kept = np.count_nonzero(hundredths, axis=1) > 0
        return cls(list(columns), _numbered(compress(rows, is_kept)), hundredths[is_kept])

    def save(self, path: Path) -> None:
        """As NumPy's compressed .npz."""
        names = json.dumps({"labels": list(self.labels), "features": list(self.rows)}, ensure_ascii=False)
        content = io.BytesIO()
        np.savez_compressed(content, names=np.frombuffer(names.encode(), np.uint8), weights=self.weights)
        path.write_bytes(content.getvalue())

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as content:
            names = json.loads(content["names"].tobytes())
            return cls(names["labels"], _numbered(names["features"]), content["weights"])


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


def _softmax(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    odds: NDArray[np.float32] = np.exp(scores - scores.max())
    odds /= odds.sum()
    return odds


def _error(scores: NDArray[np.float32], right: Sequence[int]) -> NDArray[np.float32]:
    """The slope of the loss: the odds as they are, less the odds if only the right labels had any."""
    error = _softmax(scores)
    error[right] -= _softmax(scores[right])
    return error
