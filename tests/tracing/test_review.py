import json

import pytest
from typer.testing import CliRunner

from service.cli import app
from tests.engine.desks import llm_only_desk, notes_desk
from triage import Call, Desk, InvalidInput, NotFound, Question, Say, Specialist, Unavailable
from triage.engine.sessions.finding import Filter
from triage.engine.tracing import drawing, review

MISROUTING_DESK = """
from triage import Desk, HandOff, Say, Specialist

def front(turn):
    return HandOff("billing" if turn.handoffs else "FIRST", "a guess")

desk = Desk(key="help", title="Help", agents=[
    Specialist(key="front_desk", instructions="", routine=front),
    Specialist(key="repairs", instructions="", routine=lambda turn: HandOff("front_desk", "not mine")),
    Specialist(key="billing", instructions="", routine=lambda turn: Say("Refunded.")),
])
"""


def triage(*arguments):
    return CliRunner().invoke(app, arguments)


def test_a_misrouted_conversation_is_found_exported_and_fails_in_replay(tmp_path, monkeypatch):
    monkeypatch.setenv("TRIAGE_DESKS", str(tmp_path))
    (tmp_path / "help.py").write_text(MISROUTING_DESK.replace("FIRST", "repairs"))
    (tmp_path / "said.txt").write_text("I was charged twice")
    assert triage("replay", "said.txt", "--desk", "help").exit_code == 0

    assert "front_desk → repairs → front_desk → billing" in triage("traces", "--flagged").output
    [found] = map(json.loads, triage("traces", "--flagged", "--json").output.splitlines())
    assert triage("traces", found["session_id"][:8], "--export", "case.yaml").exit_code == 0
    result = triage("replay", "case.yaml")
    assert result.exit_code == 1
    assert 'flags: expected [], got ["bounce"]' in result.output
    assert "exists" in str(triage("traces", found["session_id"], "--export", "case.yaml").exception)


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, monkeypatch, own_environment):
    if request.param == "postgresql":
        monkeypatch.setenv("TRIAGE_DATABASE_URL", request.getfixturevalue("new_postgres_database")())


async def test_filters_choose_sessions_newest_first_across_pages(store, start, monkeypatch):
    monkeypatch.setattr(review, "BATCH", 2)
    engine = await start(notes_desk(), llm_only_desk())
    noted = (await engine.chat("note a")).session_id
    greeted = (await engine.chat("hello")).session_id
    with pytest.raises(Unavailable):
        await engine.chat("fails", desk="llm")
    await engine.chat("what?", session_id=noted)

    async def found(limit=None, **wanted):
        return [s["first_message"] async for s in review.sessions(engine.database, Filter(**wanted), limit)]

    assert await found() == ["note a", "fails", "hello"]
    assert await found(1) == await found(agent="clerk") == await found(flag="not_understood") == ["note a"]
    assert await found(flagged=True) == ["note a", "fails"]
    assert await found(desk="llm") == await found(flag="failed") == ["fails"]
    assert await found(agent="front_desk") == ["note a", "hello"]
    assert await found(agent="front_desk", flagged=True) == []
    assert (await review.session(engine.database, greeted[:12]))["session_id"] == greeted[:16]
    for prefix, error in (("", InvalidInput), ("%", NotFound)):
        with pytest.raises(error):
            await review.session(engine.database, prefix)


async def test_the_tree_and_the_summary_show_who_did_what_at_what_cost(start, provider):
    engine = await start(notes_desk(), provider=provider)
    first = await engine.chat("note milk")
    provider.queue += [Call("note", {"text": "eggs"}), Say("Done.")]
    reply = await engine.chat("eggs too", session_id=first.session_id)

    tree = "\n".join(drawing.tree(await review.session(engine.database, reply.session_id)))
    for part in ("handoff front_desk → clerk", "reason: a note", "routine", "LLM scripted", "Noted: eggs"):
        assert part in tree
    assert f"response_id: {reply.previous_response_id}" in tree
    summary = await review.summary(engine.database, Filter())
    assert summary["handoffs"] == [{"desk": "notes", "from": "front_desk", "to": "clerk", "count": 1}]
    [left] = summary["exits"]
    assert left.items() >= {"desk": "notes", "agent": "clerk", "question": None, "count": 1}.items()
    clerk, tokens = summary["agents"][1], reply.usage.input_tokens + reply.usage.output_tokens
    assert (clerk["turns"], clerk["p50_tokens"], clerk["p95_tokens"]) == (2, 0, tokens)


async def test_a_search_takes_its_text_as_text_and_pages_through_all(store, start):
    engine = await start(notes_desk())
    said = ["Ärger 100% sure", "환불 a_b", "환불 axb", "환불 it's"]
    ids = [(await engine.chat(message)).session_id for message in said]
    await engine.inbox.reply(ids[0], "A courier is coming")

    async def found(limit=9, offset=0, **wanted):
        page = await review.page(engine.database, Filter(**wanted), limit, offset)
        return page["total"], [session["first_message"] for session in page["sessions"]]

    for search in ("äRGER  100%", "%", "courier", ids[0][:8], ids[0].upper()):
        assert await found(search=search) == (1, [said[0]])
    assert await found(search="a_b") == (1, [said[1]])
    assert await found(2, search="환불") == (3, [said[3], said[2]])
    assert await found(2, 2, search="환불") == (3, [said[1]])
    assert (await found(search="built-in"))[0] == 0
    assert (await found(search="built-in", in_answers=True))[0] == 4
    assert (await found(since="1h", until="today"))[0] == 4
    assert await found(until="yesterday") == await found(since="2999-01-01T09:00") == (0, [])


def test_a_time_that_cannot_be_read_is_refused_with_examples():
    assert "--since: give a span such as" in str(triage("traces", "--since", "lately").exception)


def quiz(turn):
    if turn.message == "ask":
        turn.question = Question(id="size", text="Which size, Ms Han?", choices=[])
    if turn.message == "plan":
        turn.data = {"plan": 1}
    if turn.message == "mumble":
        turn.flag("not_understood")
    return Say("All right.")


async def test_totals_tell_finished_from_abandoned_and_outlive_a_reset_with_no_text(store, start):
    engine = await start(
        Desk(key="quiz", title="Quiz", agents=[Specialist(key="a", instructions="", routine=quiz)])
    )
    ids = []
    for messages in (["ask"], ["ask", "large"], ["plan", "ask"], ["mumble"]):
        ids.append(await engine.start_session())
        for message in messages:
            await engine.chat(message, session_id=ids[-1])
    await engine.rate(ids[1], 4, helpful=False)
    before = await review.summary(engine.database, Filter())
    assert before["outcomes"] == {"finished": 2, "abandoned": 2, "with_person": 0}
    assert [row["question_text"] for row in before["exits"] if row["ending"] == "question"] == [
        "Which size, Ms Han?"
    ]
    left = await review.page(engine.database, Filter(ending="question", question="size"), 9)
    assert [session["session_id"] for session in left["sessions"]] == [ids[0][:16]]

    for session_id in ids:
        await engine.reset(session_id)
    after = await review.summary(engine.database, Filter())
    for total in ("sessions", "turns", "outcomes", "flags", "ratings"):
        assert after[total] == before[total]
    assert (await review.page(engine.database, Filter(), 9))["total"] == 0
    kept = await engine.database.read(lambda c: str(c.exec_driver_sql("SELECT * FROM visits").all()))
    assert not any(word in kept for word in ("Han", "large", "mumble", ids[0][:8]))


async def test_an_unhelpful_answer_is_flagged_until_its_rating_is_changed(store, start):
    engine = await start(notes_desk())
    session_id = (await engine.chat("hello")).session_id
    await engine.chat("note a", session_id=session_id)
    for helpful, flags in ((False, ["unhelpful"]), (False, ["unhelpful"]), (True, [])):
        await engine.rate(session_id, 2, helpful)
        session = await review.session(engine.database, session_id)
        assert [session["flags"], *(turn["flags"] for turn in session["turns"])] == [flags, flags, []]
    assert (await review.summary(engine.database, Filter()))["ratings"] == {"helpful": 1, "unhelpful": 0}
    with pytest.raises(NotFound, match="message 3 is no answer"):
        await engine.rate(session_id, 3, True)
