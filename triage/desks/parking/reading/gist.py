"""A second opinion on a whole message, from classifiers fitted on labelled messages."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from triage.language.linear import Classifier, Features, pieces

WEIGHTS = Path(__file__).with_name("weights")


@cache
def classifier(name: str) -> Classifier:
    return Classifier.load(WEIGHTS / f"{name}.json.gz")


def features(text: str, by_rules: Iterable[str]) -> Features:
    """What the grammar made of the text is a feature too, so a classifier learns when to trust it."""
    text = text.strip()[-200:]
    found = dict.fromkeys(pieces(f"^{text}$"), 0.5)
    found |= {f"end:{piece}": 0.5 for piece in pieces(" ".join(text.split()[-2:]))}
    return found | {f"rules:{finding}": 1.0 for finding in by_rules}
