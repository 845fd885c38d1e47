"""Which trial of one side stands against which trial of the other."""

from collections.abc import Sequence
from dataclasses import dataclass

from anek.analysis.figures import AgentRow
from anek.analysis.score_table import ScoreTable
from anek.analysis.trials import TrialFacts, grouped
from anek.records import Header

Pair = tuple[TrialFacts, TrialFacts]


@dataclass
class Entrant:
    """One agent in one run."""

    label: str
    header: Header
    """Its plan holds no scenario and no trial."""
    row: AgentRow
    trials: Sequence[TrialFacts]
    scores: ScoreTable


@dataclass
class Pairing:
    pairs: list[Pair]
    """Those that say something about both agents."""
    cells: list[tuple[list[TrialFacts], list[TrialFacts]]]
    """Every repetition on each side, for each scenario and persona that has such a pair."""
    unmeasured: int
    skipped: int
    only_first: list[TrialFacts]
    only_second: list[TrialFacts]
    edited: int
    """Paired scenarios whose steps differ between the runs."""


def pair_up(first: Entrant, second: Entrant) -> Pairing:
    counterparts = _counterparts(first.trials, second.trials)
    waiting = grouped(first.trials, lambda trial: (trial.scenario.id, trial.persona))
    pairing = Pairing([], [], 0, 0, [], [], 0)
    edited = set()
    for (scenario, persona), later in grouped(
        second.trials, lambda trial: (trial.scenario.id, trial.persona)
    ).items():
        counterpart, same_steps = counterparts.get(scenario, ("", True))
        earlier = waiting.pop((counterpart, persona), [])
        _pair_repetitions(earlier, later, pairing)
        if earlier and not same_steps:
            edited.add(scenario)
    pairing.only_first += [trial for trials in waiting.values() for trial in trials]
    pairing.edited = len(edited)
    return pairing


def _pair_repetitions(earlier: list[TrialFacts], later: list[TrialFacts], into: Pairing) -> None:
    waiting = {trial.repetition: trial for trial in earlier}
    before = len(into.pairs)
    for second in later:
        first = waiting.pop(second.repetition, None)
        if first is None:
            into.only_second.append(second)
        elif first.unknown or second.unknown:
            into.unmeasured += 1
        elif _checked_alike(first, second) and _checked_alike(second, first):
            into.pairs.append((first, second))
        else:
            into.skipped += 1
    into.only_first += waiting.values()
    if len(into.pairs) > before:
        into.cells.append((earlier, later))


def _checked_alike(trial: TrialFacts, other: TrialFacts) -> bool:
    """A trial that was spared the judge cannot stand against one that faced it."""
    if trial.status != "skipped":
        return True
    return bool(trial.held) and not other.judged


def _counterparts(
    first: Sequence[TrialFacts], second: Sequence[TrialFacts]
) -> dict[str, tuple[str, bool]]:
    """For a scenario id of the second run: the first run's, and whether its steps are the same.

    A row's id is its position, and rows get added and sorted. So a row is known by its steps, or
    else by what the user says in it.
    """
    earlier, later = ({t.scenario.id: t for t in trials} for trials in (first, second))
    found: dict[str, tuple[str, bool]] = {}
    for identify, same_steps in ((_by_steps, True), (_by_lines, False)):
        taken = {counterpart for counterpart, _ in found.values()}
        free = grouped((earlier[id] for id in reversed(earlier) if id not in taken), identify)
        for id, trial in later.items():
            if id not in found and (alike := free.get(identify(trial))):
                found[id] = (alike.pop().scenario.id, same_steps)
    return found


def _by_steps(trial: TrialFacts) -> tuple[object, ...]:
    return *_by_lines(trial), trial.steps_hash


def _by_lines(trial: TrialFacts) -> tuple[object, ...]:
    if (scenario := trial.scenario).row is None:
        return (scenario.id,)
    return scenario.path, scenario.name, trial.lines_hash
