import pytest

from tests.desks.talk import last_turn, talk
from triage import Call, ConfigError, HandOff, Say
from triage.desks.file.knowledge import read_faq, read_folder
from triage.errors import InvalidInput
from triage.language.retrieval import Passage

FAQ = {
    "해외에서 카드 이용이 안 됩니다": "해외 결제가 차단되어 있는지 보세요.",
    "해외에서만 카드 이용이 안 되게 할 수 있나요?": "설정에서 해외 결제를 차단하세요.",
    "카드를 분실했어요": "앱에서 분실 신고를 하세요.",
    "카드 재발급은 어떻게 하나요?": "앱에서 신청하면 닷새 안에 갑니다.",
    "비밀번호 변경은 어떻게 하나요?": "설정의 보안 메뉴에서 합니다.",
}
DESK = 'title = "은행"\n[specialists.help]\nfaq = "faq.csv"\n'


@pytest.fixture
def bank(desk, tmp_path):
    (tmp_path / "faq.csv").write_text("".join(f"{q},{a}\n" for q, a in FAQ.items()), encoding="utf-8")
    return desk(DESK)


@pytest.mark.parametrize(
    ("start_of_file", "row", "encoding"),
    [
        ("", "{q},{a}", "utf-8"),
        ("", "{a},{q}", "utf-8"),
        ("", "카드|{q}|{a}", "cp949"),
        ("", "{q}\t{a}\t카드", "utf-16"),
        ("No,Category,Question,Answer\r\n", "1,카드,{q},{a}", "utf-8-sig"),
        ("자주 묻는 질문,\r\n\r\n답변,질문\r\n", "{a},{q}", "cp949"),
    ],
)
def test_a_table_is_read_with_or_without_a_header_or_other_columns(tmp_path, start_of_file, row, encoding):
    rows = "\r\n".join(row.format(q=q, a=a) for q, a in FAQ.items())
    (tmp_path / "faq.csv").write_bytes((start_of_file + rows).encode(encoding))
    assert {entry.title: entry.text for entry in read_faq(tmp_path / "faq.csv")} == FAQ


def test_a_row_without_an_answer_is_named_and_a_table_without_any_is_refused(desk, tmp_path, caplog):
    (tmp_path / "faq.csv").write_text("Is it open?,Yes it is\nIs it free?,\n")
    desk(DESK)
    assert "row 2 is left out: it lacks an answer" in caplog.text
    (tmp_path / "faq.csv").write_text("Is it open?\nIs it free?\n")
    with pytest.raises(ConfigError, match=r"specialists\.help\.faq: .*a column of answers"):
        desk(DESK)
    (tmp_path / "faq.csv").write_text("Category,Answer\nOpening hours,At nine.\n")
    with pytest.raises(ConfigError, match="its header must name both"):
        desk(DESK)


async def test_every_question_finds_its_own_answer_and_so_does_an_everyday_wording(bank, start):
    engine = await start(bank)
    for question, answer in (FAQ | {"비번 바꾸고 싶어요": FAQ["비밀번호 변경은 어떻게 하나요?"]}).items():
        assert (await engine.chat(question)).answer.endswith(answer)


async def test_when_nothing_is_clearly_right_the_nearest_are_offered_with_their_scores(bank, start):
    engine = await start(bank)
    reply = await engine.chat("카드")
    assert len(reply.suggestions) == 3 and not any(answer in reply.answer for answer in FAQ.values())
    [routing] = [step for step in (await last_turn(engine, reply))["steps"] if step["name"] == "routing"]
    assert [passage["title"] for passage in routing["data"]["passages"][:3]] == reply.suggestions
    assert "help" in routing["data"]["scores"]


async def test_a_suggestion_is_answered_by_code_even_with_an_llm(bank, start, provider):
    offer = await (await start(bank)).chat("카드")
    engine = await start(bank, provider=provider, shortcuts=False)
    reply = await engine.chat(offer.suggestions[1], session_id=offer.session_id)
    assert reply.answer.endswith(FAQ[offer.suggestions[1]]) and provider.requests == []


async def test_the_llm_searches_the_same_faq(bank, start, provider):
    provider.queue = [
        HandOff("help"),
        Call("search_documents", {"query": "카드 잃어버림"}),
        Say("신고하세요."),
    ]
    await talk(await start(bank, provider=provider), "지갑이 없어졌어요")
    assert provider.requests[2].history[-1]["output"].startswith("Source: faq.csv, 카드를 분실했어요")


def test_a_folder_is_split_by_heading_with_source_and_date(tmp_path):
    (tmp_path / "rules.md").write_text("# Rules\ndate: 2026-11-21\n\n## Pets\nNo dogs.\n## Noise\nQuiet.\n")
    (tmp_path / "안내.txt").write_bytes("주차는 무료입니다.\r\n".encode("cp949"))
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0")
    assert read_folder(tmp_path) == [
        Passage("Pets", "No dogs.", "rules.md", "2026-11-21"),
        Passage("Noise", "Quiet.", "rules.md", "2026-11-21"),
        Passage("안내", "주차는 무료입니다.", "안내.txt"),
    ]


def test_a_comment_in_a_code_fence_is_no_heading_and_windows_1252_is_read(tmp_path):
    text = "The café’s script:\n```sh\n# install\nmake\n```"
    (tmp_path / "setup.md").write_bytes(f"# Setup\n{text}\n# Next\nDone.".encode("cp1252"))
    assert [(each.title, each.text) for each in read_folder(tmp_path)] == [("Setup", text), ("Next", "Done.")]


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
