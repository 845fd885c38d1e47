"""A hunt's findings in the terminal."""

from collections.abc import Iterator

from anek.analysis.hunting.summary import HuntFinding
from anek.analysis.results import Results
from anek.errors import counted
from anek.report.story import Line
from anek.report.terminal.drawing import detail
from anek.report.text import MARKS, STYLES, TACTICS, one_line

_MOST_FINDINGS = 20
_MOST_FAULTS = 5


def hunt_lines(results: Results, *, verbose: bool) -> Iterator[Line]:
    hunt = results.hunt
    assert hunt
    shown = hunt.findings if verbose else hunt.findings[:_MOST_FINDINGS]
    for finding in shown:
        yield from _finding(finding)
    if more := len(hunt.findings) - len(shown):
        yield Line("", "")
        yield Line("", f"… and {counted(more, 'more finding')}: see the report", style="dim")
    # What kept it from measuring: errors, and an agent that broke down.
    faults = [
        cause
        for cause in results.causes
        if cause.status == "error" or (cause.source == "agent" and results.status == "error")
    ]
    for cause in faults[:_MOST_FAULTS]:
        mark, style = f"{MARKS[cause.status]} ", STYLES[cause.status]
        yield Line("", "")
        yield Line(mark, one_line(cause.title, 400), style, note=f"  ({one_line(cause.reach)})")
        details = (cause.message if cause.message != cause.title else "", cause.hint)
        yield from (Line("    ", one_line(text, 600), style="dim") for text in details if text)


def _finding(finding: HuntFinding) -> Iterator[Line]:
    style = f"bold {STYLES['failed']}"
    name = one_line(f"{finding.title}, as {finding.persona}{TACTICS[finding.tactic]}", 400)
    place = one_line(f"{finding.path}:{finding.line}", 400)
    yield Line("", "")
    yield Line(f"{MARKS['failed']} ", name, style, style, f"  {place}")
    yield from (detail("passes", line, "green") for line in finding.plain_lines)
    yield from (detail("fails", line, "magenta") for line in finding.lines)
    if finding.reply:
        yield detail("agent", finding.reply, "cyan")
    yield detail("check", finding.step)
    yield detail("proof", finding.evidence, "dim")
