"""The priority rule, such as "결제/환불 > 로그인", and ranking by it."""

import re
from collections.abc import Callable, Mapping

_IN_KOREAN = {
    "refund": "환불",
    "payment": "결제",
    "billing": "결제",
    "login": "로그인",
    "signin": "로그인",
    "feature": "기능",
    "request": "요청",
    "shipping": "배송",
    "delivery": "배송",
}
KIND_OF_TICKET = r"문제|오류|에러|실패|장애|문의|관련|이슈|issue|problem|error|failure|ticket"
"""Words that any topic may be followed by."""


def rank(counts: Mapping[str, int], rule: str) -> list[str]:
    """By the rule, then by count. Issues that the rule doesn't name come last."""
    tiers = _tiers(rule)
    issues = [issue for issue in counts if counts[issue]]
    return sorted(issues, key=lambda issue: (_place(issue, tiers), -counts[issue]))


def raised(issue: str, rule: str) -> str:
    """The rule with this issue first."""
    others = ["/".join(name for name in tier if not _covers(name, issue, _topic)) for tier in _tiers(rule)]
    return " > ".join(filter(None, [issue, *others]))


def named_below_the_top(text: str, rule: str) -> list[str]:
    return [name for tier in _tiers(rule)[1:] for name in tier if _covers(name, text, _topic)]


def _place(issue: str, tiers: list[list[str]]) -> int:
    """A rule's 로그인 문제 covers 로그인 오류, unless the rule names that too."""
    for spelling in (_whole, _topic):
        for place, names in enumerate(tiers):
            if any(_covers(name, issue, spelling) for name in names):
                return place
    return len(tiers)


def _tiers(rule: str) -> list[list[str]]:
    return [[name.strip() for name in re.split("[/·=]", tier)] for tier in re.split("[>,→]", rule)]


def _covers(name: str, issue: str, spelling: Callable[[str], str]) -> bool:
    name, issue = spelling(name), spelling(issue)
    return bool(name and issue) and (name in issue or name.startswith(issue))


def _whole(name: str) -> str:
    joined = re.sub(r"s\b|\W", "", name.lower())
    return re.sub("|".join(_IN_KOREAN), lambda word: _IN_KOREAN[word[0]], joined)


def _topic(name: str) -> str:
    return re.sub(KIND_OF_TICKET, "", _whole(name))
