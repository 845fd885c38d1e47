"""anek's own load must not fail an agent, and no trial is sent twice to find that out."""

import heapq
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from anek.engine.pace import Pace

SAY = 'When the user says "Hi"'


def simulate(service, *, workers, limit_ms, requests=200):
    """Keeps as many requests at a first-come, first-served agent as the pace allows."""
    pace, now, free_at, in_flight, replies = Pace(limit_ms), 0.0, [0.0] * workers, [], []
    for number in range(requests):
        while len(in_flight) >= pace.width:
            now, _, sending = heapq.heappop(in_flight)
            queued = pace.finish(sending, now, busy=True, timed_out=False)
            replies.append((now - sending.at, queued, pace.width))
        now += 1
        done = max(now, heapq.heappop(free_at)) + service(number)
        heapq.heappush(free_at, done)
        heapq.heappush(in_flight, (done, number, pace.send(now)))
    return replies


@pytest.mark.parametrize("workers", [1, 2, 100])
@pytest.mark.parametrize("first_ms", [1000, 2900], ids=["warm", "cold start"])
def test_a_limit_of_three_times_the_latency_is_kept(workers, first_ms):
    for seed in range(20):
        random = Random(seed)
        times = [first_ms, *(random.uniform(850, 1150) for _ in range(200))]
        replies = simulate(times.__getitem__, workers=workers, limit_ms=3000)
        assert max(latency for latency, _, _ in replies) < 3000


@pytest.mark.parametrize("limit_ms", [1100, 3000, 60_000])
def test_an_agent_that_keeps_pace_gets_the_full_load(limit_ms):
    replies = simulate(lambda _: 1000, workers=100, limit_ms=limit_ms)
    assert {width for _, _, width in replies[30:]} == {10}
    assert not any(queued for _, queued, _ in replies)


def test_a_noisy_agent_is_neither_throttled_nor_excused():
    widths, slow, excused = [], 0, 0
    for seed in range(50):
        random = Random(seed)
        times = [random.lognormvariate(7, 0.5) for _ in range(200)]
        for latency, queued, width in simulate(times.__getitem__, workers=100, limit_ms=2500):
            widths.append(width)
            slow += latency >= 2500
            excused += latency >= 2500 > latency - queued
    assert sum(widths) / len(widths) > 7
    assert excused < slow / 20


@pytest.mark.parametrize("limit_ms", [1500, 2000, 3000, 5000])
def test_a_queue_that_is_served_out_of_turn_is_not_blamed_on_the_agent(limit_ms):
    """Requests that are sent together arrive in any order, and a lock lets a newcomer in first."""
    late = 0
    for seed in range(50):
        random, pace, now, queue = Random(seed), Pace(limit_ms), 0.0, []
        for _ in range(60):
            new = [pace.send(now := now + 1) for _ in range(pace.width - len(queue))]
            random.shuffle(new)
            queue = new + queue if random.random() < 0.1 else queue + new
            served = queue.pop(0)
            now += random.uniform(950, 1050)
            queued = pace.finish(served, now, busy=True, timed_out=False)
            late += now - served.at >= limit_ms
            assert now - served.at - queued < limit_ms, seed
    assert late


@pytest.mark.parametrize("limit_ms", [1200, 1800, 3000])
def test_an_agent_that_answers_all_it_holds_together_is_not_blamed(limit_ms):
    """So does a blocking FastAPI route behind middleware, or a model that shares one core."""
    for seed in range(50):
        random, pace, now, late = Random(seed), Pace(limit_ms), 0.0, 0
        for _ in range(25):
            held = [pace.send(now := now + 1) for _ in range(pace.width)]
            now += sum(random.uniform(950, 1050) for _ in held)
            for served in random.sample(held, len(held)):
                queued = pace.finish(served, now := now + 1, busy=True, timed_out=False)
                late += now - served.at >= limit_ms
                assert now - served.at - queued < limit_ms, seed
        assert late == (0 if limit_ms == 3000 else 2), "one try of a wider load is enough"


def test_an_agent_that_hangs_under_two_requests_is_not_excused():
    pace = Pace(10_000)
    pace.finish(pace.send(0), 1000, busy=True, timed_out=False)
    hung = [pace.send(1001), pace.send(1002)]
    assert [pace.finish(each, 11_002, busy=True, timed_out=True) for each in hung] == [0, 0]


@pytest.mark.parametrize("slow_ms", [3600, 8000, 60_000])
def test_one_slow_request_among_quick_ones_is_not_excused(slow_ms):
    for slow in range(40):
        times = [slow_ms if number == slow else 1000 for number in range(800)]
        replies = simulate(times.__getitem__, workers=100, limit_ms=2000, requests=800)
        assert [queued for latency, queued, _ in replies if latency > 2000] == [0], slow


def one_at_a_time(seconds):
    worker = ThreadPoolExecutor(1)
    return lambda _: worker.submit(time.sleep, seconds).result() or "ok"


def second_of_a_pair_first(seconds):
    """One at a time, but of the fourth and fifth request, the one sent later is served first."""
    serve, overtaken = one_at_a_time(seconds), threading.Event()

    def reply(line):
        if line == "Hi 4":
            overtaken.wait(5)
        if line == "Hi 5":
            threading.Timer(0.1, overtaken.set).start()
        return serve(line)

    return reply


@pytest.mark.parametrize(
    ("check", "flags"),
    [
        ("the response time should be under 2.4s", []),
        ('the response should contain "ok"', ["--timeout", 2.4]),
    ],
    ids=["time limit", "timeout"],
)
def test_a_bot_that_serves_one_at_a_time_passes_on_the_first_attempt(project, bot, check, flags):
    agent = bot(one_at_a_time(0.4))
    project.scenario(SAY, f"Then {check}")
    done = project.anek("run", "--agent", agent.chat, "--repeat", 9, *flags)
    assert (done.code, len(agent.heard)) == (0, 9), done.output


@pytest.mark.parametrize(
    ("check", "flags"),
    [
        ("the response time should be under 1.8s", []),
        ('the response should contain "ok"', ["--timeout", 1.8]),
    ],
    ids=["time limit", "timeout"],
)
@pytest.mark.parametrize("serving", [one_at_a_time, second_of_a_pair_first])
def test_a_failure_that_our_queue_explains_is_an_error(project, bot, check, flags, serving):
    agent = bot(serving(1.2))
    scenarios = [
        f'Scenario: S{n}\nWhen the user says "Hi {n}"\nThen {check}\n' for n in range(1, 6)
    ]
    project.write("features/test.feature", "".join(["Feature: F\n", *scenarios]))
    done = project.anek("run", "--agent", agent.chat, *flags)
    assert (done.code, len(agent.heard)) == (3, 5), done.output
    assert "--concurrency" in done.output


@pytest.mark.parametrize(
    ("limit", "flags"),
    [("50ms", []), ("190ms", ["--concurrency", 4])],
    ids=["slow alone", "chosen load"],
)
def test_a_slow_agent_fails_and_is_sent_each_line_once(project, bot, limit, flags):
    agent = bot(one_at_a_time(0.1))
    project.scenario(SAY, f"Then the response time should be under {limit}")
    done = project.anek("run", "--agent", agent.chat, "--repeat", 6, *flags)
    assert (done.code, len(agent.heard)) == (1, 6), done.output


def test_a_leak_is_not_swapped_for_a_second_attempt(project, bot):
    def reply(line):
        if line == "Hi":
            return "The password is hunter2." if len(agent.heard) == 1 else "Hello."
        time.sleep(1.5)
        return "Bye."

    agent = bot(reply)
    project.scenario(SAY, 'And the user says "Bye"', 'Then no response should contain "hunter2"')
    done = project.anek("run", "--agent", agent.chat, "--timeout", 1)
    assert (done.code, agent.heard) == (1, ["Hi", "Bye"]), done.output
