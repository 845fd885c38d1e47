"""Chooses which trials the terminal tells in full, and prints them."""

from collections.abc import Iterator, Sequence

from rich.console import Console

from anek.analysis.results import FailureGroup, Results
from anek.errors import counted
from anek.records import TrialResult
from anek.report import story
from anek.report.rerun import rerun_command
from anek.report.story import Line
from anek.report.terminal.drawing import print_lines
from anek.report.text import MARKS, STYLES, one_line

SMALL_RUN = 10
MOST_FAILURES_TOLD = 20
MOST_CAUSES_TOLD = 8
MOST_CAUSES_LISTED = 20
_CHARACTERS, _VERBOSE_CHARACTERS = 500, 10_000


def print_trials(console: Console, results: Results, *, verbose: bool) -> None:
    """Passing trials come first, so that the failures stand next to the verdict."""
    teller = _Teller(results, _VERBOSE_CHARACTERS if verbose else _CHARACTERS)
    small = verbose or len(results.trials) <= SMALL_RUN
    told = ["passed", "skipped"] if small else []
    if verbose or results.summary.failed <= MOST_FAILURES_TOLD:
        told.append("failed")
    if verbose:
        told.append("error")
    cells = [cell for row in results.scenarios for cell in row.cells]
    for status in told:
        # Only a cell that has such a trial is read.
        count = "errored" if status == "error" else status
        ids = (id for cell in cells if getattr(cell.rate, count) for id in cell.trials)
        for trial in map(results.trial, ids):
            if trial.finished and trial.status == status:
                print_lines(console, teller.trial(trial))
    # A run of format 1 may have passed a trial on a second attempt, which is never left unsaid.
    for trial in map(results.trial, results.rerun_alone[:MOST_FAILURES_TOLD]):
        if trial.status not in told:
            print_lines(console, teller.trial(trial))
    grouped = [cause for cause in results.causes if cause.status not in told]
    print_lines(console, [*teller.causes(grouped)])


class _Teller:
    def __init__(self, results: Results, most_characters: int) -> None:
        self._results = results
        self._most_characters = most_characters
        self._allowed = set(results.allowed_failures)

    def trial(self, trial: TrialResult) -> list[Line]:
        style = f"bold {STYLES[trial.status]}"
        name = one_line(story.name(self._results, trial), 400)
        place = one_line(f"{trial.path}:{trial.line}", 400)
        lines = [Line("", ""), Line(f"{MARKS[trial.status]} ", name, style, style, f"  {place}")]
        told = story.tell(trial, most_characters=self._most_characters)
        lines += [line._replace(lead=f"  {line.lead}") for line in told]
        if trial.id in self._allowed:
            lines.append(Line("  ", story.allowance(self._results), style="dim"))
        if trial.status in ("failed", "error"):
            lines.append(Line("  rerun: ", rerun_command(self._results, trial), whole=True))
        return lines

    def causes(self, causes: Sequence[FailureGroup]) -> Iterator[Line]:
        """One example of each of the widest causes, and a line for each of the next."""
        listed = causes[:MOST_CAUSES_LISTED]
        for place, example in enumerate(story.examples(self._results, listed)):
            cause = listed[place]
            if example and place < MOST_CAUSES_TOLD:
                yield from self.trial(example)
                if len(cause.trials) > 1:
                    reach = f"Like this one: {one_line(cause.reach, 400)}"
                    yield Line("  ", reach, style=f"bold {STYLES[cause.status]}")
                continue
            if place <= MOST_CAUSES_TOLD:
                yield Line("", "")
            lead, style = f"{MARKS[cause.status]} ", STYLES[cause.status]
            yield Line(lead, one_line(cause.title, 400), style, note=f"  {one_line(cause.reach)}")
        if rest := causes[MOST_CAUSES_LISTED:]:
            trials = counted(sum(len(cause.trials) for cause in rest), "trial")
            yield _more(f"{counted(len(rest), 'more cause')}, in {trials}")
        if any(cause.status == "failed" for cause in causes):
            yield Line("", "")
            hint = "Failures are grouped by cause. --verbose and the HTML report show every one."
            yield Line("", hint, style="dim")


def _more(what: str) -> Line:
    return Line("  ", f"… and {what}", style="dim")
