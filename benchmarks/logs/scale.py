"""The time and memory that a log of 1,000,000 messages takes."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random

from benchmarks.logs.bench import empty_project, intents_in, lines_for, write_suite

MESSAGES = 1_000_000


def exchanges(data, count):
    """Each request has an order number of its own, so that none is embedded for free."""
    dice = Random(0)
    # As long as a model's replies, and seldom the same.
    advice = [" ".join(t for t, _ in dice.sample(data.bank_train, 8)) for _ in range(20_000)]
    for _ in range(count):
        text, intent = dice.choice(data.bank_train)
        yield (
            {"role": "user", "content": f"{text} Order {dice.randrange(10**7, 10**8)}"},
            {"role": "assistant", "content": f"Here is help with {intent}. {dice.choice(advice)}"},
        )


def a_row_for_each_message(data, log):
    for number, exchange in enumerate(exchanges(data, MESSAGES // 2)):
        for message in exchange:
            print(json.dumps({"conversation_id": f"c{number // 2}"} | message), file=log)


def one_column(data, log):
    csv.writer(log).writerows([asked["content"]] for asked, _ in exchanges(data, MESSAGES))


def one_document(data, log):
    for number, exchange in enumerate(exchanges(data, MESSAGES // 2)):
        log.write(("," if number else '{"conversations": [') + json.dumps({"messages": exchange}))
    log.write("]}")


RUNS = (
    ("rows.jsonl", a_row_for_each_message, ["coverage", "--html", "page.html"]),
    ("column.csv", one_column, ["draft", "--offline"]),
    ("chats.json", one_document, ["coverage"]),
)


def measure(data):
    for name, write, command in RUNS:
        with empty_project():
            write_suite(lines_for(data.bank_train, intents_in(data.bank_train)[:40], 5, Random(0)))
            with Path(name).open("w", encoding="utf-8", newline="") as log:
                write(data, log)
            start = time.monotonic()
            words = [sys.executable, "-m", "anek", *command, name]
            with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as child:
                sampled = [line.strip() for line in child.stdout if "random sample" in line]
                _, status, usage = os.wait4(child.pid, 0)
            print(
                f"anek {command[0]} {name}: exit {os.waitstatus_to_exitcode(status)}, "
                f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {time.monotonic() - start:.0f} s "
                f"in all, {usage.ru_maxrss / 1024:.0f} MB at most",
                *sampled,
                sep="\n  ",
                flush=True,
            )
