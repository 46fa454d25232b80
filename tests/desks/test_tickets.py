import json

import pytest

from triage import InvalidInput, Say
from triage.desks.tickets import build

COUNTS = "환불 2건, 로그인 오류 5건"


@pytest.mark.parametrize(
    ("message", "date", "top"),
    [
        (COUNTS, "2026-12-25", "환불"),
        ("2026-12-01 로그인 오류 5건 기능요청 9건", "2026-12-01", "로그인 오류"),
        ("12월 3일 문의: 결제 실패 1건이랑 환불 네 건", "2026-12-03", "환불"),
        ("어제 총 11건: 배송 지연 3건, 기타 8건", "2026-12-24", "기타"),
        ("환불 0건 있었고 로그인이 1,200건", "2026-12-25", "로그인"),
        ("Dec 3: 7 login errors and 3 refunds", "2026-12-03", "refunds"),
        ("환불 0건", "2026-12-25", None),
    ],
)
async def test_counts_become_one_object_with_the_keys_in_order(start, message, date, top):
    reply = await (await start(build())).chat(message)
    assert [*json.loads(reply.answer).items()][:2] == [("date", date), ("top_issue", top)]
    assert list(reply.data) == ["date", "top_issue", "action"] and reply.memory_id is None


async def test_an_impossible_date_is_not_replaced_by_today(start):
    reply = await (await start(build())).chat("2월 30일 환불 1건")
    assert reply.data is None and "달력에 없는" in reply.answer


@pytest.mark.parametrize(
    ("message", "key", "value"),
    [
        ("우선순위를 로그인 > 기능요청으로 바꿔줘", "priority_rule", "로그인 > 기능요청"),
        ("우선순위를 로그인, 환불 순으로 해줘", "priority_rule", "로그인 > 환불"),
        ("앞으로 로그인을 최우선으로 해줘", "priority_rule", "로그인 > 결제/환불 > 기능요청"),
        ("set the priority to feature request > login", "priority_rule", "feature request > login"),
        ("output_schema를 top_issue, date로 바꿔줘", "output_schema", ["top_issue", "date"]),
        ("출력에서 date 빼줘", "output_schema", ["top_issue", "action"]),
        ("add total to the output keys", "output_schema", ["date", "top_issue", "action", "total"]),
    ],
)
async def test_preferences_change_by_message(start, message, key, value):
    engine = await start(build())
    assert (await engine.memory((await engine.chat(message)).memory_id))["values"][key] == value


async def test_preferences_hold_in_a_new_session_of_another_engine(start):
    values = {"priority_rule": "로그인 > 환불", "output_schema": "top_issue, total, owner"}
    memory_id = (await (await start(build())).create_memory("tickets", values))["memory_id"]
    engine = await start(build())
    reply = await engine.chat(COUNTS, memory_id=memory_id)
    assert reply.answer == '{"top_issue": "로그인 오류", "total": 7, "owner": null}'
    with pytest.raises(InvalidInput, match="1 to 20 keys"):
        await engine.memory(memory_id, {"output_schema": []})


async def test_a_rule_for_this_time_only_is_not_remembered(start):
    reply = await (await start(build())).chat(f"이번만 로그인 > 환불, {COUNTS}")
    assert (reply.data["top_issue"], reply.memory_id) == ("로그인 오류", None)


@pytest.mark.parametrize("written", ["로그인이 문제네요.", '{"top_issue": "로그인", "mood": 1, "date": "x"}'])
async def test_an_llm_can_break_neither_the_contract_nor_the_rule(start, provider, written):
    provider.queue = [Say(written)]
    reply = await (await start(build(), provider=provider, shortcuts=False)).chat(COUNTS)
    assert [*json.loads(reply.answer).values()][:2] == ["2026-12-25", "환불"]
    assert list(reply.data) == ["date", "top_issue", "action"]
