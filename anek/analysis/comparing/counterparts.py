"""Finds each scenario and persona of a later run in an earlier one, by what it is."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from anek.analysis.trials import TrialFacts, grouped
from anek.records import Plan

Thing = TypeVar("Thing")
Counterparts = dict[str, tuple[str, bool]]
"""For a later id or name: the earlier one, and whether its content is the same."""


def scenario_counterparts(
    first: Sequence[TrialFacts], second: Sequence[TrialFacts]
) -> Counterparts:
    earlier, later = ({t.scenario.id: t for t in trials} for trials in (first, second))
    return _match(earlier, later, _place, lambda trial: trial.steps_hash)


def persona_counterparts(first: Plan, second: Plan) -> Counterparts:
    earlier, later = ({own[0]: own for own in plan.personas.items()} for plan in (first, second))
    return _match(earlier, later, lambda own: own[0], lambda own: own[1])


def _place(trial: TrialFacts) -> Hashable:
    # Rows get added and sorted, so a row is placed by what the user says in it.
    return trial.scenario.path, trial.scenario.name, trial.scenario.row and trial.lines_hash


def _match(
    earlier: Mapping[str, Thing],
    later: Mapping[str, Thing],
    name: Callable[[Thing], Hashable],
    content: Callable[[Thing], Hashable],
) -> Counterparts:
    """First the unchanged, then the renamed or moved, and last the edited."""
    found: Counterparts = {}
    for identify in (lambda thing: (name(thing), content(thing)), content, name):
        taken = {counterpart for counterpart, _ in found.values()}
        free = grouped(
            (pair for pair in reversed([*earlier.items()]) if pair[0] not in taken),
            lambda pair: identify(pair[1]),  # noqa: B023
        )
        for key, thing in later.items():
            if key not in found and (alike := free.get(identify(thing))):
                found[key] = (alike.pop()[0], identify is not name)
    return found
