"""From a hunt's run to its findings and its exit code. Only a finding fails a hunt."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from anek.analysis.headline import RunStatus
from anek.analysis.hunting.summary import HuntFinding, HuntSummary
from anek.analysis.hunting.suspects import Suspect, SuspectLine
from anek.analysis.outages import outage
from anek.analysis.trials import TrialFacts, grouped, read_facts
from anek.analysis.troubles import first_trouble, troubled_turn
from anek.analysis.wording import listed, whole_step
from anek.errors import counted
from anek.records import BASELINE, Fault, Hunt, Run, Scenario, Trial

_PLAIN_FAILURES_OF_A_COLLAPSE = 3
_PLAIN_FAILS = "the plain words fail"
_NOT_REACHED = "the hunt ended first"
COLLAPSED = "the agent now fails everything, even plain lines that it passed"


class HuntVerdict(NamedTuple):
    summary: HuntSummary
    status: RunStatus
    headline: str
    notes: list[str]
    allowed: list[str]
    """The failed trials that are no findings."""


def facts_in_order(run: Run, trials: Sequence[TrialFacts]) -> dict[str, TrialFacts]:
    """Of every trial by its id, in the order that the hunt chose them."""
    facts = {each.id: each for trial in trials for each in (trial, *trial.follow_ups)}
    return {trial.id: facts[trial.id] for trial in run.header.plan.trials}


def suspects_among(facts: Mapping[str, TrialFacts]) -> SuspectLine:
    plain_passes = {t.scenario.id for t in facts.values() if t.purpose == "plan" and t.held}
    line = SuspectLine()
    for trial in facts.values():
        if trial.purpose == "hunt" and trial.held is False and trial.scenario.id in plain_passes:
            line.waiting.append(suspect := Suspect(trial.id))
            while tried := facts.get(suspect.next_try):
                suspect.note(tried.held)
    return line


def found_trials(run: Run) -> list[Trial]:
    """The first trial of each finding."""
    line = suspects_among(facts_in_order(run, read_facts(run)))
    line.rule(on_all=True)
    found = {suspect.trial for suspect in line.found}
    return [trial for trial in run.header.plan.trials if trial.id in found]


def calls_of(trial: TrialFacts) -> int:
    """A conversation that failed to open has called the agent too."""
    return max(len(trial.voices), trial.finished)


def has_collapsed(latest_first: Iterable[TrialFacts]) -> bool:
    """An agent that goes down fails each wording and each plain line, which looks like noise."""
    plain_failures = 0
    for trial in latest_first:
        if trial.held:
            return False
        plain_failures += bool(trial.of and trial.persona == BASELINE and trial.held is False)
        if plain_failures == _PLAIN_FAILURES_OF_A_COLLAPSE:
            return True
    return False


def located(scenario: Scenario) -> str:
    return f"{scenario.path}:{scenario.row_line or scenario.line} {scenario.title}"


def hunt_verdict(run: Run, trials: Sequence[TrialFacts]) -> HuntVerdict:
    hunt, facts = run.header.hunt, facts_in_order(run, trials)
    assert hunt
    line = suspects_among(facts)
    line.rule(on_all=True)
    planned = {trial.id: trial for trial in run.header.plan.trials}
    plain = {trial.scenario.id: trial for trial in trials if trial.purpose == "plan"}
    tried = [trial for trial in trials if trial.purpose == "hunt" and trial.held is not None]
    # A scenario that fails from some point on, whatever is said, has shown nothing.
    cleared = {each.trial for each in line.dropped if each.cleared}
    hunted = {
        trial.scenario.id
        for trial in tried
        if trial.id not in cleared or any(again.held for again in trial.follow_ups)
    }
    summary = HuntSummary(
        budget=hunt.budget,
        calls=hunt.lost_calls + sum(map(calls_of, facts.values())),
        scenarios=len(hunted),
        wordings=len(tried),
        locator=run.header.locator if run.header.flags.get("save", True) else [],
        findings=[
            _finding(run, planned[each.trial], plain[planned[each.trial].scenario_id].id, each)
            for each in line.found
        ],
        dismissed=[each.trial for each in line.dropped if each.cleared],
        undecided=[each.trial for each in line.dropped if not each.cleared],
        not_hunted=_not_hunted(hunt, [t for id, t in plain.items() if id not in hunted]),
    )
    places = {id: place for place, id in enumerate(plain)}
    summary.findings.sort(key=lambda finding: places[finding.scenario_id])
    ending = run.endings[-1] if run.endings else None
    doubt = f"it stopped, as {ending.fault.message}" if ending and ending.fault else None
    doubt = doubt or next(_doubts(hunt, summary, facts), None)
    status: RunStatus = "failed" if line.found else "error" if doubt else "passed"
    if ending and ending.reason == "interrupted":
        status = "interrupted"
    found = {each.trial for each in line.found}
    return HuntVerdict(
        summary,
        status,
        _headline(status, summary, doubt),
        list(_notes(run, summary, trials, doubt if status == "failed" else None)),
        [trial.id for trial in trials if trial.status == "failed" and trial.id not in found],
    )


def _finding(run: Run, trial: Trial, plain_trial: str, suspect: Suspect) -> HuntFinding:
    result, worded, plain = run.result(trial), suspect.worded, suspect.plain
    changed = [turn for turn in result.turns if turn.voice in ("rules", "model")]
    trouble = first_trouble(result)
    assert trial.wording
    return HuntFinding(
        trial=trial.id,
        plain_trial=plain_trial,
        scenario_id=trial.scenario_id,
        title=run.scenarios[trial.scenario_id].title,
        path=result.path,
        line=result.line,
        persona=trial.persona,
        tactic=trial.wording.tactic,
        plain_lines=list({turn.action: turn.intent for turn in changed}.values()),
        lines=[turn.sent for turn in changed],
        reply=result.turns[troubled_turn(result) - 1].reply if result.turns else "",
        step=trouble.message if isinstance(trouble, Fault) else whole_step(trouble),
        evidence=f"Sent again, it failed {worded.failed} of {worded.tries} times, "
        f"and the plain words {plain.failed} of {plain.tries}.",
    )


def _not_hunted(hunt: Hunt, plain: Sequence[TrialFacts]) -> dict[str, list[str]]:
    unwordable = set(hunt.unwordable)

    def reason(trial: TrialFacts) -> str:
        if trial.held is None:
            return "the plain words could not be checked"
        if any(each.held is False for each in (trial, *trial.follow_ups)):
            return _PLAIN_FAILS
        return "no voice has other words" if trial.scenario.id in unwordable else _NOT_REACHED

    groups = grouped(plain, reason).items()
    return hunt.left_out | {why: [located(t.scenario) for t in own] for why, own in groups}


def _doubts(hunt: Hunt, summary: HuntSummary, facts: Mapping[str, TrialFacts]) -> Iterator[str]:
    """Each way in which finding nothing would not show that there is nothing to find."""
    trials = list(facts.values())
    plain = [trial for trial in trials if trial.purpose == "plan"]
    if not hunt.finished:
        yield "it did not finish"
    if silence := outage(plain):
        yield f"the agent is down. {silence.rstrip('.')}"
    if errors := sum(trial.incomplete for trial in trials):
        yield f"{counted(errors, 'trial')} could not be measured"
    if has_collapsed(reversed(trials)):
        yield COLLAPSED
    if 2 * (failing := len(summary.not_hunted.get(_PLAIN_FAILS, ()))) > len(plain):
        yield f"the plain words fail in {failing:,} of {counted(len(plain), 'scenario')}"
    if summary.undecided:
        yield f"{counted(len(summary.undecided), 'failed wording')} could not be told from noise"
    if waiting := summary.not_hunted.get(_NOT_REACHED):
        yield f"the budget did not reach {counted(len(waiting), 'scenario')}"
    if not summary.wordings:
        yield "no wording was tried"
    if not summary.scenarios:
        yield "no wording passed"


def _headline(status: RunStatus, summary: HuntSummary, doubt: str | None) -> str:
    work = (
        f"{counted(summary.wordings, 'wording')} tried, "
        f"in {summary.calls:,} of {counted(summary.budget, 'agent call')}"
    )
    scenarios = counted(summary.scenarios, "scenario")
    broken = f"a wording breaks {len(summary.findings):,} of {scenarios} ({work})"
    left_out = sum(map(len, summary.not_hunted.values()))
    rest = f", and {left_out:,} went unhunted" if left_out else ""
    return {
        "failed": f"Failed: {broken}.",
        "passed": f"Passed: no wording was found to break {scenarios}{rest} ({work}).",
        "error": f"Not fully measured: {doubt} ({work}).",
        "interrupted": f"Interrupted: so far, {broken}.",
    }[status]


def _notes(
    run: Run, summary: HuntSummary, trials: Sequence[TrialFacts], doubt: str | None
) -> Iterator[str]:
    hunt = run.header.hunt
    assert hunt
    resume = f"anek hunt --resume {shlex.join(run.header.locator)}"
    for why, titles in summary.not_hunted.items():
        yield f"{counted(len(titles), 'scenario')} not hunted, as {why}: {listed(titles, 3)}."
    if skipped := {trial.scenario.id for trial in trials if trial.status == "skipped"}:
        yield f"--skip-judged left judged steps unchecked in {counted(len(skipped), 'scenario')}."
    if not hunt.with_model:
        yield "Only the rule voices spoke. A model adds new words, asides and self-corrections."
    if hunt.unfair:
        yield (
            f"{counted(hunt.unfair, 'wording')} of the model failed a guard or the meaning check, "
            "and went unsent."
        )
    if summary.dismissed:
        failures = counted(len(summary.dismissed), "failed wording")
        yield f"The agent is noisy: further tries put {failures} down to chance."
        dismissed = set(summary.dismissed)
        # Once is too often for a leak, whatever set it off.
        if unwanted := [t.id for t in trials if t.failed_negatives and t.id in dismissed]:
            yield (
                f"In {len(unwanted):,} of those, the agent said or did "
                f"what a check forbids. Read them in the report: {listed(unwanted, 3)}."
            )
    if doubt:
        yield f"There may be more to find: {doubt}."
    if not hunt.finished:
        yield f"`{resume}` goes on."
    elif summary.undecided or (summary.wordings and _NOT_REACHED in summary.not_hunted):
        yield f"`{resume} --budget {2 * hunt.budget}` goes on."
