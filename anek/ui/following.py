"""Streams a run's trials as they finish, by reading what its process appends to the run."""

import asyncio
from collections.abc import AsyncIterator, Callable
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from anek.commands.outputs import RUN_REPORTS
from anek.errors import ExitCode, Refused
from anek.records import Grading, Run
from anek.report.page.data import row
from anek.secrets import Secrets
from anek.store import is_running, load_header, read_records
from anek.ui.jobs import ChildJob

_PAUSE_SECONDS = 0.2
_RECORDS_AT_ONCE = 2000


class _Tail:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.run = Run(load_header(folder))
        self._trials = {trial.id: trial for trial in self.run.header.plan.trials}
        self._offset = 0

    def new_rows(self) -> list[dict[str, Any]]:
        rows = []
        for record, place in islice(read_records(self.folder, self._offset), _RECORDS_AT_ONCE):
            self._offset = place.end
            self.run.add(record, place)
            if isinstance(record, Grading) and (trial := self._trials.get(record.trial)):
                rows.append(row(self.run.result(trial)))
        return rows


async def follow(
    find: Callable[[], Path | None],
    job: ChildJob | None,
    secrets: Secrets,
    closing: Callable[[], bool],
) -> AsyncIterator[bytes]:
    """`job` is None for a run that was started elsewhere."""
    tail, problem = None, None
    try:
        while not closing():
            folder = find()
            # Asked before reading, so that the last records are never missed.
            going = job.exit_code is None if job else bool(folder and is_running(folder))
            if folder and not tail:
                tail = await asyncio.to_thread(_Tail, folder)
                plan = tail.run.header.plan
                agents = [agent.name for agent in plan.agents]
                yield _event("plan", total=len(plan.trials), agents=agents)
            while folder and tail and (rows := await asyncio.to_thread(tail.new_rows)):
                yield _event("trials", rows=rows)
            if not going:
                break
            await asyncio.sleep(_PAUSE_SECONDS)
        else:
            return
    except Refused as refusal:
        problem = str(refusal)
    code = job.exit_code if job else None
    reported = folder and (folder / RUN_REPORTS["html"]).exists()
    if job and code is not None and (code == ExitCode.REFUSED or not reported):
        problem = job.error_output() or f"anek {job.command} ended with code {code}."
    yield _event("end", exit_code=code, saved=bool(tail), problem=secrets.scrub(problem))


def _event(name: str, **data: Any) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), to_json(data))
