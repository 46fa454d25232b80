import shutil
from pathlib import Path

import pytest

from tests.browser.visiting import PHONE, SCRIPT, open_tab
from tests.servers import Server

CATALOG = Path(__file__).parents[2] / "triage/savings/catalog.toml"


@pytest.fixture(scope="module")
def browser():
    """Closed with each module, because Playwright's event loop would be in the way of async tests."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The server that the chat page's tests share. Every product's name starts with a script."""
    folder = tmp_path_factory.mktemp("page")
    catalog = folder / "catalog.toml"
    catalog.write_text(CATALOG.read_text("utf-8").replace('\nname = "', f'\nname = "{SCRIPT}'), "utf-8")
    with Server(folder, catalog=catalog, staffed="on") as server:
        yield server


@pytest.fixture
def phone(browser):
    """A Korean phone. A test fails if any of its tabs throws or runs into the content security policy."""
    faults = []
    context = browser.new_context(locale="ko-KR", viewport=PHONE, reduced_motion="reduce")
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield context
    context.close()
    assert not faults


@pytest.fixture
def chat(phone, site):
    return open_tab(phone, site.url)
