import json
from pathlib import Path

import pytest

from tests.servers import Server
from triage.engine.desk import Say
from triage.testing.loopback import Loopback, Refusal

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

CATALOG = Path(__file__).parents[2] / "triage/savings/catalog.toml"
SCRIPT = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"
PHONE = {"width": 360, "height": 700}
STREAM = "**/api/chat/stream"


@pytest.fixture(scope="module", autouse=True)
def llm_server(browser, tmp_path_factory):
    """Launched first and not waited for, so that the two servers start at the same time."""
    with Loopback(lambda _: Say("반가워요.")) as provider:
        server = Server(tmp_path_factory.mktemp("llm"), provider=provider, api_key="the-key", shortcuts="off")
        yield server.launch(), provider
        server.stop()


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """Every product's name starts with a script."""
    folder = tmp_path_factory.mktemp("page")
    catalog = folder / "catalog.toml"
    catalog.write_text(CATALOG.read_text("utf-8").replace('\nname = "', f'\nname = "{SCRIPT}'), "utf-8")
    with Server(folder, catalog=catalog) as server:
        yield server


@pytest.fixture
def context(browser):
    """A test fails if any of its tabs throws or breaks the content security policy."""
    faults = []
    context = browser.new_context(reduced_motion="reduce")
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield context
    context.close()
    assert not faults


@pytest.fixture
def page(context, server):
    return open_tab(context, server)


def open_tab(context, server):
    page = context.new_page()
    page.goto(server.url)
    page.locator("#welcome").wait_for()
    return page


def submit(page, text):
    page.fill("#message", text)
    page.press("#message", "Enter")
    page.locator(".draft").wait_for(state="detached")


def answered(page, act):
    """Does something that sends a message, and gives the reply."""
    with page.expect_response(lambda response: response.url.endswith("/stream") and response.ok) as sent:
        act()
    page.locator(".draft").wait_for(state="detached")
    request = sent.value.request
    # A repeated request_id gives the stored reply.
    return page.request.post(request.url.removesuffix("/stream"), data=request.post_data_json).json()


def say(page, text):
    return answered(page, lambda: submit(page, text))


def finish(page, reply, *choices):
    """Presses the given buttons in turn, and then the first, until no question is open."""
    choices = list(choices)
    while reply["question"]:
        name = choices.pop(0) if choices else reply["question"]["choices"][0]
        reply = answered(page, page.get_by_role("button", name=name, exact=True).click)
    return reply


def overflowing(page):
    return page.evaluate("""[...document.querySelectorAll("body *")]
        .filter((each) => each.checkVisibility() && !each.matches(".unseen"))
        .filter((each) => each.getBoundingClientRect().right > innerWidth)
        .map((each) => each.outerHTML.slice(0, 80))""")


def test_a_consultation_by_buttons_ends_in_the_plans(page):
    first = answered(page, page.locator("#openers button").first.click)
    reply = finish(page, first, "잘 모르겠어요", "아니요")
    data, view = reply["data"], reply["view"]
    best = view["plans"][data["recommended"]]

    assert list(reply["state"]["answers"].values())[:3] == ["unsure", "no", "yes"]
    expect(page.locator("#facts li")).to_have_text(reply["facts"])
    expect(page.locator("#team [aria-current]")).to_have_text("결과 안내 담당")
    expect(page.locator(".card .net")).to_have_text([f"{plan['net']:,}원" for plan in data["plans"]])
    expect(page.locator(".bare b")).to_have_text([f"{p['net_without_bonuses']:,}원" for p in data["plans"]])
    expect(page.locator(".card:has(.badge) h3")).to_have_text(best["title"])
    expect(page.locator(".warnings li")).to_have_text(best["warnings"] + view["unsure"])
    expect(page.locator(".timeline time")).to_have_count(len(best["steps"]))

    nets = [data["present"]["net"], *(plan["net"] for plan in data["plans"])]
    bars = [bar.bounding_box()["width"] for bar in page.locator(".chart .fill").all()]
    assert bars == pytest.approx([max(bars) * net / max(nets) for net in nets], abs=2)

    page.locator(".card").first.click()
    total = page.get_by_text(view["plans"]["single"]["calculation"][-2])
    expect(total).to_be_hidden()
    page.get_by_text("계산 과정 보기").click()
    expect(total).to_be_visible()


def test_markup_stays_text_and_nothing_overflows_a_phone(page):
    page.set_viewport_size(PHONE)
    assert overflowing(page) == []
    say(page, SCRIPT + "w" * 80)
    finish(page, say(page, "700만원 3개월"))
    page.get_by_text("계산 과정 보기").click()
    page.click("#progress summary")

    expect(page.locator(".user p").first).to_contain_text(SCRIPT)
    for place in (".accounts strong", ".timeline p", ".calculation li"):
        expect(page.locator(place).first).to_contain_text(SCRIPT)
    assert page.locator("#log script, #log img[onerror]").count() == 0
    assert page.evaluate("window.ran") is None
    assert overflowing(page) == []
    expect(page.locator("#send")).to_be_in_viewport(ratio=1)


def test_reset_erases_the_session_and_starts_another(page, server):
    before = say(page, "700만원")
    page.get_by_role("button", name="새 상담").click()
    expect(page.locator(".message, #facts li")).to_have_count(0)
    after = say(page, "3개월")

    assert server.http.get(f"/api/sessions/{before['session_id']}").status_code == 404
    assert (after["state"]["amount"], after["message_count"]) == (None, 2)


def test_a_reload_starts_anew_and_offers_to_continue(page):
    dropped = say(page, "900만원")
    page.reload()
    expect(page.locator("#continue")).to_be_visible()
    kept = say(page, "700만원 3개월")
    assert kept["session_id"] != dropped["session_id"]

    page.reload()
    page.click("#continue")
    expect(page.locator(".user p")).to_have_text(["700만원 3개월"])
    reply = answered(page, page.get_by_role("button", name="아니요").click)
    assert (reply["session_id"], reply["message_count"]) == (kept["session_id"], 4)


def test_two_tabs_never_share_a_session(page):
    first = say(page, "700만원")
    page.reload()
    expect(page.locator("#continue")).to_be_visible()
    with page.expect_popup() as opened:  # Like a duplicated tab, it gets a copy of sessionStorage.
        page.evaluate("window.open(location.href)")
    other = opened.value
    other.locator("#welcome").wait_for()
    other.reload()
    other.locator("#welcome").wait_for()
    expect(other.locator("#continue")).to_be_hidden()
    second = say(other, "900만원")

    page.click("#continue")
    expect(page.locator("#facts li")).to_have_text(["금액 700만원"])
    assert say(page, "3개월")["session_id"] == first["session_id"] != second["session_id"]
    expect(other.locator("#facts li")).to_have_text(["금액 900만원"])


def test_a_retry_after_a_lost_answer_does_not_double_the_message(page):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    say(page, "700만원")
    page.route(STREAM, lose_the_answer, times=1)
    submit(page, "3개월")
    expect(page.get_by_role("alert")).to_contain_text("연결하지 못했어요")
    reply = answered(page, page.get_by_role("button", name="다시 시도").click)

    assert reply["message_count"] == 4
    expect(page.locator(".user p")).to_have_text(["700만원", "3개월"])
    expect(page.get_by_role("alert")).to_be_empty()


def test_enter_does_not_send_while_hangul_is_being_composed(page):
    page.fill("#message", "안녕")
    page.dispatch_event("#message", "keydown", {"key": "Enter", "isComposing": True})
    page.dispatch_event("#message", "keydown", {"key": "Enter", "keyCode": 229})
    expect(page.locator("#message")).to_have_value("안녕")

    page.dispatch_event("#message", "keydown", {"key": "Enter", "keyCode": 13})
    expect(page.locator(".user p")).to_have_text(["안녕"])


def test_an_expired_session_says_so_and_keeps_the_message(page, server):
    server.http.post("/api/reset", json={"session_id": say(page, "700만원")["session_id"]})
    submit(page, "3개월")
    expect(page.get_by_role("alert")).to_contain_text("만료")
    page.get_by_role("button", name="새로 시작").click()
    assert answered(page, page.locator("#send").click)["state"]["months"] == 3


def test_memory_is_kept_shown_and_erased(page, server):
    memory_id = say(page, "저축은행은 빼고 기억해줘")["memory_id"]
    page.reload()
    page.locator("#welcome").wait_for()
    assert say(page, "700만원")["state"]["savings_banks"] is False

    page.click("#show-memory")
    expect(page.locator("#memory-values")).to_have_text("저축은행 포함아니요")
    page.click("#erase-memory")
    expect(page.locator("#memory-note")).to_contain_text("지웠어요")
    assert server.http.get(f"/api/memory/{memory_id}").status_code == 404

    page.click("#close-memory")
    page.evaluate("(id) => localStorage.setItem('triage.engine.memory.parking', id)", memory_id)
    assert say(page, "3개월")["memory_id"] is None
    assert page.evaluate("localStorage.getItem('triage.engine.memory.parking')") is None


def test_english_reaches_the_page_and_the_server(page):
    page.click("#language")
    expect(page.locator("#desk [value=shop]")).to_contain_text("needs an LLM key")
    assert say(page, "?")["language"] == "en"
    keys = page.evaluate(
        "import('/static/texts.js').then(({TEXTS}) => Object.values(TEXTS).map(Object.keys))"
    )
    assert keys[0] == keys[1]


def test_another_desk_shows_its_data_as_json(page):
    page.select_option("#desk", "tickets")
    reply = answered(page, page.locator("#openers button").first.click)
    assert json.loads(page.locator("#log pre").inner_text()) == reply["data"]


def test_no_plan_is_marked_when_staying_is_best(page):
    assert finish(page, say(page, "700만원 3개월, 지금 금리 9% 받고 있어"))["data"]["reason"] == "stay"
    expect(page.locator(".advice .recommended")).to_contain_text("그대로 두면")


def test_handoffs_and_text_show_as_they_arrive(page):
    def arrive(event, **data):
        text = f"event: {event}\ndata: {json.dumps(data, ensure_ascii=False)}\n\n"
        page.evaluate("(bytes) => bytes.forEach((b) => wire.enqueue(Uint8Array.of(b)))", list(text.encode()))

    page.evaluate("""() => {
        window.fetch = async () => new Response(new ReadableStream({start: (wire) => window.wire = wire}));
    }""")
    page.locator("#openers button").first.click()
    arrive("handoff", **{"from": "front_desk", "to": "comparator"})
    expect(page.locator("#team [aria-current]")).to_have_text("비교 담당")
    arrive("delta", text="하나 ")
    arrive("delta", text="둘")
    expect(page.locator(".draft .text")).to_have_text("하나 둘")
    arrive("delta", text="셋", replace=True)
    expect(page.locator(".draft .text")).to_have_text("셋")
    arrive("error", code="turn_timeout")
    expect(page.get_by_role("alert")).to_contain_text("오래 걸려서")
    expect(page.locator(".draft")).to_have_count(0)


def test_a_key_is_asked_for_and_an_llm_is_disclosed(context, llm_server):
    server, provider = llm_server
    page = context.new_page()
    page.goto(server.wait_until_ready().url)
    for key, note in (("wrong", "운영자에게"), ("the-key", "맞지 않아요")):
        expect(page.locator("#key-note")).to_contain_text(note)
        page.fill("#key-value", key)
        page.press("#key-value", "Enter")
    expect(page.locator("#footnote")).to_contain_text("생성형 AI")

    submit(page, "안녕하세요")
    expect(page.locator(".answer .ai")).to_be_visible()
    provider.script = lambda _: Refusal(401)
    submit(page, "고마워요")
    expect(page.locator(".degraded")).to_be_visible()
    expect(page.locator(".ai")).to_have_count(1)
