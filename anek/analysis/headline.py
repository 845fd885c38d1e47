"""A run's exit code, and the sentences that go with it."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from anek.analysis.figures import Gate, Summary
from anek.analysis.trials import TrialFacts
from anek.analysis.wording import listed
from anek.errors import ExitCode, counted
from anek.records import Run

RunStatus = Literal["passed", "failed", "error", "interrupted"]

EXIT_CODES: dict[RunStatus, ExitCode] = {
    "passed": ExitCode.PASSED,
    "failed": ExitCode.FAILED,
    "error": ExitCode.ERROR,
    "interrupted": ExitCode.INTERRUPTED,
}
_WORDS: dict[RunStatus, str] = {
    "passed": "Passed",
    "failed": "Failed",
    "error": "Not fully measured",
    "interrupted": "Interrupted",
}
_GATE_WORDS = {"failed": "failed", "error": "could not be measured", "deferred": "deferred"}


def run_status(
    run: Run, trials: Sequence[TrialFacts], gates: Sequence[Gate], unallowed_failures: int
) -> RunStatus:
    ending = run.endings[-1] if run.endings else None
    statuses = {gate.status for gate in gates}
    if ending and ending.reason == "interrupted":
        return "interrupted"
    if unallowed_failures or "failed" in statuses:
        return "failed"
    stopped = ending and (ending.fault or ending.reason == "stopped")
    # More shards than trials leaves some shards with nothing to do, which is no fault.
    empty = not trials and not run.header.shard
    if (
        stopped
        or empty
        or "error" in statuses
        or any(t.incomplete for each in trials for t in (each, *each.follow_ups))
    ):
        return "error"
    return "passed"


def headline(status: RunStatus, summary: Summary, gates: Sequence[Gate], allowed: int) -> str:
    if not summary.total:
        return "Nothing ran: there are no trials."
    if status == "passed" and not summary.counted:
        return f"Skipped: no trial was fully checked, {summary.skipped:,} skipped."
    parts = [f"{summary.passed:,} of {counted(summary.counted, 'trial')} passed"]
    if summary.failed:
        deferred = any(gate.status == "deferred" for gate in gates)
        share = "" if allowed == summary.failed else f"{allowed:,} "
        excuse = "left to the merged run" if deferred else "within the allowance"
        if not deferred and any(gate.kind == "reference" for gate in gates):
            excuse = "left to the reference"
        parts.append(f"{summary.failed:,} failed" + (f" ({share}{excuse})" if allowed else ""))
    if summary.errored:
        parts.append(counted(summary.errored, "error"))
    if summary.skipped:
        parts.append(f"{summary.skipped:,} more skipped")
    by_status: Counter[str] = Counter(gate.status for gate in gates)
    unmet = [
        f"{counted(by_status[own], 'gate')} {words}"
        for own, words in _GATE_WORDS.items()
        if by_status[own]
    ]
    return f"{_WORDS[status]}: {', '.join(parts)}{'; ' if unmet else ''}{listed(unmet)}."


def notes(run: Run, trials: Sequence[TrialFacts]) -> list[str]:
    ending, shard = run.endings[-1] if run.endings else None, run.header.shard
    unfinished = sum([not trial.finished for trial in trials])
    skipped = sum([trial.status == "skipped" and trial.finished for trial in trials])
    partly = sum([trial.status == "failed" and trial.incomplete for trial in trials])
    resume = f"`anek run --resume {shlex.join(run.header.locator)}`"
    is_saved = run.header.flags.get("save", True)
    found = []
    if ending and ending.fault:
        found.append(f"The run stopped: {ending.fault.message}")
    if unfinished and ending and ending.reason == "fail_fast":
        found.append(f"--fail-fast left {counted(unfinished, 'trial')} unfinished.")
    elif unfinished:
        advice = f" {resume} goes on." if is_saved else ""
        found.append(f"{counted(unfinished, 'trial')} did not finish.{advice}")
    if any(trial.follow_ups for trial in trials):
        found.append(_follow_up_note(trials))
    if skipped:
        found.append(f"--skip-judged left judged steps unchecked in {counted(skipped, 'trial')}.")
    if partly:
        advice = f" {resume} asks the judge again. Only a new run sends a failed trial again."
        found.append(
            f"In {counted(partly, 'failed trial')}, something also went unmeasured."
            + (advice if is_saved else "")
        )
    for agent in _never_seen_to_call(run, trials):
        found.append(
            f"No tool call of {agent} was seen in this run, so its checks against a call would "
            "also pass if tool_calls_path were wrong. Add a step that expects a call."
        )
    if shard:
        found.append(
            f"This is shard {shard.index} of {shard.count}, with {len(trials):,} of "
            f"{counted(shard.total_trials, 'trial')}. `anek report` merges the shards."
        )
    return found


def _follow_up_note(trials: Sequence[TrialFacts]) -> str:
    said = []
    for failed_first, which in ((True, "failed trials"), (False, "the others")):
        tries = [each for t in trials if (t.held is False) == failed_first for each in t.follow_ups]
        if tries:
            failed = sum(each.held is False for each in tries)
            said.append(f"{which} failed {failed:,} of {counted(len(tries), 'time')}")
    return f"Sent again, {', and '.join(said)}. No pass rate counts these tries."


def _never_seen_to_call(run: Run, trials: Sequence[TrialFacts]) -> list[str]:
    """Agents whose calls are read from a path, and that passed a tool check by showing none."""
    by_path = {a.name for a in run.header.plan.agents if a.type in ("http", "websocket", "a2a")}
    calling = {trial.agent for trial in trials if trial.called_tool}
    passing = {trial.agent for trial in trials if trial.passed_tool_check}
    return sorted((by_path & passing) - calling)
