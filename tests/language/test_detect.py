import pytest

from triage.language.detect import detect_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("반년만 둘게요", "ko"),
        ("bonus 400만원 one year", "ko"),
        ("What does 세이프박스 pay?", "en"),
        ("Not sure", "en"),
        ("영어로 해 주세요", "en"),
        ("answer in Korean", "ko"),
        ("ok", None),
        ("No", None),
        ("3000 👍", None),
        ("hong@example.com", None),
        ("https://example.com/in/english?a=the", None),
        ("www.example.com", None),
        ("ORD-2026-123456", None),
        ("1Z999AA10123456784", None),
        ("WELCOME", None),
        ("My address is hong@example.com", "en"),
        ("my.name.is@example.com 입니다", "ko"),
        ("6months", "en"),
    ],
)
def test_the_language_is_told_only_when_the_message_shows_it(text, language):
    assert detect_language(text) == language


def test_one_word_does_not_switch_a_conversation_unless_it_asks_to():
    told = [detect_language(text, in_mid_conversation=True) for text in ("Toss", "English", "Tell me more")]
    assert told == [None, "en", "en"]
