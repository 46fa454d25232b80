"""A message with each name and number replaced by one symbol, so that rules can say "Ⓐ_말고" or "Ⓑ_빼고".

Ⓐ amount, Ⓝ bare number, Ⓟ period, Ⓓ date, Ⓡ rate, Ⓑ bank, Ⓣ product. In a rule about one of them, `@` is the
one in question. Each step claims what it has explained, and what nobody claims was not understood.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from re import Match
from typing import Any

from triage.desks.parking.reading.answers import WORDS as ANSWER_WORDS
from triage.desks.parking.reading.answers import clauses, is_question
from triage.desks.parking.reading.names import find_names
from triage.desks.parking.reading.types import Context
from triage.language.amounts import find_amounts, find_rates
from triage.language.grammar import Grammar
from triage.language.periods import find_periods
from triage.language.text import blank, normalize, rx

WORDS = Grammar(
    *(
        Path(__file__).parent / "words" / f"{name}.toml"
        for name in ("values", "limits", "intents", "follow_ups", "cues")
    )
)
REACH = 48  # Characters on each side that can bear on a value; the bound keeps long messages linear.
MAX_TOKENS = 40  # More names and numbers than this is a pasted table, and picking from it would be a guess.


@dataclass(frozen=True)
class Token:
    at: int
    symbol: str
    value: Any
    length: int = 1  # More for plain words that a rule looks at as it would at a symbol.


class Sheet:
    def __init__(self, message: str, context: Context) -> None:
        self.context = context
        self.plain = _tidy(message, context)
        self.text, self._tokens = _tag(self.plain, context)
        self.clauses = list(clauses(self.text))
        self._claimed = bytearray(len(self.text))
        self._spent = bytearray(len(self.text))
        self._found: dict[str, list[Match[str]]] = {}

    def tokens(self, symbols: str, span: tuple[int, int] | None = None) -> list[Token]:
        """Those that no step has taken yet."""
        places = range(*span) if span else self._tokens
        tokens = (self._tokens[at] for at in places if at in self._tokens and not self._claimed[at])
        return [token for token in tokens if token.symbol in symbols]

    def token_at(self, at: int) -> Token | None:
        return self._tokens.get(at)

    def find(self, rule: str) -> list[Match[str]]:
        if rule not in self._found:
            self._found[rule] = list(islice(WORDS[rule].finditer(self.text), MAX_TOKENS))
        return self._found[rule]

    def clause(self, at: int) -> tuple[int, int]:
        start, end = self.clauses[bisect_right(self.clauses, (at, len(self.text))) - 1]
        return max(start, at - REACH), min(end, at + REACH)

    def clause_text(self, at: int) -> str:
        return self.text[slice(*self.clause(at))]

    def is_asking(self, at: int) -> bool:
        return is_question(self.clause_text(at))

    def has_question(self) -> bool:
        return any(is_question(self.text[start:end]) for start, end in self.clauses)

    def around(self, token: Token, wide: bool = False) -> str:
        """The token's clause, or with `wide` its neighbourhood, with `@` in its place."""
        start, end = (max(token.at - REACH, 0), token.at + REACH) if wide else self.clause(token.at)
        return f"{self.text[start : token.at]}@{self.text[token.at + token.length : end]}"

    def says(self, rule: str, token: Token, wide: bool = False) -> bool:
        return bool(WORDS[rule].search(self.around(token, wide)))

    def claim(self, start: int, end: int) -> None:
        self._claimed[start:end] = b"\1" * (end - start)

    def take(self, start: int, end: int) -> None:
        self.claim(start, end)
        self.spend(start, end)

    def spend(self, start: int, end: int) -> None:
        """The clause of a change can't also be the answer to the open question."""
        start, end = self.clause(start)[0], self.clause(end - 1)[1]
        self._spent[start:end] = b"\1" * (end - start)

    def take_cue(self, rule: str, token: Token) -> bool:
        """Take a token together with the words of the rule, if the rule applies to it."""
        if match := WORDS[rule].search(self.around(token)):
            start = self.clause(token.at)[0]
            end = start + match.end() + token.length - 1
            self.take(min(start + match.start(), token.at), max(end, token.at + token.length))
        return bool(match)

    def unspent(self) -> str:
        return "".join(" " if spent else char for char, spent in zip(self.text, self._spent, strict=True))

    def unclaimed(self) -> str:
        return "".join(
            "·" if claimed else char for char, claimed in zip(self.text, self._claimed, strict=True)
        )

    def is_explained(self) -> bool:
        return is_filler(self.unclaimed())


def is_filler(text: str) -> bool:
    return bool(WORDS["explained"].fullmatch(WORDS["filler"].sub("·", text)))


def _tidy(message: str, context: Context) -> str:
    message = rx("[①②③]").sub(r"\g<0>안 ", message) if context.plans_shown else message
    text = normalize(message)[: len(message) + 1000]  # Some single signs expand to 18 characters.
    text = rx(r"\s?[@·\#]").sub(" ", WORDS["run_of_numerals"].sub(r"\1\2", text))
    for table in ("respell", "respell_months") if context.asked == "months" else ("respell",):
        for right in WORDS.names(table):
            text = WORDS[f"{table}.{right}"].sub(right, text)
    return rx("[ ]+").sub(" ", ANSWER_WORDS["decoration"].sub(" ", text)).strip()


def _tag(text: str, context: Context) -> tuple[str, dict[int, Token]]:
    found: dict[int, tuple[int, str, Any]] = {}
    rest = text
    for finder in (_names, _rates, _periods, _amounts):
        for start, end, symbol, value in list(finder(rest, context)):
            found[start] = (end, symbol, value)
            rest = blank(rest, start, end, "#")
    if len(found) > MAX_TOKENS:
        return text[: 10 * MAX_TOKENS], {}
    tagged, tokens, position = "", {}, 0
    for start, (end, symbol, value) in sorted(found.items()):
        tagged += text[position:start] + symbol
        tokens[len(tagged) - 1] = Token(len(tagged) - 1, symbol, value)
        position = end
    return tagged + text[position:], tokens


_Found = Iterator[tuple[int, int, str, Any]]


def _names(text: str, context: Context) -> _Found:
    for name in find_names(text, context.catalog):
        yield name.start, name.end, "Ⓣ" if name.products else "Ⓑ", name


def _rates(text: str, _: Context) -> _Found:
    return ((rate.start, rate.end, "Ⓡ", rate.value) for rate in find_rates(text))


def _periods(text: str, context: Context) -> _Found:
    for period in find_periods(text, context.today):
        yield period.start, period.end, "Ⓓ" if period.is_date else "Ⓟ", period


def _amounts(text: str, _: Context) -> _Found:
    text = WORDS["not_a_sum"].sub(lambda match: "#" * len(match[0]), text)
    for amount in find_amounts(text):
        yield amount.start, amount.end, "Ⓝ" if amount.form == "bare" else "Ⓐ", amount
