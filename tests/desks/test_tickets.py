import json

import pytest

from triage import Call, HandOff, InvalidInput, Say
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
        ("1. 기타 3건 들어왔고\n2. 배송 4건 (결제 후 1건)", "2026-12-25", "배송"),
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
        (
            "안녕하세요. priority_rule: 배송 지연 > 결제/환불. 기억해줘",
            "priority_rule",
            "배송 지연 > 결제/환불",
        ),
        ("로그인 → 비밀번호 초기화 순으로 기억해 주세요", "priority_rule", "로그인 > 비밀번호 초기화"),
        ("From now on, put shipping first", "priority_rule", "shipping > 결제/환불 > 로그인 > 기능요청"),
        ('output_schema: {"date": "", "담당자": ""}', "output_schema", ["date", "담당자"]),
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
    "message",
    [
        "비밀번호 잊어버림 3건, 환불 2건",
        "규칙 잊어버리지 마",
        "우선순위가 환불 > 로그인 맞아?",
        "우선순위가 환불 > 로그인이었나",
        "결제보다 로그인이 더 중요해. 기억해줘",
        "배송 오류를 최우선으로 하지 마",
        "우선순위를 환불 > 로그인으로 하지마",
        "우선순위를 로그인 > 환불에서 환불 > 로그인으로 바꿔줘",
        "우선순위는 환불 > 로그인. 아니다, 그냥 둬",
        "Don't set the priority to refund > login",
        "비밀번호 초기화 문의가 많았어요. 결제 2건, 로그인 1건",
        "설정 > 알림 오류, 결제 2건, 로그인 1건",
        "reset password emails are late",
        "output is wrong",
        "출력에서 date, top_issue, action 빼줘",
    ],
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


async def flags(engine, reply):
    return (await engine.trace(reply.session_id))["turns"][-1]["flags"]


async def test_a_rule_is_said_back_and_covers_other_words_for_its_topics(start):
    engine, rule = await start(build()), "로그인 문제 > 결제 문제 > 기능 요청"
    first = await engine.chat(f"우선순위를 {rule}으로 바꿔줘")
    reply = await engine.chat("기능 요청 9건, 결제 실패 2건, 로그인 오류 1건", session_id=first.session_id)
    assert rule in first.answer and reply.facts == [f"우선순위: {rule}"]
    assert reply.data["top_issue"] == "로그인 오류"


async def test_a_rule_that_names_two_kinds_of_one_topic_tells_them_apart(start):
    reply = await (await start(build())).chat("이번만 결제 오류 > 결제 문의, 결제 문의 9건, 결제 오류 1건")
    assert reply.data["top_issue"] == "결제 오류"


@pytest.mark.parametrize("message", ["결제보다 로그인이 더 중요해", "logins are more important than refunds"])
async def test_an_unsure_rule_is_quoted_flagged_and_offered_in_sure_words(start, message):
    engine = await start(build())
    reply = await engine.chat(message)
    assert (reply.memory_id, reply.unused) == (None, [message]) and message in reply.answer
    assert await flags(engine, reply) == ["not_understood"]
    chosen = await engine.chat(reply.suggestions[0], session_id=reply.session_id)
    assert (await engine.memory(chosen.memory_id))["values"][
        "priority_rule"
    ] == "로그인 > 결제/환불 > 기능요청"


@pytest.mark.parametrize("message", ["설정 초기화해줘", "기억한 설정을 지워줘", "Forget my preferences"])
async def test_a_plain_request_erases_the_memory(start, message):
    engine = await start(build())
    memory_id = (await engine.create_memory("tickets", {"priority_rule": "로그인 > 환불"}))["memory_id"]
    reply = await engine.chat(message, memory_id=memory_id)
    assert reply.memory_id is None and "결제/환불 > 로그인" in reply.answer


@pytest.mark.parametrize(
    "message",
    [
        "어제 결제 실패 3건, 오늘 결제 실패 5건",
        "12/24: 결제 3건\n12/25: 결제 5건",
        "3 refunds yesterday, 5 refunds today",
    ],
)
async def test_two_days_are_offered_one_at_a_time(start, message):
    engine = await start(build())
    memory_id = (await engine.create_memory("tickets", {"output_schema": ["date", "total"]}))["memory_id"]
    reply = await engine.chat(message, memory_id=memory_id)
    assert reply.data is None
    digests = [(await engine.chat(each, session_id=reply.session_id)).data for each in reply.suggestions]
    assert digests == [{"date": "2026-12-24", "total": 3}, {"date": "2026-12-25", "total": 5}]


@pytest.mark.parametrize(
    "message",
    [
        "결제 3건, 어제 결제 5건",
        "어제랑 오늘 환불 5건",
        "지난주 환불 5건",
        "환불 3건 아니고 5건",
        "환불 3~4건, 로그인 2건",
        "환불은 없고 로그인 3건",
        "환불 3건. 어제는 바빴어요",
        "환불 1만 건, 로그인 2건",
        "날씨 어때?",
    ],
)
async def test_counts_in_doubt_make_no_digest_and_are_flagged(start, message):
    engine = await start(build())
    reply = await engine.chat(message)
    assert (reply.data, await flags(engine, reply)) == (None, ["not_understood"])


@pytest.mark.parametrize("remark", ["설정 > 알림 오류", "비밀번호 초기화 문의가 많았어요", "총 9건"])
async def test_a_digest_names_what_it_left_out(start, remark):
    reply = await (await start(build())).chat(f"{remark}, {COUNTS}")
    assert (json.loads(reply.answer)["top_issue"], reply.unused) == ("환불", [remark])


@pytest.mark.parametrize(
    "follow_up", ["환불 2건이면 몇 퍼센트야?", "그리고 배송 3건", "환불은 2건", "고마워"]
)
async def test_code_takes_closed_forms_and_the_llm_has_the_last_word_on_the_rest(start, provider, follow_up):
    engine = await start(build(), provider=provider)
    first = await engine.chat(f"우선순위를 로그인 > 환불로 바꿔줘. {COUNTS}")
    assert (first.data["top_issue"], provider.requests) == ("로그인 오류", [])
    provider.queue = [Say("환불은 7건 중 2건입니다.")]
    reply = await engine.chat(follow_up, session_id=first.session_id)
    assert (reply.answer, reply.data, reply.unused) == ("환불은 7건 중 2건입니다.", None, [])


async def test_a_rule_that_an_llm_stores_is_said_back(start, provider):
    provider.queue = [Call("remember", {"priority_rule": "로그인 > 결제", "output_schema": None}), Say("네.")]
    reply = await (await start(build(), provider=provider)).chat("결제보다 로그인이 더 중요해. 기억해줘")
    assert reply.answer.startswith("네.") and "우선순위: 로그인 > 결제\n" in reply.answer


async def test_an_llm_cannot_add_two_days_up(start, provider):
    both = Call("make_digest", {"counts": [{"issue": "결제", "count": 8}], "date": "2026-12-24"})
    provider.queue = [HandOff("digest"), both, Say("어느 날을 요약할까요?")]
    reply = await (await start(build(), provider=provider)).chat("어제 결제 3건, 오늘 결제 5건")
    assert (reply.answer, reply.data) == ("어느 날을 요약할까요?", None)
