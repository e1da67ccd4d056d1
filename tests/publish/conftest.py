import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


# Not for the whole session: Playwright holds the thread's event loop, which a notebook's kernel client needs.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=[*QUIET, "--disable-gpu", "--no-first-run"])
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails on any console error, dialog, or request for something not on the disk."""
    contexts, faults = [], []

    def call(path, phone=False, fragment="", **settings):
        contexts.append(browser.new_context(offline=True, **(PHONE if phone else {}), **settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.requested = []
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield call
    for context in contexts:
        context.close()
    assert faults == []
