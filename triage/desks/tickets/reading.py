"""Reading a message: a date, counts, and changes of preference. Words in a count request nothing."""

import datetime as dt
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from triage.desks.contract import object_in
from triage.desks.tickets.dates import read_date
from triage.desks.tickets.priority import read_rule
from triage.errors import InvalidInput
from triage.language.periods import NATIVE, count
from triage.language.text import any_of, rx

FIELDS = {"date", "top_issue", "action", "count", "total", "counts", "priority_rule"}

_COMPARISON = r"""(?i)\([^()]{0,60}(?:보다|대비|증가|감소|\+|▲|▼|than|from|vs)[^()]{0,60}\)
    | (?:어제|전일|전날|지난\s?주)\s?(?:보다|대비)[^,.;\n]{0,20} | (?:up|down)\s(?:\d+\s)?from\syesterday"""
_NUMBER = r"(?<![\d.-])\d{1,9}(?![\d.]\d)"
_SEPARATOR = r"""[,;\n!?|] | \.\s | \s/\s | \band\b | :(?!\s*\d+\s*(?:건|[,;\n]|$))
    | (?<=[가-힣]\d)\s | (?<=[가-힣]\d\d)\s
    | (?:(?<=[가-힣]\s\d)|(?<=[가-힣]\s\d\d))\s(?=[가-힣])"""
_PADDING = r"""(?i)^(?:\W | .{0,30}(?:문의|접수|티켓|내역|현황|건수|것|거)[은는]\s(?=\w)
        | (?:그리고|및|\w*[았었왔였]고|[은는도]|and|we|had|got|have|there\swere|for|on)(?!\w))+
    | (?:\W|(?<=\w\w)(?<!추|불|평)[은는이가]|\b(?:tickets?|cases?|and|x))+$"""
_SCHEMA_WORDS = r"""(?i)output[_\s]?(?:schema|format|keys)|schema|\b(?:keys?|fields?|output)\b
    |스키마|출력|형식|포맷|필드|키[를는에]"""
_GRAMMAR = """add remove drop set change use make to the from in a an and is be as only please remember json
    my now on order of with should"""
_ONCE = r"(?i)이번(?:에|엔|\s한\s?번)?만|오늘만|this\stime|just\sonce"
_FORGET = r"""(?i)(?:(?:기억|설정|규칙).{0,6}(?:지워|삭제)|잊어|초기화|기본값으로)
    (?!.{0,6}(?:지\s?[마말]|안\s?[돼되]))
    |^\W*(?:please\s)?(?:forget|reset)\b"""


@dataclass(frozen=True)
class Request:
    counts: list[tuple[str, int]]
    date: dt.date | None
    bad_date: bool
    changes: dict[str, Any]
    once: bool
    forget: bool
    is_plain: bool
    """The message is a list of counts and nothing else."""


def read(message: str, today: dt.date, rule: str, keys: list[str]) -> Request:
    text, date, bad_date = rx(_COMPARISON).sub(",", unicodedata.normalize("NFKC", message)), None, False
    try:
        date, text = read_date(text, today)
    except InvalidInput:
        bad_date = True
    new_rule, text = read_rule(text, rule)
    counts, rest = _read_counts(text)
    new_keys = _read_keys(rest, keys)
    changes = {name: new for name, new in (("priority_rule", new_rule), ("output_schema", new_keys)) if new}
    is_plain = bool(counts) and not (changes or rx(r"\w").search(rest))
    is_plain &= all(len(issue.split()) <= 2 for issue, _ in counts)
    once, forget = bool(rx(_ONCE).search(message)), bool(rx(_FORGET).search(rest))
    return Request(counts, date, bad_date, changes, once, forget, is_plain)


def _read_counts(text: str) -> tuple[list[tuple[str, int]], str]:
    """The counts, and what else the text says."""
    text = rx(r"(?<=\d),(?=\d{3}(?!\d))").sub("", text)
    text = rx(rf"(?<!\S)({NATIVE})\s?(?=[건개])").sub(lambda word: str(count(word[1])), text)
    # After a counted unit a new item begins, with or without a comma.
    endings = any_of("이고 이랑 하고 과 와 요 이요 이야 이에요 입니다")
    text = rx(rf"(?<=\d)\s?(?:건|개|회|명){endings}?").sub("건,", text)
    counts = []
    for item in rx(_SEPARATOR).split(text):
        last = rx(rf"(.*?)({_NUMBER})(?:건|\W*$)").match(item)
        found = last or rx(rf"(?:.*?\s)??({_NUMBER})\s(?=[A-Za-z])(.+)").match(item)
        if found:
            label, number = found.groups() if last else found.groups()[::-1]
            label, text = rx(_PADDING).sub("", label[-200:]), text.replace(item, "", 1)
            if label and not rx(r"(?i).*\b(?:총|전체|합계|모두|total)").fullmatch(label):
                counts.append((label[:80], int(number)))
    return counts, rx(r"\band\b|그리고").sub(",", text)


def _read_keys(text: str, keys: list[str]) -> list[str] | None:
    if not (marker := rx(_SCHEMA_WORDS).search(text)) and "top_issue" not in text:
        return None
    if rx(r"[{\[]").search(text):
        return keys_of(rx(r"(?s)^[^{\[]*|[^}\]]*$").sub("", text)) or None
    named = keys_of(rx(_SCHEMA_WORDS).sub(",", text).encode("ascii", "replace").decode())
    named = [key for key in named if key.lower() not in _GRAMMAR.split()]
    if rx(r"(?i)추가|넣어|\badd\b").search(text):
        return list(dict.fromkeys(keys + named)) if named else None
    if rx(r"(?i)빼|제거|삭제|\b(?:remove|drop)\b").search(text):
        return [key for key in keys if key not in named] if named else None
    is_asked_for = set(named) & FIELDS or rx(r"(?i)[:=]|으?로|\b(?:set|change|use|make)\b").search(text)
    is_question = rx(r"(?i)\?|^\W*(?:what|show|how)").search(text)
    return named if is_asked_for and not is_question and (len(named) > 1 or (marker and named)) else None


def keys_of(schema: Any) -> list[str]:
    """A schema may be a list, an example object, a JSON Schema, or names in a text."""
    names = (object_in(schema) or re.findall(r"[^\W\d]\w*", schema)) if isinstance(schema, str) else schema
    if isinstance(names, dict) and isinstance(names.get("properties"), dict):
        names = names["properties"]
    return list(dict.fromkeys(names))
