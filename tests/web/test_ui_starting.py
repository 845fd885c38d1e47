"""Starting, following, resuming and repeating runs in `anek ui`, used in a browser."""

import re
import signal

import pytest
from playwright.sync_api import expect

from anek.store import list_runs, load_header
from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer
from tests.support.ui_server import wait_until
from tests.web.pages import press

SECRET = "sk-live-0123456789abcdef"
GREETS = 'When the user says "hi"', 'Then the response should contain "Hello"'
JUDGED = 'When the user says "hi"', 'Then the response should satisfy "greets"'


def ends_as(page, title):
    expect(page.locator("h1")).to_have_text(title)


def runs_of(project):
    return [load_header(folder) for folder in list_runs(project.root / "anek-results")]


@pytest.fixture
def judges(project, closing):
    """`configure(name, more)` makes that model the config's judge."""
    server = closing(ModelServer(lambda call: judge_answer(call, passed=True)))
    server.configure = lambda name, more="": project.write(
        "anek.config.yaml",
        f"providers: {{own: {{base_url: '{server.url}/v1'}}}}\njudge_model: own/{name}\n{more}",
    )
    return server


def test_a_cancelled_run_names_itself_and_resumes_though_another_ran(
    page, project, stalling_bot, ui
):
    cancelled = ui.start(agent=[f"{stalling_bot.chat}?api_key={SECRET}"])
    page.goto(f"{ui.url}#/live/{cancelled}")
    expect(page.get_by_text("1 of 2 trials finished")).to_be_visible()
    wait_until(lambda: "slow" in stalling_bot.heard)
    press(page, "Cancel run")
    ends_as(page, "Interrupted")
    command = f"anek run --resume {cancelled} --results-dir anek-results"
    expect(page.locator("code", has_text="--resume")).to_have_text(command)
    ui.ending(ui.start(agent=[stalling_bot.chat], paths=["features/quick.feature"]))

    stalling_bot.release.set()
    press(page, "Resume")
    page.get_by_label("Secret").fill(SECRET)
    press(page, "Resume")
    ends_as(page, "Passed")
    expect(page).to_have_url(re.compile(f"#/runs/{cancelled}$"))
    expect(page.locator(".headline")).to_contain_text("2 of 2")
    assert (stalling_bot.heard[-1], len(stalling_bot.heard)) == ("slow", 4)
    assert SECRET in stalling_bot.requests[-1].path


def test_a_run_that_goes_in_a_terminal_shows_its_progress(page, project, stalling_bot, ui):
    page.goto(ui.url)
    expect(page.get_by_text("No runs yet")).to_be_visible()
    with project.spawn("run", "--agent", stalling_bot.chat, "--run-id", "typed") as process:
        expect(page.get_by_role("row", name="typed")).to_contain_text("Running")
        page.goto(f"{ui.url}#/runs/typed")
        expect(page.get_by_text("1 of 2 trials finished")).to_be_visible()
        expect(page.get_by_role("button", name="Cancel run")).to_be_hidden()
        page.locator(".trial-row").click()
        expect(page.locator(".chats")).to_contain_text("Hello")
        expect(page.locator("main")).not_to_contain_text("ended before")
        page.get_by_role("link", name="See its progress").click()
        wait_until(lambda: "slow" in stalling_bot.heard)
        process.send_signal(signal.SIGINT)
        process.communicate()
    ends_as(page, "Interrupted")

    with project.spawn("run", "--resume", "typed") as process:
        try:
            ends_as(page, "Running")
            expect(page.get_by_text("1 of 2 trials finished")).to_be_visible()
            page.get_by_role("link", name="Runs").click()
            expect(page.get_by_role("row", name="typed")).to_contain_text("Running")
        finally:
            stalling_bot.release.set()
        process.communicate()
    expect(page.get_by_role("row", name="typed")).to_contain_text("Passed")


def test_a_rerun_asks_for_the_secrets_and_runs_that_trial(page, project, bot, spawning, ui):
    agent = bot(lambda _: "Hello")
    file = project.scenario(*GREETS)
    flags = "--agent", f"{agent.chat}?api_key={SECRET}", "--header", f"X-Token: {SECRET[::-1]}"
    assert project.anek("run", *flags, "--run-id", "first").code == 0
    above = 'Scenario: Example too\nWhen I say "other"\nThen the reply should contain "x"\n'
    file.write_text(file.read_text().replace("  Scenario:", f"{above}Scenario:"))

    page.goto(f"{ui.url}#/runs/first/trials/{project.results['trials'][0]['id']}")
    press(page, "Run again")
    page.get_by_label("api_key=secret").fill(SECRET)
    page.get_by_label("X-Token: secret").fill(SECRET[::-1])
    assert len(agent.heard) == 1
    press(page, "Run it")
    ends_as(page, "Passed")
    assert agent.heard == ["hi", "hi"]
    assert SECRET in agent.requests[-1].path
    assert agent.requests[-1].headers["x-token"] == SECRET[::-1]
    assert SECRET not in project.everything_saved()


def test_judge_again_names_the_judge_that_it_uses(page, project, bot, judges, ui):
    project.scenario(*JUDGED)
    judges.configure("first")
    ui.ending(run_id := ui.start(agent=[bot(lambda _: "Hello").chat]))
    judges.configure("second")
    page.goto(f"{ui.url}#/judge/{run_id}")
    expect(page.locator("form")).to_contain_text(
        "own/second judges. This run was judged by own/first"
    )
    judges.configure("third")
    press(page, "Judge")
    expect(page.locator(".notice")).to_contain_text("judge is now own/third")
    press(page, "Judge")
    ends_as(page, "Passed")
    assert [call.model for call in judges.calls] == ["first", "third"]
    assert ui.api.get("/runs").json()[0]["kind"] == "judged_again"


def test_an_offline_config_shows_so_and_a_run_can_go_online(page, project, bot, judges, ui):
    project.scenario(*JUDGED)
    judges.configure("judge", "offline: true\n")
    page.goto(f"{ui.url}#/new")
    expect(page.get_by_role("radio", name="Offline")).to_be_checked()
    page.get_by_label("Agent URL").fill(bot(lambda _: "Hello").chat)
    press(page, "Start run")
    ends_as(page, "The run did not start")
    refusal = page.locator(".notice")
    expect(refusal).to_contain_text(re.compile("“Online”.*“Skip judged steps”", re.DOTALL))
    expect(refusal).not_to_contain_text("--")

    press(page, "Go back")
    page.get_by_role("radio", name="Online").check()
    press(page, "Start run")
    ends_as(page, "Passed")
    assert len(judges.calls) == 1


def test_the_form_keeps_its_choice_while_the_file_is_mended(page, project, bot, ui):
    agent = bot(lambda _: "Hello")

    def scenario(name, check="contain"):
        steps = f'When the user says exactly "{name}"\nThen the reply should {check} "Hello"'
        return f"Scenario: {name}\n{steps}\n"

    project.write("features/a.feature", f"Feature: A\n{scenario('one')}{scenario('two', 'xx')}")
    page.goto(f"{ui.url}#/features/features%2Fa.feature")
    page.get_by_role("link", name="Run two").click()
    page.get_by_label("Agent URL").fill(agent.chat)
    page.get_by_label("gen_z_user").check()
    page.get_by_role("radio", name="Offline").check()
    press(page, "Start run")
    ends_as(page, "The run did not start")
    page.get_by_role("link", name="features/a.feature:7").click()
    expect(page.locator(".mistaken")).to_contain_text("should xx")
    page.evaluate("history.back()")

    project.write(
        "features/a.feature", "Feature: A\n" + "".join(map(scenario, ["new", "one", "two"]))
    )
    press(page, "Go back")
    expect(page.get_by_label("gen_z_user")).to_be_checked()
    press(page, "Start run")
    ends_as(page, "Passed")
    assert (agent.heard, runs_of(project)[0].plan.trials[0].persona) == (["two"], "gen_z_user")

    page.goto(f"{ui.url}#/new")
    expect(page.get_by_role("radio", name="Everything")).to_be_checked()
    project.write("features/b.feature", f"Feature: B\n{scenario('late')}")
    press(page, "Start run")
    ends_as(page, "Passed")
    assert sorted(agent.heard[1:]) == ["late", "new", "one", "two"]
