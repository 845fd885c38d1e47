"""How often the persona gap and the comparison raise a false alarm, and find a real drop.

    python benchmarks/false_alarms.py [--runs 2000] [--seed 0]

Simulated trials go through the functions that `analyse` calls for a real run. Exits 1 if a target
is missed.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from random import Random
from statistics import NormalDist

from anek import __version__
from anek.analysis.comparing.compare import compare_entrants, entrants_of
from anek.analysis.comparing.comparison import Comparison
from anek.analysis.gaps import persona_gaps
from anek.analysis.scores import ScoreScale
from anek.analysis.trials import TrialFacts, read_facts
from anek.records import (
    BASELINE,
    Agent,
    Gates,
    Grading,
    Header,
    Plan,
    Run,
    Scenario,
    Script,
    Trial,
)

MOST_FALSE_ALARMS = 0.06
LEAST_POWER = 0.80

_NORMAL = NormalDist()
_SCORES = [{ScoreScale("quality", "quality", 0, 1): step / 4} for step in range(5)]


@dataclass(frozen=True)
class World:
    """A trial passes when its scenario's ease, plus its side's knack for it, plus luck is enough.

    The three are normal, and the bar is set so that `pass_rate` of all trials pass. The defaults
    give trials of one scenario a latent correlation of a half.
    """

    scenarios: int
    repeats: int = 3
    personas: int = 0
    """Beside the baseline."""
    agents: int = 1
    pass_rate: float = 0.7
    drop: float = 0
    """How much less often the last agent, or with one agent the last persona, passes."""
    ease: float = 1
    knack: float = 0
    """The spread of the scenario-by-persona and scenario-by-agent noise."""
    scored: bool = False


def alarm_rate(world: World, runs: int, seed: int = 0) -> float:
    """With no drop, the share of runs that find any difference. Else, that find the drop."""
    alarms = 0
    for run, trials in _simulate(world, runs, seed):
        if world.agents > 1:
            findings = [duel.finding for duel in _compare(run, trials, Gates()).head_to_heads]
        else:
            findings = [gap.finding for gap in persona_gaps(trials).values()]
        alarms += findings[-1] == "worse" if world.drop else set(findings) != {"no_difference"}
    return alarms / runs


def regression_codes(world: World, runs: int, seed: int = 0) -> Counter[int]:
    """The exit codes of --fail-on-regression."""
    gates = Gates(fail_on_regression=True)
    return Counter(_compare(*drawn, gates).exit_code for drawn in _simulate(world, runs, seed))


def _compare(run: Run, trials: list[TrialFacts], gates: Gates) -> Comparison:
    return compare_entrants(entrants_of(run, trials), gates)


def _simulate(world: World, runs: int, seed: int) -> Iterator[tuple[Run, list[TrialFacts]]]:
    """The same trials each time, with new outcomes."""
    random = Random(f"{seed} {world}")
    run = Run(_header(world))
    for trial in run.header.plan.trials:
        run.add(Grading(trial=trial.id, status="passed", steps=[]))
    trials = read_facts(run)
    for _ in range(runs):
        _draw_outcomes(world, trials, random)
        yield run, trials


def _draw_outcomes(world: World, trials: list[TrialFacts], random: Random) -> None:
    spread = (1 + world.ease**2 + world.knack**2) ** 0.5
    bars = [-spread * _NORMAL.inv_cdf(world.pass_rate - drop) for drop in (0, world.drop)]
    ease = cache(lambda scenario: random.gauss(0, world.ease))
    knack = cache(lambda scenario, side: random.gauss(0, world.knack))
    last = trials[-1]
    for trial in trials:
        side, hit = (trial.agent, last.agent) if world.agents > 1 else (trial.persona, last.persona)
        luck = random.gauss(0, 1)
        margin = ease(trial.scenario.id) + knack(trial.scenario.id, side) + luck - bars[side == hit]
        trial.status, trial.held = "passed" if margin > 0 else "failed", margin > 0
        if world.scored:
            trial.scores = _SCORES[min(4, max(0, round(margin + 1.5)))]


def _header(world: World) -> Header:
    voices = [BASELINE, *(f"persona_{number}" for number in range(world.personas))]
    names = [f"agent_{number}" for number in range(world.agents)]
    ids = [f"scenario_{number}" for number in range(world.scenarios)]
    plan = Plan(
        scenarios=[
            Scenario(id=own, path="f", line=line, feature="f", name=own, script=Script(), steps=[])
            for line, own in enumerate(ids, 1)
        ],
        personas=dict.fromkeys(voices, ""),
        agents=[Agent(name=name, type="python") for name in names],
        trials=[
            Trial(id=f"{s} {p} {a} {r}", scenario_id=s, persona=p, agent=a, repetition=r)
            for s, p, a, r in product(ids, voices, names, range(1, world.repeats + 1))
        ],
    )
    return Header(anek_version=__version__, id="simulated", started_at="", plan=plan)


TESTS = {
    "gap, 1 persona": World(0, personas=1),
    "gap, 4 personas": World(0, personas=4),
    "comparison by pass": World(0, agents=2),
    "comparison by score": World(0, agents=2, scored=True),
}
CONDITIONS = {
    "1 repeat": {"repeats": 1},
    "3 repeats": {},
    "3 repeats, noise": {"knack": 1},
}
SIZES = (10, 20, 100)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="simulated runs for each figure")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    met = True

    print(f"False alarms with no true difference (target: at most {MOST_FALSE_ALARMS:.0%})\n")
    print("| Test | Conditions | " + " | ".join(f"{size} scenarios" for size in SIZES) + " |")
    print("|---" * (2 + len(SIZES)) + "|")
    for (test, world), (condition, changes) in product(TESTS.items(), CONDITIONS.items()):
        worlds = [replace(world, scenarios=size, **changes) for size in SIZES]
        rates = [alarm_rate(own, options.runs, options.seed) for own in worlds]
        met &= max(rates) <= MOST_FALSE_ALARMS
        print(f"| {test} | {condition} | {' | '.join(f'{r:.1%}' for r in rates)} |", flush=True)

    print(
        f"\nA drop from 90% to 70% found, 40 scenarios x 3 (target: at least {LEAST_POWER:.0%})\n"
    )
    print("| Test | No noise | Half noise | Noise (no target) |\n|---|---|---|---|")
    for test, world in TESTS.items():
        worlds = [
            replace(world, scenarios=40, pass_rate=0.9, drop=0.2, knack=k) for k in (0, 0.5, 1)
        ]
        rates = [alarm_rate(own, options.runs, options.seed) for own in worlds]
        met &= min(rates[:2]) >= LEAST_POWER
        print(f"| {test} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)

    print("\n--fail-on-regression between equal agents that pass 90%, 40 scenarios\n")
    for repeats in (1, 3, 5):
        world = World(40, repeats, agents=2, pass_rate=0.9)
        codes = regression_codes(world, options.runs, options.seed)
        failed, open_ = (codes[code] / options.runs for code in (1, 3))
        met &= failed <= MOST_FALSE_ALARMS
        print(f"--repeat {repeats}: exits 1 in {failed:.1%}, and 3 in {open_:.1%}")

    print("\nEvery target is met." if met else "\nA target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
