"""Messages that lean on the one before: "아니 2.3", "OK도", "다시 넣어줘", "아니요라고 하려던 거예요"."""

from typing import Any

from triage.desks.parking.reading.answers import read_answer
from triage.desks.parking.reading.roles import won
from triage.desks.parking.reading.sheet import WORDS, Sheet
from triage.desks.parking.reading.types import Existing, Fact
from triage.language.periods import count, latest_day


def read_follow_up(sheet: Sheet) -> dict[str, Any]:
    """Fields of `Changes`, from the first step that explains the whole message."""
    for step in (
        _other_answer,
        _taken_back,
        _likewise,
        _other_rate,
        _other_deposit,
        _other_day,
        _other_count,
    ):
        if fields := step(sheet, sheet.context.last_changes):
            return fields
    return {}


def _other_answer(sheet: Sheet, _: dict[str, Any]) -> dict[str, Any] | None:
    for match in sheet.find("follow_up.meant") if sheet.context.last_answered else ():
        if answer := read_answer(WORDS["follow_up.answer"].findall(match[0])[-1]):
            return {"facts": [Fact(fact=sheet.context.last_answered or "", answer=answer)]}
    return None


def _taken_back(sheet: Sheet, last: dict[str, Any]) -> dict[str, Any] | None:
    """Those that the last message left out, or else all that are."""
    if not sheet.find("follow_up.take_back"):
        return None
    banks, has_savings = list(sheet.context.left_out), sheet.context.savings_banks
    if not sheet.find("follow_up.all") and (last.get("exclude_banks") or "savings_banks" in last):
        banks, has_savings = last.get("exclude_banks", []), "savings_banks" not in last
    fields = {"include_banks": banks, "savings_banks": None if has_savings else True}
    return fields if banks or not has_savings else None


def _likewise(sheet: Sheet, last: dict[str, Any]) -> dict[str, Any] | None:
    banks = [bank for token in sheet.tokens("Ⓑ") for bank in token.value.banks]
    lists = [name for name in ("exclude_banks", "include_banks") if name in last]
    lists += ["include_banks"] * ("only_banks" in last)
    return {lists[0]: banks} if len(lists) == 1 and sheet.find("follow_up.likewise") else None


def _other_rate(sheet: Sheet, last: dict[str, Any]) -> dict[str, Any] | None:
    if last.keys() not in ({"current_rate"}, {"min_rate"}) or not sheet.find("follow_up.rate"):
        return None
    token = sheet.tokens("ⓇⓃ")[-1]
    rate = token.value if token.symbol == "Ⓡ" else token.value.value
    return dict.fromkeys(last, float(rate)) if token.symbol == "Ⓡ" or rate < 10 else None


def _other_deposit(sheet: Sheet, last: dict[str, Any]) -> dict[str, Any] | None:
    is_more = sheet.find("follow_up.more_there")
    if last.keys() != {"existing"} or not (is_more or sheet.find("follow_up.sum")):
        return None
    held = Existing(**last["existing"][-1])
    amount = won(sheet.tokens("ⒶⓃ")[-1])[0] + (held.amount if is_more else 0)
    return {"existing": [Existing(bank=held.bank, amount=amount)]}


def _other_day(sheet: Sheet, last: dict[str, Any]) -> dict[str, Any] | None:
    is_meant = last.keys() == {"last_opened_on"} and sheet.find("follow_up.day")
    day = latest_day(sheet.plain, sheet.context.today) if is_meant else None
    return {"last_opened_on": day} if day else None


def _other_count(sheet: Sheet, last: dict[str, Any]) -> dict[str, Any] | None:
    if last.keys() != {"max_accounts"} or not sheet.find("follow_up.count"):
        return None
    bare, worded = sheet.tokens("Ⓝ"), sheet.find("follow_up.count_word")
    number = bare[-1].value.value if bare else count(worded[-1][0])
    return {"max_accounts": int(number)} if number <= 20 else None
