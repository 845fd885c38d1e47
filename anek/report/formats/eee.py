"""The Every Eval Ever summary: one agent's aggregate scores, in that project's shared schema."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from anek.analysis.figures import AgentRow, Rate, ScoreRow
from anek.analysis.results import Results

SCHEMA_VERSION = "0.3.0"

Json = dict[str, Any]


def render_eee(results: Results, agent: AgentRow) -> str:
    # The run's own time, so that writing the summary again gives the same record.
    timestamp = str(datetime.fromisoformat(results.started_at).timestamp())
    model_id = _model_id(agent)
    record = {
        "schema_version": SCHEMA_VERSION,
        "evaluation_id": f"anek/{model_id}/{timestamp}",
        "evaluation_timestamp": results.started_at,
        "retrieved_timestamp": timestamp,
        "source_metadata": {
            "source_name": "anek",
            "source_type": "evaluation_run",
            "source_organization_name": "unknown",
            "evaluator_relationship": "other",
            "additional_details": {"run_id": results.id, "run_status": results.status},
        },
        "eval_library": {
            "name": "anek",
            "version": results.anek_version,
            "additional_details": {f"{role}_model": name for role, name in results.models.items()},
        },
        "model_info": {
            "name": agent.name,
            "id": model_id,
            "additional_details": {
                "deployment_type": "unknown",
                "model_availability": "unknown",
                "agent_type": agent.type,
            },
        },
        "evaluation_results": list(_evaluations(results, agent)),
    }
    return json.dumps(record, indent=2) + "\n"


def _model_id(agent: AgentRow) -> str:
    """The schema's ids are developer/model. Only a hosted agent shows which model it is."""
    if agent.type == "model" and re.fullmatch(r"[\w.-]+/[\w./:-]+", agent.target):
        return agent.target
    return "unknown/" + re.sub(r"[^\w.]+", "-", agent.name).strip("-")


def _evaluations(results: Results, agent: AgentRow) -> Iterator[Json]:
    features = sorted({row.feature for row in results.scenarios})
    source = {"dataset_name": ", ".join(features), "source_type": "other"}
    # A hunt chooses its wordings to fail, so its rate must not pass for a suite's.
    rates = {"hunt_pass_rate" if results.hunt else "pass_rate": agent.rate} | {
        f"pass_rate/{row.persona}": row.rate
        for row in results.persona_rows
        if row.agent == agent.name
    }
    measured = {name: _pass_rate(rate) for name, rate in rates.items() if rate.counted} | {
        f"score/{score.name}": _score(score) for score in agent.scores if score.mean is not None
    }
    for name, (metric, details) in measured.items():
        yield {
            "evaluation_result_id": name,
            "evaluation_name": f"anek/{name}",
            "source_data": source,
            "metric_config": {"lower_is_better": False, "score_type": "continuous", **metric},
            "score_details": details,
        }


def _pass_rate(rate: Rate) -> tuple[Json, Json]:
    metric = {
        "evaluation_description": "The share of trials that passed. Errors count against it.",
        "metric_id": "anek.pass_rate",
        "metric_name": "Pass rate",
        "metric_kind": "pass_rate",
        "metric_unit": "proportion",
        "min_score": 0,
        "max_score": 1,
    }
    uncertainty: Json = {"num_samples": rate.counted}
    if rate.interval:
        uncertainty["confidence_interval"] = {
            "lower": rate.interval.low,
            "upper": rate.interval.high,
            "confidence_level": 0.95,
            "method": "Wilson, widened for clustering by scenario",
        }
    counts = {key: str(getattr(rate, key)) for key in ("passed", "failed", "errored", "skipped")}
    return metric, {"score": rate.pass_rate, "details": counts, "uncertainty": uncertainty}


def _score(score: ScoreRow) -> tuple[Json, Json]:
    metric = {
        "metric_id": f"anek.{score.name}",
        "metric_name": score.name,
        "metric_unit": "points",
        "min_score": score.low,
        "max_score": score.high,
    }
    uncertainty: Json = {"num_samples": score.trials}
    if score.deviation is not None:
        uncertainty["standard_deviation"] = score.deviation
    return metric, {"score": score.mean, "uncertainty": uncertainty}
