import asyncio

import pytest
from sqlalchemy import func, select

from tests.sessions.desks.ledger import Gate, ledger, until
from triage import Busy, InvalidInput, NotFound, Unavailable
from triage.engine import turn
from triage.engine.sessions import locks, schema

REQUEST = "a-request-id-of-some-length"


def send(engine, message, session=None, **fields):
    return asyncio.create_task(engine.chat(message, session_id=session, **fields))


async def hold(engine, session=None, then="", **fields):
    gate = Gate()
    task = send(engine, gate.message + then, session, **fields)
    await gate.reached()
    return gate, task


async def lines(engine, session):
    return (await engine.session(session))["state"]["lines"]


async def rows(engine, table):
    return await engine.database.read(lambda c: c.scalar(select(func.count()).select_from(table)))


async def test_messages_wait_in_order_and_past_the_limit_are_refused(engine, session):
    gate, running = await hold(engine, session)
    messages = [f"message {n}" for n in range(locks.MAX_WAITING)]
    waiting = [send(engine, message, session) for message in messages]
    with pytest.raises(Busy):
        await send(engine, "one too many", session)
    gate.open()
    await asyncio.gather(running, *waiting)
    assert len(messages) >= 16
    assert await lines(engine, session) == ["first", gate.message, *messages]


async def test_other_sessions_never_wait_and_no_connection_is_held(engine):
    sessions = [(await engine.chat("first")).session_id for _ in range(12)]  # More than the pool holds.
    held = [await hold(engine, session) for session in sessions]
    assert (await engine.chat("another user")).state == {"lines": ["another user"]}
    for gate, task in held:
        assert not task.done()
        gate.open()
        assert (await task).state == {"lines": ["first", gate.message]}


async def test_racing_messages_on_two_engines_all_reach_the_chain(store, start, provider):
    engines = [await start(ledger(), provider=provider) for _ in range(2)]
    session = (await engines[0].chat("ask first")).session_id
    replies = await asyncio.gather(*(send(engines[n % 2], f"ask {n}", session) for n in range(10)))
    assert sorted(reply.message_count for reply in replies) == list(range(4, 24, 2))
    assert provider.requests[-1].user_messages == await lines(engines[0], session)
    assert [len(seen.body["input"]) for seen in provider.requests[1:]] == [2] * 10  # A note, a message.


@pytest.mark.parametrize("is_first", [True, False])
async def test_a_repeat_gets_the_stored_reply_even_while_the_first_runs(engine, other, session, is_first):
    session = None if is_first else session
    gate, first = await hold(engine, session, request_id=REQUEST)
    repeats = [send(each, gate.message, session, request_id=REQUEST) for each in (engine, other, other)]
    gate.open()
    reply = await first
    await engine.chat("later", session_id=reply.session_id)
    repeats.append(send(other, gate.message, session, request_id=REQUEST))
    assert await asyncio.gather(*repeats) == [reply] * 4
    assert gate.passes == 1


async def test_a_request_id_serves_one_message_of_one_session_at_one_desk(store, start):
    engine = await start(ledger(), ledger(key="second"))
    stranger = (await engine.chat("first")).session_id
    await engine.chat("mine", request_id=REQUEST)
    for message, fields in [("other", {}), ("mine", {"session_id": stranger}), ("mine", {"desk": "second"})]:
        with pytest.raises(InvalidInput) as refusal:
            await engine.chat(message, request_id=REQUEST, **fields)
        assert refusal.value.code == "request_id_reused"


async def test_of_two_sessions_racing_with_one_request_id_one_is_refused(engine, session):
    gate, late = await hold(engine, session, request_id=REQUEST)
    await engine.chat("early", request_id=REQUEST)
    gate.open()
    with pytest.raises(InvalidInput, match="already used"):
        await late
    assert (await engine.chat("next", session_id=session)).state == {"lines": ["first", "next"]}


async def test_a_failed_turn_changes_nothing_and_its_request_id_stays_free(engine, session):
    before = await engine.session(session)
    with pytest.raises(RuntimeError):
        await engine.chat("call me Kim and fail", session_id=session, request_id=REQUEST)
    assert await engine.session(session) == before
    assert (await rows(engine, schema.memories), await rows(engine, schema.locks)) == (0, 0)
    assert (await engine.chat("next", session_id=session, request_id=REQUEST)).message_count == 4


async def test_a_cancelled_turn_changes_nothing_whether_running_or_waiting(engine, session):
    _, running = await hold(engine, session)
    waiting, kept = send(engine, "waiting", session), send(engine, "kept", session)
    await asyncio.sleep(0)
    waiting.cancel()
    running.cancel()
    assert (await kept).state == {"lines": ["first", "kept"]}
    assert (await engine.stats())["turns_in_flight"] == 0


async def test_a_stuck_routine_is_given_up_on(store, start, monkeypatch):
    engine, hasty = await start(ledger()), await start(ledger(), turn_timeout=0.05)
    session = (await engine.chat("first")).session_id
    monkeypatch.setattr(turn, "STUCK_TOOL_GRACE", 0)
    with pytest.raises(Unavailable, match="TRIAGE_TURN_TIMEOUT"):
        await hasty.chat(Gate().message, session_id=session)
    assert await lines(engine, session) == ["first"]


@pytest.mark.parametrize("ending", ["", " and fail"])
@pytest.mark.parametrize("everything", [False, True])
async def test_a_reset_during_a_turn_wins(engine, other, session, ending, everything):
    gate, running = await hold(engine, session, ending)
    waiting = send(engine, "waiting", session)
    fresh = await (other.reset_all() if everything else other.reset(session))
    gate.open()
    errors = await asyncio.gather(running, waiting, return_exceptions=True)
    assert [type(error) for error in errors] == [RuntimeError if ending else NotFound, NotFound]
    assert (fresh["cleared_messages"], await rows(engine, schema.turns)) == (2, 0)
    assert (await engine.chat("anew", session_id=fresh["session_id"])).state == {"lines": ["anew"]}


async def test_a_lease_is_renewed_for_as_long_as_its_turn_runs(store, start, monkeypatch):
    monkeypatch.setattr(locks, "RENEW_SECONDS", 0.02)
    engine = await start(ledger())
    gate, running = await hold(engine, request_id=REQUEST)
    expiries = set()
    async with asyncio.timeout(60):
        while len(expiries) < 3:
            expiries.add(await engine.database.read(lambda c: c.scalar(select(schema.locks.c.expires_at))))
    gate.open()
    await running
    assert await rows(engine, schema.locks) == 0


async def test_closing_the_engine_lets_running_turns_finish(engine, other, session):
    gate, running = await hold(engine, session)
    closing = asyncio.create_task(engine.__aexit__())
    gate.open()
    await until(closing.done)
    assert (await running).state == (await other.session(session))["state"]
