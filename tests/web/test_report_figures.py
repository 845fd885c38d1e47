"""The page's figures say one thing, and the terminal, Markdown and results.json say the same."""

import re
import shlex
from string import ascii_lowercase

import pytest
from playwright.sync_api import expect

from anek.analysis.wording import percent
from anek.records import BASELINE, Gates, Reply, Score, ToolCall
from anek.report.page.document import WEB
from anek.report.text import dollars, duration
from tests.support.runs import make_run, save_run
from tests.web.pages import MARIA, assert_reports_agree, section, squeezed


def uneven_run(**options):
    """Four scenarios for all personas and six for one. `new` breaks two, and fixes the six."""

    def outcome(trial, index):
        return "failed" if (index >= 4 if trial.agent == "old" else index < 2) else "passed"

    run = make_run(10, agents=("old", "new"), repeat=3, outcome=outcome, **options)
    plan = run.header.plan
    plan.trials = [t for t in plan.trials if t.scenario_id < "s00004" or t.persona == BASELINE]
    return run


def test_each_figure_has_one_weighting_and_names_it(page, show):
    show(uneven_run())
    comparison = section(page, "Comparison")
    expect(comparison.locator("table").first).to_contain_text("old60 of 7877%new48 of 7862%")
    expect(comparison).to_contain_text("A pass rate counts each trial once")
    expect(comparison.locator(".standing")).to_be_hidden()
    comparison.get_by_text("How sure is this?").click()
    expect(comparison.get_by_role("row", name="All personas")).to_contain_text("77%62%")
    expect(comparison.locator(".standing")).to_contain_text(
        "each scenario once, new is ahead in 6, level in 2 and behind in 2: a win rate of 70%"
    )
    expect(comparison.locator(".answer")).to_contain_text(
        "newly fails 2 scenarios and newly passes 6"
    )
    expect(comparison.locator("h3").first).to_have_text("Newly failing: 2 scenarios")
    expect(comparison.locator("table").nth(1).locator("tbody tr")).to_have_count(2)


def test_a_persona_is_set_against_the_baseline_on_its_own_scenarios(project, page):
    save_run(uneven_run(), project.root / "anek-results")
    terminal = squeezed(project.anek("report").stdout)
    assert "maria_garcia ✗ failed 6 of 12 50%" in terminal
    assert "maria_garcia 50% against 50%" in terminal
    assert "24 of 30 80%" in terminal
    page.goto((project.run_folder / "report.html").as_uri())
    row = section(page, "Personas").get_by_role("row", name="maria_garcia").last
    expect(row).to_contain_text("6 of 1250%The sameOn shared scenarios: 50% against 50%")


def test_the_comparison_and_regressions_come_first_and_each_card_names_its_agent(page, show):
    run = make_run(
        6, agents=("old", "new"), outcome=lambda t, i: "failed" if fails(t, i) else "passed"
    )
    show(run)
    expect(page.locator("h2").first).to_have_text("Comparison")
    expect(page.locator(".cause").first).to_contain_text("On new · newly failing · 1 trial")
    expect(page.locator(".cause").nth(1)).to_contain_text("On old · 5 trials")
    expect(page.locator("main")).not_to_contain_text("everyone")
    whose = page.locator(".heatmap tbody th .muted")
    expect(whose).to_have_text([re.compile("^old"), re.compile("^new")] * 6)
    lines = section(page, "Scenarios").locator(".answer").inner_text().splitlines()
    assert [line[:7] for line in lines] == ["On old:", "On new:"]


def fails(trial, index):
    return index > 0 if trial.agent == "old" else index == 0 and trial.persona == "gen_z_user"


@pytest.mark.parametrize("cell", ["0 of 1", "Forgotten password, gen_z_user: failed"])
def test_a_newly_failing_cell_opens_beside_the_old_agent(page, show, cell):
    show(agents=("old", "new"), outcome=lambda t, i: "failed" if fails(t, i) else "passed")
    page.get_by_role("link", name=cell).first.click()
    expect(page.locator(".chat h2")).to_have_text(["gen_z_user · new", "gen_z_user · old"])


def test_between_two_runs_too(project, page, ui):
    for run_id, status in (("before", "passed"), ("after", "failed")):
        run = make_run(1, [BASELINE], run_id=run_id, outcome=lambda *_, status=status: status)
        save_run(run, project.root / "anek-results")
    page.goto(f"{ui.url}#/compare?first=before&second=after")
    page.get_by_role("link", name="0 of 1").click()
    expect(page.locator(".chat-head")).to_contain_text(["Failed", "run beforePassed"])


def test_errors_are_marked_apart_and_are_not_the_agent_s_rate(page, show):
    def outcome(trial, index):
        return "passed" if index < 2 and trial.persona == BASELINE else "error"

    show(scenarios=9, outcome=outcome)
    rows = section(page, "Personas").locator("table").first.locator("tbody tr")
    expect(rows.first).to_contain_text("2 of 2100%7")
    expect(rows.nth(1)).to_contain_text("Not measured9")
    expect(page.locator("main")).not_to_contain_text(re.compile(r"22%|\b0%"))


def test_an_outage_is_shown_however_many_ways_there_are_to_fail(project, page):
    run = make_run(20, [BASELINE], outcome=lambda _, index: "failed" if index else "error")
    for letter, grading in zip(ascii_lowercase, run.gradings.values(), strict=False):
        update = {"text": f"it is {letter}", "kind": letter}
        grading.steps = [step.model_copy(update=update) for step in grading.steps]
    save_run(run, project.root / "anek-results")
    terminal = project.anek("report").stdout
    [outage] = [cause["title"] for cause in project.results["causes"] if cause["status"] == "error"]
    assert outage in terminal
    page.goto((project.run_folder / "report.html").as_uri())
    expect(page.locator(".cause", has_text="not measured")).to_be_visible()


def test_a_card_shows_a_tool_s_error_and_a_long_reply_once(page, show):
    run = make_run(1, [BASELINE], outcome=lambda *_: "failed")
    [transcript], [grading] = run.transcripts.values(), run.gradings.values()
    call = ToolCall(name="billing", error="503 upstream")
    transcript.turns[0].messages = Reply("Please\nhold. " + "on " * 200, [call]).messages
    grading.steps[1].message = 'did not find "reset link" in "Please hold. on on…"'
    show(run)
    card = page.locator(".cause").first
    expect(card).to_contain_text("billing (failed: 503 upstream)")
    expect(card).not_to_contain_text("did not find")


def test_labels_are_counted_for_each_persona(page, show):
    run = make_run(9, [BASELINE, "gen_z_user"], outcome=lambda *_: "passed")
    for place, grading in enumerate(run.gradings.values()):
        grading.scores = [Score(metric="tone", label="courteous" if place < 12 else "rude")]
    show(run)
    cells = section(page, "Scores").get_by_role("row", name="Tone").locator("td")
    expect(cells).to_have_text(["Tone", "12 courteous6 rude", *["6 courteous3 rude"] * 2])


@pytest.mark.parametrize("astray", [True, False])
def test_the_marked_turn_is_where_the_chat_left_the_baseline_s_path(project, page, show, astray):
    run = make_run(1, outcome=lambda trial, _: "failed" if trial.id == MARIA else "passed")
    grading, turns = run.gradings[MARIA], run.transcripts[MARIA].turns
    grading.steps[1].status, grading.steps[3].quote_turn = "passed", 2
    if not astray:
        turns[0].messages = Reply(
            "Of course! I sent the reset link details to your email."
        ).messages
    show(run)
    card = page.locator(".cause")
    expect(card.locator("ins").last).to_have_text("contraseña por favor" if astray else "por favor")
    expect(card.get_by_text("At turn 1, it left the path")).to_have_count(int(astray))
    expect(card).to_contain_text("It takes about five minutes.")


def test_a_run_of_skipped_trials_does_not_look_passed(project, page):
    save_run(make_run(outcome=lambda *_: "skipped"), project.root / "anek-results")
    assert "✓" not in project.anek("report", "--markdown", "out.md").stdout
    assert "✅" not in (project.root / "out.md").read_text("utf-8")
    page.goto((project.run_folder / "report.html").as_uri())
    expect(page.locator("h1")).to_have_class("skipped")


def test_each_section_starts_with_a_sentence_and_keeps_its_statistics_behind(page, show):
    show(agents=("old", "new"), repeat=3, scores=True)
    for title in ("Comparison", "Failures", "Personas", "Scenarios", "Scores", "Speed and cost"):
        expect(section(page, title).locator("h2 + .answer")).to_have_text(re.compile(r"\w.*\.$"))
    assert not re.search(r"points \(|All 3 pass|Blame|percentile", page.inner_text("main"))


def test_the_page_terminal_markdown_and_json_agree(project, page):
    run = uneven_run(scores=True, gates=Gates(min_win_rate=0.5, max_persona_gap=0.1))
    for trial in run.header.plan.trials[::17]:
        run.gradings[trial.id].status = run.statuses[trial.id] = "error"
    save_run(run, project.root / "anek-results")
    project.anek("report")
    results = project.results
    (duel,) = results["comparison"]["head_to_heads"]

    def rate(own):
        measured = own["passed"] + own["failed"]
        assert own["measured_rate"] == own["passed"] / measured
        return f"{own['passed']} of {measured} {percent(own['measured_rate'])}"

    figures = [
        duel["conclusion"],
        f"a win rate of {percent(duel['win_rate'])}",
        duel["pass_rate"]["figure"],
        *(f"{agent['name']} {rate(agent['rate'])}" for agent in results["agents"]),
        *(rate(row["rate"]) for row in results["persona_rows"]),
        *(row["gap"]["figure"] for row in results["persona_rows"] if row["gap"]),
        *(f"{s['mean']:.2f}" for a in results["agents"] for s in a["scores"] if s["mean"]),
    ]
    assert_reports_agree(project, page, *figures)


def test_the_page_rounds_as_the_terminal_does(page):
    source = (WEB / "format.js").read_text("utf-8").replace("export ", "")
    formats = "(n) => [fixed(n / 200, 2), percent(n / 1000), duration(n * 12.5), dollars(n / 8000)]"
    drawn = page.evaluate(f"() => {{ {source}; return [...Array(1001).keys()].map({formats}) }}")
    assert drawn == [
        [f"{n / 200:.2f}", percent(n / 1000), duration(n * 12.5 / 1000), dollars(n / 8000)]
        for n in range(1001)
    ]


def test_a_run_that_was_cut_off_names_itself_in_the_resume_command(page, show):
    show(outcome=lambda _, index: "unfinished" if index else "passed", run_id="first")
    expect(page.locator(".notice code")).to_have_text("anek run --resume first")


def test_the_rerun_command_asks_for_the_secret_of_a_url(project, bot, spawning, page):
    agent = bot(lambda _: "No")
    project.scenario('When I say "Hi"', 'Then I should see "Yes"')
    project.anek("run", "--agent", f"{agent.chat}?api_key=s3cret-value-1")
    page.goto(f"{(project.run_folder / 'report.html').as_uri()}#/trials")
    page.locator(".trial-row").click()
    again = project.anek(*shlex.split(page.inner_text(".command code"))[1:])
    assert (again.code, agent.heard, "secret" in again.output) == (2, ["Hi"], True)
