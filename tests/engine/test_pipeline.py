"""What the one scheduler promises, whichever command is its source."""

import json
import threading

from anek import store
from tests.support.servers import Response

CHECK = 'Then the response should contain "reset"'
FORGOT = 'When the user says "I forgot my password"'


def picky(line):
    return "I can reset it." if line == "I forgot my password" else "Pardon?"


def test_explains_tries_are_saved_inside_the_run_and_are_never_the_latest(project, bot):
    agent = bot(picky)
    project.scenario(FORGOT, CHECK, tags="@personas:neutral_baseline,gen_z_user")
    assert project.anek("run", "--agent", agent.chat, "--offline").code == 1
    folder, planned = project.run_folder, len(agent.heard)
    before = (folder / store.RECORDS_FILE).read_bytes()
    assert project.anek("explain").code == 0

    [tries] = (folder / store.TRIES_FOLDER).iterdir()
    run = store.load_run(tries)
    results = list(map(run.result, run.header.plan.trials))
    assert sorted(result.turns[0].sent for result in results) == sorted(agent.heard[planned:])
    assert {(result.purpose, result.finished) for result in results} == {("explain", True)}
    assert project.run_folder == folder
    added = (folder / store.RECORDS_FILE).read_bytes().removeprefix(before).splitlines()
    assert [json.loads(line)["record"] for line in added] == ["finding"]
    assert project.anek("report", folder, "--json", "again.json").code == 1
    assert json.loads((project.root / "again.json").read_text())["summary"]["total"] == planned


def test_explain_never_sends_a_once_scenario(project, bot):
    agent = bot(picky)
    project.scenario(FORGOT, CHECK, tags="@once @persona:gen_z_user")
    assert project.anek("run", "--agent", agent.chat, "--offline").code == 1
    done = project.anek("explain")
    assert "@once" in done.output
    assert len(agent.heard) == 1


def test_resume_never_sends_a_once_trial_that_may_have_arrived(project, bot):
    arrived, killed = threading.Event(), threading.Event()

    def reply(_):
        arrived.set()
        killed.wait(60)
        return Response({"reply": "reset"})

    agent = bot(reply)
    project.scenario(FORGOT, CHECK, tags="@once")
    running = project.spawn("run", "--agent", agent.chat, "--repeat", 2, "--concurrency", 1)
    assert arrived.wait(60)
    running.kill()
    running.communicate()
    killed.set()
    for _ in range(2):
        done = project.anek("run", "--resume")
        assert (done.code, len(agent.heard)) == (3, 2), done.output
    assert [trial["status"] for trial in project.results["trials"]] == ["error", "passed"]
