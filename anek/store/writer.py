"""The only writer of runs. It takes the secrets out of all that it saves."""

import os
import re
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

from filelock import BaseFileLock, FileLock, Timeout

from anek.errors import Problem, Refused, Unmeasured
from anek.files import refusing_unwritable, write_atomically
from anek.inputs.text import shown
from anek.records import Entry, Grading, Header, Run, Transcript
from anek.secrets import Secrets
from anek.store.folders import ELSEWHERE, HEADER_FILE, RECORDS_FILE
from anek.store.header_file import pack_header, without_secrets
from anek.store.record_file import RecordFile, RecordPlace, load_run


class RunWriter:
    """Appends to one run. It holds the run's lock, so that two processes never share a run."""

    def __init__(
        self, run: Run, folder: Path | None, lock: BaseFileLock | None, secrets: Secrets
    ) -> None:
        self.run, self.folder, self.secrets, self._lock = run, folder, secrets, lock
        # A run that is not saved streams too, through a file that has no name.
        file = (folder / RECORDS_FILE).open("a+b", 0) if folder else TemporaryFile(buffering=0)  # noqa: SIM115
        self._records = RecordFile(file)
        self._unsaved_trials: set[str] = set()
        self._awaiting_verdicts: dict[str, Transcript] = {}
        self._drop_torn_line()

    @classmethod
    def create(
        cls, results_dir: Path | None, header: Header, secrets: Secrets | None = None
    ) -> Self:
        """With no `results_dir`, nothing is saved."""
        secrets = secrets or Secrets()
        run = Run(without_secrets(header, secrets))
        if results_dir is None:
            return cls(run, None, None, secrets)
        if not re.fullmatch(r"\w[\w.-]*", header.id):
            raise Refused(Problem("a run id takes only letters, digits, dots and dashes"))
        folder = results_dir / header.id
        with refusing_unwritable(results_dir, ELSEWHERE), ExitStack() as undo:
            results_dir.mkdir(parents=True, exist_ok=True)
            if folder.exists():
                raise Refused(Problem("this run exists", "Pick another --run-id.", shown(folder)))
            folder.mkdir()
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
            writer = cls(run, folder, _lock(folder, undo), secrets)
            write_atomically(folder / HEADER_FILE, pack_header(run.header))
            undo.pop_all()
        return writer

    @classmethod
    def reopen(cls, folder: Path) -> Self:
        """Set `secrets` before appending: they follow from the flags that the run has saved."""
        with refusing_unwritable(folder, ELSEWHERE), ExitStack() as undo:
            # Locked before it is read, so that no other sitting can add to it in between.
            lock = _lock(folder, undo)
            writer = cls(load_run(folder), folder, lock, Secrets())
            undo.pop_all()
        return writer

    def append(self, record: Entry) -> None:
        """Raises Unmeasured if the disk refuses. The run then holds the record in memory."""
        clean = self.secrets.scrub(record)
        if isinstance(clean, Transcript) and clean is not record:
            # Saved only beside its verdicts: checked later, a redacted reply could pass wrongly.
            self._awaiting_verdicts[clean.trial] = clean.model_copy(update={"redacted": True})
            return
        try:
            if isinstance(clean, Grading) and clean.trial in self._awaiting_verdicts:
                self._keep(self._awaiting_verdicts.pop(clean.trial))
        finally:
            self._keep(clean)

    def close(self) -> None:
        if self._lock:
            self._lock.release()

    def _keep(self, record: Entry) -> None:
        place = None
        try:
            # On a full disk a verdict may still fit, but must not stand without its conversation.
            if not (isinstance(record, Grading) and record.trial in self._unsaved_trials):
                place = self._write(record)
        except OSError as error:
            if isinstance(record, Transcript):
                self._unsaved_trials.add(record.trial)
            with suppress(OSError):
                self._drop_torn_line()
            where = shown(self.folder) if self.folder else "a temporary file"
            message = f"{where} cannot be written: {error.strerror}"
            raise Unmeasured("anek", message, stops_run=True) from None
        finally:
            self.run.add(record, place)

    def _write(self, record: Entry) -> RecordPlace:
        line = record.model_dump_json(exclude_none=True, exclude_computed_fields=True)
        left, file = memoryview(line.encode() + b"\n"), self._records.file
        with self._records.lock:
            start = file.seek(0, os.SEEK_END)
            place = RecordPlace(self._records, start, start + len(left))
            while left:
                left = left[file.write(left) :]
        return place

    def _drop_torn_line(self) -> None:
        file = self._records.file
        end = file.seek(0, os.SEEK_END)
        while end:
            start = file.seek(max(0, end - 65536))
            whole = file.read(end - start).rfind(b"\n") + 1
            end = start + whole
            if whole:
                break
        file.truncate(end)


def _lock(folder: Path, undo: ExitStack) -> BaseFileLock:
    lock = FileLock(folder / ".lock", thread_local=False)
    try:
        # Asking whether a run is going takes its lock for an instant.
        lock.acquire(timeout=0.5)
    except Timeout:
        raise Refused(Problem("this run is still going", path=shown(folder))) from None
    undo.callback(lock.release)
    return lock
