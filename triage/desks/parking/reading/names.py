"""Banks and products under the names people use: 카뱅, 오케이 짠테크, Toss, 플러스빡스."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from rapidfuzz import fuzz, process

from triage.language.grammar import Grammar
from triage.language.text import blank, jamo, normalize, rx
from triage.savings.catalog import Catalog
from triage.savings.facts import ALIASES, institution

WORDS = Grammar(Path(__file__).parent / "words" / "names.toml")
MAX_FUZZY_WORDS = 40


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    banks: tuple[str, ...]
    products: tuple[str, ...] = ()


def find_names(text: str, catalog: Catalog) -> list[Name]:
    """In order. A bank named just before one of its products narrows the product down and joins it."""
    index = _index(tuple((product.id, product.bank, product.name) for product in catalog.products))
    products = list(index.find_products(text))
    rest = text
    for name in products:
        rest = blank(rest, name.start, name.end, "#")
    names: list[Name] = []
    for name in sorted([*products, *index.find_banks(rest)], key=lambda name: name.start):
        bank = names[-1] if names and not names[-1].products else None
        own = tuple(id for id in name.products if bank and index.bank_of[id] in bank.banks)
        if bank and own and rx(r"(?:의|'s)?\s?").fullmatch(text, bank.end, name.start):
            names[-1] = index.name(bank.start, name.end, own)
        elif not (name.products and WORDS["generic"].fullmatch(text[name.start : name.end].replace(" ", ""))):
            names.append(name)
    return names


class _Index:
    def __init__(self, products: tuple[tuple[str, str, str], ...]) -> None:
        self.bank_of = {id: institution(bank) for id, bank, _ in products}
        self.brands: dict[str, set[str]] = defaultdict(set)
        for bank in {*self.bank_of.values(), *ALIASES, *WORDS.rules["other_banks"].split()}:
            for brand in _brands(bank):
                self.brands[brand].add(bank)
        self.keys: dict[str, set[str]] = defaultdict(set)
        for id, _, name in products:
            for key in _keys(name, _brands(self.bank_of[id])) - self.brands.keys():
                self.keys[key].add(id)
        self._banks = re.compile(rf"({_loosely(self.brands)})( ?{WORDS['bank_kind'].pattern})?")
        self._products = re.compile(rf"({_loosely(self.keys)})(?: ?{WORDS['account'].pattern})*")
        self._jamo = {key: jamo(key) for key in self.keys if len(key) > 3 and not _is_generic(key)}

    def name(self, start: int, end: int, ids: Iterable[str]) -> Name:
        ids = tuple(sorted(ids))
        return Name(start, end, tuple(dict.fromkeys(self.bank_of[id] for id in ids)), ids)

    def find_banks(self, text: str) -> Iterator[Name]:
        for match in self._banks.finditer(text):
            brand, kind = _compact(match[1]), match[2] or ""
            if WORDS["everyday_word"].fullmatch(brand) and not _is_meant_as_bank(match):
                continue
            banks = sorted(self.brands[brand])
            of_kind = [bank for bank in banks if ("저축" in bank) == bool(rx("저축|saving").search(kind))]
            yield Name(*match.span(), tuple(of_kind if kind and of_kind else banks))

    def find_products(self, text: str) -> Iterator[Name]:
        for match in self._products.finditer(text):
            yield self.name(*match.span(), self.keys[_compact(match[1])])
        rest = self._products.sub(lambda match: "#" * len(match[0]), text)
        for word in list(WORDS["long_word"].finditer(rest))[:MAX_FUZZY_WORDS]:
            best = process.extractOne(jamo(word[0]), self._jamo, scorer=fuzz.ratio, score_cutoff=88)
            if best and len(best[2]) == len(word[0]):
                yield self.name(*word.span(), self.keys[best[2]])


_index = lru_cache(maxsize=4)(_Index)


def _is_meant_as_bank(match: re.Match[str]) -> bool:
    """우리, 하나 and OK are banks only with a word such as 은행 or 빼고 after them."""
    if match[2]:
        return len(match[1]) > 1 or not rx("(?<=[가-힣])").match(match.string, match.start())
    is_followed = WORDS["after_bank"].match(match.string, match.end())
    return bool(is_followed) and match[1] not in ("하나", "참", "대신")


def _brands(bank: str) -> set[str]:
    """KB국민은행 answers to kb국민, kb and 국민, and to the nicknames of each."""
    stems = {WORDS["bank_suffix"].sub("", _compact(name)) for name in (bank, *ALIASES.get(bank, ()))}
    parts = {part for stem in stems for part in rx("[a-z]{2,}|[가-힣]{2,}").findall(stem)}
    brands = {brand for brand in stems | parts if brand and not WORDS["no_brand"].fullmatch(brand)}
    return brands | {nick for brand in brands for nick in WORDS.rules.get(f"brand.{brand}", "").split()}


def _keys(name: str, brands: set[str]) -> set[str]:
    """The full name, and what is left without its brand, its edition and the words for "account"."""
    keys = {_compact(name), _compact(rx(r"\(.*?\)").sub("", name))}
    prefixes = rx(rf"^{_loosely(brands)}(?:뱅크)?"), rx("^(?:fi|the|e|m)(?=[가-힣])")
    keys |= {prefix.sub("", key) for key in keys for prefix in prefixes}
    keys |= {rx(r"(?:i{2,3}|\d)(?=통장|저축예금|$)").sub("", key) for key in keys}
    cores = {rx(rf"{WORDS['account'].pattern}{{1,{n}}}$").sub("", key) for key in keys for n in (1, 3)}
    keys |= {core for core in cores if not _is_generic(core)}
    for word in WORDS.names("spelling"):
        keys |= {
            key.replace(word, other) for key in keys for other in WORDS.rules[f"spelling.{word}"].split()
        }
    return {key for key in keys if len(key) > 2}


def _is_generic(key: str) -> bool:
    return bool(WORDS["generic"].fullmatch(key))


def _loosely(names: Iterable[str]) -> str:
    """Any of the names, longest first, with or without spaces, but not inside a Latin word."""
    spaced = (
        "[ !()-]?".join(map(re.escape, name)) for name in sorted(names, key=lambda name: (-len(name), name))
    )
    return f"(?!(?<=[a-z])[a-z])(?:{'|'.join(spaced) or '(?!)'})(?!(?<=[a-z])(?!bank)[a-z])"


def _compact(name: str) -> str:
    return rx(r"[\W_]").sub("", normalize(name))
