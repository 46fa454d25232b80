import re
import socket
from pathlib import Path

import pytest

from service.commands.serve import serve
from tests.servers import ROOT
from triage import ConfigError, Settings
from triage.settings import load_settings, slips, variable_name


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TRIAGE_TURN_TIMEOUT", "soon"),
        ("TRIAGE_TURN_TIMEOUT", "nan"),
        ("TRIAGE_RATE_LIMIT", "-1"),
        ("TRIAGE_MODEL_API", "grpc"),
        ("TRIAGE_TODAY", "2026-02-30"),
        ("TRIAGE_DATABASE_URL", "mysql://user:hunter2@127.0.0.1/triage"),
        ("OPENAI_BASE_URL", "127.0.0.1:8080"),
        ("TRIAGE_WEBHOOK_URL", "hooks.example/secret"),
        ("TRIAGE_EMBED_ORIGINS", "https://a.example; script-src *"),
        ("TRIAGE_EMBED_ORIGINS", "a.example"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ConfigError, match=f"^{name}: ") as refusal:
        load_settings()
    assert value not in str(refusal.value)


def test_a_misspelt_key_gets_the_right_name():
    Path(".env").write_text("OPEN_API_KEY=secret\n")
    assert not load_settings().uses_llm
    assert "called OPENAI_API_KEY" in slips()[0]
    Path(".env").write_text("OPEN_API_KEY=secret\nTRIAGE_MODEL=some-model\n")
    with pytest.raises(ConfigError, match=r"needs OPENAI_API_KEY.*OPEN_API_KEY is set"):
        load_settings()


def test_the_environment_wins_over_the_env_file(monkeypatch):
    Path(".env").write_text("TRIAGE_SHORTCUTS=off\r\nTRIAGE_RATE_LIMIT=5\r\nOPENAI_API_KEY=\r\n", "utf-8-sig")
    monkeypatch.setenv("TRIAGE_RATE_LIMIT", "7")
    settings = load_settings()
    assert (settings.shortcuts, settings.rate_limit, settings.uses_llm) == (False, 7, False)


@pytest.mark.parametrize("page", [".env.example", "docs/settings.md"])
def test_every_setting_is_documented(page):
    named = set(re.findall(r"\b(?:TRIAGE|OPENAI)_[A-Z_]+", (ROOT / page).read_text(encoding="utf-8")))
    assert named == set(map(variable_name, Settings.model_fields))


def test_a_taken_port_is_refused_in_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ConfigError, match="--port"):
        serve(port=taken.getsockname()[1])


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("TRIAGE_APIKEY=hunter2", "TRIAGE_APIKEY is set but is not read: did you mean TRIAGE_API_KEY?"),
        ("triage_colour=hunter2", "TRIAGE_COLOUR is set but is not read: there is no such setting"),
        ('# keys\r\n\r\nTRIAGE_API_KEY="hunter2\r\n', ".env line 3 (TRIAGE_API_KEY) can't be parsed"),
        ("TRIAGE_API_KEY:hunter2", ".env line 1 (TRIAGE_API_KEY) can't be parsed"),
        ("A=1\nhunter2", ".env line 2 can't be parsed"),
        ('TRIAGE_CONTACT="a\nTRIAGE_API_KEY=hunter2"', ".env line 1 (TRIAGE_CONTACT) has an unclosed quote"),
    ],
)
def test_a_line_with_no_effect_is_warned_of_without_its_value(content, warning):
    Path(".env").write_bytes(content.encode())
    [slip] = slips()
    assert slip.startswith(warning) and "hunter2" not in slip


def test_the_environment_is_checked_too_and_the_example_file_is_clean(monkeypatch):
    example = (ROOT / ".env.example").read_text(encoding="utf-8")
    Path(".env").write_text(re.sub(r"(?m)^# (?=\w+=)", "", example), "utf-8-sig")
    assert load_settings().rate_limit == 600 and slips() == []
    monkeypatch.setenv("TRIAGE_RATELIMIT", "5")
    assert "TRIAGE_RATE_LIMIT?" in slips()[0]


def test_a_base_url_may_have_a_query(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://a.example/openai?api-version=preview")
    assert load_settings().openai_base_url.endswith("?api-version=preview")
