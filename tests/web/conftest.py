import os
import threading

import pytest

from tests.support.browser import NO_CHROMIUM, find_chromium, launch
from tests.support.ui_server import Ui


# Not for the whole session: while Playwright is up, asyncio.run fails in this thread.
@pytest.fixture(scope="module")
def chromium():
    if not find_chromium():
        (pytest.fail if os.environ.get("ANEK_REQUIRE_BROWSER") == "1" else pytest.skip)(NO_CHROMIUM)
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """Fails the test on a script error, a dialog or a breach of the page's security policy."""
    page = chromium.new_page(viewport={"width": 1280, "height": 800})
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
    page.on("console", lambda message: "Policy" in message.text and trouble.append(message.text))
    yield page
    page.context.close()
    assert trouble == []


@pytest.fixture
def ui(project, closing):
    return closing(Ui(project, "--no-open"))


@pytest.fixture
def stalling_bot(project, bot):
    """Two scenarios. The agent answers one at once, and the other when `release` is set."""
    release = threading.Event()
    agent = bot(lambda message: "Hello" if message == "quick" or release.wait(60) else "Late")
    agent.release = release
    for line in ("quick", "slow"):
        steps = f'When the user says "{line}"', 'Then the response should contain "Hello"'
        project.scenario(*steps, name=f"features/{line}.feature")
    yield agent
    release.set()
