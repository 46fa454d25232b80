"""From a first message to plans, and the questions that follow."""

import json
from datetime import date

import pytest

from triage.savings import Saver, load_catalog, plan
from triage.savings.catalog import BUNDLED

AGENTS = {"front_desk", "eligibility", "question", "strategy", "comparator", "formatter"}
TODAY = date(2026, 12, 25)


def request_of(reply):
    return reply.state | {"progress": None}


async def test_a_consultation_passes_through_six_agents_to_three_plans(saver):
    first, *_, last = await saver.consult("3천만원 6개월 넣을 파킹통장 추천해줘")
    assert [handoff["to"] for handoff in first.handoffs] == ["eligibility", "question"]
    assert (first.state["amount"], first.state["months"], first.data) == (30_000_000, 6, None)
    assert first.question.text in first.answer
    request = Saver(amount=30_000_000, months=6, answers=last.state["answers"])
    assert last.data == plan(load_catalog(), request, TODAY).model_dump(mode="json")
    assert all(f"{each['net']:,}원" in last.answer for each in last.data["plans"])
    assert last.data["as_of"] in last.answer
    steps = [step for turn in await saver.turns() for step in turn["steps"]]
    assert {step["name"] for step in steps if step["kind"] == "agent"} == AGENTS
    assert {step["name"] for step in steps if step["kind"] == "step"} == {
        "extract_conditions",
        "find_shared_condition",
        "word_question",
        "take_answer",
        "pass_result",
    }
    assert not any(turn["flags"] for turn in await saver.turns())


@pytest.mark.parametrize("answer", ["아니요", "잘 모르겠어요"])
async def test_no_question_is_asked_twice_and_there_are_at_most_eight(saver, answer):
    asked = [reply.question.id for reply in await saver.consult("8천만원 1년", answer) if reply.question]
    assert 0 < len(set(asked)) == len(asked) <= 8


async def test_what_is_missing_is_asked_for(saver):
    assert (await saver.say("파킹통장 추천해줘")).agent == "eligibility"
    only_amount = await saver.say("3천만원")
    assert (only_amount.state["amount"], only_amount.state["months"]) == (30_000_000, None)
    assert "얼마 동안" in only_amount.answer
    assert (await saver.say("6개월")).question


async def test_a_counter_question_is_answered_and_the_open_question_resumes(saver):
    asked = (await saver.say("3천만원 1년")).question
    reply = await saver.say("예금자보호는 얼마까지 돼요?")
    assert "1억원" in reply.answer and "예금자보호법" in reply.answer
    assert (reply.question, reply.agent, reply.state["answers"]) == (asked, "question", {})
    assert [handoff["to"] for handoff in reply.handoffs] == ["front_desk", "question"]


async def test_a_text_plan_leads_with_the_recommendation_and_fits_a_phone(advised):
    lines = advised.last.answer.split("★")[1].splitlines()
    assert f"{advised.plans['starred']['net']:,}원" in lines[0]
    assert lines[4].startswith("1. 2026-12-28")
    assert len(lines) <= 28 and len("".join(lines)) < 1_100


async def test_a_plan_that_equals_another_is_not_spelt_out_again(saver):
    reply = await saver.plan(months=6, max_accounts=1)
    assert reply.answer.count(f"{reply.data['starred']['net']:,}원") == 1
    assert [each["same_as"] for each in reply.view["plans"].values()] == [None, "single", "single"]


async def test_a_new_limit_is_shown_with_what_it_costs(advised):
    reply = await advised.set(savings_banks=False)
    cost = advised.plans["starred"]["net"] - reply.data["starred"]["net"]
    assert f"앞서보다 {cost:,}원 줄었어요" in reply.view["lead"]


async def test_a_change_that_leaves_the_plan_alone_does_not_print_it_again(advised):
    reply = await advised.set(excluded_banks=["토스뱅크"])
    assert reply.data and "플랜은 그대로예요" in reply.answer and "이렇게 하세요" not in reply.answer


async def test_english_plans_name_banks_in_english(saver):
    last = (await saver.consult("I have 30 million won to park for 6 months", "Yes"))[-1]
    assert last.language == "en"
    assert f"{last.data['plans'][0]['net']:,} won" in last.answer
    assert "Savings Bank" in last.answer and "저축은행" not in last.answer


@pytest.mark.parametrize(
    ("message", "cause"),
    [("0원 6개월", "0원보다 커야"), ("9999조원 6개월", "너무 커요"), ("3천만원 100년", "너무 길어요")],
)
async def test_an_impossible_request_gets_its_cause_and_no_plans(saver, message, cause):
    reply = await saver.say(message)
    assert cause in reply.answer
    assert (reply.data, reply.question) == (None, None)
    assert (await saver.say("2천만원 6개월")).question


@pytest.mark.parametrize(
    ("question", "agent", "expected"),
    [
        ("계산 과정 보여줘", "formatter", "지방소득세"),
        ("어떤 순서로 만들어요?", "formatter", "2026-12-28"),
        ("각 통장에 얼마씩 넣어요?", "formatter", "통장별로 두는 돈"),
        ("왜 이걸 추천했어요?", "comparator", "추천은"),
        ("세 플랜 비교해 주세요", "comparator", "우대를 하나도 못 받으면"),
        ("우대 조건 하나도 못 채우면요?", "comparator", "줄어요"),
        ("1금융권만 쓰면 얼마나 손해예요?", "comparator", "줄어요"),
        ("금리는 언제 기준이에요?", "front_desk", "공시 기준"),
        ("한도제한 어떻게 풀어요?", "front_desk", "재직증명서"),
        ("저 종합과세 대상인가요?", "front_desk", "해당하지 않아요"),
        ("첫 번째 통장 조건 알려줘", "eligibility", "출처"),
        ("오늘 날씨 어때?", "front_desk", "파킹통장 상담만"),
    ],
)
async def test_a_question_reaches_its_specialist_and_changes_nothing(advised, question, agent, expected):
    before = request_of(advised.last)
    reply = await advised.say(question)
    assert (reply.agent, reply.data, request_of(reply)) == (agent, None, before)
    assert expected in reply.answer


async def test_every_suggestion_is_understood(advised):
    for suggestion in advised.last.suggestions:
        assert (await advised.say(suggestion)).unused == []
    assert len(await advised.turns()) > 3
    assert not any(turn["flags"] for turn in await advised.turns())


async def test_the_notice_is_given_once(advised):
    replies = [advised.last, await advised.set(amount=50_000_000)]
    assert ["중개하지 않으며" in reply.answer for reply in replies] == [True, False]


async def test_preferences_are_remembered_only_when_asked_and_can_be_erased(saver):
    assert (await saver.set(amount=5_000_000, savings_banks=False, max_accounts=2)).memory_id is None
    assert (await saver.say("이 설정 기억해줘")).memory_id
    later = saver.comes_back()
    state = (await later.say("파킹통장 추천해줘")).state
    assert (state["savings_banks"], state["max_accounts"], state["amount"]) == (False, 2, None)
    assert {"load_memory", "apply_memory"} <= {step["name"] for step in (await later.turns())[0]["steps"]}
    assert (await later.say("기억은 어떻게 지워요?")).memory_id
    assert (await later.say("기억 지워줘")).memory_id is None


async def test_remembering_keeps_what_was_saved_elsewhere_meanwhile(saver):
    await saver.set(max_accounts=2)
    await saver.say("이 설정 기억해줘")
    await saver.engine.memory(saver.memory_id, {"savings_banks": False})
    await saver.set(app_only=True)
    await saver.say("이 설정 기억해줘")
    remembered = (await saver.engine.memory(saver.memory_id))["values"]
    assert remembered == {"max_accounts": 2, "savings_banks": False, "app_only": True}


async def test_a_remembered_format_shapes_the_answer(saver):
    saver.memory_id = (await saver.engine.create_memory("parking", {"output_format": "json"}))["memory_id"]
    reply = await saver.plan(months=6)
    assert json.loads(reply.answer) == reply.data


async def test_a_remembered_limit_that_nothing_meets_is_left_aside(saver):
    values = {"min_rate": 15, "excluded_banks": ["없는은행"]}
    saver.memory_id = (await saver.engine.create_memory("parking", values))["memory_id"]
    reply = await saver.say("3천만원 6개월")
    assert reply.question and "없는은행" not in reply.answer


async def test_a_saver_is_told_when_the_rates_change(visit, tmp_path):
    file = tmp_path / "rates"
    file.write_bytes(BUNDLED.read_bytes())
    saver = await visit(catalog=file)
    before = (await saver.plan(months=6)).data
    used = before["plans"][0]["accounts"][0]["product_id"]
    blocks = file.read_text(encoding="utf-8").split("[[products]]")
    file.write_text("[[products]]".join(b for b in blocks if f'"{used}"' not in b), encoding="utf-8")
    reply = await saver.say("고마워요")
    assert "금리 자료가 바뀌었어요" in reply.answer
    assert reply.data["plans"][0]["net"] < before["plans"][0]["net"]
