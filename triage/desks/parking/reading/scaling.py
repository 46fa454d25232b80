"""Changes by a factor: doubling, halves, thirds and percentages."""

from decimal import Decimal

from triage.desks.parking.reading.roles import Kind
from triage.desks.parking.reading.sheet import WORDS, Sheet, Token
from triage.language.periods import count
from triage.language.text import rx


def scaled(sheet: Sheet, kind: Kind, named: int | None) -> int | None:
    """Of the value just named ("그중 절반"), or else of the present one. None if no factor applies."""
    present: int | None = getattr(sheet.context, kind)
    base = present if named in (None, present) else named if sheet.find("part_of") else None
    if not base:
        return None
    for match in sheet.find("factor"):
        token = Token(match.start(), "", None, len(match[0]))
        is_ours = sheet.says("scaled_period", token) == (kind == "months")
        if not sheet.says("not_a_factor", token) and (is_ours or sheet.says("both_scaled", token)):
            sheet.take(*match.span())
            factor = _factor(match[0])
            sign = sheet.says("added", token) - sheet.says("removed", token) if factor < 1 else 0
            return int(round(base * (1 + sign * factor if sign else factor), 6))
    for token in sheet.tokens("Ⓡ") if kind == "amount" else ():
        if sheet.says("by_percent", token):
            sheet.take(*sheet.clause(token.at))
            sign = -1 if sheet.says("family.down", token) else int(sheet.says("family.up", token))
            return int(base * (abs(sign) + (sign or 1) * token.value / 100))
    return None


def _factor(words: str) -> Decimal:
    numbers = [count(word) for word in WORDS["small_number"].findall(words)]
    if rx("분의|/").search(words):
        top, bottom = numbers[::-1] if "분의" in words else numbers
        return top / (bottom or 1)
    named = [Decimal(name) for name in WORDS.names("times") if WORDS[f"times.{name}"].search(words)]
    if rx("third|quarter").search(words):
        return (numbers[0] if numbers else Decimal(1)) / (3 if "third" in words else 4)
    return named[0] if named else numbers[0]
