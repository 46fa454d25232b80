"""Messages that look like others, where taking the wrong one would change the plan unnoticed."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from triage.desks.parking.reader import Ask, Context, read
from triage.desks.parking.reader.doubts import with_a_safe_amount
from triage.desks.parking.reader.labels import UNSURE
from triage.desks.parking.reader.things import find_things
from triage.savings import load_catalog

FIRST = Context(date(2026, 12, 25), load_catalog())
KNOWN = {"amount": 30_000_000, "months": 12}
PLANS = replace(FIRST, request=KNOWN, plans_shown=True, shown=("toss-account",))
DAOL, TOSS = "다올저축은행", "토스뱅크"


def with_also(**fields):
    return replace(PLANS, request=KNOWN | fields)


@pytest.mark.parametrize(
    ("text", "role"), [("3월 3일 4천", UNSURE), ("다올 4천", UNSURE), ("어제 4천", "less")]
)
def test_the_amount_does_not_change_beside_an_unexplained_day_or_bank(text, role):
    other, won = find_things(text, PLANS)
    won = replace(won, role="less")
    assert with_a_safe_amount([other, won], {won}, PLANS)[1].role == role


@pytest.mark.parametrize(("message", "is_supposed"), [("반만 넣으면?", True), ("반만 넣을게요", False)])
def test_a_supposed_amount_is_only_priced(message, is_supposed):
    reading = read(message, PLANS)
    assert (reading.changes, reading.supposing) == ({"amount": 15_000_000}, is_supposed)


@pytest.mark.parametrize(
    ("message", "context", "changes"),
    [
        ("한달만 칠백만원", FIRST, {"amount": 7_000_000, "months": 1}),
        ("다올에 5천 있어요", PLANS, {"existing": {DAOL: 50_000_000}}),
        ("5천 아니고 2천이요", with_also(existing={DAOL: 50_000_000}), {"existing": {DAOL: 20_000_000}}),
        ("다올 예금 없어요", with_also(existing={DAOL: 50_000_000}), {"existing": {}}),
        ("제외한 은행 다 풀어줘", with_also(excluded_banks=[DAOL, TOSS]), {"excluded_banks": []}),
        ("토스만 쓸래", with_also(excluded_banks=[TOSS]), {"only_banks": [TOSS], "excluded_banks": []}),
        ("다 풀어줘", with_also(only_banks=[TOSS]), {"only_banks": []}),
        ("저 신한은행 써요", PLANS, {}),
        ("어제 계좌 만들었어요", PLANS, {"last_opened_on": date(2026, 12, 24)}),
        ("첫번째 은행 빼줘", PLANS, {"excluded_banks": [TOSS]}),
        ("케이뱅크에 2.2%로 넣어놨어요", PLANS, {"current_rate": Decimal("2.2")}),
        ("한번에 뺄 필요는 없고 며칠 나눠 빼도 돼요", PLANS, {"all_at_once": False}),
    ],
)
def test_a_remark_changes_the_field_that_it_is_about(message, context, changes):
    assert read(message, context).changes == changes


def test_a_rate_by_itself_is_offered_as_the_present_one():
    reading = read("아니 2.3", PLANS)
    assert reading.changes == {}
    assert {"current_rate": Decimal("2.3")} in [each.changes for each in reading.alternatives]


def test_money_said_to_lie_in_an_account_is_its_balance():
    [account] = read("지금은 세이프박스에 넣어뒀어요", PLANS).changes["held"]
    assert account["amount"] == KNOWN["amount"]


def test_a_saver_with_nothing_yet_starts_from_zero():
    assert read("가진 건 없고 매달 60만원씩 10개월 모을래요", FIRST).changes["amount"] == 0


@pytest.mark.parametrize(("question", "answer"), [("salary", None), (f"first_customer:{DAOL}", "yes")])
def test_a_yes_about_one_kind_of_fact_answers_no_other(question, answer):
    assert read("네 처음이에요", replace(PLANS, question=question)).answer == answer


def test_a_wish_for_daily_interest_is_never_dropped():
    assert "매일" in [each.quote for each in read("3천만원 6개월 이자 매일 주는 걸로", FIRST).unused]


@pytest.mark.parametrize(
    ("message", "ask"),
    [
        ("비과세종합저축 가입 되냐고요", Ask("note", "tax_free")),
        ("Can foreigners open this account?", Ask("note", "foreigners")),
        ("5500만원 넣으면 하루에 이자 얼마 붙어요?", Ask("interest", amount=55_000_000, days=1)),
        ("대출 금리 5.2%예요", Ask("against", rate=Decimal("5.2"), rival="loan")),
        (
            "마통 5.2%짜리 1200 쓰고 있는데 그거부터 갚을까요",
            Ask("against", amount=12_000_000, rate=Decimal("5.2"), rival="loan"),
        ),
    ],
)
def test_a_question_is_not_taken_for_a_fact(message, ask):
    reading = read(message, PLANS)
    assert (reading.ask, reading.changes, reading.tax_free) == (ask, {}, False)


def test_a_foreigners_request_gets_the_note_as_well():
    reading = read("I'm a foreigner with an ARC, 20 million won for 6 months", FIRST)
    assert (reading.ask, reading.changes) == (Ask("note", "foreigners"), {"amount": 20_000_000, "months": 6})
