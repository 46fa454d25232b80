"""Serving an operator's own script, beside whatever the host program does with the SDK."""

import shutil
from pathlib import Path

import pytest
from agents import Agent, TracingProcessor, add_trace_processor, trace
from agents.tracing import get_trace_provider
from typer.testing import CliRunner

from service.cli import app
from tests.engine.desks import notes_desk
from tests.servers import OPERATOR, Server
from triage import Call, ConfigError, Desk, Say, Settings, load_desks

HOSPITAL = Path(__file__).with_name("hospital.py")


def to_surgery(seen):
    return Call(seen.tools[1]) if seen.tools else Say("어디를 다치셨나요?")


class HospitalServer(Server):
    def command(self):
        return [*super().command(), "hospital:front_agent"]


def test_a_plain_script_keeps_its_last_agent_across_a_kill(tmp_path, provider):
    shutil.copy(HOSPITAL, tmp_path)
    provider.script = to_surgery
    with HospitalServer(tmp_path, provider=provider) as server:
        first = server.http.post("/api/chat", json={"message": "손을 베었어요"}).json()
        server.kill()
        server.launch().wait_until_ready()
        second = server.http.post("/api/chat", json={"message": "깊어요", "session_id": first["session_id"]})
        traced = server.http.get(f"/api/traces/{first['session_id']}", headers=OPERATOR).json()
    assert (second.json()["agent"], second.json()["handoffs"]) == ("외과", [])
    assert provider.requests[-1].body["previous_response_id"] == first["previous_response_id"]
    assert (traced["desk"], traced["path"]) == ("hospital", ["안내", "외과"])
    assert "handoff" in [step["kind"] for step in traced["turns"][0]["steps"]]


def test_a_file_in_the_desks_folder_may_define_an_agent(tmp_path):
    (tmp_path / "help.py").write_text("from agents import Agent\ndesk = Agent('Helper')\n")
    desks = load_desks(Settings(desks=tmp_path, only_desks="help, tickets"))
    assert (list(desks), desks["help"].agents[0].key) == (["help", "tickets"], "Helper")


def test_the_terminal_takes_a_module_and_a_name(tmp_path, provider, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "tiny_app.py").write_text("from agents import Agent\nfront = Agent('Tiny')\n")
    llm = {"OPENAI_API_KEY": "test", "OPENAI_BASE_URL": provider.url}
    assert (
        "[Tiny] AI\nOK." in CliRunner().invoke(app, ["chat", "--desk", "tiny_app:front"], "hi\n", llm).stdout
    )


@pytest.mark.parametrize(
    ("named", "only", "words"),
    [
        (["no_such_app:front"], "", "no module no_such_app"),
        (["json:front"], "", "json:front: the file must define it"),
        ([], "parkin", "no desk 'parkin'"),
    ],
)
def test_a_desk_that_is_not_there_is_named(named, only, words, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ConfigError, match=words):
        load_desks(Settings(only_desks=only), *named)


class Listening(TracingProcessor):
    def __init__(self):
        self.heard = []

    def on_trace_start(self, trace):
        self.heard.append(trace.name)

    def on_trace_end(self, trace): ...
    def on_span_start(self, span): ...
    def on_span_end(self, span): ...
    def shutdown(self): ...
    def force_flush(self): ...


async def test_the_host_programs_trace_processors_stay(start):
    add_trace_processor(listening := Listening())
    try:
        await (await start(notes_desk())).chat("note milk")
        with trace("the host's own"):
            pass
    finally:
        get_trace_provider().remove_processor(listening)
    assert listening.heard == ["notes", "the host's own"]


async def test_a_bug_in_a_tool_keeps_its_traceback(start):
    with pytest.raises(Exception, match="a bug in a tool") as raised:
        await (await start(notes_desk())).chat("note bug")
    assert isinstance(raised.value.__cause__, RuntimeError)


async def test_the_authors_agents_are_not_changed(start, provider):
    other = Agent("내과")
    front = Agent("안내", handoffs=[other])
    await (await start(Desk.from_agent(front, key="own"), provider=provider)).chat("hello")
    assert (front.model, front.handoffs) == (None, [other])
