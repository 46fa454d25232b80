import pytest

from tests.browser.visiting import SCRIPT, answered, open_tab, overflowing, press
from triage.desks.parking.notes import notes

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect


def fill(page, label, text):
    page.get_by_label(label, exact=True).last.fill(text)


def calculate(page):
    return answered(page, lambda: press(page, "이 조건으로 계산하기"))


def plan_quickly(page, amount="30,000,000"):
    press(page, "내 조건")
    fill(page, "맡길 돈", amount)
    press(page.get_by_role("dialog"), "6개월")
    page.get_by_label("질문 없이").check()
    return calculate(page)


def test_the_editor_sets_dates_flows_and_held_accounts(chat):
    press(chat, "내 조건")
    fill(chat, "맡길 돈", "5000000")
    chat.get_by_label("날짜까지").check()
    fill(chat, "돈을 찾는 날", "2027-03-15")
    chat.get_by_text("들어오고 나갈 돈").click()
    press(chat, "입출금 추가")
    chat.get_by_label("나가요").check()
    fill(chat, "금액", "1000000")
    fill(chat, "날짜", "2027-02-10")
    chat.get_by_text("지금 가진 통장").click()
    press(chat, "통장 추가")
    chat.get_by_label("통장", exact=True).select_option("kakao-safe-box")
    fill(chat, "잔액", "9000000")
    assert overflowing(chat) == []

    press(chat, "이 조건으로 계산하기")
    expect(chat.locator(".editor [role=alert]")).not_to_be_empty()
    expect(chat.locator(".message")).to_have_count(0)
    fill(chat, "맡길 돈", "2천만")
    press(chat, "이 조건으로 계산하기")
    expect(chat.get_by_label("맡길 돈")).to_be_focused()
    fill(chat, "맡길 돈", "20000000")
    state = calculate(chat)["state"]

    assert (state["amount"], state["ends_on"]) == (20_000_000, "2027-03-15")
    assert state["flows"] == [{"on": "2027-02-10", "amount": -1_000_000, "monthly": False}]
    assert [(held["product_id"], held["amount"]) for held in state["held"]] == [("kakao-safe-box", 9_000_000)]


def test_the_editor_changes_an_earlier_answer_and_nothing_else(chat):
    answered(chat, chat.locator("#openers button").first.click)
    before = answered(chat, chat.locator(".choices button").first.click)
    [given] = before["view"]["editor"]["answers"]
    press(chat, "내 조건")
    chat.get_by_text("앞서 한 답").click()
    chat.get_by_label(given["label"], exact=True).select_option("no")
    with chat.expect_request("**/stream") as sent:
        after = calculate(chat)

    assert sent.value.post_data_json["set"] == {"answers": {given["fact"]: "no"}}
    assert after["state"]["answers"] == {given["fact"]: "no"}


def test_every_common_question_names_a_note_that_exists(chat):
    press(chat, "자주 묻는 질문")
    reply = answered(chat, lambda: press(chat.get_by_role("dialog"), "신용점수"))
    keys = chat.evaluate("import('/static/texts.js').then(({TEXTS}) => Object.keys(TEXTS.ko))")
    topics = {key.removeprefix("question.") for key in keys if key.startswith("question.")}

    assert notes("ko")["credit_score"].text in reply["answer"]
    assert "credit_score" in topics <= notes("ko").keys()


def test_the_ranking_is_one_tap_away_and_follows_the_amount_and_the_filters(chat, site):
    def nets(**query):
        rows = site.http.get("/api/parking/ranking", params={"months": 3, **query}).json()["products"]
        return [f"{row['net']:,}원" for row in rows]

    shown = chat.locator("tbody td:last-child b")
    press(chat, "금리 순위")
    fill(chat, "금액", "500000")
    expect(shown).to_have_text(nets(amount=500_000))
    chat.get_by_label("1금융권만").check()
    chat.get_by_label("우대 조건 채우면").check()
    filtered = nets(amount=500_000, savings_banks=False, assume="all")
    expect(shown).to_have_text(filtered)
    for row in (0, 2):
        chat.locator("tbody input").nth(row).check()
    chat.get_by_label("고른 것만 비교").check()

    expect(shown).to_have_text([filtered[0], filtered[2]])
    expect(chat.locator("tbody strong").first).to_contain_text(SCRIPT)
    assert overflowing(chat) == []
    press(chat, "이 금액으로 플랜 받기")
    expect(chat.get_by_label("맡길 돈")).to_have_value("500,000")


def test_plans_lead_with_the_next_step_and_come_back_in_a_later_visit(chat, phone, site):
    plan_quickly(chat, "7,000,000")
    reply = plan_quickly(chat)
    chat.close()
    page = open_tab(phone, site.url)
    press(page, "이어서 하기")
    card = page.locator(".advice:not(.superseded) .card")
    starred = reply["data"]["starred"]

    expect(page.locator(".superseded")).to_have_count(1)
    expect(card.locator(".net b")).to_have_text(f"{starred['net']:,}원")
    expect(card.locator(".next-step p")).to_have_text(reply["view"]["next_step"])
    expect(card.locator(".next-step")).to_be_in_viewport()
    expect(card.locator(".accounts strong").first).to_contain_text(SCRIPT)

    card.get_by_text("날짜별 잔액").click()
    card.get_by_role("slider").press("End")
    last = [account["balances"][-1]["amount"] for account in starred["accounts"]]
    expect(card.locator(".chart dd")).to_contain_text([f"{won // 10_000:,}만" for won in last])
    card.get_by_text("전체 순서와 날짜").click()
    with page.expect_download() as saved:
        press(card, "캘린더에 넣기")
    assert starred["steps"][0]["on"].replace("-", "") in saved.value.path().read_text("utf-8")
    assert overflowing(page) == []
    assert page.evaluate("window.ran") is None
