"""The reference, follow-up tries, drafts and the forecast, on the page and beside it."""

import csv

import pytest
from playwright.sync_api import expect

from anek.records import BASELINE, DRAFT_TAG, TRAFFIC_TAG
from tests.analysis.test_reference_gate import REFERENCE, Shop, suite
from tests.support.runs import make_run, save_run
from tests.web.pages import MARIA, assert_reports_agree, section


@pytest.fixture
def regressed(project, bot, spawning):
    """B is a known failure, and C has broken since the reference."""
    suite(project)
    shop = Shop(project, bot)
    shop.record(script={"case B": ["no bye"]})
    script = {"case B": ["no bye"], "case C": ["ok"]}
    return shop.run(*REFERENCE, "--csv", "out.csv", "--markdown", "out.md", script=script)


def test_the_regression_comes_first_and_a_known_failure_reads_as_known(project, regressed, page):
    answer = "1 scenario is worse than before and 1 scenario is known to fail."
    assert answer in regressed.stdout and answer in (project.root / "out.md").read_text("utf-8")
    assert ", tried again" not in regressed.stdout
    rows = list(csv.DictReader((project.root / "out.csv").read_text("utf-8-sig").splitlines(True)))
    assert len(rows) > sum(row["purpose"] == "plan" for row in rows) == 10

    assert_reports_agree(project, page)
    expect(page.locator("h2").first).to_have_text("Against the reference")
    expect(page.locator(".answer").first).to_have_text(answer)
    expect(page.locator(".cause")).to_contain_text(['contain "bye"', "AllowedKnown failure"])
    expect(page.locator(".tabs")).to_contain_text("Trials 10")
    section(page, "Against the reference").get_by_role("link", name="case C").click()
    page.get_by_role("link", name="try 2").click()
    expect(page.locator(".chat h2").first).to_have_text(f"{BASELINE} · tried again")


def test_a_run_of_drafts_leads_with_its_forecast(project, page):
    run = make_run(2, [BASELINE], outcome=lambda _, index: "passed" if index else "failed")
    for scenario, traffic in zip(run.header.plan.scenarios, (0.2, 0.6), strict=True):
        scenario.tags, scenario.traffic = [DRAFT_TAG, f"{TRAFFIC_TAG}:{traffic:.0%}"], traffic
    save_run(run, project.root / "anek-results")
    assert_reports_agree(project, page)
    expect(page.locator("h1")).to_contain_text("Only drafts ran")
    expect(page.locator(".status-key")).to_have_text("1 passed1 failed")
    forecast = section(page, "Real users")
    expect(forecast.locator(".answer")).to_contain_text("About 75%")
    expect(forecast.locator(".answer")).to_be_in_viewport()
    expect(forecast.locator("tbody tr").first).to_contain_text("Forgotten password · draft20%")
    expect(page.locator(".cause")).to_contain_text("A draft decides nothing.")


def test_a_count_that_leaves_drafts_out_opens_a_list_that_does_too(page, show):
    run = make_run(3, [BASELINE], outcome=lambda *_: "passed")
    run.scenarios["s00002"].tags = [DRAFT_TAG]
    show(run)
    expect(page.locator(".heatmap th", has_text="Double charge")).to_contain_text("draft")
    page.get_by_role("link", name="2 passed").click()
    expect(page.locator(".trial-row")).to_have_count(2)
    page.get_by_role("link", name="Without drafts").click()
    expect(page.locator(".trial-row .who").last).to_have_text(f"{BASELINE} · draft")


def test_failing_drafts_stand_below_the_scenarios_that_count(page, show):
    run = make_run(3, [BASELINE], outcome=lambda _, index: "passed" if index else "failed")
    run.scenarios["s00000"].tags = [DRAFT_TAG]
    show(run)
    expect(page.locator(".heatmap tbody th").last).to_contain_text("draft")
    expect(section(page, "Scenarios").locator(".answer")).to_contain_text("Counting drafts, 1 of 3")


def test_opening_clicking_and_starting_anew_are_not_typing(page, show):
    run = make_run(1, ["maria_garcia"], outcome=lambda *_: "passed")
    first, second = run.transcripts[MARIA].turns
    first.how, first.sent = "opened", ""
    second.how, second.sent, second.restarted = "clicked", "Refund", True
    show(run, at=f"trials/{MARIA}")
    expect(page.locator(".aside")).to_contain_text(["opened the chat", "A new conversation"])
    expect(page.locator(".message.user")).to_have_text(["RefundUser · clicked"])
