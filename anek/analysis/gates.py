"""The gates on one agent's persona gaps, scores and failure labels.

A gate fails only if it would fail however its errors had turned out, and it never passes on part
of its data. Between the two, it is an error.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import fsum

from anek.analysis.causes import SEVERITIES
from anek.analysis.figures import Gate, GateStatus
from anek.analysis.gaps import kindest_gaps
from anek.analysis.results import LabelGroup, PersonaRow
from anek.analysis.score_table import ScoreTable
from anek.analysis.scores import ScoreScale
from anek.analysis.statistics.proportions import TOLERANCE
from anek.analysis.trials import TrialFacts
from anek.analysis.wording import beside, listed
from anek.errors import counted
from anek.records import BASELINE


def in_shard(whole_run: Gate) -> Gate:
    """Only a failure label or an outage can be ruled on from part of a run."""
    if whole_run.kind in ("failure_label", "answered"):
        return whole_run
    message = "Applied when `anek report` merges the shards."
    return replace(whole_run, status="deferred", message=message, measured=None)


def left_open(errors: int, noun: str = "trial") -> str:
    return f" {counted(errors, noun)} could not be measured." if errors else ""


def persona_gap_gate(
    limit: float, rows: Sequence[PersonaRow], trials: Sequence[TrialFacts]
) -> Gate:
    name, agent = f"Persona gap at most {limit * 100:g} points", trials[0].agent
    errors = sum(trial.unknown for trial in trials)
    drops = [
        (-gap.difference, gap) for row in rows if (gap := row.gap) and gap.difference is not None
    ]
    if not drops:
        message = f"No scenario was measured both as {BASELINE} and as another persona."
        return Gate("persona_gap", name, agent, "error", message + left_open(errors), limit)
    if not any(trial.held for trial in trials if trial.persona == BASELINE):
        message = f"{BASELINE} passed nothing, so no persona could have fallen below it."
        return Gate("persona_gap", name, agent, "error", message + left_open(errors), limit)
    drops.sort(key=lambda pair: -pair[0])
    over = [(drop, gap) for drop, gap in drops if drop > limit + TOLERANCE]
    kindest = kindest_gaps(trials) if errors and over else {gap.name: gap for _, gap in over}
    unpaired = [row.persona for row in rows if row.gap and row.gap.difference is None]

    status: GateStatus = "error" if errors or unpaired else "passed"
    if any(-(kindest[gap.name].difference or 0) > limit + TOLERANCE for _, gap in over):
        status = "failed"
    widest, gap = max(0, drops[0][0]), drops[0][1]
    message = "No persona is below the baseline."
    if widest > TOLERANCE:
        doubt = "" if gap.finding == "worse" else ", which could be noise"
        message = (
            f"{gap.name} is {beside(widest * 100, limit * 100)} points below the baseline over "
            f"{counted(gap.scenarios, 'scenario')}{doubt}."
        )
    if others := [f"{own.name} ({beside(drop * 100, limit * 100)})" for drop, own in over[1:]]:
        message += f" Also over the limit: {listed(others)}."
    if unpaired:
        message += f" No scenario was measured both as the baseline and as {listed(unpaired)}."
    return Gate("persona_gap", name, agent, status, message + left_open(errors), limit, widest)


def threshold_gates(
    asked: str, limit: float, trials: Sequence[TrialFacts], scores: ScoreTable
) -> list[Gate]:
    """One for each metric of that name: two rubrics can share the name of a criterion."""
    metrics = {
        name: metric
        for metric, name in scores.names.items()
        if asked in (metric.metric, metric.qualified)
    }
    if not metrics:
        return [_unscored(asked, limit, trials)]
    return [_threshold_gate(name, m, limit, trials) for name, m in metrics.items()]


def failure_label_gate(
    wanted: str, groups: Sequence[LabelGroup], trials: Sequence[TrialFacts]
) -> Gate:
    """A severity stands for the labels that are at least that severe."""
    severities = next((SEVERITIES[: i + 1] for i, s in enumerate(SEVERITIES) if s == wanted), ())
    found = [g for g in groups if g.severity in severities or g.label == wanted]
    name = f"No {wanted} failure" + (" or worse" if len(severities) > 1 else "")
    looked_at = sum(trial.labelled_turns for trial in trials)
    errors = sum(trial.incomplete for trial in trials)
    turns = sum(group.turns for group in found)
    status: GateStatus
    if found:
        each = listed([f"{group.label} on {group.turns:,}" for group in found])
        status, message = "failed", f"Found {each} of {counted(looked_at, 'turn')}."
    elif looked_at:
        status, message = "error" if errors else "passed", f"None in {counted(looked_at, 'turn')}."
    else:
        status, message = "error", "The judge labelled no turn."
    measured = turns if looked_at or found else None
    message += left_open(errors)
    return Gate("failure_label", name, trials[0].agent, status, message, 0, measured)


def _threshold_gate(
    name: str, metric: ScoreScale, limit: float, trials: Sequence[TrialFacts]
) -> Gate:
    whole = [trial for trial in trials if not trial.incomplete]
    errors = len(trials) - len(whole)
    values = [own[metric] for trial in whole if metric in (own := trial.scores)]
    if not values:
        return _unscored(name, limit, trials)
    # An agent must not raise its mean by crashing on the hard questions.
    unscored = [trial for trial in whole if metric not in trial.scores]
    not_asked = {trial.scenario.id for trial in unscored if not trial.faulted}
    crashed = sum(trial.scenario.id not in not_asked for trial in unscored)
    total, size = fsum([*values, metric.low * crashed]), len(values) + crashed

    status: GateStatus = "error" if errors else "passed"
    if (total + metric.high * errors) / (size + errors) < limit - TOLERANCE:
        status = "failed"
    message = f"The mean is {beside(total / size, limit)} over {counted(size, 'trial')}"
    if crashed:
        message += f", counting {crashed:,} in which the agent broke down as {metric.low:g}"
    message += "." + left_open(errors)
    title = _threshold_name(name, limit)
    return Gate("threshold", title, trials[0].agent, status, message, limit, total / size)


def _unscored(name: str, limit: float, trials: Sequence[TrialFacts]) -> Gate:
    message = "No trial has this score." + left_open(sum(trial.incomplete for trial in trials))
    return Gate("threshold", _threshold_name(name, limit), trials[0].agent, "error", message, limit)


def _threshold_name(metric: str, limit: float) -> str:
    return f"Mean {metric} at least {limit:g}"
