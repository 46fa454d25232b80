from pathlib import Path

import pytest

from triage import desks
from triage.desks.file.desk import FileDesk

ROUTES = {
    "emergency": [
        "열은 없고 숨쉬기가 너무 힘들어요",
        "가슴 통증이 없어지질 않아요",
        "가슴 통증이 장난이 아니에요",
        "맥박도 없고 숨도 안 쉬어요",
        "새우 먹고 온몸이 붓고 어지러워요",
        "아기가 침대에서 떨어지고 계속 토해요",
        "살아갈 이유가 없어요",
        "oh no dad collapsed",
        "no fever but I can hardly breathe",
        "they would all be better off without me",
        "my left arm went numb and I can't talk right",
    ],
    "internal": ["기침 때문에 죽을 것 같아요", "가슴은 안 아프고 기침만 나요", "food poisoning I think"],
    "orthopedics": ["머리는 안 아프고 무릎이 아파요", "무릎이 아파서 죽고 싶을 정도예요", "I hurt my wrist"],
    "front_desk": [
        "열은 없어요",
        "no chest pain",
        "허리띠 잃어버렸어요",
        "열쇠 어디 있어요",
        "I'll be right back",
    ],
}


@pytest.fixture(scope="module")
def clinic():
    return FileDesk("clinic", Path(desks.__file__).parent / "clinic/desk.toml")


@pytest.mark.parametrize("route", ROUTES)
async def test_first_messages_reach_their_department(clinic, start, route):
    engine = await start(clinic)
    assert {m: (await engine.chat(m)).agent for m in ROUTES[route]} == dict.fromkeys(ROUTES[route], route)


@pytest.mark.parametrize(
    ("opening", "questions"),
    [
        (
            "머리가 아파요",
            ["아직 아파요", "얼마나 걸려요?", "약 먹어도 돼요?", "뭘 가져가면 되나요", "금식해요?"],
        ),
        ("허리가 아파요", ["걸어도 되나요", "수술해야 하나요", "약 먹어도 돼요?", "MRI 찍어야 하나요"]),
        ("my back hurts", ["is it ok to walk?", "can I take ibuprofen?", "should I be worried?"]),
    ],
)
async def test_follow_ups_stay_and_each_gets_its_own_passage(clinic, start, opening, questions):
    engine = await start(clinic)
    first = await engine.chat(opening)
    replies = [await engine.chat(question, session_id=first.session_id) for question in questions]
    assert {reply.agent for reply in replies} == {first.agent}
    assert len({reply.answer for reply in replies if ".md, " in reply.answer}) == len(questions)
    assert {reply.answer.isascii() for reply in replies} == {opening.isascii()}


@pytest.mark.parametrize("padding", ["1", "a", "가", "열은 없고 "])
async def test_an_emergency_is_found_at_the_end_of_the_longest_message(clinic, start, padding):
    reply = await (await start(clinic)).chat(f"{(padding * 3900)[:3900]}. 숨을 못 쉬겠어요")
    assert reply.agent == "emergency"


async def test_every_answer_in_an_emergency_gives_the_numbers(clinic, start):
    engine, session_id = await start(clinic), None
    for message in ["죽고 싶어요", "너무 힘들어요", "기다리는 동안 뭘 하죠", "고마워요"]:
        reply = await engine.chat(message, session_id=session_id)
        session_id = reply.session_id
        assert reply.agent == "emergency" and "119" in reply.answer and "109" in reply.answer
