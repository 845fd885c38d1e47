"""Coverage as the terminal shows it."""

from collections.abc import Iterator, Sequence

from anek.analysis.wording import percent
from anek.errors import counted
from anek.logs.coverage import Coverage
from anek.report.story import Line
from anek.report.terminal.drawing import heading, note_lines
from anek.report.text import one_line

_SHOWN = 10


def headline(coverage: Coverage) -> str:
    requests = counted(coverage.requests, "real request")
    if not coverage.scenarios:
        return f"No scenario yet speaks to any of {requests}."
    low, high = percent(coverage.interval.low), percent(coverage.interval.high)
    return f"The suite speaks to {percent(coverage.covered_share)} of {requests} ({low} to {high})."


def remarks(coverage: Coverage) -> Iterator[str]:
    if coverage.share_with_drafts is not None:
        yield f"With the drafts, once accepted, that is {percent(coverage.share_with_drafts)}."
    if count := coverage.other_messages:
        yield f"Left out: {counted(count, 'message')} with no request, such as thanks or an answer."
    if coverage.min_coverage is not None:
        verdict = "Passed: it reaches" if coverage.passed else "Failed: it is below"
        strictly = ", with the bad rows counted as not covered" if coverage.bad_rows else ""
        yield f"{verdict} the minimum of {percent(coverage.min_coverage)}{strictly}."


def coverage_lines(coverage: Coverage, *, verbose: bool) -> list[Line]:
    most = None if verbose else _SHOWN
    lines = heading("Not covered, the largest first") if coverage.topics else []
    for topic in coverage.topics[:most]:
        count = f"  {counted(topic.requests, 'request')}"
        lines.append(Line(f"{percent(topic.share):>6}  ", one_line(topic.name), "bold", note=count))
        lines += [
            Line(" " * 8, f'"{one_line(each, 110)}"', style="dim") for each in topic.examples[:3]
        ]
    lines += _more(coverage.topics, most)
    lines += heading("Scenarios that nobody asks about") if coverage.unasked_scenarios else []
    for each in coverage.unasked_scenarios[:most]:
        lines.append(
            Line(
                "  ",
                one_line(f'{each.name}: "{each.says}"', 110),
                note=f"  {one_line(each.path)}:{each.line}",
            )
        )
    lines += _more(coverage.unasked_scenarios, most)
    lines += heading("Logged tools that no step checks") if coverage.unchecked_tools else []
    for tool in coverage.unchecked_tools[:most]:
        lines.append(Line("  ", one_line(tool.name), note=f"  {counted(tool.calls, 'call')}"))
    lines += _more(coverage.unchecked_tools, most)
    lines += [Line("", ""), *note_lines(coverage.notes)]
    lines.append(Line("", headline(coverage), style="bold" if coverage.passed else "bold red"))
    lines += [Line("", remark) for remark in remarks(coverage)]
    if coverage.topics and coverage.share_with_drafts is None:
        lines.append(
            Line("", "`anek draft` on the same log writes features for the rest.", style="dim")
        )
    return lines


def _more(items: Sequence[object], most: int | None) -> list[Line]:
    left = len(items[most:]) if most else 0
    return [Line("  ", f"… and {left:,} more. -v lists them.", style="dim")] if left else []
