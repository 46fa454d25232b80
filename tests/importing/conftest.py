from pathlib import Path

import pytest
from typer.testing import CliRunner

from service.commands.catalog import app
from triage.importing import fetch
from triage.savings.catalog import load_catalog


@pytest.fixture(autouse=True)
def no_real_sites(monkeypatch):
    """A test that names no address of its own fails here, and reaches nobody."""
    monkeypatch.setattr(fetch, "URLS", {})
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def run():
    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).output

    return run


@pytest.fixture
def imported(run, monkeypatch):
    """Import a list into catalog.toml, and return the report and the products."""
    monkeypatch.setenv("TRIAGE_CATALOG", "catalog.toml")

    def imported(text, *flags, encoding="utf-8"):
        Path("list.txt").write_bytes(text.encode(encoding))
        target = "--into" if Path("catalog.toml").exists() else "--out"
        report = run("import", "list.txt", "--as-of", "2026-12-01", target, "catalog.toml", *flags)
        return report, load_catalog("catalog.toml").products

    return imported
