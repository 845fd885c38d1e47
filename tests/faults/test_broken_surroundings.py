"""The machine, a driver or the user's own code fails, and the agent is not to blame."""

import json
import signal
import threading
import time

import pytest

import anek
from anek import store
from anek.inputs.user_code import MAX_SECONDS
from tests.support.capped import run_capped
from tests.support.model_server import ModelServer
from tests.support.voices import lines_of, reword

STEPS = ('When the user says exactly "hi"', 'Then the response should contain "ok"')


def test_a_disk_that_fills_up_stops_the_run_and_what_was_saved_resumes(project, bot):
    agent = bot(lambda line: "ok " * 1000)
    project.scenario(*STEPS)
    flags = ["--agent", agent.chat, "--repeat", 30, "--concurrency", 3]
    done = run_capped(project, {"RLIMIT_FSIZE": 30_000}, "run", *flags)
    assert (done.code, "cannot be written" in done.output) == (3, True)
    run, heard = store.load_run(project.run_folder), len(agent.heard)
    assert 0 < len(run.gradings) < heard < 30
    assert run.gradings.keys() <= run.transcripts.keys()
    assert project.anek("report").code == 3

    assert project.anek("run", "--resume").code == 0
    assert len(agent.heard) == heard + 30 - len(run.transcripts)
    assert all(trial["turns"] for trial in project.results["trials"])


def test_a_disk_that_is_full_already_is_refused_and_keeps_no_half_run(project, bot):
    agent = bot(lambda line: "ok")
    project.scenario(*STEPS)
    flags = ["--agent", agent.chat, "--run-id", "mine"]
    done = run_capped(project, {"RLIMIT_FSIZE": 100}, "run", *flags)
    assert (done.code, "cannot be written" in done.output, agent.heard) == (2, True, [])
    assert project.anek("run", *flags).code == 0


def test_running_out_of_sockets_is_not_the_agents_failure(project, bot):
    agent = bot(lambda line: time.sleep(0.5) or "ok")
    project.scenario(*STEPS)
    flags = ["--agent", agent.chat, "--repeat", 100, "--concurrency", 100]
    done = run_capped(project, {"RLIMIT_NOFILE": 40}, "run", *flags)
    assert (done.code, "ulimit -n" in done.output) == (3, True)
    assert project.results["summary"]["passed"] == len(agent.heard)


def test_two_runs_that_share_the_lock_both_keep_their_wordings(project, bot, closing):
    both_have_read_the_lock = threading.Barrier(2, timeout=60)

    def voice(call):
        both_have_read_the_lock.wait()
        return reword(call)

    agent, model = bot(lambda line: "ok"), closing(ModelServer(voice))
    project.write("personas/ana.yaml", "name: ana\ndescription: She is shy.")
    for name in ("apples", "pears"):
        project.scenario(f'When I say "I want {name}"', STEPS[1], name=f"features/{name}.feature")
    flags = ["--agent", agent.chat, "--personas", "ana", *model.flags]
    runs = [project.spawn("run", file, *flags) for file in project.root.glob("features/*")]
    outputs = [run.communicate(timeout=120)[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs

    assert project.anek("run", *flags, "--frozen").code == 0
    assert sorted(map(lines_of, model.calls)) == [["I want apples"], ["I want pears"]]
    assert sorted(agent.heard[2:]) == ["um, I want apples", "um, I want pears"]
    assert len(store.list_runs(project.root / "anek-results")) == 3


def test_a_driver_that_cannot_start_is_an_error_in_every_report(project, bot):
    project.write(
        "anek.config.yaml",
        f"""
        agents:
          hosted:
            type: model
            model: m@{bot(str).chat}
            mcp_servers: {{warehouse: {{command: no-such-program}}}}
        """,
    )
    project.scenario(*STEPS)
    assert project.anek("run", "--junit", "junit.xml").code == 3
    assert "warehouse" in (project.root / "junit.xml").read_text()
    assert "warehouse" in project.anek("report").output


def test_a_callback_that_raises_gives_its_own_error_and_loses_nothing(project):
    def callback(result):
        raise LookupError("mine")

    project.scenario(*STEPS)
    with pytest.raises(LookupError, match="mine"):
        anek.run(agent=lambda line: "ok", on_result=callback, repeat=50, concurrency=1)
    done = project.anek("report")
    assert (done.code, "LookupError: mine" in done.output) == (3, True)
    assert project.results["summary"]["passed"] >= 1


@pytest.mark.parametrize("crash", ["pytest.fail('no')", "raise asyncio.CancelledError"])
def test_a_crash_that_is_no_exception_costs_one_trial(project, crash):
    project.write("anek.config.yaml", "plugins: [own.py]")
    project.write(
        "own.py",
        f"""
        import anek, asyncio, pytest

        @anek.step("it is good")
        async def is_good(context):
            {crash}

        async def agent(line):
            if line == "boom":
                {crash}
            return "ok"
        """,
    )
    project.scenario(STEPS[0], "Then it is good", name="features/a.feature")
    project.scenario('When the user says exactly "boom"', STEPS[1], name="features/b.feature")
    project.scenario(*STEPS, name="features/c.feature")
    assert project.anek("run", "--agent", "own.py:agent").code == 1
    trials = project.results["trials"]
    assert [trial["status"] for trial in trials] == ["error", "failed", "passed"]
    assert "is_good crashed" in trials[0]["fault"]["message"]


def test_ctrl_c_does_not_wait_for_a_step_that_hangs(project, bot):
    project.write("anek.config.yaml", "plugins: [own.py]")
    project.write(
        "own.py",
        """
        import anek, threading

        @anek.step("it hangs")
        def hangs(context):
            print("hanging", flush=True)
            threading.Event().wait()
        """,
    )
    project.scenario(STEPS[0], "Then it hangs")
    process = project.spawn("run", "--agent", bot(str).chat)
    try:
        assert "hanging\n" in process.stdout
        process.send_signal(signal.SIGINT)
        assert process.wait(MAX_SECONDS / 2) == 130
    finally:
        process.kill()
        process.communicate()
    assert project.results["trials"][0]["turns"][0]["reply"] == "hi"


def test_a_saved_run_that_cannot_be_read_is_named(project):
    project.scenario(*STEPS)
    anek.run(agent=lambda line: "ok")
    records = project.run_folder / store.RECORDS_FILE
    records.unlink()
    records.mkdir()
    done = project.anek("report")
    assert (done.code, store.RECORDS_FILE in done.output) == (3, True)


def test_an_absurd_count_of_tokens_breaks_no_report(project, serve):
    answer = {"choices": [{"message": {"content": "ok"}}], "usage": {"prompt_tokens": 10**400}}
    agent = {"type": "openai", "model": "m", "url": serve(lambda request: answer).url}
    project.write("anek.config.yaml", json.dumps({"agents": {"bot": agent}}))
    project.scenario(*STEPS)
    assert project.anek("run", "--sqlite", "runs.db", "--eee", "eee.json").code == 0
