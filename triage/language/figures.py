"""The check that every sum of money and every rate in an LLM's text comes from a trusted source."""

from collections.abc import Iterator, Set
from decimal import Decimal
from typing import Literal, NamedTuple

from triage.language import arithmetic
from triage.language.amounts import DIGITS, ENGLISH, Amount, find_amounts, find_rates, last_place, number
from triage.language.arithmetic import Numbers
from triage.language.text import blank, normalize, rx

NEARBY = 200
"""How many characters before a sentence count as beside it."""

_DATE = r"(?<!\d)(?:19|20)\d\d[-./]\s?\d{1,2}(?:[-./]\s?\d{1,2})?(?!\d)"
_RATE_FIELD = (
    rf"""(?:rate|percent|bonus|base|points)[a-z_]{{0,20}}["']?\s?[:=]\s?(?:decimal\()?["']?({DIGITS})"""
)
_COUNT_FIELD = r"""(?:months?|days?|accounts|count|age|years?|\bid|_id)["']?\s?[:=]\s?["']?\d+"""
_COUNT = r"(?<![\d.,])\d{1,3}(?![\d%십백천만억조]|[.,]\d|\s?(?:%|원|퍼|프로|percent|won))"
_POINTS = r"%\s?p|포인트|point"
_HEDGE = r"(?:약|대략|거의|about|around|roughly|nearly|almost|approximately|approx\.?|~)\s?(?:연\s?)?$"
_HEDGE_AFTER = r"\s?(?:정도|가량|쯤|남짓|안팎|내외|대|or\sso)"
_NUMERAL = rf"[\d십백천만억조%퍼]|프로|{ENGLISH}|hundred|thousand|grand|[mb]il|trillion|\ba\s[kmb]\w{{0,2}}\b"
_MONEY_WORD = r"(?:이자|금액|수익|세후|세전|interest|earn|net|gross)[^\d.]{0,12}$"


class Figure(NamedTuple):
    kind: Literal["money", "rate", "count"]
    value: Decimal


def numbers_in(text: str) -> set[Figure]:
    """What a trusted text, prose or JSON, offers. Periods and counts serve only for arithmetic."""
    counts = {Figure("count", count) for count in _counts(rx(_DATE).sub(" ", _plain(text)))}
    text = rx(rf"{_DATE}|{_COUNT_FIELD}").sub(" ", _plain(text.replace("\\n", " ")))
    known = {Figure("rate", number(field[1])) for field in rx(_RATE_FIELD).finditer(text)}
    known |= {Figure("rate", rate.value) for rate in find_rates(text)}
    for amount in find_amounts(_without_rates(text)):
        value = abs(amount.value)
        known.add(Figure("money", value))
        if amount.form == "bare" and amount.step < 1:
            known.add(Figure("rate", value))
    return known | counts


def numbers_meant(message: str) -> set[Figure]:
    """What a user's words offer. Koreans leave out the 만 of a sum: 2500 is often 25,000,000 won."""
    amounts = find_amounts(_without_rates(rx(_DATE).sub(" ", _plain(message))))
    short = {amount.value for amount in amounts if 10 <= amount.value < 100_000}
    return numbers_in(message) | {Figure("money", value * 10_000) for value in short}


def unsupported(text: str, known: Set[Figure], earlier: str = "") -> list[str]:
    """The sums and rates in `text` that aren't known, a known one rounded, or plain arithmetic on known ones.

    `earlier` is what has passed of the same answer.
    """
    text = _plain(text)
    if not rx(_NUMERAL).search(text):
        return []
    known = {*known, *numbers_in(earlier)} if earlier else set(known)
    doubtful = [
        (start, end, shown)
        for start, end, shown, step in sorted(_figures(text))
        if not _supported(shown, step, _is_hedged(text, start, end), known)
    ]
    if not (doubtful and known):
        return [text[start:end] for start, end, _ in doubtful]
    beside = numbers_in(f"{earlier[-NEARBY:]} {text}")
    failed = []
    for start, end, shown in doubtful:
        is_gap = bool(rx(_POINTS).search(text, start, end + 20))
        if _follows(shown, _by_kind(known), _by_kind(beside - {shown}), is_gap=is_gap):
            known.add(shown)
        else:
            failed.append(text[start:end])
    return failed


def _follows(shown: Figure, known: Numbers, beside: Numbers, is_gap: bool) -> bool:
    if shown.kind == "money":
        return arithmetic.gives_sum(shown.value, known, beside)
    return arithmetic.gives_rate(shown.value, known, beside, is_gap)


def _by_kind(figures: Set[Figure]) -> Numbers:
    sums, rates, counts = (
        {f.value for f in figures if f.kind == kind} for kind in ("money", "rate", "count")
    )
    return Numbers(sums=sums - counts, rates=rates, counts=counts)


def _counts(text: str) -> set[Decimal]:
    return {Decimal(found) for found in rx(_COUNT).findall(text)} - {Decimal(0)}


def _plain(text: str) -> str:
    """Markdown inside a figure (**9.9**%) must not hide it."""
    return normalize(rx(r"[*`]|</?[a-z]{1,6}>").sub("", text))


def _without_rates(text: str) -> str:
    for rate in list(find_rates(text)):
        text = blank(text, rate.start, rate.end)
    return text


def _figures(text: str) -> Iterator[tuple[int, int, Figure, Decimal]]:
    for rate in find_rates(text):
        yield rate.start, rate.end, Figure("rate", rate.value), last_place(rate.value)
    for amount in find_amounts(_without_rates(text)):
        if amount.form != "bare" or _is_bare_sum(text, amount):
            yield amount.start, amount.end, Figure("money", abs(amount.value)), amount.step


def _is_bare_sum(text: str, amount: Amount) -> bool:
    after_money_word = rx(_MONEY_WORD).search(text, max(amount.start - 24, 0), amount.start)
    is_sum_like = amount.value >= 10_000 and amount.value % 100 == 0  # Unlike most ids and years.
    return (
        "," in text[amount.start : amount.end]
        or is_sum_like
        or (amount.value > 2100 and bool(after_money_word))
    )


def _is_hedged(text: str, start: int, end: int) -> bool:
    return bool(rx(_HEDGE).search(text, max(start - 18, 0), start) or rx(_HEDGE_AFTER).match(text, end))


def _supported(shown: Figure, step: Decimal, hedged: bool, known: Set[Figure]) -> bool:
    if shown in known:
        return True
    if hedged:  # In "about 520,000 won" the zeros are not shown digits.
        step = max(step, Decimal(10) ** int(shown.value.normalize().as_tuple().exponent))
    # Rounding has limits: 3.5% is not "4%", nor is 5천만원 "1억".
    slack = shown.value * Decimal("0.5" if hedged else "0.05")
    low, high = shown.value - min(step / 2, slack / 2 if hedged else slack), shown.value + min(step, slack)
    return any(kind == shown.kind and low <= value < high for kind, value in known)
