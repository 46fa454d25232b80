"""Choosing sessions by a filter, and counting them. Each function runs inside one transaction."""

import datetime as dt
import re
import time
from collections import Counter
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection, Row, Subquery, case, exists, func, literal, or_, select

from triage.engine.sessions.handles import begins_with
from triage.engine.sessions.schema import log, turns, visits
from triage.engine.sessions.visits import from_lines, searchable
from triage.engine.tracing.endings import Ending
from triage.engine.tracing.flags import Flag
from triage.settings import KOREAN_TIME

RECENT_SECONDS = 30 * 60
NO_QUESTION = "-"

_UNITS = {"m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_NEWEST_FIRST = (visits.c.at.desc(), visits.c.id.desc())


def timestamp(moment: str, end_of_day: bool = False) -> float:
    """`90m`, `24h`, `7d` or `2w` ago, `today`, `yesterday`, or an ISO date or time, by default Korean."""
    moment = moment.strip()
    if ago := re.fullmatch(r"([0-9]{1,6}) ?([mhdw])", moment.lower()):
        return time.time() - int(ago[1]) * _UNITS[ago[2]]
    today = dt.datetime.now(KOREAN_TIME).date()
    moment = str({"today": today, "yesterday": today - dt.timedelta(days=1)}.get(moment.lower(), moment))
    with suppress(ValueError):
        midnight = dt.datetime.combine(dt.date.fromisoformat(moment), dt.time(), KOREAN_TIME)
        return midnight.timestamp() + (_UNITS["d"] if end_of_day else 0)
    with suppress(ValueError):
        exact = dt.datetime.fromisoformat(moment)
        return exact.replace(tzinfo=exact.tzinfo or KOREAN_TIME).timestamp()
    raise ValueError("give a span such as 30m, 24h or 7d, today, or a time such as 2026-12-25T09:00")


def _is_a_moment(moment: str) -> str:
    if moment:
        timestamp(moment)
    return moment


Moment = Annotated[str, AfterValidator(_is_a_moment)]


class Filter(BaseModel):
    """Chooses the sessions that meet all of these."""

    flagged: bool = False
    flag: Flag | None = None
    desk: str | None = None
    agent: str | None = Field(None, description="This agent took part; with a flag, in the flagged turn.")
    since: Moment | None = Field(None, description="Last active at or after: 24h, 7d, today or an ISO time.")
    until: Moment | None = Field(None, description="Begun before this time, or by the end of this date.")
    search: str | None = Field(None, max_length=200, description="Text that was written, or an id's start.")
    in_answers: bool = Field(False, description="Search the agents' answers too, which is slower.")
    ending: Ending | None = None
    last_agent: str | None = None
    question: str | None = Field(None, description="The id of the question left open, or - for none.")


def latest_ids(connection: Connection, wanted: Filter, limit: int | None, offset: int = 0) -> list[str]:
    """Of sessions that can still be read."""
    query = select(visits.c.session_id).where(visits.c.session_id.is_not(None), *_conditions(wanted))
    return list(connection.scalars(query.order_by(*_NEWEST_FIRST).limit(limit).offset(offset)))


def visits_of(connection: Connection, session_ids: list[str]) -> list[Row[Any]]:
    """In the order given."""
    columns = [column for column in visits.c if column is not visits.c.words]
    rows = connection.execute(select(*columns).where(visits.c.session_id.in_(session_ids)))
    found = {row.session_id: row for row in rows}
    return [found[session_id] for session_id in session_ids if session_id in found]


def count(connection: Connection, wanted: Filter) -> tuple[int, Counter[str]]:
    """How many sessions can still be read, and how many of them have each flag."""
    query = select(visits.c.flags, func.count()).where(visits.c.session_id.is_not(None), *_conditions(wanted))
    groups = connection.execute(query.group_by(visits.c.flags)).all()
    return sum(sessions for _, sessions in groups), _flag_counts(groups)


def totals(connection: Connection, wanted: Filter, limit: int) -> dict[str, Any]:
    """Over the latest `limit` sessions, erased ones included."""
    chosen = _latest(connection, wanted, limit)
    where_they_left = chosen.c["desk", "last_agent", "question", "ending"]
    exits = select(
        *where_they_left,
        func.max(chosen.c.question_text).label("question_text"),
        func.count().label("sessions"),
        func.count(chosen.c.session_id).label("readable"),
        func.sum(case((chosen.c.at > time.time() - RECENT_SECONDS, 1), else_=0)).label("recent"),
        *(func.sum(chosen.c[name]).label(name) for name in ("turns", "helpful", "unhelpful")),
    )
    flags = select(chosen.c.flags, func.count()).group_by(chosen.c.flags)
    paths = select(chosen.c.desk, chosen.c.handoffs, func.count()).group_by(chosen.c.desk, chosen.c.handoffs)
    handoffs: Counter[tuple[str, ...]] = Counter()
    for desk, lines, sessions in connection.execute(paths):
        for line in from_lines(lines):
            handoffs[desk, *line.split("\t", 1)] += sessions
    return {
        "exits": connection.execute(exits.group_by(*where_they_left)).all(),
        "flags": _flag_counts(connection.execute(flags).all()),
        "handoffs": handoffs,
    }


def _latest(connection: Connection, wanted: Filter, limit: int) -> Subquery:
    query = select(visits).where(*_conditions(wanted))
    # Sorting costs more than the counting, so it is left out when every row is wanted anyway.
    if limit < (connection.scalar(select(func.count()).select_from(visits)) or 0):
        query = query.order_by(*_NEWEST_FIRST).limit(limit)
    return query.subquery()


def _flag_counts(groups: Any) -> Counter[str]:
    counts: Counter[str] = Counter()
    for lines, sessions in groups:
        counts.update(dict.fromkeys(from_lines(lines), sessions))
    return counts


def _conditions(wanted: Filter) -> list[ColumnElement[bool]]:
    exact = wanted.model_dump(include={"desk", "ending", "last_agent"})
    conditions = [visits.c[name] == value for name, value in exact.items() if value]
    if wanted.question:
        conditions.append(visits.c.question == (None if wanted.question == NO_QUESTION else wanted.question))
    if wanted.flagged:
        conditions.append(visits.c.flags != "")
    if wanted.flag:
        conditions.append(_has_line(visits.c.flags, wanted.flag))
    if wanted.agent:
        conditions.append(_has_line(visits.c.agents, wanted.agent))
    if wanted.agent and (wanted.flag or wanted.flagged):
        conditions.append(_was_flagged_with(wanted.agent, wanted.flag))
    if wanted.since:
        conditions.append(visits.c.at >= timestamp(wanted.since))
    if wanted.until:
        conditions.append(visits.c.started_at < timestamp(wanted.until, end_of_day=True))
    if wanted.search and wanted.search.strip():
        conditions.append(_mentions(wanted.search.strip(), wanted.in_answers))
    return conditions


def _has_line(lines: ColumnElement[str], line: str) -> ColumnElement[bool]:
    return (literal("\n") + lines).contains(f"\n{line}\n", autoescape=True)


def _was_flagged_with(agent: str, flag: Flag | None) -> ColumnElement[bool]:
    # Both databases give a JSON list back as the compact text that was stored.
    flags, handoffs, last = (turns.c.trace[field].as_string() for field in ("flags", "handoffs", "agent"))
    passed_on = handoffs.contains(f'"from":{to_json(agent).decode()}', autoescape=True)
    is_flagged = flags.contains(f'"{flag}"', autoescape=True) if flag else turns.c.flagged
    return exists().where(
        turns.c.session_id == visits.c.session_id, is_flagged, or_(last == agent, passed_on)
    )


def _mentions(words: str, in_answers: bool) -> ColumnElement[bool]:
    ways: list[ColumnElement[bool]] = [visits.c.words.contains(searchable(words), autoescape=True)]
    if re.fullmatch("[0-9a-fA-F]{6,}", words):
        ways.append(begins_with(visits.c.session_id, words))
    if in_answers:
        answered = select(log.c.session_id).where(log.c.text.icontains(words, autoescape=True))
        ways.append(visits.c.session_id.in_(answered))
    return or_(*ways)
