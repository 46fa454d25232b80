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
        ("로그인 오류 5건 (어제보다 2건 증가), 기능요청 1건", "2026-12-25", "로그인 오류"),
        ("12.24 환불 2건", "2026-12-24", "환불"),
        ("26.12.23 환불 2건", "2026-12-23", "환불"),
        ("20261222 환불 2건", "2026-12-22", "환불"),
        ("28일 환불 2건", "2026-11-28", "환불"),
        ("24 December 2026: 2 refunds, 5 login errors", "2026-12-24", "refunds"),
        ("오늘 들어온 문의는 환불 2건, 로그인 오류 5건이야. 정리해줘", "2026-12-25", "환불"),
        ("환불2 로그인5", "2026-12-25", "환불"),
        ("환불 열두 건, 로그인 오류 다섯 건", "2026-12-25", "환불"),
        # Weekdays. Today is a Friday.
        ("지난주 금요일 환불 1건", "2026-12-18", "환불"),
        ("지난 주 월요일에는 환불 1건", "2026-12-14", "환불"),
        ("지난 월요일 환불 1건", "2026-12-21", "환불"),
        ("지지난주 화요일 환불 1건", "2026-12-08", "환불"),
        ("이번주 수요일: 환불 1건", "2026-12-23", "환불"),
        ("월요일 환불 1건", "2026-12-21", "환불"),
        ("금요일 환불 1건", "2026-12-25", "환불"),
        ("토요일 자동결제 1건", "2026-12-19", "자동결제"),
        ("어제 목요일 환불 1건", "2026-12-24", "환불"),
        ("12월 3일 목요일 환불 1건", "2026-12-03", "환불"),
        ("환불 2건 (월요일보다 1건 증가)", "2026-12-25", "환불"),
        ("월요일보다 늘었어. 환불 2건", "2026-12-25", "환불"),
        ("last Friday refunds 2", "2026-12-18", "refunds"),
        ("2 refunds on Monday", "2026-12-21", "refunds"),
        ("Tuesday last week: 2 refunds", "2026-12-15", "refunds"),
        ("Thu, Dec 3: 2 refunds", "2026-12-03", "refunds"),
        ("2 Black Friday refunds", "2026-12-25", "Black Friday refunds"),
        ("2 monitor faults", "2026-12-25", "monitor faults"),
        ("2 SAT errors", "2026-12-25", "SAT errors"),
        # Words of a request, inside counts
        ("2 refunds, 1 transaction failure, 3 API key issues", "2026-12-25", "refunds"),
        ("출력 오류 3건, PDF 2건, API 1건", "2026-12-25", "출력 오류"),
        ("설정 > 계정 메뉴 오류 3건, 환불 2건", "2026-12-25", "환불"),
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
        ("우선순위가 로그인 > 환불 > 기능요청이야", "priority_rule", "로그인 > 환불 > 기능요청"),
        ("우선순위 1순위 로그인, 2순위 환불, 3순위 배송", "priority_rule", "로그인 > 환불 > 배송"),
        ("우선순위는 1. 로그인 2. 환불 3. 배송", "priority_rule", "로그인 > 환불 > 배송"),
        ("로그인을 환불보다 먼저 봐줘", "priority_rule", "로그인 > 결제/환불 > 기능요청"),
        ("Can you set the priority to login > refund?", "priority_rule", "login > refund"),
        ("규칙은 배송 > 환불, 출력은 date, total로 해줘", "output_schema", ["date", "total"]),
        ("prioritize login over refunds", "priority_rule", "login > refunds"),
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


@pytest.mark.parametrize(
    "message", ["비밀번호 잊어버림 3건, 환불 2건", "규칙 잊어버리지 마", "우선순위가 환불 > 로그인 맞아?"]
)
async def test_only_a_request_changes_what_is_remembered(start, message):
    engine = await start(build())
    before = await engine.create_memory("tickets", {"priority_rule": "로그인 > 환불"})
    await engine.chat(message, memory_id=before["memory_id"])
    assert await engine.memory(before["memory_id"]) == before


async def test_a_json_schema_names_its_properties(start):
    engine, schema = await start(build()), {"type": "object", "properties": {"total": {}, "date": {}}}
    memory_id = (await engine.create_memory("tickets", {"output_schema": schema}))["memory_id"]
    assert (await engine.chat(COUNTS, memory_id=memory_id)).data == {"total": 7, "date": "2026-12-25"}


async def test_a_rule_for_this_time_only_is_not_remembered(start):
    reply = await (await start(build())).chat(f"이번만 로그인 > 환불, {COUNTS}")
    assert (reply.data["top_issue"], reply.memory_id) == ("로그인 오류", None)


@pytest.mark.parametrize(
    "written",
    [
        "로그인이 문제네요.",
        '{"top_issue": "로그인", "mood": 1, "date": "x"}',
        r'{"action": "\ud800"}',
        '{"action": 1e999}',
    ],
)
async def test_an_llm_can_break_neither_the_contract_nor_the_rule(start, provider, written):
    provider.queue = [Say(written)]
    reply = await (await start(build(), provider=provider, shortcuts=False)).chat(COUNTS)
    assert [*json.loads(reply.answer).values()][:2] == ["2026-12-25", "환불"]
    assert list(reply.data) == ["date", "top_issue", "action"]
