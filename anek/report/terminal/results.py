"""A run's results in the terminal: any comparison, the trials, the figures and the verdict."""

from collections.abc import Iterator
from pathlib import Path

from rich.console import Console

from anek.analysis.explanation import ProvenCauses
from anek.analysis.results import Results
from anek.inputs.text import shown
from anek.records import BASELINE
from anek.report import overview
from anek.report.comparison import comparison_section
from anek.report.rerun import command_line, rerun_command
from anek.report.story import Line
from anek.report.terminal.drawing import gate_block, note_lines, print_lines, print_section
from anek.report.terminal.explanation import cause_lines
from anek.report.terminal.hunt import hunt_lines
from anek.report.terminal.trials import print_trials
from anek.report.text import MARKS, STYLES, duration, one_line, printable


def print_results(
    console: Console, results: Results, *, verbose: bool = False, folder: Path | None = None
) -> None:
    causes = cause_lines(results.explanation) if results.explanation else []
    if results.hunt:
        if verbose:
            print_trials(console, results, verbose=True)
        findings = [*hunt_lines(results, verbose=verbose), *causes]
        print_lines(console, [*findings, *_facts(results, folder), *_verdict(results)])
        return
    if results.comparison:
        print_section(console, comparison_section(results.comparison), details=verbose)
    print_trials(console, results, verbose=verbose)
    print_lines(console, causes)
    for section in overview.sections(results):
        print_section(console, section, details=verbose)
    gates = gate_block(results.gates, naming_agents=len(results.agents) > 1)
    print_lines(console, [*gates, *_facts(results, folder), *_verdict(results)])


def _facts(results: Results, folder: Path | None) -> Iterator[Line]:
    facts = list(overview.facts(results))
    yield Line("", "")
    for place, (label, text) in enumerate(facts):
        repeated = place > 0 and facts[place - 1][0] == label
        yield Line(f"{'' if repeated else label:<9}", text)
    if folder:
        more = "  # every trial and figure, as --verbose prints them"
        yield Line("Report   ", printable(shown(folder / "report.html")), note=more, whole=True)
        if results.explanation:
            yield from _rerun_of_the_main_cause(results, results.explanation)
        elif results.hunt.findings if results.hunt else _has_persona_failures(results):
            why = "  # finds the words at fault"
            yield Line("Next     ", printable(_explain_command(folder)), note=why, whole=True)


def _rerun_of_the_main_cause(results: Results, proven: ProvenCauses) -> Iterator[Line]:
    for group in proven.groups[:1]:
        if command := rerun_command(results, results.trial(group.causes[0].trials[0])):
            yield Line("Rerun    ", command, whole=True)


def _has_persona_failures(results: Results) -> bool:
    return any(
        row.blame
        and row.blame.kind != "everyone"
        and not any(c.persona == BASELINE and c.status == "failed" for c in row.cells)
        for row in results.scenarios
    )


def _explain_command(folder: Path) -> str:
    usual = shown(folder.parent) == "anek-results"
    return command_line(["anek", "explain", folder.name if usual else shown(folder)])


def _verdict(results: Results) -> Iterator[Line]:
    status = overview.shown_status(results)
    style = f"bold {STYLES[status]}"
    yield Line("", "")
    yield from note_lines(results.notes)
    time = f"  ({duration(results.seconds)})" if results.seconds else ""
    yield Line(f"{MARKS[status]} ", one_line(results.headline, 2000), style, style, time)
