"""Each part measures some targets, and yields a row for each."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import product

from benchmarks.speed.measuring import ANEK, empty_project, measure, middle, require
from benchmarks.speed.stand_ins import Agent, Model, apart
from benchmarks.speed.tools import Anek, cold, converse, write_suite
from benchmarks.speed.work import (
    AGENT_SECONDS,
    MODEL_SECONDS,
    PERSONAS,
    SCENARIOS,
    TURNS,
    floor_seconds,
)
from tests.support.rate_limits import TWENTY_A_SECOND

CLAUDE, CHAT = Anek("claude"), Anek("chat")
_QUICK_TRIES = 7


@dataclass
class Row:
    measure: str
    figures: list
    """For anek, anek on the OpenAI wire and promptfoo, as far as each was measured."""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def _side_by_side(promptfoo, tries, *args, key=lambda done: done.cost.seconds, **options):
    """The tools take turns, so that a slow spell of the machine falls on them all."""
    tools = (CLAUDE, CHAT, promptfoo)
    rounds = [[cold(tool, *args, **options) for tool in tools] for _ in range(tries)]
    return [middle(runs, key) for runs in zip(*rounds, strict=True)]


def _race(name, runs, wanted):
    ratio = runs[2].cost.seconds / runs[0].cost.seconds
    seconds = [f"{done.cost.seconds:.1f} s" for done in runs]
    return Row(name, seconds, f"{ratio:.2f}x promptfoo", f"at least {wanted}x", ratio >= wanted)


def _latency_error(done):
    return done.latency_errors_ms[int(len(done.latency_errors_ms) * 0.95)]


def at_10(promptfoo, _):
    """One try is enough, since nearly all of the time is the stand-ins' latency."""
    runs = ours, chat, _ = _side_by_side(promptfoo, 1, SCENARIOS, 10)
    yield _race("cold, 10 at once", runs, 2.5)
    floor = floor_seconds(10)
    ratio = ours.cost.seconds / floor
    shares = [f"{done.cost.seconds / floor:.2f}x" for done in runs]
    yield Row(f"over the floor of {floor:.1f} s", shares, "", "at most 1.3x", ratio <= 1.3)
    most = [done.most_at_agent for done in runs]
    yield Row("most requests at the agent", most, "", "at most 10", max(most[:2]) <= 10)
    yield Row("most requests at the model", [done.most_at_model for done in runs])
    calls = [done.model_calls for done in runs]
    ratio = f"{calls[0] / calls[2]:.2f}x promptfoo"
    yield Row("model calls, cold", calls, ratio, "at most 220", max(calls[:2]) <= 220)
    errors = [f"{_latency_error(done):.1f} ms" for done in (ours, chat)]
    name = "latency against the agent's clock, p95"
    yield Row(name, errors, "", "within 15 ms", _latency_error(ours) <= 15)
    yield Row("the same, at worst", [f"{d.latency_errors_ms[-1]:.1f} ms" for d in (ours, chat)])


def at_50(promptfoo, tries):
    runs = ours, chat, _ = _side_by_side(promptfoo, tries, SCENARIOS, 50)
    yield _race("cold, 50 at once", runs, 1.7)
    floor = floor_seconds(50)
    shares = [f"{done.cost.seconds / floor:.2f}x" for done in runs]
    yield Row(f"over the floor of {floor:.1f} s", shares)
    errors = [f"{_latency_error(done):.1f} ms" for done in (ours, chat)]
    yield Row("latency against the agent's clock, p95, 50 at once", errors)


def batched(promptfoo, _):
    """What is left of the lead if promptfoo's provider also words all three lines in one call."""
    tools = (CLAUDE, replace(promptfoo, lines_per_call=TURNS))
    for at_once in (10, 50):
        runs = [cold(tool, SCENARIOS, at_once) for tool in tools]
        ours, theirs = (done.cost.seconds for done in runs)
        name = f"{at_once} at once, promptfoo also at {runs[1].model_calls} model calls"
        yield Row(name, [f"{ours:.1f} s", "", f"{theirs:.1f} s"], f"{theirs / ours:.2f}x promptfoo")


def rerun(*_):
    calls = []
    for tool in (CLAUDE, CHAT):
        with empty_project() as project:
            for _ in range(2):
                done = converse(tool, project, SCENARIOS, 10, with_latency=False)
        calls.append(done.voice_calls)
    yield Row("voice calls on a rerun", calls, "", "none", not any(calls))


def scale(promptfoo, tries):
    scenarios = 1000 // len(PERSONAS)
    runs = _side_by_side(
        promptfoo, tries, scenarios, 50, key=lambda done: done.cost.cpu, with_latency=False
    )
    costs = ours, _, theirs = [done.cost for done in runs]
    ratio = ours.cpu / theirs.cpu
    cpu = [f"{cost.cpu:.1f} s" for cost in costs]
    yield Row("1,000 conversations: CPU", cpu, f"{ratio:.2f}x promptfoo", "under 1x", ratio < 1)
    ratio = ours.megabytes / theirs.megabytes
    memory = [f"{cost.megabytes:.0f} MB" for cost in costs]
    name = "1,000 conversations: memory"
    yield Row(name, memory, f"{ratio:.2f}x promptfoo", "at most 0.5x", ratio <= 0.5)

    saving = cold(replace(promptfoo, saves_its_run=True), scenarios, 50, with_latency=False).cost
    both = [f"{cost.cpu:.1f} s, {cost.megabytes:.0f} MB" for cost in (ours, saving)]
    ratio = f"{ours.cpu / saving.cpu:.2f}x, {ours.megabytes / saving.megabytes:.2f}x"
    yield Row("the same, promptfoo also saving its run", [both[0], "", both[1]], ratio)

    large = cold(CLAUDE, 10 * scenarios, 50, with_latency=False).cost
    ratio = large.seconds / 10 / ours.seconds
    name, each = "10,000 conversations: time per trial", [f"{large.seconds / 10:.1f} ms"]
    yield Row(name, each, f"{ratio:.2f}x that at 1,000", "at most 1.2x", ratio <= 1.2)
    name, memory = "10,000 conversations: memory", [f"{large.megabytes:.0f} MB"]
    yield Row(name, memory, "", "under 250 MB", large.megabytes < 250)


def start(*_):
    commands = [(sys.executable, "-c", "import anthropic"), (*ANEK, "--help"), (*ANEK, "check")]
    with empty_project() as project:
        write_suite(project, 1000)
        rounds = [[measure(each, project.root) for each in commands] for _ in range(_QUICK_TRIES)]
    sdk, *ours = (middle(costs).seconds for costs in zip(*rounds, strict=True))
    yield Row("`import anthropic`", [f"{sdk:.2f} s"])
    names = ("`anek --help`", "`anek check`, 1,000 scenarios")
    for name, seconds, most in zip(names, ours, (0.3, 0.5), strict=True):
        ratio = f"{seconds / sdk:.2f}x the import"
        yield Row(name, [f"{seconds:.2f} s"], ratio, f"at most {most}x", seconds / sdk <= most)


def rate_limit(*_):
    kinds = list(product(TWENTY_A_SECOND, ({}, {"Retry-After": "1"})))
    # Each run spends 20 s mostly waiting.
    with ThreadPoolExecutor(2) as threads:
        yield from threads.map(_rate_limited, *zip(*kinds, strict=True))


def _rate_limited(kind, headers):
    scenarios = 2 * SCENARIOS
    trials = scenarios * len(PERSONAS)
    with (
        empty_project() as project,
        apart(Agent, 0) as agent,
        apart(Model, MODEL_SECONDS, TWENTY_A_SECOND[kind](), headers) as model,
    ):
        write_suite(project, scenarios)
        _, passed, _ = CLAUDE.run(project, agent, model, exit_codes=(0, 3))
        share, refused = model.calls_a_second() / 20, model.calls()["refused"]
    require("whether the provider pushed back", refused > 0, True)
    return Row(
        f"20 requests a second: {kind}{', `Retry-After: 1`' if headers else ''}",
        [f"{trials - passed} lost, {refused} calls refused"],
        f"{share:.0%} of the rate",
        "none lost, at least 60%",
        passed == trials and share >= 0.6,
    )


def development_bot(*_):
    """Alone it is in time, and behind nine others it is not."""
    scenarios = 4
    trials = scenarios * len(PERSONAS)
    ways = {
        "fail a time check": ("Then the response time should be under 1.2s", []),
        "time out": ('Then the response should contain "settled"', ["--timeout", 1.2]),
    }
    for way, (check, flags) in ways.items():
        with (
            empty_project() as project,
            apart(Agent, AGENT_SECONDS, one_at_a_time=True) as agent,
            apart(Model, 0) as model,
        ):
            write_suite(project, scenarios, check)
            cost, passed, _ = CLAUDE.run(project, agent, model, *flags, exit_codes=(0, 1))
        yield Row(
            f"a one-at-a-time bot that would {way} under a load of 10",
            [f"{passed} of {trials} pass, {cost.seconds:.0f} s"],
            target="all pass",
            met=passed == trials,
        )


PARTS = [start, at_10, at_50, batched, rerun, scale, rate_limit, development_bot]
