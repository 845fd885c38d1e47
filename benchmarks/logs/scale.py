"""The time and memory that a log of 1,000,000 messages takes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random

from benchmarks.logs.bench import empty_project, intents_in, lines_for, write_suite

MESSAGES = 1_000_000


def measure(data):
    dice = Random(0)
    with empty_project():
        write_suite(lines_for(data.bank_train, intents_in(data.bank_train)[:40], 5, dice))
        with Path("log.jsonl").open("w") as log:
            for number in range(MESSAGES // 2):
                text, intent = dice.choice(data.bank_train)
                asked = {"role": "user", "text": f"{text} Order {dice.randrange(10**7, 10**8)}"}
                answered = {"role": "agent", "text": f"Here is help with {intent}. Anything else?"}
                for message in (asked, answered):
                    print(json.dumps({"conversation_id": f"c{number // 2}"} | message), file=log)
        for command in (["coverage", "--html", "page.html"], ["draft", "--offline"]):
            start = time.monotonic()
            words = [sys.executable, "-m", "anek", *command, "log.jsonl"]
            child = subprocess.Popen(words, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            print(
                f"anek {command[0]}: exit {os.waitstatus_to_exitcode(status)}, "
                f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {time.monotonic() - start:.0f} s "
                f"in all, {usage.ru_maxrss / 1024:.0f} MB at most",
                flush=True,
            )
