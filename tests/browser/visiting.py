"""What a visitor does on the chat page."""

SCRIPT = "<img src=x onerror=window.ran=1>"
PHONE = {"width": 360, "height": 700}
STREAM = "**/api/chat/stream"


def open_tab(context, url):
    page = context.new_page()
    page.goto(url)
    page.locator("#welcome").wait_for()
    return page


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def submit(page, text):
    page.locator("#message").fill(text)
    page.locator("#message").press("Enter")
    page.locator("#send[aria-disabled=false]").wait_for()


def answered(page, act):
    """Does something that sends a message, and gives the reply."""
    with page.expect_response(lambda response: response.url.endswith("/stream") and response.ok) as sent:
        act()
    page.locator("#send[aria-disabled=false]").wait_for()
    request = sent.value.request
    # A repeated request_id gives the stored reply.
    return page.request.post(request.url.removesuffix("/stream"), data=request.post_data_json).json()


def say(page, text):
    return answered(page, lambda: submit(page, text))


def overflowing(page):
    """What sticks out of the screen, apart from the row of facts, which scrolls."""
    return page.evaluate("""[...document.querySelectorAll("body *")]
        .filter((each) => each.checkVisibility() && !each.matches(".unseen, aside *"))
        .filter((each) => each.getBoundingClientRect().right > innerWidth)
        .map((each) => each.outerHTML.slice(0, 80))""")
