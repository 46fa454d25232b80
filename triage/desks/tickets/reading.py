"""What a message asks for. Every clause is a command, a count, a date or a courtesy, or else it is unused."""

import datetime as dt
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from triage.desks.tickets.commands import Command, find_commands
from triage.desks.tickets.counts import Counts, Tally, by_day, read_counts

Doubt = Literal["bad_date", "which_day", "several_days", "unclear_count"]

_FOLLOW_UP = re.compile(r"^\W*(?:그리고|and\b)|(?:도|추가|은|는) ?\d", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    days: dict[dt.date, Counts]
    """Empty when there are no counts."""
    doubt: Doubt | None
    """Why the counts can't become a digest."""
    changes: dict[str, Any]
    """To be remembered."""
    this_time: dict[str, Any]
    forget: bool
    held_back: list[Command]
    """Not carried out, since what else the message says might take them back."""
    unused: list[str]
    is_closed: bool
    """The message can mean nothing else, whatever was said before."""


def read(message: str, today: dt.date, rule: str, keys: list[str]) -> Request:
    text = re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFKC", message))
    commands, rest = find_commands(text, rule, keys)
    tally = read_counts(rest, today)
    days = by_day(tally, today) if tally.counts else {}
    doubt = _doubt(tally, days)

    is_sure = not tally.unread and not _conflict(commands)
    taken = [command for command in commands if is_sure and (days or not command.once)]
    held_back = [command for command in commands if command not in taken]
    unused = [command.words for command in held_back] + tally.unread + tally.remarks
    is_a_plain_list = all(len(issue.split()) <= 2 for issue, _ in tally.counts) and not _FOLLOW_UP.search(
        rest
    )
    return Request(
        days=days,
        doubt=doubt,
        changes=_merged([command for command in taken if not command.once]),
        this_time=_merged([command for command in taken if command.once]),
        forget=any(command.forget and not command.once for command in taken),
        held_back=held_back,
        unused=unused,
        is_closed=bool(taken or days) and is_a_plain_list and not (unused or doubt),
    )


def _doubt(tally: Tally, days: dict[dt.date, Counts]) -> Doubt | None:
    if not tally.counts:
        return None
    if any(day.past is None for day in tally.days):
        return "bad_date"
    if len(days) != 1:
        return "several_days" if days else "which_day"
    return "unclear_count" if any(re.search(r"[\d ]건", clause) for clause in tally.unread) else None


def _conflict(commands: list[Command]) -> bool:
    changed = [name for command in commands for name in command.changes]
    return len(changed) != len(set(changed))


def _merged(commands: list[Command]) -> dict[str, Any]:
    return {name: value for command in commands for name, value in command.changes.items()}
