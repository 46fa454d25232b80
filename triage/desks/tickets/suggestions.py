"""What the user may have meant, in words that the desk is sure to understand."""

import re

from triage.desks.tickets.priority import named_below_the_top, raised
from triage.desks.tickets.reading import Request
from triage.texts import Texts

_ABOUT_THE_RULE = re.compile(r"우선|순위|순서|규칙|중요|먼저|>|priorit|important|first|rule", re.IGNORECASE)
_ABOUT_FORGETTING = re.compile(r"잊어|지워|초기화|forget|reset", re.IGNORECASE)


def suggest(request: Request, rule: str, texts: Texts) -> list[str]:
    if request.doubt == "several_days":
        return [
            f"{day}: " + ", ".join(texts("say.count", issue=issue, count=count) for issue, count in counts)
            for day, counts in request.days.items()
        ]
    if request.held_back:
        return [command.words for command in request.held_back if not command.once]
    unused = " ".join(request.unused)
    if _ABOUT_THE_RULE.search(unused):
        return [texts("say.rule", rule=raised(name, rule)) for name in named_below_the_top(unused, rule)]
    if _ABOUT_FORGETTING.search(unused) and not request.days:
        return [texts("say.forget")]
    return []
