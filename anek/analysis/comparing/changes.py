"""The scenarios that newly fail or newly pass."""

from collections.abc import Sequence
from typing import NamedTuple

from anek.analysis.comparing.comparison import Change
from anek.analysis.statistics.proportions import ALPHA, fisher
from anek.analysis.trials import held
from anek.analysis.wording import title
from anek.records import TrialResult


class Changes(NamedTuple):
    newly_failing: list[Change]
    newly_flaky: list[Change]
    newly_passing: list[Change]


def changes(cells: Sequence[tuple[list[TrialResult], list[TrialResult]]]) -> Changes:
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


def _outcomes(trials: Sequence[TrialResult]) -> list[bool]:
    return [outcome for trial in trials if (outcome := held(trial)) is not None]


def _fell(before: Sequence[bool], after: Sequence[bool], alpha: float) -> bool:
    if all(after) or not any(before):
        return False
    if all(before) and not any(after):
        return True
    return fisher(after.count(False), len(after), before.count(False), len(before)) < alpha


def _change(
    earlier: Sequence[TrialResult], later: Sequence[TrialResult], *, now_passes: bool
) -> Change:
    before, after = _outcomes(earlier), _outcomes(later)
    shown = next(trial for trial in later if held(trial) is now_passes)
    return Change(
        scenario_id=shown.scenario_id,
        title=title(shown),
        path=shown.path,
        line=shown.line,
        persona=shown.persona,
        before=f"{sum(before)} of {len(before)}",
        after=f"{sum(after)} of {len(after)}",
        first_trial=next(trial.id for trial in earlier if held(trial) is (not now_passes)),
        second_trial=shown.id,
    )
