"""What `anek hunt` finds for its calls, how often it cries wolf, and what a choice costs.

    python -m benchmarks.hunt DATA_FOLDER [--only classifier|embeddings|noise|cpu] [--seeds 2]

The folder is that of benchmarks/banking77.py. Each bot counts its own calls. `--findings FILE`
writes 100 sampled findings, to be labelled. Needs the `benchmarks` and `logs` extras. Exits 1 if a
target is missed.
"""

import argparse
import asyncio
import json
import sys
from collections import Counter
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time
from unittest.mock import patch

import anek
from anek.analysis.analyse import analyse
from anek.commands.hunt import prepare_hunt
from anek.config.loading import load_settings
from anek.engine.project import Project
from anek.hunt.risks import EditRisks
from anek.hunt.search import WordingSearch
from anek.logs.embeddings import Embedder
from anek.records import BASELINE
from benchmarks.banking77 import FEATURE, read_rows, train

SCENARIOS = 300
REPEATS = 5
EXAMPLES_PER_INTENT = 20
# A name, how many scenarios there are, and how often each fails in any words.
NOISY_AGENTS = [
    ("all fail 10%", 40, lambda place: 0.1),
    ("all fail 10%", 5, lambda place: 0.1),
    ("all fail 50%", 5, lambda place: 0.5),
    ("one fails 50%, the others never", 10, lambda place: 0.5 * (place == 0)),
]


class CountingBot:
    def __init__(self, answer):
        self.calls, self._answer = 0, answer

    async def reply(self, message, session_id):
        """Taking `session_id` keeps anek from copying the bot for each trial."""
        self.calls += 1
        return self._answer(message)


def nearest_example(rows):
    """A bot of another kind: the intent of the example whose MiniLM vector is nearest."""
    seen, examples = Counter(), []
    for row in Random(0).sample(rows, len(rows)):
        seen[row["intent"]] += 1
        examples += [row] if seen[row["intent"]] <= EXAMPLES_PER_INTENT else []
    embedder = Embedder("Xenova/all-MiniLM-L6-v2", Path())
    vectors = embedder.embed([row["text"] for row in examples])
    return cache(lambda text: examples[(vectors @ embedder.embed([text])[0]).argmax()]["intent"])


@contextmanager
def suite(rows):
    with TemporaryDirectory() as folder, chdir(folder):
        Path("routing.feature").write_text(FEATURE, encoding="utf-8")
        Path("messages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        yield


def hunt(bot, budget):
    settings = load_settings(paths=["routing.feature"], offline=True, save=False, concurrency=10)
    job = prepare_hunt(Project(settings), budget, [bot.reply])
    scheduler = job.schedule(job.new_run())
    asyncio.run(scheduler.execute())
    return analyse(scheduler.run)


def broken_by_repeats(answer):
    """Scenarios that pass as written and fail in some wording, and the calls that this needed.

    The baseline says the same in each repeat, so only its first is counted.
    """
    bot = CountingBot(answer)
    results = anek.run("routing.feature", agent=bot.reply, offline=True, save=False, repeat=REPEATS)
    failing = [
        {cell.persona for cell in row.cells if cell.status == "failed"} for row in results.scenarios
    ]
    broken = sum(bool(personas) and BASELINE not in personas for personas in failing)
    return broken, bot.calls - (REPEATS - 1) * len(failing)


def against_repeats(name, answer, rows, seeds, findings):
    print(f"\n{name}, {SCENARIOS} scenarios: broken (calls)")
    print(f"{'seed':>4}{'--repeat 5':>16}{'hunt':>16}")
    met = True
    for seed in range(seeds):
        with suite(Random(seed).sample(rows, SCENARIOS)):
            broken, calls = broken_by_repeats(answer)
            found = hunt(bot := CountingBot(answer), calls // 3).hunt
        assert found.calls == bot.calls <= calls // 3
        assert all(answer(f.lines[0]) != answer(f.plain_lines[0]) for f in found.findings)
        met &= len(found.findings) >= broken
        findings += found.findings
        print(f"{seed:4}{broken:8} ({calls:,}){len(found.findings):8} ({bot.calls:,})", flush=True)
    return met


def noisy_hunt(rows, seed, fails):
    """`fails(place, message)` is the chance. An id, which no voice changes, tells the scenario."""
    dice = Random(seed)
    tagged = [
        {"text": f"{row['text'].strip()} Ref Z-{place}", "intent": "ok"}
        for place, row in enumerate(rows)
    ]

    def answer(message):
        place = int(message.partition("Z-")[2].split()[0].rstrip(".,!"))
        return "no" if dice.random() < fails(place, message) else "ok"

    with suite(tagged):
        return hunt(CountingBot(answer), None)


def false_alarms(rows, hunts):
    print(f"\nAgents that fail at random, {hunts} hunts each with the default budget")
    met = True
    for name, size, rate in NOISY_AGENTS:
        codes = Counter(
            noisy_hunt(Random(seed).sample(rows, size), seed, lambda at, _, r=rate: r(at)).exit_code
            for seed in range(hunts)
        )
        met &= codes[1] <= 0.05 * hunts
        print(f"{name}, {size} scenarios: {codes[1]} with a finding, {codes[3]} exit 3", flush=True)

    def weak_spot(_, message):
        return 1 if "tarjeta" in message else 0.1

    # Maria's voice may turn "my card" into "mi tarjeta".
    with_a_card = [row for row in rows if " my card " in row["text"]]
    others = [row for row in rows if "card" not in row["text"].lower()]
    caught, wrong = 0, 0
    for seed in range(hunts // 2):
        dice = Random(seed)
        sample = dice.sample(with_a_card, 1) + dice.sample(others, 39)
        found = noisy_hunt(sample, seed, weak_spot).hunt.findings
        caught += any("tarjeta" in each.lines[0] for each in found)
        wrong += any("tarjeta" not in each.lines[0] for each in found)
    print(f"all fail 10%, and one word always fails 1 of 40 scenarios, {hunts // 2} hunts:")
    print(f"  {caught} found it, and {wrong} found something else")
    return met


def cpu_per_choice(answer, rows):
    """All the CPU of choosing and learning, with the first study of each line."""
    seconds, propose, learn = [], WordingSearch.propose, EditRisks.learn

    async def timed_propose(*args):
        started = process_time()
        proposals = await propose(*args)
        seconds.append(process_time() - started)
        return proposals

    def timed_learn(*args, **more):
        started = process_time()
        learn(*args, **more)
        seconds.append(process_time() - started)

    with (
        suite(Random(0).sample(rows, 1000)),
        patch.object(WordingSearch, "propose", timed_propose),
        patch.object(EditRisks, "learn", timed_learn),
    ):
        wordings = hunt(CountingBot(answer), None).hunt.wordings
    each = 1000 * sum(seconds) / wordings
    print(f"\n1,000 scenarios: {each:.2f} ms of CPU for each of {wordings:,} choices")
    return each < 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--hunts", type=int, default=100)
    parser.add_argument("--findings", type=Path)
    args = parser.parse_args()
    examples = read_rows(args.data / "banking77_train.jsonl")
    rows = read_rows(args.data / "banking77_test.jsonl")
    classifier, findings = cache(lambda: train(examples)), []
    parts = {
        "classifier": lambda: against_repeats("TF-IDF", classifier(), rows, args.seeds, findings),
        "embeddings": lambda: against_repeats(
            "MiniLM", nearest_example(examples), rows, args.seeds, findings
        ),
        "cpu": lambda: cpu_per_choice(classifier(), rows),
        "noise": lambda: false_alarms(rows, args.hunts),
    }
    met = [parts[name]() for name in args.only or parts]
    if args.findings:
        pairs = [
            {"id": number, "original": each.plain_lines[0], "rewording": each.lines[0]}
            for number, each in enumerate(Random(0).sample(findings, 100), 1)
        ]
        args.findings.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
