"""The runs in the results folder, read once for as long as they do not change."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from fastapi import HTTPException

from anek.analysis.analyse import analyse
from anek.analysis.comparing.compare import compare_runs, entrants_of
from anek.analysis.comparing.comparison import Comparison
from anek.analysis.comparing.pairing import Entrant
from anek.analysis.drafts import accepted
from anek.analysis.results import Results
from anek.analysis.trials import read_facts
from anek.records import Gates, Header, TrialResult
from anek.store import HEADER_FILE, RECORDS_FILE, is_running, load_run
from anek.ui.jobs import Jobs
from anek.ui.project import stays_in
from anek.ui.run_entry import RunEntry, header_without_trials, read_entry

T = TypeVar("T")


class SavedRuns:
    def __init__(self, results_dir: Path, jobs: Jobs) -> None:
        self._results_dir, self._jobs = results_dir, jobs
        self._reader = ThreadPoolExecutor(1)
        """Every run is read on this one thread: memory that a thread frees serves no other."""
        self._open: dict[object, Results] = {}
        """At most one, let go before another run is read: a large plan takes much memory."""
        self._entries: dict[Path, tuple[object, RunEntry]] = {}
        self._probing = threading.Lock()
        """Asking takes a run's lock, so two who ask at once would each take the other for it."""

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

    def header(self, run_id: str) -> Header:
        """Without its scenarios and trials."""
        return header_without_trials(self.folder(run_id))

    def is_locked(self, run_id: str) -> bool:
        with self._probing:
            return bool((folder := self.find(run_id)) and is_running(folder))

    def goes_here(self, run_id: str) -> bool:
        return run_id in self._jobs and self._jobs[run_id].exit_code is None

    def goes_elsewhere(self, run_id: str) -> bool:
        return not self.goes_here(run_id) and self.is_locked(run_id)

    def read(self, work: Callable[[], T]) -> T:
        """Does work that loads a run, once the run that was open has been let go."""

        def alone() -> T:
            self._open.clear()
            return work()

        return self._reader.submit(alone).result()

    def results(self, run_id: str) -> Results:
        return self._reader.submit(self._results, self.folder(run_id)).result()

    def _results(self, folder: Path) -> Results:
        if (state := (folder, _stamp(folder))) not in self._open:
            self._open.clear()
            self._open[state] = analyse(load_run(folder))
        return self._open[state]

    def trial(self, run_id: str, trial: str) -> TrialResult:
        with suppress(KeyError):
            return self.results(run_id).trial(trial)
        raise HTTPException(404, "The run has no such trial.")

    def so_far(self, run_id: str, trial: str) -> Results:
        """Of a run that is going: only the finished trials of that trial's scenario."""

        def narrowed() -> Results:
            run = load_run(self.folder(run_id))
            plan = run.header.plan
            finished = {each.id: each for each in plan.trials if each.id in run.statuses}
            if trial not in finished:
                raise HTTPException(404, "That trial has not finished yet.")
            scenario = finished[trial].scenario_id
            plan.trials = [each for each in finished.values() if each.scenario_id == scenario]
            run.header.reference = None
            return analyse(run)

        return self.read(narrowed)

    def comparison(self, first: str, second: str, *, plain: bool) -> Comparison:
        """`plain` calls the runs Before and After, in place of their ids."""
        folders = self.folder(first), self.folder(second)

        def compare() -> Comparison:
            earlier, later = map(_entrants_in, folders)
            for name, entrants in (("Before", earlier), ("After", later)) if plain else ():
                for entrant in entrants:
                    entrant.header.id = name
            return compare_runs(earlier, later, Gates())

        return self.read(compare)

    def entries(self) -> list[RunEntry]:
        """The newest first."""
        found = []
        for path in self._results_dir.glob("*"):
            with suppress(HTTPException):
                found.append(self.entry(path.name))
        return sorted(found, key=lambda entry: (entry.started_at, entry.id), reverse=True)

    def entry(self, run_id: str) -> RunEntry:
        folder = self.folder(run_id)
        running, stamp = self.goes_here(run_id) or self.is_locked(run_id), _stamp(folder)
        state = running or stamp
        if folder not in self._entries or self._entries[folder][0] != state:
            entry = read_entry(folder, stamp[0], running=running, alone=self.read)
            self._entries[folder] = state, entry
        return self._entries[folder][1]


def _entrants_in(folder: Path) -> list[Entrant]:
    run = load_run(folder)
    return entrants_of(run, accepted(read_facts(run, consuming=True)))


def _is_plain(folder: Path, path: Path) -> bool:
    special = path.is_fifo() or path.is_char_device()
    return not special and (not path.is_symlink() or stays_in(folder, path))


def _stamp(folder: Path) -> tuple[int, int]:
    """When the run last changed, and its size."""
    files = [folder / HEADER_FILE, folder / RECORDS_FILE]
    stats = [file.stat() for file in files if file.exists()]
    return max(stat.st_mtime_ns for stat in stats), sum(stat.st_size for stat in stats)
