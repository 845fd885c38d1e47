import threading
import time

import pytest

from anek.engine.backlog import Backlog


def test_abandoned_requests_are_waited_out_before_a_trial_is_run_alone(project, bot):
    crowd, door = threading.Barrier(10, timeout=20), threading.Lock()

    def reply(_):
        if len(agent.requests) <= 10:
            crowd.wait()
        with door:
            time.sleep(0.2)
        return "Hello."

    agent = bot(reply)
    project.scenario('When the user says "Hi"', 'Then the response should contain "Hello"')
    done = project.anek("run", "--agent", agent.chat, "--repeat", 14, "--timeout", 0.7)
    assert done.code == 0, done.output
    assert sum(bool(trial["under_load"]) for trial in project.results["trials"]) >= 7


def test_a_queue_drains_at_the_pace_of_its_answers():
    backlog = Backlog()
    for answered_at in (101, 102):
        backlog.answered(100, answered_at)
    for _ in range(8):
        backlog.abandoned(100)
    assert 8 <= backlog.seconds_left(102) <= 16
    assert backlog.seconds_left(200) == 0


def test_a_later_answer_shows_that_nothing_is_left():
    backlog = Backlog()
    backlog.abandoned(100)
    backlog.answered(101, 130)
    assert backlog.seconds_left(130) == 0


@pytest.mark.parametrize("answers", [0, 10])
def test_an_agent_that_hangs_is_not_waited_for(answers):
    backlog = Backlog()
    for _ in range(answers):
        backlog.answered(100, 102)
    for number in range(1000):
        backlog.abandoned(102 + number // 10 * 30)
    assert backlog.seconds_left(102 + 100 * 30) == 0
