"""A comparison in the terminal: the sides, each head-to-head, and last the conclusion."""

from collections.abc import Iterator, Sequence

from rich.console import Console

from anek.analysis.comparing.comparison import Comparison, HeadToHead, ScenarioChange, Side
from anek.analysis.figures import PairedDifference
from anek.analysis.wording import passes, percent, span
from anek.errors import counted
from anek.report.overview import Table, gate_line, tidy
from anek.report.story import Line
from anek.report.terminal.drawing import gate_block, heading, note_lines, print_lines, print_table
from anek.report.text import MARKS, STYLES, dollars, duration, one_line

_MOST_CHANGES = 10
_BASES = {
    "score": "by rubric score",
    "pass": "by pass",
    "mixed": "by rubric score where there is one, else by pass",
}


def print_comparison(console: Console, comparison: Comparison, *, gates: bool = True) -> None:
    """A run's report shows the gates itself, so it passes gates=False."""
    print_table(console, _sides(comparison.sides))
    if len(comparison.head_to_heads) > 2:
        print_table(console, _matrix(comparison))
    for duel in comparison.head_to_heads:
        print_lines(console, [*_tally(duel, comparison)])
        for table in _differences(duel):
            print_table(console, table)
        print_lines(console, [*_changes(duel), *_notes(duel.notes)])
    closing = [*_notes(comparison.notes), *(_gates(comparison) if gates else ())]
    print_lines(console, [*closing, *heading(one_line(comparison.conclusion, 2000))])


def _sides(sides: Sequence[Side]) -> Table:
    columns = {
        "Agent": [side.label for side in sides],
        "Passed": [passes(side.rate) for side in sides],
        "Errors": [f"{side.rate.errored or ''}" for side in sides],
        "Skipped": [f"{side.rate.skipped or ''}" for side in sides],
        "Pass rate": [percent(side.rate.pass_rate) for side in sides],
        "95% interval": [span(side.rate.interval) for side in sides],
        "Median": [duration(s.latency.p50_ms / 1000) if s.latency else "" for s in sides],
        "p95": [duration(s.latency.p95_ms / 1000) if s.latency else "" for s in sides],
        "Tokens": [
            f"{s.usage.input_tokens + s.usage.output_tokens:,}" if s.usage else "" for s in sides
        ],
        "Cost": [dollars(side.usage.cost_usd) if side.usage else "" for side in sides],
    }
    shown = {name: cells for name, cells in columns.items() if any(cells)}
    return tidy(
        Table("Comparison", list(shown), list(zip(*shown.values(), strict=True)), [*shown][1:])
    )


def _matrix(comparison: Comparison) -> Table:
    """Columns go by number, because a label can be a whole URL."""
    numbers = [str(number) for number in range(1, len(comparison.sides) + 1)]
    rows = [
        [f"{number} {side.label}", *("" if rate is None else percent(rate) for rate in rates)]
        for number, side, rates in zip(numbers, comparison.sides, comparison.matrix, strict=True)
    ]
    return tidy(Table("Win rate of each row against each column", ["", *numbers], rows, numbers))


def _tally(duel: HeadToHead, comparison: Comparison) -> Iterator[Line]:
    yield from heading(one_line(f"{duel.second} against {duel.first}", 400))
    if duel.win_rate is not None:
        losses = f"{duel.losses:,} {'loss' if duel.losses == 1 else 'losses'}"
        counts = f"{counted(duel.wins, 'win')}, {counted(duel.ties, 'tie')}, {losses}"
        yield Line("  ", f"{counts}, {_BASES[duel.basis]}")
    if duel.conclusion != comparison.conclusion:
        yield Line("  ", one_line(duel.conclusion, 2000))


def _differences(duel: HeadToHead) -> Iterator[Table]:
    def table(title: str, differences: Sequence[PairedDifference]) -> Table:
        columns = ["", "First", "Second", "Difference (95% interval)", "Finding"]
        rows = [
            [
                *(own.name, _value(own, own.reference), _value(own, own.value)),
                *(own.figure, own.conclusion),
            ]
            for own in differences
        ]
        return tidy(Table(title, columns, rows, columns[1:3]))

    sides = f"from {duel.first} to {duel.second}"
    if duel.scenarios:
        everyone = duel.pass_rate.model_copy(update={"name": "all personas"})
        several = len(duel.by_persona) > 1
        yield table(f"Pass rate, {sides}", [everyone] * several + duel.by_persona)
    if duel.by_criterion:
        yield table(f"Scores, {sides}", duel.by_criterion)


def _value(difference: PairedDifference, value: float | None) -> str:
    return percent(value) if difference.unit == "rate" or value is None else f"{value:.2f}"


def _changes(duel: HeadToHead) -> Iterator[Line]:
    kinds: list[tuple[str, str, list[ScenarioChange]]] = [
        ("Newly failing", "failed", duel.newly_failing),
        ("Newly flaky", "error", duel.newly_flaky),
        ("Newly passing", "passed", duel.newly_passing),
    ]
    for title, status, changes in kinds:
        if changes:
            yield from heading(f"{title} ({len(changes):,})")
        for change in changes[:_MOST_CHANGES]:
            subject = f"{one_line(change.title)} as {one_line(change.persona)}"
            place = f"  {one_line(change.path)}:{change.line}"
            text = f"{subject}: {change.before} → {change.after}"
            yield Line(f"  {MARKS[status]} ", text, STYLES[status], note=place)
        if len(changes) > _MOST_CHANGES:
            more = f"… and {len(changes) - _MOST_CHANGES:,} more; --json has them all"
            yield Line("  ", more, style="dim")


def _notes(notes: Sequence[str]) -> list[Line]:
    return [Line("", ""), *note_lines(notes)] if notes else []


def _gates(comparison: Comparison) -> Iterator[Line]:
    return gate_block(gate_line(gate, f" on {gate.agent}") for gate in comparison.gates)
