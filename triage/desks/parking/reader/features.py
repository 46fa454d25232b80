"""What the model sees of a message, and of each thing in it."""

import math
from collections.abc import Sequence
from datetime import date
from itertools import combinations, pairwise

from triage.desks.parking.reader.labels import Stage
from triage.desks.parking.reader.things import Thing
from triage.desks.parking.reader.words import find_words
from triage.language.durations import whole_months
from triage.language.text import jamo, rx

Features = dict[str, float]

# A value or a name is seen only as its kind, so that what is learnt of 3천 holds for 5억.
_SYMBOLS = {"sum": "Ⓢ", "number": "Ⓝ", "period": "Ⓟ", "date": "Ⓓ", "rate": "Ⓡ", "count": "Ⓒ", "factor": "Ⓕ"}
_SYMBOL = "[Ⓐ-Ⓩ]"
_REACH = 30  # Characters on each side of a thing.


class Outline:
    """A message with a symbol in the place of each value and name."""

    def __init__(self, text: str, things: Sequence[Thing], stage: Stage, today: date) -> None:
        self.stage, self.today = stage, today
        self.words = [text[thing.start : thing.end] for thing in things]
        self.text = ""
        self.places: list[tuple[int, int]] = []
        position = 0
        for thing, words in zip(things, self.words, strict=True):
            self.text += text[position : thing.start]
            symbol = _symbol(thing) or words
            self.places.append((len(self.text), len(self.text) + len(symbol)))
            self.text += symbol
            position = thing.end
        self.text += text[position:]
        self.symbols = [match.start() for match in rx(_SYMBOL).finditer(self.text)]
        self.signs = _signs(self.text)

    def of_message(self, things: Sequence[Thing]) -> Features:
        pieces, signs = _pieces(f"^{self.text}$"), [sign for _, sign in self.signs]
        words = self.text.split()
        clauses = rx(r"[.,!?~]+\s|(?<=[는한인]데)|(?<=지만)|\bbut\b").split(self.text)
        weight = 2.5 / math.sqrt(len(pieces) + 10)
        features = dict.fromkeys(pieces, weight)
        features |= {f"word:{word}": weight for word in words}
        features |= {f"last:{piece}": weight / 2 for piece in _pieces(clauses[-1])}
        features |= {f"jamo:{piece}": weight / 2 for word in words for piece in _runs(jamo(word), 4)}
        features |= dict.fromkeys(_neighbours(_letters(f"^{self.text}"), _letters(f"{self.text}$"), 5), 0.25)
        features |= {f"sign:{sign}": 0.4 for sign in signs}
        features |= {f"signs:{first} {second}": 0.3 for first, second in pairwise(["^", *signs, "$"])}
        features |= {f"has:{thing.kind} {thing.word}": 0.5 for thing in things}
        features |= {f"role:{thing.role}": 0.5 for thing in things}
        features |= {f"subject:{subject}": 0.8 for _, subject in find_words("subjects", self.text)}
        features |= _stances(self.text)
        names = sum(thing.kind == "name" and not thing.word for thing in things)
        symbols = "".join(sorted(set(rx(_SYMBOL).findall(self.text))))
        traits = ("", f"names={min(names, 2)}", f"symbols={symbols}", f"words={min(len(words), 6)}")
        return features | {f"{stage} {trait}": 0.5 for stage in ("", self.stage) for trait in traits}

    def of_thing(self, things: Sequence[Thing], index: int) -> Features:
        """The words around it, counted for more the nearer they are, and the roles given to the sums."""
        thing, (start, end) = things[index], self.places[index]
        # Where the stretches between symbols begin, going left, and where they end, going right.
        lefts = [0, 0, *(at + 1 for at in self.symbols if at < start)]
        rights = [*(at for at in self.symbols if at >= end), len(self.text), len(self.text)]
        regions = {
            "before": (max(lefts[-1], start - _REACH), start, 0.25),
            "after": (end, min(rights[0], end + _REACH), 0.25),
            "just before": (max(lefts[-1], self._words_back(start)), start, 0.3),
            "just after": (end, min(rights[0], self._words_on(end)), 0.3),
            "earlier": (max(lefts[-2], lefts[-1] - _REACH), lefts[-1], 0.12),
            "later": (rights[0], min(rights[1], rights[0] + _REACH), 0.12),
        }
        # In "3월에 3천, 5월에 2천 들어와요", only the end of the list says what each is for.
        stretches = pairwise([end, *rights])
        regions["after the list"] = next(
            ((a, min(b, a + 12), 0.2) for a, b in stretches if b - a > 4), (0, 0, 0)
        )
        features = {f"anywhere:{sign}": 0.2 for _, sign in self.signs}
        for region, (first, last, weight) in regions.items():
            features |= {f"{region}:{piece}": weight for piece in _pieces(self.text[first:last])}
            features |= {f"{region}:{sign}": 2 * weight for sign in self._signs(first, last)}
        letters = _letters(f"^{self.text[:start]}"), _letters(f"{self.text[end:]}$")
        signs = ["^", *self._signs(0, start)], [*self._signs(end, len(self.text)), "$"]
        features |= dict.fromkeys(_neighbours(*letters, 4), 0.4)
        features |= dict.fromkeys(_neighbours(*signs, 3), 0.5)
        traits = [thing.kind, *self._shape(thing, self.words[index]), *_among_others(things, index)]
        features |= {f"{stage} {trait}": 0.5 for stage in ("", self.stage) for trait in traits}
        return features

    def _signs(self, first: int, last: int) -> list[str]:
        return [sign for at, sign in self.signs if first <= at < last]

    def _words_back(self, start: int) -> int:
        """Where the two words before `start` begin."""
        return self.text.rfind(" ", 0, max(self.text.rfind(" ", 0, max(start - 1, 0)), 0)) + 1

    def _words_on(self, end: int) -> int:
        """Where the two words after `end` end."""
        two_words = rx(r"\s?\S*\s?\S*").match(self.text, end)
        return two_words.end() if two_words else end

    def _shape(self, thing: Thing, words: str) -> list[str]:
        shape = [f"{thing.kind} {thing.word}", rx(r"\d+").sub("0", words)]
        if thing.won:
            shape.append(f"{thing.kind} size={int(2 * math.log10(abs(thing.won[0]) or 1))}")
        elif thing.lengths:
            months = whole_months(thing.lengths[0])
            shape.append(f"months={next((most for most in (0, 1, 11, 12, 24, 36) if months <= most), 99)}")
        elif thing.day and thing.day.future:
            shape.append(f"exact={thing.day.exact} over={thing.day.future.last < self.today}")
        elif thing.kind in ("count", "rate"):
            shape.append(f"size={int(thing.number).bit_length()}")
        return shape


def _symbol(thing: Thing) -> str | None:
    if thing.kind == "name" and not thing.word:
        return "Ⓑ" if thing.banks and not thing.products else "Ⓣ"
    if thing.kind == "count" and thing.word in ("살", "세"):
        return "Ⓐ"
    if thing.kind == "count" and thing.word in ("번", "안", "ordinal"):
        return "Ⓞ"
    return _SYMBOLS.get(thing.kind)


def _among_others(things: Sequence[Thing], index: int) -> list[str]:
    thing = things[index]
    family = (
        ("sum", "number") if thing.won else ("period", "date") if thing.kind in ("period", "date") else ()
    )
    kin = [each for each in things if each.kind in (thing.kind, *family)]
    place = f"{thing.kind} first={thing is kin[0]} last={thing is kin[-1]}"
    others = sorted({each.kind for each in things if each is not thing and each.kind in _SYMBOLS})
    traits = [place, f"{place} with {others}", *(f"{place} with {kind}" for kind in others)]
    if thing.won:
        is_amount_given = any(each.won and each.role == "amount" for each in things[:index])
        is_largest = thing.won[0] == max(each.won[0] for each in kin)
        return [*traits, f"{place} largest={is_largest}", f"{place} after the amount={is_amount_given}"]
    # Sums are labelled first, so the rest can lean on them: the date beside money going out is its day.
    previous = next((each.role for each in reversed(things[:index]) if each.won), "^")
    following = next((each.role for each in things[index + 1 :] if each.won), "$")
    beside = [
        things[at].role if 0 <= at < len(things) and things[at].won else "" for at in (index - 1, index + 1)
    ]
    traits += [f"{thing.kind} {previous}@", f"{thing.kind} @{following}", f"{place} {previous}@{following}"]
    return [*traits, f"{thing.kind} beside {beside}"]


def _neighbours(left: list[str], right: list[str], most: int) -> list[str]:
    sizes = range(1, most + 1)
    found = [f"{' '.join(left[-size:])}@" for size in sizes] + [
        f"@{' '.join(right[:size])}" for size in sizes
    ]
    return [*found, f"{left[-1]}@{right[0]}"]


def _letters(text: str) -> list[str]:
    return rx(r"[a-z']+|\S").findall(text)


def _signs(text: str) -> list[tuple[int, str]]:
    """The symbols and the families of words in a text, with their places."""
    found = [(match.start(), f"<{family}>") for match, family in find_words("families", text)]
    found += [(match.start(), match[0]) for match in rx(rf"{_SYMBOL}|\?").finditer(text)]
    return sorted(found)


def _stances(text: str) -> Features:
    found = ["^", *(stance for _, stance in find_words("stances", text)), "?" if "?" in text else "$"]
    features = {f"stances:{first}…{second}": 0.2 for first, second in combinations(found, 2)}
    for size in (1, 2, 3):
        features |= {f"stances:{' '.join(found[at : at + size])}": 0.4 for at in range(len(found) - size + 1)}
    return features


def _pieces(text: str) -> set[str]:
    """Runs of up to three letters, an English word being one. Korean spacing is too erratic to use."""
    letters = _letters(text)
    stems = {f"{word[:4]}-" for word in letters if len(word) > 3}
    return stems | {"·".join(letters[at : at + size]) for size in (1, 2, 3) for at in range(len(letters))}


def _runs(text: str, size: int) -> set[str]:
    return {text[at : at + size] for at in range(len(text) - size + 1)}
