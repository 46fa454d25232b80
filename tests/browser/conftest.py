import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Closed with each module, because Playwright's event loop would be in the way of async tests."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)
