"""The sections of a run's report, which the terminal and Markdown both show."""

from collections.abc import Iterator, Sequence

from anek.analysis.figures import AgentRow, Gate, Latency, Rate, ScoreRow, Standing
from anek.analysis.results import Results
from anek.analysis.trials import grouped
from anek.analysis.wording import listed, passes, percent, span
from anek.errors import counted
from anek.records import BASELINE, Usage, total_usage
from anek.report.answers import STANDINGS, answers
from anek.report.blocks import ReportSection, Table, listing, table
from anek.report.text import MARKS, VOICES, dollars, duration, one_line

PERSONA_METHOD = (
    "Each trial counts once, and errors are left out. A gap is a persona's pass rate less the "
    "baseline's on the scenarios that they share, in percentage points. There, a trial whose "
    "judged steps were skipped goes by its other checks. The true value likely (95%) lies in "
    "the range beside it, so a gap is clear only if that range leaves out 0. "
    "Simulated personas do not prove fairness to real speakers."
)
_MOST_LISTED = 5
_NOTABLE_SHIFT = 0.03
_GATE_MARKS = MARKS | {"deferred": MARKS["skipped"]}


def sections(results: Results) -> Iterator[ReportSection]:
    """Those that apply to the run. Each agent has its own table: a URL would not fit a column."""
    if results.hunt:
        return
    said, agents = answers(results), results.agents
    if results.reference:
        yield _reference(results, results.reference, said["reference"])
    for forecast in results.forecast:
        hit = [
            (topic.name, f"fails {percent(topic.users_hit)} of all requests")
            for topic in forecast.topics
            if topic.failed
        ]
        title = f"Real users{on(results, forecast.agent)}"
        yield ReportSection(title, forecast.message, [listing("", hit, _MOST_LISTED)])
    compared = len(results.personas) > 1
    yield ReportSection(
        "Personas",
        said["personas"] if compared else "",
        [block for agent in agents for block in _personas(results, agent)],
        [*(_persona_figures(results, agent) for agent in agents), PERSONA_METHOD],
    )
    blamed = [(r.title + on(results, r.agent), r.blame) for r in results.scenarios if r.blame]
    if blamed and (compared or results.repeats > 1):
        clear = [(title, blame.label) for title, blame in blamed if blame.kind != "unclear"]
        evidence = listing("Who it hits", [(title, blame.message) for title, blame in blamed])
        yield ReportSection(
            "Scenarios", said["scenarios"], [listing("", clear, _MOST_LISTED)], [evidence]
        )
    if said["scores"]:
        yield ReportSection("Scores", said["scores"], [_scores(results, agent) for agent in agents])
    if said["labels"]:
        yield ReportSection("Failure labels", said["labels"], [_labels(results, a) for a in agents])


def _reference(results: Results, standings: Sequence[Standing], answer: str) -> ReportSection:
    """A line for each scenario that has changed. The details have each persona's evidence."""

    def line(own: Sequence[Standing]) -> tuple[str, str]:
        whom = listed([standing.persona for standing in own], most=3) + on(results, own[0].agent)
        messages = {standing.message for standing in own}
        text = own[0].message if len(messages) == 1 else f"{STANDINGS[own[0].kind].capitalize()}."
        return f"{own[0].title} as {whom}", text

    ranked = sorted(standings, key=lambda standing: [*STANDINGS].index(standing.kind))
    alike = grouped(ranked, lambda own: (own.kind, own.scenario_id, own.agent)).values()
    news = listing("", [line(own) for own in alike if own[0].kind != "known"], _MOST_LISTED * 2)
    evidence = listing("The evidence", [line([standing]) for standing in ranked])
    return ReportSection("Against the reference", answer, [news], [evidence])


def gate_line(gate: Gate, whose: str) -> tuple[str, str]:
    """The gate's mark and name, and what was found."""
    name = f"{_GATE_MARKS[gate.status]} {gate.name}{whose}"
    return one_line(name, 400), one_line(gate.message, 600)


def rate_cells(rate: Rate) -> dict[str, str]:
    return {
        ">Passed": passes(rate),
        ">Pass rate": percent(rate.measured_rate),
        ">Errors": f"{rate.errored:,}" if rate.errored else "",
        ">Skipped": f"{rate.skipped:,}" if rate.skipped else "",
    }


def paired_rates(results: Results, agent: AgentRow) -> dict[str, str]:
    """By persona, the two rates that its gap lies between, where the table's own would mislead."""
    rows = {row.persona: row for row in results.persona_rows if row.agent == agent.name}

    def differs(paired: float, persona: str) -> bool:
        return abs(paired - (rows[persona].rate.measured_rate or 0)) >= _NOTABLE_SHIFT

    return {
        name: f"{percent(gap.value)} against {percent(gap.reference)}"
        for name, row in rows.items()
        if (gap := row.gap) and gap.value is not None and gap.reference is not None
        if differs(gap.value, name) or differs(gap.reference, BASELINE)
    }


def shown_status(results: Results) -> str:
    """The status to draw the verdict in. A run that checked nothing is not drawn as passed."""
    if results.passed and results.summary.skipped and not results.summary.counted:
        return "skipped"
    return "error" if results.status == "interrupted" else results.status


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


def _whose(results: Results, agent: AgentRow) -> str:
    return f"On {agent.name}" if len(results.agents) > 1 else ""


def _personas(results: Results, agent: AgentRow) -> list[Table | str]:
    own = [row for row in results.persona_rows if row.agent == agent.name]
    rows = [
        {
            "Persona": row.persona,
            "Status": f"{MARKS[row.status]} {row.status}",
            **rate_cells(row.rate),
            ">Turns": f"{row.turns:,}",
            ">Failed steps": f"{row.failed_steps:,}",
        }
        for row in own
    ]
    paired = ", ".join(map(" ".join, paired_rates(results, agent).items()))
    note = paired and f"On the scenarios that each shares with plain wording: {paired}."
    return [table(_whose(results, agent), rows), note]


def _persona_figures(results: Results, agent: AgentRow) -> Table:
    rows = [
        {
            "Persona": row.persona,
            ">Likely pass rate": span(row.rate.measured_interval),
            f">Passes {results.repeats} of {results.repeats} tries": (
                percent(row.rate.pass_k[-1]) if len(row.rate.pass_k) == results.repeats else ""
            ),
            "Gap to the baseline": row.gap.figure if row.gap else "",
            "Finding": row.gap.conclusion if row.gap else "",
        }
        for row in results.persona_rows
        if row.agent == agent.name
    ]
    return table(f"How sure this is{on(results, agent.name)}", rows)


def _scores(results: Results, agent: AgentRow) -> Table:
    rows = [
        {
            "Score": score.name,
            ">Mean": "" if score.mean is None else f"{score.mean:.2f}",
            ">Spread": "" if score.deviation is None else f"± {score.deviation:.2f}",
            "Scale": _scale(score),
            ">Trials": f"{score.trials:,}",
        }
        for score in agent.scores
    ]
    return table(_whose(results, agent), rows)


def _scale(score: ScoreRow) -> str:
    if score.mean is None:
        return ", ".join(f"{label} {n:,}" for label, n in score.labels.items())
    return f"{score.low:g} to {score.high:g}"


def _labels(results: Results, agent: AgentRow) -> Table:
    rows = [
        {
            "Label": group.label,
            "Severity": group.severity,
            ">Turns": f"{group.turns:,} of {group.labelled_turns:,}",
            "For example": group.reason,
        }
        for group in results.failure_labels
        if group.agent == agent.name
    ]
    return table(_whose(results, agent), rows)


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
