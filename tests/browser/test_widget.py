"""A graph of SDK agents behind an API key, on its own page and on a shop's site."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.browser.visiting import SCRIPT, press, submit
from tests.servers import Server
from triage import Call, Say
from triage.testing.loopback import Loopback

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

KEY = {"Authorization": "Bearer the-key"}
ANSWER = f"[반품 안내](https://shop.example/returns) [여기](javascript:alert) {SCRIPT}"
DESK = """
from agents import Agent, function_tool
from triage import Desk

@function_tool(needs_approval=True)
def cancel_order() -> str:
    return "cancelled"

desk = Desk.from_agent(Agent(name="Orders", tools=[cancel_order]), key="florist", title="꽃집")
desk.color = "#ffd400"
"""


@contextmanager
def other_site(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("widget")


@pytest.fixture(scope="module")
def shop(folder):
    with other_site(folder) as origin:
        yield origin


@pytest.fixture(scope="module")
def server(browser, folder, shop):
    (folder / "desks").mkdir()
    (folder / "desks/florist.py").write_text(DESK, "utf-8")
    settings = {"api_key": "the-key", "shortcuts": "off", "embed_origins": shop, "desks": folder / "desks"}
    steps = iter([Call("cancel_order"), Say(ANSWER)])
    with Loopback(lambda _: next(steps)) as provider, Server(folder, provider=provider, **settings) as server:
        yield server


@pytest.fixture
def session_id(server, folder):
    """The shop's backend starts a session for its user, and writes the tag into its page."""
    started = server.http.post("/api/sessions", json={"desk": "florist", "user": {"id": "u1"}}, headers=KEY)
    session_id = started.json()["session_id"]
    tag = f'<script src="{server.url}/widget.js" data-desk="florist" data-session="{session_id}"></script>'
    (folder / "index.html").write_text(f"<!doctype html>{tag}")
    return session_id


def test_a_known_user_chats_on_an_allowed_site_with_no_key_in_the_browser(phone, server, shop, session_id):
    page = phone.new_page()
    page.goto(shop)
    chat = page.frame_locator("iframe")
    expect(page.get_by_role("button", name="꽃집")).to_have_css("background-color", "rgb(255, 212, 0)")
    press(page, "꽃집")
    submit(chat, "주문 취소해 주세요")
    chat.locator(".choices button").first.click()

    expect(chat.locator(".answer").last.locator(".ai")).to_be_visible()
    expect(chat.locator(".answer").last).to_contain_text(SCRIPT)
    expect(chat.get_by_role("link")).to_have_text(["반품 안내 (shop.example)"])
    expect(chat.locator("h1")).to_have_text("꽃집")
    assert "Triage" not in page.frames[1].content()
    assert server.http.get(f"/api/sessions/{session_id}", headers=KEY).json()["message_count"] == 4
    press(chat, "도움이 됐어요")
    expect(chat.locator("[aria-pressed=true]")).to_have_count(1)

    page.reload()
    press(page, "꽃집")
    expect(chat.locator(".user p")).to_have_text(["주문 취소해 주세요", "네"])
    press(chat, "닫기")
    expect(page.get_by_role("button", name="꽃집")).to_be_focused()


@pytest.mark.usefixtures("session_id")
def test_another_site_is_refused(browser, folder):
    with other_site(folder) as stranger, browser.new_page() as page:
        with page.expect_console_message(lambda line: "frame-ancestors" in line.text):
            page.goto(stranger)
        expect(page.get_by_role("button")).to_have_count(0)


def test_the_services_own_page_asks_for_the_key_and_discloses_the_llm(phone, server):
    page = phone.new_page()
    page.goto(server.url)
    for key, note in (("wrong", "운영자에게"), ("the-key", "맞지 않아요")):
        expect(page.locator("#key-note")).to_contain_text(note)
        page.fill("#key-value", key)
        page.press("#key-value", "Enter")
    expect(page.locator("#footnote")).to_contain_text("생성형 AI")
