"""The docs and the program agree."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

from service.app import build_engine, create_app
from service.cli import app
from triage.settings import Settings, variable_name

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
EVERYTHING = "\n".join(PAGES.values())
API, SETTINGS = PAGES[ROOT / "docs/api.md"], PAGES[ROOT / "docs/settings.md"]
VARIABLE = r"\b(?:TRIAGE|OPENAI)_[A-Z_]+\b"


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def shown_commands():
    quoted = re.findall(r"`((?:triage|scripts/(?:serve|replay))\b[^`\n]*)`", EVERYTHING)
    listed = re.findall(
        r"(?m)^(?:\$ )?(?:\w+=\S+ )*((?:\S*/)?triage .*|scripts/(?:serve|replay)\b.*)$", EVERYTHING
    )
    lines = [re.sub(r"^(\S*/)?triage |^scripts/", "", line) for line in quoted + listed if " " in line]
    return [shlex.split(line.rstrip("\\"), comments=True) for line in lines]


def test_every_setting_is_documented_and_none_is_made_up():
    settings = {variable_name(field) for field in Settings.model_fields}
    assert set(re.findall(VARIABLE, (ROOT / ".env.example").read_text())) == settings
    assert set(re.findall(VARIABLE, SETTINGS)) == set(re.findall(VARIABLE, EVERYTHING)) == settings


def test_every_command_is_documented_and_every_one_shown_exists_with_its_flags():
    real, used = dict(commands(get_command(app))), set()
    for words in shown_commands():
        path = next((path for path in real if tuple(words[: len(path)]) == path), None)
        if path is None:
            assert words[0] in ("--help", "catalog"), words
            continue
        flags = {flag for option in real[path].params for flag in option.opts + option.secondary_opts}
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= flags | {"--help"}, words
        used.add(path)
    assert used == real.keys()


def test_every_route_is_documented():
    for path in create_app(build_engine(Settings())).openapi()["paths"]:
        assert f"{path}`" in API


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", PAGES[page])
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target
    for name in re.findall(
        r"\b(?:scripts|tests|triage|service)/[\w/.-]+\.(?:py|toml|yaml|txt)\b", PAGES[page]
    ):
        assert (ROOT / name).exists(), name


@pytest.mark.parametrize("korean", sorted(ROOT.glob("triage/**/ko.toml")), ids=lambda path: path.parent.name)
def test_korean_and_english_have_the_same_texts(korean):
    def keys(path):
        tables = tomllib.loads(path.read_text(encoding="utf-8"))
        tables.pop("source", None)  # Korean sources need no Korean name.
        return {key: set(value) if isinstance(value, dict) else type(value) for key, value in tables.items()}

    assert keys(korean) == keys(korean.with_name("en.toml"))
