"""A comparison as a section of a report, for the terminal and Markdown."""

from collections.abc import Iterator, Sequence

from anek.analysis.comparing.changes import scenarios_in
from anek.analysis.comparing.comparison import Comparison, HeadToHead, Side
from anek.analysis.figures import PairedDifference
from anek.analysis.trials import grouped
from anek.analysis.wording import listed, percent
from anek.report.blocks import ReportSection, Table, listing, table
from anek.report.overview import rate_cells
from anek.report.text import dollars, duration

_MOST_CHANGES = 10


def comparison_section(comparison: Comparison) -> ReportSection:
    duels = comparison.head_to_heads
    blocks: list[Table | str] = [table("", [_side(side) for side in comparison.sides])]
    blocks.append("A pass rate counts each trial once, and leaves errors out.")
    details: list[Table | str] = [_matrix(comparison)] if len(duels) > 2 else []
    for duel in duels:
        whose = f", {duel.second} against {duel.first}" if len(duels) > 1 else ""
        blocks += [*_changes(duel, whose), *duel.notes]
        details += [duel.conclusion * bool(whose), duel.standing, *_differences(duel)]
    return ReportSection("Comparison", comparison.conclusion, blocks + comparison.notes, details)


def _side(side: Side) -> dict[str, str]:
    latency, usage = side.latency, side.usage
    return {
        "Agent": side.label,
        **rate_cells(side.rate),
        ">Median": duration(latency.p50_ms / 1000) if latency else "",
        ">p95": duration(latency.p95_ms / 1000) if latency else "",
        ">Tokens": f"{usage.input_tokens + usage.output_tokens:,}" if usage else "",
        ">Cost": dollars(usage.cost_usd) if usage else "",
    }


def _matrix(comparison: Comparison) -> Table:
    """Columns go by number, because a label can be a whole URL."""
    rows = [
        {"Agent": f"{place} {side.label}"}
        | {f">{n}": "" if rate is None else percent(rate) for n, rate in enumerate(rates, 1)}
        for place, (side, rates) in enumerate(
            zip(comparison.sides, comparison.matrix, strict=True), 1
        )
    ]
    return table("Win rate of each row against each column", rows)


def _changes(duel: HeadToHead, whose: str) -> Iterator[Table]:
    kinds = {
        "Newly failing": duel.newly_failing,
        "Newly flaky": duel.newly_flaky,
        "Newly passing": duel.newly_passing,
    }
    for title, changes in kinds.items():
        alike = grouped(changes, lambda change: (change.scenario_id, change.before, change.after))
        lines = [
            (
                f"{own[0].title} as {listed([change.persona for change in own], most=3)}",
                f"{own[0].before} → {own[0].after}  ({own[0].path}:{own[0].line})",
            )
            for own in alike.values()
        ]
        yield listing(f"{title}: {scenarios_in(changes)}{whose}", lines, _MOST_CHANGES)


def _differences(duel: HeadToHead) -> Iterator[Table]:
    sides = f"from {duel.first} to {duel.second}, over the trials that both have"
    if duel.scenarios:
        everyone = duel.pass_rate.model_copy(update={"name": "all personas"})
        several = len(duel.by_persona) > 1
        yield _difference_table(
            f"Pass rate {sides}", "Persona", [everyone] * several + duel.by_persona
        )
    yield _difference_table(f"Scores {sides}", "Score", duel.by_criterion)


def _difference_table(title: str, subject: str, differences: Sequence[PairedDifference]) -> Table:
    def shown(value: float | None, unit: str) -> str:
        return percent(value) if unit == "rate" or value is None else f"{value:.2f}"

    rows = [
        {
            subject: own.name,
            ">First": shown(own.reference, own.unit),
            ">Second": shown(own.value, own.unit),
            "Difference (likely range)": own.figure,
            "Finding": own.conclusion,
        }
        for own in differences
    ]
    return table(title, rows)
