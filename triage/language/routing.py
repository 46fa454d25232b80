"""Routing by examples: which of a desk's routes a message resembles, and how much."""

import hashlib
import json
import logging
import math
import os
import unicodedata
import zipfile
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from triage.language.classifier import Classifier, Example
from triage.language.words import keywords, meanings, pieces, words

logger = logging.getLogger(__name__)

_NOWHERE = ""  # The label of a message that resembles no example, and the feature that every message has.
_LENGTH = 4  # Of each message's vector.
_UNKNOWN_WEIGHT = 3.5
_FITS_KEPT = 20
_WORTH_KEEPING = 300  # Fewer examples are fitted about as fast as they are loaded.


class Router:
    """Making one fits it, which takes seconds for thousands of examples: keep that off the event loop."""

    def __init__(self, examples: Mapping[str, Sequence[str]], cache: Path | None = None) -> None:
        self._examples = {route: texts for route, texts in examples.items() if texts}
        self._count = sum(map(len, self._examples.values()))
        # A few examples can't tell grammar from subject, so grammar counts for less until there are 10,000.
        self._plenty = min(math.log10(self._count + 2) / 4, 1) ** 4
        self._grammar_weight = 0.2 + 0.8 * self._plenty
        self._classifier = self._kept_fit(cache) if cache and self._count >= _WORTH_KEEPING else self._fit()

    @property
    def enough(self) -> float:
        """The odds that make a fit. Few routes give fair odds by chance, and many examples give bold ones."""
        return 0.01 + 0.12 * self._plenty + 0.55 / math.sqrt(max(len(self._examples), 2))

    def odds(self, message: str) -> dict[str, float]:
        """Each route's probability, the likeliest first. The rest is the chance that none fits."""
        odds = self._classifier.odds(self._vector(self._features(message), self._classifier.rows))
        del odds[_NOWHERE]
        return odds

    def _fit(self) -> Classifier:
        rate = 0.15 + 0.55 * math.sqrt(self._plenty)  # Long strides over few examples end up anywhere.
        return Classifier.fit(self._labelled(), passes=8, rate=rate, dropout=0.6)

    def _labelled(self) -> Iterator[Example]:
        most = max(map(len, self._examples.values()), default=0)
        for route, texts in self._examples.items():
            # Repeats keep a route with five examples from being drowned by one with five hundred.
            repeats = max(round(math.sqrt(most / len(texts))), math.ceil(10 / len(texts)))
            for text in texts:
                features = self._features(text)
                yield from [(self._vector(features, features), route)] * repeats
        yield from [({_NOWHERE: 1.0}, _NOWHERE)] * max(self._count // 4, 60)

    def _features(self, text: str) -> dict[str, float]:
        every = words(text)
        features = {f"{a}+{b}": 0.8 * self._grammar_weight for a, b in pairwise(["", *every, ""])}
        for weight, some in ((self._grammar_weight, every), (1.0, keywords(text))):
            for word in some:
                for piece in _word_pieces(word):
                    # The start of an English word tells its subject; "restroom" is no kind of room.
                    is_inner = word.isascii() and (len(piece) < 4 or not piece.startswith(" "))
                    features[piece] = 0.6 * (self._grammar_weight**1.5 if is_inner else weight)
                features |= dict.fromkeys(meanings(word), 0.6 * weight)
                features[f"={_root(word)}"] = weight
        return features

    def _vector(self, features: Mapping[str, float], known: Container[str]) -> dict[str, float]:
        """What no example has takes up much of the vector's length, and so leaves less to what is known."""
        values = (value if name in known else value * _UNKNOWN_WEIGHT for name, value in features.items())
        # Up to a point: with few examples, most words of any long message are unknown.
        length = min(math.hypot(*values) or 1, 5.5 + 20 * self._plenty)
        return {name: value * _LENGTH / length for name, value in features.items()} | {_NOWHERE: 1.0}

    def _kept_fit(self, cache: Path) -> Classifier:
        """The file is named after all that decides a fit: the examples, and the code that reads them."""
        digest = hashlib.sha256(json.dumps(self._examples).encode())
        for name in ("routing.py", "classifier.py", "words.py", "synonyms.txt"):
            digest.update(Path(__file__).with_name(name).read_bytes())
        path = cache / f"router-{digest.hexdigest()[:32]}.npz"
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
            return Classifier.load(path)
        classifier = self._fit()
        try:
            _keep(classifier, path)
        except OSError as error:
            logger.warning("The router will be fitted again at each start, as it can't be kept: %s", error)
        return classifier


def _keep(classifier: Classifier, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")  # Another worker may be reading or writing the same fit.
    classifier.save(draft)
    draft.replace(path)
    oldest_first = sorted(path.parent.glob("router-*"), key=lambda kept: kept.stat().st_mtime)
    for old in oldest_first[:-_FITS_KEPT]:
        old.unlink(missing_ok=True)


def _root(word: str) -> str:
    return pieces(word)[0] if word.isascii() else word


def _word_pieces(word: str) -> list[str]:
    spaced = f" {word} "
    if word.isascii():
        return [spaced[at : at + size] for size in (2, 3, 4) for at in range(len(spaced) - size + 1)]
    # Cut into letters, 아파, 아프고 and 아픈 begin alike.
    letters = unicodedata.normalize("NFD", word)
    return [*map("".join, pairwise(spaced)), *(f"^{letters[:size]}" for size in (3, 4, 5))]
