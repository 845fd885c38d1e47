"""A hunt's findings in the terminal."""

from collections.abc import Iterator

from anek.analysis.hunting.summary import HuntFinding, HuntSummary
from anek.errors import counted
from anek.records import Tactic
from anek.report.story import Line
from anek.report.text import MARKS, STYLES, one_line

_MOST_FINDINGS = 20
_HOW: dict[Tactic, str] = {
    "rules": "",
    "reword": "",
    "aside": ", with an aside",
    "correction": ", with a self-correction",
    "split": ", in two messages",
}


def finding_lines(hunt: HuntSummary, *, verbose: bool) -> Iterator[Line]:
    shown = hunt.findings if verbose else hunt.findings[:_MOST_FINDINGS]
    for finding in shown:
        yield from _finding(finding)
    if more := len(hunt.findings) - len(shown):
        yield Line("", "")
        yield Line("", f"… and {counted(more, 'more finding')}: see the report", style="dim")


def _finding(finding: HuntFinding) -> Iterator[Line]:
    style = f"bold {STYLES['failed']}"
    name = one_line(f"{finding.title}, as {finding.persona}{_HOW[finding.tactic]}", 400)
    place = one_line(f"{finding.path}:{finding.line}", 400)
    yield Line("", "")
    yield Line(f"{MARKS['failed']} ", name, style, style, f"  {place}")
    yield from (_detail("passes", line, "green") for line in finding.plain_lines)
    yield from (_detail("fails", line, "magenta") for line in finding.lines)
    if finding.reply:
        yield _detail("agent", finding.reply, "cyan")
    yield _detail("check", finding.step)
    yield _detail("proof", finding.evidence, "dim")


def _detail(label: str, text: str, style: str = "") -> Line:
    return Line(f"    {label:<8}", one_line(text, 600), "dim", style)
