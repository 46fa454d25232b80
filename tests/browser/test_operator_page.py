import pytest

from tests.browser.visiting import PHONE, SCRIPT, open_tab, say
from tests.servers import OPERATOR_TOKEN, Server

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

PATIENT = {"timeout": 30_000}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("operator"), staffed="on") as server:
        for number in range(52):
            tell(server, f"hello {number}", desk="clinic")
        yield server


def tell(server, message, **fields):
    return server.http.post("/api/chat", json={"message": message, **fields}).raise_for_status().json()


@pytest.fixture
def sign_in(browser):
    """Each call is another operator, in a browser of their own."""
    contexts, faults = [], []

    def sign_in(url, name="", token=OPERATOR_TOKEN):
        contexts.append(context := browser.new_context(viewport=PHONE))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        page = context.new_page()
        page.goto(url)
        page.get_by_label("Your name").fill(name)
        page.get_by_label("Operator token").fill(token)
        page.keyboard.press("Enter")
        return page

    yield sign_in
    for context in contexts:
        context.close()
    assert not faults


def write(operator, text):
    operator.get_by_label("Reply to the user").fill(text)
    operator.get_by_label("Reply to the user").press("Enter")


def test_bot_to_person_to_bot_across_two_servers_and_a_kill(tmp_path, new_postgres_database, phone, sign_in):
    settings = {"database_url": new_postgres_database(), "staffed": "on"}
    with Server(tmp_path, **settings) as users, Server(tmp_path, **settings) as operators:
        user = open_tab(phone, users.url)
        say(user, "3천만원 6개월")
        say(user, "상담원 연결해 주세요")
        assert say(user, SCRIPT)["answer"] == ""

        operator = sign_in(f"{operators.url}/operator", "Kim")
        operator.get_by_role("link", name="Waiting under a minute").click()
        expect(operator.get_by_label("Known facts")).to_contain_text("3,000만")
        operator.get_by_role("button", name="Take", exact=True).click()
        write(operator, f"안녕하세요 {SCRIPT}")
        expect(user.locator(".person .text")).to_have_text([f"안녕하세요 {SCRIPT}"], **PATIENT)

        users.kill()
        write(operator, "계세요?")
        expect(operator.locator(".answer.person")).to_have_count(2)
        users.launch().wait_until_ready()
        expect(user.locator(".person .text")).to_have_text([f"안녕하세요 {SCRIPT}", "계세요?"], **PATIENT)
        say(user, "네 있어요")
        expect(operator.locator(".said").last).to_have_text("네 있어요", **PATIENT)

        operator.get_by_label("Note for the agent").fill("wants a longer period")
        operator.get_by_role("button", name="Release").click()
        operator.get_by_text("The agents have this conversation.").wait_for()
        expect(user.locator("#presence")).to_be_empty(**PATIENT)
        reply = say(user, "12개월로 바꿔줘")
        assert (reply["with_person"], reply["state"]["months"], reply["state"]["amount"]) == (
            False,
            12,
            30_000_000,
        )

        shown = user.locator(".message").evaluate_all("all => all.map((each) => each.classList[1])")
        assert shown == ["user", "answer"] * 2 + ["user", "person", "person", "user", "user", "answer"]
        assert operator.locator("main img").count() == user.locator(".message img").count() == 0
        assert reply["session_id"] not in operator.content() + operator.url
        assert operator.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_second_operator_is_told_who_took_it(server, sign_in):
    handle = tell(server, "human please", desk="clinic")["session_id"][:16]
    first, second = (sign_in(f"{server.url}/operator?session={handle}", name) for name in ("Kim", "Lee"))
    second.get_by_role("button", name="Take", exact=True).wait_for()
    second.route("**/api/traces/*", lambda route: route.abort())  # Its page is a moment behind.
    first.get_by_role("button", name="Take", exact=True).click()
    first.get_by_text("You have it.").wait_for()
    second.get_by_role("button", name="Take", exact=True).click()
    expect(second.locator("#action-problem")).to_contain_text("Kim #")
    expect(second.get_by_label("Reply to the user")).to_be_hidden()


def test_the_address_keeps_the_filters_the_page_and_the_open_session(server, sign_in):
    page = sign_in(f"{server.url}/operator")
    page.get_by_role("link", name="Sessions", exact=True).click()
    page.get_by_role("searchbox").fill("HELLO")
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="52 sessions").wait_for()
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".sessions strong")).to_have_text(["hello 1", "hello 0"])
    page.get_by_role("link", name="hello 0").click()

    page.reload()
    expect(page.locator(".said")).to_have_text("hello 0")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download replay").click()
    assert "say: hello 0" in download.value.path().read_text(encoding="utf-8")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("HELLO")
    page.get_by_text("51–52 of 52").wait_for()


def test_where_users_leave_quotes_the_question_and_leads_to_its_sessions(server, sign_in):
    asked = tell(server, "3천만원 6개월")["question"]["text"]
    page = sign_in(f"{server.url}/operator?view=summary")
    page.get_by_role("link").filter(has_text=asked[:20]).click()
    expect(page.locator(".sessions strong")).to_have_text(["3천만원 6개월"])


@pytest.mark.parametrize(
    ("token", "told"), [("wrong", "not the operator token"), ("토큰", "keyboard to English")]
)
def test_a_wrong_token_is_explained_and_not_kept(server, sign_in, token, told):
    page = sign_in(f"{server.url}/operator", token=token)
    page.get_by_text(told).wait_for()
    assert page.evaluate("sessionStorage.length") == 0
