import os
import subprocess
import threading

import pytest

from anek.analysis.analyse import analyse
from anek.cli.main import CRASHED
from anek.report.formats.html import render_html
from tests.support.browser import (
    NO_CHROMIUM,
    NO_FIREFOX,
    find_chromium,
    find_firefox,
    launch,
    launch_firefox,
)
from tests.support.project import Finished
from tests.support.runs import make_run
from tests.support.ui_server import PATIENCE, Ui
from tests.web.pages import maria_fails_on_passwords


def _lacking(why):
    (pytest.fail if os.environ.get("ANEK_REQUIRE_BROWSER") == "1" else pytest.skip)(why)


# Not for the whole session: while Playwright is up, asyncio.run fails in this thread.
@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright):
    if not find_chromium():
        _lacking(NO_CHROMIUM)
    with launch(playwright) as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(playwright, tmp_path_factory):
    if not find_firefox():
        _lacking(NO_FIREFOX)
    with launch_firefox(playwright, tmp_path_factory.mktemp("firefox")) as browser:
        yield browser


@pytest.fixture(params=["chromium", "firefox"])
def page(request):
    """Fails the test on a script error, a dialog or a breach of the page's security policy."""
    page = request.getfixturevalue(request.param).new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(PATIENCE * 1000)
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
    page.on("console", lambda message: "Policy" in message.text and trouble.append(message.text))
    yield page
    page.context.close()
    assert trouble == []


@pytest.fixture
def show(page, tmp_path):
    """Opens the report of a run, or of one made from `options`, at an address."""

    def open_report(run=None, at="", **options):
        run = run or make_run(**{"outcome": maria_fails_on_passwords} | options)
        file = tmp_path / "report.html"
        file.write_text("".join(render_html(analyse(run))), encoding="utf-8")
        page.goto(f"{file.as_uri()}#/{at}")
        page.locator("main > :not(.loading)").first.wait_for(state="attached")

    return open_report


@pytest.fixture
def spawning(project, monkeypatch):
    """Gives `project.anek` a process of its own, as a live run needs while Playwright is up."""

    def anek(*args):
        process = project.spawn(*args, stderr=subprocess.PIPE)
        printed, errors = process.communicate()
        assert CRASHED not in errors, errors
        return Finished(process.returncode, printed + errors, printed)

    monkeypatch.setattr(project, "anek", anek)


@pytest.fixture
def ui(project, closing):
    return closing(Ui(project, "--no-open"))


@pytest.fixture
def stalling_bot(project, bot):
    """Two scenarios. The agent answers one at once, and the other when `release` is set."""
    release = threading.Event()
    agent = bot(lambda line: "Hello" if line == "quick" or release.wait(PATIENCE * 2) else "Late")
    project.write("anek.config.yaml", f"timeout: {PATIENCE * 3}s")
    agent.release = release
    for line in ("quick", "slow"):
        steps = f'When the user says "{line}"', 'Then the response should contain "Hello"'
        project.scenario(*steps, name=f"features/{line}.feature")
    yield agent
    release.set()
