"""Chooses which trials the terminal tells in full, and prints them."""

from collections.abc import Iterator, Sequence
from itertools import chain

from rich.console import Console

from anek.analysis.results import FailureGroup, Results
from anek.analysis.trials import grouped
from anek.errors import counted
from anek.records import DRAFT_TAG, TrialResult
from anek.report import story
from anek.report.overview import on
from anek.report.story import Line
from anek.report.terminal.drawing import print_lines
from anek.report.text import MARKS, STYLES, one_line

SMALL_RUN = 10
MOST_EXAMPLES = 5
MOST_GROUPS = 12
_CHARACTERS, _VERBOSE_CHARACTERS = 500, 10_000


def print_trials(console: Console, results: Results, *, verbose: bool) -> None:
    """A small run is told whole, passes first, so that the failures stand next to the verdict."""
    allowed = set(results.allowed_failures)
    planned = results.summary.total + (results.drafts.total if results.drafts else 0)
    told = ["passed", "skipped", "failed"] if verbose or planned <= SMALL_RUN else []
    told += ["error"] * verbose
    # A run of format 1 may have passed a trial on a second attempt, which is never left unsaid.
    retried = map(results.trial, results.rerun_alone[: 0 if told else MOST_EXAMPLES])
    whole = (
        trial
        for status in told
        for trial in results.trials
        if trial.finished and trial.status == status and (verbose or not trial.of)
    )
    for trial in chain(retried, whole):
        steps = story.tell(trial, most_characters=_VERBOSE_CHARACTERS if verbose else _CHARACTERS)
        print_lines(console, [*_trial(results, trial, steps, trial.id in allowed)])
    untold = [c for c in results.causes if c.status not in told and not _is_traced(results, c)]
    # Errors have a list of their own, so that many failures do not crowd out an outage.
    for groups in grouped(untold, lambda group: group.status).values():
        print_lines(console, [*_groups(results, groups)])


def _is_traced(results: Results, group: FailureGroup) -> bool:
    """Each of its trials has a proven cause, which tells it better."""
    findings = map(results.finding, group.trials)
    return all(finding and finding.conclusion == "cause" for finding in findings)


def _trial(
    results: Results, trial: TrialResult, steps: list[Line], allowed: bool
) -> Iterator[Line]:
    style = f"bold {STYLES[trial.status]}"
    name = one_line(story.name(results, trial), 400)
    place = one_line(f"{trial.path}:{trial.line}", 400) + " (draft)" * (DRAFT_TAG in trial.tags)
    yield Line("", "")
    yield Line(f"{MARKS[trial.status]} ", name, style, style, f"  {place}")
    yield from (line._replace(lead=f"  {line.lead}") for line in steps)
    if allowed:
        yield Line("  ", story.allowance(results, trial.id), style="dim")
    if trial.status in ("failed", "error"):
        yield from (line._replace(lead=f"  {line.lead}") for line in story.closing(results, trial))


def _groups(results: Results, groups: Sequence[FailureGroup]) -> Iterator[Line]:
    """One example for each of the first groups, and a line for each of the next."""
    needs_gap = True
    for place, group in enumerate(groups[:MOST_GROUPS]):
        mark, style = f"{MARKS[group.status]} ", STYLES[group.status]
        title = one_line(group.title, 400)
        reach = one_line(group.reach + on(results, group.agents[0]), 400)
        trial = results.trial(group.example)
        if group.allowed:
            reach += f". {one_line(story.allowance(results, trial.id), 400).rstrip('.')}"
        if was_told := place < MOST_EXAMPLES and trial.finished and not group.allowed:
            gist = story.gist(trial, group, most_characters=_CHARACTERS)
            alike = f"  ({reach})" if len(group.trials) > 1 else ""
            steps = [Line(mark, title, style, "bold", alike), *gist]
            yield from _trial(results, trial, steps, allowed=False)
        else:
            yield from [Line("", "")] * needs_gap
            where = one_line(f"{trial.path}:{trial.line}", 400)
            yield Line(mark, title, style, note=f"  {where}  ({reach})")
        needs_gap = was_told
    if rest := groups[MOST_GROUPS:]:
        trials = counted(sum(len(group.trials) for group in rest), "more trial")
        yield Line("  ", f"… and {trials}, in {counted(len(rest), 'other way')}", style="dim")
