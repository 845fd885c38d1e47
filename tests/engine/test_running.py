"""Planning, scheduling and exit codes of `anek run`."""

import json
import shlex
import threading

import pytest

from tests.support.judges import is_judge_call, judge_answer
from tests.support.model_server import ModelServer, failure
from tests.support.servers import Response
from tests.support.voices import reword

HELLO = ('When the user says "hello there"', 'Then the response should contain "ok"')


def many(project, count, *steps, tags=""):
    scenarios = (
        f"{tags}\nScenario: S{n}\n" + "\n".join(steps or HELLO).replace("hello there", f"line {n}")
        for n in range(count)
    )
    project.write("features/many.feature", "Feature: Many\n" + "\n".join(scenarios))


@pytest.fixture
def model(closing):
    def answer(call):
        return judge_answer(call) if is_judge_call(call) else reword(call, lambda x: f"um, {x}")

    return closing(ModelServer(answer))


def test_claude_words_and_judges_and_a_rerun_needs_no_voice(project, bot, model, monkeypatch):
    model.use_as_claude(monkeypatch)
    agent = bot(lambda message: f"ok {message}")
    project.scenario(
        *HELLO, 'And the goal should be achieved with "a greeting"', tags="@all_personas"
    )

    assert project.anek("run", "--agent", agent.chat).code == 0
    assert sorted(agent.heard) == ["hello there", *["um, hello there"] * 4]
    assert sum(not is_judge_call(call) for call in model.calls) == 4
    calls = len(model.calls)

    assert project.anek("run", "--agent", agent.chat).code == 0
    assert len(model.calls) == calls
    assert sorted(agent.heard[5:]) == sorted(agent.heard[:5])


def test_personas_narrow_tagged_scenarios_and_apply_to_untagged_ones(project, bot):
    agent = bot(lambda _: "ok")
    project.scenario(*HELLO, tags="@personas:maria_garcia,elderly_user", name="features/a.feature")
    project.scenario(*HELLO, name="features/b.feature")
    project.anek("run", "--agent", agent.chat, "--offline", "--personas", "Maria_Garcia,gen_z_user")
    assert {(t["path"][-9], t["persona"]) for t in project.results["trials"]} == {
        ("a", "maria_garcia"),
        ("b", "maria_garcia"),
        ("b", "gen_z_user"),
    }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--personas", "maria"], 'no persona "maria"'),
        (["--personas", "gen_z_user"], "no selected scenario is tagged for gen_z_user"),
        (["--trial", "abc"], "no planned trial has the id abc"),
        (["--shard", "3/2"], "is not I/N"),
        (["--shard", "1/2"], "cannot fill 2 shards"),
        (["--repeat", "0"], "--repeat should be greater"),
        (["--repeat", "99999999999"], "over the limit of 250,000"),
        (["--min-pass-rate", "1"], "could mean 1% or 100%"),
        (["--run-id", "../up"], "a run id takes only"),
        (["--resume"], "no saved run"),
    ],
)
def test_a_wrong_flag_is_refused_before_any_request(project, bot, flags, message):
    agent = bot(lambda _: "ok")
    project.scenario(*HELLO, tags="@persona:neutral_baseline")
    finished = project.anek("run", "--agent", agent.chat, *flags)
    assert (finished.code, agent.requests) == (2, [])
    assert message in finished.output


def test_a_run_that_needs_a_model_is_told_its_choices(project, bot):
    agent = bot(lambda _: "ok")
    project.scenario(*HELLO, "And the sentiment should be positive", tags="@all_personas")
    finished = project.anek("run", "--agent", agent.chat)
    assert (finished.code, agent.requests) == (2, [])
    for choice in ("ANTHROPIC_API_KEY", "--model", "--offline", "--skip-judged"):
        assert choice in finished.output


def test_skipping_every_check_is_refused(project, bot):
    project.scenario(HELLO[0], "Then the sentiment should be positive")
    finished = project.anek("run", "--agent", bot(lambda _: "ok").chat, "--skip-judged")
    assert finished.code == 2
    assert "leaves nothing to check" in finished.output


def test_check_counts_the_calls_and_needs_neither_agent_nor_key(project):
    steps = (*HELLO, 'When the user says "bye"', "Then the sentiment should be positive")
    project.scenario(*steps, tags="@all_personas")
    finished = project.anek("check", "--repeat", 2)
    assert finished.code == 0
    for count in ("10 trials", "20 agent calls", "8 voice calls", "10 judge calls", "Before this"):
        assert count in finished.output
    assert not (project.root / "anek-results").exists()


def test_health_is_asked_once_and_its_failure_fails_every_trial(project, bot):
    agent = bot(lambda _: "ok")
    many(project, 4, 'Given the agent is available at "/health"', *HELLO)
    assert project.anek("run", "--agent", agent.chat).code == 0
    assert [request.path for request in agent.requests].count("/health") == 1

    many(project, 4, 'Given the agent is available at "/gone"', *HELLO)
    assert project.anek("run", "--agent", agent.chat).code == 1
    assert project.results["summary"]["failed"] == 4
    assert len(agent.heard) == 4


def test_a_conversation_goes_on_after_a_failed_check(project, bot):
    agent = bot(lambda message: "ok" if message == "two" else "no")
    project.scenario('When I say "one"', HELLO[1], 'When I say "two"', HELLO[1])
    assert project.anek("run", "--agent", agent.chat).code == 1
    statuses = [step["status"] for step in project.results["trials"][0]["steps"]]
    assert statuses == ["passed", "failed", "passed", "passed"]


def test_concurrency_is_reached_and_never_passed(project, bot):
    together = threading.Barrier(3, timeout=20)
    agent = bot(lambda _: (together.wait(), "ok")[1])
    many(project, 12)
    assert project.anek("run", "--agent", agent.chat, "--concurrency", 3).code == 0
    assert agent.most_at_once == 3


def test_a_slow_judge_holds_no_agent_slot(project, bot, closing):
    all_spoken = threading.Event()

    def reply(message):
        if len(agent.heard) == 6:
            all_spoken.set()
        return f"ok {message}"

    agent = bot(reply)
    model = closing(ModelServer(lambda call: judge_answer(call, passed=all_spoken.wait(20))))
    many(project, 6, HELLO[0], 'Then the response should satisfy "is kind"')
    assert project.anek("run", "--agent", agent.chat, "--concurrency", 1, *model.flags).code == 0


def test_fail_fast_skips_what_had_not_started(project, bot):
    agent = bot(lambda message: "no" if message == "line 1" else "ok")
    many(project, 50)
    assert project.anek("run", "--agent", agent.chat, "--fail-fast", "--concurrency", 1).code == 1
    assert agent.heard == ["line 0", "line 1"]
    summary = {"total": 50, "passed": 1, "failed": 1, "errored": 0, "skipped": 48}
    assert project.results["summary"] == summary


def test_a_rejected_key_stops_the_run_and_every_trial_is_counted(project, bot, closing):
    agent = bot(lambda _: "ok")
    model = closing(ModelServer(lambda _: failure(401, "bad key")))
    many(project, 200, tags="@persona:gen_z_user")
    assert project.anek("run", "--agent", agent.chat, *model.flags).code == 3
    assert project.results["summary"]["errored"] == 200
    assert len(model.calls) < 100
    assert not agent.heard


def test_the_printed_command_reruns_just_that_trial(project, bot):
    replies = iter(["ok", "no", "ok", "ok"])
    agent = bot(lambda _: next(replies))
    project.scenario(*HELLO, tags="@persona:maria_garcia")
    first = project.anek(
        "run", "--agent", agent.chat, "--offline", "--repeat", 3, "--concurrency", 1
    )
    command = next(line for line in first.output.splitlines() if "anek run " in line)
    assert project.anek(*shlex.split(command.partition("anek ")[2])).code == 0
    assert [trial["repetition"] for trial in project.results["trials"]] == [2]
    assert agent.heard[3] == agent.heard[1]


def test_secrets_reach_no_output_and_checks_still_see_them(project, serve):
    agent = serve(lambda r: {"reply": f"ok {r.headers['Authorization']} {r.path}"})
    project.scenario(HELLO[0], 'Then the response should not contain "tok-"')
    url = f"{agent.url}/chat?api_key=url-9f8e7d6c"
    finished = project.anek("run", "--agent", url, "--header", "Authorization: Bearer tok-1a2b3c4d")
    assert finished.code == 1
    for secret in ("1a2b3c4d", "9f8e7d6c"):
        assert secret not in finished.output + project.everything_saved()


def test_an_unwritable_results_folder_is_refused_before_any_call(project, bot):
    agent = bot(lambda _: "ok")
    project.scenario(*HELLO)
    project.write("taken", "a file")
    finished = project.anek("run", "--agent", agent.chat, "--results-dir", "taken/runs")
    assert (finished.code, agent.requests) == (2, [])
    assert "taken/runs: cannot be written" in finished.output


def test_no_save_writes_only_the_copy_asked_for(project, bot):
    project.scenario(*HELLO)
    agent = bot(lambda _: Response({"reply": "ok"}, 500))
    assert project.anek("run", "--agent", agent.chat, "--no-save", "--json", "out.json").code == 1
    assert sorted(path.name for path in project.root.iterdir()) == ["features", "out.json"]
    assert json.loads((project.root / "out.json").read_text())["passed"] is False


@pytest.mark.parametrize(
    ("check", "events"), [(HELLO[1], 0), ('Then the field "n" should be 29', 30)]
)
def test_a_long_stream_is_saved_only_where_a_step_reads_it(project, bot, check, events):
    lines = "".join(json.dumps({"reply": "ok ", "n": n}) + "\n" for n in range(30))
    agent = bot(lambda _: Response(lines, headers={"Content-Type": "application/x-ndjson"}))
    project.scenario(HELLO[0], check)
    assert project.anek("run", "--agent", agent.chat).code == 0
    assert len(project.results["trials"][0]["turns"][0]["raw"] or ()) == events
