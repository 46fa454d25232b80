import pytest

from triage.language.answers import read_answer

PLAIN = {
    "yes": "네|넵 ㅎㅎ|네네 가능해요!|ㅇㅋ|예, 진행해 주세요|Yes please|sure, go ahead|no problem|👍",
    "no": "아뇨|아니요 괜찮아요|안 돼요ㅠ|하지 마세요|No thanks|I can't|nope.|don't do it",
    "unsure": "잘 모르겠어요|음 글쎄요|I'm not sure|idk",
}
NOT_PLAIN = """돈은 그날 바로 찾아야 돼요|네?|네 안 돼요|네 근데 금액은 5천이에요
|네이버페이|예금|괜찮아요|취소|감사합니다|안 해도 되나요
|yes but not that order|yes no|ok?|not ok|nothing|any|I do not agree|yes 2|"""


@pytest.mark.parametrize(("reply", "meaning"), [(r, m) for m, rs in PLAIN.items() for r in rs.split("|")])
def test_a_plain_reply_is_an_answer(reply, meaning):
    assert read_answer(reply) == meaning


@pytest.mark.parametrize("reply", [*NOT_PLAIN.replace("\n", "").split("|"), "네" * 1000])
def test_a_reply_that_says_anything_more_is_not(reply):
    assert read_answer(reply) is None
