"""Messages that correct, undo or lean on the one before."""

import pytest

PLANS = "3천만원 6개월 그냥 추천해줘"
DAOL = "다올저축은행"


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["케이뱅크에 2.2%로 넣어놨어요", "아니 2.3"], {"current_rate": 2.3, "excluded_banks": []}),
        (["I already get 2.5% at Toss", "actually 2.1"], {"current_rate": 2.1, "excluded_banks": []}),
        (["지금 금리 50%야", "2%"], {"current_rate": 2}),
        (["다올에 5천 있어요", "아 5천 아니고 2천이요"], {"existing": {DAOL: 20_000_000}}),
        (["다올에 5천 있어요", "거기 2천 더 있어요"], {"existing": {DAOL: 70_000_000}}),
        (["다올에 5천 있어요", "다올 예금 없어요"], {"existing": {}, "excluded_banks": []}),
        (["어제 계좌 만들었어요", "아 지난달이었어요"], {"last_opened_on": "2026-11-30"}),
        (["다올 빼줘", "HB도"], {"excluded_banks": [DAOL, "HB저축은행"]}),
        (["다올 빼줘", "토스 빼줘", "다시 넣어줘"], {"excluded_banks": [DAOL]}),
        (["다올 빼줘", "토스 빼줘", "제외한 은행 다 풀어줘"], {"excluded_banks": []}),
        (["그거 빼줘", "다시 넣어줘"], {"excluded_products": []}),
        (["no savings banks", "ok include them again"], {"savings_banks": True}),
        (["one account only", "two is fine"], {"max_accounts": 2}),
        (["개수 상관없어요", "5개"], {"max_accounts": 5}),
        (["반만 넣으면요?", "왜요?", "아니 원래대로"], {}),
        (["다올 빼줘", "방금 거 취소"], {"excluded_banks": []}),
        (["토스로만 해줘", "다올이요"], {"excluded_banks": []}),
        (["그중에 1천은 2월에 먼저 써야 돼요"], {"months": 6}),
        (["다올 통장 오늘 만들었어요"], {"last_opened_on": None}),
    ],
)
async def test_a_follow_up_leaves_the_right_state(saver, messages, expected):
    for message in [PLANS, *messages]:
        state = (await saver.say(message)).state
    assert {key: state[key] for key in [*expected, "amount"]} == expected | {"amount": 30_000_000}


async def test_the_last_answer_can_be_turned_around(saver):
    first = (await saver.say("7천만원 9개월")).question.id
    await saver.say("네")
    assert (await saver.say("아니 아니요라고 하려던 거예요")).state["answers"] == {first: "no"}


async def test_taking_back_an_answer_keeps_a_later_change(saver):
    for message in ("7천만원 9개월", "네", "토스 빼줘"):
        await saver.say(message)
    state = (await saver.say("아까 답 취소할게요")).state
    assert (state["answers"], state["excluded_banks"]) == ({}, ["토스뱅크"])


@pytest.mark.parametrize(
    "aside",
    ["어제 토스 통장 만들었어요", "토스에만 넣으면요?", "월급은 국민은행으로 받아요", "저 신한은행 써요"],
)
async def test_news_of_another_bank_answers_no_question(saver, aside):
    await saver.say("3천만원 6개월")
    reply = await saver.say(aside)
    assert reply.state["answers"] == {}
    assert reply.question
    assert "first_customer" not in reply.answer


async def test_the_chosen_plan_is_the_one_whose_steps_are_given(saver):
    await saver.say(PLANS)
    await saver.say("2번으로 할게요")
    assert (await saver.say("순서 알려줘")).answer.startswith("②")


async def test_a_new_limit_is_shown_with_what_it_costs(saver):
    before = (await saver.say(PLANS)).data["plans"][-1]["net"]
    reply = await saver.say("저축은행 빼줘")
    assert f"앞서보다 {before - reply.data['plans'][-1]['net']:,}원 줄었어요" in reply.answer


async def test_money_left_in_the_present_account_is_not_called_protected(saver):
    await saver.say("5억 1년 그냥 추천해줘")
    assert "보호받지 못해요" in (await saver.say("전부 예금자보호 돼요?")).answer


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("한 번에 뺄 수 있어요?", "하루 100만원"),
        ("세전으로는요?", "합계: 세전"),
        ("내 조건 정리해줘", "금액 3,000만원, 기간 6개월"),
        ("토스랑 비교해줘", "토스뱅크 통장에 3,000만원"),
        ("what if I skip marketing consent?", "marketing consent: no"),
        ("다올 망하면 내 돈은?", "1억원까지 보호"),
        ("잔금날 한번에 뺄 수 있어요?", "하루 100만원"),
        ("돈은 1월 10일에 들어와요", "가장 가까운 영업일"),
        ("하루 이자는 얼마야", "하루 평균"),
        ("왜 전북은행은 아니야?", "다른 통장의 이자가 더 많아서"),
        ("옮기면 얼마 더 받아요?", "가정한 값"),
        ("대출부터 갚는 게 나아요?", "중도상환수수료"),
        ("Hi통장 가입 대상이 어떻게 되나요", "SC제일Hi통장"),
    ],
)
async def test_a_question_after_the_plans_gets_its_own_answer(saver, question, words):
    await saver.say(PLANS)
    assert words in (await saver.say(question)).answer
