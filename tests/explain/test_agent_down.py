"""An agent that is down is told from one that some words break."""

import pytest

from tests.explain.conftest import FORGOT, english_only, explained
from tests.support.servers import Response

CRASH = Response({}, 500)


def test_an_agent_that_is_gone_is_named_and_nothing_is_saved(project, failed_run, take_down):
    take_down(failed_run(english_only))
    finished = project.anek("explain", "--pin", "pins.feature")
    assert (finished.code, "the agent is down" in finished.output) == (3, True)
    assert project.results["explanation"] is None
    assert not (project.root / "pins.feature").exists()


@pytest.mark.parametrize("answers", range(0, 10, 3))
def test_an_agent_that_goes_down_part_way_gets_no_cause(project, failed_run, answers):
    left = [100]

    def reply(message):
        left[0] -= 1
        return english_only(message) if left[0] >= 0 else CRASH

    failed_run(reply)
    left[0] = answers
    finished = project.anek("explain")
    assert (finished.code, "the agent is down" in finished.output) == (3, True)
    assert "0 of 1 failure traced" in finished.output


@pytest.mark.parametrize("length", [4, 5])
def test_a_short_outage_is_not_blamed_on_the_words_that_were_being_tried(
    project, failed_run, length
):
    is_out = []
    failed_run(lambda message: CRASH if is_out and is_out.pop(0) else english_only(message))
    is_out += [False] * 4 + [True] * length
    assert [cause["title"] for cause in explained(project)["causes"]] == [
        '"my password" -> "mi contraseña"'
    ]


def test_once_it_is_down_the_other_failures_are_not_tried(project, failed_run):
    replies = [english_only]
    agent = failed_run(lambda message: replies[-1](message), flags=("--repeat", 20))
    replies.append(lambda _: CRASH)
    before = len(agent.heard)
    assert project.anek("explain", "--concurrency", 1).code == 3
    assert len(agent.heard) - before < 20


def test_an_agent_that_was_down_in_the_run_too_is_down(project, failed_run):
    failed_run(lambda _: CRASH)
    finished = project.anek("explain")
    assert (finished.code, "the agent is down" in finished.output) == (3, True)


def test_one_scenario_that_always_breaks_the_agent_is_no_outage(project, failed_run):
    project.scenario(
        'When I say "crash now"', FORGOT[1], tags="@persona:maria_garcia", name="features/a.feature"
    )
    failed_run(lambda message: CRASH if "crash" in message else english_only(message))
    assert project.anek("explain").code == 0
    conclusions = {finding["conclusion"] for finding in explained(project)["findings"]}
    assert conclusions == {"cause", "plain_fails"}


def test_run_explain_keeps_its_verdict_and_reports_when_the_agent_goes_down(project, bot):
    agent = bot(lambda _: "no" if len(agent.heard) == 1 else CRASH)
    project.scenario(*FORGOT, tags="@persona:gen_z_user")
    finished = project.anek("run", "--agent", agent.chat, "--offline", "--explain")
    assert (finished.code, "the agent is down" in finished.output) == (1, True)
    assert project.results["summary"]["failed"] == 1
