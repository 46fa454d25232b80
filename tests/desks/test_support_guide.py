"""docs/support.md, followed block by block."""

import re
import runpy
from pathlib import Path

import httpx2

from tests.desks.talk import talk
from triage.desks.file.desk import FileDesk

GUIDE = (Path(__file__).parents[2] / "docs/support.md").read_text(encoding="utf-8")


def save(path, language):
    path.write_text("\n".join(re.findall(rf"(?s)```{language}\n(.*?)```", GUIDE)), encoding="utf-8")
    return path


async def test_the_guide_ends_in_the_conversation_that_it_shows(start, tmp_path, monkeypatch):
    save(tmp_path / "faq.csv", "csv")
    monkeypatch.setenv("SHOP_URL", "http://shop.invalid")
    monkeypatch.setenv("SHOP_TOKEN", "token")
    shop = runpy.run_path(save(tmp_path / "shop.py", "python"))["app"]
    engine = await start(
        FileDesk("support", save(tmp_path / "support.toml", "toml"), httpx2.ASGITransport(shop))
    )

    paying, unclear, stranger = await talk(engine, "can I pay by card?", "how long?", "I want a refund")
    assert "bank transfer" in paying.answer and "sign in" in stranger.answer
    assert [suggestion[:8] for suggestion in unclear.suggestions[:2]] == ["How long"] * 2

    table = GUIDE.partition("| You | The desk |\n|---|---|\n")[2].partition("\n\n")[0]
    said, answers = zip(*re.findall(r"\| (.*) \| (.*) \|", table), strict=True)
    replies = await talk(engine, *said, session_id=await engine.start_session(user={"id": "u-1001"}))
    assert tuple(reply.answer for reply in replies) == answers
