"""A judge that gives no verdict, and a folder that takes no file, through every command."""

import pytest

import anek
from anek import store
from anek.records import Label
from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer, failure
from tests.support.voices import is_voice_call, reword

FAULTS = {
    "no verdict": "banana",
    "always 429": failure(429, headers={"Retry-After": 3600}),
    "bad key": failure(401),
}


@pytest.fixture
def judge(closing):
    """It fails every reply until its `fault` is set."""

    def answer(call):
        return reword(call) if is_voice_call(call) else server.fault or judge_answer(call, False)

    server = closing(ModelServer(answer))
    server.fault = None
    return server


@pytest.fixture
def agent(project, bot, judge):
    """After one labelled run. No reply comes twice, and the judge's cache is gone."""
    agent = bot(lambda line: f"Reply {len(agent.heard)}")
    project.write("personas/ana.yaml", "name: ana\ndescription: She is shy.")
    steps = ('When I say "hi there"', 'Then the response should satisfy "is kind"')
    project.scenario(*steps, tags="@persona:ana")
    project.write("anek.config.yaml", f"default_agent_endpoint: {agent.chat}\nmodel: {judge.spec}")
    assert project.anek("run").code == 1
    label = Label(trial=project.results["trials"][0]["id"], step=1, passed=True, at="")
    store.add_label(project.run_folder, label)
    for file in project.root.glob("anek-results/.cache/*"):
        file.unlink()
    judge.calls.clear()
    return agent


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
@pytest.mark.parametrize(
    "command", ["run --failed", "judge", "explain", "calibrate latest", "audit"]
)
def test_a_command_whose_judge_fails_ends_in_an_error(project, agent, judge, command, fault):
    judge.fault = fault
    assert project.anek(*command.split()).code == 3
    assert 1 <= len(judge.calls) <= 12


def test_python_and_a_comparison_do_not_pass_without_verdicts(project, agent, judge):
    earlier, judge.fault = project.run_folder, "banana"
    results = anek.run()
    assert (results.passed, results.exit_code, results.trials[0].fault.source) == (
        False,
        3,
        "judge",
    )
    assert project.anek("compare", earlier, "latest", "--fail-on-regression").code == 3


def test_a_folder_that_cannot_be_written_is_refused_before_any_call(project, agent, judge):
    folder = project.write("taken", "a file") / "results"
    done = project.anek("judge", project.run_folder, "--results-dir", folder)
    assert (done.code, "cannot be written" in done.output) == (2, True)
    with pytest.raises(anek.Refused, match="cannot be written"):
        anek.run(results_dir=folder)
    assert (len(agent.heard), judge.calls) == (1, [])
