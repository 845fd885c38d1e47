"""A run's settings on their way into run.json, and out of it again."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from anek import __version__
from anek.config.loading import MODEL_FLAGS, load_settings
from anek.config.settings import Settings
from anek.inputs.headers import merge_headers
from anek.records import Header, Plan, Shard
from anek.store import new_run_id, now

_REPEATED_FLAGS = (
    "config",
    "personas_dir",
    "rubrics_dir",
    "message_field",
    "response_path",
    "timeout",
    "model",
    "voice_model",
    "judge_model",
    "skip_judged",
    "metrics",
    "repeat",
)
# These belong to one sitting, or name what the later command is itself about to choose.
_NOT_CARRIED_OVER = ("fresh", "fail_fast", "max_cost", "save", "results_dir")


def new_header(
    settings: Settings,
    plan: Plan,
    *,
    models: dict[str, str],
    run_id: str | None = None,
    derived_from: Sequence[str] = (),
    shard: Shard | None = None,
) -> Header:
    flags = json.loads(json.dumps(settings.flags, default=str))
    header = Header(
        anek_version=__version__,
        id=run_id or new_run_id(),
        started_at=now(),
        flags=flags,
        rerun_flags=_rerun_flags(flags, settings.headers),
        models=models,
        gates=settings.gates,
        shard=shard,
        derived_from=list(derived_from),
        plan=plan,
    )
    clean = settings.secrets.scrub(header)
    if clean.plan is not plan:
        _keep_names(clean.plan, plan)
    return clean


def reopen(header: Header, flags: Mapping[str, Any], *, without: Sequence[str] = ()) -> Settings:
    """The settings of a saved run, under the flags that are given now."""
    dropped = {*_NOT_CARRIED_OVER, *without}
    given = {name: value for name, value in flags.items() if value is not None}
    if "model" in given:
        dropped |= {"voice_model", "judge_model"}
    if given.keys() & MODEL_FLAGS:
        dropped.add("offline")
    saved = {name: value for name, value in header.flags.items() if name not in dropped}
    if "headers" in saved and "headers" in given:
        given["headers"] = merge_headers(saved["headers"], given["headers"])
    return load_settings(**(saved | given))


def _keep_names(clean: Plan, plan: Plan) -> None:
    """Trials find their agent and persona by name, though `X-Auth-Team: support` hides the word."""
    clean.trials = plan.trials
    clean.personas = dict(zip(plan.personas, clean.personas.values(), strict=True))
    for shown, agent in zip(clean.agents, plan.agents, strict=True):
        shown.name = agent.name


def _rerun_flags(flags: Mapping[str, Any], headers: Mapping[str, str]) -> list[str]:
    words = []
    for name in _REPEATED_FLAGS:
        flag, value = f"--{name.replace('_', '-')}", flags.get(name)
        if value is True:
            words.append(flag)
        elif value:
            words += [flag, ",".join(value) if isinstance(value, list) else str(value)]
    if "offline" in flags:
        words.append("--offline" if flags["offline"] else "--online")
    for name in flags.get("headers", ()):
        words += ["--header", f"{name}: {headers[name]}"]
    return words
