import json

import pytest
from typer.testing import CliRunner

from service.cli import app

DATED = ["plan", "--amount", "8천만원", "--starts-on", "2027-01-04", "--ends-on", "2027-08-31"]


@pytest.fixture(autouse=True)
def today(monkeypatch):
    monkeypatch.setenv("TRIAGE_TODAY", "2026-12-25")


def test_the_command_takes_dates_flows_and_held_accounts():
    flows = ["--flow", "2027-02-10=-3천만원", "--flow", "2027-07-25=1,000,000,monthly"]
    held = ["--held", "세이프박스=1천만원,2026-01-05", "--held", "2.5%=0,limited"]
    advice = json.loads(CliRunner().invoke(app, [*DATED, *flows, *held, "--json"]).stdout)
    assert (advice["starts_on"], advice["ends_on"]) == ("2027-01-04", "2027-08-31")
    assert [flow["amount"] for flow in advice["flows"]] == [-30_000_000, 1_000_000, 1_000_000]
    box, by_rate = advice["starred"]["accounts"][:2]
    assert (box["product_id"], box["opens_on"], by_rate["limited"]) == ("kakao-safe-box", "2026-01-05", True)


@pytest.mark.parametrize("flag", ["--flow", "--held"])
def test_a_flag_in_the_wrong_form_gets_an_example(flag):
    result = CliRunner().invoke(app, [*DATED, flag, "soon"])
    assert f"{flag} 'soon' is not like" in f"{result.output}{result.exception}"
