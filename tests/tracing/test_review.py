import json

import pytest
from typer.testing import CliRunner

from service.cli import app
from tests.engine.desks import llm_only_desk, notes_desk
from triage import Call, InvalidInput, NotFound, Say, Unavailable
from triage.engine.sessions import history
from triage.engine.sessions.history import Filter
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


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
async def test_filters_choose_sessions_newest_first_across_pages(start, monkeypatch, request, store):
    monkeypatch.setattr(history, "PAGE", 2)
    if store == "postgresql":
        monkeypatch.setenv("TRIAGE_DATABASE_URL", request.getfixturevalue("new_postgres_database")())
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
    assert await found(agent="front_desk") == ["hello", "note a"]
    assert (await review.session(engine.database, greeted[:12]))["session_id"] == greeted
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
    assert summary["exits"] == [{"desk": "notes", "agent": "clerk", "question": None, "count": 1}]
    clerk, tokens = summary["agents"][1], reply.usage.input_tokens + reply.usage.output_tokens
    assert (clerk["turns"], clerk["p50_tokens"], clerk["p95_tokens"]) == (2, 0, tokens)
