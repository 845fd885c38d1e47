"""What `anek explain` found, in the terminal."""

from collections.abc import Iterator, Mapping

from rich.console import Console

from anek.analysis.explanation import CauseGroup, Explanation, ProvenCauses, SharedCause
from anek.analysis.trials import grouped
from anek.analysis.wording import listed
from anek.errors import counted
from anek.records import Finding
from anek.report.story import Line
from anek.report.terminal.drawing import detail, print_lines
from anek.report.text import dollars, one_line
from anek.report.wordings import UNFAIR

_MOST_GROUPS = 10
_MOST_GROUPS_IN_A_REPORT = 5
_MOST_CAUSES_OF_A_GROUP = 5
_MOST_EXAMPLES = 3
_BLANK = Line("", "")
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
    groups = _groups(explanation, _MOST_GROUPS)
    print_lines(console, [*groups, *_without_cause(explanation.findings), *_totals(explanation)])


def cause_lines(proven: ProvenCauses) -> list[Line]:
    """For a run's report, which itself shows the failures that have no proven cause."""
    lead = Line("", proven.summary, style="bold")
    return [_BLANK, lead, *_groups(proven, _MOST_GROUPS_IN_A_REPORT), *_left_out(proven)]


def _groups(proven: ProvenCauses, most: int) -> Iterator[Line]:
    findings = {finding.trial: finding for finding in proven.findings}
    for group in proven.groups[:most]:
        yield from _group(group, findings)
    if rest := proven.groups[most:]:
        failures = counted(sum(group.count for group in rest), "more failure")
        yield _BLANK
        yield Line("", f"… and {failures} in {counted(len(rest), 'group')}: see the report")


def _group(group: CauseGroup, findings: Mapping[str, Finding]) -> Iterator[Line]:
    yield _BLANK
    yield Line("✗ ", one_line(group.title, 400), "red", "bold", _reach(group))
    if group.detail:
        yield Line("    ", one_line(group.detail, 400))
    if len(group.causes) > 1:
        for cause in group.causes[:_MOST_CAUSES_OF_A_GROUP]:
            yield Line("    · ", one_line(cause.title, 400), note=_reach(cause))
        if (more := len(group.causes) - _MOST_CAUSES_OF_A_GROUP) > 0:
            yield Line("    ", f"… and {counted(more, 'more cause')}", style="dim")
    example = findings[group.causes[0].trials[0]]
    yield from _example(example, with_reply=example.reply not in group.title + group.detail)


def _reach(cause: SharedCause) -> str:
    return f"  ({counted(cause.count, 'trial')}: {one_line(listed(cause.personas), 200)})"


def _example(example: Finding, *, with_reply: bool) -> Iterator[Line]:
    yield detail("in", _place(example))
    for plain, failing in zip(example.plain_lines, example.failing_lines, strict=True):
        if plain != failing:
            yield detail("passes", plain, "green")
            yield detail("fails", failing, "magenta")
    if example.reply and with_reply:
        yield detail("agent", example.reply, "cyan")
    yield detail("check", example.step)
    cut = "" if example.smallest else "; the budget ran out, so a smaller change may do"
    yield detail("proof", example.message + cut, "dim")
    if example.unfair:
        yield detail("unfair", f"{UNFAIR} {example.meaning_reason}", "yellow")
    elif example.same_meaning:
        yield detail("judge", "the failing line means the same", "dim")
    elif example.meaning_reason:
        yield detail("judge", example.meaning_reason, "yellow")


def _without_cause(findings: list[Finding]) -> Iterator[Line]:
    groups = grouped(findings, lambda finding: str(finding.conclusion))
    for conclusion, title in _NO_CAUSE.items():
        if group := groups.get(conclusion):
            yield _BLANK
            yield Line("- ", title, "yellow", "bold", f"  ({counted(len(group), 'trial')})")
            for finding in group[:_MOST_EXAMPLES]:
                yield Line("    ", one_line(f"{_place(finding)} as {finding.persona}", 400))
                yield Line("      ", one_line(finding.message, 600), style="dim")


def _totals(explanation: Explanation) -> Iterator[Line]:
    calls = counted(sum(finding.agent_calls for finding in explanation.findings), "agent call")
    budget = f"  ({calls}, of at most {explanation.budget:,} for each failure)"
    yield _BLANK
    yield Line("", explanation.summary, style="bold", note=budget)
    for spend in explanation.spend:
        used = f"{counted(spend.calls, f'{spend.role} call')} to {spend.model}"
        yield Line("", one_line(f"{used}, {dollars(spend.cost_usd)}"), style="dim")
    yield from _left_out(explanation)


def _left_out(proven: ProvenCauses) -> Iterator[Line]:
    if proven.left_out:
        more = counted(proven.left_out, "more failure")
        how = "Give `anek explain` a higher --limit, or a trial."
        yield Line("", f"{more} not looked at. {how}", style="yellow")


def _place(finding: Finding) -> str:
    return f"{finding.scenario} ({finding.path}:{finding.line})"
