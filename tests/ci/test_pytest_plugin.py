import subprocess
import sys
import threading
import time
from collections import Counter
from xml.etree import ElementTree

import pytest

from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer, failure

SUITE = """\
Feature: Shop

  @smoke @all_personas
  Scenario: Hello
    When the user says "hello there, I have a question"
    Then the response should contain "fine"

  @skip @JIRA-12
  Scenario: Broken
    When the user says exactly "bad one"
    Then the response should contain "fine"

  @pass_rate:50
  Scenario Outline: Tolerant
    When the user says exactly "<line>"
    Then the response should contain "fine"

    Examples:
      | line     |
      | good two |
      | bad two  |
"""
OFFLINE = "--anek-args=--offline"


def moody(message):
    return "no" if message.startswith("bad") else "fine"


class Session:
    """pytest as its own process, and the outcomes in its JUnit file."""

    def __init__(self, project, *args):
        junit = project.root / "pytest.xml"
        junit.unlink(missing_ok=True)
        command = [sys.executable, "-m", "pytest", f"--junitxml={junit}", "-W", "error", *args]
        done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
        self.code, self.output = done.returncode, done.stdout + done.stderr
        self.outcomes, self.by_trial = {}, {}
        for case in ElementTree.parse(junit).iter("testcase") if junit.exists() else ():
            marks = [part for part in case if part.tag in ("failure", "error", "skipped")]
            outcome = marks[0].tag if marks else "passed"
            if marks and marks[0].get("type") == "pytest.xfail":
                outcome = "xfail"
            scenario = case.get("classname").partition(".feature.")[2]
            self.outcomes[f"{scenario}::{case.get('name')}".removeprefix("::")] = outcome
            for trial in case.iter("property"):
                self.by_trial[trial.get("value")] = outcome


def test_it_is_off_until_asked_for_and_imports_nothing(project):
    project.write("features/shop.feature", SUITE)
    project.write(
        "test_own.py",
        """\
        import sys
        def test_own():
            ours = {name for name in sys.modules if name.startswith("anek")}
            assert ours == {"anek", "anek.pytest_plugin"}
        """,
    )
    assert Session(project).outcomes == {"test_own": "passed"}


def test_two_workers_give_the_verdicts_of_one_plain_run(project, bot):
    project.write("features/shop.feature", SUITE)
    project.write("features/more/shop.feature", SUITE)
    project.write("tests/test_own.py", "def test_a(): pass\ndef test_b(): pass\n")
    project.write("pytest.ini", "[pytest]\ntestpaths = tests\naddopts = --strict-markers\n")
    plain_agent = bot(moody)
    plain = project.anek("run", "--agent", plain_agent.chat, "--offline", "--repeat", 2)
    expected = project.results

    crowd = threading.Event()

    def waits_for_a_crowd(message):
        if agent.most_at_once >= 3:
            crowd.set()
        crowd.wait(60)
        time.sleep(0.01)
        return moody(message)

    agent = bot(waits_for_a_crowd)
    flags = "--anek-args=--offline --repeat 2 --concurrency 3"
    session = Session(project, "-n", "2", f"--anek-agent={agent.chat}", flags)

    def verdicts(results):
        keys = ("path", "line", "persona", "repetition", "status")
        return sorted([trial[key] for key in keys] for trial in results["trials"])

    results = project.results
    assert results["id"] != expected["id"]
    assert verdicts(results) == verdicts(expected)
    assert session.code == plain.code == 1
    reported = {"passed": "passed", "failed": "failure"}
    assert session.by_trial == {
        trial["id"]: "xfail"
        if trial["id"] in results["allowed_failures"]
        else reported[trial["status"]]
        for trial in results["trials"]
    }
    assert Counter(session.by_trial.values()) == {"passed": 24, "failure": 4, "xfail": 4}
    assert session.outcomes["gates"] == session.outcomes["test_a"] == "passed"
    assert sorted(agent.heard) == sorted(plain_agent.heard)
    assert agent.most_at_once == 3
    assert results["headline"] in session.output


@pytest.mark.parametrize(
    ("selection", "heard", "outcomes", "code"),
    [
        (["-m", "jira_12"], 1, {"Broken::neutral_baseline": "failure"}, 1),
        (["-m", "smoke", "-k", "maria"], 1, {"Hello::maria_garcia": "passed"}, 0),
        (
            ["features/shop.feature::Tolerant"],
            2,
            {
                "Tolerant::row1-neutral_baseline": "passed",
                "Tolerant::row2-neutral_baseline": "xfail",
                "gates": "passed",
            },
            0,
        ),
    ],
)
def test_only_selected_trials_are_sent(project, bot, selection, heard, outcomes, code):
    project.write("features/shop.feature", SUITE)
    agent = bot(moody)
    session = Session(project, f"--anek-agent={agent.chat}", OFFLINE, *selection)
    assert (session.outcomes, session.code, len(agent.heard)) == (outcomes, code, heard)


def test_last_failed_sends_only_the_failures(project, bot):
    project.write("features/shop.feature", SUITE)
    project.write("pytest.ini", "[pytest]\nanek = true\nanek_args = --offline\n")
    agent = bot(moody)
    project.write("anek.config.yaml", f"default_agent_endpoint: {agent.chat}")
    assert 'Then the response should contain "fine"' in Session(project).output
    agent.requests.clear()
    assert Session(project, "--lf").outcomes == {"Broken::neutral_baseline": "failure"}
    assert agent.heard == ["bad one"]


def test_a_missed_gate_fails_a_session_whose_trials_pass(project, bot, closing):
    project.scenario('When the user says "hi"', 'Then the response should contain "fine"')
    project.write("anek.config.yaml", "thresholds:\n  helpfulness: 4\n")
    judge = closing(ModelServer(lambda call: judge_answer(call, choose=lambda question: "2")))
    flags = f"--anek-args={' '.join(judge.flags)}"
    session = Session(project, f"--anek-agent={bot(moody).chat}", flags)
    assert session.outcomes == {"Example::neutral_baseline": "passed", "gates": "failure"}, (
        session.output
    )
    assert session.code == 1
    assert "Mean helpfulness at least 4" in session.output


def test_some_repetitions_of_a_scenario_are_not_recorded_in_a_reference(project, bot):
    project.scenario('When the user says "hi"', 'Then the response should contain "fine"')
    update = "--anek-args=--repeat 2 --reference reference.json --update-reference"
    flags = (f"--anek-agent={bot(moody).chat}", update)
    part = Session(project, *flags, "-k", "repeat2")
    assert (part.code, (project.root / "reference.json").exists()) == (4, False), part.output
    assert "only part of a scenario's tries" in part.output
    assert Session(project, *flags).code == 0
    assert '"2/2"' in (project.root / "reference.json").read_text()


def test_a_judge_that_is_down_is_an_error_and_a_skipped_one_a_skip(project, bot, closing):
    project.scenario(
        'When the user says "hi"',
        'Then the response should contain "fine"',
        'And the response should satisfy "is kind"',
    )
    agent = f"--anek-agent={bot(moody).chat}"
    judge = closing(ModelServer(lambda call: failure(500, headers={"Retry-After": 0})))
    down = Session(project, agent, f"--anek-args={' '.join(judge.flags)}")
    assert (down.outcomes, down.code) == ({"Example::neutral_baseline": "error"}, 1)
    skipped = Session(project, agent, "--anek-args=--skip-judged", "-rs")
    assert (skipped.outcomes, skipped.code) == ({"Example::neutral_baseline": "skipped"}, 0)
    assert "SKIPPED [1] features/test.feature:" in skipped.output


def test_a_selection_that_leaves_only_skipped_trials_is_refused(project, bot):
    project.scenario('When I say "hi"', 'Then the response should satisfy "is kind"')
    literal = 'Then the response should contain "fine"'
    project.scenario('When I say "hi"', literal, name="features/literal.feature")
    flags = f"--anek-agent={bot(moody).chat}", "--anek-args=--skip-judged"
    session = Session(project, *flags, "-k", "not literal")
    assert (session.code, "leaves nothing to check" in session.output) == (4, True)


def test_a_windows_path_keeps_its_backslash(project, bot):
    project.scenario('When I say "hi"', 'Then the response should contain "fine"')
    Session(project, f"--anek-agent={bot(moody).chat}", r"--anek-args=--html out\report.html")
    assert (project.root / r"out\report.html").exists()


@pytest.mark.parametrize(
    ("step", "args", "message"),
    [
        ("Then it should dance", [], "features/test.feature:5"),
        ("Then it should dance", ["-n", "2"], "features/test.feature:5"),
        ('Then the response should satisfy "is kind"', ["-k", "Example"], "needs a model"),
        ('Then the response should contain "x"', ["--anek-args=--tags @a"], "Use -m"),
    ],
)
def test_wrong_input_is_red_and_sends_nothing(project, bot, step, args, message):
    project.write("features/shop.feature", SUITE.replace("@all_personas", ""))
    project.scenario('When the user says "hi"', step)
    agent = bot(moody)
    session = Session(project, f"--anek-agent={agent.chat}", *args)
    assert session.code in (1, 2, 4)
    assert message in session.output
    assert "INTERNALERROR" not in session.output
    assert agent.heard == []


def test_fixtures_come_first_and_marks_from_a_conftest_hold(project):
    project.write("features/shop.feature", SUITE)
    project.write("agent.py", "import os\ndef chat(message): return os.environ['MOOD']\n")
    project.write(
        "conftest.py",
        """\
        import os, pytest
        @pytest.fixture(scope="session", autouse=True)
        def start():
            os.environ["MOOD"] = "fine"
        def pytest_collection_modifyitems(items):
            for item in items:
                if "Broken" not in item.nodeid:
                    item.add_marker(pytest.mark.skip)
        """,
    )
    session = Session(project, "--anek-agent=agent.py:chat", OFFLINE)
    assert session.outcomes.pop("Broken::neutral_baseline") == "passed"
    assert set(session.outcomes.values()) == {"skipped"}
    assert project.results["summary"]["total"] == 1


def test_a_crashed_worker_does_not_have_its_trials_sent_again(project, bot):
    project.write("features/shop.feature", SUITE)
    project.write(
        "conftest.py",
        """\
        import os
        def pytest_runtest_call(item):
            if "Broken" in item.nodeid:
                os._exit(1)
        """,
    )
    agent = bot(moody)
    session = Session(project, "-n", "2", f"--anek-agent={agent.chat}", OFFLINE)
    assert session.code == 1
    assert len(agent.heard) == 8
    assert "no trial is sent twice" in session.output
    assert "crashed while running 'features/shop.feature::Broken::neutral" in session.output


def test_a_reply_shows_no_secret_and_commands_no_log(project, bot):
    project.scenario('When the user says "hi"', 'Then the response should contain "fine"')
    agent = bot(lambda message: "sk-very-secret-1234\n::error::boo \x1b[31m")
    flags = "--anek-args=--header 'Authorization: Bearer sk-very-secret-1234'"
    session = Session(project, f"--anek-agent={agent.chat}", flags)
    assert "boo" in session.output
    assert "sk-very" not in session.output
    assert "\x1b" not in session.output
    assert not any(line.strip().startswith("::") for line in session.output.splitlines())


@pytest.mark.parametrize("dist", ["loadfile", "loadscope", "loadgroup"])
def test_the_trials_stay_on_one_worker_however_tests_are_shared_out(project, bot, dist):
    project.write("features/shop.feature", SUITE)
    project.write("features/@more/shop.feature", SUITE)
    project.write(
        "conftest.py",
        """\
        import pytest
        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(items):
            for number, item in enumerate(items):
                item.add_marker(pytest.mark.xdist_group(f"group{number % 2}"))
        """,
    )
    agent = bot(moody)
    session = Session(project, "-n2", f"--dist={dist}", f"--anek-agent={agent.chat}", OFFLINE)
    assert Counter(session.by_trial.values()) == {"passed": 12, "failure": 2, "xfail": 2}
    assert len(agent.heard) == 16


def test_a_failure_shows_what_its_teardown_printed(project, bot):
    project.scenario('When I say "bad"', 'Then the response should contain "fine"')
    project.write(
        "conftest.py",
        """\
        import pytest
        @pytest.fixture(scope="module", autouse=True)
        def agent_log():
            yield
            print("the agent's", "log")
        """,
    )
    assert "the agent's log" in Session(project, f"--anek-agent={bot(moody).chat}").output
