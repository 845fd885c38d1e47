"""The figures of a run as small tables of text, which the terminal and Markdown both show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from anek.analysis.figures import AgentRow, Gate, Latency, ScoreRow
from anek.analysis.results import PersonaRow, Results
from anek.analysis.wording import passes, percent, span
from anek.errors import counted
from anek.records import Usage, total_usage
from anek.report.text import MARKS, VOICES, dollars, duration, one_line

_MOST_ROWS = 40
_MOST_BLAMED = 12
_MOST_BLAMED_IN_FULL = 3
_FEWEST_SCENARIOS_FOR_GAPS = 5
_GATE_MARKS = MARKS | {"deferred": MARKS["skipped"]}


@dataclass(frozen=True)
class Table:
    """Every cell is one printable line."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[str] = ()
    left_out: int = 0


def figure_tables(results: Results) -> list[Table]:
    """Those that apply to this run, for each agent: its URL would not fit in a column."""
    return [
        tidy(table, on(results, agent.name))
        for build in (_personas, _repeats, _gaps, _scores, _failure_labels)
        for agent in results.agents
        if (table := build(results, agent)).rows
    ]


def blame_lines(results: Results) -> list[tuple[str, str]]:
    """Each failing scenario and whom it hits. Past a screenful, a count for each finding."""
    if len(results.personas) == 1 and results.repeats == 1:
        return []
    blamed = [(row, row.blame) for row in results.scenarios if row.blame]
    if len(blamed) <= _MOST_BLAMED:
        in_full = len(blamed) <= _MOST_BLAMED_IN_FULL
        lines = [
            (row.title + on(results, row.agent), blame.message if in_full else blame.label)
            for row, blame in blamed
        ]
    else:
        counts = Counter(blame.label + on(results, row.agent) for row, blame in blamed)
        common = counts.most_common(_MOST_BLAMED)
        lines = [(counted(number, "scenario"), label) for label, number in common]
        if rest := len(blamed) - sum(number for _, number in common):
            lines.append((counted(rest, "more scenario"), "see the HTML report"))
    return [(one_line(subject), one_line(finding, 400)) for subject, finding in lines]


def gate_lines(results: Results) -> list[tuple[Gate, str, str]]:
    return [gate_line(gate, on(results, gate.agent)) for gate in results.gates]


def gate_line(gate: Gate, whose: str) -> tuple[Gate, str, str]:
    """The gate, with its mark and name, and what was found."""
    name = f"{_GATE_MARKS[gate.status]} {gate.name}{whose}"
    return gate, one_line(name, 400), one_line(gate.message, 600)


def facts(results: Results) -> Iterator[tuple[str, str]]:
    """Which voice spoke, how quick the agent was, and what the models cost."""
    spoke = sorted(results.voices.items(), key=lambda pair: -pair[1])
    if spoke := [pair for pair in spoke if pair[1]]:
        yield "Voice", ", ".join(f"{counted(n, 'turn')} {VOICES[kind]}" for kind, n in spoke)
    for agent in results.agents:
        if agent.latency:
            yield "Agent", one_line(f"{agent.name}: {_speed(agent.latency, agent.usage)}", 400)
    if results.models:
        yield "Models", one_line(", ".join(map(" ".join, results.models.items())), 400)
    yield from _spend(results)


def on(results: Results, agent: str) -> str:
    return f" on {agent}" if agent and len(results.agents) > 1 else ""


def _persona_rows(results: Results, agent: AgentRow) -> list[PersonaRow]:
    return [row for row in results.persona_rows if row.agent == agent.name]


def _personas(results: Results, agent: AgentRow) -> Table:
    rows = [
        [
            *(row.persona, f"{MARKS[row.status]} {row.status}", passes(row.rate)),
            *(f"{row.turns:,}", f"{row.failed_steps:,}"),
        ]
        for row in _persona_rows(results, agent)
    ]
    numeric = ["Passed", "Turns", "Failed steps"]
    return Table("Personas", ["Persona", "Status", *numeric], rows, numeric)


def _repeats(results: Results, agent: AgentRow) -> Table:
    rows = [
        [
            *(row.persona, percent(row.rate.pass_rate), span(row.rate.interval)),
            percent(row.rate.pass_k[-1] if len(row.rate.pass_k) == results.repeats else None),
        ]
        for row in _persona_rows(results, agent)
        if row.rate.pass_k
    ]
    numeric = ["Pass rate", "95% interval", f"pass^{results.repeats}"]
    return Table(f"Over {results.repeats} repeats", ["Persona", *numeric], rows, numeric)


def _gaps(results: Results, agent: AgentRow) -> Table:
    gaps = [row.gap for row in _persona_rows(results, agent) if row.gap]
    telling = any(gap.difference and gap.scenarios >= _FEWEST_SCENARIOS_FOR_GAPS for gap in gaps)
    rows = [[gap.name, gap.figure, gap.conclusion] for gap in gaps if telling]
    return Table("Persona gaps", ["Persona", "Against the baseline", "Finding"], rows)


def _scores(_: Results, agent: AgentRow) -> Table:
    rows = [[score.name, *_score_cells(score), f"{score.trials:,}"] for score in agent.scores]
    numeric = ["Mean", "SD", "Trials"]
    return Table("Scores", ["Score", "Mean", "SD", "Scale", "Trials"], rows, numeric)


def _score_cells(score: ScoreRow) -> list[str]:
    if score.mean is None:
        return ["", "", ", ".join(f"{label} {n:,}" for label, n in score.labels.items())]
    deviation = "" if score.deviation is None else f"{score.deviation:.2f}"
    return [f"{score.mean:.2f}", deviation, f"{score.low:g} to {score.high:g}"]


def _failure_labels(results: Results, agent: AgentRow) -> Table:
    rows = [
        [group.label, group.severity, f"{group.turns:,} of {group.labelled_turns:,}", group.reason]
        for group in results.failure_labels
        if group.agent == agent.name
    ]
    return Table("Failure labels", ["Label", "Severity", "Turns", "For example"], rows, ["Turns"])


def tidy(table: Table, whose: str = "") -> Table:
    return replace(
        table,
        title=one_line(table.title + whose, 400),
        rows=[[one_line(cell, 120) for cell in row] for row in table.rows[:_MOST_ROWS]],
        left_out=max(0, len(table.rows) - _MOST_ROWS),
    )


def _spend(results: Results) -> Iterator[tuple[str, str]]:
    if not results.spend:
        yield "Cost", "$0.00: no model calls, 0 tokens"
        return
    calls = counted(sum(entry.calls for entry in results.spend), "model call")
    yield "Usage", f"{calls}, {_tokens(total_usage(results.spend))}"
    cost = _price(results.cost_usd)
    if len(results.spend) > 1 and any(entry.cost_usd for entry in results.spend):
        cost += f" ({', '.join(f'{own.role} {_price(own.cost_usd)}' for own in results.spend)})"
    yield "Cost", cost


def _price(amount: float | None) -> str:
    return "unknown" if amount is None else dollars(amount)


def _speed(latency: Latency, usage: Usage | None) -> str:
    middle, slow = (duration(ms / 1000) for ms in (latency.p50_ms, latency.p95_ms))
    parts = [f"median {middle}", f"p95 {slow}"]
    if usage:
        parts += [_tokens(usage), *([dollars(usage.cost_usd)] if usage.cost_usd else [])]
    return ", ".join(parts)


def _tokens(usage: Usage) -> str:
    return f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
