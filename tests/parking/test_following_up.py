import pytest


@pytest.fixture
async def hurried(saver):
    """A saver who skipped the questions, and was advised one account."""
    saver.plans = (await saver.say("3천만원 6개월 그냥 추천해줘")).data
    assert saver.plans["recommended"] == "single"
    return saver


@pytest.mark.parametrize(
    ("message", "answer"),
    [("이체 한도 풀 수 있어요", "yes"), ("I can get the limit lifted", "yes"), ("한도는 못 풀어요", "no")],
)
async def test_the_transfer_limit_can_be_spoken_of_after_the_plans(hurried, message, answer):
    reply = await hurried.say(message)
    assert reply.state["answers"] == {"limit_lift": answer}
    assert reply.data["assumptions"]["limit_lift"] == (answer == "yes")


async def test_one_more_account_is_priced_against_the_recommended_plan(hurried):
    single, split, _ = hurried.plans["plans"]
    reply = await hurried.say("통장 하나 더 만들면 얼마 늘어요")
    assert len(split["accounts"]) == 2
    assert "통장 2개까지" in reply.answer and f"{split['net'] - single['net']:,}원 늘어요" in reply.answer


async def test_a_what_if_can_be_adopted_in_the_next_message_only(hurried):
    assert (await hurried.say("1금융권만 하면 얼마 손해예요")).state["savings_banks"]
    await hurried.say("고마워요")
    assert (await hurried.say("그렇게 해줘")).state["savings_banks"]
    await hurried.say("1금융권만 하면 얼마 손해예요")
    assert not (await hurried.say("그럼 그렇게 해주세요")).state["savings_banks"]


@pytest.mark.parametrize(
    "message",
    [
        "거기 이미 7천 들어있는데요",
        "아내 명의로 4천 더 있어요",
        "중간에 800만원 빼야 할 수도 있어요",
        "5천 넘게 넣으면 금리 어떻게 돼요?",
        "나머지 2천은 어떡해요?",
        "다음 달 10일부터 넣을 수 있어요",
    ],
)
async def test_other_sums_and_dates_leave_the_request_alone(hurried, message):
    state = (await hurried.say(message)).state
    assert (state["amount"], state["months"]) == (30_000_000, 6)
    assert not (await hurried.turns())[-1]["flags"]


async def test_a_corrected_increase_replaces_the_first(hurried):
    await hurried.say("500만원 더")
    assert (await hurried.say("아 500 말고 1000 더")).state["amount"] == 40_000_000


@pytest.mark.parametrize(
    "message",
    ["OK저축은행 통장 이미 하나 있는데 짠테크 되나요", "I have an OK savings account, can I get 짠테크?"],
)
async def test_an_account_already_held_closes_a_product_for_new_customers(hurried, message):
    assert (await hurried.say(message)).state["answers"] == {"first_customer:OK저축은행": "no"}


async def test_lacking_something_answers_only_a_question_that_needs_it(saver):
    assert (await saver.say("3천만원 6개월")).question.id == "limit_lift"
    assert (await saver.say("지금 시간이 없어요")).state["answers"] == {}
    assert (await saver.say("직장이 없어요")).state["answers"] == {"limit_lift": "no"}


async def test_one_preference_can_be_forgotten(saver):
    await saver.say("저축은행 빼고 통장 2개까지. 기억해줘")
    later = saver.comes_back()
    assert (await later.say("저축은행 빼는 건 잊어줘")).state["savings_banks"]
    assert (await saver.engine.memory(saver.memory_id))["values"] == {"max_accounts": 2}


async def test_a_rate_that_ends_is_shown_with_the_rate_after_it(saver):
    reply = await saver.say("4천만원 4개월 저축은행 빼고 그냥 추천해줘")
    [account] = reply.data["plans"][0]["accounts"]
    assert (account["rate"], account["rate_after_bonus"]) == (3, 2)
    assert f"연 3%, {account['bonus_ends_on']}부터 연 2%" in reply.answer


async def test_an_account_that_takes_longer_to_empty_than_it_is_held_is_warned_of(saver):
    reply = await saver.say("1억5천 1개월 그냥 추천해줘")
    assert "2일만 맡기고" in reply.answer and "51일이 걸려요" in reply.answer


async def test_a_question_on_a_product_needs_no_note(saver):
    await saver.say("3천만원 12개월 그냥 추천해줘")
    reply = await saver.say("짠테크 50만원 넘는 금액은 금리 몇이에요")
    assert reply.answer.startswith("OK저축은행")
