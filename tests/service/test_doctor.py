import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from service.cli import app
from tests.servers import free_port
from triage import HandOff, Say
from triage.testing.loopback import Refusal


def doctor(**environment):
    result = CliRunner().invoke(app, ["doctor"], env=environment, catch_exceptions=False)
    lines = [line.split(maxsplit=2) for line in result.stdout.splitlines()]
    return result.exit_code, {subject[:-1]: f"{verdict} {detail}" for verdict, subject, detail in lines}


def rows_left():
    with closing(sqlite3.connect("triage.db")) as database:
        return [row for table in ("sessions", "turns") for row in database.execute(f"SELECT * FROM {table}")]


@pytest.fixture
def llm(provider):
    provider.script = lambda seen: Say(seen.user_messages[0].split("code word is ")[-1].split(".")[0])
    return {"OPENAI_API_KEY": "test", "OPENAI_BASE_URL": provider.url, "TRIAGE_MODEL": "scripted"}


def test_the_built_in_model_passes_and_an_old_catalog_only_warns():
    status, found = doctor(TRIAGE_TODAY="2028-01-03")
    assert (status, rows_left()) == (0, [])
    assert [*found] == ["settings", "desks", "catalog", "store", "conversation", "chain"]
    assert found["catalog"].startswith("warning")
    assert found["conversation"].startswith("passed builtin")


def test_turn_two_sends_a_locally_made_call_with_the_stored_id(provider, llm):
    status, found = doctor(**llm, TRIAGE_SHORTCUTS="off")
    body = provider.requests[-1].body
    assert [item.get("type") for item in body["input"][1:]] == [None, "function_call", "function_call_output"]
    assert body["previous_response_id"] in provider.chains
    assert (status, found["chain"].split()[0], rows_left()) == (0, "passed", [])


@pytest.mark.parametrize(
    ("second", "status", "subject", "words"),
    [
        (Refusal(400, None, "input"), 0, "chain", "warning the provider refused the stored id"),
        (
            Refusal(400, "unsupported_parameter", "previous_response_id"),
            0,
            "chain",
            "warning the provider can't",
        ),
        (Refusal(401, "invalid_api_key"), 1, "conversation", "failed scripted: the provider answered 401"),
    ],
)
def test_a_providers_trouble_is_named(provider, llm, second, status, subject, words):
    provider.queue = [Say("Ready."), second]
    outcome, found = doctor(**llm)
    assert (outcome, rows_left()) == (status, [])
    assert found[subject].startswith(words)


def test_a_model_that_does_not_remember_fails(provider, llm):
    provider.script = lambda seen: Say("What word?")
    status, found = doctor(**llm)
    assert (status, found["memory"].split()[0]) == (1, "failed")


@pytest.mark.parametrize(
    ("mode", "status", "subject", "words"),
    [
        ("ollama", 0, "chain", "can't chain"),
        ("gateway", 0, "requests", "refuses `strict`"),
        ("azure", 1, "conversation", "?api-version="),
    ],
)
def test_what_a_provider_needs_is_said_in_words(provider, llm, mode, status, subject, words):
    provider.mode = mode
    outcome, found = doctor(**llm)
    assert (outcome, words in found[subject]) == (status, True)


def test_a_damaged_database_fails(tmp_path):
    assert doctor()[0] == 0
    with closing(sqlite3.connect("triage.db")) as database:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'memories'"
        (page,), (size,) = database.execute(query).fetchone(), database.execute("PRAGMA page_size").fetchone()
    with (tmp_path / "triage.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"damage" * 20)
    status, found = doctor()
    assert (status, found["store"].split()[0]) == (1, "failed")


def test_a_model_that_only_hands_off_fails(provider, llm):
    provider.script = lambda seen: HandOff(seen.tools[0].removeprefix("transfer_to_"))
    assert doctor(**llm)[1]["conversation"].startswith("failed")


@pytest.mark.parametrize(
    ("name", "value", "subject"),
    [
        ("TRIAGE_TURN_TIMEOUT", "soon", "settings"),
        ("TRIAGE_DESKS", "no-such-folder", "desks"),
        ("TRIAGE_CATALOG", "no-such-file", "catalog"),
        ("TRIAGE_DATABASE_URL", "postgresql://triage:hunter2@127.0.0.1:{port}/triage", "store"),
    ],
)
def test_a_broken_part_fails(name, value, subject):
    status, found = doctor(**{name: value.format(port=free_port())})
    assert (status, found[subject].split()[0]) == (1, "failed")
    assert "hunter2" not in str(found)
