"""report.html, opened from disk in a browser."""

import re

import pytest
from playwright.sync_api import expect

from anek.analysis.analyse import analyse
from anek.records import BASELINE, Gates, Message, TextPart
from anek.report.formats.html import render_html
from tests.support.runs import make_run
from tests.web.pages import MARIA, maria_fails_on_passwords, section

MARKUP = "</script><img src=x onerror=alert(1)>"


def test_it_opens_on_the_verdict_then_gates_then_causes(page, show):
    show(gates=Gates(max_persona_gap=0.1))
    expect(page.locator("h1")).to_have_text("Failed")
    expect(page.locator(".headline")).to_contain_text("28 of 30 trials passed")
    gates = page.get_by_role("list", name="Gates")
    expect(gates).to_contain_text(re.compile("Persona gap at most 10 points.*Not met"))
    expect(page.locator("h2").first).to_have_text("Failures")
    cause = page.locator(".cause", has_text='should contain "reset link"')
    expect(cause).to_contain_text(
        re.compile("contraseña.*Sorry, I can only.*failed for maria_garcia")
    )
    gap = section(page, "Personas").get_by_role("row", name="maria_garcia")
    expect(gap).to_contain_text("4 of 667%Lower, but not clearly")
    page.get_by_text("How sure is this?").click()
    expect(gap.last).to_contain_text("-33 points (")


@pytest.mark.parametrize(
    ("outcome", "word", "headings"),
    [("passed", "Passed", []), ("error", "Error", ["Errors"]), ("unfinished", "Error", ["Errors"])],
)
def test_only_a_passing_run_looks_passed(page, show, outcome, word, headings):
    show(outcome=lambda *_: outcome)
    expect(page.locator("h1")).to_have_class(word.lower())
    expect(page.get_by_role("heading", name=re.compile("^(Errors|Failures)$"))).to_have_text(
        headings
    )
    page.locator(".heatmap a").first.click()
    expect(page.locator(".chat-head .status").first).to_have_text(word)


def test_a_heatmap_cell_opens_the_chat_beside_the_baseline(page, show):
    show(scores=True, spans=True)
    page.get_by_role("link", name="Forgotten password, maria_garcia: failed").click()
    own, baseline = (page.get_by_role("article", name=name) for name in ("maria_garcia", BASELINE))
    first = own.locator(".exchange").first
    expect(first.locator("ins")).to_have_text(["Hola,", "contraseña por favor"])
    expect(first.locator("del")).to_have_text(["password"])
    expect(first).to_contain_text("reworded from anek.lock")
    expect(own.locator(".exchange, .check")).to_contain_text(
        ["I forgot", 'contain "reset link"', "How long", "90% confidentIt offers no help.Sorry"]
    )
    expect(baseline).to_contain_text("I have sent the reset link")
    expect(page.locator(".waterfall .name")).to_contain_text(
        ["Turn 1", "model small", "tool look_up_account", "Turn 2"]
    )
    expect(section(page, "Time and cost")).to_contain_text("840 in, 76 out")
    expect(section(page, "Scores")).to_contain_text("It turns the user away.")
    expect(page.locator(".command code")).to_have_text(
        "anek run features/password_reset.feature:4 --personas maria_garcia --agent bot"
    )
    page.get_by_label("Alongside").select_option("s00000-gen_z_user-bot-1")
    expect(page.get_by_role("article", name="gen_z_user")).to_contain_text("pw pls")


def test_both_attempts_of_a_trial_that_was_rerun_alone(page, show):
    run = make_run(outcome=lambda *_: "passed")
    transcript = run.transcripts[MARIA]
    slow = {"latency_ms": 5200, "messages": [Message(parts=[TextPart(text="Under load")])]}
    transcript.under_load = [transcript.turns[0].model_copy(update=slow)]
    show(run, at=f"trials/{MARIA}")
    expect(section(page, "First attempt, under load")).to_contain_text(
        "Under loadAgent · turn 1 · 5.2 s"
    )
    expect(page.get_by_role("article", name="maria_garcia")).to_contain_text("Of course.")


def test_a_goal_and_a_broken_turn_are_told_as_they_happened(page, show):
    run = make_run(outcome=lambda trial, _: "passed" if trial.id == MARIA else "crashed")
    run.transcripts[MARIA].turns[0].voice = "simulated"
    run.transcripts[MARIA].goal_endings = {0: "gave_up"}
    show(run, at=f"trials/{MARIA}")
    expect(page.get_by_role("article", name="maria_garcia").locator(".block").first).to_have_text(
        re.compile("^Goal: I forgot my passwordHola.*simulated user.*The user gave up.$")
    )
    broken = page.get_by_role("article", name=BASELINE)
    expect(broken).to_contain_text(re.compile("No reply.*cut short.*HTTP 500"))
    expect(broken.get_by_role("img", name="Not run")).to_have_count(3)


def test_a_quote_that_is_not_in_the_transcript_is_marked(page, show):
    run = make_run(outcome=maria_fails_on_passwords)
    run.gradings[MARIA].steps[3].quote_found = False
    show(run, at=f"trials/{MARIA}")
    expect(page.get_by_text("Not in the transcript")).to_have_count(1)


def test_filters_and_search_narrow_the_list_and_survive_a_reload(page, show):
    show(at="trials")
    rows, count = page.locator(".trial-row"), page.locator(".count")
    page.get_by_label("Search").fill("CONTRASENA unlock")
    expect(rows).to_have_text([re.compile("Locked account.*maria_garcia")])
    page.get_by_label("Search").fill("")
    page.get_by_label("Persona").select_option("maria_garcia")
    expect(count).to_have_text("6 of 30 trials")
    page.get_by_role("button", name="Passed 4").click()
    page.get_by_label("Feature").select_option("Billing")
    page.reload()
    expect(rows).to_contain_text(["Double charge", "Latest invoice"])
    page.get_by_label("Search").fill("no such words")
    page.get_by_role("link", name="Clear the filters").click()
    expect(count).to_have_text("30 of 30 trials")


def test_a_cause_leads_to_its_own_trials(page, show):
    show(repeat=3)
    page.get_by_role("link", name="See all 3 trials").first.click()
    expect(page.locator(".trial-row .who")).to_have_text(
        [f"maria_garcia · repetition {n}" for n in (1, 2, 3)]
    )
    page.locator(".chip").click()
    expect(page.locator(".count")).to_have_text("90 of 90 trials")


def test_the_keyboard_alone_is_enough(page, show):
    show()
    press = page.keyboard.press
    press("/")
    expect(page.get_by_label("Search")).to_be_focused()
    page.keyboard.type("sorry, only")
    expect(page.locator(".trial-row")).to_have_count(2)
    for key in ("Enter", "j", "Enter"):
        press(key)
    expect(page.locator("h1")).to_have_text("Locked account")
    press("k")
    expect(page.locator("h1")).to_have_text("Forgotten password")
    press("Escape")
    expect(page.locator(".trial-row", has_text="Forgotten password")).to_be_focused()
    press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next trial")
    press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    press("s")
    expect(page.locator("h1")).to_have_text("Failed")


# Firefox ESR cannot be told to prefer dark.
@pytest.mark.parametrize("page", ["chromium"], indirect=True)
def test_dark_follows_the_system_and_can_be_switched(page, show):
    page.emulate_media(color_scheme="dark")
    show()
    expect(page.locator("html")).to_have_css("background-color", "rgb(19, 21, 24)")
    page.get_by_role("button", name="Light or dark").click()
    expect(page.locator("html")).to_have_css("background-color", "rgb(248, 248, 246)")


def test_a_long_list_draws_only_the_rows_in_sight(page, show):
    show(scenarios=0, rows=200, at="trials?order=plan")
    expect(page.locator(".count")).to_have_text("1,000 of 1,000 trials")
    page.mouse.wheel(0, 100_000)
    last = page.locator('[aria-posinset="1000"] a')
    expect(last).to_be_in_viewport()
    assert page.locator(".trial-row").count() < 50
    last.click()
    expect(page.get_by_role("article", name="indian_english")).to_contain_text("(case 199)")


def test_a_comparison_has_its_matrix_radar_and_changes(page, show):
    def only_old_fails(trial, _):
        return "failed" if trial.agent == "old" else "passed"

    show(scenarios=12, agents=("old", "new", "newer"), scores=True, outcome=only_old_fails)
    comparison = section(page, "Comparison")
    expect(comparison.locator(".behind table").first.locator("tr").nth(2)).to_contain_text("▲ 100%")
    expect(comparison.locator(".radar > svg .series")).to_have_count(3)
    expect(comparison.locator(".radar text")).to_contain_text(["Helpfulness"])
    expect(comparison).to_contain_text("Newly passing: 12 scenarios")
    page.get_by_label("Head to head").select_option(label="newer against new")
    expect(comparison).not_to_contain_text("Newly passing")
    expect(section(page, "Failure labels")).to_contain_text("Critical")


def test_hostile_text_stays_text_and_nothing_is_fetched(page, show):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    show(hostile=True, scores=True, spans=True, agents=("bot", MARKUP))
    expect(page.locator(".cause").first).to_contain_text(MARKUP)
    for view in ("t", "j", "Enter"):
        assert page.locator("#page img, #page script").count() == 0
        page.keyboard.press(view)
        expect(page.locator(".trial-row, .chat").first).to_contain_text(MARKUP)
    reply = page.locator(".agent .said").first
    expect(reply).to_contain_text(f'=HYPERLINK("x") {MARKUP}')
    expect(reply).to_contain_text(r"&amp; \x1b[31m \x00")
    assert page.locator("#page img, #page script").count() == 0
    assert [url for url in fetched if not url.startswith(("file:", "data:", "blob:"))] == []


def test_the_policy_forbids_markup_from_strings(chromium, tmp_path):
    page = chromium.new_page()
    (file := tmp_path / "report.html").write_text(
        "".join(render_html(analyse(make_run()))), "utf-8"
    )
    page.goto(file.as_uri())
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>x</b>'")


def test_without_scripts_it_still_gives_the_verdict(chromium, tmp_path):
    run = make_run(agents=(MARKUP, "b"), gates=Gates(min_win_rate=0.99))
    (file := tmp_path / "report.html").write_text("".join(render_html(analyse(run))), "utf-8")
    page = chromium.new_page(java_script_enabled=False)
    page.goto(file.as_uri())
    assert page.inner_text("h1").startswith("Failed: ")
    assert MARKUP in page.inner_text("main")


@pytest.mark.parametrize("at", ["", "trials", "trials/s00000-maria_garcia-a-1"])
def test_no_view_is_wider_than_a_phone(page, show, at):
    page.set_viewport_size({"width": 360, "height": 700})
    show(at=at, agents=("a", "http://" + "long" * 20), scores=True, spans=True, hostile=True)
    expect(page.locator(".cause, .trial-row, .chat").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
