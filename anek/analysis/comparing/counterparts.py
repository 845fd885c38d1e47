"""Finds each scenario and persona of a later run in an earlier one, by what it is."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from operator import itemgetter
from typing import TypeVar

from anek.analysis.trials import TrialFacts
from anek.records import Plan

Thing = TypeVar("Thing")
Counterparts = dict[str, tuple[str, bool]]
"""For a later id or name: the earlier one, and whether its content is the same."""


def scenario_counterparts(
    first: Sequence[TrialFacts], second: Sequence[TrialFacts]
) -> Counterparts:
    """First the unchanged, then the renamed or moved, and last the edited."""
    earlier, later = ({t.scenario.id: t for t in trials} for trials in (first, second))
    return _match(
        earlier,
        later,
        (lambda trial: (_place(trial), trial.content_digest), True),
        (lambda trial: trial.content_digest, True),
        (_place, False),
    )


def persona_counterparts(first: Plan, second: Plan) -> Counterparts:
    # A run of format 1 knows only each persona's description.
    digests = first.persona_digests and second.persona_digests
    earlier, later = (
        {
            name: (name, about, plan.persona_digests.get(name) if digests else None)
            for name, about in plan.personas.items()
        }
        for plan in (first, second)
    )
    by_name, by_description = itemgetter(0), itemgetter(1)
    return _match(earlier, later, (tuple, True), (by_name, False), (by_description, False))


def _place(trial: TrialFacts) -> Hashable:
    # Rows get added and sorted, so a row is placed by what the user says in it.
    return trial.scenario.path, trial.scenario.name, trial.scenario.row and trial.talk_digest


def _match(
    earlier: Mapping[str, Thing],
    later: Mapping[str, Thing],
    *ways: tuple[Callable[[Thing], Hashable], bool],
) -> Counterparts:
    """Each way identifies a thing, and says whether a match by it has the same content."""
    found: Counterparts = {}
    for identify, is_same in ways:
        taken = {counterpart for counterpart, _ in found.values()}
        free: dict[Hashable, deque[str]] = defaultdict(deque)
        for key in (key for key in earlier if key not in taken):
            free[identify(earlier[key])].append(key)
        for key, thing in later.items():
            if key not in found and (alike := free.get(identify(thing))):
                found[key] = (alike.popleft(), is_same)
    return found
