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
    ],
)
def test_the_language_is_told_only_when_the_message_shows_it(text, language):
    assert detect_language(text) == language
