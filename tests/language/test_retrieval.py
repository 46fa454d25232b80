import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.language.retrieval import Index, Passage, clear_winner

INDEX = Index(
    Passage(title, text, "notes.md")
    for title, text in {
        "이자 세금": "이자에는 소득세와 지방소득세를 합쳐 15.4%의 세금을 뗍니다.",
        "예금자 보호": "한 금융회사에서 원금과 이자를 합쳐 1억 원까지 보호합니다.",
        "한도제한계좌": "새 계좌는 하루 이체 한도가 낮습니다. 증빙 서류를 내면 풀립니다.",
        "약": "먹고 있는 약을 가져오세요.",
        "Returns": "Unopened goods can be returned within 14 days for a refund.",
        "Shipping": "Parcels ship in two days. Delivery is free above 30,000 won.",
    }.items()
)


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("세금은 얼마나 떼나요?", "이자 세금"),
        ("예금자보호 되나요", "예금자 보호"),
        ("한도 제한 계좌가 뭐예요?", "한도제한계좌"),
        (unicodedata.normalize("NFD", "이체 한도는 어떻게 풀어요"), "한도제한계좌"),
        ("약은요?", "약"),
        ("How do I return something?", "Returns"),
        ("is it SHIPPED for free", "Shipping"),
    ],
)
def test_a_question_finds_its_passage_however_it_is_spaced_or_inflected(question, title):
    assert INDEX.search(question)[0].passage.title == title


@pytest.mark.parametrize(
    "question",
    ["오늘 날씨 어때요?", "비트코인 사도 되나요", "What is the capital of France?", "how do I", "", "?!"],
)
def test_nothing_is_found_when_nothing_fits(question):
    assert INDEX.search(question) == []


@given(st.text())
def test_hits_are_ranked_for_any_text(text):
    scores = [hit.score for hit in INDEX.search(f"이자 {text}", min_coverage=0)]
    assert scores and scores == sorted(scores, reverse=True)
    assert Index([]).search(text) == []


def test_an_everyday_word_finds_the_formal_one():
    assert INDEX.search("돈 보내는 건 최대 얼마예요")[0].passage.title == "한도제한계좌"


def test_a_winner_is_clear_only_if_no_other_answer_comes_close():
    assert clear_winner(INDEX.search("이자 세금")).title == "이자 세금"
    twins = Index([Passage("Card lost", "Call us.", ""), Passage("Card fees", "Two won.", "")])
    assert clear_winner(twins.search("card")) is None
