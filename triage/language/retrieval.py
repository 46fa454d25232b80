"""The one search, for documents and FAQs: BM25 over pieces of words, in Korean or English."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from triage.language.words import keywords, meanings, pieces, words

_SATURATION = 2.0  # BM25's k1
_LENGTH_DAMPING = 0.9  # BM25's b
_TITLE_WEIGHT = 3
_MEANING_WEIGHT = 2
_GRAMMAR_WEIGHT = 0.3

_CLEAR_COVERAGE = 0.4
_CLEAR_LEAD = 1.35


@dataclass(frozen=True)
class Passage:
    title: str
    text: str
    source: str
    date: str | None = None


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    coverage: float
    """The share of the question that the passage speaks of, from 0 to 1; rare words count for more."""


class Index:
    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = list(passages)
        self._frequencies: dict[str, dict[int, float]] = defaultdict(dict)
        self._add([passage.title for passage in self.passages], _TITLE_WEIGHT)
        self._add([passage.text for passage in self.passages], 1)

    def search(self, query: str, limit: int = 3, min_coverage: float = 0.34) -> list[Hit]:
        """The best passages first, and none that covers too little of the question."""
        scores: dict[int, float] = defaultdict(float)
        for term, share in _query_terms(query).items():
            weight = self._rarity(term) * share
            for number, frequency in self._frequencies.get(term, {}).items():
                scores[number] += weight * frequency / (frequency + _SATURATION)

        coverage = self._coverage(query)
        found = [number for number in coverage if coverage[number] >= min_coverage]
        for number in found:  # Of two passages that score alike, the one that speaks of more words wins.
            scores[number] *= math.sqrt(coverage[number] + 0.2)
        found.sort(key=lambda number: (-scores[number], number))
        return [Hit(self.passages[number], scores[number], coverage[number]) for number in found[:limit]]

    def _add(self, texts: Sequence[str], weight: float) -> None:
        """Count one field of every passage. A term counts for less in a text that is longer than most."""
        counts = [Counter(_terms(text)) for text in texts]
        average = max(sum(count.total() for count in counts), 1) / max(len(counts), 1)
        for number, count in enumerate(counts):
            length = 1 - _LENGTH_DAMPING + _LENGTH_DAMPING * count.total() / average
            for term, times in count.items():
                frequencies = self._frequencies[term]
                frequencies[number] = frequencies.get(number, 0) + weight * times / length

    def _coverage(self, query: str) -> dict[int, float]:
        """A passage covers a word by the share of its pieces that it has, or wholly by a synonym."""
        covered: dict[int, float] = defaultdict(float)
        whole = 0.0
        for word in dict.fromkeys(keywords(query)):
            parts = pieces(word)
            shares: dict[int, float] = defaultdict(float)
            for part in parts:
                for number in self._frequencies.get(part, ()):
                    shares[number] += 1 / len(parts)
            for meaning in meanings(word):
                shares.update(dict.fromkeys(self._frequencies.get(meaning, ()), 1.0))
            weight = sum(map(self._rarity, parts)) / len(parts)
            whole += weight
            for number, share in shares.items():
                covered[number] += weight * share
        return {number: weight / whole for number, weight in covered.items()}

    def _rarity(self, term: str) -> float:
        # A term found nowhere counts as a rare one: else one stray word would outweigh the subject.
        found = len(self._frequencies.get(term, ())) or 1
        return math.log(1 + (len(self.passages) + 0.5 - found) / (found + 0.5)) if self.passages else 1


def clear_winner(hits: Sequence[Hit]) -> Passage | None:
    """The first hit, if it speaks of most of the question and no other answer comes close."""
    if not hits or hits[0].coverage < _CLEAR_COVERAGE:
        return None
    best = hits[0]
    rivals = [hit for hit in hits if hit.passage.title != best.passage.title]
    if any(hit.score * _CLEAR_LEAD > best.score and hit.passage.text != best.passage.text for hit in rivals):
        return None
    return best.passage


def _query_terms(query: str) -> dict[str, float]:
    """Each term with its weight. Endings and question words count for little."""
    of_the_subject = {term for word in keywords(query) for term in _word_terms(word)}
    weights = {term: 1 if term in of_the_subject else _GRAMMAR_WEIGHT for term in _terms(query)}
    return weights | {term: _MEANING_WEIGHT for term in weights if term.startswith("≈")}


def _terms(text: str) -> list[str]:
    return [term for word in words(text) for term in _word_terms(word)]


@lru_cache(maxsize=20_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if word.isascii():
        return (*pieces(word), *meanings(word)) if keywords(word) else ()
    # Single syllables carry meaning too: they find 주택담보대출 from 주담대, and 갚아요 from 갚다.
    return tuple(dict.fromkeys([*word, *pieces(word), *meanings(word)]))
