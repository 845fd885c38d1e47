"""Runs that are started through the REST API."""

import json
import signal

import pytest

from anek.store import is_running, load_header, load_run
from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer
from tests.support.ui_server import PATIENCE, Ui, wait_until

SECRET = "sk-live-0123456789abcdef"


def first_trial(ui, run_id):
    return next(data["rows"][0] for name, data in ui.events(run_id) if name == "trials")


def test_a_feature_is_listed_just_when_a_run_can_read_it(project, ui):
    steps = 'when I say "hi"\nTHEN the response should contain "hi"\n'
    project.write("features/loose.feature", f"feature: F\nScenario: A\n{steps}SCENARIO: B\n{steps}")
    assert project.anek("check").code == 0
    project.write("features/wrong.feature", f"Feature: F\nScenario A\n{steps}")
    loose, wrong = ui.api.get("/features").json()
    assert loose["scenarios"] == [{"line": 2, "name": "A"}, {"line": 5, "name": "B"}]
    assert (loose["name"], wrong["name"]) == ("F", None)


def test_trials_stream_and_only_one_run_goes_at_a_time(project, stalling_bot, ui):
    run_id = ui.start(agent=[stalling_bot.chat])
    events = ui.events(run_id)
    assert next(events) == (
        "plan",
        {"total": 2, "agents": [stalling_bot.chat], "cancellable": True},
    )
    assert [row["status"] for row in next(events)[1]["rows"]] == ["passed"]
    assert ui.api.post("/demo").status_code == 409
    stalling_bot.release.set()
    assert list(events)[-1] == ("end", {"exit_code": 0, "saved": True, "problem": None})
    [entry] = ui.api.get("/runs").json()
    assert (entry["id"], entry["summary"]) == (run_id, project.results["summary"])


def test_a_run_from_the_terminal_can_be_followed_but_not_cancelled(project, stalling_bot, ui):
    with project.spawn("run", "--agent", stalling_bot.chat, "--run-id", "typed") as process:
        wait_until(lambda: stalling_bot.heard)
        assert first_trial(ui, "typed")["status"] == "passed"
        assert ui.api.get("/runs").json()[0]["status"] == "running"
        assert ui.api.post("/runs/typed/cancel").status_code == 404
        stalling_bot.release.set()
        assert ui.ending("typed")["saved"]
        process.communicate()
    assert ui.api.get("/runs").json()[0]["status"] == "passed"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_run_ends_with_the_server_and_is_saved(project, stalling_bot, ui, ending):
    run_id = ui.start(agent=[stalling_bot.chat])
    watching = ui.events(run_id)
    next(watching), next(watching)
    ui.process.send_signal(ending)
    assert ui.process.wait(PATIENCE) == (0 if ending == signal.SIGINT else -ending)
    wait_until(lambda: not is_running(project.run_folder))
    run = load_run(project.run_folder)
    assert (run.endings[-1].reason, len(run.gradings)) == ("interrupted", 1)


def test_a_run_can_be_cancelled_at_once(stalling_bot, ui):
    run_id = ui.start(agent=[stalling_bot.chat])
    assert ui.api.post(f"/runs/{run_id}/cancel").status_code == 204
    ending = ui.ending(run_id)
    assert ending["exit_code"] != 0
    assert "Traceback" not in str(ending["problem"])


def test_values_never_become_flags(project, bot, closing):
    agent = bot(lambda _: "Hello")
    steps = 'When the user says "hi"', 'Then the response should contain "Hello"'
    project.scenario(*steps, name="--json=made.feature")
    project.write("conf/own.yaml", f"agents:\n  mine: {{type: http, url: '{agent.chat}'}}\n")
    ui = closing(Ui(project, "--no-open", "--config", "conf/own.yaml", "--results-dir", "out"))
    order = {"paths": ["--json=made.feature:3"], "agent": ["mine"]}

    ending = ui.ending(ui.start(**order, personas=["--json=made.json"]))
    assert (ending["exit_code"], ending["saved"]) == (2, False)
    assert "--json=made.json" in ending["problem"]

    run_id = ui.start(**order)
    assert ui.ending(run_id)["exit_code"] == 0
    assert load_header(project.root / "out" / run_id).plan.scenarios[0].path.startswith("--json")
    assert list(project.root.glob("made*")) == []


def test_only_the_projects_files_and_agents_can_be_named(project, bot, ui, tmp_path_factory):
    agent = bot(lambda _: "Hello")
    inside = project.scenario('When the user says "hi"', 'Then the response should contain "H"')
    outside = tmp_path_factory.mktemp("outside") / "x.feature"
    outside.write_bytes(inside.read_bytes())
    (project.root / "features/link.feature").symlink_to(outside)
    for order in (
        {"paths": [str(outside)]},
        {"paths": [f"../{outside.parent.name}/x.feature"]},
        {"paths": ["features/link.feature"]},
        {"paths": ["features"]},
        {"agent": ["agent.py:reply"]},
        {"agent": ["--config=other.yaml"]},
        {"config": "other.yaml"},
        {"tags": "@a\0"},
        {"repeat": 0},
    ):
        response = ui.api.post("/runs", json={"agent": [agent.chat]} | order)
        assert response.status_code == 422, order
    assert ui.ending(ui.start(agent=[agent.chat]))["exit_code"] == 0
    assert agent.heard == ["hi"]


def test_calibrate_reads_an_overruled_verdict(project, bot, closing, ui):
    judge = closing(ModelServer(lambda call: judge_answer(call, passed=True)))
    project.scenario('When the user says "hi"', 'Then the response should satisfy "greets"')
    agent = bot(lambda _: "Go away")
    assert project.anek("run", "--agent", agent.chat, "--run-id", "r", *judge.flags).code == 0
    label = {"trial": project.results["trials"][0]["id"], "step": 1, "passed": False}
    assert ui.api.post("/runs/r/labels", json=label).status_code == 201
    found = json.loads(project.anek("calibrate", "r", "--json", *judge.flags).stdout)
    assert [(case["label"], case["verdict"]) for case in found["cases"]] == [("failed", "passed")]


def test_a_crash_is_shown_without_secrets(project, ui, bot):
    project.scenario('When the user says "hi"', 'Then the response should contain "H"')
    project.write("plugin.py", f"import os\nos.write(2, b'dying with {SECRET}')\nos._exit(9)\n")
    project.write("anek.config.yaml", f"anthropic_api_key: {SECRET}\nplugins: plugin.py\n")
    ending = ui.ending(ui.start(agent=[bot(str.upper).chat]))
    assert ending == {"exit_code": 9, "saved": False, "problem": "dying with [redacted]"}
