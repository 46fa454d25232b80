import json
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from service.cli import app
from tests.engine.desks import notes_desk
from tests.servers import OPERATOR_TOKEN, ROOT, Server
from triage import InvalidInput
from triage.engine.messages import Reply
from triage.testing.replay.conversation import read_conversation
from triage.testing.replay.player import Player, prepare
from triage.testing.replay.targets import Target

SHIPPED = ROOT / "scripts/conversations"
WITH_A_PERSON = """
desk: clinic
turns:
- {say: human please, expect: {with_person: true}}
- person: What happened?
- {say: I fell, expect: {with_person: true, handoffs: []}}
- release: {to: orthopedics, note: a sprain}
- {say: my ankle hurts, expect: {with_person: false, agent: orthopedics, handoffs: []}}
"""
REPLY = Reply.model_construct(
    answer="3000 won",
    agent="c",
    question=None,
    unused=["and 200 a month"],
    suggestions=["Why?", "Next"],
    with_person=False,
    handoffs=[{"from": "a", "to": "b"}, {"from": "b", "to": "c"}],
    state={"amount": 3000, "answers": {"x": "yes"}, "app_only": False, "months": None},
    data={"plans": [{"kind": "single"}, {"kind": "split"}]},
)


def replay(*arguments):
    return CliRunner().invoke(app, ["replay", *map(str, arguments)])


@pytest.fixture
def read(tmp_path):
    def read(text, name="talk.yaml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_conversation(tmp_path / name)

    return read


@pytest.mark.parametrize("path", sorted(SHIPPED.rglob("*.*")), ids=lambda path: path.name)
def test_every_shipped_conversation_passes(path):
    result = replay(path)
    assert result.exit_code == 0, result.output


def test_the_loopback_shows_the_chain_with_no_key():
    result = replay(SHIPPED / "parking-main.yaml", "--loopback")
    assert result.exit_code == 0, result.output
    assert "previous_response_id: resp_" in result.output


def test_a_service_is_played_with_its_key_and_what_cannot_be_pinned_is_skipped(tmp_path, monkeypatch):
    (tmp_path / "talk.txt").write_text("안녕하세요\n500만원", encoding="utf-8")
    with Server(tmp_path, api_key="a-key-for-the-tests", staffed="on", today="2027-01-20") as server:
        assert "TRIAGE_API_KEY" in str(replay("talk.txt", "--url", server.url).exception)
        monkeypatch.setenv("TRIAGE_API_KEY", "a-key-for-the-tests")
        assert "5 passed, 0 failed" in replay("talk.txt", "--url", server.url, "--copies", 5).output

        dated = replay(SHIPPED / "tickets-digest.yaml", "--url", server.url)
        assert (dated.exit_code, "skipped: it needs the date 2026-12-25" in dated.output) == (0, True)
        (tmp_path / "person.yaml").write_text(WITH_A_PERSON)
        assert "skipped: a person's turns need" in replay("person.yaml", "--url", server.url).output
        monkeypatch.setenv("TRIAGE_OPERATOR_TOKEN", OPERATOR_TOKEN)
        assert "1 passed" in replay("person.yaml", "--url", server.url).output


def test_a_persons_turns_are_played_and_exported_again(tmp_path):
    (tmp_path / "person.yaml").write_text(WITH_A_PERSON)
    assert "1 passed" in replay("person.yaml").output
    session = json.loads(CliRunner().invoke(app, ["traces", "--json"]).output)
    CliRunner().invoke(app, ["traces", session["session_id"], "--export", "again.yaml"])
    assert "note: a sprain" in (tmp_path / "again.yaml").read_text()
    assert "1 passed" in replay("again.yaml").output


def test_junit_has_a_case_for_each_file_whatever_its_text(tmp_path):
    (tmp_path / "a.yaml").write_text("desk: clinic\nturns: [hello]")
    (tmp_path / "b.yaml").write_text('desk: clinic\nturns: [{say: hello, expect: {contains: "<a>&\\uFFFF"}}]')
    (tmp_path / "c.yaml").write_text("desk: own\nturns: [hello]")
    (tmp_path / "own.py").write_text("from agents import Agent\nfront = Agent(name='Front')")
    result = replay("a.yaml", "b.yaml", "c.yaml", "--desk", "own:front", "--junit", "reports/all.xml")
    assert result.exit_code == 1
    suite = ElementTree.parse(tmp_path / "reports/all.xml").find("testsuite")
    assert [suite.get(total) for total in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["skipped"]]
    assert "<a>&" in suite.find("testcase/failure").text


def test_set_is_typed_as_json_would_be(read):
    [turn] = read("- say: x\n  set: {a: 5, b: false, c: null, d: '5', e: [{on: 2027-03-15}], f: no}").turns
    assert turn.set == {"a": 5, "b": False, "c": None, "d": "5", "e": [{"on": "2027-03-15"}], "f": "no"}


async def test_sessions_that_mix_are_caught(start, read):
    engine = await start(notes_desk())
    shared, chat = (await engine.chat("note first")).session_id, engine.chat
    engine.chat = lambda message: chat(message.message, session_id=shared)
    target = Target(engine, "builtin", {"notes": None})
    plays = prepare([read("note mine", "talk.txt")], target, None, 2)
    failures = [" ".join(play.failures) async for play in Player(target).interleaved(plays)]
    assert ["doesn't hold exactly" in each for each in failures] == [True, True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949", "utf-16"])
def test_files_from_windows_are_read_as_typed(read, encoding):
    turns = read("turns:\r\n- say: 안녕\r\n- say: 010\r\n- answer_all: no\r\n", encoding=encoding).turns
    assert [turn.say or turn.answer_all for turn in turns] == ["안녕", "010", "no"]
    assert [turn.say for turn in read("# note\r\n안녕\r\n\r\n네", "t.txt", encoding).turns] == ["안녕", "네"]


@pytest.mark.parametrize(
    "broken", ["- sya: x", "- say: a: b", "- say: [x]", '- say: "x', "- say:", "  say: again", "\tsay: x"]
)
def test_a_broken_file_names_its_line(read, broken):
    with pytest.raises(InvalidInput, match=r"talk\.yaml: line 3: "):
        read(f"turns:\n- say: hello\n{broken}\n")


@pytest.mark.parametrize(
    ("expect", "holds"),
    [
        ("handoffs: [b, c]", True),
        ("handoffs: [a, b, c]", True),
        ("handoffs: [a->b, b → c]", True),
        ("handoffs: [{from: a, to: b}, {from: b, to: c}]", True),
        ("handoffs: [c, b]", False),
        ("handoffs: []", False),
        ("state: {amount: 3_000, answers: {x: yes}, app_only: no, months: null}", True),
        ("state: {amount: 300}", False),
        ("state: {answers: {}}", False),
        ("data: {plans: [{kind: split}]}", True),
        ("data: {plans: [{kind: switch}]}", False),
        ("data: null", False),
        ("contains: 3000", True),
        ("unused: 200", True),
        ("unused: []", False),
        ("suggestions: Next", True),
        ("suggestions: [Next, Back]", False),
        ("with_person: no", True),
        ("with_person: true", False),
        ("contains: [won, dollar]", False),
    ],
)
def test_expectations_are_read_as_meant(read, expect, holds):
    [turn] = read(f"turns:\n- say: x\n  expect: {{{expect}}}").turns
    assert (not [*turn.expect.differences(REPLY, [])]) == holds
