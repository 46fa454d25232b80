"""What savers mention of their lives, and which of it bears on the plans."""

import pytest

PLANS = "3천만원 6개월 그냥 추천해줘"
KAKAO, TOSS = "카카오뱅크", "토스뱅크"


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["대출 이자가 4.5%인데 갚는 게 나아요?"], {"current_rate": 0.1}),
        (["my mortgage is at 4% now"], {"current_rate": 0.1}),
        (["친구는 4% 받는데 저는 2% 받아요"], {"current_rate": 2}),
        (["지금은 세이프박스에 넣어뒀어요"], {"current_rate": 1.6}),
        (["두 달 뒤에 천만원 빼면 어떻게 돼?"], {}),
        (["what if I take out 10 million after 2 months?"], {}),
        (["다올에 2천만 넣고 나머지는 토스에 넣으면?"], {}),
        (["어제 토스 적금 만들었어요"], {"last_opened_on": None}),
        (["어제 토스 통장 만들었어요", "최근에 만든 계좌 없어요"], {"last_opened_on": None}),
        (["광주은행 처음이라고 한 적 없는데요"], {"answers": {"first_customer:광주은행": "unsure"}}),
        (["광주은행 처음 아니에요"], {"answers": {"first_customer:광주은행": "no"}}),
        (["첫번째 은행 빼줘"], {"excluded_banks": ["다올저축은행"]}),
        (["적금 하나 더 깨서 총 5300만원 됐어요"], {"amount": 53_000_000, "max_accounts": 3}),
        (["only Kakao and Toss please"], {"only_banks": [KAKAO, TOSS]}),
        (["토스 빼줘", "토스만 쓸래"], {"only_banks": [TOSS], "excluded_banks": []}),
        (["토스만 쓸래", "카뱅도"], {"only_banks": [TOSS, KAKAO]}),
        (["토스만 쓸래", "다 풀어줘"], {"only_banks": []}),
        (["토스만 빼줘"], {"only_banks": [], "excluded_banks": [TOSS]}),
        (["토스에만 넣으면 얼마야?"], {"only_banks": []}),
        (["저는 국민은행만 써요"], {"only_banks": []}),
    ],
)
async def test_a_remark_leaves_the_right_state(saver, messages, expected):
    for message in [PLANS, *messages]:
        state = (await saver.say(message)).state
    expected = {"amount": 30_000_000, "months": 6} | expected
    assert {key: state[key] for key in expected} == expected


async def test_plans_keep_to_the_chosen_banks(saver):
    await saver.say(PLANS)
    plans = (await saver.say("카카오랑 토스만 쓸래")).data["plans"]
    banks = {account["bank"] for plan in plans for account in plan["accounts"]}
    assert banks
    assert banks <= {KAKAO, TOSS}


async def test_a_plan_ends_before_the_day_that_the_money_is_needed(saver):
    assert "내려 잡았어요" in (await saver.say("2월 15일에 잔금 치러야 하는 8천만원이 있어요")).answer
    assert (await saver.say("그냥 추천해줘")).data["ends_on"] <= "2027-02-15"


@pytest.mark.parametrize(
    ("message", "answers"),
    [
        ("월급은 국민은행으로 받는데 못 바꿔요", []),
        ("2번으로 할게요", []),
        ("국민은행만 쓰는데 거긴 처음이에요", ["yes"]),
    ],
)
async def test_only_an_answer_settles_being_a_new_customer(saver, message, answers):
    assert (await saver.say("5천만원 6개월")).question.id.startswith("first_customer")
    assert list((await saver.say(message)).state["answers"].values()) == answers


async def test_an_account_for_new_customers_is_not_called_free_of_conditions(saver):
    answer = (await saver.say("1억 2천 4개월 저축은행 빼고 그냥 추천해줘")).answer
    assert "첫 거래" in answer
    assert "조건도 없어요" not in answer


async def test_a_farewell_is_no_question_on_the_daily_limit(saver):
    await saver.say(PLANS)
    assert "한도" not in (await saver.say("수고하셨어요 좋은 하루 보내세요")).answer
