"""Which of a message's sums is the deposit, and which of its periods is the term.

A number counts only when its surroundings say so, or say nothing else: a misread is worse than a question.
"""

from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from itertools import pairwise

from triage.desks.parking.reading.sheet import WORDS, Sheet, Token, is_filler
from triage.desks.parking.reading.types import Doubt
from triage.language.periods import count
from triage.language.text import rx

MAN = 10_000


class Cue(IntEnum):
    OTHER = 0  # A salary, a price, time gone by.
    NONE = 1
    HINTED = 2  # Money that the saver has; a number alone in its clause.
    STATED = 3  # With a verb of depositing, or a label.


@dataclass(frozen=True)
class Candidate:
    token: Token
    values: tuple[int, ...]  # Two when it could be either.
    cue: Cue


Found = int | Doubt | None


def read_values(sheet: Sheet, explicit_only: bool) -> tuple[Found, Found]:
    """The amount and the months. With `explicit_only` a number needs words such as "바꿔" or "금액은"."""
    sums = [_sum(sheet, token) for token in sheet.tokens("ⒶⓃ") if not _is_bare_period(sheet, token)]
    periods = [_period(sheet, t) for t in sheet.tokens("ⓅⒹⓃ") if t.symbol != "Ⓝ" or _is_bare_period(sheet, t)]
    if explicit_only:
        sums, periods = ([c for c in group if sheet.says("explicit", c.token)] for group in (sums, periods))
    set_aside = _set_aside(sheet, sums)
    sums, periods = ([c for c in group if c.cue > Cue.OTHER] for group in (sums, periods))
    sums = _believable(sheet, sums, has_partner=bool(periods))
    periods = _believable(sheet, periods, has_partner=bool(sums))
    amount = _remainder(sheet, sums, set_aside) or _total(sheet, sums) or _settle(sheet, "amount", sums)
    months = _settle(sheet, "period", periods)
    if explicit_only and not sheet.find("explicit"):
        return amount, months
    return _scaled(sheet, "amount", amount), _scaled(sheet, "period", months)


def won(token: Token) -> tuple[int, ...]:
    """Bare digits usually count in 만원: "3000" is 3천만원, while "50" and "15000" could be two things."""
    value: Decimal = token.value.value
    if token.symbol == "Ⓐ" or not 0 < value < 10 * MAN:
        return (int(value),)
    if value < 100:
        return int(value * MAN), int(value * MAN * (1000 if value < 10 else 100))
    return (int(value * MAN),) if value < MAN else (int(value), int(value * MAN))


def _is_bare_period(sheet: Sheet, token: Token) -> bool:
    if token.symbol != "Ⓝ" or token.value.value > 120 or token.value.step < 1:
        return False
    return sheet.says("period.bare", token, wide=True) or (
        sheet.context.asked == "months" and _is_alone(sheet, token)
    )


def _is_alone(sheet: Sheet, token: Token) -> bool:
    return is_filler(rx("[@ⒶⓃⓅⒹ]").sub("·", WORDS["revision"].sub("·", sheet.around(token))))


def _sum(sheet: Sheet, token: Token) -> Candidate:
    cue = _cue(sheet, "amount", token)
    if token.symbol == "Ⓝ" and not _is_bare_sum(sheet, token, cue):
        cue = Cue.OTHER
    is_small = 0 < won(token)[0] < 100 * MAN and token.value.form != "foreign"
    if is_small and cue < Cue.STATED and not _is_alone(sheet, token):  # More often a price than a deposit.
        cue = min(cue, Cue.OTHER if won(token)[0] < 10 * MAN else Cue.NONE)
    return Candidate(token, won(token), cue)


def _is_bare_sum(sheet: Sheet, token: Token, cue: Cue) -> bool:
    if sheet.says("amount.not_bare", token):
        return False
    size, is_asked = token.value.value, sheet.context.asked == "amount"
    if size >= 10 * MAN or sheet.says("amount.label", token) or (is_asked and _is_alone(sheet, token)):
        return True
    # Only Korean leaves out 만, and a number that isn't round is more often a year or a code.
    is_english = rx("[a-z]{2}").search(sheet.text) and not rx("[가-힣]").search(sheet.text)
    return size >= 100 and not is_english and (cue > (Cue.HINTED if size % 10 else Cue.NONE) or is_asked)


def _period(sheet: Sheet, token: Token) -> Candidate:
    if token.symbol == "Ⓝ":
        return Candidate(token, (int(token.value.value),), Cue.STATED)
    cue = _cue(sheet, "period", token)
    if token.symbol == "Ⓓ" and not (sheet.says("period.deadline", token) or sheet.context.asked == "months"):
        cue = min(cue, Cue.NONE if sheet.says("period.event", token) else Cue.OTHER)
    return Candidate(token, token.value.months, cue)


def _cue(sheet: Sheet, table: str, token: Token) -> Cue:
    """Only the words up to the next number of the same kind bear on this one, and the nearest noun wins."""
    kin = "[ⒶⓃ]" if table == "amount" else "[ⓅⒹ]"
    before, _, after = sheet.around(token).partition("@")
    before, after = rx(kin).split(before)[-1], rx(kin).split(after)[0]
    near = f"{before}@{after}"
    if WORDS[f"{table}.never"].search(near):
        return Cue.OTHER
    if WORDS[f"{table}.surely"].search(near):
        return Cue.STATED
    other, own = (_last_end(f"{table}.{rule}", before) for rule in ("other_noun", "own_noun"))
    if other > own or WORDS[f"{table}.other_verb"].search(near):
        return Cue.OTHER
    is_changed = (sheet.context.amount or sheet.context.months) and WORDS["changed"].search(near)
    if is_changed or WORDS[f"{table}.stated"].search(near):
        return Cue.STATED
    # "About" and "only" say nothing of a number that follows some other subject: 노트북 200만원 정도.
    is_hedged = WORDS["hedged"].search(near) and (sheet.context.plans_shown or is_filler(before))
    is_own = own and not WORDS["recounted"].search(near)  # 보험금 300 청구했어요
    is_hinted = is_own or is_hedged or WORDS[f"{table}.hinted"].search(near) or _is_alone(sheet, token)
    return Cue.HINTED if is_hinted else Cue.NONE


def _last_end(rule: str, text: str) -> int:
    return max((match.end() for match in WORDS[rule].finditer(text)), default=0)


def _believable(sheet: Sheet, candidates: list[Candidate], has_partner: bool) -> list[Candidate]:
    """A number with no cue of its own needs company: the other value, or talk of where to put money."""
    if not candidates or has_partner or any(c.cue > Cue.NONE for c in candidates) or sheet.find("on_topic"):
        return candidates
    if _is_simply_named(sheet, candidates):
        return candidates
    is_terse = len(candidates) > 1 or (len(sheet.text) < 16 and not sheet.has_question())
    asked = sheet.context.asked == ("amount" if candidates[0].token.symbol in "ⒶⓃ" else "months")
    return candidates if asked or (sheet.context.plans_shown and is_terse) else []


def _is_simply_named(sheet: Sheet, candidates: list[Candidate]) -> bool:
    """At this desk, one large sum that is said to be nothing else is the deposit."""
    [first, *others] = candidates
    if others or sheet.context.amount or first.token.symbol != "Ⓐ" or first.values[0] < 1000 * MAN:
        return False
    return not sheet.has_question() or bool(rx("어디|where").search(sheet.text))


def _set_aside(sheet: Sheet, sums: list[Candidate]) -> list[Candidate]:
    named = [c for c in sums if sheet.says("amount.set_aside", c.token)]
    named = [c for c in named if not sheet.says("amount.never", c.token)]
    return named or (sums[1:] if sums and sheet.says("amount.the_rest", sums[-1].token, wide=True) else [])


def _remainder(sheet: Sheet, sums: list[Candidate], set_aside: list[Candidate]) -> int | None:
    """ "5천 있는데 천은 빼고 나머지": the whole, less what is kept back, unless the rest is spelt out."""
    if not set_aside or any(c.token.at > set_aside[-1].token.at for c in sums):
        return None
    wholes = [c for c in sums if c.token.at < set_aside[0].token.at]
    whole = wholes[-1].values[0] if wholes else sheet.context.amount
    if whole is None or (rest := whole - sum(c.values[0] for c in set_aside)) <= 0:
        return None
    for candidate in (*wholes, *set_aside):
        sheet.take(candidate.token.at, candidate.token.at + 1)
    return rest


def _total(sheet: Sheet, sums: list[Candidate]) -> int | None:
    if len(sums) < 2 or not sheet.find("amount.added_up") or any(len(c.values) > 1 for c in sums):
        return None
    for candidate in sums:
        sheet.take(candidate.token.at, candidate.token.at + 1)
    values = [c.values[0] for c in sums]
    adds_up = 2 * max(values) == sum(values) != 2 * min(values)
    return max(values) if adds_up or sheet.says("amount.total", sums[-1].token) else sum(values)


def _settle(sheet: Sheet, table: str, candidates: list[Candidate]) -> Found:
    if not candidates:
        return None
    standing = _standing(sheet, candidates)
    for candidate in candidates:
        if candidate in standing or candidate.cue > Cue.NONE:
            sheet.take(candidate.token.at, candidate.token.at + 1)
    if not standing:
        return None
    token = standing[-1].token
    values = tuple(dict.fromkeys(v for c in standing for v in _absolute(sheet, table, c)))[:4]
    if table == "amount" and token.value.form == "foreign":
        return Doubt("foreign_currency")
    if len(values) != 1:
        return Doubt("which_amount" if table == "amount" else "which_period", values)
    if token.symbol in "ⓅⒹ" and token.value.months == (0,) and (token.value.days or token.value.is_date):
        return Doubt("under_a_month")
    return values[0]


def _standing(sheet: Sheet, candidates: list[Candidate]) -> list[Candidate]:
    """What is left after the saver's own corrections, and of that the best supported."""

    def says(rule: str, candidate: Candidate) -> bool:
        strangers = "[ⓅⒹ]" if candidate.token.symbol in "ⒶⓃ" else "[ⒶⓃ]"
        return bool(WORDS[rule].search(rx(strangers).sub("·", sheet.around(candidate.token, wide=True))))

    if any(says("alternative", c) for c in candidates[:-1]) and not sheet.find("from_to"):
        return candidates
    corrected = [
        index + 1
        for index, (first, second) in enumerate(pairwise(candidates))
        if WORDS["correction"].search(sheet.text, first.token.at + 1, second.token.at + 1)
        and not says("withdrawn", second)
    ]
    withdrawn = {c.values for c in candidates if says("withdrawn", c)}
    left = [c for c in candidates[max(corrected, default=0) :] if c.values not in withdrawn]
    best = max((c.cue for c in left), default=Cue.NONE)
    return [c for c in left if c.cue == best]


def _absolute(sheet: Sheet, table: str, candidate: Candidate) -> tuple[int, ...]:
    token = candidate.token
    current = sheet.context.amount if table == "amount" else sheet.context.months
    if current is None or token.symbol == "Ⓓ" or sheet.says("to_value", token):
        return candidate.values
    if table == "amount" and sheet.context.amount_before and sheet.says("instead_of_a_sum", token):
        current = sheet.context.amount_before
    added = tuple(current + value for value in candidate.values)
    if sheet.take_cue("less", token):
        return tuple(current - abs(value) for value in candidate.values)
    if sheet.take_cue("more", token) or sheet.says("as_well", token, wide=True):
        return added
    # Money that has just come in may be instead of the deposit or on top of it.
    return candidate.values + added if sheet.says("amount.arrived", token) else candidate.values


def _scaled(sheet: Sheet, table: str, found: Found) -> Found:
    """Doubling, halves and thirds: of the sum just named ("그중 절반"), or else of the present value."""
    current = sheet.context.amount if table == "amount" else sheet.context.months
    for match in sheet.find("factor"):
        token = Token(match.start(), "", None, len(match[0]))
        is_ours = sheet.says("period.scaled", token) == (table == "period")
        if sheet.says("not_a_factor", token) or not (is_ours or sheet.says("both_scaled", token)):
            continue
        base = current if found is None else found if WORDS["part_of"].search(sheet.text) else None
        if isinstance(base, int):
            sheet.take(*match.span())
            factor = _factor(match[0])
            is_removed = factor < 1 and WORDS["removed"].match(sheet.text, match.end())
            return int(round(base * (1 - factor if is_removed else factor), 6))
    for token in sheet.tokens("Ⓡ") if table == "amount" and found is None and current else ():
        if sheet.says("amount.by_percent", token) and current:
            sign = -1 if sheet.take_cue("less", token) else 1 if sheet.take_cue("more", token) else 0
            return int(current * (abs(sign) + (sign or 1) * token.value / 100))
    return found


def _factor(words: str) -> Decimal:
    numbers = [count(word) for word in WORDS["small_number"].findall(words)]
    if rx("분의|/").search(words):
        top, bottom = numbers[::-1] if "분의" in words else numbers
        return top / (bottom or 1)
    named = [Decimal(name) for name in WORDS.names("times") if WORDS[f"times.{name}"].search(words)]
    if rx("third|quarter").search(words):
        return (numbers[0] if numbers else Decimal(1)) / (3 if "third" in words else 4)
    return named[0] if named else numbers[0]
