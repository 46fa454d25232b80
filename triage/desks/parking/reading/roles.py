"""What a number does in its message, as classifiers fitted on labelled messages see it.

In "월급 280 받고 비상금 600 있어요", 280 is `other` and 600 is the `value`.
"500 더" is `more`, and "두 달 줄여" is `less`.
"""

import math
from dataclasses import dataclass
from typing import Literal

from triage.desks.parking.reading.sheet import REACH, WORDS, Sheet, Token
from triage.language.linear import Features, pieces
from triage.language.periods import count
from triage.language.text import rx

Kind = Literal["amount", "months", "max_accounts"]
MAN = 10_000


@dataclass(frozen=True)
class Number:
    token: Token
    values: tuple[int, ...]  # Two when it could be either.


def numbers(sheet: Sheet, kind: Kind) -> list[Number]:
    """All that could be of this kind. Bare digits could be of any."""
    if kind == "amount":
        return [Number(token, won(token)) for token in sheet.tokens("ⒶⓃ")]
    if kind == "max_accounts" and not sheet.find("accounts.topic"):
        return []
    most = 120 if sheet.context.asked == "months" else 60
    small = [t for t in sheet.tokens("Ⓝ") if abs(t.value.value) <= most and t.value.step >= 1]
    found = [Number(token, (int(token.value.value),)) for token in small]
    if kind == "months":
        found += [Number(token, token.value.months) for token in sheet.tokens("ⓅⒹ")]
    for match in sheet.find("accounts.number") if kind == "max_accounts" else ():
        token = Token(match.start(), "", None, len(match[0]))
        found.append(Number(token, (int(count(WORDS["accounts.one"].sub("1", match[0]))),)))
    return sorted(found, key=lambda number: number.token.at)


def won(token: Token) -> tuple[int, ...]:
    """Bare digits usually count in 만원: "3000" is 3천만원, while "50" and "15000" could be two things."""
    value = token.value.value
    if token.symbol == "Ⓐ" or not 0 < value < 10 * MAN:
        return (int(value),)
    if value < 100:
        return int(value * MAN), int(value * MAN * (1000 if value < 10 else 100))
    return (int(value * MAN),) if value < MAN else (int(value), int(value * MAN))


def features(sheet: Sheet, kind: Kind, kin: list[Number], index: int) -> Features:
    """The words around one number, counted for more the nearer they are, and up to the next of its kin."""
    text, token, context = sheet.unclaimed(), kin[index].token, sheet.context
    at, end, (opens, closes) = token.at, token.at + token.length, sheet.clause(token.at)
    is_first, is_last = index == 0, index == len(kin) - 1
    start = max(at - REACH, 0 if is_first else kin[index - 1].token.at + 1)
    stop = min(end + REACH, len(text) if is_last else kin[index + 1].token.at)
    before, after = text[max(start, opens) : at], text[end : min(stop, closes)]
    regions = {
        "before": (before, 0.5),
        "after": (after, 0.5),
        "just before": (" ".join(before.split()[-2:]), 0.5),
        "just after": (" ".join(after.split()[:2]), 0.5),
        "earlier": (text[start:at], 0.35),
        "later": (text[end:stop], 0.35),
        "since the last": ("" if is_first else text[start:at], 0.35),
        "until the next": ("" if is_last else text[end:stop], 0.35),
        "alone in" if len(kin) == 1 else "first in" if is_first else "not first in": (
            text[max(at - 2 * REACH, 0) : end + 2 * REACH],
            0.35,
        ),
    }
    found = {
        f"{name}:{piece}": weight for name, (words, weight) in regions.items() for piece in pieces(words)
    }
    for name, (words, _) in regions.items():
        found |= {
            f"{name}:<{each}>": 1.0 for each in WORDS.names("family") if WORDS[f"family.{each}"].search(words)
        }
    cues = [f"<{each}>" for each in WORDS.names("cue") if sheet.says(f"cue.{each}", token)]
    left, right = (rx(r"[a-z']+|\S").findall(side) for side in (f"^{text[start:at]}", f"{text[end:stop]}$"))
    close = [f"{''.join(left[-n:])}@" for n in range(1, 5)] + [f"@{''.join(right[:n])}" for n in range(1, 5)]
    place = f"first={is_first} last={is_last}"
    traits = [place, f"{place} paired={bool(sheet.tokens('ⓅⒹ' if kind == 'amount' else 'ⒶⓃ'))}"]
    traits += [_shape(text, kin[index], kind), f"length={min(len(text) // 8, 6)}"]
    if len(kin) > 1:
        traits.append(f"{place} largest={max(n.values[0] for n in kin) == kin[index].values[0]}")
    found |= dict.fromkeys([*close, *traits, token.symbol], 1.0)
    found |= dict.fromkeys([*cues, " ".join(cues), *(f"{place} {cue}" for cue in cues)], 2.0)
    # "3개월 뒤에 빼요" sets the period in a first message, and more often asks something in a later one.
    stage = "known" if (context.amount and context.months) or kind == "max_accounts" else "new"
    found |= {f"{stage} {name}": weight / 2 for name, weight in found.items()}
    return found | {f"asked={context.asked} {bool(context.question)} {each}": 1.0 for each in traits[2:4]}


def _shape(text: str, number: Number, kind: Kind) -> str:
    token, value = number.token, abs(number.values[0])
    if kind == "amount":
        size = 14 if token.value.form == "foreign" else int(2 * math.log10(value or 1))
        return f"{token.symbol} size={size} round={value % (10 * MAN) == 0}"
    if kind == "months":
        size = next((limit for limit in (0, 1, 11, 12, 24, 36) if value <= limit), 99)
        return f"{token.symbol} size={size} days={bool(getattr(token.value, 'days', None))}"
    return f"{rx(r'[0-9]+').sub('0', text[token.at : token.at + token.length])} few={value <= 6}"
