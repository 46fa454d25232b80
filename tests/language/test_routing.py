import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.language.routing import Route, Router

ROUTER = Router(
    {
        "cold": Route(["I have a fever", "a bad cough", "my head hurts", "열이 나요", "기침이 심해요"]),
        "bones": Route(
            ["my knee is swollen", "back pain", "I twisted my ankle", "무릎이 아파요", "허리가 쑤셔요"]
        ),
        "boiler": Route(
            ["there is no hot water", "the boiler leaks", "온수가 없어요", "보일러가 고장났어요"]
        ),
        "danger": Route(
            ["I can't breathe", "chest pain", "숨이 안 쉬어져요", "피가 안 멈춰요"],
            [re.compile("no pulse|의식이 없")],
            urgent=True,
        ),
    }
)


@pytest.mark.parametrize(
    ("message", "route"),
    [
        ("I've been coughing all night", "cold"),
        ("무릎이 아픈데요", "bones"),
        ("기침이심해서요", "cold"),
        ("what is the capital of Peru", None),
        ("내일 날씨 알려줘", None),
    ],
)
def test_a_few_examples_route_new_wordings_and_leave_the_rest(message, route):
    assert ROUTER.route(message) == route


@pytest.mark.parametrize(
    ("message", "route"),
    [
        ("no chest pain, just a cough", "cold"),
        ("I don't have a fever", None),
        ("my knee is fine now but I have a fever", "cold"),
        ("열은 없고 무릎이 아파요", "bones"),
        ("무릎은 다 나았고 기침이 나요", "cold"),
        ("허리는 안 아파요", None),
    ],
)
def test_what_is_denied_does_not_route(message, route):
    assert ROUTER.route(message) == route


@pytest.mark.parametrize(
    ("message", "route"),
    [
        ("help, can't breathe", "danger"),
        ("열은 없는데 숨이 안 쉬어져요", "danger"),
        ("코에서 피가 안 멈춰요", "danger"),
        ("he has no pulse", "danger"),
        ("동생이 의식이 없어요", "danger"),
        ("we have no hot water", "boiler"),
        ("아침부터 온수가 없어요", "boiler"),
    ],
)
def test_a_negation_that_is_the_complaint_routes(message, route):
    assert ROUTER.route(message) == route


def test_urgent_wins_over_a_better_fit_and_inside_a_long_message():
    assert ROUTER.route("my knee is swollen, I twisted my ankle, back pain, and I can't breathe") == "danger"


def test_a_follow_up_names_no_route_and_a_new_subject_does():
    assert ROUTER.route("it still hurts", current="bones") is None
    assert ROUTER.route("아직 많이 아파요", current="cold") is None
    assert ROUTER.route("I still have a fever and now my knee is swollen", current="cold") == "bones"


def test_an_added_complaint_stays_urgent_until_something_is_taken_back():
    assert ROUTER.route("my knee is swollen too", current="danger") is None
    assert ROUTER.route("no chest pain now, but my knee is swollen too", current="danger") == "bones"


@given(st.text())
def test_any_text_gets_a_known_route_or_none(text):
    assert ROUTER.route(text) in {"cold", "bones", "boiler", "danger", None}
    assert Router({"empty": Route([])}).route(text) is None
