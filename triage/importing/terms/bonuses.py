"""Bonuses from terms: what each needs, which balances it covers and when it is paid."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

from pydantic import ValidationError

from triage.importing.terms.bonus_ranges import (
    Fields,
    apply_remarks,
    balance_ranges,
    is_meant,
    narrow,
    own_limits,
)
from triage.importing.terms.clauses import RATE, Clause, clauses
from triage.importing.terms.dates import dates_in, period_in
from triage.importing.terms.phrases import DENIED, EVERY_TIER, about_interest, facts_in, is_plain, ranges
from triage.savings.catalog import Bonus
from triage.savings.facts import kind

_EITHER = (
    r"또는|혹은|이나|거나|(?<!혜)택[1일]|중(?:에서)?(?:어느)?(?:[1한하]|택)|[1한](?:가지|개)(?:이상|만)?충족"
)
EXCLUSIVE = (
    r"(?<!혜)택[1일]|(?:중복|합산)(?:적용|우대|제공)?[은이]?(?:불가|안|되지|하지|없)|중(?:가장)?높은"
    r"|(?:동시에|함께|중복[하해][여서])[가-힣]{0,6}(?:없|않|불가)|(?:하나|[1한](?:개|가지))(?:항목)?만(?:적용|인정)"
)
_FOR_EVERYONE = r"(?:이예금|모든|전)가입(?:고객|자)(?:에게)?[:연\d]|조건없[이음]|(?<!면)누구나"
_EACH = r"각(?:항목|조건|각|연?[\d.]+%)|(?:항목|조건)[별당]"
_ONLY_FOR = r"(?:고객|손님|경우)(?:에게만|에한|에만)|필수"
_WAIVED = r"(?:관계|상관)없이|기본제공"  # Of the conditions, in the first months.
_COUNTS = {"2": 2, "두": 2, "3": 3, "세": 3, "4": 4, "네": 4}


@dataclass
class Block:
    """One entry of a list of conditions, or a whole field of free text."""

    lines: list[str]
    offers: list[Clause]  # Its clauses that may be bonuses.


@dataclass
class Bonuses:
    items: list[Fields] = field(default_factory=list)
    cap: Decimal | None = None
    minimums: dict[str, int] = field(default_factory=dict)


def read_bonuses(blocks: list[Block], notes: list[str]) -> Bonuses:
    _mark_total(blocks)
    offers = [(block, clause) for block in blocks for clause in block.offers]
    sized = [(block, clause) for block, clause in offers if not _is_summary(clause, block)]
    most = [clause.rate for block, clause in offers if clause.role == "most" and (block, clause) not in sized]
    most = most or [c.rate for c in clauses(notes) if c.role == "most" and "우대" in c.text and not c.facts]
    found = Bonuses(cap=max(most) if sized and most else None)
    if len(offers) == 1 and not sized and re.search(_EACH, offers[0][1].text):
        block, each = offers[0]
        named = [(number, line) for number, line in enumerate(block.lines) if facts_in(line)]
        sized = [(block, replace(each, text=line, line=number)) for number, line in named]
    if offers and not sized:  # Only "up to 1%" is said, so that is one bonus with every condition.
        sized = [max(offers, key=lambda offer: (offer[1].role == "most", offer[1].rate))]
    for block, clause in sized:
        found.items.append(item := _bonus(clause, block, blocks, notes))
        for fact, won in _minimum(clause, item).items():
            found.minimums[fact] = max(won, found.minimums.get(fact, 0))
    _group(found.items, sized, notes + _all_lines([b for b in blocks if not b.offers]))
    apply_remarks(found.items, _remarks(blocks, sized, notes))
    _share_with_neighbours(found.items, sized)
    shared = all(is_plain(clause.text) for _, clause in sized) or len(sized) == 1  # One list of conditions.
    for number, (item, (_, clause)) in enumerate(zip(found.items.copy(), sized, strict=True)):
        least = _balance_instead(_all_lines(blocks) if shared else [clause.text])
        if least and item.get("min_balance", 0) <= least:
            item |= {"group": item.get("group", f"ways-{number + 1}"), "min_balance": 0}
            found.items.append(item | {"needs": [], "any_of": [], "at_least": 1, "min_balance": least})
    return found


def bonus_fields(items: list[Fields], cap: Decimal | None, found: Bonuses) -> dict[str, Any]:
    bonuses = []
    for item in items:
        with suppress(ValidationError):  # Limits that contradict each other leave nothing to pay.
            if item["rate"]:
                bonuses.append(Bonus.model_validate(item))
    facts = {kind(fact) for bonus in bonuses for fact in bonus.facts}
    return {
        "bonuses": bonuses,
        "bonus_cap": cap if cap is not None and cap < sum(bonus.rate for bonus in bonuses) else None,
        "minimums": {fact: won for fact, won in found.minimums.items() if fact in facts},
    }


def _mark_total(blocks: list[Block]) -> None:
    """A rate that names no condition, above a list that can add up to it, is that list's total."""
    offers = [(block, clause) for block in blocks for clause in block.offers]
    if len(offers) < 3:
        return
    (block, first), parts = offers[0], [clause for _, clause in offers[1:]]
    is_bare = is_plain(first.text) and not (first.balance and first.balance.over)
    sizes = [part.rate for part in parts]
    if is_bare and all(part.facts for part in parts) and max(sizes) <= first.rate <= sum(sizes):
        block.offers[0] = replace(first, role="most")


def _bonus(clause: Clause, block: Block, blocks: list[Block], notes: list[str]) -> Fields:
    unsized = [line for line in _all_lines([b for b in blocks if not b.offers]) if line not in ("없음", "-")]
    item = _conditions(clause, block, unsized) or _prerequisites(clause, notes + _all_lines(blocks))
    item |= own_limits(clause, _own_lines(clause, block)[1:], notes + _all_lines(blocks))
    return item | _timing(clause, block, blocks, notes) | {"rate": clause.rate}


def _all_lines(blocks: list[Block]) -> list[str]:
    return [line for block in blocks for line in block.lines]


def _is_summary(clause: Clause, block: Block) -> bool:
    """Whether, like "at most 0.5%" and "0.1% each", it describes the other bonuses."""
    if clause.facts:
        return clause.role == "most" and any(c.heading == clause.text and not c.facts for c in block.offers)
    return clause.role == "most" or bool(re.search(_EACH, clause.text))


def _own_lines(clause: Clause, block: Block) -> list[str]:
    """The clause, then the lines around it as far as the bonuses before and after."""
    others = [other.line for other in block.offers if not _is_summary(other, block)]
    first = max((line + 1 for line in others if line < clause.line), default=0)
    last = min((line for line in others if line > clause.line), default=len(block.lines))
    around = block.lines[first : clause.line] + block.lines[clause.line + 1 : last]
    return [clause.text, clause.heading, *around]


def _conditions(clause: Clause, block: Block, unsized: list[str]) -> Fields:
    own = _own_lines(clause, block)
    if re.search(_FOR_EVERYONE, clause.text) and not clause.facts:
        return {}
    for text in own[:2]:
        if facts := facts_in(text):
            return _needs(facts, text)
    if clause.balance and clause.balance.over and is_plain(clause.text + clause.heading):
        return {"needs": facts} if clause.balance.is_part and (facts := facts_in("|".join(unsized))) else {}
    if not is_plain(clause.text) and len(block.offers) > 1 and not _is_summary(clause, block):
        return {"needs": ["other"]}
    text = "|".join(line for line in own + unsized if not line.startswith("※"))
    if facts := facts_in(text):
        return _needs(facts, text)
    return {} if clause.balance and all(map(is_plain, own + unsized)) else {"needs": ["other"]}


def _prerequisites(clause: Clause, lines: list[str]) -> Fields:
    """For a bonus that names no condition itself. "Up to 1%" promises nothing to those who do nothing."""
    only_for = "|".join(line for line in lines if re.search(_ONLY_FOR, line) and not is_plain(line))
    return {"needs": facts_in(only_for) or (["other"] if only_for or clause.role == "most" else [])}


def _needs(facts: list[str], text: str) -> Fields:
    ages = [fact for fact in facts if fact.startswith("age_")]
    actions = [fact for fact in facts if fact not in ages]
    count = re.search(r"중([234두세네])(?:가지|개)(?!월)", text)
    text = re.sub(r"\([^()]{5,}\)", "", text)
    either = re.search(_EITHER, text) and not re.search("모두|필수|및|하고", text.partition("|")[0])
    if len(actions) < 2 or not (count or (either and "필수" not in text)):
        return {"needs": facts}
    at_least = min(_COUNTS[count[1]] if count else 1, len(actions))
    return {"needs": ages, "any_of": actions, "at_least": at_least}


def _minimum(clause: Clause, item: Fields) -> dict[str, int]:
    balances = balance_ranges(clause.text, clause.heading)
    sums = [span.over + 1 for span in ranges(clause.text) if span.over and span not in balances]
    facts = [*item.get("needs", ()), *item.get("any_of", ())]
    measured = {"salary", "pension", "monthly_deposit", "pay_app", "card", "credit_card"}
    return {fact: max(sums) for fact in facts if sums and fact in measured}


def _timing(clause: Clause, block: Block, blocks: list[Block], notes: list[str]) -> Fields:
    own = _own_lines(clause, block)
    shared = [line for b in blocks if all(_is_summary(c, b) for c in b.offers) for line in b.lines]
    others = {
        other.line for other in block.offers if other.rate != clause.rate and not _is_summary(other, block)
    }
    shared += [x for n, x in enumerate(block.lines) if x.startswith("※") and x not in own and n not in others]
    shared = [about_interest(line) for line in shared + notes]
    shared = [line for line in shared if re.search("우대|이벤트|특별|적용기간|제공|한함|한하", line)]
    periods = (period_in(line) for line in own + shared if not re.search(_WAIVED, line))
    timing: Fields = next(filter(None, periods), {})
    rest_of_line = block.lines[clause.line].partition(clause.text)[2] if clause.text else ""
    closing = [] if re.search("이벤트|특별", rest_of_line) else [rest_of_line]
    for line in reversed([*own[:2], *map(about_interest, own[2:] + closing), *shared]):
        timing |= dates_in(line)
    if "months" in timing and "until" in timing:  # An event that pays for months after opening.
        timing["open_by"] = timing.pop("until")
    text = "".join(own + shared)
    if re.search("익월|다음달|전월|전달", text) and not re.search(_WAIVED, text):
        timing["from_next_month"] = True
    return timing


def _group(items: list[Fields], sized: list[tuple[Block, Clause]], remarks: list[str]) -> None:
    """Steps of one ladder, and bonuses said not to add up, exclude each other."""
    keys: list[object] = []
    if any(re.search(EXCLUSIVE, line) for block, _ in sized for line in block.lines):
        remarks = []  # They only announce what the list itself says.
    for number, (item, (block, clause)) in enumerate(zip(items, sized, strict=True), 1):
        own = clause.facts
        unnamed = item.get("needs") == ["other"] and not clause.balance and "₩" not in clause.text
        ladder = (str(item.get("needs")), str(item.get("any_of")), "" if own else clause.heading)
        step = clause.text if unnamed or own == ["other"] else str(ladder)
        if any(_excludes(line, number, clause) for line in remarks):
            keys.append("either")
        else:
            place = sum(its is block for its, _ in sized[:number])
            either = any(_excludes(line, place, clause) for line in block.lines)
            keys.append((id(block), "either" if either else step))
    for item, key in zip(items, keys, strict=True):
        if keys.count(key) > 1:
            item["group"] = f"either-{keys.index(key) + 1}"


def _excludes(line: str, number: int, clause: Clause) -> bool:
    """A line may name the bonuses that don't add up, by number or by condition."""
    if not re.search(EXCLUSIVE, line):
        return False
    named = set() if "%" in line else set(facts_in(line))
    by_fact = len(named) < 2 or not clause.facts or bool(named & set(clause.facts))
    return by_fact and (is_meant(number, line) or not re.search(r"조건\d[,~]", line))


def _remarks(blocks: list[Block], sized: list[tuple[Block, Clause]], notes: list[str]) -> list[str]:
    """The lines that belong to no one bonus and to no tier."""
    remarks = []
    for block in blocks:
        taken = {clause.line for its, clause in sized if its is block}
        summaries = {clause.line for clause in block.offers}
        free = [(n, line) for n, line in enumerate(block.lines) if n not in taken]
        remarks += [line for n, line in free if n in summaries or not re.search(RATE, line)]
    about_bonuses = re.compile("우대|최고(?:금리|이율)|^[^%]*(?:적용|제공|기본금리)[^%]*$")
    return remarks + [line for line in notes if about_bonuses.search(line)]


def _share_with_neighbours(items: list[Fields], sized: list[tuple[Block, Clause]]) -> None:
    """An upper limit may be meant for the rest of its line, or, after the last rate, for the whole list."""
    for (before, (block, first)), (item, (its_block, clause)) in pairwise(zip(items, sized, strict=True)):
        is_rest = item.get("over") and is_plain(clause.text) and not first.balance
        if is_rest and its_block is block and first.line == clause.line:  # "1% (0.2% on the excess)".
            narrow(before, {"up_to": item["over"]})
            item |= {key: before[key] for key in ("needs", "any_of", "at_least") if key in before}
        if re.search("상동|(?:한도|금액|구간)[은는]?(?:위와)?(?:동일|같)", clause.text):
            narrow(item, before)
    for (block, clause), source in zip(sized, items, strict=True):
        if not clause.balance or source.get("over") or source.get("min_balance"):
            continue
        is_closing = source is items[-1] and "%" in clause.text[: clause.balance.start]
        for (its_block, other), item in zip(sized, items, strict=True):
            has_own = other.balance or re.search(EVERY_TIER, other.text)
            if not has_own and (is_closing or (its_block is block and other.line == clause.line)):
                narrow(item, source)


def _balance_instead(lines: list[str]) -> int:
    """In "this or that" and "any one of these", keeping a balance may be one of the ways."""
    lines = [line for line in lines if "수수료" not in line or re.search("금리|이율", line)]
    text = "|".join(lines)
    if re.search("필수|모두|[고손][객님]에게?[만한]", text):
        return 0
    if not re.search("중[1한](?:가지|개)|중(?:어느)?하나", text):
        lines = [line for line in lines if re.search("또는|거나", line) and "및" not in line]
    ways = [way for line in lines for way in re.split("또는|거나", line) if not re.search(DENIED, way)]
    spans = [span for way in ways if is_plain(way) and re.search("잔액|평잔", way) for span in ranges(way)]
    return max((span.over + 1 for span in spans if span.over and not (span.up_to or span.is_part)), default=0)
