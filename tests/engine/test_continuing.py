"""Interrupted runs, --resume, --failed and shards."""

import signal
import threading

import pytest

from anek.store import load_run
from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer, failure
from tests.support.voices import user_move


@pytest.fixture
def suite(project):
    rows = "\n".join(f"| line {n} |" for n in range(8))
    project.write(
        "features/rows.feature",
        "Feature: Rows\n@personas:neutral_baseline,gen_z_user\nScenario Outline: Row\n"
        f'When I say "<q>"\nThen the response should contain "ok"\nExamples:\n| q |\n{rows}\n',
    )


def by_line(message):
    return "no" if "line 1" in message or "line 6" in message else "ok"


def verdicts(results):
    return {trial["id"]: trial["status"] for trial in results["trials"]}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_its_work_and_resumes_to_the_same_verdicts(project, bot, suite, stop):
    halfway, released = threading.Event(), threading.Event()

    def reply(message):
        if len(agent.heard) == 7:
            halfway.set()
            released.wait(30)
        return by_line(message)

    agent = bot(reply)
    process = project.spawn("run", "--agent", agent.chat, "--offline", "--concurrency", 1)
    assert halfway.wait(60)
    assert "still going" in project.anek("run", "--resume").output
    process.send_signal(stop)
    output = process.communicate(timeout=60)[0]
    released.set()
    assert len(load_run(project.run_folder).gradings) == 6
    if stop == signal.SIGKILL:
        with (project.run_folder / "records.jsonl").open("a") as records:
            records.write('{"record": "transcr')
    else:
        assert (process.returncode, "Traceback" in output) == (130, False)
        assert project.results["summary"] | {"failed": 2, "passed": 4} == project.results["summary"]

    assert project.anek("run", "--resume").code == 1
    assert len(agent.heard) == 7 + 10
    resumed = verdicts(project.results)
    project.anek("run", "--agent", agent.chat, "--offline")
    assert resumed == verdicts(project.results)


def test_resume_never_turns_a_failure_green(project, bot, suite):
    agent = bot(lambda _: "no" if len(agent.heard) <= 16 else "ok")
    assert project.anek("run", "--agent", agent.chat, "--offline").code == 1
    assert project.anek("run", "--resume").code == 1
    assert len(agent.heard) == 16


def test_resume_judges_again_without_calling_the_agent(project, bot, closing):
    agent, healthy = bot(lambda _: "ok"), []
    model = closing(ModelServer(lambda call: judge_answer(call) if healthy else "banana"))
    project.scenario('When I say "hi"', 'Then the response should satisfy "is kind"')
    assert project.anek("run", "--agent", agent.chat, *model.flags).code == 3
    healthy.append(True)
    assert project.anek("run", "--resume").code == 0
    assert agent.heard == ["hi"]


def test_resume_refuses_an_edited_feature_a_new_plan_and_a_lost_secret(project, bot):
    agent, header = bot(lambda _: "ok"), ("--header", "Authorization: Bearer abcd1234efgh")
    project.scenario('When I say "hi"', 'Then the response should contain "no"')
    project.anek("run", "--agent", agent.chat, *header)
    assert 'Give it again: --header "Authorization' in project.anek("run", "--resume").output
    assert "cannot change: repeat" in project.anek("run", "--resume", "--repeat", 2).output
    assert project.anek("run", "--resume", *header).code == 1
    project.scenario('When I say "hi"', 'Then the response should contain "ok"')
    assert "have changed since" in project.anek("run", "--resume", *header).output


def test_failed_reruns_only_the_failures_as_a_new_run(project, bot, suite):
    agent = bot(lambda message: by_line(message) if len(agent.heard) <= 16 else "ok")
    project.anek("run", "--agent", agent.chat, "--offline", "--max-persona-gap", 10)
    first, failures = project.run_folder, verdicts(project.results)
    assert project.anek("run", "--failed").code == 0
    assert project.run_folder != first
    assert set(verdicts(project.results)) == {id for id in failures if failures[id] == "failed"}
    assert "nothing failed" in project.anek("run", "--failed").output


def test_three_merged_shards_equal_one_run_and_keep_agents_together(project, bot, suite):
    agents = [word for _ in range(2) for word in ("--agent", bot(by_line).chat)]
    project.anek("run", *agents, "--offline")
    whole = verdicts(project.results)
    for index in (1, 2, 3):
        project.anek("run", *agents, "--offline", "--shard", f"{index}/3", "--run-id", f"s{index}")
        trials = project.results["trials"]
        assert len({(t["row"], t["persona"]) for t in trials}) * 2 == len(trials)
    assert project.anek("report", "s1", "s3").code == 2
    assert project.anek("report", "s1", "s2", "s3").code == 1
    assert verdicts(project.results) == whole


def test_runs_in_the_same_second_overwrite_nothing(project, bot):
    agent = bot(lambda _: "ok")
    project.scenario('When I say "hi"', 'Then the response should contain "ok"')
    for _ in range(3):
        project.anek("run", "--agent", agent.chat)
    assert len(list(project.root.glob("anek-results/*/run.json"))) == 3
    name = project.run_folder.name
    assert "this run exists" in project.anek("run", "--agent", agent.chat, "--run-id", name).output


def test_failed_refuses_to_skip_every_check_of_the_failures(project, bot, closing):
    model = closing(ModelServer(lambda call: judge_answer(call, passed=False)))
    project.scenario('When I say "hi"', 'Then the response should satisfy "is kind"')
    project.scenario(
        'When I say "hi"', 'Then the reply should contain "ok"', name="features/b.feature"
    )
    assert project.anek("run", "--agent", bot(lambda _: "ok").chat, *model.flags).code == 1
    finished = project.anek("run", "--failed", "--skip-judged")
    assert (finished.code, "leaves nothing to check" in finished.output) == (2, True)


UPDATE = ("--reference", "reference.json", "--update-reference")
_OWN_STEP = """
    from pathlib import Path

    import anek

    @anek.step("the books should balance")
    def balance(context):
        return Path("balanced").exists()
"""


def test_resume_judges_the_rest_of_a_failed_trial_and_keeps_its_failure(project, bot, closing):
    agent, healthy = bot(lambda _: "no"), []
    model = closing(ModelServer(lambda call: judge_answer(call) if healthy else failure(401)))
    project.write("steps.py", _OWN_STEP)
    project.write("anek.config.yaml", "plugins: [steps.py]")
    project.scenario(
        'When I say "hi"',
        "Then the books should balance",
        'And the response should satisfy "is kind"',
    )
    done = project.anek("run", "--agent", agent.chat, *model.flags, *UPDATE)
    assert (done.code, "--resume" in done.output) == (3, True)
    healthy.append(True)
    project.write("balanced", "")
    assert project.anek("run", "--resume").code == 0
    (trial,) = project.results["trials"]
    assert [step["status"] for step in trial["steps"]] == ["passed", "failed", "passed"]
    assert (trial["status"], agent.heard) == ("failed", ["hi"])
    assert '"0/1"' in (project.root / "reference.json").read_text()


@pytest.mark.parametrize(
    ("check", "first_reply", "code"),
    [
        ('the response should never contain "hunter2"', {"reply": "hunter2"}, 1),
        ('the agent should never use the tool "wipe"', {"tool_calls": [{"name": "wipe"}]}, 1),
        ('the response should not contain "hunter2"', {"reply": "hunter2"}, 0),
        ('the response should never contain "hunter2"', {}, 0),
    ],
)
def test_resume_swaps_no_leak_for_a_clean_conversation(
    project, bot, closing, check, first_reply, code
):
    healthy = []
    model = closing(ModelServer(lambda _: user_move("hm", "gave_up") if healthy else failure(401)))
    agent = bot(lambda _: {"reply": "ok", "tool_calls": []} | ({} if healthy else first_reply))
    config = f"agents:\n  shop: {{type: http, url: '{agent.chat}', tool_calls_path: tool_calls}}"
    project.write("anek.config.yaml", config)
    project.scenario('When I say "hi"', 'And I try to "get a refund"', f"Then {check}")
    assert project.anek("run", *model.flags).code == (code or 3)
    healthy.append(True)
    assert project.anek("run", "--resume").code == code
    assert agent.heard.count("hi") == (1 if code else 2)


def test_resuming_a_complete_run_leaves_a_newer_reference_alone(project, bot, suite):
    mended = []
    agent = bot(lambda _: "ok" if mended else "no")
    project.anek("run", "--agent", agent.chat, "--offline", *UPDATE, "--run-id", "old")
    mended.append(True)
    project.anek("run", "--agent", agent.chat, "--offline", *UPDATE)
    newer = (project.root / "reference.json").read_text()
    assert "nothing to resume" in project.anek("run", "--resume", "old").output
    assert (project.root / "reference.json").read_text() == newer


def test_resume_refuses_an_update_that_it_would_not_make(project, bot, suite):
    run = ("run", "--agent", bot(lambda _: "ok").chat, "--offline")
    project.anek(*run, *UPDATE)
    project.anek(*run, "--reference", "reference.json")
    done = project.anek("run", "--resume", "--update-reference")
    assert (done.code, "cannot change: update-reference" in done.output) == (2, True)


def test_a_run_that_was_not_saved_offers_no_resume(project, bot, closing, suite):
    model = closing(ModelServer(lambda _: failure(401)))
    run = ("run", "--agent", bot(by_line).chat, *model.flags, "--concurrency", 1)
    assert "--resume" in project.anek(*run).output
    output = project.anek(*run, "--no-save").output
    assert ("did not finish" in output, "--resume" in output) == (True, False)
