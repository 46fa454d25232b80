"""Keeping one narrow row for each session, from which lists, searches and totals are answered.

Erasing a session leaves its row with no id and no text, so that totals stay true.
"""

import time
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Select, delete, text, update

from triage.engine.sessions.schema import visits
from triage.engine.tracing.endings import ending_of, open_question

MAX_QUOTED = 200
NAMELESS_SECONDS = 365 * 86_400
OF_A_REPLY = {"answer", "question", "data", "ai_generated", "with_person"}
"""All that `record` reads of one."""

_NAMELESS = {"session_id": None, "question_text": None, "first_message": "", "words": ""}

# One statement and no read, since every turn pays for it. Lists are lines of text, so that SQL can append.
_RECORD = text("""
    INSERT INTO visits (
        session_id, desk, started_at, at, turns, helpful, unhelpful, ending, last_agent, question,
        flags, agents, handoffs, question_text, first_message, words
    ) VALUES (
        :session_id, :desk, :at, :at, 1, 0, 0, :ending, :last_agent, :question,
        :flags, :agents, :handoffs, :question_text, :message, :words
    ) ON CONFLICT (session_id) DO UPDATE SET
        desk = excluded.desk,
        at = excluded.at,
        turns = visits.turns + 1,
        ending = CASE WHEN visits.ending = 'result' AND excluded.ending <> 'person'
            THEN visits.ending ELSE excluded.ending END,
        last_agent = CASE WHEN :failed THEN visits.last_agent ELSE excluded.last_agent END,
        question = CASE WHEN :failed THEN visits.question ELSE excluded.question END,
        question_text = CASE WHEN :failed THEN visits.question_text ELSE excluded.question_text END,
        flags = visits.flags || excluded.flags,
        agents = visits.agents || excluded.agents,
        handoffs = visits.handoffs || excluded.handoffs,
        words = visits.words || excluded.words
""")


def record(connection: Connection, rows: Iterable[Mapping[Any, Any]]) -> None:
    """Add rows of the `turns` table, oldest first, to their sessions' visits."""
    connection.execute(_RECORD, [_parameters(turn) for turn in rows])


def amend(connection: Connection, session_id: str, **values: Any) -> None:
    connection.execute(update(visits).where(visits.c.session_id == session_id).values(**values))


def anonymize(connection: Connection, session_ids: Sequence[str] | Select[tuple[str]]) -> None:
    connection.execute(update(visits).where(visits.c.session_id.in_(session_ids)).values(_NAMELESS))


def erase_all(connection: Connection) -> None:
    connection.execute(delete(visits))


def expire(connection: Connection) -> None:
    too_old = visits.c.at < time.time() - NAMELESS_SECONDS
    connection.execute(delete(visits).where(too_old, visits.c.session_id.is_(None)))


def as_lines(items: Iterable[str]) -> str:
    return "".join(f"{item}\n" for item in items)


def from_lines(lines: str) -> list[str]:
    return lines.split("\n")[:-1]


def searchable(words: str) -> str:
    """Folded here, since SQLite folds only ASCII."""
    return " ".join(unicodedata.normalize("NFKC", words).casefold().split())


def _parameters(turn: Mapping[str, Any]) -> dict[str, Any]:
    reply, trace = turn["reply"], turn["trace"]
    asked = open_question(reply) if reply else None
    return {
        "session_id": turn["session_id"],
        "desk": turn["desk"],
        "at": turn["at"],
        "failed": reply is None,
        "ending": ending_of(reply, trace["flags"]),
        "last_agent": trace["agent"],
        "question": reply["question"]["id"] if reply and reply["question"] else None,
        "question_text": asked[:MAX_QUOTED] if asked else None,
        "flags": as_lines(trace["flags"]),
        "agents": as_lines([*(handoff["from"] for handoff in trace["handoffs"]), trace["agent"]]),
        "handoffs": as_lines(f"{handoff['from']}\t{handoff['to']}" for handoff in trace["handoffs"]),
        "message": turn["message"],
        "words": as_lines([searchable(turn["message"])]),
    }
