"""Which trial of one side stands against which trial of the other."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from anek.analysis.comparing.counterparts import persona_counterparts, scenario_counterparts
from anek.analysis.figures import AgentRow
from anek.analysis.outages import outage
from anek.analysis.score_table import ScoreTable
from anek.analysis.trials import TrialFacts, by_cell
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

    @property
    def outage(self) -> str | None:
        """As `outage`, but only where it holds for the agent's trials as a whole."""
        measured = [trial.unanswered for trial in self.trials if trial.held is not None]
        return outage(self.trials) if sum(measured) * 2 > len(measured) else None


@dataclass
class Pairing:
    pairs: list[Pair] = field(default_factory=list)
    """Those that say something about both agents."""
    cells: list[tuple[list[TrialFacts], list[TrialFacts]]] = field(default_factory=list)
    """Every repetition on each side, for each scenario and persona that has such a pair."""
    unmeasured: int = 0
    skipped: int = 0
    only_first: list[TrialFacts] = field(default_factory=list)
    only_second: list[TrialFacts] = field(default_factory=list)
    dropped: int = 0
    """Trials that passed on the first side, and whose scenario or persona the second lacks."""
    edited: set[str] = field(default_factory=set)
    """Paired scenarios whose steps differ between the runs."""
    changed_personas: set[str] = field(default_factory=set)
    eased: int = 0
    """Pairs left out because they improved where the test itself changed."""


def pair_up(first: Entrant, second: Entrant) -> Pairing:
    scenarios = scenario_counterparts(first.trials, second.trials)
    personas = persona_counterparts(first.header.plan, second.header.plan)
    waiting = by_cell(first.trials)
    pairing = Pairing()
    for (scenario, persona), later in by_cell(second.trials).items():
        old_scenario, same_steps = scenarios.get(scenario, ("", True))
        old_persona, same_persona = personas.get(persona, ("", True))
        earlier = waiting.pop((old_scenario, old_persona), [])
        if earlier and not same_steps:
            pairing.edited.add(scenario)
        if earlier and not same_persona:
            pairing.changed_personas.add(persona)
        # A weaker check or a milder persona is no credit to the agent.
        if not (same_steps and same_persona) and _improved(earlier, later):
            pairing.eased += min(len(earlier), len(later))
        else:
            _pair_repetitions(earlier, later, pairing)
    gone = [trial for trials in waiting.values() for trial in trials]
    pairing.only_first += gone
    pairing.dropped = sum(bool(trial.held) for trial in gone)
    return pairing


def _improved(earlier: Sequence[TrialFacts], later: Sequence[TrialFacts]) -> bool:
    return any(t.held is False for t in earlier) and all(t.held for t in later)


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
