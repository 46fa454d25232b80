"""The few wordings that change a preference. Each must fill whole clauses, so "…로 하지 마" is none."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from triage.desks.contract import object_in
from triage.desks.tickets.priority import KIND_OF_TICKET, raised
from triage.language.text import rx

_START = r"(?i)(?:^|(?<=[,.;!\n]))\s?"
_END = r"(?:\s?(?=[,.;!\n]|$)|(?(polite)\?|(?!)))"  # Only "can you …" may end in a question mark.
_OPENING = r"""(?P<polite>(?:can|could)\syou\s)?(?:please\s)?
    (?:(?P<once>이번(?:에|엔|\s한\s?번)?만|오늘만|(?:just\s)?this\stime)[,:]?\s
      | (?:앞으로는?|이제부터|이제|항상|from\snow\son|always|remember|기억해\s?줘)[,:]?\s)?"""
_PLEASE = r"\s?(?:줘요?|주세요|줄래요?\??|주십시오)?"
_DO_IT = rf"\s?(?:바꿔|(?:변경|설정|수정|기억|저장|적용|처리|정)?\s?해){_PLEASE}"
_IS = r"(?:\s?[:=]\s?|[을를은는이가]?:?\s|\s(?:is|to|as)\s)"
_IT_IS = r"(?:이야|이에요|예요|입니다)?"
_SET = r"(?:(?:set|change)\s)?(?:(?:the|my|our)\s)?"

_RULE = rf"{_SET}(?:우선\s?순위(?:\s?규칙)?|규칙|priority(?:[_\s](?:rule|order))?|rule){_IS}"
_GRAMMAR = r"안|못|더|not|never|no|and|if|is|to|the|over|first|\d+(?:건|순위)?"
_NO_PARTICLE = r"(?<![을를은는])(?<!에서|보다|말고|빼고)"
_WORD = rf"(?!(?:{_GRAMMAR})\b)\w[\w/·-]{{0,30}}?{_NO_PARTICLE}"
_NAME = rf"{_WORD}(?:\s{_WORD})??"
# With no verb after it, only a name that can't be the rest of a sentence may end the list.
_LAST_NAME = rf"{_WORD}(?:\s(?:{KIND_OF_TICKET}|요청|지연|request)s?)?(?<![나까요다지냐니야죠마줘로])"
_ARROW = r"\s?(?:->|→|>+)\s?"
_QUOTE = r"[\"'“”‘’`]?"
_CLOSED = rf"""(?:(?:\s?순서?)?(?:으?로|대로){_DO_IT} | \s순서?(?:으?로|이?야|입니다)
    | \sfrom\snow\son | \splease)"""
_PLACE = r"\d(?:순위[은는:]?|[.)])\s?"

_OUTPUT = r"""(?:(?:the|my)\s)?(?:output(?:[_\s](?:schema|format|keys|fields))?|schema
    |출력(?:\s?(?:형식|포맷|스키마|키|필드|항목))?|스키마)"""
_KEY = r"(?!(?:and|to|from|not|the)\b)[a-z][a-z\d_]*"
_KEYS = rf"(?P<keys>{_KEY}(?:(?:\s?[,/]\s?|\sand\s|[와과랑]\s){_KEY})*|[\[{{][^\n]*[\]}}])"

_SETTINGS = r"(?:(?:내|제|저장된|기억한|지금|현재)\s)?(?:기억|설정|규칙|우선\s?순위|메모리)"
_PREFERENCES = r"(?:(?:all\s)?(?:my|the)\s)?(?:current\s)?(?:preferences|settings|rules?|priority|memory)"
_FORGET = rf"""{_SETTINGS}(?:한\s?[거것])?[을를]?\s?(?:(?:다|모두|전부)\s)?
        (?:지워|잊어|삭제해?|초기화해?){_PLEASE}
    | (?:(?:다|모두|전부)\s잊어|기본값으로\s(?:되?돌려|해)){_PLEASE}
    | (?:forget|reset|erase)\s(?:everything|{_PREFERENCES})"""
_SHOW = rf"""{_SETTINGS}[이가은는을를]?\s?(?:뭐(?:야|예요|지|였지)|(?:보여|알려){_PLEASE})\??
    | (?:show(?:\sme)?|what(?:'s|\sis|\sare))\s{_PREFERENCES}\??"""


@dataclass(frozen=True)
class Command:
    words: str
    changes: dict[str, Any]
    once: bool
    forget: bool


def find_commands(text: str, rule: str, keys: list[str]) -> tuple[list[Command], str]:
    """The commands, and the text without them."""
    commands = []
    for form, changes_of in _forms(rule, keys):
        pattern = rx(rf"{_START}{_OPENING}(?:{form}){_END}")
        for match in pattern.finditer(text):
            words, once = match[0].strip(), bool(match["once"])
            commands.append(Command(words, changes_of(match), once, forget=form == _FORGET))
        text = pattern.sub("", text)
    return commands, text


def keys_of(schema: Any) -> list[str]:
    """A schema may be a list, an example object, a JSON Schema, or names in a text."""
    names = (object_in(schema) or re.findall(r"[^\W\d]\w*", schema)) if isinstance(schema, str) else schema
    if isinstance(names, dict) and isinstance(names.get("properties"), dict):
        names = names["properties"]
    return list(dict.fromkeys(names))


def _forms(rule: str, keys: list[str]) -> list[tuple[str, Callable[[re.Match[str]], dict[str, Any]]]]:
    def listed(match: re.Match[str]) -> dict[str, Any]:
        names = [name.strip() for name in rx(rf"(?i){_ARROW}|,|{_PLACE}|\sover\s").split(match["names"])]
        return {"priority_rule": " > ".join(filter(None, names))}

    def first(match: re.Match[str]) -> dict[str, Any]:
        return {"priority_rule": raised(match["name"], rule)}

    def added(match: re.Match[str]) -> dict[str, Any]:
        return {"output_schema": list(dict.fromkeys(keys + _named_keys(match)))}

    def removed(match: re.Match[str]) -> dict[str, Any]:
        return {"output_schema": [key for key in keys if key not in _named_keys(match)]}

    # A list with no word for the rule could be a menu's path, as in "설정 > 알림 오류".
    ruled = rf"(?:{_RULE}|(?(once)|(?!)))"
    return [
        (rf"{ruled}{_QUOTE}(?P<names>(?:{_NAME}{_ARROW})+{_NAME}){_QUOTE}{_CLOSED}", listed),
        (rf"{ruled}{_QUOTE}(?P<names>(?:{_NAME}{_ARROW})+{_LAST_NAME}){_QUOTE}{_IT_IS}", listed),
        (rf"(?:{_RULE})?(?P<names>(?:{_NAME}{_ARROW})+{_NAME})\s순서?(?:으?로|대로){_DO_IT}", listed),
        (rf"{_RULE}(?P<names>(?:{_NAME},\s?)+{_NAME})\s순서?(?:으?로|대로){_DO_IT}", listed),
        (rf"{_RULE}(?P<names>(?:{_PLACE}{_NAME},?\s)+{_PLACE}{_LAST_NAME})(?:{_CLOSED})?", listed),
        (rf"prioriti[sz]e\s(?P<names>(?:{_NAME}\sover\s)+{_LAST_NAME})", listed),
        (rf"(?P<name>{_NAME})[을를]\s(?:최우선으로|1순위로){_DO_IT}", first),
        (rf"put\s(?P<name>{_NAME})\sfirst(?:\sfrom\snow\son)?", first),
        (rf"{_OUTPUT}에\s{_KEYS}[을를도]?\s(?:추가해?|넣어){_PLEASE}", added),
        (rf"add\s{_KEYS}\sto\s{_OUTPUT}", added),
        (rf"{_OUTPUT}에서\s{_KEYS}[을를은는]?\s(?:빼|제거해?|삭제해?){_PLEASE}", removed),
        (rf"(?:remove|drop)\s{_KEYS}\sfrom\s{_OUTPUT}", removed),
        # "출력 PDF" and "output is wrong" are no commands.
        (rf"(?:set|change)\s{_OUTPUT}\sto\s{_KEYS}", _replaced),
        (rf"{_OUTPUT}{_IS}{_KEYS}\s?으?로{_DO_IT}", _replaced),
        (rf"{_OUTPUT}(?:\s?[:=]|[은는])\s?(?=[\[{{]|{_KEY},){_KEYS}", _replaced),
        (_FORGET, lambda _: {}),
        (_SHOW, lambda _: {}),
    ]


def _replaced(match: re.Match[str]) -> dict[str, Any]:
    return {"output_schema": _named_keys(match)}


def _named_keys(match: re.Match[str]) -> list[str]:
    return keys_of(rx(r"(?i)\sand\s|(?<=[a-z\d])[와과랑]\s").sub(",", match["keys"]))
