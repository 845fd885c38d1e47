"""Runs, their trend, comparing and labelling in `anek ui`, used in a browser."""

import re

from playwright.sync_api import expect

from anek.store import load_labels
from tests.support.runs import make_run, save_run
from tests.support.ui_server import Ui


def saved(project, run_id, day, status="passed", *, header=(), **options):
    options = {"scenarios": 2, "outcome": lambda *_: status} | options
    run = make_run(run_id=run_id, **options)
    run.header.started_at = f"2027-01-{day:02}T12:00:00.000+00:00"
    for name, value in dict(header).items():
        setattr(run.header, name, value)
    return save_run(run, project.root / "anek-results")


def test_runs_says_what_the_runs_own_page_says(page, project, ui):
    saved(project, "unjudged", 1, "skipped")
    page.goto(f"{ui.url}#/runs/unjudged")
    expect(page.locator("h1")).to_have_text("Skipped")
    figures = page.locator(".headline").inner_text()
    page.get_by_role("link", name="Runs").click()
    expect(page.locator("tbody td").nth(1)).to_have_text(f"Skipped{figures}")


def test_the_trend_keeps_errors_apart_from_the_agents_rate(page, project, ui):
    saved(project, "good", 1)
    saved(project, "judge-down", 2, "error")
    saved(project, "one-trial", 3, "failed", header={"flags": {"trial": ["a"]}})
    saved(project, "other-files", 4, "failed", header={"flags": {"paths": ["a.feature"]}})
    saved(project, "few-errors", 5, outcome=lambda t, _: "error" if "gen_z" in t.id else "passed")
    page.goto(ui.url)
    trend = page.locator(".trend")
    expect(trend.locator("h2")).to_have_text(
        "100% of trials passed in the latest of these runs, as before."
    )
    expect(trend.get_by_role("link")).to_have_count(3)
    assert trend.locator("polyline").get_attribute("points") == "0,0 100,0"
    expect(trend.locator(".unrated a")).to_have_accessible_name(re.compile("not measured, 10 err"))
    expect(trend.get_by_role("link", name="8 of 8 trials passed, 2 errors")).to_be_visible()


def test_compare_picks_the_right_pair_and_says_what_each_run_was(page, project, ui):
    saved(project, "oldest", 1)
    saved(project, "stranger", 2, agents=("other",), header={"flags": {"tags": "@smoke"}})
    saved(project, "newer", 3, "failed")
    saved(project, "rejudged", 4, header={"regraded": True, "derived_from": ["oldest"]})
    before, after = page.get_by_label("Before"), page.get_by_label("After")
    for opened, pair in {"oldest": "newer", "newer": "newer", "rejudged": "rejudged"}.items():
        page.goto(f"{ui.url}#/runs/{opened}")
        expect(page.locator(f"a[href$='compare?run={opened}']")).to_be_visible()
        page.get_by_role("link", name="Compare").click()
        expect(before).to_have_value("oldest")
        expect(after).to_have_value(pair)
    expect(after.locator("option")).to_contain_text(
        ["judged again by anthropic/claude-sonnet-5-6", "Failed", "other · all features · @smoke"]
    )

    after.select_option("newer")
    expect(page.get_by_role("heading", name="Newly failing: 2 scenarios")).to_be_visible()
    expect(after).to_be_focused()
    expect(page.locator(".answer").first).to_contain_text("After")
    before.select_option("rejudged")
    page.get_by_role("link", name="Swap them").click()
    expect(before).to_have_value("newer")


def test_enter_keeps_a_confirmed_verdict_and_a_label_can_be_removed(page, project, ui):
    folder = saved(project, "one", 1, "failed")
    page.goto(f"{ui.url}#/runs/one/trials/s00000-maria_garcia-bot-1")
    checks = page.get_by_role("article", name="maria_garcia").locator(".check")
    other, check = checks.filter(has_text="should contain"), checks.filter(has_text="the goal")
    for each in (other, check):
        each.get_by_role("button", name="Overrule").click()
        each.get_by_role("button", name="Confirm failed").click()
    check.get_by_role("button", name="Change").click()
    page.keyboard.type("quite right\n")
    expect(check).to_contain_text("Confirmed as failed · quite right")

    check.get_by_role("button", name="Change").click()
    check.get_by_role("button", name="Remove").click()
    expect(check.get_by_role("button", name="Overrule")).to_be_focused()
    assert [(label.step, label.passed) for label in load_labels(folder)] == [(1, False)]


def test_back_finds_the_same_row_though_the_list_has_grown(page, project, ui):
    for number in range(45):
        saved(project, f"run{number:02}", 1, scenarios=1, personas=("ana",))
    page.goto(ui.url)
    page.get_by_role("button", name="Show 15 more").click()
    link = page.get_by_role("row", name="run02").get_by_role("link")
    link.click()
    expect(page.locator("h1")).to_have_text("Passed")
    page.evaluate("history.back()")
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()

    saved(project, "from-a-terminal", 2)
    expect(page.locator("tbody tr")).to_have_count(46)
    expect(link).to_be_focused()


def test_back_from_a_trial_finds_the_comparison_as_it_was(page, project, ui):
    saved(project, "good", 1, scenarios=30)
    saved(project, "bad", 2, "failed", scenarios=30)
    page.goto(f"{ui.url}#/compare")
    page.get_by_role("button", name="Show 20 more").click()
    link = page.get_by_role("link", name="0 of 1").nth(25)
    link.click()
    expect(page.locator(".chats")).to_be_visible()
    page.evaluate("history.back()")
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()


def test_a_tab_from_before_a_restart_says_what_to_do(page, project, closing):
    first = Ui(project, "--no-open")
    try:
        page.goto(first.url)
        expect(page.get_by_text("No runs yet")).to_be_visible()
    finally:
        first.close()
    expect(page.locator(".notice")).to_contain_text("The server has stopped")
    closing(Ui(project, "--no-open", "--port", first.origin.rpartition(":")[2]))
    expect(page.locator(".notice")).to_contain_text("This address is out of date")
    page.reload()
    expect(page.locator("h1")).to_have_text("This address is out of date")


def test_runs_names_every_path_that_a_run_took(project, ui):
    saved(project, "both", 1, header={"flags": {"paths": ["anek-drafts", "features"]}})
    assert ui.api.get("/runs").json()[0]["scope"] == "anek-drafts, all features"
