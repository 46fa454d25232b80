"""Cutting terms into clauses of one rate each, with the words that say what the rate is."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Literal

from triage.importing.terms.phrases import Range, facts_in, is_about_balance, is_plain, ranges

Role = Literal["base", "bonus", "total", "most", "plain"]
RATE = r"(?<![\d.₩])(\d{1,2}(?:\.\d{1,4})?)%(p(?!ay))?"
_NOT_INTEREST = (
    r"과세|세율|소득세|원천징수|수수료|환율|환전|할인|캐시백|적립률|포인트적립|연체|세후"
    r"|(?<![더정])해지(?!급)|만기후|^[•※,/]?법인(?!.{0,2}개인)"
)
EXAMPLE = r"^[•※(\[]*(?:예시|예[):]|예를들|ex[).:])|₩\d+[을를]?(?:예치|입금)(?:시|하면).*%"
_SAME_ROW = r"[(+=→~]|,?최[고대]|[,/][^₩%]{0,8}미(?:동의|충족|적용)"
_FOR_OTHERS = r"[•※(\[<]*(?:변경전|종전|법인|기업|사업자)(?:고객|금리|이율)?[)\]>:]*"
_CAP = (
    r"(?:합계|합산|합[이은]|한도)[가는은:연]*[\d.]+%p?(?:[을를]?(?:넘|초과)|까지|이내|한도)"
    r"|(?:(?:합계|합산)한도|상한)[는은:연]*[\d.]+%|(?:[해어여쳐라]도|경우에도)(?:최[대고]|연)*[\d.]+%p"
)
_ROLES: dict[Role, str] = {
    "total": r"(?:=|→|최종|합계|포함(?:하여|시)?|적용시)(?:적용)?(?:금리|이율|이자율)?",
    "most": r"(?:최대|최고)(?:연|우대|적용)*(?:금리|이율|이자율)?|^~",
    "base": r"(?:기본|약정|고시|최저|예금)(?:금리|이율|이자율)?",
    "bonus": r"(?:우대|추가|가산|특별)(?:금리|이율|이자율)?|\+",
}


@dataclass(frozen=True)
class Clause:
    text: str
    rate: Decimal
    role: Role
    line: int  # Its place among the lines of its block.
    heading: str  # The line without a rate that it stands under.
    balance: Range | None  # The balances that it speaks of.

    @cached_property
    def facts(self) -> list[str]:
        return facts_in(self.text)


def clauses(block: list[str]) -> Iterator[Clause]:
    heading, after_rate = "", False
    for number, line in enumerate(block):
        found = [text for text in _cut(line) if not re.search(_NOT_INTEREST, text) or "우대" in text]
        if re.search(EXAMPLE, line):
            continue
        is_footnote = (line.startswith("※") and len(line) > 15) or re.search("(?:가능|불가|전용|상품)$", line)
        if not found and not is_footnote and (after_rate or facts_in(line) or not facts_in(heading)):
            heading = line
        after_row, after_rate = after_rate, bool(found)
        balance, caps = None, rates_in(re.findall(_CAP, line))
        if not facts_in(line) and line.count("₩") < 2:  # "At most 1% (1% even with all three)".
            caps |= rates_in(text for text in found if _role(text) == "most" and "~" not in text)
        if re.fullmatch(_FOR_OTHERS, heading):
            continue
        for text in found:
            context = "" if _role(text) == "base" else heading
            own = next((r for r in ranges(text) if is_about_balance(r, text, context)), None)
            balance = own or (balance if re.match(_SAME_ROW, text) else None)
            lead = text.partition("₩")[0] if "₩" in text and text[0] != "(" else ""
            is_new = not heading.endswith(lead) or heading.endswith(f"미{lead}")
            is_telling = is_new and (not is_plain(lead) or re.search("잔액|평잔", lead))
            if is_telling and (is_plain(heading) or facts_in(lead) or after_row):
                heading = lead
            after_row = True
            [rate] = re.finditer(RATE, text)
            role = "most" if Decimal(rate[1]) in caps else _role(text)
            yield Clause(text, Decimal(rate[1]), role, number, heading, balance)
        if found and _role(found[-1]) == "most" and not balance:
            heading, after_rate = found[-1], False


def rates_in(lines: Iterable[str]) -> set[Decimal]:
    return {Decimal(rate) for line in lines for rate, _ in re.findall(RATE, line)}


def _cut(line: str) -> list[str]:
    rates = list(re.finditer(RATE, line))
    if not rates:
        return []
    # Either each rate follows its range ("₩100이하 3%") or each comes first ("3% ₩100이하").
    rate_first = "₩" not in line[: rates[0].start()] and "₩" in line[rates[-1].end() :]
    cuts = [a.end() + _boundary(line[a.end() : b.start()], rate_first) for a, b in pairwise(rates)]
    return [line[start:end] for start, end in pairwise([0, *cuts, len(line)])]


def _boundary(between: str, rate_first: bool) -> int:
    """How much of the text between two rates belongs to the first."""
    if between.startswith("~"):
        return 0
    aside = re.match(r"p?(?:\([^()]*\)|\))*(?:우대(?!금리|이율|이자|조건)|적용(?!시)|제공|가산)*", between)
    start = aside.end() if aside else 0
    if mark := re.compile(r"[,/;+=]").search(between, start):
        skipped = between[start : mark.start()]
        if rate_first or not ("₩" in skipped or facts_in(skipped)):
            return mark.start()
    return len(between) if rate_first and "₩" in between[start:] and "(" not in between else start


def _role(text: str) -> Role:
    [rate] = re.finditer(RATE, text)
    for role, words in _ROLES.items():
        if re.search(rf"(?:{words})[은는:(연]*$", text[: rate.start()][-30:]):
            return role
    if rate[2] or re.match(r"[를을의]?(?:우대|추가|가산)", text[rate.end() :]):
        return "bonus"
    return "plain"
