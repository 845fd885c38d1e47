"""Compares the agents of one run, or two runs."""

from collections.abc import Sequence
from itertools import combinations, product

from anek.analysis.agents import agent_row
from anek.analysis.comparing.comparison import Comparison, HeadToHead, Side
from anek.analysis.comparing.gates import comparison_gates, without_rival
from anek.analysis.comparing.head_to_head import head_to_head
from anek.analysis.comparing.pairing import Entrant
from anek.analysis.drafts import accepted
from anek.analysis.figures import Gate
from anek.analysis.gates import in_shard
from anek.analysis.score_table import ScoreTable
from anek.analysis.statistics.paired import FEW_SCENARIOS
from anek.analysis.trials import TrialFacts, grouped, read_facts
from anek.analysis.wording import listed
from anek.errors import ExitCode
from anek.records import Gates, Run


def entrants_of(run: Run, trials: Sequence[TrialFacts] | None = None) -> list[Entrant]:
    """The run's agents that have trials, each labelled with its name. They do not hold the run."""
    trials = accepted(read_facts(run)) if trials is None else trials
    by_agent, scores = grouped(trials, lambda trial: trial.agent), ScoreTable(trials)
    plan = run.header.plan.model_copy(update={"scenarios": [], "trials": []})
    header = run.header.model_copy(update={"plan": plan})
    return [
        Entrant(agent.name, header, agent_row(agent, own, scores), own, scores)
        for agent in plan.agents
        if (own := by_agent.get(agent.name))
    ]


def compare_entrants(entrants: Sequence[Entrant], gates: Gates) -> Comparison:
    """Two or more agents of one run, each against each. The gates hold the rest to the first."""
    matches = list(combinations(entrants, 2))
    duels = [head_to_head(first, second, tests=len(matches)) for first, second in matches]
    held_to = [
        gate
        for later, duel in zip(entrants[1:], duels, strict=False)
        for gate in comparison_gates(entrants[0], later, duel, gates)
    ]
    if entrants[0].header.shard:
        held_to = [in_shard(gate) for gate in held_to]
    return _comparison(entrants, duels, held_to, _ranking(entrants, duels))


def compare_runs(earlier: Sequence[Entrant], later: Sequence[Entrant], gates: Gates) -> Comparison:
    """Each agent against its namesake, or if the runs share no name, against all of the other's."""
    everyone = list(product(earlier, later))
    matches = [(a, b) for a, b in everyone if a.label == b.label] or everyone
    _label_apart(earlier, later)
    duels = [head_to_head(a, b, tests=len(matches)) for a, b in matches]
    held_to = [
        gate
        for (a, b), duel in zip(matches, duels, strict=True)
        for gate in comparison_gates(a, b, duel, gates)
    ]
    met = {entrant.label for match in matches for entrant in match}
    if gone := [entrant.label for entrant in earlier if entrant.label not in met]:
        for entrant in (entrant for entrant in later if entrant.label not in met):
            why = f"It was not compared, and may be {listed(gone)} under a new name."
            held_to += without_rival(entrant.label, gates, why)
    conclusion = " ".join(duel.conclusion for duel in duels)
    if not duels:
        conclusion = "The runs cannot be compared: one has no trials."
        held_to = without_rival(later[0].label if later else "", gates, conclusion)
    return _comparison([*earlier, *later], duels, held_to, conclusion)


def _label_apart(earlier: Sequence[Entrant], later: Sequence[Entrant]) -> None:
    """An agent that is in both runs is known by its run."""
    shared = {entrant.label for entrant in earlier} & {entrant.label for entrant in later}
    same_id = len({entrant.header.id for entrant in [*earlier, *later]}) == 1
    for entrants, place in ((earlier, "first"), (later, "second")):
        for entrant in entrants:
            run = f"{place} run" if same_id else entrant.header.id
            if entrant.label in shared:
                entrant.label = run if len(entrants) == 1 else f"{entrant.label} ({run})"


def _comparison(
    entrants: Sequence[Entrant], duels: list[HeadToHead], gates: list[Gate], conclusion: str
) -> Comparison:
    rates: dict[tuple[str, str], float] = {}
    for duel in duels:
        if duel.win_rate is not None:
            rates[duel.second, duel.first] = duel.win_rate
            rates[duel.first, duel.second] = 1 - duel.win_rate
    down = {entrant.label: outage for entrant in entrants if (outage := entrant.outage)}
    statuses = {gate.status for gate in gates}
    code = ExitCode.PASSED
    if "failed" in statuses:
        code = ExitCode.FAILED
    elif (
        "error" in statuses or down or not duels or any(duel.finding == "no_data" for duel in duels)
    ):
        code = ExitCode.ERROR
    met = {label for duel in duels for label in (duel.first, duel.second)}
    return Comparison(
        passed=code == ExitCode.PASSED,
        exit_code=code,
        conclusion=conclusion,
        sides=[Side(**dict(e.row), label=e.label, run=e.header.id) for e in entrants],
        head_to_heads=duels,
        matrix=[[rates.get((a.label, b.label)) for b in entrants] for a in entrants],
        gates=gates,
        notes=[
            f"{entrant.label} is only in run {entrant.header.id}, so it was not compared."
            for entrant in entrants
            if entrant.label not in met
        ]
        + [f"{label} was down. {outage}" for label, outage in down.items()],
    )


def _ranking(entrants: Sequence[Entrant], duels: Sequence[HeadToHead]) -> str:
    if len(duels) == 1:
        return duels[0].conclusion
    beaten: dict[str, list[str]] = {entrant.label: [] for entrant in entrants}
    for duel in duels:
        if duel.finding == "better":
            beaten[duel.second].append(duel.first)
        elif duel.finding == "worse":
            beaten[duel.first].append(duel.second)
    winners = sorted(filter(beaten.get, beaten), key=lambda label: -len(beaten[label]))
    sentences = [f"{label} is better than {listed(beaten[label])}." for label in winners]
    if level := [duel for duel in duels if duel.finding == "no_difference"]:
        which = listed([f"{duel.first} against {duel.second}" for duel in level], most=3)
        whole = len(level) == len(duels)
        where = f"among {listed(list(beaten))}" if whole else f"for {which}"
        few = " (few scenarios)" if all(duel.scenarios < FEW_SCENARIOS for duel in level) else ""
        sentences.append(f"No detectable difference {where}{few}.")
    return " ".join(sentences + [duel.conclusion for duel in duels if duel.finding == "no_data"])
