"""--update-reference: what a run puts in the reference, and when it may not."""

from collections.abc import Iterable, Sequence

from anek.analysis.figures import Gate
from anek.analysis.outages import outage
from anek.analysis.regression.reference_gate import reference_key
from anek.analysis.trials import TrialFacts, by_cell, grouped
from anek.errors import counted, shorten
from anek.records import BROKE_DOWN, Ending, KnownResult, Run

_NAME = "The reference is updated"


def objection(trials: Sequence[TrialFacts], ending: Ending | None) -> str | None:
    """Why these trials of one agent cannot stand as known results."""
    tries = [each for trial in trials for each in _recorded_tries(trial)]
    if errors := sum(each.incomplete for each in tries):
        return f"{counted(errors, 'trial')} could not be measured."
    if ending and ending.reason in ("interrupted", "stopped"):
        return "The run ended early."
    again = [each for t in trials if not t.unanswered for each in _recorded_tries(t)[1:]]
    return outage(trials) or outage(again)


def first_wordings(trials: Sequence[TrialFacts]) -> dict[TrialFacts, int]:
    """The trials whose words a run without --repeat sends, each with the tries that they lack.

    Each repetition has its own wording, so five repetitions say little about the noise of one.
    """
    cells = by_cell(trials).values()
    lacking = {
        own[0]: len(own) - sum(len(_recorded_tries(t)) for t in own if t.words == own[0].words)
        for own in cells
        if own[0].held is not None and not own[0].scenario.once
    }
    return {trial: tries for trial, tries in lacking.items() if tries > 0}


def shows_noise(trials: Sequence[TrialFacts]) -> bool:
    """Whether the same words have both passed and failed."""
    alike = grouped(trials, lambda trial: (trial.cell, trial.words)).values()
    outcomes = ({each.held for t in own for each in (t, *t.follow_ups)} for own in alike)
    return any(own >= {True, False} for own in outcomes)


def _recorded_tries(trial: TrialFacts) -> list[TrialFacts]:
    """Not those of --confirm, which stop as soon as they are lucky."""
    return [trial, *(each for each in trial.follow_ups if each.purpose == "round")]


def update_gate(trials: Sequence[TrialFacts], path: str, ending: Ending | None) -> Gate:
    agent, failed = trials[0].agent, sum(trial.status == "failed" for trial in trials)
    if why := objection(trials, ending):
        return Gate("reference", _NAME, agent, "error", f"{path} was left as it was. {why}")
    message = f"{path} now holds {counted(len(trials), 'trial')}, and knows that {failed:,} fail."
    if silent := sum(trial.unanswered for trial in trials):
        message += f" In {silent:,} of those the agent gave no answer."
    if max(trial.repetition for trial in trials) == 1:
        message += " If the agent varies, record it with --repeat 5."
    elif shows_noise(trials) and first_wordings(trials):
        message += " The agent varies: recorded by `anek run`, the file would catch more."
    return Gate("reference", _NAME, agent, "passed", message)


def updated(
    known: Iterable[KnownResult], trials: Sequence[TrialFacts], run: Run
) -> list[KnownResult]:
    """The known results with those of the run in place of their own."""
    cells = by_cell(trial for trial in trials if trial.held is not None)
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
    tries = {
        words: [each for trial in own for each in _recorded_tries(trial)]
        for words, own in grouped(trials, lambda trial: trial.words).items()
    }
    failing = sorted({place for own in tries.values() for t in own for place in t.failed_checks})
    first_line = next((action.text for action in scenario.script.actions), "")
    return KnownResult(
        file=scenario.path,
        scenario=scenario.name,
        says=shorten(first_line, 80) if scenario.row else "",
        persona=trials[0].persona,
        passed={
            words: f"{sum(bool(trial.held) for trial in own)}/{len(own)}"
            for words, own in tries.items()
        },
        failing={
            place: "the agent broke down"
            if place == BROKE_DOWN
            else shorten(checks[place - 1], 120)
            for place in failing
        },
        key=key,
    )
