"""Streams a run's trials as they finish, by reading what its process appends to the run."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from anek.commands.outputs import RUN_REPORTS
from anek.errors import ExitCode, Refused
from anek.records import Grading, Run
from anek.report.page.data import row
from anek.secrets import Secrets
from anek.store import load_header, read_records
from anek.ui.jobs import ChildJob
from anek.ui.refusals import in_ui_words
from anek.ui.saved_runs import SavedRuns

_PAUSE_SECONDS = 0.2
_RECORDS_AT_ONCE = 2000


class _Tail:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.run = Run(load_header(folder))
        for scenario in self.run.header.plan.scenarios:
            scenario.steps = []  # Half of a plan's memory, and no row shows them.
        self.planned = {t.id: t for t in self.run.header.plan.trials if t.purpose == "plan"}
        self._offset = 0
        self.extra = 0
        """Finished trials beyond the plan: follow-up tries, and a hunt's wordings."""

    def new_rows(self) -> list[dict[str, Any]] | None:
        """None when nothing has been added."""
        rows, start = [], self._offset
        for record, place in islice(read_records(self.folder, start), _RECORDS_AT_ONCE):
            self._offset = place.end
            self.run.add(record, place)
            if isinstance(record, Grading) and (trial := self.planned.get(record.trial)):
                rows.append(row(self.run.result(trial)))
            elif isinstance(record, Grading):
                self.extra += 1
        return rows if self._offset > start else None


async def follow(
    runs: SavedRuns,
    run_id: str,
    job: ChildJob | None,
    secrets: Secrets,
    closing: Callable[[], bool],
) -> AsyncIterator[bytes]:
    """`job` is None for a run that was started elsewhere."""
    tail, problem = None, None
    try:
        while not closing():
            folder = runs.find(run_id)
            # Asked before reading, so that the last records are never missed.
            going = job.exit_code is None if job else runs.is_locked(run_id)
            if folder and not tail:
                tail = await asyncio.to_thread(runs.read, partial(_Tail, folder))
                plan = tail.run.header.plan
                agents = [agent.name for agent in plan.agents]
                yield _event("plan", total=len(tail.planned), agents=agents, cancellable=bool(job))
            while tail and (rows := await asyncio.to_thread(tail.new_rows)) is not None:
                if rows or tail.extra:
                    yield _event("trials", rows=rows, extra=tail.extra)
            if not going:
                break
            await asyncio.sleep(_PAUSE_SECONDS)
        else:
            return
    except Refused as refusal:
        problem = str(refusal)
    code = job.exit_code if job else None
    if job and code is not None and (code == ExitCode.REFUSED or not _reported(folder, job)):
        problem = job.error_output() or f"anek {job.command} ended with code {code}."
    problem = problem and in_ui_words(secrets.scrub(problem), job.controls if job else None)
    yield _event("end", exit_code=code, saved=bool(tail), problem=problem)


def _reported(folder: Path | None, job: ChildJob) -> bool:
    """A resumed run may still have the report of its earlier sitting."""
    report = folder / RUN_REPORTS["html"] if folder else None
    if not report or not report.exists():
        return False
    return not job.resumes or report.stat().st_mtime_ns >= job.started_ns


def _event(name: str, **data: Any) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), to_json(data))
