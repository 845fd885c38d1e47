"""--min-pass-rate and @pass_rate: how many failures a scenario may have."""

from collections.abc import Sequence
from typing import NamedTuple

from anek.analysis.figures import Gate, GateStatus
from anek.analysis.outages import outage, outage_gate
from anek.analysis.statistics.proportions import TOLERANCE
from anek.analysis.trials import TrialFacts, grouped
from anek.analysis.wording import beside, listed
from anek.errors import counted


class _Standing(NamedTuple):
    """One scenario for one persona, over its repetitions and rows."""

    name: str
    passed: int
    failures: list[str]
    unknown: int

    @property
    def counted(self) -> int:
        return self.passed + len(self.failures) + self.unknown

    @property
    def rate(self) -> float:
        return self.passed / self.counted

    def status(self, required: float) -> GateStatus:
        if self.rate >= required - TOLERANCE:
            return "passed"
        at_best = (self.passed + self.unknown) / self.counted
        return "error" if at_best >= required - TOLERANCE else "failed"


def pass_rate_gates(
    trials: Sequence[TrialFacts],
    default: float | None,
    *,
    sharded: bool,
) -> tuple[list[Gate], list[str]]:
    """From the trials of one agent: a gate for each rate asked, and the failures they allow."""
    gates, allowed, unlimited = [], [], []
    for tag, own in grouped(trials, lambda trial: trial.scenario.pass_rate).items():
        required = default if tag is None else tag
        if required is None:
            continue
        if not required:
            unlimited += own
        outlines = grouped(own, lambda t: (t.scenario.path, t.scenario.line, t.persona))
        standings = [standing for standing in map(_standing, outlines.values()) if standing.counted]
        # A tag belongs to its scenario, so skipping the scenario skips the tag.
        if standings or tag is None:
            name = f"Pass rate at least {required * 100:g}%" + ("" if tag is None else " (tagged)")
            gates.append(_gate(name, own[0].agent, required, standings))
        for standing in standings:
            # A shard sees only some of the rows, so it can rule only where none may fail.
            if required < 1 if sharded else standing.status(required) != "failed":
                allowed += standing.failures
    # Any rate above 0 holds an outage in check by itself, but a shard does not apply that rate.
    never_answered = all(trial.unanswered for trial in trials if trial.held is not None)
    unchecked = trials if never_answered else [] if sharded else unlimited
    if allowed and (what_happened := outage(unchecked)):
        gates.append(outage_gate(trials[0].agent, what_happened))
        unanswered = {trial.id for trial in trials if trial.unanswered}
        allowed = [id for id in allowed if id not in unanswered]
    return sorted(gates, key=lambda own: (own.kind, own.name)), allowed


def _standing(trials: Sequence[TrialFacts]) -> _Standing:
    return _Standing(
        name=f'"{trials[0].scenario.name}" as {trials[0].persona}',
        passed=sum([trial.status == "passed" for trial in trials]),
        failures=[trial.id for trial in trials if trial.status == "failed"],
        unknown=sum(trial.unknown for trial in trials),
    )


def _gate(name: str, agent: str, required: float, standings: Sequence[_Standing]) -> Gate:
    if not standings:
        return Gate("pass_rate", name, agent, "error", "Every trial was skipped.", required)

    def shown(standing: _Standing) -> str:
        errors = f", {standing.unknown:,} not measured" if standing.unknown else ""
        share = beside(standing.rate * 100, required * 100)
        return f"{standing.name} ({standing.passed:,} of {standing.counted:,}, {share}%{errors})"

    lowest_first = sorted(standings, key=lambda standing: (standing.rate, standing.name))
    by_status = grouped(lowest_first, lambda standing: standing.status(required))
    status: GateStatus
    if short := by_status.get("failed"):
        status, message = "failed", f"Not reached by {listed([shown(s) for s in short], 3)}."
    elif short := by_status.get("error"):
        which = listed([shown(standing) for standing in short], 3)
        status, message = "error", f"Not reached, because of errors, by {which}."
    elif len(standings) == 1:
        status, message = "passed", f"Reached by {shown(standings[0])}."
    else:
        every = counted(len(standings), "pair")
        status = "passed"
        message = (
            f"Reached by all {every} of scenario and persona. Lowest: {shown(lowest_first[0])}."
        )
    return Gate("pass_rate", name, agent, status, message, required, lowest_first[0].rate)
