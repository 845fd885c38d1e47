"""Reads records.jsonl a record at a time."""

import weakref
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from mmap import ACCESS_READ, mmap
from pathlib import Path
from threading import Lock
from typing import Annotated, BinaryIO

from pydantic import Field, TypeAdapter, ValidationError

from anek.errors import Problem, Refused
from anek.inputs.text import shown
from anek.records import Charge, Ending, Entry, Finding, Run
from anek.store.folders import RECORDS_FILE
from anek.store.format1 import upgraded_transcript
from anek.store.header_file import load_header


class RecordFile:
    """Stays open while a run points into it, so that the run outlives a deleted folder."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.lock = Lock()
        weakref.finalize(self, file.close)


@dataclass(slots=True, frozen=True)
class RecordPlace:
    """Where one record stands."""

    records: RecordFile
    start: int
    end: int

    def read(self) -> Entry:
        with self.records.lock:
            self.records.file.seek(self.start)
            line = self.records.file.read(self.end - self.start)
        return _parse(line)


def load_run(folder: Path) -> Run:
    """The run, with its transcripts and gradings left on disk until they are asked for."""
    run = Run(load_header(folder))
    for record, place in read_records(folder):
        run.add(record, place)
    return run


def read_records(folder: Path, offset: int = 0) -> Iterator[tuple[Entry, RecordPlace]]:
    """Each whole record from that byte on. A torn last line is left out."""
    path = folder / RECORDS_FILE
    if not path.exists():
        return
    records = RecordFile(path.open("rb", buffering=0))
    with path.open("rb") as lines:
        lines.seek(offset)
        for number, line in enumerate(lines, 1):
            start, offset = offset, offset + len(line)
            if line.endswith(b"\n") and line.strip():
                try:
                    record = _parse(line)
                except ValidationError:
                    hint = "Delete the line, then finish the run with --resume."
                    problem = Problem("this record is damaged", hint, shown(path), number)
                    raise Refused(problem) from None
                yield record, RecordPlace(records, start, offset)


def was_cut_short(folder: Path) -> bool:
    """Whether the run was killed, interrupted or stopped. Only its last lines are read."""
    try:
        with (
            (folder / RECORDS_FILE).open("rb") as file,
            mmap(file.fileno(), 0, access=ACCESS_READ) as lines,
        ):
            last, end = None, len(lines)
            # `anek explain` adds these after the run's end.
            while last is None or isinstance(last, Finding | Charge):
                start = lines.rfind(b"\n", 0, end - 1) + 1
                last, end = _parse(lines[start:end]), start
    except (OSError, ValueError):
        return True
    return not isinstance(last, Ending) or last.reason in ("interrupted", "stopped")


def _parse(line: bytes) -> Entry:
    try:
        return _entry_reader().validate_json(line)
    except ValidationError:
        # Told by its shape, since a resumed run of format 1 holds lines of both formats.
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return upgraded_transcript(line)
        raise


@cache
def _entry_reader() -> TypeAdapter[Entry]:
    return TypeAdapter(Annotated[Entry, Field(discriminator="record")])
