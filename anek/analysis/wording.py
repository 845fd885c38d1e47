"""How figures are put into words, so that every report words them alike."""

from collections.abc import Sequence

from anek.analysis.figures import Interval, Summary
from anek.records import Step, TrialResult, Verdict


def whole_step(step: Step | Verdict) -> str:
    """Its words and its doc string or table, on one line."""
    return " ".join([step.text, *(step.attachment or "").split()])


def percent(share: float | None) -> str:
    """Never 0% or 100% for a share that is neither."""
    if share is None:
        return "n/a"
    whole = round(share * 100)
    if whole in (0, 100) and 1e-9 < share < 1 - 1e-9:
        return ">99%" if whole else "<1%"
    return f"{whole}%"


def beside(measured: float, limit: float) -> str:
    """With enough decimals that a figure which misses its limit does not look equal to it."""
    digits = 1 if abs(measured) >= 10 else 2
    while digits < 7 and round(measured, digits) == round(limit, digits):
        digits += 1
    return f"{round(measured, digits) + 0:.10g}"


def span(interval: Interval | None) -> str:
    return f"{percent(interval.low)} to {percent(interval.high)}" if interval else "n/a"


def passes(summary: Summary) -> str:
    """Of the measured trials: an error says nothing about the agent."""
    measured = summary.passed + summary.failed
    return f"{summary.passed:,} of {measured:,}" if measured else "n/a"


def listed(names: Sequence[str], most: int = 4) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def title(trial: TrialResult) -> str:
    return trial.scenario if trial.row is None else f"{trial.scenario} [row {trial.row}]"
