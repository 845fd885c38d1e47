"""--update-reference: what a run puts in the reference, and when it may not."""

from collections.abc import Iterable, Sequence

from anek.analysis.figures import Gate
from anek.analysis.outages import outage
from anek.analysis.regression.reference_gate import reference_key
from anek.analysis.trials import TrialFacts, grouped
from anek.errors import counted, shorten
from anek.records import BROKE_DOWN, KnownResult, Run

_NAME = "The reference is updated"


def objection(trials: Sequence[TrialFacts]) -> str | None:
    """Why these trials of one agent cannot stand as known results."""
    if errors := sum(trial.incomplete for trial in trials):
        return f"{counted(errors, 'trial')} could not be measured."
    return outage(trials)


def update_gate(trials: Sequence[TrialFacts], path: str) -> Gate:
    agent, failed = trials[0].agent, sum(trial.status == "failed" for trial in trials)
    if why := objection(trials):
        return Gate("reference", _NAME, agent, "error", f"{path} was left as it was. {why}")
    message = f"{path} now holds {counted(len(trials), 'trial')}, and knows that {failed:,} fail."
    if max(trial.repetition for trial in trials) == 1:
        message += " If the agent varies, record it with --repeat 5."
    return Gate("reference", _NAME, agent, "passed", message)


def updated(
    known: Iterable[KnownResult], trials: Sequence[TrialFacts], run: Run
) -> list[KnownResult]:
    """The known results with those of the run in place of their own."""
    cells = grouped((t for t in trials if t.held is not None), lambda t: (t.scenario.id, t.persona))
    # Two scenarios with the same content are one test.
    alike = grouped(cells.values(), lambda own: (reference_key(own, run.header), own[0].persona))
    fresh = {
        key: _result(key[0], [t for own in same for t in own], run) for key, same in alike.items()
    }
    contents, flags = {trial.content_digest for trial in trials}, run.header.flags
    edited = {(t.scenario.path, t.scenario.name) for t in trials if t.scenario.row is None}
    is_narrowed = (
        run.header.narrowed
        or flags.keys() & {"tags", "name", "personas"}
        or ":" in "".join(flags.get("paths", ()))
    )
    whole_files = set() if is_narrowed else {trial.scenario.path for trial in trials}

    def is_outdated(old: KnownResult) -> bool:
        was_looked_for = old.file in whole_files or (old.file, old.scenario) in edited
        return was_looked_for and old.key.partition("-")[0] not in contents

    kept = {(old.key, old.persona): old for old in known if not is_outdated(old)}
    return list((kept | fresh).values())


def _result(key: str, trials: Sequence[TrialFacts], run: Run) -> KnownResult:
    scenario = run.scenarios[trials[0].scenario.id]
    checks = [step.text for step in scenario.steps if step.phase == "then"]
    failing = sorted({place for trial in trials for place in trial.failed_checks})
    first_line = next((action.text for action in scenario.script.actions), "")
    return KnownResult(
        file=scenario.path,
        scenario=scenario.name,
        says=shorten(first_line, 80) if scenario.row else "",
        persona=trials[0].persona,
        passed={
            words: f"{sum(bool(trial.held) for trial in own)}/{len(own)}"
            for words, own in grouped(trials, lambda trial: trial.words).items()
        },
        failing={
            place: "the agent broke down"
            if place == BROKE_DOWN
            else shorten(checks[place - 1], 120)
            for place in failing
        },
        key=key,
    )
