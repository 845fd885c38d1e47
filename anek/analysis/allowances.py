"""The gates that allow failures: pass rates, and a reference."""

from collections.abc import Sequence
from typing import NamedTuple

from anek.analysis.figures import Gate, GateStatus, Standing
from anek.analysis.gates import left_open
from anek.analysis.outages import outage, outage_gate
from anek.analysis.regression.recording import update_gate
from anek.analysis.regression.reference_gate import ReferenceCheck
from anek.analysis.statistics.proportions import TOLERANCE
from anek.analysis.trials import TrialFacts, grouped
from anek.analysis.wording import beside, listed
from anek.errors import counted
from anek.records import Ending, Header


class _ScenarioRate(NamedTuple):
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


def allowing_gates(
    trials: Sequence[TrialFacts], header: Header, ending: Ending | None
) -> tuple[list[Gate], list[str], list[Standing]]:
    """Of one agent: the gates, the failures that they allow, and how those stand to a reference."""
    asked, sharded = header.gates, bool(header.shard)
    gates, allowed, unlimited = _pass_rate_gates(trials, asked.min_pass_rate, sharded=sharded)
    failures = [trial.id for trial in trials if trial.status == "failed"]
    standings: list[Standing] = []
    if asked.min_overall_rate is not None:
        gates.append(_overall_gate(trials, asked.min_overall_rate))
        allowed += failures if sharded or gates[-1].status != "failed" else []
        unlimited += [] if asked.min_overall_rate else trials
    if asked.update_reference and asked.reference:
        gates.append(update_gate(trials, asked.reference, ending))
        allowed += failures
    elif header.reference:
        gate, standings, excused = ReferenceCheck(trials, header).conclude()
        gates.append(gate)
        allowed += failures if sharded else excused
    # Any rate above 0 holds an outage in check by itself, but a shard does not apply that rate.
    never_answered = all(trial.unanswered for trial in trials if trial.held is not None)
    unchecked = trials if never_answered else [] if sharded else list(dict.fromkeys(unlimited))
    if allowed and (what_happened := outage(unchecked)):
        gates.append(outage_gate(trials[0].agent, what_happened))
        unanswered = {trial.id for trial in trials if trial.unanswered}
        allowed = [id for id in allowed if id not in unanswered]
    gates.sort(key=lambda gate: (gate.kind, gate.name))
    return gates, list(dict.fromkeys(allowed)), standings


def _overall_gate(trials: Sequence[TrialFacts], required: float) -> Gate:
    name, whole = f"Overall pass rate at least {required * 100:g}%", _scenario_rate(trials)
    if not whole.counted:
        return Gate(
            "overall_rate", name, trials[0].agent, "error", "Every trial was skipped.", required
        )
    share = beside(whole.rate * 100, required * 100)
    message = f"{whole.passed:,} of {counted(whole.counted, 'trial')} passed ({share}%)."
    message += left_open(whole.unknown)
    return Gate(
        "overall_rate", name, trials[0].agent, whole.status(required), message, required, whole.rate
    )


def _pass_rate_gates(
    trials: Sequence[TrialFacts], default: float | None, *, sharded: bool
) -> tuple[list[Gate], list[str], list[TrialFacts]]:
    """A gate for each rate asked, the failures they allow, and the trials held to a rate of 0."""
    gates, allowed, unlimited = [], [], []
    for tag, own in grouped(trials, lambda trial: trial.scenario.pass_rate).items():
        required = default if tag is None else tag
        if required is None:
            continue
        if not required:
            unlimited += own
        outlines = grouped(own, lambda t: (t.scenario.path, t.scenario.line, t.persona))
        rates = [rate for rate in map(_scenario_rate, outlines.values()) if rate.counted]
        # A tag belongs to its scenario, so skipping the scenario skips the tag.
        if rates or tag is None:
            name = f"Pass rate at least {required * 100:g}%" + ("" if tag is None else " (tagged)")
            gates.append(_gate(name, own[0].agent, required, rates))
        for rate in rates:
            # A shard sees only some of the rows, so it can rule only where none may fail.
            if required < 1 if sharded else rate.status(required) != "failed":
                allowed += rate.failures
    return gates, allowed, unlimited


def _scenario_rate(trials: Sequence[TrialFacts]) -> _ScenarioRate:
    return _ScenarioRate(
        name=f'"{trials[0].scenario.name}" as {trials[0].persona}',
        passed=sum([trial.status == "passed" for trial in trials]),
        failures=[trial.id for trial in trials if trial.status == "failed"],
        unknown=sum(trial.unknown for trial in trials),
    )


def _gate(name: str, agent: str, required: float, rates: Sequence[_ScenarioRate]) -> Gate:
    if not rates:
        return Gate("pass_rate", name, agent, "error", "Every trial was skipped.", required)

    def shown(rate: _ScenarioRate) -> str:
        errors = f", {rate.unknown:,} not measured" if rate.unknown else ""
        share = beside(rate.rate * 100, required * 100)
        return f"{rate.name} ({rate.passed:,} of {rate.counted:,}, {share}%{errors})"

    lowest_first = sorted(rates, key=lambda rate: (rate.rate, rate.name))
    by_status = grouped(lowest_first, lambda rate: rate.status(required))
    status: GateStatus
    if short := by_status.get("failed"):
        status, message = "failed", f"Not reached by {listed([shown(s) for s in short], 3)}."
    elif short := by_status.get("error"):
        which = listed([shown(rate) for rate in short], 3)
        status, message = "error", f"Not reached, because of errors, by {which}."
    elif len(rates) == 1:
        status, message = "passed", f"Reached by {shown(rates[0])}."
    else:
        every = counted(len(rates), "pair")
        status = "passed"
        message = (
            f"Reached by all {every} of scenario and persona. Lowest: {shown(lowest_first[0])}."
        )
    return Gate("pass_rate", name, agent, status, message, required, lowest_first[0].rate)
