"""Starts a run from its settings, and gets a saved run's settings back."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from anek import __version__
from anek.config.loading import MODEL_FLAGS, load_settings
from anek.config.settings import Settings
from anek.errors import Problem, Refused
from anek.flags import FLAGS, rerun_words
from anek.inputs.headers import merge_headers
from anek.records import Header, Plan, Shard
from anek.store import RunWriter, find_run, new_run_id, now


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
    return Header(
        anek_version=__version__,
        id=run_id or new_run_id(),
        started_at=now(),
        flags=flags,
        rerun_flags=rerun_words(flags),
        models=models,
        metrics=sorted(settings.metrics),
        gates=settings.gates,
        shard=shard,
        derived_from=list(derived_from),
        plan=plan,
    )


def new_run(settings: Settings, header: Header) -> RunWriter:
    return RunWriter.create(
        settings.results_dir if settings.save else None, header, settings.secrets
    )


def locate_run(reference: str | None, flags: Mapping[str, Any]) -> Path:
    settings = load_settings(flags.get("config"), results_dir=flags.get("results_dir"))
    return find_run(settings.results_dir, reference)


def without_lines(header: Header) -> list[str] | None:
    """The run's paths as whole files, if any named a line: an edit may have moved it."""
    paths = header.flags.get("paths", [])
    whole = [re.sub(r"(:\d+)+$", "", path) for path in paths]
    return whole if whole != paths else None


def reopen(header: Header, flags: Mapping[str, Any], *, without: Sequence[str] = ()) -> Settings:
    """The settings of a saved run, under the flags that are given now."""
    dropped = {
        *without,
        *(flag.name for flag in FLAGS.values() if flag.lasts in ("sitting", "resumed")),
    }
    given = {name: value for name, value in flags.items() if value is not None}
    if "model" in given:
        dropped |= {"voice_model", "judge_model"}
    if given.keys() & MODEL_FLAGS:
        dropped.add("offline")
    saved = {name: value for name, value in header.flags.items() if name not in dropped}
    if "headers" in saved and "headers" in given:
        given["headers"] = merge_headers(saved["headers"], given["headers"])
    return load_settings(**(saved | given))


def refuse_gates_on_a_hunt(header: Header, flags: Mapping[str, Any]) -> None:
    gates = [flag for flag in FLAGS.values() if flag.group in ("gates", "regression")]
    if given := [flag.spelling for flag in gates if flags.get(flag.name) is not None]:
        refuse_a_hunt(header, given[0])


def refuse_a_hunt(header: Header, use: str) -> None:
    if header.hunt:
        message = f"run {header.id} is a hunt, whose pass rates would mislead {use}"
        raise Refused(Problem(message, "Name a run of `anek run`."))
