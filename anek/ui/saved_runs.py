"""The runs in the results folder, read once for as long as they do not change."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from fastapi import HTTPException
from pydantic import BaseModel, Field
from pydantic_core import from_json

from anek.analysis.analyse import analyse
from anek.analysis.comparing.compare import compare_runs, entrants_of
from anek.analysis.comparing.comparison import Comparison
from anek.analysis.figures import Summary
from anek.analysis.results import Results
from anek.commands.outputs import RUN_REPORTS
from anek.errors import Refused
from anek.records import Gates
from anek.store import HEADER_FILE, RECORDS_FILE, is_running, load_header, load_run
from anek.ui.project import stays_in

_HEAD_BYTES = 128 * 1024


class RunEntry(BaseModel):
    id: str = Field(description="The name of its folder.")
    status: Literal["passed", "failed", "error", "interrupted", "running", "damaged"]
    started_at: str = ""
    headline: str = Field("", description="The verdict, or what is damaged.")
    summary: Summary | None = None
    agents: list[str] = []
    seconds: float = 0
    derived_from: list[str] = []


class SavedRuns:
    def __init__(self, results_dir: Path) -> None:
        self._results_dir = results_dir
        self._reader = ThreadPoolExecutor(1)
        """Every run is read on this one thread: memory that a thread frees serves no other."""
        self._open: dict[object, Results] = {}
        """At most one, let go before another run is read: a large plan takes much memory."""

    def find(self, run_id: str) -> Path | None:
        """None too for a run that holds a link out of its own folder, or a device or a pipe."""
        folder = self._results_dir / run_id
        with suppress(OSError):
            if (
                re.fullmatch(r"[^./\\:\0][^/\\:\0]*", run_id)
                and stays_in(self._results_dir, folder)
                and all(_is_plain(folder, path) for path in folder.iterdir())
                and (folder / HEADER_FILE).is_file()
            ):
                return folder
        return None

    def folder(self, run_id: str) -> Path:
        if folder := self.find(run_id):
            return folder
        raise HTTPException(404, "There is no such run.")

    def results(self, run_id: str) -> Results:
        return self._reader.submit(self._results, self.folder(run_id)).result()

    def comparison(self, first: str, second: str) -> Comparison:
        return self._reader.submit(self._compare, self.folder(first), self.folder(second)).result()

    def _results(self, folder: Path) -> Results:
        if (state := (folder, _stamp(folder))) not in self._open:
            self._open.clear()
            self._open[state] = analyse(load_run(folder))
        return self._open[state]

    def _compare(self, first: Path, second: Path) -> Comparison:
        self._open.clear()
        return compare_runs(entrants_of(load_run(first)), entrants_of(load_run(second)), Gates())

    def entries(self) -> list[RunEntry]:
        """The newest first."""
        folders = filter(None, (self.find(path.name) for path in self._results_dir.glob("*")))
        entries = [_entry(path.absolute(), _stamp(path), is_running(path)) for path in folders]
        return sorted(entries, key=lambda entry: (entry.started_at, entry.id), reverse=True)


def _is_plain(folder: Path, path: Path) -> bool:
    special = path.is_fifo() or path.is_char_device()
    return not special and (not path.is_symlink() or stays_in(folder, path))


def _stamp(folder: Path) -> tuple[int, int]:
    """When the run last changed, and its size."""
    files = [folder / HEADER_FILE, folder / RECORDS_FILE]
    stats = [file.stat() for file in files if file.exists()]
    return max(stat.st_mtime_ns for stat in stats), sum(stat.st_size for stat in stats)


@lru_cache(maxsize=10_000)
def _entry(folder: Path, stamp: tuple[int, int], running: bool) -> RunEntry:
    try:
        if running:
            header = load_header(folder)
            agents = [agent.name for agent in header.plan.agents]
            return RunEntry(
                id=folder.name, status="running", started_at=header.started_at, agents=agents
            )
        with suppress(OSError, ValueError, KeyError, TypeError):
            return _entry_from(folder, _head_of_results(folder, stamp))
        results = analyse(load_run(folder))
        return _entry_from(folder, results.model_dump(include=set(RunEntry.model_fields)))
    except Refused as refusal:
        return RunEntry(id=folder.name, status="damaged", headline=str(refusal))


def _head_of_results(folder: Path, stamp: tuple[int, int]) -> Any:
    """The start of results.json holds all that a list needs, which spares reading every trial."""
    file = folder / RUN_REPORTS["json"]
    if file.stat().st_mtime_ns < stamp[0]:
        raise ValueError("older than the records")
    with file.open("rb") as opened:
        head = from_json(opened.read(_HEAD_BYTES), allow_partial=True)
    if "persona_rows" not in head:
        raise ValueError("cut short before the end of the agents")
    return head


def _entry_from(folder: Path, results: dict[str, Any]) -> RunEntry:
    agents = [agent["name"] for agent in results["agents"]]
    return RunEntry.model_validate(results | {"id": folder.name, "agents": agents})
