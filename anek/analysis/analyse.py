"""From a Run to its Results."""

from collections import Counter
from collections.abc import Sequence
from math import fsum

from anek.analysis.allowances import allowing_gates
from anek.analysis.causes import causes, label_groups, worst_label_first
from anek.analysis.comparing.compare import compare_entrants, entrants_of
from anek.analysis.comparing.gates import without_rival
from anek.analysis.comparing.pairing import Entrant
from anek.analysis.drafts import accepted, draft_and_pool_notes, drafts_headline
from anek.analysis.explanation import saved_causes
from anek.analysis.figures import Gate, Standing, Summary
from anek.analysis.forecast import forecasts
from anek.analysis.gaps import persona_rows
from anek.analysis.gates import failure_label_gate, in_shard, persona_gap_gate, threshold_gates
from anek.analysis.headline import EXIT_CODES, headline, notes, run_status
from anek.analysis.hunting.verdict import hunt_verdict
from anek.analysis.on_demand import OnDemand
from anek.analysis.rates import tally
from anek.analysis.results import LabelGroup, PersonaRow, Results
from anek.analysis.scenarios import scenario_rows
from anek.analysis.score_table import ScoreTable
from anek.analysis.trials import personas_of, read_facts
from anek.records import Gates, Header, Run, total_usage
from anek.secrets import REDACTED


def analyse(run: Run) -> Results:
    header, ending = run.header, run.endings[-1] if run.endings else None
    trials = read_facts(run)
    planned = {trial.id: trial for trial in header.plan.trials}
    whole = OnDemand(
        [each.id for trial in trials for each in (trial, *trial.follow_ups)],
        lambda id: run.result(planned[id]),
    )
    personas, scores = personas_of(run), ScoreTable(trials)
    deciding, drafts = accepted(trials), [trial for trial in trials if trial.scenario.draft]
    # With drafts alone, the figures describe those, and no gate applies.
    entrants = entrants_of(run, deciding or drafts)

    rows: list[PersonaRow] = []
    labels: list[LabelGroup] = []
    gates: list[Gate] = []
    allowed: list[str] = []
    standings: list[Standing] = []
    for entrant in entrants:
        own_rows = persona_rows(entrant.trials, list(personas), scores)
        own_labels = sorted(label_groups(entrant.trials, whole.read), key=worst_label_first)
        rate_gates, own_allowed, own_standings = allowing_gates(entrant.trials, header, ending)
        standings += own_standings
        rows += own_rows
        labels += own_labels
        gates += rate_gates + _quality_gates(header.gates, entrant, own_rows, own_labels)
        allowed += own_allowed

    comparison = compare_entrants(entrants, header.gates) if len(entrants) > 1 else None
    if entrants:
        gates += comparison.gates if comparison else without_rival(entrants[0].label, header.gates)
    if header.shard:
        gates = [in_shard(gate) for gate in gates]
    if not deciding:
        gates, allowed, standings = [], [], []

    duels = comparison.head_to_heads[: len(entrants) - 1] if comparison else []
    regressed = {change.second_trial for duel in duels for change in duel.newly_failing}
    summary = Summary(total=len(deciding), **tally(deciding)._asdict())
    apart = Summary(total=len(drafts), **tally(drafts)._asdict()) if drafts else None
    status = run_status(run, deciding, gates, summary.failed - len(allowed))
    verdict = headline(status, summary, gates, len(allowed))
    allowed += [trial.id for trial in drafts if trial.status in ("failed", "error")]
    hunt = hunt_verdict(run, trials) if header.hunt else None
    if hunt:
        status, verdict, allowed, gates = hunt.status, hunt.headline, hunt.allowed, []
    traced = {
        id for id, own in run.findings.items() if own.conclusion == "cause" and not own.unfair
    }
    lags = [own.loop_lag_ms for own in run.endings if own.loop_lag_ms is not None]
    results = Results(
        anek_version=header.anek_version,
        id=header.id,
        started_at=header.started_at,
        passed=status == "passed",
        exit_code=EXIT_CODES[status],
        status=status,
        headline=drafts_headline(apart) if apart and not deciding else verdict,
        notes=hunt.notes if hunt else notes(run, trials) + draft_and_pool_notes(apart, header.plan),
        summary=summary,
        drafts=apart,
        unmatched=header.plan.unmatched,
        forecast=forecasts(run, trials),
        gates=gates,
        ending=ending.reason if ending else "unfinished",
        fault=ending.fault if ending else None,
        seconds=fsum(own.seconds for own in run.endings),
        loop_lag_ms=max(lags, default=None),
        models=header.models,
        voices=dict(Counter([voice for trial in trials for voice in trial.voices])),
        spend=run.spend,
        cost_usd=total_usage(run.spend).cost_usd,
        rerun_flags=header.rerun_flags,
        rerun_agents=_rerun_agents(header),
        shard=header.shard,
        derived_from=header.derived_from,
        repeats=max([trial.repetition for trial in trials], default=1),
        personas=personas,
        agents=[entrant.row for entrant in entrants],
        persona_rows=rows,
        scenarios=scenario_rows(trials, scores, traced),
        causes=causes(trials, set(allowed), regressed, whole.read),
        explanation=saved_causes(run),
        failure_labels=sorted(labels, key=worst_label_first),
        allowed_failures=allowed,
        reference=standings if header.reference else None,
        hunt=hunt.summary if hunt else None,
        comparison=comparison,
        rerun_alone=[trial.id for trial in trials if trial.rerun_alone],
        trials=[],
    )
    if hunt:  # It seeks failures out, so its rates say nothing of a persona or of real users.
        results.persona_rows, results.forecast = [], []
        for row in results.scenarios:
            row.blame = None
    results.trials = whole  # Validating them would read them all.
    return results


def _rerun_agents(header: Header) -> dict[str, str | None]:
    names, typed = [agent.name for agent in header.plan.agents], header.flags.get("agent") or ()
    if not typed:
        return {name: None for name in names if "://" in name and len(names) == 1}
    pairs = zip(names, typed, strict=True) if len(typed) == len(names) else ()
    return {name: url for name, url in pairs if REDACTED in str(url)}


def _quality_gates(
    asked: Gates, entrant: Entrant, rows: Sequence[PersonaRow], labels: Sequence[LabelGroup]
) -> list[Gate]:
    gates = []
    if asked.max_persona_gap is not None:
        gates.append(persona_gap_gate(asked.max_persona_gap, rows, entrant.trials))
    for metric, limit in asked.thresholds.items():
        gates += threshold_gates(metric, limit, entrant.trials, entrant.scores)
    return gates + [failure_label_gate(name, labels, entrant.trials) for name in asked.fail_on]
