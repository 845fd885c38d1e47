"""--failed, --resume and the merge go by what a scenario, persona and agent are."""

import json
import shutil
import threading

import pytest

from tests.support.judges import conversation, judge_answer
from tests.support.model_server import ModelServer, Says
from tests.support.ui_server import wait_until
from tests.support.voices import is_voice_call, reword

OK = 'Then the response should contain "ok"'
ANA = "name: ana\ndescription: Brief\nrules:\n  casing: lower\n"


def outline(project, *rows, name="Row", head=""):
    table = "\n".join(f"| {row} | ok |" for row in rows)
    steps = 'When I say "<q>"\nThen the response should contain "<a>"'
    text = f"{head}Feature: F\nScenario Outline: {name}\n{steps}\nExamples:\n| q | a |\n{table}\n"
    project.write("features/rows.feature", text)


def unless_bad(line):
    return "no" if "bad" in line.lower() else "ok"


@pytest.mark.parametrize("path", ["features", "features/rows.feature:8"])
@pytest.mark.parametrize("name", ["Row", "Renamed"])
def test_failed_follows_a_row_that_has_moved(project, bot, path, name):
    agent = bot(unless_bad)
    outline(project, "good", "bad")
    assert project.anek("run", path, "--agent", agent.chat).code == 1
    outline(project, "good", "new", "bad", name=name)
    before = len(agent.heard)
    assert project.anek("run", "--failed").code == 1
    assert agent.heard[before:] == ["bad"]


def test_failed_refuses_when_the_failing_row_is_gone(project, bot):
    outline(project, "bad", "good")
    project.anek("run", "--agent", bot(unless_bad).chat)
    outline(project, "good")
    done = project.anek("run", "--failed")
    assert (done.code, '"Row [row 1]"' in done.output) == (2, True)


def test_failed_reruns_a_scenario_whose_check_was_mended(project, bot):
    project.scenario('When I say "bad"', OK)
    project.anek("run", "--agent", bot(unless_bad).chat)
    project.scenario('When I say "bad"', 'Then the response should contain "no"')
    assert project.anek("run", "--failed").code == 0


def test_failed_also_runs_what_fail_fast_left_out(project, bot):
    agent = bot(lambda line: "no" if len(agent.heard) == 1 or line == "line 40" else "ok")
    outline(project, *(f"line {number}" for number in range(1, 41)))
    project.anek("run", "--agent", agent.chat, "--fail-fast", "--concurrency", 1)
    passed = project.results["summary"]["passed"]
    assert project.anek("run", "--failed").code == 1
    assert project.results["summary"]["total"] == 40 - passed


def test_failed_does_not_send_a_once_scenario_again(project, bot):
    agent = bot(lambda _: "no" if len(agent.heard) == 1 else "ok")
    project.scenario('When I say "pay"', OK, tags="@once")
    project.anek("run", "--agent", agent.chat)
    for _ in range(2):
        done = project.anek("run", "--failed")
        assert (done.code, agent.heard, "@once" in done.output) == (3, ["pay"], True)


@pytest.mark.parametrize("history", ["merged", "judged", "tagged since"])
def test_failed_knows_that_a_once_scenario_was_sent(project, bot, history):
    agent = bot(lambda _: "no" if len(agent.heard) == 1 else "ok")
    project.scenario('When I say "pay"', OK, tags="" if history == "tagged since" else "@once")
    if history == "merged":
        project.anek("run", "--agent", agent.chat, "--shard", "1/1", "--results-dir", "parts")
        project.anek("report", "parts")
    else:
        project.anek("run", "--agent", agent.chat)
    if history == "judged":
        project.anek("judge")
    project.scenario('When I say "pay"', OK, tags="@once")
    assert (project.anek("run", "--failed").code, agent.heard) == (3, ["pay"])


def test_a_judged_run_that_is_resumed_does_not_send_a_killed_once_trial(project, bot):
    agent = bot(lambda _: "ok")
    project.scenario('When I say "pay"', OK, tags="@once")
    project.anek("run", "--agent", agent.chat)
    records = project.run_folder / "records.jsonl"
    records.write_text(records.read_text().splitlines(keepends=True)[0])
    codes = [project.anek(*words).code for words in (["run", "--resume"], ["judge"])]
    assert (codes, project.anek("run", "--resume").code, agent.heard) == ([3, 3], 3, ["pay"])


@pytest.fixture
def named(project, bot):
    """A project whose agent has a name in the config."""
    agent = bot(unless_bad)

    def configure(url=agent.chat, own="", top=""):
        project.write(
            "anek.config.yaml", f"agents:\n  shop:\n    type: http\n    url: {url}\n{own}{top}"
        )

    configure()
    project.write("personas/ana.yaml", ANA)
    outline(project, "bad", "good", "fine", "nice")
    return configure


CHANGES = {
    "url": (lambda p, configure: configure("http://127.0.0.1:9/chat"), "the agent shop was"),
    "config": (
        lambda p, configure: configure(own="    response_path: text\n"),
        "config of the agent",
    ),
    "persona": (lambda p, _: p.write("personas/ana.yaml", ANA + "traits: [rude]\n"), "persona ana"),
}
EDITS = {
    "row": (lambda p, _: outline(p, "bad", "good", "fine", "other"), '"Row [row 4]" in'),
    "added": (
        lambda p, _: p.scenario('When I say "x"', OK),
        '"Example" in features/test.feature is new',
    ),
    "removed": (lambda p, _: outline(p, "bad", "good", "fine"), "is gone"),
    "repeat": (lambda p, configure: configure(top="repeat: 2\n"), "is new"),
}
RUN = ("run", "--offline", "--personas", "ana")


@pytest.mark.parametrize(("change", "said"), (CHANGES | EDITS).values(), ids=CHANGES | EDITS)
def test_resume_refuses_a_change_and_names_it(project, named, change, said):
    project.anek(*RUN, "--fail-fast", "--concurrency", 1)
    change(project, named)
    done = project.anek("run", "--resume")
    assert (done.code, said in done.output) == (2, True), done.output


@pytest.mark.parametrize(("change", "said"), CHANGES.values(), ids=CHANGES)
def test_the_merge_refuses_a_change_and_names_it(project, named, change, said):
    project.anek(*RUN, "--shard", "1/2", "--run-id", "a")
    change(project, named)
    project.anek(*RUN, "--shard", "2/2", "--run-id", "b")
    done = project.anek("report", "a", "b")
    assert (done.code, said in done.output) == (2, True), done.output


def test_resume_refuses_a_draft_that_was_accepted_since(project, bot):
    project.scenario('When I say "good"', OK, name="features/other.feature")
    project.scenario('When I say "bad"', OK, tags="@anek:draft")
    assert project.anek("run", "--agent", bot(unless_bad).chat, "--offline").code == 0
    project.scenario('When I say "bad"', OK)
    done = project.anek("run", "--resume")
    assert (done.code, '"Example" in features/test.feature has changed' in done.output) == (2, True)


def test_a_comment_is_no_change(project, named):
    project.anek(*RUN, "--shard", "1/2", "--run-id", "a", "--fail-fast", "--concurrency", 1)
    outline(project, "bad", "good", "fine", "nice", head="# A comment\n\n")
    project.write("personas/ana.yaml", f"# A comment\n{ANA}")
    assert project.anek("run", "--resume").code == 1
    project.anek(*RUN, "--shard", "2/2", "--run-id", "b")
    assert project.anek("report", "a", "b").code == 1
    assert project.results["summary"]["passed"] == 3


def test_resume_names_the_unfinished_run_when_the_latest_is_complete(project, bot):
    agent = bot(unless_bad)
    outline(project, "good")
    project.anek("run", "--agent", agent.chat, "--run-id", "early")
    done = project.anek("run", "--resume")
    assert (done.code, "nothing to resume" in done.output) == (0, True)
    (project.run_folder / "records.jsonl").write_text("")
    project.anek("run", "--agent", agent.chat, "--run-id", "late")
    done = project.anek("run", "--resume")
    assert (done.code, "anek run --resume early" in done.output) == (2, True)


def priced(project, model):
    project.write(
        "anek.config.yaml",
        f"model: own/m\nproviders:\n  own:\n    base_url: {model.url}/v1\n    concurrency: 1\n"
        "    price: {input: 10000, output: 0}\n",
    )


@pytest.fixture
def dear_judge(project, closing):
    """Each of twelve trials costs a dollar."""
    model = closing(ModelServer(judge_answer))
    priced(project, model)
    rows = "\n".join(f"| line {number} |" for number in range(12))
    steps = 'When I say "<q>"\nThen the response should satisfy "is kind"'
    project.write(
        "features/a.feature",
        f"Feature: F\nScenario Outline: O\n{steps}\nExamples:\n| q |\n{rows}\n",
    )
    return model


def test_a_limit_that_is_given_to_resume_holds_for_later_sittings(project, bot, dear_judge):
    project.anek("run", "--agent", bot(str.upper).chat, "--max-cost", 9)
    (project.run_folder / "records.jsonl").write_text("")
    shutil.rmtree(project.root / "anek-results/.cache")
    dear_judge.calls.clear()
    assert project.anek("run", "--resume", "--max-cost", 2).code == 3
    assert project.anek("run", "--resume").code == 3
    assert len(dear_judge.calls) == 2


def test_failed_keeps_the_limit_on_cost(project, bot, dear_judge):
    project.anek("run", "--agent", bot(str.upper).chat, "--max-cost", 2)
    assert project.anek("run", "--failed").code == 3
    assert len(dear_judge.calls) == 4


def test_a_gateway_that_counts_no_tokens_is_held_to_the_limit(project, bot, dear_judge, closing):
    model = closing(ModelServer(lambda call: Says(json.dumps(judge_answer(call)), tokens=(0, 0))))
    priced(project, model)
    assert project.anek("run", "--agent", bot(str.upper).chat, "--max-cost", 2).code == 3
    assert len(model.calls) <= 2


def test_the_budget_holds_across_resume_unless_it_is_raised(project, bot, dear_judge):
    model = dear_judge
    assert project.anek("run", "--agent", bot(str.upper).chat, "--max-cost", 3).code == 3
    calls = len(model.calls)
    assert 0 < calls < 12
    assert project.anek("run", "--resume").code == 3
    assert len(model.calls) == calls
    assert project.anek("run", "--resume", "--max-cost", 1000).code == 0
    assert [spend["calls"] for spend in project.results["spend"]] == [12]


def test_a_kill_loses_no_spend(project, bot, closing):
    killed = threading.Event()

    def reply(_):
        if len(agent.heard) == 4:
            killed.wait(60)
        return f"Reply {len(agent.heard)}"

    model, agent = closing(ModelServer(judge_answer)), bot(reply)
    priced(project, model)
    project.scenario('When I say "hi"', 'Then the response should satisfy "is kind"')
    running = project.spawn("run", "--agent", agent.chat, "--repeat", 6, "--concurrency", 1)
    wait_until(lambda: agent.heard[3:] and project.everything_saved().count('"grading"') == 3)
    running.kill()
    running.communicate()
    killed.set()
    assert project.anek("run", "--resume").code == 0
    assert [spend["calls"] for spend in project.results["spend"]] == [len(model.calls)] == [6]


def test_a_kill_while_explaining_loses_no_spend(project, bot, closing):
    killed = threading.Event()

    def reply(message):
        if len(agent.heard) == 5:
            killed.wait(60)
        return f"{message}, reply {len(agent.heard)}"

    def answer(call):
        if is_voice_call(call):
            return reword(call)
        return judge_answer(call, "um," not in conversation(call)[-1]["agent"])

    model, agent = closing(ModelServer(answer)), bot(reply)
    priced(project, model)
    steps = 'When I say "hi there"', 'Then the response should satisfy "is kind"'
    project.scenario(*steps, tags="@personas:neutral_baseline,gen_z_user")
    running = project.spawn("run", "--agent", agent.chat, "--explain", "--concurrency", 1)
    wait_until(lambda: agent.heard[4:] and project.everything_saved().count('"grading"') >= 4)
    running.kill()
    running.communicate()
    killed.set()
    project.anek("report")
    assert sum(each["calls"] for each in project.results["spend"] if each["role"] == "judge") == 4


def test_a_judge_that_the_query_names_is_asked_again(project, bot, closing):
    model = closing(ModelServer(lambda call: judge_answer(call, "kind" in call.request.path)))
    project.scenario('When I say "hi"', 'Then the response should satisfy "is kind"')
    run = ("run", "--agent", bot(str.upper).chat, "--model")
    assert project.anek(*run, f"{model.spec}?deployment=kind").code == 0
    assert project.anek(*run, f"{model.spec}?deployment=strict").code == 1
