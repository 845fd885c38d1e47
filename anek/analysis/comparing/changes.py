"""The scenarios that newly fail or newly pass."""

from collections.abc import Sequence
from typing import NamedTuple

from anek.analysis.comparing.comparison import ScenarioChange
from anek.analysis.statistics.proportions import ALPHA, fisher
from anek.analysis.trials import TrialFacts
from anek.errors import counted


class Changes(NamedTuple):
    newly_failing: list[ScenarioChange]
    newly_flaky: list[ScenarioChange]
    newly_passing: list[ScenarioChange]


def changes(cells: Sequence[tuple[list[TrialFacts], list[TrialFacts]]]) -> Changes:
    found = Changes([], [], [])
    alpha = ALPHA / max(1, len(cells))
    for earlier, later in cells:
        before, after = _outcomes(earlier), _outcomes(later)
        if _fell(before, after, alpha):
            found.newly_failing.append(_change(earlier, later, now_passes=False))
        elif _fell(after, before, alpha):
            found.newly_passing.append(_change(earlier, later, now_passes=True))
        elif all(before) and not all(after):
            found.newly_flaky.append(_change(earlier, later, now_passes=False))
    return found


def scenarios_in(found: Sequence[ScenarioChange]) -> str:
    """Changes are counted in scenarios, however many personas each hits."""
    return counted(len({change.scenario_id for change in found}), "scenario")


def _outcomes(trials: Sequence[TrialFacts]) -> list[bool]:
    return [outcome for trial in trials if (outcome := trial.held) is not None]


def _fell(before: Sequence[bool], after: Sequence[bool], alpha: float) -> bool:
    if all(after) or not any(before):
        return False
    if all(before) and not any(after):
        return True
    return fisher(after.count(False), len(after), before.count(False), len(before)) < alpha


def _change(
    earlier: Sequence[TrialFacts], later: Sequence[TrialFacts], *, now_passes: bool
) -> ScenarioChange:
    before, after = _outcomes(earlier), _outcomes(later)
    shown = next(trial for trial in later if trial.held is now_passes)
    return ScenarioChange(
        scenario_id=shown.scenario.id,
        title=shown.scenario.title,
        path=shown.scenario.path,
        line=shown.scenario.row_line or shown.scenario.line,
        persona=shown.persona,
        before=f"{sum(before)} of {len(before)}",
        after=f"{sum(after)} of {len(after)}",
        first_trial=next(trial.id for trial in earlier if trial.held is (not now_passes)),
        second_trial=shown.id,
    )
