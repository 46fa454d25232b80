from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.desks.parking.reader import Ask, Context, read
from triage.savings import load_catalog

CATALOG, TODAY = load_catalog(), date(2026, 12, 25)
KNOWN = {"amount": 30_000_000, "months": 12}
FIRST = Context(TODAY, CATALOG)
PLANS = Context(TODAY, CATALOG, KNOWN, plans_shown=True)
QUESTION = Context(TODAY, CATALOG, KNOWN, question="limit_lift")


def flow(month, day, amount, monthly=False):
    return {"on": date(2027, month, day), "amount": amount, "monthly": monthly}


def unused(reading):
    return {each.quote: each.why for each in reading.unused}


@pytest.mark.parametrize(
    ("message", "changes"),
    [
        ("500만원 45일", {"amount": 5_000_000, "ends_on": date(2027, 2, 8)}),
        (
            "다음달 20일에 적금 만기로 4천만원 들어오는데 6월말까지 파킹해두려고요",
            {"amount": 40_000_000, "starts_on": date(2027, 1, 20), "ends_on": date(2027, 6, 30)},
        ),
        (
            "8천만원 있는데 2월 10일에 중도금 3천 나가고 나머지는 8월까지 안 써요",
            {"amount": 80_000_000, "months": 8, "flows": [flow(2, 10, -30_000_000)]},
        ),
        (
            "8천만원 1년 두면서 부모님 용돈 40만원씩 매월 8일에 뺄거예요 2월부터요",
            {"amount": 80_000_000, "months": 12, "flows": [flow(2, 8, -400_000, monthly=True)]},
        ),
        (
            "비상금 천만원 언제 쓸지 몰라서 그냥 넣어둘 파킹통장 추천 좀요",
            {"amount": 10_000_000, "months": 12, "on_call": 10_000_000},
        ),
    ],
)
def test_a_first_message_gives_the_whole_request(message, changes):
    reading = read(message, FIRST)
    assert (reading.changes, reading.unused) == (changes, ())


@pytest.mark.parametrize(
    ("message", "changes"),
    [
        ("계산은 저축은행 빼고 해줘", {"savings_banks": False}),
        ("저축은행은 빼고 싶지 않아요", {}),
        ("통장 3개 미만으로", {"max_accounts": 2}),
        ("3분의 1만 넣을게요", {"amount": 10_000_000}),
        ("3천 말고 2천5백", {"amount": 25_000_000}),
        ("HB저축은행은 예전에 써본 적 있어요", {"answers": {"first_customer:HB저축은행": "no"}}),
        ("지난주에 통장 하나 만들었어요", {"last_opened_on": date(2026, 12, 20)}),
        ("Toss", {}),
    ],
)
def test_a_later_message_changes_only_what_it_says(message, changes):
    assert read(message, PLANS).changes == changes


def test_held_accounts_add_up_to_the_amount():
    changes = read("지금 토스뱅크에 2천, 카뱅 세이프박스에 1천, OK짠테크에 50만원 있어요", FIRST).changes
    held = {each["product_id"]: each["amount"] for each in changes["held"]}
    assert held == {"toss-account": 20_000_000, "kakao-safe-box": 10_000_000, "ok-jjantech-2": 500_000}
    assert changes["amount"] == 30_500_000


def test_money_needed_in_a_month_is_there_on_its_first_day_and_that_is_said():
    reading = read("3월에 중도금 천만원 나가요", PLANS)
    assert (reading.changes, reading.rough) == ({"flows": [flow(3, 1, -10_000_000)]}, ("3월",))


@pytest.mark.parametrize(
    ("message", "quote", "why"),
    [
        ("연봉 5200인데 모은 돈 2천만원 1년", "5200", "aside"),
        ("2천만원 1년, 마통도 쓰고 있어요", "마통", "loan"),
        ("2천만원 1년이고 와이프도 따로 5천 있어요", "와이프", "spouse"),
        ("20 million won for a year, and also $8,000", "$8,000", "currency"),
        ("저축은행에는 천만원까지만 넣고 싶어요", "천만원", "unsupported"),
        ("매주 10만원씩 넣을게요", "10만원", "unsupported"),
        ("중간에 500만원 빼야 해요", "500만원", "incomplete"),
        ("2천만원 2월 30일까지", "2월 30일", "unsure"),
        ("모니모 KB 매일이자통장 아직 4% 주나요?", "모니모 KB 매일이자통장", "unlisted"),
    ],
)
def test_what_is_not_used_is_quoted_back(message, quote, why):
    assert unused(read(message, FIRST))[quote] == why


def test_a_value_that_could_be_two_is_offered_both_ways():
    reading = read("2천만원 서너 달", FIRST)
    assert reading.changes == {"amount": 20_000_000}
    assert [each.changes["months"] for each in reading.alternatives] == [3, 4]


@pytest.mark.parametrize(
    "message",
    [
        "돈은 그날 바로 찾아야 돼요",
        "급할 때 천만원 바로 뺄 수 있어야 돼요",
        "잔금일에 꼭 빼야 돼요",
        "급여이체는 돼요",
    ],
)
def test_a_need_or_another_condition_answers_no_question(message):
    assert read(message, QUESTION).answer is None


def test_an_answer_may_come_with_a_change():
    reading = read("네 근데 금액은 5천만원이에요", QUESTION)
    assert (reading.answer, reading.changes) == ("yes", {"amount": 50_000_000})


@pytest.mark.parametrize("message", ["좋아요 시작할게요", "기억은 어떻게 지워요?", "초기화하지 마세요"])
def test_nothing_is_erased_unless_that_is_plainly_asked(message):
    ask = read(message, PLANS).ask
    assert ask is None or ask.intent not in ("restart", "forget")


@pytest.mark.parametrize(
    ("message", "ask"),
    [
        ("파킹통장 금리 순위 top5만 알려줘", Ask("ranking", count=5)),
        ("매일 이자 주는 파킹통장 추천해줘", Ask("ranking", daily_payout=True)),
        (
            "토스뱅크 통장이랑 플러스박스 중에 뭐가 나아요?",
            Ask("side_by_side", products=("toss-account", "kbank-plus-box")),
        ),
        ("2천만원 연 3%면 하루 이자 얼마예요?", Ask("interest", amount=20_000_000, days=1, rate=Decimal(3))),
        ("정기예금 3.8%짜리랑 비교하면 얼마 차이예요?", Ask("against", rate=Decimal("3.8"), rival="deposit")),
        ("금리 0.5%p 떨어지면 이자 얼마나 줄어요?", Ask("rate_change", points=Decimal("-0.5"))),
        ("CMA도 예금자보호 되나요?", Ask("note", "cma_protection")),
        ("3번 계산 보여줘", Ask("explain_calculation", plan=3)),
    ],
)
def test_a_question_comes_with_its_arguments_and_changes_nothing(message, ask):
    reading = read(message, PLANS)
    assert (reading.ask, reading.changes) == (ask, {})


@pytest.mark.parametrize(
    ("message", "is_bare"),
    [
        ("3천만원 6개월", True),
        ("3천만원 6개월 추천해줘", True),
        ("3천만원 6개월 넣을 파킹통장 추천해줘", True),
        ("30 million won for a year please", True),
        ("네", True),
        ("3천만원 6개월인데 곧 이사가요", False),
        ("네 근데 좀 불안해요", False),
    ],
)
def test_only_a_closed_form_is_bare(message, is_bare):
    assert read(message, QUESTION).is_bare == is_bare


@pytest.mark.parametrize("message", ["3천 " * 100, "가" * 5000])
def test_a_message_with_too_much_in_it_is_refused_whole(message):
    reading = read(message, FIRST)
    assert not reading.is_understood
    assert [each.why for each in reading.unused] == ["too_long"]


PIECES = """3천만원 0원 -5만원 99999조 50 0 6개월 99999년 -3일 서너달 2월30일 3월 25일에 9999년
    어제 900년전 까지 부터 매달 씩 넣을게요 빼요 더 줄여 절반 0분의1 3% 0번째통장
    그거 토스 다올에 있어요 빼고 만들었어요 순위 언제든 통장 2개 네 말고 ?"""


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8), st.sampled_from([FIRST, PLANS, QUESTION]))
def test_any_jumble_is_read_and_its_quotes_are_its_own_words(pieces, context):
    message = " ".join(pieces)
    assert all(each.quote in message for each in read(message, context).unused)
