"""Finding recorded sessions and summing them up. It needs the store, and neither the SDK nor a desk."""

import math
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from itertools import groupby
from typing import Any

from triage.engine.sessions import history
from triage.engine.sessions.database import Database, connect
from triage.engine.sessions.history import Filter

SUMMARY_SESSIONS = 1_000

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
    prefix = prefix.strip().lower()
    found = await database.read(lambda c: history.traced_sessions(c, [history.whole_id(c, prefix)]))
    return _described(found[0])


async def sessions(database: Database, wanted: Filter, limit: int | None) -> AsyncIterator[Record]:
    """Newest first, a page at a time, so that a large export holds neither memory nor a transaction."""
    seen: set[str] = set()
    before = None
    while len(seen) != limit:
        page = await database.read(partial(history.latest_turns, wanted=wanted, before=before))
        if not page:
            return
        ids = [*dict.fromkeys(each for _, each in page if each not in seen)][: limit and limit - len(seen)]
        for found in await database.read(partial(history.traced_sessions, session_ids=ids)):
            yield _described(found)
        seen.update(ids)
        before = page[-1][0]


async def summary(database: Database, wanted: Filter, limit: int = SUMMARY_SESSIONS) -> Record:
    handoffs: Counter[tuple[Any, ...]] = Counter()
    exits: Counter[tuple[Any, ...]] = Counter()
    flags: Counter[str] = Counter()
    costs: defaultdict[tuple[str, str], list[Counter[str]]] = defaultdict(list)
    turns = 0
    async for found in sessions(database, wanted, limit):
        desk, turns = found["desk"], turns + found["turn_count"]
        exits[desk, found["last_agent"], found["question"]] += 1
        flags.update(found["flags"])
        for turn in found["turns"]:
            handoffs.update((desk, handoff["from"], handoff["to"]) for handoff in turn["handoffs"])
            for agent, cost in _costs(turn["steps"]).items():
                costs[desk, agent].append(cost)
    return {
        "sessions": exits.total(),
        "turns": turns,
        "limit": limit,
        "flags": dict(flags.most_common()),
        "handoffs": _counted(handoffs, "desk", "from", "to"),
        "exits": _counted(exits, "desk", "agent", "question"),
        "agents": [
            {"desk": desk, "agent": agent, "turns": len(each)} | _percentiles(each)
            for (desk, agent), each in sorted(costs.items(), key=lambda item: item[0][0])
        ],
    }


def _described(found: Record) -> Record:
    turns = found["turns"]
    visited = [agent for turn in turns for agent in (*(h["from"] for h in turn["handoffs"]), turn["agent"])]
    # A failed turn changes nothing, so the user was left with the answer before it.
    last = next((turn for turn in reversed(turns) if turn["answer"] is not None), turns[-1])
    return {
        "session_id": found["session_id"],
        "desk": found["desk"],
        "at": turns[-1]["at"],
        "first_message": turns[0]["message"],
        "turn_count": len(turns),
        "path": [agent for agent, _ in groupby(visited)],
        "last_agent": last["agent"],
        "question": last["question"],
        "flags": [*dict.fromkeys(flag for turn in turns for flag in turn["flags"])],
        "turns": turns,
    }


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


def _counted(counts: Counter[tuple[Any, ...]], *names: str) -> list[Record]:
    return [dict(zip(names, key, strict=True), count=count) for key, count in counts.most_common()]
