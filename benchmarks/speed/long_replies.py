"""Every command that reads a run, on one-turn trials with varied replies of 1 to 2 KB."""

import json
from contextlib import closing
from time import perf_counter

from benchmarks.speed.measuring import ANEK, Cost, measure, peak_of, require
from tests.support.ui_server import Ui

# It fails a third of the questions, and another third once its mood has changed.
_BOT = """\
import os, re
from random import Random

def reply(message):
    number = int(re.search(r"\\d{5}", message)[0])
    random = Random(message)
    words = (f"{random.getrandbits(28):x}" for _ in range(random.randint(130, 250)))
    fails = number % 3 == int(os.environ.get("MOOD", 0)) and not message.startswith("Where")
    return " ".join([*words, "Sorry." if fails else f"Order {number} is settled."])
"""
_FORMATS = ("json", "html", "junit", "markdown", "csv", "sqlite", "eee")


def in_five_voices(project, trials):
    scenarios = (
        f'Scenario: Order {number}\nWhen the user says "Where is order {number}?"\n'
        f'Then the response should contain "Order {number}"'
        for number in range(10_000, 10_000 + trials // 5)
    )
    feature = "\n".join(["@all_personas", "Feature: Orders", *scenarios])
    project.write("features/orders.feature", feature)
    yield from _commands(project, trials, "5 voices")


def in_one_voice(project, trials):
    rows = (json.dumps({"order": number}) for number in range(10_000, 10_000 + trials))
    project.write("features/rows.jsonl", "\n".join(rows))
    project.write(
        "features/orders.feature",
        """\
        Feature: Orders
          @dataset:rows.jsonl @persona:gen_z_user
          Scenario Outline: An order
            When the user says "Where is order <order>?"
            Then the response should contain "Order <order>"
        """,
    )
    yield from _commands(project, trials, "dataset rows")


def _commands(project, trials, shape):
    project.write("bot.py", _BOT)

    def timed(*words, mood=0):
        return measure([*ANEK, *words], project.root, {"MOOD": str(mood)}, exit_codes=(0, 1))

    def run(run_id, *flags, mood=0):
        agent = ("--agent", "bot.py:reply", "--offline")
        return timed("run", *agent, "--run-id", run_id, *flags, mood=mood)

    yield f"`run`, {shape}", run("first")
    require("the count of trials", project.results["summary"]["total"], trials)
    formats = (f"--{name}=out.{name}" for name in _FORMATS)
    yield f"`report`, all 7 formats, {shape}", timed("report", "first", *formats)
    for index in (1, 2):
        run("shard", f"--shard={index}/2", f"--results-dir=shards/{index}", mood=1)
    yield f"`report`, merging shards, {shape}", timed("report", "shards")
    merged = project.run_folder.name
    yield f"`compare`, {shape}", timed("compare", "first", merged)
    yield f"`report`, 2 runs to SQLite, {shape}", timed("report", "anek-results", "--sqlite=2.db")

    started = perf_counter()
    with closing(Ui(project, "--no-open")) as ui:
        pages = ["/runs", "/runs/first", "/runs/first/batches/0", f"/runs/{merged}"]
        for path in [*pages, f"/compare?first=first&second={merged}", "/runs/first/report.html"]:
            ui.api.get(path, timeout=600).raise_for_status()
        yield f"`ui`, 6 pages, {shape}", Cost(perf_counter() - started, None, peak_of(ui.process))

    records = project.root / "anek-results/first/records.jsonl"
    with records.open("r+b") as file:
        file.truncate(records.stat().st_size * 9 // 10)
    yield f"`run --resume`, {shape}", timed("run", "--resume", "first")
    yield f"`explain`, {shape}", timed("explain", "first")
    yield f"`judge`, {shape}", timed("judge", "first")
    yield f"`audit`, {shape}", timed("audit", "--offline")
