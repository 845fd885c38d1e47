"""`anek ui`, used in a browser."""

import re

from playwright.sync_api import expect

from anek.store import list_runs, load_labels, load_run
from tests.support.runs import make_run, save_run

MARKUP = "<img src=x onerror=alert(1)>"


def start_run(page, ui, url):
    page.goto(ui.url)
    page.get_by_role("link", name="New run").click()
    page.get_by_label("Agent URL").fill(url)
    page.get_by_role("button", name="Start run").click()


def test_start_a_run_watch_it_end_then_judge_it_again(page, project, stalling_bot, ui):
    start_run(page, ui, stalling_bot.chat)
    expect(page.get_by_text("1 of 2 trials finished")).to_be_visible()
    expect(page.locator(".trial-row").get_by_role("img")).to_have_accessible_name("Passed")
    stalling_bot.release.set()
    expect(page.locator("h1")).to_have_text("Passed")
    assert project.results["summary"]["passed"] == 2

    steps = 'When the user says "slow"', 'Then the response should contain "Goodbye"'
    project.scenario(*steps, name="features/slow.feature")
    page.get_by_role("link", name="Judge again").click()
    page.get_by_role("button", name="Judge", exact=True).click()
    expect(page.locator("h1")).to_have_text("Failed")
    expect(page.locator(".cause")).to_contain_text("Goodbye")
    assert len(list_runs(project.root / "anek-results")) == len(stalling_bot.heard) == 2


def test_cancel_keeps_what_finished(page, project, stalling_bot, ui):
    start_run(page, ui, stalling_bot.chat)
    expect(page.get_by_text("1 of 2 trials finished")).to_be_visible()
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("row", name="Running").get_by_role("link").click()
    page.get_by_role("button", name="Cancel run").click()
    expect(page.locator("h1")).to_have_text("Interrupted")
    assert (project.results["exit_code"], project.results["summary"]["passed"]) == (130, 1)


def test_a_refusal_is_shown_and_the_form_is_kept(page, project, bot, ui):
    agent = bot(lambda _: "Hello")
    project.scenario('When the user says "hi"', f"Then the moon is {MARKUP}")
    start_run(page, ui, agent.chat)
    expect(page.locator("h1")).to_have_text("The run did not start")
    expect(page.locator(".notice")).to_contain_text("features/test.feature:5")
    expect(page.locator(".notice")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Go back").click()
    expect(page.get_by_label("Agent URL")).to_have_value(agent.chat)
    assert agent.requests == []


def test_the_demo_takes_one_click(page, project, ui):
    page.goto(ui.url)
    expect(page.get_by_text("No runs yet")).to_be_visible()
    page.get_by_role("button", name="Run the demo").click()
    expect(page.locator(".heatmap")).to_contain_text("maria_garcia")
    expect(page.locator(".headline")).to_contain_text(f"of {project.results['summary']['total']}")
    page.locator(".status-key").get_by_role("link", name="failed").click()
    page.locator(".trial-row").first.click()
    page.get_by_role("button", name="Run again").click()
    expect(page.locator(".headline")).to_contain_text("0 of 1 trial passed")
    assert project.results["trials"][0]["fault"] is None


def test_overrule_a_verdict(page, project, ui):
    run = make_run(scenarios=1, run_id="one", outcome=lambda *_: "failed")
    folder = save_run(run, project.root / "anek-results")
    trial = "s00000-maria_garcia-bot-1"
    page.goto(f"{ui.url}#/runs/one/trials/{trial}")
    check = page.get_by_role("article", name="maria_garcia").locator(".check", has_text="the goal")
    check.get_by_role("button", name="Overrule").click()
    page.keyboard.type(f"just fine {MARKUP}\n")
    expect(check).to_contain_text("Overruled: marked as passed")
    [label] = load_labels(folder)
    assert (label.trial, label.step, label.passed) == (trial, 3, True)
    assert load_run(folder).gradings[trial].status == "failed"

    page.reload()
    expect(check).to_contain_text(f"Overruled: marked as passed · just fine {MARKUP}")
    check.get_by_role("button", name="Change").click()
    check.get_by_role("button", name="Confirm failed").click()
    expect(check).to_contain_text("Confirmed as failed")
    page.get_by_role("link", name="Summary").click()
    expect(page.locator("section", has_text="that a person marked")).to_contain_text("1 check")
    assert [label.passed for label in load_labels(folder)] == [False]

    project.anek("report", "one", "--html", "copy.html")
    page.goto((project.root / "copy.html").as_uri())
    expect(page.locator("section", has_text="that a person marked")).to_contain_text("1 check")
    page.goto(f"{(folder / 'report.html').as_uri()}#/trials/{trial}")
    expect(check).to_contain_text(f"Confirmed as failed · just fine {MARKUP}")


def test_past_runs_their_trend_and_a_comparison(page, project, ui):
    for name, status in (("a-good", "passed"), ("b-bad", "failed")):
        run = make_run(scenarios=12, run_id=name, outcome=lambda *_, status=status: status)
        save_run(run, project.root / "anek-results")
    page.goto(ui.url)
    expect(page.locator("tbody tr")).to_contain_text(["b-badFailed0 of 60", "a-goodPassed60 of 60"])
    expect(page.locator(".trend").get_by_role("link")).to_have_count(2)
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_role("heading", name="Newly failing: 12 scenarios")).to_be_visible()
    page.get_by_role("link", name="0 of 1").first.click()
    expect(page).to_have_url(re.compile("#/runs/b-bad/trials/"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    saved = download.value.path().read_text(encoding="utf-8")
    assert "anek run b-bad" in saved
    assert ui.token not in saved


def test_browse_features_and_personas(page, project, ui):
    project.scenario(f'When the user says "{MARKUP}"', 'Then the response should contain "a"')
    project.write("personas/ana.yaml", f"name: ana\ndescription: Writes {MARKUP}\n")
    page.goto(ui.url)
    page.get_by_role("link", name="Personas").click()
    expect(page.locator("article", has_text="ana")).to_contain_text(f"Writes {MARKUP}")
    page.get_by_role("link", name="Features").click()
    page.get_by_role("link", name="Test", exact=True).click()
    expect(page.locator(".source")).to_contain_text(f'When the user says "{MARKUP}"')
    page.get_by_role("link", name="Run Example").click()
    expect(page.get_by_label("Only “Example”")).to_be_checked()
