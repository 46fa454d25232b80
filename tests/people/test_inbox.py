import asyncio
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from agents import Agent

from tests.engine.desks import notes_desk
from triage import Busy, Desk, HandOff, InvalidInput, NotFound, Say, Specialist
from triage.engine.people import inbox, webhook
from triage.engine.sessions.finding import Filter
from triage.engine.sessions.handles import handle_of
from triage.engine.tracing import review

ASKING = "I want to talk to a human"


async def waiting(engine):
    session_id = (await engine.chat(ASKING)).session_id
    return session_id, handle_of(session_id)


async def said(engine, session_id):
    return [(each["role"], each["text"]) for each in (await engine.session(session_id))["messages"]]


async def until(condition):
    async with asyncio.timeout(30):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_a_conversation_goes_to_a_person_and_back_to_the_named_agent(engine):
    session_id, handle = await waiting(engine)
    silent = await engine.chat("note this", session_id=session_id)
    assert (silent.answer, silent.with_person, silent.state["notes"]) == ("", True, [])
    [entry] = (await engine.inbox.listing())["sessions"]
    assert (entry["id"], entry["last_message"], entry["operator"]) == (handle, "note this", None)
    assert entry["reason"] == "The user asked for a person"

    await engine.inbox.reply(handle, "Here I am.")
    await engine.inbox.release(handle, "시인", "wants a rhyme")
    assert (await engine.inbox.listing())["sessions"] == []
    assert (await engine.chat("go on", session_id=session_id)).answer == "A rhyme."
    assert (await said(engine, session_id))[2:] == [
        ("user", "note this"),
        ("person", "Here I am."),
        ("user", "go on"),
        ("assistant", "A rhyme."),
    ]


@pytest.mark.parametrize("is_a_graph", [False, True])
async def test_the_llm_knows_the_persons_words_and_the_note_but_the_user_never_sees_the_note(
    start, provider, is_a_graph
):
    desk = Desk.from_agent(Agent(name="Helper"), key="own") if is_a_graph else notes_desk()
    engine = await start(desk, provider=provider, staffed=True)
    provider.queue += [Say("Hello."), Say("Yes, 41,500 won.")]
    session_id = (await engine.chat("hello")).session_id
    await engine.inbox.reply(handle_of(session_id), "I have refunded 41,500 won.")
    await engine.chat("thanks", session_id=session_id)
    await engine.inbox.release(handle_of(session_id), note="offer no coupon")

    assert (await engine.chat("was it refunded?", session_id=session_id)).answer == "Yes, 41,500 won."
    known = json.dumps(provider.requests[-1].history)
    order = [known.index(part) for part in ("hello", "have refunded", "thanks", "no coupon", "was it")]
    assert order == sorted(order)
    assert known.count("have refunded") == 1
    assert "coupon" not in str([await engine.session(session_id), await engine.trace(session_id)])


class Clinic(Desk):
    def intercept(self, turn):
        if turn.message != "fire":
            return Say("A stock answer.") if turn.message == "hours" else None
        return Say("Call 119.") if turn.agent == "alarm" else HandOff("alarm", "urgent")


async def test_only_an_emergency_breaks_the_silence_and_only_until_someone_is_reading(start):
    agents = [
        Specialist(key="front", instructions="", guess=lambda turn: Say("Hello.")),
        Specialist(key="alarm", instructions="", guess=lambda turn: Say("Hello."), urgent=True),
    ]
    engine = await start(Clinic(key="clinic", title="Clinic", agents=agents), staffed=True)
    session_id, handle = await waiting(engine)
    replies = [await engine.chat(message, session_id=session_id) for message in ("hours", "fire", "hello")]
    assert [(reply.answer, reply.with_person) for reply in replies] == [
        ("", True),
        ("Call 119.", True),
        ("", True),
    ]
    await engine.inbox.take(handle, "Kim")
    assert (await engine.chat("fire", session_id=session_id)).answer == ""


async def test_three_misses_in_a_row_or_an_agent_hand_it_over_with_the_reason(start):
    def guess(turn):
        return {"hello": Say("Hello."), "sue": HandOff("person", "a legal threat")}.get(turn.message)

    desk = Desk(key="help", title="Help", agents=[Specialist(key="front", instructions="", guess=guess)])
    engine = await start(desk, staffed=True)
    session_id = await engine.start_session()
    replies = [
        await engine.chat(message, session_id=session_id) for message in ("a", "b", "hello", "c", "d", "e")
    ]
    assert [reply.with_person for reply in replies] == [False] * 5 + [True]
    await engine.chat("sue")
    assert [entry["reason"] for entry in (await engine.inbox.listing())["sessions"]] == [
        "Three messages in a row weren't understood",
        "An agent handed it over: a legal threat",
    ]


@pytest.mark.parametrize("contact", ["", "1588-0000"])
async def test_with_nobody_on_duty_the_user_is_told_so(start, contact):
    engine = await start(notes_desk(), **({"contact": contact} if contact else {}))
    reply = await engine.chat(ASKING)
    assert ("Nobody is on duty" in reply.answer, contact in reply.answer, reply.with_person) == (
        True,
        True,
        False,
    )
    assert (await engine.inbox.listing())["total"] == 0


async def test_of_two_operators_on_two_servers_only_one_takes_it(engine, start):
    other = await start(notes_desk())
    _, handle = await waiting(engine)
    tries = [engine.inbox.take(handle, "Kim"), other.inbox.take(handle, "Lee")]
    results = await asyncio.gather(*tries, return_exceptions=True)
    assert sorted(type(result).__name__ for result in results) == ["Busy", "NoneType"]

    loser = "Kim" if results[0] else "Lee"
    for act in (engine.inbox.reply(handle, "Hi", loser), engine.inbox.release(handle, operator=loser)):
        with pytest.raises(Busy, match="has taken"):
            await act
    await engine.inbox.take(handle, loser, force=True)
    assert await engine.inbox.reply(handle, "Hi", loser) == 3


async def test_a_reply_sent_again_is_stored_once_even_after_the_release(engine):
    session_id, handle = await waiting(engine)
    first = await engine.inbox.reply(handle, "Done.", request_id="one")
    await engine.inbox.release(handle)
    assert await engine.inbox.reply(handle, "Done.", request_id="one") == first
    assert (await said(engine, session_id))[2:] == [("person", "Done.")]
    assert (await engine.inbox.listing())["total"] == 0


async def test_a_mistaken_act_is_refused_and_changes_nothing(engine):
    session_id, handle = await waiting(engine)
    with pytest.raises(InvalidInput, match="there are front_desk"):
        await engine.inbox.release(handle, "nobody")
    with pytest.raises(NotFound):
        await engine.inbox.reply(handle[:4], "Hi")
    with pytest.raises(NotFound):
        await engine.session(handle)
    assert (await engine.chat("hello", session_id=session_id)).with_person
    await engine.inbox.release(handle)
    with pytest.raises(Busy, match="already"):
        await engine.inbox.release(handle)


async def test_one_left_waiting_goes_back_once_with_an_apology_and_the_contact(store, start, monkeypatch):
    monkeypatch.setattr(inbox, "LOOK_SECONDS", 0.02)
    settings = {"staffed": True, "contact": "1588-0000"}
    engine, other = [await start(notes_desk(), **settings) for _ in range(2)]
    (left, _), (answered, handle) = [await waiting(engine) for _ in range(2)]
    await engine.inbox.reply(handle, "Take your time.")
    engine.settings.wait_minutes = other.settings.wait_minutes = 0.001

    async def is_back(session_id):
        return not (await engine.session(session_id))["with_person"]

    await until(lambda: is_back(left))
    [(role, apology)] = (await said(engine, left))[2:]
    assert (role, "Sorry" in apology, "1588-0000" in apology) == ("assistant", True, True)
    assert (await review.page(engine.database, Filter(flag="person_timed_out"), 10))["total"] == 1
    assert not await is_back(answered)
    await engine.chat("are you still there?", session_id=answered)
    await until(lambda: is_back(answered))


async def test_a_follower_gets_what_another_server_stores_in_order_until_the_reset(engine, start):
    other = await start(notes_desk())
    session_id, handle = await waiting(engine)
    events = await other.watch.follow(session_id, after=1)
    assert (await anext(events))[1]["n"] == 2
    assert await anext(events) == ("status", {"with_person": True, "waiting": True})

    await engine.inbox.take(handle, "Kim")
    assert await anext(events) == ("status", {"with_person": True, "waiting": False})
    await engine.inbox.reply(handle, "one")
    await engine.chat("two", session_id=session_id)
    heard = [(await anext(events))[1] for _ in range(2)]
    assert [(each["n"], each["role"], each["text"]) for each in heard] == [
        (3, "person", "one"),
        (4, "user", "two"),
    ]
    await engine.reset(session_id)
    assert [event async for event in events] == [("gone", {})]


async def test_the_webhook_is_retried_and_holds_up_no_turn(store, start, monkeypatch):
    monkeypatch.setattr(webhook, "LOOK_SECONDS", 0.02)
    monkeypatch.setattr(webhook, "RETRY_SECONDS", (0.01,) * 5)
    calls, may_answer = [], Event()

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            may_answer.wait(30)
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            calls.append((self.headers["Idempotency-Key"], body))
            self.send_response(500 if len(calls) < 3 else 204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        Thread(target=receiver.serve_forever, args=[0.02], daemon=True).start()
        url = f"http://127.0.0.1:{receiver.server_port}/hook"
        engine, _ = [await start(notes_desk(), staffed=True, webhook_url=url) for _ in range(2)]
        session_id, handle = await waiting(engine)
        await engine.chat("still here", session_id=session_id)
        assert calls == []
        may_answer.set()

        async def nothing_is_queued():
            count = "SELECT count(*) FROM webhook_calls"
            return await engine.database.read(lambda c: c.exec_driver_sql(count).scalar()) == 0

        await until(nothing_is_queued)
        receiver.shutdown()
    assert len(calls) == 3
    [(_, body)] = set(calls)
    assert json.loads(body)["id"] == handle
    assert session_id not in body
