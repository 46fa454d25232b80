"""Finding the passages that answer a question: BM25 over pieces of words, in Korean or English."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from triage.errors import InvalidInput
from triage.formats.text import read_text

_K1, _B = 1.2, 0.6
_TITLE_WEIGHT = 3
_LONGEST_PASSAGE = 1500

# Words that make a sentence a question but say nothing of its subject.
_FILLER = re.compile(
    r"a|an|the|i|me|my|we|our|you|your|it|its|this|that|there|is|are|am|was|be|do|does|did|can|could|should"
    r"|would|will|have|has|get|to|of|in|on|at|for|with|about|and|or|if|so|any|what|how|when|where|which|why|ok|okay"
    r"|who|please|tell|explain|mean|need|want|know|s|t|m"
    r"|(?:뭐|뭔|뭘|무엇|무슨|어떻|어떤|어때|어떡|얼마|언제|알려|설명|궁금|그럼|그러|그리고|그런|혹시).*"
    r"|[이그저](?:거|건|게|것.?)?|좀|왜|몇|수|때|거|것|제가?|내가?|[나저]는|줘요?|주세요"
    r"|[하해할한합되돼될된됩있없](?:[나까니어야면도는지고]*[요다죠]?)"
)
_ENDING = re.compile(
    r"(?<=.)(?:[은는을를]요?|[하되인]?(?:나요|가요|까요)|이?에요|이야|예요|입니다|[해돼어아]요)$"
    r"|(?<=..)(?:에서|으로|까지|부터|이란|이랑|[하되]면|[해돼][야도]|[이가에의도로란랑와과만요])$"
)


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
        counts = [Counter(_terms(p.title) * _TITLE_WEIGHT + _terms(p.text)) for p in self.passages]
        average = max(sum(count.total() for count in counts), 1) / max(len(counts), 1)
        self._postings: dict[str, dict[int, float]] = {}
        for number, count in enumerate(counts):
            damping = _K1 * (1 - _B + _B * count.total() / average)
            for term, times in count.items():
                self._postings.setdefault(term, {})[number] = times * (_K1 + 1) / (times + damping)

    def search(self, query: str, limit: int = 3, min_coverage: float = 0.34) -> list[Hit]:
        """The best passages first, and none that covers too little of the question."""
        scores: dict[int, float] = {}
        covered: dict[int, float] = {}
        whole = 0.0
        for word in dict.fromkeys(keywords(query)):
            pieces = _pieces(word)
            for piece in pieces:
                # Every word weighs the same however many pieces it has, up to a compound's worth.
                weight = self._rarity(piece) / len(pieces) * (min(len(word), 4) / 2 if word >= "가" else 1)
                whole += weight
                for number, frequency in self._postings.get(piece, {}).items():
                    scores[number] = scores.get(number, 0) + weight * frequency
                    covered[number] = covered.get(number, 0) + weight
        ranked = sorted(scores, key=lambda number: (-scores[number], number))
        hits = (Hit(self.passages[n], scores[n], covered[n] / whole) for n in ranked)
        return [hit for hit in hits if hit.coverage >= min_coverage][:limit]

    def _rarity(self, term: str) -> float:
        # A term found nowhere counts as a rare one: else one stray word would outweigh the subject.
        found = len(self._postings.get(term, ())) or 1
        return math.log(1 + (len(self.passages) + 1) / found)


def words(text: str) -> list[str]:
    return re.findall(r"[가-힣]+|\d+|[^\W\d_가-힣]+", unicodedata.normalize("NFKC", text).casefold())


def keywords(text: str) -> list[str]:
    """The words that carry the subject, without their Korean particles."""
    return [_ENDING.sub("", word) for word in words(text) if not _FILLER.fullmatch(word)]


def _pieces(word: str) -> list[str]:
    """Pairs of syllables find Korean words however they are spaced; English words go by their stem."""
    if word.isascii():
        stem = re.sub(r"(?<=...)(?:ing|ed|es|(?<!s)s|e|y|ies)$", "", word)
        return [word] if word.isdigit() else [re.sub(r"(.)\1$", r"\1", stem)[:6]]
    return [word[start : start + 2] for start in range(max(len(word) - 1, 1))]


def _terms(text: str) -> list[str]:
    return [piece for word in keywords(text) for piece in _pieces(word)]


def read_folder(folder: Path) -> list[Passage]:
    """One passage for each heading of each .md and .txt file. A line `date: 2026-11-21` dates its file."""
    if not folder.is_dir():
        raise InvalidInput(f"{folder}: no such folder")
    paths = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in (".md", ".txt"))
    passages = [p for path in paths for p in _split(read_text(path), path.relative_to(folder))]
    if not passages:
        raise InvalidInput(f"{folder}: no .md or .txt file with text in it")
    return passages


def _split(text: str, path: Path) -> Iterator[Passage]:
    dated = re.search(r"(?im)^date: *(\d{4}-\d\d(?:-\d\d)?) *$", text)
    text = text.replace(dated[0], "", 1) if dated else text
    parts = [path.stem, *re.split(r"(?m)^#{1,6} +(.+)$", text)]
    for title, body in zip(parts[::2], parts[1::2], strict=True):
        for chunk in _chunks(body):
            yield Passage(title.strip(), chunk, path.as_posix(), dated[1] if dated else None)


def _chunks(body: str) -> list[str]:
    """A long section is cut between lines, so that an answer stays readable."""
    chunks = [""]
    for line in body.splitlines(keepends=True):
        if len(chunks[-1]) + len(line) > _LONGEST_PASSAGE:
            chunks.append("")
        chunks[-1] += line
    return [chunk.strip() for chunk in chunks if chunk.strip()]
