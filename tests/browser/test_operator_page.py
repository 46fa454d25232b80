import pytest

from tests.servers import OPERATOR_TOKEN, Server

MARKUP = "<script>alert(1)</script><img src=x>"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("operator")) as server:
        for message in ("3천만원 6개월", "상담원 연결해 주세요", MARKUP):
            server.http.post("/api/chat", json={"message": message}).raise_for_status()
        yield server


def sign_in(browser, server, token):
    page, errors = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", errors.append)
    page.goto(f"{server.url}/operator")
    page.get_by_label("Operator token").fill(token)
    page.keyboard.press("Enter")
    return page, errors


def test_an_operator_finds_a_flagged_session_whose_markup_stays_text(browser, server):
    page, errors = sign_in(browser, server, OPERATOR_TOKEN)
    assert "front_desk to eligibility: 1" in page.get_by_role("img").get_attribute("aria-label")
    page.reload()
    page.get_by_role("button", name="<script>").press("Enter")
    assert page.locator(".said").inner_text() == MARKUP
    assert page.locator("main script, main img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.locator("#flag").select_option("human_requested")
    page.get_by_text("1 session, 1 turn").wait_for()
    assert page.locator("#sessions strong").all_inner_texts() == ["상담원 연결해 주세요"]
    assert errors == []


def test_a_wrong_token_is_refused_and_not_kept(browser, server):
    page, _ = sign_in(browser, server, "wrong")
    page.get_by_text("That is not the operator token.").wait_for()
    assert page.evaluate("sessionStorage.length") == 0
