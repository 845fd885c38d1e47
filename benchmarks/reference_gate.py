"""What the regression gates cost, how often they cry wolf, and what they catch.

    python -m benchmarks.reference_gate [--runs 200] [--seed 0] [--only TEXT]

Each run records a new reference with `anek.run`, then holds a seeded Python agent to it. Exits 1 if
a target is missed.
"""

import argparse
import re
import sys
from collections import Counter
from contextlib import chdir
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import anek
from anek.commands.report import rebuild_reports
from anek.config.loading import load_settings

MIXED = (1, 1, 1, 0.97, 0.9, 0.9, 0.8, 0.6, 0.3, 0)
RATES = {
    "all 90%": lambda random: 0.9,
    "mixed": lambda random: random.choice(MIXED),
    "deterministic": lambda random: float(random.random() < 0.75),
}
CHANGES = {
    "none": lambda rates: rates,
    "one breaks": lambda rates: _with_one_at(rates, 0),
    "one falls to 30%": lambda rates: _with_one_at(rates, 0.3),
    "all fall by 2/9": lambda rates: [rate * 7 / 9 for rate in rates],
}


class World(NamedTuple):
    scenarios: int
    rates: str
    repeats: int = 5
    """Of the reference. 0 stands for a live first agent, under --fail-on-regression --confirm."""
    persona: str = "neutral_baseline"
    shards: int = 0

    def __str__(self):
        held_to = f"a reference of {self.repeats}" if self.repeats else "a live agent"
        voice = "" if self.persona == "neutral_baseline" else ", reworded"
        return f"{self.scenarios}, {self.rates}, {held_to}{voice}" + ", in shards" * bool(
            self.shards
        )


WORLDS = [
    World(40, "all 90%"),
    World(10, "all 90%"),
    World(400, "all 90%"),
    World(40, "mixed"),
    World(40, "deterministic"),
    World(40, "deterministic", 1),
    World(40, "all 90%", 1),
    World(40, "all 90%", 0),
    World(40, "all 90%", persona="gen_z_user"),
    World(40, "all 90%", shards=4),
]


def _with_one_at(rates, rate):
    first = next(place for place, own in enumerate(rates) if own >= 0.9)
    return [*rates[:first], rate, *rates[first + 1 :]]


def agent_with(rates, seed, calls):
    """Each scenario has its own stream of luck, so the order of the calls changes nothing."""
    luck = [Random(f"{seed} {number}") for number in range(len(rates))]

    async def agent(line):
        calls["all"] += 1
        number = int(re.search(r"\d+", line)[0])
        return "ok" if luck[number].random() < rates[number] else "no"

    return agent


def exit_code(shards, **options):
    if not shards:
        return anek.run("a.feature", **options).exit_code
    with TemporaryDirectory() as folder:
        for shard in range(1, shards + 1):
            saved = {"save": True, "results_dir": folder, "shard": f"{shard}/{shards}"}
            anek.run("a.feature", **options | saved)
        [(merged, _)] = rebuild_reports(load_settings(results_dir=folder), [folder], {})
        return merged.exit_code


def measure(world, runs, seed):
    """For each change: how often each exit code came, and the calls as a share of the plan's."""
    rows = "\n".join(f"| {number} |" for number in range(world.scenarios))
    steps = 'When the user says "Can you show me item <n>?"\nThen the response should contain "ok"'
    Path("a.feature").write_text(
        f"Feature: F\nScenario Outline: S\n{steps}\nExamples:\n| n |\n{rows}\n"
    )
    codes, calls = {name: Counter() for name in CHANGES}, {name: Counter() for name in CHANGES}
    shared = {"save": False, "concurrency": 10, "offline": True, "personas": [world.persona]}
    for run in range(runs):
        random = Random(f"{seed} {world} {run}")
        rates = [RATES[world.rates](random) for _ in range(world.scenarios)]
        if world.repeats:
            old = agent_with(rates, random.random(), Counter())
            recording = {"update_reference": True, "repeat": world.repeats}
            assert anek.run(
                "a.feature", agent=old, reference="r.json", **recording, **shared
            ).passed
        for name, change in CHANGES.items():
            new = agent_with(change(rates), random.random(), calls[name])
            if world.repeats:
                gate = {"agent": new, "reference": "r.json"}
            else:
                both = [agent_with(rates, random.random(), calls[name]), new]
                gate = {
                    "agent": both,
                    "fail_on_regression": True,
                    "confirm": True,
                    "min_pass_rate": 0,
                }
            codes[name][exit_code(world.shards, **gate, **shared)] += 1
    planned = runs * world.scenarios * (1 if world.repeats else 2)
    return {name: (codes[name], calls[name]["all"] / planned) for name in CHANGES}


def meets_targets(world, found, runs):
    (level, cost), caught = (
        found["none"],
        {name: codes[1] / runs for name, (codes, _) in found.items()},
    )
    if world.rates == "deterministic":
        return level[0] == runs and caught["one breaks"] == 1
    if world != WORLDS[0]:
        return True
    is_quiet = level[0] >= 0.95 * runs and cost <= 1.6
    return is_quiet and caught["one breaks"] >= 0.9 and caught["all fall by 2/9"] >= 0.85


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=200, help="for the first row; the others take fewer"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="only the rows whose name holds this")
    options, met = parser.parse_args(), True
    print(
        "Each cell: runs that exit 1 + runs that exit 3, and calls as a multiple of the plan's.\n"
    )
    print(f"| Scenarios, rates, held to | Runs | {' | '.join(CHANGES)} |\n{'|---' * 6}|")
    for world in (world for world in WORLDS if options.only in str(world)):
        runs = (
            options.runs
            if world == WORLDS[0]
            else min(options.runs // 4, options.runs * 30 // world.scenarios)
        )
        with TemporaryDirectory() as folder, chdir(folder):
            found = measure(world, runs, options.seed)
        met &= meets_targets(world, found, runs)
        cells = (
            f"{c[1] / runs:.1%} + {c[3] / runs:.1%}, {cost:.2f}x" for c, cost in found.values()
        )
        print(f"| {world} | {runs} | {' | '.join(cells)} |", flush=True)
    print("\nEvery target is met." if met else "\nA target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
