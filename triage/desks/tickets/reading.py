"""Reading counts, a date and changes of preference from a message, and ranking by a rule."""

import datetime as dt
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from triage.desks.contract import object_in
from triage.errors import InvalidInput
from triage.language.text import rx

FIELDS = {"date", "top_issue", "action", "count", "total", "counts", "priority_rule"}

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAYS_AGO = {"오늘": 0, "금일": 0, "today": 0, "어제": 1, "yesterday": 1, "그제": 2, "그저께": 2}
_DATE = rf"""(?i)(?:(?<!\d)(?:(?P<year>20\d\d)\s?[-./년]\s?)?
      (?P<month>\d\d?)(?(year)\s?[-./월]\s?|(?:/|월\s?))(?P<day>\d\d?)(?![\d건])일?
    | \b(?P<name>{"|".join(_MONTHS)})(?:[a-z]*(?:ary|ch|il|ust|ber)|[eyt])?\.?
      \s(?P<en_day>\d\d?)(?:st|nd|rd|th)?\b(?:,?\s(?P<en_year>20\d\d))?)(?:\s?\(.\))?(?:자|에는|은)?"""
_NATIVE = ["한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉", "열"]
_NUMBER = r"(?<![\d.-])\d{1,9}(?![\d.]\d)"
_PADDING = r"""(?i)^(?:\W|(?:그리고|및|\w*[았었왔였]고|문의는|접수는|[은는도]
        |and|we|had|got|have|there\swere|for|on)(?!\w))+
    | (?:\W|(?<=\w\w)[은는이가]|\b(?:tickets?|cases?|and|x))+$"""
_RULE_WORDS = r"priority(?:[_\s]rule)?|우선\s?순위(?:\s?규칙)?|규칙|\brule"
_SCHEMA_WORDS = (
    r"(?i)output[_\s]?(?:schema|format|keys)|schema|\b(?:keys?|fields?)\b"
    r"|스키마|출력|형식|포맷|필드|키[를는에]"
)
_TIER = r"[\w/·]+?(?:\ [\w/·]+?)*?"
_RULE = rf"""(?im)(?:.*(?:{_RULE_WORDS}|앞으로|이제|이번만|now\son)(?:부터)?[을를은는]?
        (?:\s(?:바꿔|변경)\w*)?(?:\s(?:to|is|as))?[\s:=,"'`]*)?
    (?P<rule>{_TIER}(?:\ ?>\ ?{_TIER})+)
    (?=\ ?(?:순서?(?:으?로|대로)?|으?로)(?:\s(?!>)|[.!]?$)|\ (?:기억|바꿔|변경|저장|from\ now|please|and\ )
      |\ ?(?:[^\w\ /·>]|$))"""
_FIRST = r"""(?i)(\w+?)(?:\s(?:오류|문의|문제))?[을를이가]?\s(?:가장\s|제일\s)?(?:최우선|1순위|먼저|우선으로)
    | (?:put|rank)\s(\w+)(?:\s\w+)?\sfirst"""
_SAME = {"refund": "환불", "payment": "결제", "billing": "결제", "login": "로그인", "signin": "로그인"}
_SAME |= {"feature": "기능", "request": "요청", "shipping": "배송", "delivery": "배송"}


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
    text, date, bad_date = unicodedata.normalize("NFKC", message), None, False
    try:
        date, text = read_date(text, today)
    except InvalidInput:
        bad_date = True
    new_rule, text = _read_rule(text, rule)
    new_keys = _read_keys(text, keys)
    changes = {name: new for name, new in (("priority_rule", new_rule), ("output_schema", new_keys)) if new}
    counts, is_plain = _read_counts(text)
    once = bool(re.search(r"(?i)이번(?:에|엔| 한 ?번)?만|오늘만|this time|just once", message))
    forget = bool(
        re.search(r"(?i)기억.{0,6}(?:지워|삭제)|잊어|초기화해|기본값으로|^\W*(?:please )?forget", message)
    )
    return Request(counts, date, bad_date, changes, once, forget, is_plain and not (changes or forget))


def read_date(text: str, today: dt.date) -> tuple[dt.date | None, str]:
    """The date, and the text without it. With no year, it is the nearest such day, leaning to the past."""
    relative = rx(rf"(?i)({'|'.join(_DAYS_AGO)})(?:'s|[은는자])?")
    ago, found = relative.search(text), rx(_DATE).search(text)
    rest = relative.sub(",", rx(_DATE).sub(",", text))
    if not found:
        return today - dt.timedelta(_DAYS_AGO[ago[1].lower()]) if ago else None, rest
    month = int(found["month"] or _MONTHS.index(found["name"].lower()) + 1)
    year = found["year"] or found["en_year"] or today.year - (month > today.month + 1)
    try:
        return dt.date(int(year), month, int(found["day"] or found["en_day"])), rest
    except ValueError as error:
        raise InvalidInput(f"date: {found[0]} is not a day of the calendar") from error


def _read_counts(text: str) -> tuple[list[tuple[str, int]], bool]:
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)
    text = re.sub(rf"(?<!\S)({'|'.join(_NATIVE)}) ?(?=[건개])", lambda m: str(_NATIVE.index(m[1]) + 1), text)
    # After a counted unit a new item begins, with or without a comma.
    text = re.sub(r"(?<=\d) ?(?:건|개|회)(?:이고|이랑|하고|[과와]|이?요|입니다)?", "건,", text)
    counts, is_plain = [], True
    for item in re.split(r"[,;\n!?]|\.\s|\s/\s|\band\b|:(?!\s*\d+\s*(?:건|[,;\n]|$))", text):
        last = rx(rf"(.*?)({_NUMBER})(?:건|\W*$)").match(item)
        found = last or rx(rf"(?:.*?\s)??({_NUMBER})\s(?=[A-Za-z])(.+)").match(item)
        label, number = (found.groups() if last else found.groups()[::-1]) if found else (item, "")
        label = rx(_PADDING).sub("", label[-200:])
        if number and label and not re.fullmatch(r"(?i).*\b(?:총|전체|합계|모두|total)", label):
            counts.append((label[:80], int(number)))
        is_plain &= not label or (bool(number) and len(label.split()) <= 2)
    return counts, is_plain and bool(counts)


def _read_rule(text: str, rule: str) -> tuple[str | None, str]:
    text = re.sub(r"→|->|>>", ">", text)
    if re.search(_RULE_WORDS, text) and ">" not in text:  # "우선순위를 로그인, 환불 순으로"
        text = re.sub(r",(?=[^\d.\n]*순서?(?:으?로|대로))", " >", text)
    for sentence in re.split(r"[,;\n]|\.\s", text):
        if ">" in sentence and len(sentence) < 300 and (found := rx(_RULE).search(sentence)):
            return re.sub(r" ?> ?", " > ", found["rule"]), text.replace(found[0], ",")
    if re.search(rf"(?i){_RULE_WORDS}|앞으로|이제|항상|이번만|now on|always", text) and (
        first := rx(_FIRST).search(text)
    ):
        issue = first[1] or first[2]
        tiers = ("/".join(n for n in tier if not _same(n, issue)) for tier in _tiers(rule))
        return " > ".join([issue, *filter(None, tiers)]), text.replace(first[0], ",")
    return None, text


def _read_keys(text: str, keys: list[str]) -> list[str] | None:
    if not (marker := re.search(_SCHEMA_WORDS, text)) and not re.search("top_issue|action", text):
        return None
    if re.search(r"[{\[]", text):
        return keys_of(re.sub(r"(?s)^[^{\[]*|[^}\]]*$", "", text)) or None
    named = keys_of(re.sub(_SCHEMA_WORDS, ",", text).encode("ascii", "replace").decode())
    grammar = (
        "add remove drop set change use make to the from in a an and is be as only please remember json my"
    )
    named = [key for key in named if key.lower() not in f"{grammar} now on output order of with".split()]
    if re.search(r"(?i)추가|넣어|\badd\b", text):
        return list(dict.fromkeys(keys + named)) if named else None
    if re.search(r"(?i)빼|제거|삭제|\b(?:remove|drop)\b", text):
        return [key for key in keys if key not in named] if named else None
    is_question = re.search(r"(?i)\?|^(?:what|show|how)", text)
    return named if not is_question and (len(named) > 1 or (marker and set(named) & FIELDS)) else None


def keys_of(schema: Any) -> list[str]:
    """A schema may be a list, a JSON object, or names in a text."""
    names = (object_in(schema) or re.findall(r"[^\W\d]\w*", schema)) if isinstance(schema, str) else schema
    return list(dict.fromkeys(names))


def rank(counts: Mapping[str, int], rule: str) -> list[str]:
    """By the rule, then by count. Issues that the rule doesn't name come last."""
    tiers = _tiers(rule)

    def tier(issue: str) -> int:
        return next((n for n, names in enumerate(tiers) if any(_same(x, issue) for x in names)), len(tiers))

    return sorted(
        (issue for issue in counts if counts[issue]), key=lambda issue: (tier(issue), -counts[issue])
    )


def _tiers(rule: str) -> list[list[str]]:
    return [[name.strip() for name in re.split("[/·=]", tier)] for tier in re.split("[>,→]", rule)]


def _same(name: str, issue: str) -> bool:
    name, issue = (
        re.sub("|".join(_SAME), lambda word: _SAME[word[0]], re.sub(r"s\b|\W", "", text.lower()))
        for text in (name, issue)
    )
    return bool(name and issue) and (name in issue or name.startswith(issue))
