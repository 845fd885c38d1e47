"""Saved runs: run.json and records.jsonl are the truth, and all else is derived from them."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from filelock import FileLock, Timeout
from pydantic import Field, TypeAdapter, ValidationError

from anek.errors import Problem, Refused, Unmeasured, did_you_mean
from anek.files import refusing_unwritable, write_atomically
from anek.inputs.text import shown
from anek.records import FORMAT, Ending, Grading, Header, Label, Run, Transcript

HEADER_FILE = "run.json"
RECORDS_FILE = "records.jsonl"
LABELS_FILE = "labels.jsonl"
_ELSEWHERE = "Choose another folder with --results-dir, or pass --no-save."

Line = Transcript | Grading | Ending


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


class RunWriter:
    """Appends to one run. It holds the run's lock, so that two processes never share a run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._unsaved_trials: set[str] = set()
        self._lock = FileLock(folder / ".lock", thread_local=False)
        with refusing_unwritable(folder, _ELSEWHERE):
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
        with refusing_unwritable(results_dir, _ELSEWHERE):
            results_dir.mkdir(parents=True, exist_ok=True)
            if folder.exists():
                raise Refused(Problem("this run exists", "Pick another --run-id.", shown(folder)))
            folder.mkdir()
            with ExitStack() as undo:
                undo.callback(shutil.rmtree, folder, ignore_errors=True)
                writer = undo.enter_context(closing(cls(folder)))
                write_atomically(folder / HEADER_FILE, [_pack(header)])
                undo.pop_all()
        return writer

    def append(self, record: Line) -> None:
        # On a full disk a verdict may still fit, but it must not stand without its conversation.
        if isinstance(record, Grading) and record.trial in self._unsaved_trials:
            return
        data = memoryview(record.model_dump_json(exclude_none=True).encode() + b"\n")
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


def list_runs(results_dir: Path) -> list[Path]:
    """Run folders, oldest first."""
    started = {file.parent: _started_at(file) for file in results_dir.glob(f"*/{HEADER_FILE}")}
    return sorted(started, key=lambda folder: (started[folder], folder.name))


def find_run(results_dir: Path, reference: str | None = None) -> Path:
    """The folder of a run given by path, by id or its start, or as "latest" (the default)."""
    if reference and reference != "latest":
        path = Path(reference)
        for folder in (results_dir / reference, path.parent if path.is_file() else path):
            if (folder / HEADER_FILE).is_file():
                return folder
    runs = list_runs(results_dir)
    if not reference or reference == "latest":
        if not runs:
            raise Refused(Problem(f"no saved run in {shown(results_dir)}", "Try: anek run"))
        return runs[-1]
    matches = [folder for folder in runs if folder.name.startswith(reference)]
    if len(matches) == 1:
        return matches[0]
    hint = did_you_mean(reference, (folder.name for folder in matches or runs))
    hint = hint if runs else f"{shown(results_dir)} holds no run."
    raise Refused(Problem(f'"{reference}" names {len(matches) or "no"} saved runs', hint))


def load_header(folder: Path) -> Header:
    file = folder / HEADER_FILE
    try:
        data = json.loads(file.read_bytes())
        if data["format"] > FORMAT:
            message = f"was saved in format {data['format']}, by a later anek"
            raise Refused(Problem(message, "Upgrade anek to open it.", shown(file)))
        return _unpack(data)
    except OSError as error:
        raise Refused(Problem(f"cannot be read: {error.strerror}", path=shown(file))) from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refused(Problem("is damaged, or is not a saved run", path=shown(file))) from None


def load_run(folder: Path) -> Run:
    run = Run(load_header(folder))
    for record, _ in read_records(folder):
        run.add(record)
    return run


def read_records(folder: Path, offset: int = 0) -> Iterator[tuple[Line, int]]:
    """Each whole record from that byte on, with the offset after it. A torn last line is left."""
    file = folder / RECORDS_FILE
    if not file.exists():
        return
    with file.open("rb") as lines:
        lines.seek(offset)
        for number, line in enumerate(lines, 1):
            offset += len(line)
            if line.endswith(b"\n") and line.strip():
                try:
                    yield _line_reader().validate_json(line), offset
                except ValidationError:
                    hint = "Delete the line, then finish the run with --resume."
                    problem = Problem("this record is damaged", hint, shown(file), number)
                    raise Refused(problem) from None


def is_running(folder: Path) -> bool:
    try:
        with FileLock(folder / ".lock", blocking=False):
            return False
    except Timeout:
        return True
    except OSError:
        return False


def add_label(folder: Path, label: Label) -> None:
    with (
        refusing_unwritable(folder, _ELSEWHERE),
        (folder / LABELS_FILE).open("a", encoding="utf-8") as file,
    ):
        file.write(label.model_dump_json() + "\n")


def load_labels(folder: Path) -> list[Label]:
    """The latest label of each step."""
    file = folder / LABELS_FILE
    latest: dict[tuple[str, int], Label] = {}
    for number, line in enumerate(file.read_bytes().splitlines() if file.exists() else [], 1):
        try:
            if line.strip():
                label = Label.model_validate_json(line)
                latest[label.trial, label.step] = label
        except ValidationError:
            problem = Problem("this label is damaged", "Delete the line.", shown(file), number)
            raise Refused(problem) from None
    return list(latest.values())


def _pack(header: Header) -> str:
    """Each text of knowledge stands once, though 10,000 rows may share it."""
    scripts = [scenario.script for scenario in header.plan.scenarios]
    texts = {text: place for place, text in enumerate({t: 0 for s in scripts for t in s.knowledge})}
    apart = {"plan": {"scenarios": {"__all__": {"script": {"knowledge"}}}}}
    data = header.model_dump(mode="json", exclude_none=True, exclude=apart)
    for saved, script in zip(data["plan"]["scenarios"], scripts, strict=True):
        saved["script"]["knowledge"] = [texts[text] for text in script.knowledge]
    return json.dumps(data | {"knowledge": list(texts)}, ensure_ascii=False)


def _unpack(data: dict[str, Any]) -> Header:
    for scenario in data["plan"]["scenarios"]:
        script = scenario["script"]
        script["knowledge"] = [data["knowledge"][place] for place in script["knowledge"]]
    return Header.model_validate(data)


@cache
def _line_reader() -> TypeAdapter[Line]:
    return TypeAdapter(Annotated[Line, Field(discriminator="record")])


def _started_at(header_file: Path) -> bytes:
    # The time stands ahead of the plan, which can be large.
    with header_file.open("rb") as file:
        found = re.search(rb'"started_at":\s*"([^"]*)"', file.read(1024))
    return found[1] if found else b""
