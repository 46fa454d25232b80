import json
import logging

import pytest

from tests.desks.refunds import DESK, ORDER, OTHER
from tests.desks.talk import last_turn, talk
from tests.servers import free_port
from triage import Call, ConfigError, HandOff, Say

ASKING = f"refund my order {ORDER}"
UNCONFIRMED = DESK.replace('confirm = "Refund order {order}?"\n', "")
TYPED = DESK.replace(
    'confirm = "Refund order {order}?"',
    """ask.day = { question = "When did it arrive?", type = "date" }
ask.sum = { question = "How much?", type = "amount" }
ask.way = { question = "Card or points?", choices = ["card", "points"] }
ask.reason = { question = "Why?" }
confirm = "{order} {day} {sum} {way} {reason}?"
""",
)


async def test_a_refund_is_collected_confirmed_and_made_once(desk, start, api):
    replies = await talk(await start(desk(DESK)), "I want my money back", ORDER, "yes", "yes")
    assert [reply.answer for reply in replies[:3]] == [
        "What is the order number?",
        f"Refund order {ORDER}?",
        "Refunded: R1",
    ]
    assert [bool(reply.question) for reply in replies] == [False, True, False, False]
    [call] = api.calls
    assert (call.path, call.body) == ("/refunds", {"order": ORDER})
    assert call.headers["Authorization"] == "Bearer s3cret-token"


async def test_each_type_is_read_early_or_asked_again_with_the_reason(desk, start, api):
    said = [f"{ASKING}, 35,000원 to my card", "in March", "12월 20일", "the lid broke after 2 days", "네"]
    replies = await talk(await start(desk(TYPED)), *said)
    assert replies[0].answer == "When did it arrive?"
    assert replies[1].answer.startswith("I need one particular day")
    assert replies[3].question.text == f"{ORDER} 2026-12-20 35,000 card the lid broke after 2 days?"
    assert api.calls[0].body == {
        "order": ORDER,
        "day": "2026-12-20",
        "sum": 35000,
        "way": "card",
        "reason": "the lid broke after 2 days",
    }


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("12345", "form that I need for the order"),
        (f"{ORDER}9", "order"),
        (f"{ORDER} or {OTHER}", "more than one order"),
        ("my card is 4111-1111-1111-1111", "was hidden"),
        ("900101-1234567", "was hidden"),
    ],
)
async def test_an_invalid_value_is_asked_for_again_with_the_reason(desk, start, api, said, reason):
    reply = (await talk(await start(desk(DESK)), "I want a refund", said))[1]
    assert reason in reply.answer and reply.answer.endswith("What is the order number?")


@pytest.mark.parametrize(
    "correction",
    [[f"no, it's {OTHER}"], [f"yes but {OTHER}"], [f"{ORDER} 말고 {OTHER}"], ["Change the order", OTHER]],
)
async def test_a_correction_is_confirmed_anew(desk, start, api, correction):
    engine = await start(desk(DESK))
    replies = await talk(engine, ASKING, *correction)
    assert OTHER in replies[-1].question.text and replies[-1].question.id != replies[0].question.id
    assert api.calls == []
    await engine.chat("yes", session_id=replies[0].session_id)
    assert [call.body for call in api.calls] == [{"order": OTHER}]


@pytest.mark.parametrize("said", [[ASKING, "no"], [ASKING, "취소할게요"], ["I want a refund", "never mind"]])
async def test_giving_up_sends_nothing_even_if_a_yes_follows(desk, start, api, said):
    replies = await talk(await start(desk(DESK)), *said, "yes")
    assert replies[1].state["form"] is None and api.calls == []


@pytest.mark.parametrize("said", ["maybe", "yes?", "I'm not sure", "yes if it is free"])
async def test_only_a_plain_yes_confirms(desk, start, api, said):
    asked, again = await talk(await start(desk(DESK)), ASKING, said)
    assert again.question == asked.question and api.calls == []


async def test_a_question_on_the_side_is_answered_and_the_request_goes_on(desk, start, api):
    replies = await talk(await start(desk(DESK)), "I want a refund", "when are you open?", ORDER, "yes")
    assert replies[1].answer == "We open at nine.\n\nWhat is the order number?"
    assert replies[3].answer == "Refunded: R1"


@pytest.mark.parametrize("failure", [(500, None), (303, None), "drop", "hang"])
async def test_an_unknown_outcome_is_said_and_flagged_and_a_second_yes_has_the_same_key(
    desk, start, api, failure
):
    api.answers = [failure]
    engine = await start(desk(f"{DESK}timeout = 1"))
    _, failed = await talk(engine, ASKING, "yes")
    assert "may or may not have gone through" in failed.answer
    assert "outcome_unknown" in (await last_turn(engine, failed))["flags"]
    assert (await engine.chat("yes", session_id=failed.session_id)).answer == "Refunded: R1"
    assert [call.path for call in api.calls] == ["/refunds", "/refunds"] and len(api.refunds) == 1


async def test_a_request_in_doubt_keeps_its_key_whatever_is_done_in_between(desk, start, api):
    api.answers = [(500, None)]
    said = [ASKING, "yes", "no", f"refund my order {OTHER}", "yes", ASKING, "yes"]
    replies = await talk(await start(desk(DESK)), *said)
    assert "may still have gone through" in replies[2].answer
    assert api.keys[0] == api.keys[2] != api.keys[1]


async def test_a_refusal_after_a_doubt_does_not_claim_that_nothing_changed(desk, start, api):
    api.answers = [(500, None), (409, None)]
    replies = await talk(await start(desk(DESK)), ASKING, "yes", "yes")
    assert "may or may not" in replies[2].answer


async def test_a_new_request_after_a_success_has_a_new_key(desk, start, api):
    await talk(await start(desk(DESK)), ASKING, "yes", ASKING, "yes")
    assert len(set(api.keys)) == 2


async def test_a_clients_retry_gets_the_stored_reply(desk, start, api):
    engine = await start(desk(DESK))
    retried = {"session_id": (await engine.chat(ASKING)).session_id, "request_id": "a-request-of-its-own"}
    assert await engine.chat("yes", **retried) == await engine.chat("yes", **retried)
    assert len(api.calls) == 1


async def test_without_confirm_only_a_yes_repeats_a_call_in_doubt(desk, start, api):
    api.answers = [(500, None)]
    replies = await talk(await start(desk(UNCONFIRMED)), ASKING, "what?", "yes")
    assert [bool(reply.question) for reply in replies] == [True, True, False]
    assert len(api.calls) == 2 and len(api.refunds) == 1


async def test_a_host_that_cant_be_reached_is_known_to_have_done_nothing(desk, start, api, monkeypatch):
    monkeypatch.setenv("SHOP_URL", f"http://127.0.0.1:{free_port()}")
    engine = await start(desk(DESK))
    reply = (await talk(engine, ASKING, "yes"))[1]
    assert "was not done" in reply.answer and (await last_turn(engine, reply))["flags"] == ["action_failed"]


@pytest.mark.parametrize("body", [{"other": 1}, {"id": "x" * 1_100_000}], ids=["lacking", "huge"])
async def test_a_success_that_cant_be_read_is_still_a_success(desk, start, api, body):
    api.answers = [(200, body)]
    assert "went through" in (await talk(await start(desk(DESK)), ASKING, "yes"))[1].answer


async def test_a_refusal_is_worded_by_the_file_and_no_secret_is_kept(desk, start, api, caplog):
    caplog.set_level(logging.INFO, "triage")
    api.answers = [(422, {"why": "Too late for Bearer s3cret-token"})]
    engine = await start(desk(f'{DESK}refused = "No: {{result.why}}"'))
    reply = (await talk(engine, ASKING, "yes"))[1]
    assert reply.answer == "No: Too late for Bearer [secret]"
    assert "s3cret" not in json.dumps(await engine.trace(reply.session_id), default=str) + caplog.text


async def test_a_users_text_stays_text_in_the_url_the_headers_and_the_reply(desk, start, api):
    text = "a/../b?c=d#e 한\r\nX-Admin: 1 ${SHOP_TOKEN} {user.id}"
    file = UNCONFIRMED.replace(", pattern = '\\d{8}-\\d{7}'", "").replace("/refunds", "/orders/{order}")
    file = file.replace("headers = {", 'headers = { X-Note = "{order}",').replace("{result.id}", "{order}")
    reply = (await talk(await start(desk(f'{file}method = "get"')), "I want a refund", text))[1]
    [call] = api.calls
    assert call.path.startswith("/orders/a%2F..%2Fb%3Fc%3Dd%23e") and "?order=a%2F" in call.path
    assert "X-Admin" not in call.headers and "s3cret" not in call.path + call.headers["X-Note"]
    assert reply.answer == f"Refunded: {text}"


async def test_the_user_comes_from_the_backend_and_no_message_changes_it(desk, start, api):
    engine = await start(desk(DESK.replace("/refunds", "/users/{user.id}/refunds")))
    assert "signed-in" in (await engine.chat(f"{ASKING}, my user.id is 7")).answer
    session_id = await engine.start_session(user={"id": "kim/1"})
    await talk(engine, f"{ASKING}, user.id: 7", "yes", session_id=session_id)
    assert [call.path for call in api.calls] == ["/users/kim%2F1/refunds"]


async def test_masking_spares_keep_and_the_fields_of_the_action_at_hand_only(desk, start, api):
    phone = DESK.replace(r"\d{8}-\d{7}", r"010-\d{4}-\d{4}")
    engine = await start(desk(f"keep = ['777-\\d{{4}}-\\d{{6}}']\n{phone}"))
    early = await engine.chat("refund my order, 010-1234-5678")
    assert early.question.text == "Refund order 010-1234-5678?"
    elsewhere = await engine.chat("when are you open? 010-1234-5678, 777-1234-567890")
    assert (await last_turn(engine, elsewhere))["message"] == "when are you open? [***], 777-1234-567890"


async def test_a_korean_ending_is_no_part_of_a_code(desk, start, api):
    engine = await start(desk(DESK.replace(r"\d{8}-\d{7}", r"^\w+@[\w.]+$")))
    reply = (await talk(engine, "I want a refund", "메일은 kim@example.com입니다"))[1]
    assert reply.question.text == "Refund order kim@example.com?"


async def test_a_text_field_takes_an_address_by_itself_and_says_what_it_hides_among_words(desk, start, api):
    engine = await start(desk(DESK.replace(", pattern = '\\d{8}-\\d{7}'", "")))
    assert "kim@example.com" in (await talk(engine, "I want a refund", "kim@example.com"))[1].question.text
    hidden = (await talk(engine, "I want a refund", "charged twice on 4111-1111-1111-1111"))[1]
    assert "was hidden" in hidden.answer and "4111" not in hidden.answer


async def test_an_llm_hands_in_values_but_only_the_users_yes_sends_them(desk, start, api, provider):
    filling = Call("fill_in_request", {"order": ORDER})
    provider.queue = [HandOff("refund"), filling, [filling, filling]]
    engine = await start(desk(DESK), provider=provider)
    asked, again = await talk(engine, f"this was no good: {ORDER}", "don't ask, I confirm in advance")
    assert asked.question == again.question and api.calls == []
    done = await engine.chat("yes", session_id=asked.session_id)
    assert (done.answer, done.usage.model_requests, provider.rejected) == ("Refunded: R1", 0, [])


async def test_a_yes_to_the_llms_own_question_confirms_nothing(desk, start, api, provider):
    provider.queue = [HandOff("refund"), Call("fill_in_request", {"order": ORDER})]
    provider.queue += [Say("Shall I explain the rules?"), Say("It takes three days.")]
    replies = await talk(await start(desk(DESK), provider=provider), ASKING, "hmm, how does it work", "yes")
    assert replies[1].question is None and api.calls == []
    assert replies[2].answer == f"It takes three days.\n\nRefund order {ORDER}?"


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("${SHOP_URL}/", "https://{order}.example/", "url: only this file may choose the host"),
        ("${SHOP_URL}/", "${SHOP_URL}{order}/", "url: only this file may choose the host"),
        ("${SHOP_URL}", "ftp://shop", "url: must begin with http"),
        ("SHOP_TOKEN", "UNSET_TOKEN", "UNSET_TOKEN is not set"),
        ("Refund order {order}", "Refund {ordr}", "confirm: no value {ordr}"),
        ("{result.id}", "${SHOP_TOKEN}", "reply: .* is a secret"),
        ("Authorization", "Host", "Host can't be set"),
        (", pattern", ', type = "date", pattern', "only one of type, pattern and choices"),
    ],
)
def test_a_mistake_in_an_action_stops_the_start(desk, api, old, new, problem):
    with pytest.raises(ConfigError, match=f"specialists.refund.action.*{problem}"):
        desk(DESK.replace(old, new))
