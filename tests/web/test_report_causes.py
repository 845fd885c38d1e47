"""Proven causes and a hunt's findings, in every report."""

import csv
import shlex
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from anek.records import Change, Finding
from tests.support.runs import make_run
from tests.web.pages import MARIA, assert_reports_agree, maria_fails_on_passwords, section

FILES = ("--markdown", "out.md", "--junit", "out.xml", "--csv", "out.csv")


def failure_messages(project):
    failures = ElementTree.parse(project.root / "out.xml").findall(".//failure")
    return [failure.get("message") for failure in failures]


def explained(agents=("bot",), **fields):
    """Two failures. Maria typed "Hola, I forgot my contraseña por favor", and one word did it."""
    run = make_run(2, agents=agents, outcome=maria_fails_on_passwords)
    proven = {
        "conclusion": "cause",
        "message": "failed 3 of 3 tries with the change, and 0 of 3 without",
        "changes": [Change(turn=1, plain="password", worded="contraseña")],
        "plain_lines": ["I forgot my password"],
        "failing_lines": ["I forgot my contraseña"],
    }
    place = {"scenario": "Forgotten password", "path": "a.feature", "line": 4, "step": "a check"}
    run.add(Finding(trial=MARIA, persona="maria_garcia", agent="bot", **place, **proven | fields))
    return run


def test_the_demo_opens_on_the_proven_words_and_each_report_counts_alike(project, spawning, page):
    printed = project.anek("demo", "--offline").stdout
    project.anek("report", *FILES)
    explanation = project.results["explanation"]
    words = [change["worded"] for each in explanation["findings"] for change in each["changes"]]
    markdown = (project.root / "out.md").read_text("utf-8")
    first_screen = markdown.partition("<details>")[0]
    for text in (printed, first_screen):
        assert explanation["summary"] in text
        assert [word for word in words if word not in text] == []
    assert printed.count("traced to") == 1 and "too little evidence" not in printed
    assert [m.startswith("Cause: ") for m in failure_messages(project)] == [True] * len(words)
    rows = csv.DictReader((project.root / "out.csv").read_text("utf-8-sig").splitlines(True))
    assert sum(bool(row["cause"]) for row in rows) == len(words)

    assert "may be chance" not in printed and len(printed.splitlines()) < 60
    assert_reports_agree(project, page)
    causes = section(page, "Causes")
    expect(causes.locator(".answer")).to_have_text(explanation["summary"])
    expect(causes.locator("ins").first).to_be_in_viewport()
    marked = causes.locator("ins").all_inner_texts()
    assert len(marked) == len(words) and {"pw", "contraseña", "bill"} <= set(marked)
    causes.get_by_role("link", name="See all").first.click()
    expect(page.locator(".trial-row")).to_have_count(explanation["groups"][0]["count"])
    page.locator(".trial-row").first.click()
    command = page.inner_text(".command code")
    assert f"Rerun    {command}" in printed
    project.anek(*shlex.split(command)[1:])
    (again,) = project.results["trials"]
    assert (again["id"] in page.url, again["status"], again["fault"]) == (True, "failed", None)


def test_a_chat_marks_only_the_proven_words(page, show):
    show(explained())
    expect(section(page, "Causes").locator(".answer")).to_contain_text("1 more was not looked at")
    expect(page.locator(".heatmap tbody th p.muted")).to_have_text(
        ["fails on the words of maria_garcia", "failed for maria_garcia (one try each)"]
    )
    open_ones = section(page, "Failures").locator(".cause:visible")
    expect(open_ones).to_contain_text(['contain "unlock"'])
    section(page, "Causes").get_by_role("link", name="maria_garcia").click()
    chat = page.get_by_role("article", name="maria_garcia")
    expect(chat.locator("ins")).to_have_text(["contraseña"])
    expect(chat.locator("del")).to_have_text(["password"])
    expect(page.locator(".notice")).to_contain_text('Cause: "password" → "contraseña" (failed 3')


def test_the_proven_words_are_on_the_first_screen_of_a_comparison_too(page, show):
    show(explained(agents=("bot", "new")))
    expect(page.get_by_text('Proven to break it: "password" → "contraseña".')).to_be_in_viewport()
    expect(section(page, "Causes").locator(".cause")).to_contain_text("On bot")


def test_an_unfair_wording_is_the_voice_s_fault(page, show):
    show(explained(same_meaning=False, meaning_reason="It asks for something else."))
    card = section(page, "Causes").locator(".cause")
    expect(card).to_contain_text("the voice is at fault and not the agent. It asks for something")


def test_a_failure_with_no_cause_says_why(page, show):
    show(explained(conclusion="plain_fails", message="the plain words fail too", changes=[]))
    expect(section(page, "Causes")).to_contain_text("1 trial with no cause: the plain words fail")
    card = section(page, "Failures").locator(".cause", has_text="reset link")
    expect(card).to_contain_text("None was found: the plain words fail too.")


@pytest.fixture
def hunted(project, bot, spawning):
    """The agent knows "password" and no other word for it, and never knows the opening hours."""
    agent = bot(lambda line: "A reset link" if "password" in line else "Sorry")
    project.scenario('When I say "I forgot my password"', 'Then I should see "reset"')
    project.scenario('When I say "Are you open?"', 'Then I see "9"', name="features/b.feature")
    return project.anek("hunt", "--agent", agent.chat, "--offline", "--budget", 60, *FILES)


def test_a_hunt_leads_with_its_findings_and_claims_no_rate(project, hunted, page):
    (finding,) = project.results["hunt"]["findings"]
    wording = " ".join(finding["lines"][0].split())
    markdown = (project.root / "out.md").read_text("utf-8")
    assert wording in markdown.partition("### This run")[0] and "Pass rate" not in markdown
    assert [wording in message for message in failure_messages(project)] == [True]
    assert "No finding" in (project.root / "out.xml").read_text("utf-8")

    assert_reports_agree(project, page)
    expect(page.locator("h2").first).to_have_text("Findings")
    card = section(page, "Findings").locator(".cause")
    expect(card).to_contain_text(f"PassesI forgot my passwordFails{wording}")
    expect(card).to_be_in_viewport()
    expect(page.locator("main")).not_to_contain_text("ass rate")
    card.get_by_role("link").click()
    expect(page.locator(".chat-head")).to_contain_text(["Failed", "neutral_baselinePassed"])
    again = project.anek(*shlex.split(page.inner_text(".command code"))[1:])
    assert "1 of 1 failure traced" in again.stdout
