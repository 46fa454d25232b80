"""Which of a catalog's products a published entry is, despite spelling and renamed banks."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain

from triage.importing.listing import Listing
from triage.savings.catalog import Product
from triage.savings.facts import institution

Key = tuple[str, str]  # The institution and the name, however they are spelt.
_COMMON_NAME = r"(?:e|비대면)?(?:보통|저축|자유|기업|파킹|모임|입출금|예금)*\d?"


def key_of(item: Listing | Product) -> Key:
    name = unicodedata.normalize("NFKC", item.name).casefold().replace("+", "플러스")
    name = re.sub(r"(?<![a-z])i{2,3}(?![a-z])", lambda numeral: str(len(numeral[0])), name)
    return institution(item.bank), re.sub(r"[\W_]", "", name)


def match(products: Sequence[Product], listings: Collection[Key]) -> dict[Key, Product]:
    known = {key_of(product): product for product in products}
    matches = {key: known[key] for key in listings if key in known}
    steady = {bank for bank, _ in known} & {bank for bank, _ in listings}
    for likenesses in (_spellings, lambda key: [] if key[0] in steady else _at_any_bank(key)):
        taken = {product.id for product in matches.values()}
        old = _index((key for key, product in known.items() if product.id not in taken), likenesses)
        new = _index((key for key in listings if key not in matches), likenesses)
        pairs = {
            (a, b) for likeness, keys in new.items() for a in keys[:2] for b in old.get(likeness, [])[:2]
        }
        uses = Counter(chain(*pairs))
        matches |= {a: known[b] for a, b in pairs if uses[a] == uses[b] == 1}
    return matches


def _index(keys: Iterable[Key], likenesses: Callable[[Key], list[Key]]) -> dict[Key, list[Key]]:
    index = defaultdict(list)
    for key in keys:
        for likeness in set(likenesses(key)):
            index[likeness].append(key)
    return index


def _spellings(key: Key) -> list[Key]:
    """The name without its bank and kind, and without any one vowel, so that a slip like 팡/펑 still meets.

    Consonants, letters and digits tell products apart (고액/소액, S-/E-, Ⅱ/Ⅲ), so they must agree.
    """
    bank, name = key
    name = name.removeprefix(bank.casefold()).removeprefix(re.sub("(?:저축)?은행", "", bank.casefold()))
    letters = unicodedata.normalize("NFD", re.sub("(?<=..)통장(?:보통예금|저축예금)?", "", name))
    vowels = [place for place, letter in enumerate(letters) if "\u1161" <= letter <= "\u1175"]
    return [(bank, letters), *((bank, f"{letters[:n]}_{letters[n + 1 :]}") for n in vowels)]


def _at_any_bank(key: Key) -> list[Key]:
    """A product with a name of its own, whose bank left the list as a new one came, shows a renamed bank."""
    bank, name = key
    return [] if re.fullmatch(_COMMON_NAME, name.replace("통장", "")) else [(str("저축은행" in bank), name)]
