import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.errors import InvalidInput
from triage.language.retrieval import Index, Passage, read_folder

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


def test_a_folder_is_split_by_heading_with_source_and_date(tmp_path):
    (tmp_path / "rules.md").write_text("# Rules\ndate: 2026-11-21\n\n## Pets\nNo dogs.\n## Noise\nQuiet.\n")
    (tmp_path / "안내.txt").write_bytes("주차는 무료입니다.\r\n".encode("cp949"))
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0")
    assert read_folder(tmp_path) == [
        Passage("Pets", "No dogs.", "rules.md", "2026-11-21"),
        Passage("Noise", "Quiet.", "rules.md", "2026-11-21"),
        Passage("안내", "주차는 무료입니다.", "안내.txt"),
    ]


def test_a_long_section_is_cut_and_nothing_is_lost(tmp_path):
    lines = [f"Line number {number} of the manual." for number in range(200)]
    (tmp_path / "long.txt").write_text("\n".join(lines))
    texts = [passage.text for passage in read_folder(tmp_path)]
    assert max(map(len, texts)) <= 1500
    assert "\n".join(texts).splitlines() == lines


def test_a_missing_or_empty_folder_is_named(tmp_path):
    with pytest.raises(InvalidInput, match="absent: no such folder"):
        read_folder(tmp_path / "absent")
    with pytest.raises(InvalidInput, match="with text in it"):
        read_folder(tmp_path)
