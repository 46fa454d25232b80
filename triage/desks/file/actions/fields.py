"""Finding an action's fields in what a user wrote."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from triage.desks.file.actions.schema import FieldTable
from triage.language.amounts import find_amounts
from triage.language.dates import find_dates
from triage.language.masking import MASK
from triage.language.text import normalize

Value = str | int | float

MAX_TEXT_LENGTH = 1000


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    value: Value


@dataclass(frozen=True)
class Problem:
    text_key: str
    """Names the text that tells the user what is wrong."""


def read_value(field: FieldTable, text: str, today: date) -> Value | Problem:
    """The one value of a text that is meant for this field."""
    if field.is_free_text:
        if text.strip() == MASK:
            return Problem("masked")
        if not re.search(r"[^\s.]", text):
            return Problem("empty")
        return text.strip() if len(text) <= MAX_TEXT_LENGTH else Problem("too_long")
    values = list(dict.fromkeys(found.value for found in find(field, tidy(text), today, is_asked=True)))
    if len(values) == 1:
        return values[0]
    if values:
        return Problem("several")
    if MASK in text:
        return Problem("masked")
    return Problem("choices" if field.choices else "pattern" if field.pattern else field.type)


def share_out(
    fields: Mapping[str, FieldTable],
    message: str,
    filled: Mapping[str, Value],
    asked: str | None,
    today: date,
) -> tuple[dict[str, str], str]:
    """The words of a message that give each field a new value, and the rest of the message.

    Words that fit several fields go to the one that the message names, else to the one that was asked for,
    else to the first that is still empty.
    """
    text = rest = tidy(message)
    fitting: dict[tuple[int, int], dict[str, Value]] = {}
    for key, field in fields.items():
        for found in find(field, text, today, is_asked=key == asked or is_named(key, field, text)):
            fitting.setdefault((found.start, found.end), {})[key] = found.value

    given: dict[str, str] = {}
    for start, end in sorted(fitting):
        if any(a <= start and end <= b and (a, b) != (start, end) for a, b in fitting):
            continue  # Part of something longer, such as the year of a date.
        values = fitting[start, end]
        key = min(
            values,
            key=lambda key: (key in given, not is_named(key, fields[key], text), key != asked, key in filled),
        )
        rest = rest[:start] + " " * (end - start) + rest[end:]
        if values[key] != filled.get(key):  # In "not A but B", A is the old value.
            given[key] = f"{given[key]}; {text[start:end]}" if key in given else text[start:end]
    return given, rest


def names_of(key: str, field: FieldTable) -> list[str]:
    return [*field.name.values(), key.replace("_", " ")]


def is_named(key: str, field: FieldTable, text: str) -> bool:
    return any(_as_a_word(name).search(text) for name in names_of(key, field))


def tidy(text: str) -> str:
    """Full-width digits and typographic dashes as plain ones. Capitals stay, since a code may need them."""
    return re.sub(r"[‐-―−]", "-", unicodedata.normalize("NFKC", text))


def find(field: FieldTable, text: str, today: date, *, is_asked: bool) -> Iterator[Found]:
    """Unless the field was asked for, only what can hardly be anything else is found."""
    if field.pattern:
        for found in _matches(field.pattern, text):
            if is_asked or re.search(r"\d.*\d.*\d|@", str(found.value)):
                yield found
    elif field.choices:
        for value, wording in field.choices.items():
            for label in {value, *wording.values()}:
                yield from (Found(*match.span(), value) for match in _as_a_word(label).finditer(text))
    elif field.type == "date":
        yield from _dates(_lowered(text), today)
    elif field.type == "amount":
        yield from _amounts(_lowered(text), is_asked)


def _matches(pattern: re.Pattern[str], text: str) -> list[Found]:
    """Whole codes only: eight digits are not found inside nine. A code typed in lower case counts."""
    for spelling in (text, re.sub("[a-z]", lambda letter: letter[0].upper(), text)):
        found = [
            Found(*match.span(), _without_particle(pattern, match[0]))
            for match in pattern.finditer(spelling)
            if match[0].strip(" .")
            and not re.search(r"[A-Za-z0-9]-?$", spelling[max(match.start() - 2, 0) : match.start()])
            and not re.match(r"-?[A-Za-z0-9]", spelling[match.end() : match.end() + 2])
        ]
        if found:
            return found
    return []


def _without_particle(pattern: re.Pattern[str], code: str) -> str:
    """`\\w` also matches the 입니다 of kim@example.com입니다."""
    bare = re.sub(r"(?<=[A-Za-z0-9])[가-힣]+$", "", code)
    return bare if bare.isascii() and pattern.fullmatch(bare) else code


def _dates(text: str, today: date) -> Iterator[Found]:
    """A day without a year is the nearest such day."""
    for day in find_dates(text, today):
        if day.exact:
            readings = [reading.first for reading in (day.future, day.past) if reading]
            nearest = min(readings, key=lambda reading: abs(reading - today))
            yield Found(day.start, day.end, nearest.isoformat())


def _amounts(text: str, is_asked: bool) -> Iterator[Found]:
    if is_asked and re.fullmatch(r"\s*[1-9]\d{0,14}\s*", text):
        yield Found(0, len(text), int(text))
        return
    for amount in find_amounts(text):
        # A "spoken" sum is a saver's 3천 for 3천만, which a shopper doesn't mean.
        is_plain = amount.form in ("won", "foreign") or (is_asked and amount.form == "bare")
        if is_plain and amount.value > 0 and not text[: amount.start].endswith("-"):
            is_whole = amount.value == int(amount.value)
            yield Found(amount.start, amount.end, int(amount.value) if is_whole else float(amount.value))


def _lowered(text: str) -> str:
    """As the parsers want it, but with every character in its place."""
    return "".join((normalize(character) or " ")[0] for character in text)


def _as_a_word(label: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9']){re.escape(label)}(?![a-z0-9'])", re.IGNORECASE)
