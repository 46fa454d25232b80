"""Finds the things in a message that have a value or a name. What each is for is left to the model."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from triage.desks.parking.reader.labels import NONE
from triage.desks.parking.reader.names import find_names
from triage.desks.parking.reader.types import Context
from triage.desks.parking.reader.words import LISTS, find_words
from triage.language.amounts import ENGLISH, Amount, find_amounts, find_rates
from triage.language.dates import Day, find_dates
from triage.language.durations import NATIVE, count, find_durations
from triage.language.text import blank, rx

_MAN = 10_000
_ORDINALS = {"첫": 1, "두": 2, "둘": 2, "세": 3, "셋": 3, "네": 4, "넷": 4, "마지막": -1}
_ORDINALS |= {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_ORDINAL = r"""(?:(?P<nth>첫|[두둘세셋네넷]|(?<!\d)\d)\s?(?:번\s?째|째)
    | (?P<word>마지막(?=\s?(?:통장|플랜|안|거))
    | \b(?:first|second|third|fourth|last)(?=\s(?:account|bank|product|plan|option|one)\b)))
    (?P<of_a_product>\s?(?:통장|계좌|상품|은행|account|product|bank))?"""
_COUNT = rf"""
    (?P<under>(?:less|fewer)\sthan\s|under\s)?
    (?: (?P<number>(?<![\d.,])\d{{1,3}}|{NATIVE})\s?
        (?P<unit>개(?![월설])|곳|군데|가지(?![고구])|계좌|통장|살(?![아고림])|세(?![금후전요])|위
          | (?<=\d)(?:번|안)|(?<=\d\s)(?:accounts?|banks?|years?\sold))
      | (?P<alone>하나(?!도)|(?<![가-힣])(?:둘|셋|넷|다섯)(?=[만로이을은까]|으로|$)|{ENGLISH}|\bsingle\b) )
    (?P<below>\s?미만)?"""
_FRACTION = rf"(?P<of>\d)\s?분의\s?(?P<share>\d)|(?P<times>\d+(?:\.\d)?|{NATIVE})\s?(?:배(?![우당달송])|x\b)"
_A_DAY_OF_THE_MONTH = r"\s?(?:에|날|까지|부터|마다|이?랑|자)"


@dataclass(frozen=True)
class Thing:
    """`kind` says which of the values are set. Bare digits, of the kind "number", could be any of three."""

    kind: str  # A key of labels.ROLES, or "outside" for what the request has no place for.
    start: int
    end: int
    role: str = NONE
    won: tuple[int, ...] = ()  # Two if it could be either.
    lengths: tuple[relativedelta, ...] = ()  # Two for a range.
    number: Decimal = Decimal(0)  # A rate, count or factor.
    day: Day | None = None
    banks: tuple[str, ...] = ()
    products: tuple[str, ...] = ()
    word: str = ""  # The list in words.toml that it is from; for a count, its unit.


def find_things(text: str, context: Context) -> list[Thing]:
    """In the order of the normalized text. Each finder takes its words away from those after it."""
    things: list[Thing] = []
    finders = (
        _names,
        _groups,
        _ordinals,
        _dates,
        _rates,
        _periods,
        _counts,
        _sums,
        _factors,
        _words,
        _figures,
    )
    for finder in finders:
        for thing in list(finder(text, context)):
            if "\0" not in text[thing.start : thing.end]:
                things.append(thing)
                text = blank(text, thing.start, thing.end, "\0")
    return sorted(things, key=lambda thing: thing.start)


def _names(text: str, context: Context) -> Iterator[Thing]:
    for name in find_names(text, context.catalog):
        yield Thing("name", name.start, name.end, banks=name.banks, products=name.products)


def _groups(text: str, context: Context) -> Iterator[Thing]:
    last = [product for product in context.catalog.products if product.id == context.last_product]
    for match, group in find_words("groups", text):
        banks = tuple(LISTS["members"].get(group, "").split())
        products: tuple[str, ...] = ()
        if last and group.startswith("that"):
            banks = (last[0].institution,)
            products = (last[0].id,) if group == "that_product" else ()
        yield Thing("name", *match.span(), banks=banks, products=products, word=group)


def _ordinals(text: str, context: Context) -> Iterator[Thing]:
    """ "두 번째 통장" names one of the products shown, and "두 번째" alone is a count."""
    for match in rx(_ORDINAL).finditer(text):
        word = match["nth"] or match["word"]
        place = _ORDINALS.get(word) or int(word)
        if not match["of_a_product"]:
            yield Thing("count", *match.span(), number=Decimal(place), word="ordinal")
            continue
        ids = context.shown[-1:] if place < 0 else context.shown[place - 1 : place]
        shown = [product for product in context.catalog.products if product.id in ids]
        banks, products = tuple(each.institution for each in shown), tuple(each.id for each in shown)
        if match["of_a_product"].strip() in ("은행", "bank"):
            products = ()
        yield Thing("name", *match.span(), banks=banks, products=products, word="ordinal")


def _dates(text: str, context: Context) -> Iterator[Thing]:
    for day in find_dates(text, context.today):
        could_be_days = rx(r"\d+\s?일").fullmatch(text, day.start, day.end)
        is_monthly = rx(r"(?:매달|매월|월급날|급여일)[이은]?\s?$").search(text[: day.start])
        if not could_be_days or is_monthly or rx(_A_DAY_OF_THE_MONTH).match(text, day.end):
            yield Thing("date", day.start, day.end, day=day)


def _rates(text: str, context: Context) -> Iterator[Thing]:
    for rate in find_rates(text):
        yield Thing("rate", rate.start, rate.end, number=rate.value)


def _periods(text: str, context: Context) -> Iterator[Thing]:
    for duration in find_durations(text):
        if not rx(r"[\s-]old").match(text, duration.end):
            yield Thing("period", duration.start, duration.end, lengths=duration.lengths)


def _counts(text: str, context: Context) -> Iterator[Thing]:
    for match in rx(r"(?:top|탑|베스트|best)\s?(\d\d?)(?!\d)개?").finditer(text):
        yield Thing("count", *match.span(), number=Decimal(match[1]), word="top")
    in_sums = [range(each.start, each.end) for each in find_amounts(text) if each.form != "bare"]
    for match in rx(_COUNT).finditer(text):
        if any(match.end() - 1 in each for each in in_sums):
            continue
        word = match["number"] or match["alone"]
        number = Decimal(1) if word == "single" else count(word)
        if match["under"] or match["below"]:
            number -= 1
        yield Thing("count", *match.span(), number=number, word=match["unit"] or "")


def _sums(text: str, context: Context) -> Iterator[Thing]:
    for amount in find_amounts(rx(_FRACTION).sub(lambda match: "\0" * len(match[0]), text)):
        if amount.form == "foreign":
            yield Thing("outside", amount.start, amount.end, word="currency")
        elif amount.form == "bare":
            is_part_of_a_word = rx(r"(?<=[a-z]-)|(?<=\b[초중고])").match(text, amount.start)  # E-2, 고3
            if not is_part_of_a_word:
                yield _bare(amount)
        else:
            yield Thing("sum", amount.start, amount.end, won=(int(amount.value),))


def _bare(amount: Amount) -> Thing:
    """As money, bare digits count in 만원: "3000" is 3천만원. "50" and "15000" could each be two sums."""
    value = amount.value
    if not 0 < value < 10 * _MAN:
        won = [value]
    elif value < 100:
        won = [value * _MAN, value * _MAN * (1000 if value < 10 else 100)]
    else:
        won = [value * _MAN] if value < _MAN else [value, value * _MAN]
    lengths = (relativedelta(months=int(value)),)
    return Thing("number", amount.start, amount.end, won=tuple(map(int, won)), lengths=lengths, number=value)


def _factors(text: str, context: Context) -> Iterator[Thing]:
    for match in rx(_FRACTION).finditer(text):
        factor = (
            count(match["times"]) if match["times"] else Decimal(match["share"]) / (int(match["of"]) or 1)
        )
        yield Thing("factor", *match.span(), number=factor)
    for match, name in find_words("factors", text):
        yield Thing("factor", *match.span(), number=Decimal(name))


def _words(text: str, context: Context) -> Iterator[Thing]:
    for match, name in find_words("outside", text):
        yield Thing("outside", *match.span(), word=name)
    for match, name in find_words("conditions", text):
        yield Thing("condition", *match.span(), word=name)


def _figures(text: str, context: Context) -> Iterator[Thing]:
    """A long number that no parser took, such as 870점, can at least be quoted back."""
    for match in rx(r"\d[\d,.]{2,}[가-힣]?").finditer(text):
        yield Thing("outside", *match.span(), word="figure")
