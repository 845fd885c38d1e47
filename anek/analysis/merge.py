"""Joins the shards of one run into the run that one machine would have made."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from anek.errors import Problem, Refused, counted, shorten
from anek.records import Ending, Header, Plan, Reference, Run, Shard, differences

_SAME_RUN = "Run every shard from the same commit with the same flags, and name only those runs."
# An ending that left trials unfinished says what they count as. The strictest comes first.
_EARLY_ENDINGS = ("stopped", "fail_fast")


def merge_shards(runs: Sequence[Run], *, run_id: str, started_at: str) -> Run:
    """Refuses anything but each shard of one plan, once and finished."""
    shards = _in_order(runs)
    first = shards[0].header
    header = first.model_copy(
        update={
            "id": run_id,
            "started_at": started_at,
            "flags": {name: value for name, value in first.flags.items() if name != "shard"},
            "models": {k: v for run in shards for k, v in run.header.models.items()},
            "shard": None,
            "merged": True,
            "reference": _whole_reference(shards),
            "derived_from": [run.header.id for run in shards],
            "plan": _whole_plan([run.header for run in shards]),
        }
    )
    merged = Run(header)
    for shard in shards:
        merged.adopt(shard)
    merged.add(_one_ending(shards))
    return merged


def _in_order(runs: Sequence[Run]) -> list[Run]:
    placed = [(run.header.shard, run) for run in runs if run.header.shard]
    if whole := [run.header.id for run in runs if not run.header.shard]:
        message = f"{whole[0]} is a whole run, so it cannot be merged with shards"
        raise Refused(Problem(message, "Name only the shards."))
    placed.sort(key=lambda pair: pair[0].index)
    for check in (_mixed_plans, _gaps):
        if problems := list(check(placed)):
            raise Refused(*problems)
    return [run for _, run in placed]


def _mixed_plans(placed: Sequence[tuple[Shard, Run]]) -> Iterator[Problem]:
    first_shard, first = placed[0]
    models = dict(first.header.models)
    for shard, run in placed[1:]:
        changed = [
            f"- {each}" for each in islice(differences(first.header.plan, run.header.plan), 10)
        ]
        kinds = {
            "plans": bool(changed) or shard.plan_digest != first_shard.plan_digest,
            "numbers of shards": shard.count != first_shard.count,
            "references": _reference_digest(run) != _reference_digest(first),
            "gates": run.header.gates != first.header.gates,
            "models": any(models.setdefault(k, v) != v for k, v in run.header.models.items()),
        }
        if differing := [what for what, differs in kinds.items() if differs]:
            message = f"{first.header.id} and {run.header.id} have different {differing[0]}"
            yield Problem(message, "\n".join([*changed, _SAME_RUN]))


def _gaps(placed: Sequence[tuple[Shard, Run]]) -> Iterator[Problem]:
    count, total = placed[0][0].count, placed[0][0].total_trials
    copies = Counter(shard.index for shard, _ in placed)
    for index in (index for index, number in copies.items() if number > 1):
        names = ", ".join(run.header.id for shard, run in placed if shard.index == index)
        yield Problem(f"shard {index}/{count} is there twice: {names}", "Keep one of them.")
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in copies]:
        noun, verb = ("shard", "is") if len(missing) == 1 else ("shards", "are")
        message = f"{noun} {shorten(', '.join(missing), 200)} {verb} missing"
        yield Problem(message, "Name every shard, or a folder that holds them: anek report DIR")
    trial_ids = [trial.id for _, run in placed for trial in run.header.plan.trials if not trial.of]
    if len(copies) == len(placed) == count and not len(set(trial_ids)) == len(trial_ids) == total:
        yield Problem(f"these shards do not add up to the plan's {total:,} trials", _SAME_RUN)
    for shard, run in placed:
        if (left := _unfinished(run)) and not _ended_early(run):
            message = f"shard {shard.index}/{count} has {counted(left, 'unfinished trial')}"
        elif run.header.reference and (not run.endings or run.endings[-1].reason == "interrupted"):
            message = f"shard {shard.index}/{count} ended before it had followed up its failures"
        else:
            continue
        yield Problem(message, f"Finish it: anek run --resume {run.header.id}")


def _unfinished(run: Run) -> int:
    return sum(trial.id not in run.gradings for trial in run.header.plan.trials)


def _ended_early(run: Run) -> bool:
    return bool(run.endings) and run.endings[-1].reason in _EARLY_ENDINGS


def _whole_plan(headers: Sequence[Header]) -> Plan:
    plans = [header.plan for header in headers]
    by_id = {scenario.id: scenario for plan in plans for scenario in plan.scenarios}
    scenarios = sorted(by_id.values(), key=lambda s: (s.path, s.line, s.row or 0))
    personas = {name: about for plan in plans for name, about in plan.personas.items()}
    agents = {agent.name: agent for plan in plans for agent in plan.agents}
    trials = [trial for plan in plans for trial in plan.trials]
    return Plan(
        scenarios=scenarios,
        personas=personas,
        persona_digests=plans[0].persona_digests,
        other_digests=plans[0].other_digests,
        agents=[*agents.values()],
        trials=trials,
        pooled=plans[0].pooled,
        unmatched=plans[0].unmatched,
    )


def _reference_digest(run: Run) -> str | None:
    return run.header.reference.digest if run.header.reference else None


def _whole_reference(shards: Sequence[Run]) -> Reference | None:
    parts = [run.header.reference for run in shards if run.header.reference]
    results = {(known.key, known.persona): known for part in parts for known in part.results}
    return Reference(digest=parts[0].digest, results=[*results.values()]) if parts else None


def _one_ending(shards: Sequence[Run]) -> Ending:
    early = [run.endings[-1] for run in shards if _ended_early(run)]
    worst = min(early, key=lambda ending: _EARLY_ENDINGS.index(ending.reason), default=None)
    endings = [ending for run in shards for ending in run.endings]
    lags = [ending.loop_lag_ms for ending in endings if ending.loop_lag_ms is not None]
    return Ending(
        # Shards run side by side, so the run took as long as the slowest.
        seconds=max(sum(ending.seconds for ending in run.endings) for run in shards),
        reason=worst.reason if worst else "finished",
        fault=worst.fault if worst else None,
        spend=[spend for run in shards for spend in run.spend],
        loop_lag_ms=max(lags, default=None),
    )
