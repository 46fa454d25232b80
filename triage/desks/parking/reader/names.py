"""Banks and products under the names people use: 카뱅, 오케이 짠테크, Toss, 플러스빡스."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from rapidfuzz import fuzz, process

from triage.language.text import any_of, blank, jamo, normalize, rx
from triage.savings.catalog import Catalog
from triage.savings.facts import ALIASES, institution

_WORDS = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))
_ACCOUNT = any_of(_WORDS["accounts"])
_GENERIC = rf"{any_of(_WORDS['generic'])}*{_ACCOUNT}*\d?"
_EDITION = r" ?i{2,3}(?![a-z])|[23](?![\d,.천백만억개년달])"  # 짠테크Ⅱ, 쌈짓돈3
_BANK_KIND = r"(?:(?:금융\s?)?저축\s?(?:은행|뱅크)?|은행|뱅크|savings?\s?bank|bank)"
_OTHER_BUSINESS = r"\s?(?:페이|pay|톡|증권|카드|연금)|트"  # 카카오페이, 토스트
_LONG_WORD = r"(?<![가-힣])[가-힣]{4,9}?(?=[은는이가도을를에랑]?(?![가-힣]))"
_LONG_NAME = 6
_MOST_MISSPELT = 40  # Words of one text that are compared with every product's name.


@dataclass(frozen=True)
class Name:
    """A bank named alone has no products. A product that the catalog lacks has neither."""

    start: int
    end: int
    banks: tuple[str, ...]
    products: tuple[str, ...] = ()


def find_names(text: str, catalog: Catalog) -> list[Name]:
    """The names in a normalized text, in order. A bank just before its product is part of that name."""
    index = _index(tuple((product.id, product.bank, product.name) for product in catalog.products))
    products = list(index.find_products(text))
    rest = text
    for name in products:
        if not index.is_generic(text[name.start : name.end]):
            rest = blank(rest, name.start, name.end, "#")
    names: list[Name] = []
    for name in sorted([*index.find_banks(rest), *products], key=lambda name: (name.start, -name.end)):
        if names and name.start < names[-1].end:
            continue
        if names and (joined := index.joined(names[-1], name, text)):
            names[-1] = joined
        elif not (name.products and index.is_generic(text[name.start : name.end])):
            names.append(name)
    return names


class _Index:
    def __init__(self, products: tuple[tuple[str, str, str], ...]) -> None:
        self.bank_of = {id: institution(bank) for id, bank, _ in products}
        self.brands: dict[str, set[str]] = defaultdict(set)
        for bank in {*self.bank_of.values(), *ALIASES, *_WORDS["other_banks"].split()}:
            for brand in _brands(bank):
                self.brands[brand].add(bank)
        self.keys: dict[str, set[str]] = {name: set() for name in _WORDS["other_products"].split()}
        for id, _, name in products:
            for key in _keys(name, _brands(self.bank_of[id])) - self.brands.keys():
                self.keys.setdefault(key, set()).add(id)
        self._banks = re.compile(rf"({_loosely(self.brands)})(?!{_OTHER_BUSINESS})( ?{_BANK_KIND})?")
        self._products = re.compile(
            rf"({_loosely(self.keys)})(?!(?<=\d)[\d,천백만억개])(?:{_EDITION}| ?{_ACCOUNT})*"
        )
        self._long_names = {_compact(name) for _, _, name in products if len(_compact(name)) >= _LONG_NAME}
        self._jamo = {key: jamo(key) for key in self.keys if len(key) > 3 and not _is_generic(key)}

    def find_banks(self, text: str) -> Iterator[Name]:
        for match in self._banks.finditer(text):
            if not _is_meant_as_bank(match):
                continue
            banks, kind = sorted(self.brands[_compact(match[1])]), match[2] or ""
            of_kind = [bank for bank in banks if ("저축" in bank) == bool(rx("저축|saving").search(kind))]
            yield Name(*match.span(), tuple(of_kind if kind and of_kind else banks))

    def find_products(self, text: str) -> Iterator[Name]:
        for match in self._products.finditer(text):
            yield self._name(*match.span(), self.keys[_compact(match[1])])
        rest = self._products.sub(
            lambda match: match[0] if _is_generic(match[0]) else "#" * len(match[0]), text
        )
        for word in list(rx(_LONG_WORD).finditer(rest))[:_MOST_MISSPELT]:
            best = process.extractOne(jamo(word[0]), self._jamo, scorer=fuzz.ratio, score_cutoff=88)
            if best and len(best[2]) == len(word[0]):
                yield self._name(*word.span(), self.keys[best[2]])

    def is_generic(self, words: str) -> bool:
        """Plain words are a name by themselves only if they are the whole of a long one: 생활파킹통장."""
        return _is_generic(words) and _compact(words) not in self._long_names

    def joined(self, first: Name, second: Name, text: str) -> Name | None:
        """One name of two that stand side by side, if that is what they are."""
        if not rx(r"(?:의|'s)?\s?").fullmatch(text, first.end, second.start):
            return None
        if not (first.banks and second.banks):
            return None if first.products or second.products else Name(first.start, second.end, ())
        own = [id for id in second.products if self.bank_of[id] in first.banks]
        return self._name(first.start, second.end, own) if own and not first.products else None

    def _name(self, start: int, end: int, ids: Iterable[str]) -> Name:
        ids = tuple(sorted(ids))
        return Name(start, end, tuple(dict.fromkeys(self.bank_of[id] for id in ids)), ids)


_index = lru_cache(maxsize=4)(_Index)


def _is_meant_as_bank(match: re.Match[str]) -> bool:
    """Not the 참 of 한참, the 산은 of 계산은, or the 하나 of 통장 하나 빼고."""
    brand, text = _compact(match[1]), match.string
    is_inside_a_word = bool(rx("(?<=[가-힣])[가-힣]").match(text, match.start()))
    if brand not in _WORDS["everyday_words"].split():
        return True
    if match[2]:
        return not is_inside_a_word or (len(brand) > 1 and not match[2].startswith(" "))
    if rx(r"\s?\#").match(text, match.end()):  # A product's name follows.
        return not is_inside_a_word
    if is_inside_a_word or brand in ("하나", "참", "대신", "모아", "제일", "im"):
        return False
    before_a_particle = brand in ("ok", "오케이", "국민", "산은", "기은", "새마을", "케이")
    after = r"[은는도]?\s?(?:빼|제외|말고)" + (r"|[에엔는은도만랑]|이랑|\s?통장" if before_a_particle else "")
    return bool(rx(after).match(text, match.end()))


def _brands(bank: str) -> set[str]:
    """KB국민은행 answers to kb국민, kb and 국민, and to the nicknames of each."""
    suffix = rx("(?:금융)?(?:저축은행|은행|뱅크)$")
    stems = {suffix.sub("", _compact(name)) for name in (bank, *ALIASES.get(bank, ()))}
    parts = {part for stem in stems for part in rx("[a-z]{2,}|[가-힣]{2,}").findall(stem)}
    brands = (stems | parts) - {"", *_WORDS["no_brands"].split()}
    return brands | {nickname for brand in brands for nickname in _WORDS["nicknames"].get(brand, "").split()}


def _keys(name: str, brands: set[str]) -> set[str]:
    """The full name, and what is left without its brand, its edition and the words for "account"."""
    keys = {_compact(name), _compact(rx(r"\(.*?\)").sub("", name))}
    prefixes = re.compile(rf"^{_loosely(brands)}(?:뱅크|스(?=파킹))?"), rx("^(?:fi|the|e|m)(?=[가-힣])")
    keys |= {prefix.sub("", key) for key in keys for prefix in prefixes}
    keys |= {rx(r"(?:i{2,3}|\d)(?=통장|저축예금|$)").sub("", key) for key in keys}
    cores = {rx(rf"{_ACCOUNT}{{1,{most}}}$").sub("", key) for key in keys for most in (1, 3)}
    keys |= {core for core in cores if core.removesuffix("뱅크") not in brands}
    for word, others in _WORDS["spellings"].items():
        keys |= {key.replace(word, other) for key in keys for other in others.split()}
    return {key for key in keys if len(key) > 2}


def _is_generic(name: str) -> bool:
    return bool(rx(_GENERIC).fullmatch(_compact(name)))


def _loosely(names: Iterable[str]) -> str:
    """Any of the names, longest first, with or without spaces, but not inside a Latin word."""
    longest_first = sorted(names, key=lambda name: (-len(name), name))
    spaced = ("[ !()-]?".join(map(re.escape, name)) for name in longest_first)
    return f"(?!(?<=[a-z])[a-z])(?:{'|'.join(spaced) or '(?!)'})(?!(?<=[a-z])(?!bank|ii)[a-z])"


def _compact(name: str) -> str:
    return rx(r"[\W_]").sub("", normalize(name))
