"""A released name must keep working: add to these lists, and never take from them."""

import subprocess
import sys

import pytest

import triage
import triage.savings

PUBLIC = {
    triage: "Busy Call ConfigError Desk Engine HandOff InvalidInput NotFound Question Reply Say Settings "
    "Specialist Step TriageError Turn Unavailable load_desks tool",
    triage.savings: "Advice Catalog Condition Plan Product Question Saver Screening build_plans "
    "choose_question compare load_catalog open_conditions plan screen",
}


@pytest.mark.parametrize("package", PUBLIC, ids=lambda package: package.__name__)
def test_the_public_names_are_these_and_all_exist(package):
    assert sorted(package.__all__) == sorted(PUBLIC[package].split())
    assert all(getattr(package, name) for name in package.__all__)


@pytest.mark.parametrize("statement", ["import service.cli", "from triage.savings import plan"])
def test_help_and_plain_advice_do_not_import_the_sdk(statement):
    check = f"import sys; {statement}; sys.exit(bool({{'agents', 'fastapi'}} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize(
    "statement",
    [
        "from triage.loopback import Loopback, Refusal, Seen",
        "from triage.savings.quote import QuoteRequest, quote",
        "from triage.savings.saver import Saver",
    ],
)
def test_documented_import_paths_keep_working(statement):
    names = {}
    exec(statement, names)
    assert all(callable(names[name]) for name in statement.partition("import ")[2].split(", "))
