"""Yes, no or unsure, through negation, second thoughts and counter-questions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args

from rapidfuzz.distance import OSA

from triage.language.grammar import Grammar
from triage.language.text import blank, jamo, normalize, rx

Answer = Literal["yes", "no", "unsure"]

WORDS = Grammar(Path(__file__).with_name("answers.toml"))
# In the order they are looked for; each takes its words away from those after it. What someone says of the
# matter ("안 돼") outweighs an interjection ("응"), which outweighs a hint ("괜찮아요").
_SIGNS: tuple[tuple[str, Answer | None, int], ...] = (
    ("aside", None, 0),
    ("unsure", "unsure", 3),
    ("no_idiom", "no", 3),
    ("yes_idiom", "yes", 3),
    ("yes_conceded", "yes", 1),
    ("no", "no", 3),
    ("yes", "yes", 3),
    ("no_word", "no", 2),
    ("yes_word", "yes", 2),
    ("no_hint", "no", 1),
    ("yes_hint", "yes", 1),
    ("unsure_hint", "unsure", 1),
)


@dataclass(frozen=True)
class Sign:
    start: int
    end: int
    answer: Answer
    weight: int


def read_answer(message: str) -> Answer | None:
    text = WORDS["decoration"].sub(" ", normalize(message))
    return weigh(text, find_signs(text))


def find_signs(text: str) -> list[Sign]:
    """The words of a normalized text that lean one way, leaving out those inside a question."""
    if false_start := WORDS["false_start"].match(text):
        text = blank(text, *false_start.span())
    for start, end in clauses(text):
        if is_question(text[start:end]) and not WORDS["rhetorical"].search(text[start:end]):
            opener = WORDS["opener"].match(text[start:end])
            text = blank(text, start + (opener.end() if opener else 0), end)
    signs = []
    for name, answer, weight in _SIGNS:
        for match in list(WORDS[name].finditer(text)):
            if answer and not WORDS["unasserted"].match(text, match.end()):
                signs.append(Sign(*match.span(), answer, weight))
            text = blank(text, *match.span(), fill="·")
    return sorted(signs, key=lambda sign: sign.start) or _misspelt(text)


def _misspelt(text: str) -> list[Sign]:
    """A short reply one slip away from a stock answer, and from none that means something else."""
    typed = jamo(rx(r"\W").sub("", text))
    close = [
        answer
        for answer in get_args(Answer)
        for word in WORDS.rules[f"misspelt_{answer}"].split()
        if len(typed) > 4 and "·" not in text and OSA.distance(typed, jamo(word), score_cutoff=1) <= 1
    ]
    return [Sign(0, len(text), close[0], 1)] if len(set(close)) == 1 else []


def weigh(text: str, signs: list[Sign]) -> Answer | None:
    """The weightiest sign decides; a second thought replaces the first; a contradiction decides nothing."""
    if not signs:
        return None
    held = signs[0]
    for previous, sign in pairwise(signs):
        turns = WORDS["turn"].search(text, previous.start + 1, sign.end)
        if sign.answer == "no" and WORDS["governed"].fullmatch(text, previous.end, sign.start):
            held = sign if previous.answer == "yes" else held
        elif sign.answer == held.answer:
            held = sign if sign.weight > held.weight else held
        elif sign.weight > held.weight or (turns and sign.weight >= 2) or sign.weight == held.weight == 2:
            held = sign
        elif "unsure" in (sign.answer, held.answer) and sign.weight == held.weight:
            held = sign if sign.answer == "unsure" else held
        elif sign.weight == held.weight or (turns and held.weight == 1):
            return None
    return held.answer


def clauses(text: str) -> Iterator[tuple[int, int]]:
    cuts = [0, *(match.end() for match in WORDS["clause_end"].finditer(text)), len(text)]
    return ((start, end) for start, end in pairwise(cuts) if start < end)


def is_question(clause: str) -> bool:
    return bool(WORDS["question"].search(clause.strip()))
