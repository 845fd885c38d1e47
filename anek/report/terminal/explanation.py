"""What `anek explain` found, in the terminal."""

from collections.abc import Iterator

from rich.console import Console

from anek.analysis.explanation import Explanation, SharedCause
from anek.analysis.trials import grouped
from anek.errors import counted
from anek.records import Finding
from anek.report.story import Line
from anek.report.terminal.drawing import print_lines
from anek.report.text import dollars, one_line

_MOST_CAUSES = 30
_MOST_EXAMPLES = 3
_NO_CAUSE = {
    "plain_fails": "The plain words fail too",
    "not_reproduced": "Could not be reproduced",
    "flaky": "Flaky, with no cause in the wording",
    "out_of_budget": "Out of budget (raise --budget)",
    "not_reworded": "No rewording to look into",
    "not_tried": "Not tried again",
    "error": "Could not be measured",
}


def print_explanation(console: Console, explanation: Explanation) -> None:
    by_trial = {finding.trial: finding for finding in explanation.findings}
    lines: list[Line] = []
    for cause in explanation.causes[:_MOST_CAUSES]:
        lines += _cause(cause, by_trial[cause.trials[0]])
    if (more := len(explanation.causes) - _MOST_CAUSES) > 0:
        lines += [Line("", ""), Line("", f"… and {counted(more, 'more cause')}: see --json")]
    print_lines(console, [*lines, *_without_cause(explanation.findings), *_totals(explanation)])


def _cause(cause: SharedCause, example: Finding) -> Iterator[Line]:
    reach = f"  ({counted(cause.count, 'trial')}: {', '.join(cause.personas)})"
    yield Line("", "")
    yield Line("✗ ", one_line(cause.title, 400), "red", "bold", reach)
    yield _detail("in", _place(example))
    for plain, failing in zip(example.plain_lines, example.failing_lines, strict=True):
        if plain != failing:
            yield _detail("passes", plain, "green")
            yield _detail("fails", failing, "magenta")
    if example.reply:
        yield _detail("agent", example.reply, "cyan")
    yield _detail("check", example.step)
    cut = "" if example.smallest else "; the budget ran out, so a smaller change may do"
    yield _detail("proof", example.message + cut, "dim")
    if cause.unfair:
        blame = "The rewording changed the meaning, so this is the voice's fault, not the agent's."
        yield _detail("unfair", f"{blame} {example.meaning_reason}", "yellow")
    elif example.same_meaning:
        yield _detail("judge", "the rewording means the same", "dim")
    elif example.meaning_reason:
        yield _detail("judge", example.meaning_reason, "yellow")


def _without_cause(findings: list[Finding]) -> Iterator[Line]:
    groups = grouped(findings, lambda finding: str(finding.conclusion))
    for conclusion, title in _NO_CAUSE.items():
        if group := groups.get(conclusion):
            yield Line("", "")
            yield Line("- ", title, "yellow", "bold", f"  ({counted(len(group), 'trial')})")
            for finding in group[:_MOST_EXAMPLES]:
                yield Line("    ", one_line(f"{_place(finding)} as {finding.persona}", 400))
                yield Line("      ", one_line(finding.message, 600), style="dim")


def _totals(explanation: Explanation) -> Iterator[Line]:
    findings = explanation.findings
    explained = sum(cause.count for cause in explanation.causes)
    calls = counted(sum(finding.agent_calls for finding in findings), "agent call")
    yield Line("", "")
    yield Line(
        "",
        f"{explained:,} of {counted(len(findings), 'failure')} traced to"
        f" {counted(len(explanation.causes), 'cause')}.",
        style="bold",
        note=f"  ({calls}, of at most {explanation.budget:,} for each failure)",
    )
    for spend in explanation.spend:
        used = f"{counted(spend.calls, f'{spend.role} call')} to {spend.model}"
        yield Line("", one_line(f"{used}, {dollars(spend.cost_usd)}"), style="dim")
    if explanation.left_out:
        more = counted(explanation.left_out, "more failure")
        yield Line("", f"{more} not looked at. Raise --limit, or name a trial.", style="yellow")


def _place(finding: Finding) -> str:
    return f"{finding.scenario} ({finding.path}:{finding.line})"


def _detail(label: str, text: str, style: str = "") -> Line:
    return Line(f"    {label:<8}", one_line(text, 600), "dim", style)
