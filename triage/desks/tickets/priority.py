"""The priority rule, such as "결제/환불 > 로그인": reading a new one from a message, and ranking by it."""

import re
from collections.abc import Iterable, Mapping

from triage.language.text import rx

_RULE_WORDS = r"priorit(?:y|ies|i[sz]e)(?:[_\s](?:rule|order))?|우선\s?순위(?:\s?규칙)?|규칙|\brule\b"
_STANDING = r"앞으로|이제|항상|다음부터|이번에?만|오늘만|now\son|always|this\stime"
_LEAD = rf"""(?i)^.*(?:{_RULE_WORDS}|{_STANDING}|기억해\s?줘?:|remember:?)(?:부터)?[을를은는가]?(?!\w)
    (?:\s(?:바꿔|변경|수정)\w*)?(?:\s(?:to|is|as|should\sbe))?"""
_TAIL = r"""(?i)(?:\s?순서?(?:으?로|대로|이[야다]|입니다)?|으?로|이?라고
      |(?<=\w\w)(?:이?야|이에요|예요|입니다|이다))(?!\w).*
    | \s(?:기억|바꿔|변경|저장|설정해|적용|from\snow|please|and\s|순으?로).*"""
_QUESTION = r"(?i)(?!\W*(?:can|could|would)\syou).*(?<!래)(?<!래요)\?\s*$"
# Counts and output keys may share the rule's sentence: "이번만 로그인 > 환불, 환불 2건".
_OTHER_BUSINESS = r"(?i)\d\s?[건개]|^[^>→]*(?:\d\s[a-z]|출력|output|top_issue|\b(?:date|action|total|count))"
_FIRST = r"(?:가장\s|제일\s)?(?:최우선|1순위|먼저|우선(?!\s?순위)|맨\s?[위앞]|중요)"
_RAISED = rf"""(?i)(?P<a>[\w/]+?)(?:\s(?:오류|문의|문제|건))?[을를이가]?\s
      (?:\w+(?:\s\w+)?보다\s(?:더\s)?)?{_FIRST}
    | (?:put|rank|make|handle)\s(?P<b>\w+)(?:\s\w+)?\s(?:first|(?:the\s)?(?:top|highest))
    | prioriti[sz]e\s(?P<c>\w+)"""
_SAME = {"refund": "환불", "payment": "결제", "billing": "결제", "login": "로그인", "signin": "로그인"}
_SAME |= {"feature": "기능", "request": "요청", "shipping": "배송", "delivery": "배송"}


def read_rule(text: str, rule: str) -> tuple[str | None, str]:
    """The new rule if the text asks for one, and the rest of the text."""
    for sentence in rx(r"(?<=[?\n;])|(?<=\D[.!])\s").split(text):
        if len(sentence) < 300 and not rx(_QUESTION).match(sentence):
            clauses = rx(r",|(?<=[줘고])\s").split(sentence)
            others = [clause for clause in clauses if rx(_OTHER_BUSINESS).search(clause)]
            asking = ",".join(clause for clause in clauses if clause not in others)
            if tiers := _listed(asking) or _raised(asking, rule):
                return " > ".join(tiers), text.replace(sentence, f",{','.join(others)},")
    return None, text


def _listed(text: str) -> list[str]:
    text = rx(r"→|-?>+").sub(">", text)
    if ">" in text:
        text = next(clause for clause in text.split(",") if ">" in clause)
    elif rx(rf"(?i){_RULE_WORDS}|순위|(?:{_STANDING}).*(?:순|먼저|first)").search(text):
        text = rx(_LEAD).sub("", text).strip(" ,:")
        text = rx(r"(?i),|\d(?:순위[은는:]?|[.)])|(?:그\s?)?다음[은이]?\s|\b(?:then|over|before)\b").sub(
            ">", text
        )
        text = rx(r"(?i)[을를이가]?\s(?:먼저|first)(?=\s?>)").sub("", text)
    tiers = _names(rx(_TAIL).sub("", rx(_LEAD).sub("", text)).split(">"))
    is_a_list = len(tiers) > 1 and all(
        len(tier.split()) <= 3 and not rx(_FIRST).search(tier) for tier in tiers
    )
    return tiers if is_a_list else []


def _raised(text: str, rule: str) -> list[str]:
    found = rx(_RAISED).search(text)
    if not (found and rx(rf"(?i){_RULE_WORDS}|{_STANDING}|최우선|순위|보다|기억").search(text)):
        return []
    issue = found["a"] or found["b"] or found["c"]
    others = ("/".join(name for name in tier if not _same(name, issue)) for tier in _tiers(rule))
    return _names([issue, *others])


def _names(pieces: Iterable[str]) -> list[str]:
    return [name for piece in pieces if (name := rx(r"^\W+|\W+$").sub("", piece))]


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
