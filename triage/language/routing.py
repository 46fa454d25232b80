"""Routing by examples: TF-IDF over words and pieces of words, and one linear SVM for each route."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from triage.language.denials import things_lacked, without_denials
from triage.language.retrieval import keywords, words
from triage.language.text import normalize

_SLACK = 0.25  # 1 / 2C, for an SVM with C = 2.
_MOST_CLAUSES = 30
_FEW_EXAMPLES = 30  # Too few for a route to learn which of their words are beside the point.

_CLAUSE_END = r"[.,;!?\n]+|\b(?:and|but|also)\b|(?<=[가-힣][고데])\s|(?<=지만)\s"
# What any follow-up may say, whatever its subject.
_VAGUE = (
    r"\b(?:still|again|now|since|yesterday|today|days?|weeks?|really|very|much|lot|long|worse|more|help|take"
    r"|hurts?|pain(?:ful)?|bad|c[oa]me|go|getting|ok|okay|yes|no|better|suddenly|left|right|both|sides?|one"
    r"|아직도?|여전히|계속|많이|너무|조금|더|또|이제|지금|갑자기|그[래랬]\w*|(?:왼|오른|한|양)쪽(?:만|이|이?요)?"
    r"|(?:어제|오늘|며칠|아[프파픈픕]|통증|심[하해한]|도움|괜찮|먹어도|필요)\w*|얼마나 (?:오래 )?걸\w+)\b"
)
_ADDING = r"\b(?:too(?! (?:much|bad))|also|as well)\b|(?<=[가-힣])(?<![래어아해])(?:도|까지)\b"
# Said of any subject: when, where, who, and that it is wanted.
_GENERAL = (
    r"\b(?:today|tomorrow|tonight|yesterday|now|morning|afternoon|evening|next|some\w*|any\w*|like"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|just|from|not|don|[ap]m|\d+"
    r"|오늘\w*|내일\w*|어제\w*|지금|오[전후]\w?|\w요일\w*|어디\w*|싶\w*|하고(?:싶\w*)?|해\s?[주줘]\w*)\b"
)
# What is booked or bought is the subject, not the booking.
_ERRAND = r"\b(?:book|reserve|order|buy)(?= (?:an?|the|me|us|some|my)\b)|(?:예약|예매|주문|구매)\w*"
# Pointing back, courtesies, and what people ask of any service.
_FOLLOWING_UP = (
    r"\b(?:it|its|that|this|they|them|those|these|then|else|instead|(?:what|how) about|what (?:if|happens)"
    r"|thanks?|sorry|great|good|sure|understand|repeat|(?:do|must|should) (?:i|we)|(?<!is )(?<!are )there"
    r"|fees?|fines?|costs?|price|pay|charge|free|limit|max\w*|many|late|early|open|close|hours?|times?|twice"
    r"|bring|allowed|possible|online|cancel|change|extend|people"
    r"|그(?:거|건|게|걸|것|럼|러면)\w*|이[거건게걸]\w*|거기\w*|감사\w*|고[맙마]\w*|알겠\w*"
    r"|\w* ?[명번권개](?:이?요|까지\w*))\b"
    r"|요금|비용|가격|[무유수]료|연체|얼마|기간|시간|몇|최대|제한|준비|가져"
    r"|온라인|취소|변경|연장|가능|늦|[도야] ?[돼되하해]"
)


@dataclass(frozen=True)
class Route:
    examples: Sequence[str]
    patterns: Sequence[re.Pattern[str]] = ()
    urgent: bool = False
    about: str = ""
    """What else is written of it. It routes nothing, but a follow-up may pick up its words."""


class Router:
    """Fits on its first message, which may take seconds: keep it off the event loop."""

    def __init__(self, routes: Mapping[str, Route]) -> None:
        self._routes = routes
        self._patterns = [pattern for route in routes.values() for pattern in route.patterns]

    def route(self, message: str, current: str | None = None) -> str | None:
        """The route that fits, or None. With `current`, a new subject beats the one under way."""
        classifier, needed = self._fitted
        text = without_denials(normalize(message), needed, self._patterns)
        if text != normalize(message) and not keywords(text):
            return None
        subject = text if current is None else _subject(text)
        scores = classifier.scores(subject)
        ranked = sorted(self._routes, key=lambda key: -scores.get(key, 0))
        line = text.replace("\n", " ")
        matched = [key for key in ranked if any(p.search(line) for p in self._routes[key].patterns)]
        # A clause has less context than the whole, so it must fit twice as well.
        clauses = map(classifier.scores, reversed(re.split(_CLAUSE_END, subject)[:_MOST_CLAUSES]))
        parts = [key for clause in clauses for key in _best(clause, 2)[:1]]
        # In a short message, one word shared by chance would pass for a fit.
        named = len(keywords(subject))
        close = _best(classifier.scores(text), 1 if named > 3 else 1.6) if named else []
        if urgent := [key for key in matched + close + parts if self._routes[key].urgent]:
            return urgent[0]
        chance = {key for key in ranked if scores.get(key, 0) > 0 and self._fits_by_chance(text, key)}
        scores = {key: score for key, score in scores.items() if key not in chance}
        parts = [key for key in parts if key not in chance]
        whole = _best(scores, 1)
        if current is not None:
            # "I'm dizzy too" is more of the same emergency, unless the message also takes something back.
            if self._routes[current].urgent and text == normalize(message) and re.search(_ADDING, text):
                return None
            if changed := [key for key in matched or parts if key != current]:
                return changed[0]
            whole = _best(scores, 2 if self._routes[current].urgent else 1.3)
        return next(iter(matched + whole + parts), None)

    def is_off_subject(self, message: str, current: str) -> bool:
        """Whether a message that fits no route is plainly about something else, rather than a follow-up."""
        route, text = self._routes[current], normalize(message)
        is_fragment = len(words(text)) < (3 if text.isascii() else 2)
        if not _is_small(route) or is_fragment or re.search(_FOLLOWING_UP, text):
            return False
        named = _stems(re.sub(_VAGUE, "", re.sub(_ERRAND, "", text)))
        return bool(named) and named.isdisjoint(_stems(normalize(" ".join([*route.examples, route.about]))))

    def _fits_by_chance(self, text: str, key: str) -> bool:
        """Whether the message names a subject, and only its other words resemble the route's examples."""
        route = self._routes[key]
        if not _is_small(route):
            return False
        takes_errands = sum(bool(re.search(_ERRAND, normalize(each))) for each in route.examples) > 1
        named = _named(text if takes_errands else re.sub(_ERRAND, "", text))
        return bool(named) and self._fitted[0].scores(" ".join(named))[key] < 0.5

    @cached_property
    def _fitted(self) -> tuple["_Classifier", set[str]]:
        examples = [(normalize(text), key) for key, route in self._routes.items() for text in route.examples]
        return _Classifier(examples), {thing for text, _ in examples for thing in things_lacked(text)}


def _is_small(route: Route) -> bool:
    return len(route.examples) < _FEW_EXAMPLES and not route.urgent


def _named(text: str) -> list[str]:
    return keywords(re.sub(_GENERAL, "", text))


def _stems(text: str) -> set[str]:
    return {word[: 4 if word.isascii() else 2].removesuffix("s") for word in _named(text)}


def _subject(text: str) -> str:
    """Mid-conversation, only naming something new is a reason to move: the form of a question isn't."""
    return ",".join(" ".join(keywords(part)) for part in re.split(_CLAUSE_END, re.sub(_VAGUE, "", text)))


def _best(scores: Mapping[str, float], least: float) -> list[str]:
    """The best route if it reaches `least`, then any that come close to it."""
    floor = max(least, 0.7 * max(scores.values(), default=0))
    return sorted((key for key in scores if scores[key] >= floor), key=lambda key: -scores[key])


class _Classifier:
    def __init__(self, examples: Sequence[tuple[str, str]]) -> None:
        self._keys = list(dict.fromkeys(key for _, key in examples))
        # A few examples can't tell grammar from subject, and cover few wordings: so count grammar for
        # less and accept a looser fit. Both rise with the number of examples, up to 10,000.
        plenty = min(math.log10(len(examples) + 2) / 4, 1)
        self._grammar, self._threshold = 0.15 + 0.85 * plenty**4, 0.09 + 0.18 * plenty
        found = Counter(name for text, _ in examples for name in self._features(text))
        self._columns = {name: column for column, name in enumerate(found)}
        self._rarity = 1 + np.log((1 + len(examples)) / (1 + np.array([*found.values(), 1])))
        self._weights = np.zeros((len(found), len(self._keys)), np.float32)
        self._train([(*self._vector(text), self._keys.index(key)) for text, key in examples])

    def scores(self, text: str) -> dict[str, float]:
        """How well each route fits; 1 is just well enough."""
        columns, values = self._vector(text)
        return dict(
            zip(self._keys, (values @ self._weights[columns] / self._threshold).tolist(), strict=True)
        )

    def _train(self, rows: Sequence[tuple[NDArray[np.intp], NDArray[np.float32], int]]) -> None:
        """Dual coordinate descent (Hsieh et al. 2008) towards at least 1 for the right route and at most 0
        for the rest. There is no intercept, so a message unlike every example scores 0 everywhere."""
        duals = np.zeros((len(rows), len(self._keys)), np.float32)
        shuffle = np.random.default_rng(0)
        for _ in range(4 if len(rows) > 3000 else 10):
            for row in shuffle.permutation(len(rows)):
                columns, values, right = rows[row]
                dual = (duals[row] - values @ self._weights[columns]) / (1 + _SLACK)
                wanted = max(dual[right] + 1 / (1 + _SLACK), 0)
                dual = np.minimum(dual, 0)
                dual[right] = wanted
                self._weights[columns] += values[:, None] * (dual - duals[row])
                duals[row] = dual

    def _vector(self, text: str) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        features = self._features(text)
        columns = np.array([self._columns.get(name, -1) for name in features], np.intp)
        values = np.array(list(features.values())) * self._rarity[columns]
        values /= np.linalg.norm(values) or 1  # Unknown pieces count here, and so dilute the known ones.
        return columns[columns >= 0], values[columns >= 0].astype(np.float32)

    def _features(self, text: str) -> dict[str, float]:
        every = words(text)
        features = {f"{first}+{second}": 1.2 * self._grammar for first, second in pairwise(every)}
        unspaced = "".join(word for word in every if not word.isascii())
        features |= dict.fromkeys(_pieces(unspaced, (2, 3)), self._grammar)
        features |= dict.fromkeys(_pieces(" ".join(filter(str.isascii, every)), (2,)), self._grammar**2)
        for weight, some in ((self._grammar, every), (1, keywords(text))):
            for word in some:
                features |= dict.fromkeys(_word_pieces(word), weight) | {f"={word}": 2 * weight}
        return features


def _word_pieces(word: str) -> list[str]:
    if word.isascii():
        return _pieces(f" {word} ", (3, 4))
    # Cut into letters, 아파, 아프고 and 아픈 begin alike.
    letters = unicodedata.normalize("NFD", word)
    return [*_pieces(f" {word} ", (2,)), *(f"^{letters[:size]}" for size in (3, 4, 5))]


def _pieces(text: str, sizes: Sequence[int]) -> list[str]:
    return [text[start : start + size] for size in sizes for start in range(len(text) - size + 1)]
