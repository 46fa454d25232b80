import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.language.classifier import Classifier
from triage.language.routing import Router

EXAMPLES = {
    "cold": ["I have a fever", "a bad cough", "my head hurts", "열이 나요", "기침이 심해요"],
    "bones": ["my knee is swollen", "back pain", "I twisted my ankle", "무릎이 아파요", "허리가 쑤셔요"],
    "boiler": ["there is no hot water", "the boiler leaks", "온수가 없어요", "보일러가 고장났어요"],
}
MANY = {
    route: [f"{text} {number}" for text in texts for number in range(25)] for route, texts in EXAMPLES.items()
}
ROUTER = Router(EXAMPLES)


@pytest.mark.parametrize(
    ("message", "routes"),
    [
        ("I've been coughing", ["cold"]),
        ("무릎이 아픈데요", ["bones"]),
        ("기침이심해서요", ["cold"]),
        ("we have no hot water", ["boiler"]),
        ("what is the capital of Peru", []),
        ("내일 날씨 알려줘", []),
    ],
)
def test_a_few_examples_route_new_wordings_and_leave_the_rest(message, routes):
    assert [route for route, odds in ROUTER.odds(message).items() if odds >= ROUTER.enough] == routes


@given(st.text())
def test_any_text_gets_odds_for_every_route(text):
    odds = ROUTER.odds(text)
    assert odds.keys() == EXAMPLES.keys() and 0 <= sum(odds.values()) <= 1.001


def test_a_router_without_examples_routes_nothing():
    assert Router({"empty": []}).odds("hello") == {}


def test_a_fit_is_kept_until_the_examples_change(tmp_path, monkeypatch):
    first = Router(MANY, tmp_path)
    monkeypatch.setattr(Classifier, "fit", lambda *_, **__: 1 / 0)
    assert Router(MANY, tmp_path).odds("a cough") == first.odds("a cough")
    with pytest.raises(ZeroDivisionError):
        Router(MANY | {"new": ["hello"]}, tmp_path)


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path):
    odds = Router(MANY, tmp_path).odds("a cough")
    [kept] = tmp_path.glob("router-*")
    kept.write_bytes(kept.read_bytes()[:100])
    assert Router(MANY, tmp_path).odds("a cough") == Router(MANY, kept).odds("a cough") == odds
