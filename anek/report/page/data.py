"""A run as the page reads it: an overview first, and whole trials in batches when it needs them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic_core import to_json

from anek.analysis.results import Results
from anek.analysis.wording import title
from anek.records import DRAFT_TAG, TrialResult
from anek.report.answers import STANDINGS, answers
from anek.report.overview import PERSONA_METHOD, paired_rates
from anek.report.rerun import rerun_command
from anek.report.story import allowance, reason
from anek.report.text import TACTICS, VOICES, one_line
from anek.report.wordings import UNFAIR, cause

BATCH_SIZE = 200

_NOT_IN_RATE = {"interval", "measured_interval", "pass_rate", "pass_k"}
_CELL: Any = {"scores": True, "trials": True, "rate": _NOT_IN_RATE}
_NOT_IN_SCENARIO: Any = {"cells": {"__all__": _CELL}}
_NOT_IN_RESULTS: Any = {
    "trials": True,
    "scenarios": True,
    "failure_labels": {"__all__": {"trials"}},
}
# A raw reply can be a whole stream of events. It stays in results.json.
_NOT_IN_TRIAL: Any = {"turns": {"__all__": {"raw"}}, "under_load": {"__all__": {"raw"}}}


def row(trial: TrialResult) -> dict[str, Any]:
    """What the list of trials shows and filters by."""
    return {
        "id": trial.id,
        "title": title(trial),
        "feature": trial.feature,
        "scenario_id": trial.scenario_id,
        "tags": trial.tags,
        "persona": trial.persona,
        "agent": trial.agent,
        "repetition": trial.repetition,
        "of": trial.of,
        "draft": DRAFT_TAG in trial.tags,
        "status": trial.status,
        "reason": one_line(reason(trial)),
        "slowest_ms": max((round(turn.latency_ms, 1) for turn in trial.turns), default=None),
        "labels": sorted({failure.label for failure in trial.failures}),
    }


def overview(results: Results, rows: Iterable[bytes] | None = None) -> Iterator[bytes]:
    """In pieces of JSON, because Python objects for a large run would take ten times the memory.

    A caller that has read every trial already gives their `rows`, as JSON.
    """
    words = {
        "voices": VOICES,
        "answers": answers(results),
        "persona_method": PERSONA_METHOD,
        "paired_rates": {agent.name: paired_rates(results, agent) for agent in results.agents},
        "tactics": TACTICS,
        "unfair": UNFAIR,
        "standings": STANDINGS,
    }
    yield to_json({"batch_size": BATCH_SIZE, **words})[:-1] + b',"results":'
    yield to_json(results, exclude=_NOT_IN_RESULTS, inf_nan_mode="null")[:-1] + b',"scenarios":['
    yield from _joined(to_json(own, exclude=_NOT_IN_SCENARIO) for own in results.scenarios)
    yield b']},"rows":['
    yield from _joined(rows or (to_json(row(trial)) for trial in results.trials))
    yield b"]}"


def _joined(items: Iterable[bytes]) -> Iterator[bytes]:
    """In pieces of about a megabyte: a server's cost is for each piece."""
    piece = bytearray()
    for place, item in enumerate(items):
        piece += b"," * bool(place) + item
        if len(piece) > 2**20:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)


def trials_in_batch(results: Results, number: int) -> Sequence[TrialResult]:
    return results.trials[number * BATCH_SIZE : (number + 1) * BATCH_SIZE]


def batch(results: Results, trials: Iterable[TrialResult]) -> Iterator[bytes]:
    """Whole trials, each with the command that reruns it."""
    allowed = set(results.allowed_failures)
    yield b"["
    yield from _joined(_whole(results, trial, trial.id in allowed) for trial in trials)
    yield b"]"


def _whole(results: Results, trial: TrialResult, is_allowed: bool) -> bytes:
    fields = to_json(trial, exclude=_NOT_IN_TRIAL, inf_nan_mode="null")
    excuse = allowance(results, trial.id) if is_allowed else None
    rerun, found = rerun_command(results, trial), cause(results, trial.id)
    return fields[:-1] + b"," + to_json({"rerun": rerun, "allowance": excuse, "cause": found})[1:]
