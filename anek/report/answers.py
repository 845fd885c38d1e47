"""The sentence that leads each section of a report: the answer, before any figure."""

from collections import Counter
from collections.abc import Callable

from anek.analysis.blame import MORE_TRIES
from anek.analysis.figures import AgentRow
from anek.analysis.results import Results
from anek.analysis.statistics.proportions import TOLERANCE
from anek.analysis.trials import grouped
from anek.analysis.wording import listed
from anek.errors import counted
from anek.records import BASELINE
from anek.report.text import dollars, duration

_HITS = {
    "everyone": "no matter who asks",
    "plain": "even in plain words",
    "personas": "only for some personas",
    "flaky": "on some tries and not on others",
    "unclear": "on too few tries to pin on a persona",
}


STANDINGS = {
    "worse": "worse than before",
    "new": "new or edited, and failing",
    "undecided": "undecided",
    "noise": "fine when tried again",
    "fixed": "fixed",
    "known": "known to fail",
}
"""How a scenario stands beside the reference, in the order that reports list them."""


def answers(results: Results) -> dict[str, str]:
    """By section. It is empty if the section does not apply, and may have a line for each agent."""
    return {
        "reference": _reference(results),
        "causes": _causes(results),
        "hunt": _hunt(results),
        "failures": _failures(results),
        "personas": _for_each_agent(results, _personas),
        "scenarios": _for_each_agent(results, _scenarios),
        "scores": _for_each_agent(results, _scores),
        "labels": _for_each_agent(results, _labels),
        "speed": f"{_for_each_agent(results, _speed)}\n{_cost(results)}".strip(),
    }


def _for_each_agent(results: Results, answer: Callable[[Results, AgentRow], str]) -> str:
    said = {agent.name: answer(results, agent) for agent in results.agents}
    if len(set(said.values())) == 1:
        return next(iter(said.values()))
    return "\n".join(f"On {agent}: {text}" for agent, text in said.items() if text)


def _reference(results: Results) -> str:
    if not results.reference:
        return ""
    by_kind = grouped(results.reference, lambda standing: str(standing.kind))
    counts = {kind: len({own.scenario_id for own in each}) for kind, each in by_kind.items()}
    said = [
        f"{counted(counts[kind], 'scenario')} {'is' if counts[kind] == 1 else 'are'} {words}"
        for kind, words in STANDINGS.items()
        if kind in counts
    ]
    return f"{listed(said, most=len(STANDINGS))}."


def _causes(results: Results) -> str:
    if not (explanation := results.explanation):
        return ""
    # A hunt's other failures are no findings, so nothing is lost by leaving them.
    left = 0 if results.hunt else explanation.left_out
    more = f" {left:,} more {'was' if left == 1 else 'were'} not looked at." if left else ""
    return explanation.summary + more


def _hunt(results: Results) -> str:
    if not (hunt := results.hunt):
        return ""
    if not (count := len(hunt.findings)):
        return f"No wording was shown to break a scenario, of {hunt.wordings:,} tried."
    verbs = "passes as written and fails" if count == 1 else "pass as written and fail"
    return f"{counted(count, 'scenario')} {verbs} in other words."


def _failures(results: Results) -> str:
    failures = [cause for cause in results.causes if cause.status == "failed"]
    failed = sum(len(cause.trials) for cause in failures)
    errors = sum(len(cause.trials) for cause in results.causes) - failed
    said = []
    if failed:
        # Beside a count of proven causes, a second count would seem to contradict it.
        is_grouped = len(failures) < failed and not results.explanation
        alike = f", in {counted(len(failures), 'way')}" if is_grouped else ""
        drafts = results.drafts.failed if results.drafts else 0
        among = f", counting {counted(drafts, 'draft trial')}" if drafts else ""
        said.append(f"{counted(failed, 'trial')} failed{alike}{among}.")
        ids = (id for cause in failures for id in cause.trials)
        if harmless := len(set(results.allowed_failures).intersection(ids)) - drafts:
            said.append(f"{harmless:,} {'does' if harmless == 1 else 'do'} not fail the run.")
    if errors:
        unmeasured = f"{counted(errors, 'trial')} could not be measured"
        said.append(f"{unmeasured}, which says nothing about the agent.")
    return " ".join(said)


def _personas(results: Results, agent: AgentRow) -> str:
    rows = [row for row in results.persona_rows if row.agent == agent.name]
    if agent.rate.measured_rate is None:
        return "No persona was fully checked."
    if not agent.rate.passed and not agent.rate.skipped:
        return "No trial passed, whoever asked."
    gaps = [row.gap for row in rows if row.gap and row.gap.difference is not None]
    if not gaps:
        return f"No persona was measured beside {BASELINE}, the plain wording, so none is compared."
    worse = [gap.name for gap in gaps if gap.finding == "worse"]
    below = [g.name for g in gaps if g.finding != "worse" and (g.difference or 0) < -TOLERANCE]
    said = [f"It does clearly worse for {listed(worse)} than on plain wording."] if worse else []
    blames = [row.blame for row in results.scenarios if row.agent == agent.name and row.blame]
    pinned = {name for blame in blames if blame.kind == "personas" for name in blame.personas}
    if hit := [name for name in below if name in pinned]:
        unsure = "but too few to show a gap over the whole suite"
        said.append(f"Some scenarios fail for {listed(hit)} in particular, {unsure}.")
    if below := [name for name in below if name not in pinned]:
        said.append(f"{listed(below)} passed less often than plain wording, which may be chance.")
    said = said or ["No persona fared worse than plain wording on the same scenarios."]
    if errors := agent.rate.errored:
        said.append(f"That leaves out {counted(errors, 'trial')} that could not be measured.")
    return " ".join(said)


def _scenarios(results: Results, agent: AgentRow) -> str:
    rows = [row for row in results.scenarios if row.agent == agent.name]
    kinds = Counter(row.blame.kind for row in rows if row.blame)
    if not kinds:
        open_ones = sum(row.status != "passed" for row in rows)
        unchecked = f"No scenario failed, but {open_ones:,} could not be fully checked."
        return unchecked if open_ones else "Every scenario passed."
    failing = f"{kinds.total():,} of {counted(len(rows), 'scenario')} failed"
    if results.drafts and results.summary.total:
        failing = f"Counting drafts, {failing}"
    if len(results.personas) == 1:
        flaky = f", {kinds['flaky']:,} of them {_HITS['flaky']}" if kinds["flaky"] else ""
        return f"{failing}{flaky}."
    is_open = any(MORE_TRIES in row.blame.message for row in rows if row.blame)
    advice = f" {MORE_TRIES}" if is_open else ""
    if len(kinds) == 1:
        return f"{failing}, {_HITS[next(iter(kinds))]}.{advice}"
    each = [f"{count:,} {_HITS[kind]}" for kind, count in kinds.most_common()]
    return f"{failing}: {listed(each, most=len(_HITS))}.{advice}"


def _scores(_: Results, agent: AgentRow) -> str:
    scaled = [score for score in agent.scores if score.share is not None]
    if not scaled:
        counts = [f"{n:,} {label}" for score in agent.scores for label, n in score.labels.items()]
        return f"The judge called its replies {listed(counts)}." if counts else ""
    low = min(scaled, key=lambda score: score.share or 0)
    which = "Its weakest score is" if len(scaled) > 1 else "Its score is"
    return f"{which} {low.name}: {low.mean:.2f} on a scale from {low.low:g} to {low.high:g}."


def _labels(results: Results, agent: AgentRow) -> str:
    if not (
        worst := next((own for own in results.failure_labels if own.agent == agent.name), None)
    ):
        return ""
    label, turns = worst.label.replace("_", " "), counted(worst.turns, "turn")
    return f"The worst that the judge found is {label}, in {turns}."


def _speed(_: Results, agent: AgentRow) -> str:
    if not agent.latency:
        return "No reply came."
    usual, slow = (duration(ms / 1000) for ms in (agent.latency.p50_ms, agent.latency.p95_ms))
    return f"A typical reply took {usual}, and 95% came within {slow}."


def _cost(results: Results) -> str:
    if not results.spend:
        return "anek called no model."
    if results.cost_usd is None:
        return "The price of anek's model calls is unknown."
    return f"anek's model calls cost {dollars(results.cost_usd)}."
