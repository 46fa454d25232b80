import json
from datetime import date

import pytest

from triage.savings import Saver, load_catalog, plan
from triage.savings.catalog import BUNDLED

AGENTS = {"front_desk", "eligibility", "question", "strategy", "comparator", "formatter"}


async def test_a_consultation_passes_through_six_agents_to_three_plans(saver):
    first, *_, last = await saver.consult("3천만원 6개월 넣을 파킹통장 추천해줘")
    assert [handoff["to"] for handoff in first.handoffs] == ["eligibility", "question"]
    assert (first.state["amount"], first.state["months"], first.data) == (30_000_000, 6, None)
    assert first.question.text in first.answer
    request = Saver(amount=30_000_000, months=6, answers=last.state["answers"])
    assert last.data == plan(load_catalog(), request, date(2026, 12, 25)).model_dump(mode="json")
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


@pytest.mark.parametrize("answer", ["네", "아니요", "잘 모르겠어요"])
async def test_no_question_is_asked_twice_and_there_are_at_most_eight(saver, answer):
    asked = [reply.question.id for reply in await saver.consult("8천만원 1년", answer) if reply.question]
    assert 0 < len(set(asked)) == len(asked) <= 8


async def test_what_is_missing_is_asked_for(saver):
    assert (await saver.say("파킹통장 추천해줘")).agent == "eligibility"
    only_amount = await saver.say("3천")
    assert (only_amount.state["amount"], only_amount.state["months"]) == (30_000_000, None)
    assert "얼마 동안" in only_amount.answer
    assert (await saver.say("6")).question


async def test_a_counter_question_is_answered_and_the_open_question_resumes(saver):
    asked = (await saver.say("3천만원 1년")).question
    reply = await saver.say("예금자보호는 얼마까지 돼요?")
    assert "1억원" in reply.answer and "예금자보호법" in reply.answer
    assert (reply.question, reply.agent, reply.state["answers"]) == (asked, "question", {})
    assert [handoff["to"] for handoff in reply.handoffs] == ["front_desk", "question"]


async def test_an_answer_can_be_taken_back(saver):
    asked = (await saver.say("3천만원 1년")).question
    await saver.say("네")
    reply = await saver.say("방금 답 취소할게요")
    assert (reply.question, reply.state["answers"]) == (asked, {})


async def test_the_questions_can_be_skipped(saver):
    await saver.say("3천만원 1년")
    reply = await saver.say("그냥 추천해줘")
    assert (reply.question, reply.agent, len(reply.data["plans"])) == (None, "formatter", 3)


async def test_english_is_answered_in_english_even_after_a_button(saver):
    last = (await saver.consult("I have 30 million won to park for 6 months", "Yes"))[-1]
    assert last.language == "en"
    assert f"{last.data['plans'][0]['net']:,} won" in last.answer


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("0원 6개월", "0원보다 커야"),
        ("9999조원 6개월", "너무 커요"),
        ("3천만원 100년", "너무 길어요"),
        ("3천만원 6개월, 금리 20% 이상만", "최저 금리"),
    ],
)
async def test_an_impossible_request_gets_its_cause_and_no_plans(saver, message, cause):
    reply = await saver.say(message)
    assert cause in reply.answer
    assert (reply.data, reply.question) == (None, None)
    assert (await saver.consult("2천만원 6개월"))[-1].data


@pytest.mark.parametrize(
    ("question", "agent", "expected"),
    [
        ("계산 과정 보여줘", "formatter", "지방소득세"),
        ("어떤 순서로 만들어요?", "formatter", "2026-12-28"),
        ("우대 끝나면 돈은 어디로 옮겨요?", "formatter", "우대"),
        ("왜 이걸 추천했어요?", "comparator", "추천은"),
        ("세 플랜 비교해 주세요", "comparator", "우대를 하나도 못 받으면"),
        ("광고는 7%라던데 왜 이것밖에 안 돼요", "comparator", "최고금리는 연 7%"),
        ("우대 조건 하나도 못 채우면요?", "comparator", "줄어요"),
        ("1금융권만 쓰면 얼마나 손해예요?", "comparator", "줄어요"),
        ("통장 하나 더 만들면 얼마나 늘어요?", "comparator", "통장 4개"),
        ("금리는 언제 기준이에요?", "front_desk", "2026-11-21"),
        ("한도제한 어떻게 풀어요?", "front_desk", "재직증명서"),
        ("저 종합과세 대상인가요?", "front_desk", "해당하지 않아요"),
        ("첫 번째 통장 조건 알려줘", "eligibility", "출처"),
        ("오늘 날씨 어때?", "front_desk", "파킹통장 상담만"),
    ],
)
async def test_a_question_reaches_its_specialist_and_changes_nothing(advised, question, agent, expected):
    before = (await advised.engine.session(advised.session_id))["state"]
    reply = await advised.say(question)
    assert (reply.agent, reply.data) == (agent, None)
    assert expected in reply.answer
    assert reply.state | {"progress": None} == before | {"progress": None}


async def test_a_change_keeps_the_answers_and_gives_new_plans(advised):
    answers = (await advised.engine.session(advised.session_id))["state"]["answers"]
    last = (await advised.consult("500만원 더 넣고 저축은행은 빼줘"))[-1]
    assert last.data["amount"] == 35_000_000
    assert answers.items() <= last.state["answers"].items()
    assert not [a for each in last.data["plans"] for a in each["accounts"] if "저축은행" in a["bank"]]


async def test_a_present_ok_customer_is_told_that_a_second_account_there_is_barred(advised):
    assert "새 고객만" in (await advised.say("OK저축은행 통장 있는데 짠테크통장도 돼요?")).answer


async def test_starting_over_forgets_the_consultation(advised):
    state = (await advised.say("처음부터 다시 할래요")).state
    assert (state["amount"], state["months"], state["answers"]) == (None, None, {})


async def test_the_notice_is_given_once(saver):
    replies = await saver.consult() + await saver.consult("5천만원으로 바꿔줘")
    assert sum("중개하지 않으며" in reply.answer for reply in replies) == 1


@pytest.mark.parametrize(
    ("message", "flag"), [("상담원 바꿔줘", "human_requested"), ("뷁쉛꿻", "not_understood")]
)
async def test_what_an_operator_should_see_is_flagged(visit, message, flag):
    saver = await visit(contact="help desk, weekdays")
    reply = await saver.say(message)
    assert (await saver.turns())[-1]["flags"] == [flag]
    assert ("help desk, weekdays" in reply.answer) == (flag == "human_requested")


async def test_preferences_are_remembered_only_when_asked_and_can_be_erased(saver):
    assert (await saver.say("3천만원 1년, 저축은행 빼고 통장 2개까지")).memory_id is None
    assert (await saver.say("이 설정 기억해줘")).memory_id
    later = saver.comes_back()
    reply = await later.say("파킹통장 추천해줘")
    assert (reply.state["savings_banks"], reply.state["max_accounts"], reply.state["amount"]) == (
        False,
        2,
        None,
    )
    assert {"load_memory", "apply_memory"} <= {step["name"] for step in (await later.turns())[0]["steps"]}
    assert "저축은행 제외" in (await later.say("뭘 기억하고 있어?")).answer
    assert (await later.say("기억 지워줘")).memory_id is None


async def test_a_remembered_format_shapes_the_answer(saver):
    saver.memory_id = (await saver.engine.create_memory("parking", {"output_format": "json"}))["memory_id"]
    last = (await saver.consult())[-1]
    assert json.loads(last.answer) == last.data


async def test_a_saver_is_told_when_the_rates_change(visit, tmp_path):
    file = tmp_path / "rates"
    file.write_bytes(BUNDLED.read_bytes())
    saver = await visit(catalog=file)
    before = (await saver.consult(answer="아니요"))[-1].data
    used = before["plans"][0]["accounts"][0]["product_id"]
    blocks = file.read_text(encoding="utf-8").split("[[products]]")
    file.write_text("[[products]]".join(b for b in blocks if f'"{used}"' not in b), encoding="utf-8")
    replies = await saver.consult("첫 번째 통장 알려줘", "아니요")
    assert "금리 자료가 바뀌었어요" in replies[0].answer
    assert replies[-1].data["plans"][0]["net"] < before["plans"][0]["net"]


async def test_a_remembered_limit_that_nothing_meets_is_left_aside(saver):
    values = {"min_rate": 15, "excluded_banks": ["없는은행"]}
    saver.memory_id = (await saver.engine.create_memory("parking", values))["memory_id"]
    reply = await saver.say("3천만원 6개월")
    assert reply.question and "없는은행" not in reply.answer


async def test_remembering_keeps_what_was_saved_elsewhere_meanwhile(saver):
    await saver.say("통장 2개까지로 기억해줘")
    await saver.engine.memory(saver.memory_id, {"savings_banks": False})
    await saver.say("앱으로만 가입할래요, 이것도 기억해줘")
    remembered = (await saver.engine.memory(saver.memory_id))["values"]
    assert remembered == {"max_accounts": 2, "savings_banks": False, "app_only": True}


async def test_a_refused_minimum_rate_leaves_the_earlier_one(saver):
    await saver.say("3천만원 1년, 금리 3% 이상만")
    assert (await saver.say("금리 10% 이상만")).state["min_rate"] == 3


async def test_a_last_account_that_adds_little_is_pointed_out(saver):
    reply = await saver.say("5천만원 12개월 그냥 추천해줘")
    two = plan(load_catalog(), Saver(amount=50_000_000, months=12, max_accounts=2), date(2026, 12, 25))
    assert f"통장 2개만 써도 {two.plans[1].net:,}원" in reply.answer


async def test_a_change_that_leaves_the_plans_alone_does_not_print_them_again(advised):
    reply = await advised.say("토스뱅크는 빼줘")
    assert "그대로" in reply.answer and "이렇게 하세요" not in reply.answer
    assert all(f"{each['net']:,}원" in reply.answer for each in advised.plans["plans"])


async def test_an_age_uses_up_no_questions_that_plans_do_not_need(saver):
    answers = (await saver.say("68살이고 3천만원 1년이요")).state["answers"]
    assert answers == {"age_max:39": "no"}


@pytest.mark.parametrize("correction", ["아니 4천만원이요", "아 아니다 4천만원으로 할게요"])
async def test_a_correction_is_not_a_no(saver, correction):
    await saver.say("5천만원 1년")
    state = (await saver.say(correction)).state
    assert (state["amount"], state["answers"]) == (40_000_000, {})


@pytest.mark.parametrize(
    "question", ["왜 한 곳엔 9658만원만 넣어요?", "첫 거래가 무슨 뜻이에요? 전에 해지했는데"]
)
async def test_a_question_in_mid_interview_sets_nothing(saver, question):
    await saver.say("2천만원 3개월")
    before = (await saver.say("네")).state
    after = (await saver.say(question)).state
    assert (after["amount"], after["answers"]) == (before["amount"], before["answers"])


@pytest.mark.parametrize("choice", ["3번으로 할게요", "갈아타기로 할게요", "③ 순서 알려줘"])
async def test_a_chosen_plan_is_spelt_out(advised, choice):
    answer = (await advised.say(choice)).answer
    assert answer.startswith(f"③ 갈아타기: {advised.plans['plans'][2]['net']:,}원\n1. ")


async def test_a_brand_is_dropped_even_if_only_some_of_its_banks_are_listed(advised):
    assert (await advised.say("신한은 빼줘")).state["excluded_banks"] == ["신한저축은행"]


async def test_a_deposit_at_an_unnamed_bank_is_asked_about(saver):
    assert "어느 은행" in (await saver.say("그 저축은행에 이미 7천 있어요")).answer


async def test_using_a_product_makes_the_saver_a_customer_of_its_bank(saver):
    reply = await saver.say("사이다뱅크도 쓰고 있어요. 5천만원 6개월 넣으려고요")
    assert reply.state["answers"] == {"first_customer:교보SBI저축은행": "no"}


async def test_a_named_product_is_priced_beside_the_plans(advised):
    assert "세이프박스에 3,000만원을 넣으면" in (await advised.say("세이프박스랑 비교해줘")).answer


@pytest.mark.parametrize(
    ("message", "amount", "months"),
    [
        ("2억을 4개월 분산 예치할래요", 200_000_000, 4),
        ("빚 1억은 그대로 두고 현금 2200만원만 반년 굴릴게요", 22_000_000, 6),
        ("9천 반년... 잠만 8천이네", 80_000_000, 6),
        ("2억3쳔 5개월", 230_000_000, 5),
        ("회비 430만원인데 여덟 달 후 행사 때 써요", 4_300_000, 8),
        ("언제 뺄지는 모르고 3천2백이요", 32_000_000, None),
    ],
)
async def test_values_are_found_among_other_words(saver, message, amount, months):
    state = (await saver.say(message)).state
    assert (state["amount"], state["months"]) == (amount, months)


@pytest.mark.parametrize(
    ("message", "amount"), [("4분의 3만 맡길게요", 22_500_000), ("plan A B 비교", 30_000_000)]
)
async def test_look_alike_words_change_no_other_value(advised, message, amount):
    state = (await advised.say(message)).state
    assert (state["amount"], state["months"]) == (amount, 12)
