"""`anek.run` and `anek.run_async`."""

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, get_args
from warnings import warn

from anek.analysis.analyse import analyse
from anek.analysis.results import Results
from anek.commands.explain import NOT_EXPLAINED, inquiry_after
from anek.commands.outputs import check_outputs, write_reports
from anek.commands.prepare import prepare
from anek.config.loading import load_settings
from anek.engine.project import Project
from anek.errors import Problem, Refused, Unmeasured, did_you_mean
from anek.records import TrialResult

PathLike = str | os.PathLike[str]
Format = Literal["json", "html", "junit", "markdown", "csv", "sqlite", "eee"]


async def run_async(
    *paths: PathLike,
    agent: object = None,
    outputs: Mapping[Format, PathLike] | None = None,
    on_result: Callable[[TrialResult], object] | None = None,
    **options: Any,
) -> Results:
    """`anek.run`, on the running event loop."""
    files: dict[str, Path] = {kind: Path(path) for kind, path in (outputs or {}).items()}
    if unknown := next((kind for kind in files if kind not in get_args(Format)), None):
        raise Refused(
            Problem(f'"{unknown}" is not a report format', did_you_mean(unknown, get_args(Format)))
        )
    check_outputs(files)
    given = [] if agent is None else agent if isinstance(agent, list | tuple) else [agent]
    flags: dict[str, Any] = {
        "paths": [os.fspath(path) for path in paths] or None,
        "agent": [each for each in given if isinstance(each, str)] or None,
        **options,
    }
    objects: Sequence[object] = [each for each in given if not isinstance(each, str)]
    settings = load_settings(**flags)
    try:
        job = prepare(Project(settings), objects)
        scheduler = job.schedule(job.new_run())
        await scheduler.execute(on_result and (lambda t, _: on_result(scheduler.run.result(t))))
    except Refused as refusal:
        raise settings.secrets.scrub_refusal(refusal) from None
    try:
        if inquiry := inquiry_after(scheduler, objects):
            await inquiry.scheduler.execute()
            inquiry.save()
            inquiry.require_measured()
    except (Refused, Unmeasured) as trouble:
        warn(settings.secrets.scrub(f"{NOT_EXPLAINED}: {trouble}"), stacklevel=2)
    results = analyse(scheduler.run)
    write_reports(results, scheduler.folder, files)
    return results


def run(
    *paths: PathLike,
    agent: object = None,
    outputs: Mapping[Format, PathLike] | None = None,
    on_result: Callable[[TrialResult], object] | None = None,
    **options: Any,
) -> Results:
    """Runs feature files (by default, features/) and returns what results.json holds.

    `agent` is a URL, a name from the config, a function or a class, or a list of these to compare.
    Each option is a flag of `anek run`, as in `repeat=3` or `save=False`.
    `outputs` maps a format to a file, as in {"junit": "junit.xml"}. Wrong input raises `Refused`.
    A failing agent raises nothing: look at `passed`.
    """
    work = run_async(*paths, agent=agent, outputs=outputs, on_result=on_result, **options)
    if not _in_a_loop():
        return asyncio.run(work)
    # A notebook has a loop running already, and a thread can have only one.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


def _in_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
