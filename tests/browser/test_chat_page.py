import json

import pytest

from tests.browser.visiting import SCRIPT, STREAM, answered, open_tab, overflowing, press, say, submit
from tests.servers import OPERATOR

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

REQUEST = "3000만원 6개월"


def stored(site, reply):
    return site.http.get(f"/api/sessions/{reply['session_id']}")


def lose_the_next_answer(page):
    """As on a connection that has dropped, no event comes either."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route(STREAM, lose, times=1)


@pytest.fixture
def unlistening(chat):
    chat.route("**/events?*", lambda route: route.abort())
    return chat


def test_a_second_tap_does_not_answer_the_next_question(chat, site):
    asked = say(chat, REQUEST)
    with chat.expect_request(STREAM) as sent:
        chat.evaluate("""async () => {
            const tap = () => document.querySelector(".choices button")?.click();
            const next = new Promise((resolve) => {
                const hasChoices = () => document.querySelector(".choices") && resolve();
                new MutationObserver(hasChoices).observe(offers, {childList: true});
            });
            const tappedAt = performance.now();
            performance.now = () => tappedAt; // However slow the server is, the taps are close together.
            tap();
            await next;
            tap();
        }""")

    assert sent.value.post_data_json["question_id"] == asked["question"]["id"]
    expect(chat.locator(".user")).to_have_count(2)
    assert stored(site, asked).json()["message_count"] == 4


def test_an_answer_to_a_question_that_another_tab_closed_is_refused(unlistening, site):
    asked = say(unlistening, REQUEST)
    site.http.post("/api/chat", json={"session_id": asked["session_id"], "message": "아니요"})
    unlistening.locator(".choices button").first.click()

    expect(unlistening.get_by_role("alert")).to_contain_text("보내지 않았어요")
    expect(unlistening.locator(".user p")).to_have_text([REQUEST, "아니요"])
    assert stored(site, asked).json()["message_count"] == 4


def test_yes_after_a_lost_reply_shows_the_question_instead_of_answering_it(unlistening, site):
    first = say(unlistening, "3000만원")
    lose_the_next_answer(unlistening)
    submit(unlistening, "6개월")
    submit(unlistening, "예")

    expect(unlistening.locator(".user p")).to_have_text(["3000만원", "6개월"])
    expect(unlistening.locator(".choices")).to_be_visible()
    expect(unlistening.locator("#message")).to_have_value("예")
    assert stored(site, first).json()["message_count"] == 4


def test_a_hung_server_gets_a_retry_that_does_not_double_the_message(unlistening):
    page = unlistening
    say(page, "3000만원")
    page.clock.install()
    page.route(STREAM, lambda route: route.fetch(), times=1)  # Answered, and never delivered.
    page.fill("#message", "6개월")
    with page.expect_request(STREAM):
        page.press("#message", "Enter")
    page.clock.fast_forward(16_000)
    reply = answered(page, lambda: press(page, "다시 시도"))

    assert reply["message_count"] == 4
    expect(page.locator(".user p")).to_have_text(["3000만원", "6개월"])
    expect(page.get_by_role("alert")).to_be_empty()


def test_back_returns_to_the_conversation_and_a_reload_offers_it(chat, site):
    first = say(chat, "3000만원")
    chat.goto(f"{site.url}/healthz")
    chat.go_back()
    expect(chat.locator(".user p")).to_have_text(["3000만원"])

    chat.route("**/api/desks", lambda route: route.abort(), times=1)
    chat.reload()
    press(chat, "다시 시도")
    press(chat, "이어서 하기")
    expect(chat.locator(".user p")).to_have_text(["3000만원"])
    assert say(chat, "6개월")["session_id"] == first["session_id"]


def test_reset_asks_first_and_says_erased_only_when_it_was(chat, site):
    before = say(chat, "3000만원")
    press(chat, "새 상담")
    press(chat, "취소")
    chat.route("**/api/reset", lambda route: route.abort(), times=1)
    press(chat, "새 상담")
    press(chat, "지우고 새로 시작")
    expect(chat.get_by_role("alert")).to_contain_text("연결하지 못했어요")
    expect(chat.locator("#status")).to_be_empty()
    assert stored(site, before).status_code == 200

    press(chat, "다시 시도")
    expect(chat.locator("#status")).to_contain_text("지우고")
    expect(chat.locator(".message, #facts li, #earlier li")).to_have_count(0)
    assert stored(site, before).status_code == 404


def test_an_expired_session_says_so_and_keeps_the_message(unlistening, site):
    site.http.post("/api/reset", json={"session_id": say(unlistening, "3000만원")["session_id"]})
    submit(unlistening, "6개월")
    expect(unlistening.get_by_role("alert")).to_contain_text("만료")
    press(unlistening, "새로 시작")
    expect(unlistening.locator("#welcome")).to_be_visible()
    assert answered(unlistening, unlistening.locator("#send").click)["state"]["months"] == 6


def test_a_person_is_heard_after_a_reconnect_and_markup_stays_text(unlistening, site):
    page = unlistening
    session_id = say(page, "상담원 연결해 주세요")["session_id"]
    assert say(page, SCRIPT + "w" * 80)["answer"] == ""
    waiting = site.http.get("/api/inbox", headers=OPERATOR).json()["sessions"]
    handle = next(each["id"] for each in waiting if session_id.startswith(each["id"]))
    texts = [f"**{SCRIPT}**", "두 번째"]
    site.http.post(f"/api/inbox/{handle}/reply", json={"text": texts[0]}, headers=OPERATOR)
    page.unroute("**/events?*")
    expect(page.locator(".person .text")).to_have_text(texts[:1], timeout=20_000)
    site.http.post(f"/api/inbox/{handle}/reply", json={"text": texts[1]}, headers=OPERATOR)

    expect(page.locator(".person .text")).to_have_text(texts)
    expect(page.locator("#presence")).to_contain_text("대화하고 있어요")
    expect(page.locator(".answer")).to_have_count(1)
    assert page.locator("#log img").count() == 0
    assert overflowing(page) == []
    site.http.post(f"/api/inbox/{handle}/release", json={}, headers=OPERATOR)
    expect(page.locator("#presence")).to_be_empty()


def test_a_thumb_down_flags_that_answer(chat, site):
    reply = say(chat, "3000만원")
    say(chat, "6개월")
    press(chat, "도움이 안 됐어요")
    expect(chat.locator("[aria-pressed=true]")).to_have_count(1)
    turns = site.http.get(f"/api/sessions/{reply['session_id']}/trace").json()["turns"]
    assert ["unhelpful" in turn["flags"] for turn in turns] == [True, False]


def test_the_browsers_language_is_the_default_and_a_switch_holds(browser, site):
    with browser.new_context(locale="de-DE") as context:
        page = open_tab(context, site.url)
        assert say(page, "?")["language"] == "en"
        page.click("#language")
        assert say(page, "30 million won for 6 months")["language"] == "ko"
        assert answered(page, page.locator(".choices button").first.click)["language"] == "ko"
        page.reload()
        expect(page.locator("#reset")).to_have_accessible_name("새 상담")
        keys = "import('/static/texts.js').then(({TEXTS}) => Object.values(TEXTS).map(Object.keys))"
        page.locator("#welcome").wait_for()
        korean, english = page.evaluate(keys)
    assert korean == english


def test_enter_does_not_send_while_hangul_is_being_composed(chat):
    chat.fill("#message", "안녕")
    chat.dispatch_event("#message", "keydown", {"key": "Enter", "isComposing": True})
    chat.dispatch_event("#message", "keydown", {"key": "Enter", "keyCode": 229})
    expect(chat.locator("#message")).to_have_value("안녕")

    chat.dispatch_event("#message", "keydown", {"key": "Enter", "keyCode": 13})
    expect(chat.locator(".user p")).to_have_text(["안녕"])


def test_memory_is_applied_shown_and_erased(chat, site):
    made = site.http.post("/api/memory", json={"values": {"savings_banks": False}}).json()
    chat.evaluate("(id) => localStorage.setItem('triage.memory.parking', id)", made["memory_id"])
    assert say(chat, "700만원")["state"]["savings_banks"] is False

    chat.click("#show-memory")
    expect(chat.locator("#memory-values")).to_have_text("저축은행 포함아니요")
    chat.click("#erase-memory")
    expect(chat.locator("#memory-note")).to_contain_text("지웠어요")
    assert site.http.get(f"/api/memory/{made['memory_id']}").status_code == 404


def test_the_address_picks_a_desk_whose_data_shows_as_json(phone, site):
    page = open_tab(phone, f"{site.url}/?desk=tickets")
    reply = answered(page, page.locator("#openers button").first.click)
    assert json.loads(page.locator("#log pre").inner_text()) == reply["data"]


def test_handoffs_and_text_show_as_they_arrive(chat):
    def arrive(event, **data):
        text = f"event: {event}\ndata: {json.dumps(data, ensure_ascii=False)}\n\n"
        chat.evaluate("(bytes) => bytes.forEach((b) => wire.enqueue(Uint8Array.of(b)))", list(text.encode()))

    chat.evaluate("""() => {
        window.fetch = async () => new Response(new ReadableStream({start: (wire) => window.wire = wire}));
    }""")
    chat.locator("#openers button").first.click()
    arrive("handoff", **{"from": "front_desk", "to": "comparator"})
    expect(chat.locator(".draft strong")).to_have_text("비교 담당")
    arrive("delta", text="하나 ")
    arrive("delta", text="둘")
    expect(chat.locator(".draft .text")).to_have_text("하나 둘")
    arrive("delta", text="셋", replace=True)
    expect(chat.locator(".draft .text")).to_have_text("셋")
    arrive("error", code="turn_timeout")
    expect(chat.get_by_role("alert")).to_contain_text("오래 걸려서")
    expect(chat.locator(".draft")).to_have_count(0)
