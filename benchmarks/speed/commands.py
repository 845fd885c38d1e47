"""Times every other command and every driver, on a small and a large input.

From the checkout: python -m benchmarks.speed.commands
For memory: add --only in_five_voices in_one_voice --trials 30000
"""

import argparse
import json
import sys
from contextlib import closing
from random import Random
from time import perf_counter

from anek.analysis.analyse import analyse
from anek.commands.outputs import write_reports
from benchmarks.speed.long_replies import in_five_voices, in_one_voice
from benchmarks.speed.measuring import (
    ANEK,
    Cost,
    compile_bytecode,
    describe_machine,
    empty_project,
    measure,
    peak_of,
    print_head,
    print_row,
    require,
)
from benchmarks.speed.stand_ins import Model, apart
from benchmarks.speed.work import GOAL, lines_of
from tests.support import agent_peers
from tests.support.runs import PERSONAS, make_run, save_run
from tests.support.ui_server import Ui

# It understands "order" only when spelt just so, which not every persona does.
_BOT = """\
import re
from uuid import uuid4

def reply(message):
    found = re.search(r"order (\\d+)", message)
    return f"Order {found[1]} is settled, as {uuid4()}." if found else "Sorry?"
"""
_OFFLINE = ("--agent", "bot.py:reply", "--offline")
_SENTENCE = "The parcel left our warehouse on time, and the courier expects to bring it tomorrow."
_WORDS = _SENTENCE.split()


def _write_dataset(project, trials, *more_steps):
    rows = [
        json.dumps({"line": lines_of(number)[number % 3], "answer": f"Order {40_000 + number}"})
        for number in range(trials // len(PERSONAS))
    ]
    project.write("features/rows.jsonl", "\n".join(rows))
    project.write("bot.py", _BOT)
    steps = ['When the user says "<line>"', 'Then the response should contain "<answer>"']
    head = ["Feature: Orders", "@all_personas @dataset:rows.jsonl", "Scenario Outline: An order"]
    project.write("features/orders.feature", "\n".join([*head, *steps, *more_steps]))


def _run(project, trials):
    """Some trials fail, where a persona's typing breaks the bot."""
    _write_dataset(project, trials)
    cost = measure([*ANEK, "run", *_OFFLINE], project.root, exit_codes=(0, 1))
    require("the count of trials", project.results["summary"]["total"], trials)
    return cost


def on_a_dataset(project, trials):
    yield "`run`, rule voices and a Python agent", _run(project, trials)
    yield "`check`", measure([*ANEK, "check", *_OFFLINE], project.root)
    yield "`audit`", measure([*ANEK, "audit", "--offline"], project.root, exit_codes=(0, 1))
    yield "`judge`, literal checks", measure([*ANEK, "judge"], project.root, exit_codes=(0, 1))
    call = "import anek; anek.run(agent='bot.py:reply', offline=True)"
    yield "`anek.run` from Python", measure([sys.executable, "-c", call], project.root)
    pytest = [sys.executable, "-m", "pytest", "-q", f"--anek-args={' '.join(_OFFLINE)}"]
    yield "the pytest plugin", measure(pytest, project.root, exit_codes=(0, 1))
    require("the count of trials under pytest", project.results["summary"]["total"], trials)


def with_a_model(project, trials):
    """Each is a tenth of the size, since each trial is a call."""
    trials = max(10, trials // 10)
    _run(project, trials)
    _write_dataset(project, trials, f'And the goal should be achieved with "{GOAL}"')
    with apart(Model, 0) as model:
        flags, env = model.reach("claude")
        judging = [*ANEK, "judge", *flags]
        yield "`judge`, a model (÷10)", measure(judging, project.root, env, exit_codes=(0, 1))
        yield "`judge`, cached (÷10)", measure(judging, project.root, env, exit_codes=(0, 1))
        require("the count of judge calls", 0 < model.calls()["judge"] <= trials, True)


def explaining(project, trials):
    """Up to 100 failures, which is the default limit."""
    _write_dataset(project, trials)
    project.write("bot.py", _BOT.replace("if found", "if found and message[0].isupper()"))
    measure([*ANEK, "run", *_OFFLINE], project.root, exit_codes=(1,))
    yield "`explain`", measure([*ANEK, "explain"], project.root)


def on_saved_runs(project, trials):
    """Runs with scores, tool calls, spans and errors."""
    for seed in range(2):
        rows = trials // len(PERSONAS)
        run = make_run(0, rows=rows, scores=True, spans=True, errors=0.01, seed=seed)
        run.header.id = f"run{seed}"
        write_reports(analyse(run), save_run(run, project.root / "anek-results"), {})

    def timed(*words):
        return measure([*ANEK, *words], project.root, exit_codes=(0, 1, 3))

    yield "`report`", timed("report", "run0")
    formats = ("json", "html", "junit", "markdown", "csv", "sqlite", "eee")
    yield "`report`, all 7 formats", timed("report", "run0", *(f"--{f}=out.{f}" for f in formats))
    yield "`compare`", timed("compare", "run0", "run1")

    started = perf_counter()
    with closing(Ui(project, "--no-open")) as ui:
        pages = {
            "start and list the runs": "/runs",
            "open a run": "/runs/run0",
            "compare": "/compare?first=run0&second=run1",
        }
        for name, path in pages.items():
            ui.api.get(path).raise_for_status()
            yield f"`ui`: {name}", Cost(perf_counter() - started, None, peak_of(ui.process))
            started = perf_counter()


def importing(project, trials):
    trials = max(10, trials // 10)
    scenarios = [
        {
            "scenario_id": f"order-{number}",
            "user_id": f"user-{number % 50}",
            "user_profile": f"Customer {number % 50} shops often, and writes briefly.",
            "goal": lines_of(number)[0],
            "agent_context": "The support agent of a shop.",
            "knowledge": [{"content": " ".join(Random(number).choices(_WORDS, k=200))}],
        }
        for number in range(trials)
    ]
    project.write("scenarios.json", json.dumps({"schema_version": "v1", "scenarios": scenarios}))
    yield "`import` (÷10)", measure([*ANEK, "import", "scenarios.json"], project.root)


def _streamed(peer):
    """Sends an event at a time, where the tests' peer sends a byte at a time."""

    class Streamed(peer):
        def handle(self, request):
            if request.method == "GET":
                return super().handle(request)
            session, lines = self.listen(request.json)
            events = self.stream(self.behave(lines), session)
            return agent_peers.Response(events, headers=self.stream_type)

    return Streamed


_PEERS = {
    "http": agent_peers.Http,
    "http, streamed as SSE": _streamed(agent_peers.HttpSse),
    "http, streamed as NDJSON": _streamed(agent_peers.HttpNdjson),
    "openai": agent_peers.OpenAI,
    "openai, streamed": _streamed(agent_peers.OpenAIStream),
    "a2a": agent_peers.A2A,
    "a2a, streamed": _streamed(agent_peers.A2AStream),
    "websocket": agent_peers.WebSocket,
    "model": agent_peers.Hosted,
}


def drivers(project, trials):
    """Two turns a trial, and replies of 60 words: an event for each, if streamed."""
    trials = max(10, trials // 20)
    words = [f"{word} " for word in _WORDS * 4]
    say = 'When the user says "Where is my parcel?"'
    project.scenario(say, say, 'Then the response should contain "courier"')
    for name, peer in _PEERS.items():
        reply = words if "streamed" in name else "".join(words)
        with closing(peer(lambda _, reply=reply: reply)) as agent:
            project.write("anek.config.yaml", json.dumps({"agents": {"bot": agent.config}}))
            cost = measure([*ANEK, "run", "--repeat", trials], project.root)
        require("the count of passes", project.results["summary"]["passed"], trials)
        yield f"driver: {name} (÷20)", cost


PARTS = [
    on_a_dataset,
    with_a_model,
    explaining,
    on_saved_runs,
    importing,
    drivers,
    in_five_voices,
    in_one_voice,
]


def main():
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser("python -m benchmarks.speed.commands", description=__doc__)
    parser.add_argument("--trials", nargs="+", type=int, default=[30, 10_000], help="the sizes")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    print(describe_machine())
    compile_bytecode()
    print_head("Command", *(f"{trials:,} trials" for trials in given.trials), "CPU", "Memory")
    for name in given.only:
        sizes = []
        for trials in given.trials:
            with empty_project() as project:
                sizes.append(dict(parts[name](project, trials)))
        for command, last in sizes[-1].items():
            cpu, memory = last.cpu, last.megabytes
            used = (f"{cpu:.1f} s" if cpu else "", f"{memory:.0f} MB" if memory else "")
            print_row(command, *(f"{size[command].seconds:.2f} s" for size in sizes), *used)


if __name__ == "__main__":
    main()
