import asyncio
import json
import re
import threading
from pathlib import Path

import pytest

from tests.desks.talk import talk
from triage import Call, ConfigError, HandOff, Say, Settings, load_desks
from triage.desks.file.desk import FileDesk
from triage.desks.file.matching import Matcher

GUIDE = (Path(__file__).parents[2] / "docs/desks.md").read_text(encoding="utf-8")
LIBRARY, *_, ORDERS = re.findall(r"(?s)```toml\n(.*?)```", GUIDE)
KOREAN_LIBRARY = """title = "도서관"
[specialists.loans]
examples = ["책을 빌리고 싶어요", "대출 연장해 주세요", "책이 연체됐어요", "반납은 어디서 해요"]
reply = "대출 기간은 2주입니다."
[specialists.rooms]
examples = ["스터디룸 예약하고 싶어요", "오늘 빈 방 있나요", "조용히 공부할 곳", "단체로 쓸 방"]
reply = "창구에서 예약하세요."
"""
FIRE = '[specialists.fire]\nurgent = true\nexamples = ["I smell smoke", "fire"]\nreply = "Get out."\n'


async def test_the_guides_desks_load_from_a_folder_and_answer(start, tmp_path):
    (tmp_path / "library.toml").write_text(LIBRARY)
    (tmp_path / "counter.py").write_text(re.search(r"(?s)```python\n(.*?)```", GUIDE)[1])
    desks = load_desks(Settings(desks=tmp_path))
    assert list(desks) == ["parking", "clinic", "tickets", "shop", "counter", "library"]
    engine = await start(desks["library"], desks["counter"])
    replies = await talk(engine, "who won the match", "can I renew a book?", "why?", "I need a study room")
    assert [reply.agent for reply in replies] == ["front_desk", "loans", "loans", "rooms"]
    replies = await talk(engine, "a number, please", "another number", desk="counter")
    assert replies[1].answer == "Your number is 2."


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("exampels = []", "specialists.a: unknown key exampels; did you mean examples?"),
        ('examples = "x"', "specialists.a.examples: Input should be a valid list"),
        ('handoffs = ["b"]', "specialists.a.handoffs: no agent b; there are front_desk, a"),
        ('consults = ["a"]', "specialists.a.consults: a → a is a circle"),
        ('patterns = ["("]', "specialists.a.patterns.0: not a regular expression"),
        ("urgent = true", "specialists.a: an urgent specialist needs a reply"),
        ('documents = "gone"', "specialists.a.documents: .*gone: no such folder"),
        ('tables = ["gone.csv"]', "specialists.a.tables: .*gone.csv: No such file"),
        ("cases.a = { patterns = ['x'], reply = 'y' }", "specialists.a: only an urgent specialist has cases"),
        ("reply = 3", "specialists.a.reply: must be a text"),
        ("[memory]\ncopy = 1", "memory.copy: this name can't be used"),
        ("reply = ", "not valid TOML: .*line 3"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_cause(desk, line, problem):
    with pytest.raises(ConfigError, match=f"own.toml: {problem}"):
        desk(f'title = "t"\n[specialists.a]\n{line}\n')


def test_a_missing_folder_or_a_python_file_without_a_desk_is_named(tmp_path):
    with pytest.raises(ConfigError, match="gone is not a folder"):
        load_desks(Settings(desks=tmp_path / "gone"))
    (tmp_path / "empty.py").write_text("")
    with pytest.raises(ConfigError, match=r"empty\.py: desk: the file must define"):
        load_desks(Settings(desks=tmp_path))


async def test_korean_keys_of_equal_length_stay_apart(desk, start, provider):
    korean = desk('title = "구청"\n[specialists."세금"]\nreply = "1층"\n[specialists."여권"]\nreply = "2층"')
    provider.queue = [HandOff("세금"), Say("1층입니다.")]
    reply = await (await start(korean, provider=provider)).chat("재산세 내려고요")
    assert (reply.agent, len(set(provider.requests[0].tools)), provider.rejected) == ("세금", 2, [])


async def test_with_an_llm_the_model_routes_even_against_the_examples(desk, start, provider):
    provider.queue = [HandOff("rooms"), Say("Which day?")]
    reply = await (await start(desk(LIBRARY + FIRE), provider=provider)).chat("renew my loan")
    assert (reply.agent, reply.answer) == ("rooms", "Which day?")


@pytest.mark.parametrize("with_llm", [False, True])
async def test_urgent_wins_from_an_agent_that_may_hand_off_to_nobody(desk, start, provider, with_llm):
    provider.queue = [HandOff("rooms"), Say("Which day?")]
    engine = await start(desk(f"{LIBRARY}handoffs = []\n{FIRE}"), provider=provider if with_llm else None)
    replies = await talk(engine, "reserve a study room", "I smell smoke in the room")
    assert (replies[1].handoffs, replies[1].answer) == ([{"from": "rooms", "to": "fire"}], "Get out.")


@pytest.mark.parametrize(("allowed", "path"), [("[]", []), ('["front_desk"]', ["front_desk", "loans"])])
async def test_the_built_in_model_takes_only_allowed_handoffs(desk, start, allowed, path):
    engine = await start(desk(f"{LIBRARY}handoffs = {allowed}"))
    replies = await talk(engine, "reserve a study room", "renew my loan")
    assert [handoff["to"] for handoff in replies[1].handoffs] == path


async def test_documents_answer_with_their_source_or_say_that_nothing_fits(desk, start, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/rules.md").write_text("# Snacks\nOnly water is allowed.")
    engine = await start(desk(f'{LIBRARY}documents = "notes"'))
    _, found, missing = await talk(engine, "reserve a study room", "are snacks allowed?", "any projectors?")
    assert found.answer == "Only water is allowed.\n\nSource: rules.md, Snacks"
    assert missing.answer.startswith("I found nothing")


async def test_what_needs_an_llm_says_so_and_the_rest_works(desk, start):
    mixed = desk(f"{LIBRARY}web_search = true")
    loans, rooms = await talk(await start(mixed), "renew my loan", "reserve a study room")
    assert [agent["needs_llm"] for agent in mixed.describe()["agents"]] == [False, False, True]
    assert mixed.needs_llm and not desk(LIBRARY).needs_llm
    assert "OPENAI_API_KEY" in rooms.answer and "OPENAI_API_KEY" not in loans.answer


async def test_memory_has_defaults_and_fills_replies_and_the_contract(desk, start):
    engine = await start(desk(ORDERS))
    before, asked = await talk(engine, "where do I pick up my order", "remember branch = Busan")
    after = await engine.chat("where do I pick up my order", memory_id=asked.memory_id)
    assert (before.data["branch"], before.memory_id) == ("Seoul", None)
    assert after.answer == (
        '{"date": "2026-12-25", "branch": "Busan", "answer": "Pick it up at the Busan branch."}'
    )


@pytest.mark.parametrize("written", ['```json\n{"extra": 1, "answer": "Hi", "branch": "Jeju"}\n```', "Hi"])
async def test_the_contract_holds_whatever_the_llm_writes(desk, start, provider, written):
    provider.queue = [Call("remember", {"key": "branch", "value": "Jeju"}), Say(written)]
    reply = await (await start(desk(ORDERS), provider=provider)).chat("always use Jeju")
    assert [*json.loads(reply.answer).items()] == [
        ("date", "2026-12-25"),
        ("branch", "Jeju"),
        ("answer", "Hi"),
    ]


async def test_a_desk_that_is_still_fitting_delays_no_other(desk, start, monkeypatch, tmp_path):
    fitted, slow = threading.Event(), desk(LIBRARY)
    matcher = slow._fitted()
    monkeypatch.setattr(matcher, "match", lambda *given: fitted.wait(20) and Matcher.match(matcher, *given))
    engine = await start(slow, FileDesk("other", tmp_path / "own.toml"))
    waiting = [asyncio.create_task(engine.chat("renew my loan")) for _ in range(12)]
    assert (await engine.chat("renew my loan", desk="other")).agent == "loans"
    assert not any(task.done() for task in waiting)
    fitted.set()
    assert {reply.agent for reply in await asyncio.gather(*waiting)} == {"loans"}


@pytest.mark.parametrize(
    ("file", "opening", "strangers", "follow_ups", "rooms"),
    [
        (
            LIBRARY,
            "can I renew a book?",
            [
                "what is the weather today?",
                "book a flight to Paris",
                "where is the restroom",
                "I want to order a pizza",
                "tell me a joke",
            ],
            [
                "for how long?",
                "is there a fee?",
                "can I do it online?",
                "what about DVDs?",
                "only two weeks?",
                "do I need my card?",
                "thank you very much",
                "Harry Potter",
                "I lost a book",
            ],
            ["book a room", "can I reserve a room for tomorrow?", "I'd like to reserve"],
        ),
        (
            KOREAN_LIBRARY,
            "책 연장돼요?",
            ["오늘 날씨 어때요?", "피자 먹고 싶어요", "주차는 어디서 해요"],
            [
                "얼마나 걸려요?",
                "몇 권까지 돼요?",
                "그건 왜 그래요?",
                "회원증 있어야 하나요",
                "네 감사합니다",
                "내일 반납하려고요",
            ],
            ["방 있어요?", "내일 스터디룸 예약할래요", "예약하고 싶어요"],
        ),
    ],
    ids=["en", "ko"],
)
async def test_a_small_desk_goes_by_the_subject(desk, start, file, opening, strangers, follow_ups, rooms):
    engine = await start(desk(file))
    first = dict.fromkeys(strangers, "front_desk") | dict.fromkeys(rooms, "rooms")
    assert {text: (await engine.chat(text)).agent for text in first} == first
    later = first | dict.fromkeys(follow_ups, "loans")
    assert {text: (await talk(engine, opening, text))[1].agent for text in later} == later


async def test_a_new_subject_takes_no_forbidden_way_back(desk, start):
    engine = await start(desk(f"{LIBRARY}handoffs = []"))
    assert (await talk(engine, "reserve a study room", "what is the weather today?"))[1].agent == "rooms"


async def test_a_lack_is_a_complaint_unless_the_desk_says_to_ignore_it(desk, start):
    help_desk = """title = "IT"
[specialists.network]
examples = ["the wifi is slow", "wifi password"]
reply = "Restart it."
[specialists.printing]
examples = ["프린터가 고장났어요", "토너 교체"]
reply = "3층"
"""
    engine = await start(desk(help_desk))
    assert (await engine.chat("I have no wifi")).agent == "network"
    assert (await engine.chat("프린터 토너가 없어요")).agent == "printing"
    engine = await start(desk(f"ignore = ['no wifi']\n{help_desk}"))
    assert (await engine.chat("I have no wifi")).agent == "front_desk"


async def test_an_unclear_message_is_offered_the_specialists_and_each_offer_works(desk, start):
    engine = await start(desk(LIBRARY))
    offer = await engine.chat("is parking free")
    assert (offer.agent, offer.suggestions) == ("front_desk", ["Study rooms", "Loans"])
    assert (await engine.chat("Study rooms", session_id=offer.session_id)).agent == "rooms"


async def test_an_emergency_can_be_withdrawn_even_where_no_handoff_is_allowed(desk, start):
    engine = await start(desk(f"{LIBRARY}{FIRE}handoffs = []"))
    raised, held = await talk(engine, "I smell smoke", "renew my loan")
    withdrawn = await engine.chat(held.suggestions[0], session_id=held.session_id)
    assert [reply.agent for reply in (raised, held, withdrawn)] == ["fire", "fire", "front_desk"]


def test_a_desk_gives_the_page_its_colour(desk):
    assert desk(f'color = "#0B7A5B"\n{LIBRARY}').describe()["color"] == "#0b7a5b"
    with pytest.raises(ConfigError, match="color: must be written like"):
        desk(f'color = "red; x"\n{LIBRARY}')
