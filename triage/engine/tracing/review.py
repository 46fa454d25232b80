"""Finding recorded sessions and summing them up. It needs the store, and neither the SDK nor a desk.

A session is named by its handle throughout: nothing that leaves this module holds a whole id.
"""

import math
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Row

from triage.engine.people import queue
from triage.engine.sessions import finding, history
from triage.engine.sessions.database import Database, connect
from triage.engine.sessions.finding import Filter
from triage.engine.sessions.handles import whole_id, without_secret
from triage.engine.sessions.schema import visits
from triage.engine.sessions.visits import from_lines
from triage.engine.tracing.endings import ENDINGS

SUMMARY_SESSIONS = 1_000
BATCH = 200

Record = dict[str, Any]


@asynccontextmanager
async def opened(database_url: str) -> AsyncIterator[Database]:
    database = connect(database_url)
    try:
        await database.migrate()
        yield database
    finally:
        await database.close()


async def session(database: Database, prefix: str) -> Record:
    """One session with its turns, the facts known after the last, and its place in the inbox."""

    def read(connection: Connection) -> Record:
        session_id = whole_id(connection, visits.c.session_id, prefix)
        now = {"facts": history.facts(connection, session_id), "inbox": queue.entry(connection, session_id)}
        return _with_turns(connection, [session_id])[0] | without_secret(now, session_id)

    return await database.read(read)


async def page(database: Database, wanted: Filter, limit: int, offset: int = 0) -> Record:
    """Some sessions without their turns, newest first, and the counts for all that the filter chooses."""

    def read(connection: Connection) -> Record:
        total, flags = finding.count(connection, wanted)
        ids = finding.latest_ids(connection, wanted, limit, offset) if total else []
        listed = [
            without_secret(_described(row), row.session_id) for row in finding.visits_of(connection, ids)
        ]
        return {"sessions": listed, "total": total, "flags": dict(flags.most_common())}

    return await database.read(read)


async def sessions(database: Database, wanted: Filter, limit: int | None) -> AsyncIterator[Record]:
    """Newest first, a batch at a time, so that a large export holds neither memory nor a transaction."""
    ids = await database.read(partial(finding.latest_ids, wanted=wanted, limit=limit))
    for start in range(0, len(ids), BATCH):
        for found in await database.read(partial(_with_turns, session_ids=ids[start : start + BATCH])):
            yield found


async def summary(database: Database, wanted: Filter, limit: int = SUMMARY_SESSIONS) -> Record:
    totals = await database.read(partial(finding.totals, wanted=wanted, limit=limit))
    exits = sorted(totals["exits"], key=lambda row: -row.sessions)
    outcomes = {ending["outcome"]: 0 for ending in ENDINGS.values()}
    for row in exits:
        outcomes[ENDINGS[row.ending]["outcome"]] += row.sessions
    return {
        "sessions": sum(row.sessions for row in exits),
        "erased": sum(row.sessions - row.readable for row in exits),
        "turns": sum(row.turns for row in exits),
        "limit": limit,
        "outcomes": outcomes,
        "ratings": {name: sum(getattr(row, name) for row in exits) for name in ("helpful", "unhelpful")},
        "flags": dict(totals["flags"].most_common()),
        "handoffs": [
            {"desk": desk, "from": giver, "to": taker, "count": count}
            for (desk, giver, taker), count in totals["handoffs"].most_common()
        ],
        "exits": [_exit(row) for row in exits],
        "agents": await _agents_costs(database, wanted, min(limit, SUMMARY_SESSIONS)),
    }


def _with_turns(connection: Connection, session_ids: list[str]) -> list[Record]:
    turns = history.traced_sessions(connection, session_ids)
    return [
        without_secret(_described(row) | {"turns": turns[row.session_id]}, row.session_id)
        for row in finding.visits_of(connection, session_ids)
    ]


def _described(visit: Row[Any]) -> Record:
    return {
        "session_id": visit.session_id,
        "desk": visit.desk,
        "at": history.korean_time(visit.at),
        "first_message": visit.first_message,
        "turn_count": visit.turns,
        "path": [agent for agent, _ in groupby(from_lines(visit.agents))],
        "last_agent": visit.last_agent,
        "question": visit.question,
        "ending": visit.ending,
        "flags": [*dict.fromkeys(from_lines(visit.flags))],
    }


def _exit(row: Row[Any]) -> Record:
    return {
        "desk": row.desk,
        "agent": row.last_agent,
        "question": row.question,
        "count": row.sessions,
        "ending": row.ending,
        "outcome": ENDINGS[row.ending]["outcome"],
        "question_text": row.question_text,
        "recent": row.recent,
    }


async def _agents_costs(database: Database, wanted: Filter, limit: int) -> list[Record]:
    costs: defaultdict[tuple[str, str], list[Counter[str]]] = defaultdict(list)
    ids = await database.read(partial(finding.latest_ids, wanted=wanted, limit=limit))
    for start in range(0, len(ids), BATCH):
        for desk, steps in await database.read(
            partial(history.steps, session_ids=ids[start : start + BATCH])
        ):
            for agent, cost in _costs(steps).items():
                costs[desk, agent].append(cost)
    return [
        {"desk": desk, "agent": agent, "turns": len(each)} | _percentiles(each)
        for (desk, agent), each in sorted(costs.items(), key=lambda item: item[0][0])
    ]


def _costs(steps: list[Record]) -> dict[str, Counter[str]]:
    """The time and the tokens that each agent took in one turn."""
    costs: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for step in steps:
        if step["kind"] == "agent":
            costs[step["name"]]["ms"] += step["ms"]
        elif step["kind"] == "llm":
            costs[step["agent"]]["tokens"] += step.get("input_tokens", 0) + step.get("output_tokens", 0)
    return costs


def _percentiles(costs: list[Counter[str]]) -> Record:
    """By nearest rank, so each is a value that occurred."""
    ranked = {unit: sorted(cost[unit] for cost in costs) for unit in ("ms", "tokens")}
    return {
        f"p{percent}_{unit}": round(values[math.ceil(len(values) * percent / 100) - 1], 2)
        for unit, values in ranked.items()
        for percent in (50, 95)
    }
