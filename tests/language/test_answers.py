import pytest

from triage.language.answers import read_answer

REPLIES = [
    ("yes", "넵|가능하죠|안 될 이유가 없죠|어렵지 않아요|번거롭긴 해도 할게요|아니 돼요|가능헤요"),
    ("yes", "sure, why not|not a problem"),
    ("no", "아뇨|네 안 돼요|동의 안 해요|하고 싶은데 어려워요|아니요 괜찮아요|가능하면 안 하고 싶어요"),
    ("no", "I don't think so|that's not something I'd do"),
    ("unsure", "잘 모르겠어요|될 수도 있고 안 될 수도|회사에 물어봐야 해요|Not sure|haven't decided yet"),
    (None, "안 해도 되나요|네?|아니 근데 이건 왜 물어봐요|화면이 안 보여요|I have a question|"),
]


@pytest.mark.parametrize(("reply", "meaning"), [(r, m) for m, rs in REPLIES for r in rs.split("|")])
def test_a_reply_means_what_a_person_would_take_it_to(reply, meaning):
    assert read_answer(reply) == meaning


def test_a_second_thought_replaces_the_first():
    assert read_answer("돼요 아 잠깐 안 되네요") == "no"


def test_a_contradiction_decides_nothing():
    assert read_answer("가능 불가능") is None
