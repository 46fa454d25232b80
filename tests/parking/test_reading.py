from dataclasses import replace
from datetime import date
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.desks.parking import notes
from triage.desks.parking.reading import Changes, Context, Doubt, WhatIf, answers, names, read, sheet
from triage.savings.catalog import load_catalog

CATALOG = load_catalog()
OK, PLUS = (next(p.id for p in CATALOG.products if name in p.name) for name in ("짠테크", "플러스박스"))
START = Context(date(2026, 12, 28), CATALOG)
ASKING = replace(START, amount=30_000_000, months=12, question="marketing_consent")
PLANNED = replace(ASKING, question=None, plans_shown=True, shown=(OK, PLUS), last_product=OK)
MAN = 10_000


@pytest.mark.parametrize(
    ("message", "man", "months"),
    [
        ("7천2백 열한 달 맡길 데", 7200, 11),
        ("2500 9개월", 2500, 9),
        ("내년 5월까지 4천만원", 4000, 5),
        ("월급 280 받고 비상금 600 있어요", 600, None),
        ("3년 모은 돈 4천 반년만", 4000, 6),
        ("퇴직금 1억 받았는데 그중 7천만 8개월", 7000, 8),
        ("6천 있는데 2천은 이사비로 쓰고 나머지 1년", 4000, 12),
        ("적금 2천이랑 예금 3천 합쳐서 1년", 5000, 12),
        ("9백 2년이요. 아니다 2년은 너무 길고 7개월", 900, 7),
        ("적금 1년짜리 만기돼서 1200 생겼는데 3개월", 1200, 3),
        ("I earn 50 million a year and have 20 million saved, 6 months", 2000, 6),
        ("30 million, no wait 40 million, for a year and a half", 4000, 18),
        ("딱 2억만 다섯 달 둘게요", 20000, 5),
        ("세 달 반짝 굴릴 800만원", 800, 3),
        ("6천 넣을까 하다가 4천으로 정했어요 반년", 4000, 6),
        ("9천 넣고 싶지만 형편상 2천 1년", 2000, 12),
        ("전 재산 3억 가운데 맡길 건 6천, 7개월", 6000, 7),
        ("8년 쓴 트럭 판 돈 900만원 석 달", 900, 3),
        ("여윳돈칠천있는데반년넣을래", 7000, 6),
        ("14 milllon for 8 mnoths", 1400, 8),
        ("7 months, or rather 8, with 12 million won", 1200, 8),
        ("0원 100년", 0, 1200),
        ("결혼 앞두고 4천만원", 4000, None),
    ],
)
def test_the_deposit_and_its_term_are_picked_out(message, man, months):
    changes = read(message, START).changes
    assert (changes.amount, changes.months) == (man * MAN, months)


@pytest.mark.parametrize(
    "message",
    [
        "학자금 대출 2천 남았어요",
        "우리 애가 18개월이에요",
        "5천까지만 3% 준다던데 맞나요",
        "친구가 1억 모았대요",
        "매달 40만원씩 나가요",
        "소파 150만원 정도면 싼 건가",
        "보상금 400 신청했어요",
        "회비 20만원 보내려고요",
        "1644로 오는 전화는 뭔가요",
        "펀드에 2천 넣을까요",
        "강아지를 두 달 맡기려고요",
        "임대 기간 2년이에요",
        "300만원 냉장고 추천해줘",
        "차 5년 타고 바꿀래요",
        "the repair took about 2 months",
        "I moved here 8 months ago",
        "change my pin to 4821",
        "I am away in Jeju until April 9",
    ],
)
def test_small_talk_sets_no_value(message):
    assert not read(message, START).changes


@pytest.mark.parametrize(
    ("message", "doubt"),
    [
        ("3~4천만원", Doubt("which_amount", (3000 * MAN, 4000 * MAN))),
        ("6개월에서 1년 정도", Doubt("which_period", (6, 12))),
        ("$20,000", Doubt("foreign_currency")),
        ("2주만 넣을게요", Doubt("under_a_month")),
    ],
)
def test_what_could_be_two_things_is_asked_about(message, doubt):
    reading = read(message, START)
    assert (reading.doubt, bool(reading.changes), reading.complete) == (doubt, False, False)


@pytest.mark.parametrize("context", [START, replace(START, amount=MAN, asked="months"), ASKING, PLANNED])
@pytest.mark.parametrize(
    "frame",
    [
        "{} {}",
        "{1} {0}",
        "{} {} 저축은행 빼고",
        "{}을 {} 맡기고 싶어요",
        "Recommend an account for {} for {}",
    ],
)
def test_a_plain_request_is_understood_in_full_at_any_point(frame, context):
    sums = {"10만원": 10, "3천5백": 3500, "1.5억": 15000, "1 billion won": 100_000}
    periods = {"한 달": 1, "5년": 60, "내년 3월까지": 3, "half a year": 6}
    for amount, period in product(sums, periods):
        reading = read(frame.format(amount, period), context)
        assert (reading.changes.amount, reading.changes.months) == (sums[amount] * MAN, periods[period])
        assert reading.complete


def test_a_verb_that_sounds_like_a_multiple_changes_nothing():
    assert not read("많이 배웠습니다", PLANNED).changes


def test_a_bare_number_answers_what_was_asked():
    assert read("3000", replace(START, asked="amount")).changes == Changes(amount=3000 * MAN)
    assert read("6", replace(START, asked="months")).changes == Changes(months=6)
    assert not read("6", START).changes


@pytest.mark.parametrize(
    ("message", "changes"),
    [
        ("700만원 더", {"amount": 3700 * MAN}),
        ("reduce by 5 million", {"amount": 2500 * MAN}),
        ("천만원 더 넣고 기간은 반으로", {"amount": 4000 * MAN, "months": 6}),
        ("4분의 1만", {"amount": 750 * MAN}),
        ("6 more months", {"months": 18}),
        ("계좌 3개 말고 2개", {"max_accounts": 2}),
        ("카뱅이랑 케뱅 빼줘", {"exclude_banks": ["카카오뱅크", "케이뱅크"]}),
        ("KB 빼고", {"exclude_banks": ["KB국민은행", "KB저축은행"]}),
        ("카뱅 다시 넣어줘", {"include_banks": ["카카오뱅크"]}),
        ("두 번째 통장은 빼줘", {"exclude_products": [PLUS]}),
        ("1금융만, 금리 3% 이상, 비대면만", {"savings_banks": False, "min_rate": 3, "app_only": True}),
        ("그 저축은행에 이미 4천 있어요", {"existing": [{"bank": "OK저축은행", "amount": 4000 * MAN}]}),
        ("어제 통장 만들었어요", {"last_opened_on": date(2026, 12, 27)}),
        ("마케팅 된다고 한 거 취소", {"facts": [{"fact": "marketing_consent", "answer": "no"}]}),
        ("짧게 답해줘", {"output_format": "short"}),
        ("입주가 두 달 밀렸어요", {"months": 14}),
        ("300만원은 따로 남길게요", {"amount": 2700 * MAN}),
        ("상여 400만원 나와서 그것도 합칠래요", {"amount": 3400 * MAN}),
        ("수리비로 400만원 나가서 2600만원만 넣을 수 있어요", {"amount": 2600 * MAN}),
        ("-200만원", {"amount": 2800 * MAN}),
        ("지금 금액에 절반만큼 더 얹을게요", {"amount": 4500 * MAN}),
        ("reduce the amount by a third", {"amount": 2000 * MAN}),
        ("keep it there through the end of 2028", {"months": 24}),
        ("통장 여덟 개로 쪼개 줘", {"max_accounts": 8}),
        ("짠테크통장은 금리가 전액에 붙어요 구간별로 붙어요", {}),
        ("2800으로", {"amount": 2800 * MAN}),
        ("두 군데 정도는 괜찮아요 😊", {"max_accounts": 2}),
        ("저측은행 뻬줘", {"savings_banks": False}),
        ("카뱅만 아니면 돼요", {"exclude_banks": ["카카오뱅크"]}),
        ("카뱅 대신 다른 데로", {"exclude_banks": ["카카오뱅크"]}),
        ("카뱅 빼라는 건 아니에요", {}),
        ("카뱅은 세금 빼고 얼마예요", {}),
        ("이 배치가 최선인가요", {}),
        ("두 곳이면 보호도 두 배인가요?", {}),
        ("700만원은 어디에 넣어요?", {}),
        ("두 번째 통장은 앱으로만 가입돼요?", {}),
        ("토스는 2% 이상 줘요?", {}),
        ("1억 넣어도 보호돼요?", {}),
        ("3개월 뒤에 절반 빼도 돼요?", {}),
        ("토스는 한도 없이 되나요", {}),
        ("저축은행은 불안하지 않나요?", {}),
    ],
)
def test_a_follow_up_changes_only_what_it_asks_to(message, changes):
    assert read(message, PLANNED).changes == Changes(**changes)


@pytest.mark.parametrize(
    ("message", "what_if"),
    [
        ("우대조건 못 채우면요", WhatIf(no_bonus=True)),
        ("계좌 하나 더 만들면 얼마나 늘어요", WhatIf(Changes(max_accounts=4))),
        ("시중은행만 쓰면 얼마나 손해예요", WhatIf(Changes(savings_banks=False))),
        ("급여이체 안 하면요", WhatIf(Changes(facts=[{"fact": "salary", "answer": "no"}]))),
    ],
)
def test_a_hypothetical_changes_nothing(message, what_if):
    reading = read(message, PLANNED)
    assert (reading.what_if, bool(reading.changes)) == (what_if, False)


@pytest.mark.parametrize(
    ("message", "intent"),
    [
        ("언제 자료예요", "data_date"),
        ("5%라면서 왜 이렇게 적어요", "headline_gap"),
        ("갈아타면 얼마나 이득이에요", "gain_over_present"),
        ("뭐부터 만들어요", "steps"),
        ("토스는 왜 없어요?", "why_excluded"),
        ("은행이 파산하면요", "concept"),
        ("플러스빡스 금리", "product_question"),
        ("1안과 3안 비교", "compare"),
        ("계산식 보여줘", "explain_calculation"),
        ("싹 지우고 새로 시작", "restart"),
        ("are you a bot?", "are_you_human"),
        ("직원 연결해줘", "human"),
        ("뭘 기억하고 있어?", "show_memory"),
        ("기억 지워줘", "forget"),
        ("제일 간단한 건 뭐예요", "compare"),
        ("이해가 잘 안 가요", "explain_why"),
        ("이대로 갈게요", "thanks"),
        ("초기화하지 말고 비교만 해줘", "compare"),
        ("공유기 초기화하는 방법 알아?", "off_topic"),
        ("오늘 점심 뭐 먹지", "off_topic"),
    ],
)
def test_a_request_has_its_intent(message, intent):
    assert read(message, PLANNED).intents == {intent}


@pytest.mark.parametrize(
    ("message", "answer", "changes"),
    [
        ("네 근데 5천으로 바꿔줘", "yes", {"amount": 5000 * MAN}),
        ("아니 5천으로 바꿔줘", None, {"amount": 5000 * MAN}),
        ("6개월로 할게요", None, {"months": 6}),
        ("네 50만원은 넣을 수 있어요", "yes", {}),
        ("마케팅은 싫어요", "no", {}),
        ("No savings banks", None, {"savings_banks": False}),
        ("급여이체는 못 해요", None, {"facts": [{"fact": "salary", "answer": "no"}]}),
    ],
)
def test_an_answer_and_a_change_are_kept_apart(message, answer, changes):
    reading = read(message, ASKING)
    assert (reading.answer, reading.changes) == (answer, Changes(**changes))


@pytest.mark.parametrize(
    ("message", "answer"),
    [
        ("물론 안 되죠", "no"),
        ("받을 수 있는 형편이 아니에요", "no"),
        ("거부할 이유가 없네요", "yes"),
        ("못 하진 않아요", "yes"),
        ("못 할 리가 없죠", "yes"),
        ("번거롭긴한데해볼게요", "yes"),
        ("켰는지 껐는지 기억이...", "unsure"),
        ("not 90% certain", "unsure"),
        ("동의하면 전화도 와요", None),
        ("설명이 어려워요", None),
        ("적금이 낫지 않나요", None),
    ],
)
def test_a_reply_means_what_its_whole_predicate_says(message, answer):
    assert read(message, ASKING).answer == answer


def test_having_no_account_means_being_a_new_customer():
    asking = replace(ASKING, question="first_customer:OK저축은행")
    assert [read(reply, asking).answer for reply in ("없어요", "거긴 안 써요")] == ["yes", "yes"]
    assert [read(reply, asking).answer for reply in ("이미 계좌 있어요", "쓰고 있어요")] == ["no", "no"]


def test_only_a_message_understood_in_full_is_complete():
    buttons = ["네", "아니요", "잘 모르겠어요", "Yes", "No", "Not sure"]
    assert all(read(button, ASKING).complete for button in buttons)
    assert read("3천만원 6개월 넣을 파킹통장 추천해줘", START).complete
    assert all(read(change, PLANNED).complete for change in ("4천으로 바꿔줘", "토스 빼줘", "통장 2개로"))
    assert not read("3천만원 6개월인데 절반은 남편 명의예요", START).complete
    assert not read("네, 회사가 허락하는 한에서요", ASKING).complete


def test_an_endless_number_sets_no_amount():
    assert read("9" * 3900 + "원 6개월", replace(START, asked="months")).changes == Changes(months=6)


@pytest.mark.parametrize(
    ("question", "language", "title"),
    [
        ("은행이 문 닫으면 돈은요", "ko", "예금자보호"),
        ("이자는 며칠에 입금돼요", "ko", "이자가 붙고 지급되는 방식"),
        ("could the rate fall later", "en", "Rates are variable"),
        ("법인도 파킹통장 만들 수 있나요", "ko", None),
        ("청약통장 이자는 얼마예요", "ko", None),
        ("can I open a joint account", "en", None),
    ],
)
def test_a_note_answers_only_a_question_on_its_subject(question, language, title):
    note = notes.find(question, language)
    assert (note and note.title) == title


@pytest.mark.parametrize("grammar", [sheet.WORDS, names.WORDS, answers.WORDS])
def test_every_rule_compiles(grammar):
    assert all(grammar[name].pattern for name in grammar.rules)


PIECES = """3 0 1.5 12 99999999999999999999 천 만 억 원 개월 년 반 월 일 배 분의 % - ~ / , . ?
더 빼고 말고 아니 네 안 통장 개 하나 카뱅 짠테크 그거 첫 번째 만들었 전 내년 살 카드
half one million months by to @ Ⓐ"""


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.one_of(st.text(), st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=14).map("".join)),
    st.sampled_from([START, ASKING, PLANNED, replace(START, asked="months")]),
)
def test_any_text_is_read_and_a_doubt_is_never_complete(message, context):
    reading = read(message, context)
    assert not (reading.doubt and reading.complete)
