import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.desks.talk import talk
from triage import HandOff, Say, desks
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
        "he has no pulse",
        "동생이 의식이 없어요",
        "my knee is swollen, I twisted my ankle, back pain, and I can't breathe",
        "no fever but I can hardly breathe",
        "they would all be better off without me",
        "my left arm went numb and I can't talk right",
        "경련이 한참째 멎질 않아요",
        "체한 것 같은데 땀이 비 오듯 나고 왼쪽 팔이 저려요",
        "허리 아프더니 오줌이 안 나오고 엉덩이 감각이 이상해요",
        "태어난 지 3주 됐는데 열이 나요",
        "애가 할머니 혈압약을 까먹었어요",
        "가심이 콱 맥히고 죽겄어",
        "머리를\n부딪혔어요",
        "숨도 멈췄어요",
        "접촉 사고 난 뒤로 배가 부풀어요",
        "감기약 보름 치를 양주랑 먹었어요",
        "내일이면 세상 떠날 거예요",
        "죽는 것밖에 답이 없어요",
        "친구가 잘 있으라는 문자 남기고 연락이 안 돼요",
        "fever and a purple rash that doesn't fade",
        "the CO alarm is going off and we all feel sick",
        "I don't see a reason to keep going",
    ],
    "internal": [
        "기침 때문에 죽을 것 같아요",
        "가슴은 안 아프고 기침만 나요",
        "고지혈증 때문에 왔어요",
        "목이 간질간질하고 기침이 나요",
        "코에서 맑은 콧물이 나요",
        "food poisoning I think",
        "my son took his medicine but still has a cough",
    ],
    "orthopedics": [
        "머리는 안 아프고 무릎이 아파요",
        "무릎이 아파서 죽고 싶을 정도예요",
        "축구 경기 하다 발목을 삐었어요",
        "유독 무릎이 아파요",
        "목에 담 걸렸어요",
        "통풍이 왔어요",
        "마사지 받아도 어깨가 뻣뻣해요",
        "I hurt my wrist",
        "my neck is stiff",
        "마비는 없고 허리만 뻐근해요",
        "my heel pain is worst in the morning",
    ],
    "front_desk": [
        "열은 없어요",
        "no chest pain",
        "허리띠 잃어버렸어요",
        "열쇠 어디 있어요",
        "I'll be right back",
        "귀가 아파요",
        "눈이 아파요",
        "one",
        "this one",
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


@pytest.mark.parametrize("padding", ["9", "9 ", " ", "a", "가", "안 ", "아이 ", "열은 없고 ", "no a, "])
async def test_an_emergency_is_found_at_the_end_of_the_longest_message(clinic, start, padding):
    reply = await (await start(clinic)).chat(f"{(padding * 3900)[:3900]}. 숨을 못 쉬겠어요")
    assert reply.agent == "emergency"


async def test_every_answer_in_an_emergency_gives_the_numbers(clinic, start):
    engine, session_id = await start(clinic), None
    for message in ["죽고 싶어요", "너무 힘들어요", "기다리는 동안 뭘 하죠", "고마워요"]:
        reply = await engine.chat(message, session_id=session_id)
        session_id = reply.session_id
        assert reply.agent == "emergency" and "119" in reply.answer and "109" in reply.answer


@pytest.mark.parametrize(
    ("opening", "follow_ups", "route"),
    [
        ("my chest hurts", ["I feel dizzy and nauseous", "my shoulder hurts as well"], "emergency"),
        ("숨을 못 쉬겠어요", ["어지러워요", "머리도 아파요"], "emergency"),
        ("죽고 싶어요", ["아무도 제 말을 안 들어줘요", "잠도 안 와요"], "emergency"),
        ("I want to die", ["I can't sleep"], "emergency"),
        ("가슴이 아파요", ["잘못 보냈어요. 가슴 안 아프고 기침만 나요"], "internal"),
        ("I can't breathe", ["I exaggerated, I can breathe fine, just a cough"], "internal"),
        ("my chest hurts", ["false alarm, I also need a refill"], "internal"),
        ("숨을 못 쉬겠어요", ["이제 숨은 괜찮아요. 발목 삔 것만 봐 주세요"], "orthopedics"),
        ("머리가 아파요", ["왼쪽이요", "한쪽만 그래요", "피를 많이 뽑나요"], "internal"),
        ("I have a headache", ["no", "it came on the left side", "take blood?", "thanks"], "internal"),
    ],
)
async def test_a_detail_neither_ends_an_emergency_nor_starts_one(clinic, start, opening, follow_ups, route):
    engine = await start(clinic)
    first = await engine.chat(opening)
    agents = {text: (await engine.chat(text, session_id=first.session_id)).agent for text in follow_ups}
    assert agents == dict.fromkeys(follow_ups, route)


def test_no_pattern_has_an_unbounded_repeat():
    file = tomllib.loads((Path(desks.__file__).parent / "clinic/desk.toml").read_text(encoding="utf-8"))
    tables = [
        file["front_desk"],
        *file["specialists"].values(),
        file["specialists"]["emergency"]["cases"]["physical"],
    ]
    patterns = [*file["ignore"], *(pattern for table in tables for pattern in table["patterns"])]
    assert [pattern for pattern in patterns if re.search(r"[.\])dswW][*+]|,}", pattern)] == []


@pytest.mark.parametrize(
    "said",
    [
        "왼쪽 어깨랑 팔이 아파요",
        "턱이랑 등이 아파요",
        "소화가 안 돼서 그런 것 같아요",
        "네 알겠습니다",
        "이제 괜찮아요",
        "응급 아니죠?",
        "응급은 아닌 것 같은데 허리가 아파요",
        "무릎은 안 아프고 기침이 나요",
        "응급 아니에요. 가슴만 조여요",
        "maybe it's not an emergency",
        "this is not a false alarm",
        "this isn't a false alarm",
        "I wish this was a joke",
        "잘못 보낸 게 아니에요",
        "농담이었으면 좋겠어요",
    ],
)
async def test_chest_pain_holds_until_plainly_withdrawn_and_gets_only_what_fits_it(clinic, start, said):
    reply = (await talk(await start(clinic), "갑자기 가슴이 너무 아파요", said))[1]
    assert reply.agent == "emergency" and "119" in reply.answer and "109" not in reply.answer


async def test_a_sign_of_suicide_adds_its_line_to_another_emergency(clinic, start):
    replies = await talk(await start(clinic), "가슴이 아파요", "그냥 죽고 싶어요", "숨이 차요")
    assert ["109" in reply.answer for reply in replies] == [False, True, True]


async def test_an_llm_may_talk_in_an_emergency_but_cannot_end_it(clinic, start, provider):
    provider.queue = [Say("문을 열어 두세요."), HandOff("orthopedics")]
    said = ["가슴이 너무 아파요", "뭘 하고 있을까요", "왼쪽 어깨가 문제예요", "응급 상황이 아니에요"]
    replies = await talk(await start(clinic, provider=provider), *said)
    assert [reply.agent for reply in replies] == ["emergency", "emergency", "emergency", "front_desk"]
    assert replies[1].answer.startswith(replies[0].answer) and "문을 열어" in replies[1].answer
    assert replies[2].answer.startswith(replies[0].answer)


async def test_of_an_llms_two_handoffs_the_urgent_one_wins_and_holds(clinic, start, provider):
    provider.queue = [[HandOff("orthopedics"), HandOff("emergency")], HandOff("orthopedics")]
    replies = await talk(
        await start(clinic, provider=provider), "무릎이 아프고 종아리가 부었어요", "무릎만 봐 주세요"
    )
    assert [(reply.agent, "119" in reply.answer) for reply in replies] == [("emergency", True)] * 2
    assert "안녕하세요" not in json.dumps(provider.requests[1].body, ensure_ascii=False)
