"""Appends to a run."""

import os
import re
import shutil
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from anek.errors import Problem, Refused, Unmeasured
from anek.files import refusing_unwritable, write_atomically
from anek.inputs.text import shown
from anek.records import Entry, Grading, Header, Transcript
from anek.store.folders import ELSEWHERE, HEADER_FILE, RECORDS_FILE
from anek.store.header_file import pack_header


class RunWriter:
    """Appends to one run. It holds the run's lock, so that two processes never share a run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._unsaved_trials: set[str] = set()
        self._lock = FileLock(folder / ".lock", thread_local=False)
        with refusing_unwritable(folder, ELSEWHERE):
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise Refused(Problem("this run is still going", path=shown(folder))) from None
            self._file = (folder / RECORDS_FILE).open("a+b", buffering=0)
            self._drop_torn_line()

    @classmethod
    def create(cls, results_dir: Path, header: Header) -> Self:
        if not re.fullmatch(r"\w[\w.-]*", header.id):
            raise Refused(Problem("a run id takes only letters, digits, dots and dashes"))
        folder = results_dir / header.id
        with refusing_unwritable(results_dir, ELSEWHERE):
            results_dir.mkdir(parents=True, exist_ok=True)
            if folder.exists():
                raise Refused(Problem("this run exists", "Pick another --run-id.", shown(folder)))
            folder.mkdir()
            with ExitStack() as undo:
                undo.callback(shutil.rmtree, folder, ignore_errors=True)
                writer = undo.enter_context(closing(cls(folder)))
                write_atomically(folder / HEADER_FILE, [pack_header(header)])
                undo.pop_all()
        return writer

    def append(self, record: Entry) -> None:
        # On a full disk a verdict may still fit, but it must not stand without its conversation.
        if isinstance(record, Grading) and record.trial in self._unsaved_trials:
            return
        data = memoryview(
            record.model_dump_json(exclude_none=True, exclude_computed_fields=True).encode() + b"\n"
        )
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            if isinstance(record, Transcript):
                self._unsaved_trials.add(record.trial)
            with suppress(OSError):
                self._drop_torn_line()
            message = f"{shown(self.folder)} cannot be written: {error.strerror}"
            raise Unmeasured("anek", message, stops_run=True) from None

    def close(self) -> None:
        self._file.close()
        self._lock.release()

    def _drop_torn_line(self) -> None:
        end = self._file.seek(0, os.SEEK_END)
        while end:
            start = self._file.seek(max(0, end - 65536))
            whole = self._file.read(end - start).rfind(b"\n") + 1
            end = start + whole
            if whole:
                break
        self._file.truncate(end)
