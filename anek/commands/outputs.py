"""Writes a run's reports, and makes sure beforehand that doing so destroys nothing."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from anek.analysis.results import Results
from anek.errors import Problem, Refused, Unmeasured
from anek.files import check_creatable, is_stream
from anek.inputs.text import shown
from anek.records import Label
from anek.report.formats.sqlite import objection_to
from anek.report.formats.writing import write_format
from anek.store import HEADER_FILE, LABELS_FILE, RECORDS_FILE

RUN_REPORTS = {"json": "results.json", "html": "report.html"}
_RUN_FILES = {HEADER_FILE, RECORDS_FILE, LABELS_FILE, ".lock", *RUN_REPORTS.values()}
# `anek run --junit features/a.feature` is an easy slip, since the flag looks like a switch.
_INPUT_SUFFIXES = {".feature", ".yaml", ".yml", ".lock", ".jsonl", ".py"}
_SQLITE_START = b"SQLite format 3\0"


def check_outputs(outputs: Mapping[str, Path]) -> None:
    problems = []
    taken: dict[Path, str] = {}
    for name, path in outputs.items():
        try:
            objection = _objection(name, path)
            other = taken.setdefault(path.resolve(), name)
        except (OSError, RuntimeError) as error:
            objection, other = f"cannot be written: {_cause(error)}", name
        if not objection and other != name and not is_stream(path):
            objection = f"is also the file for --{other}"
        if objection:
            problems.append(Problem(objection, f"Give --{name} another file.", shown(path)))
    if problems:
        raise Refused(*problems)


def write_reports(
    results: Results, folder: Path | None, outputs: Mapping[str, Path], labels: Sequence[Label] = ()
) -> None:
    """One file that cannot be written does not keep the others from being written."""
    own = [(name, folder / file) for name, file in RUN_REPORTS.items()] if folder else []
    failures = []
    for name, path in [*own, *outputs.items()]:
        try:
            write_format(results, name, path, labels)
        except OSError as error:
            failures.append(f"{shown(path)} cannot be written: {_cause(error)}")
    if failures:
        raise Unmeasured("anek", "; ".join(failures))


def _objection(name: str, path: Path) -> str | None:
    if str(path).startswith("-"):
        return f"looks like a flag, but --{name} takes a file name"
    if path.is_dir():
        return "is a folder, not a file"
    if is_stream(path):
        return "is not a plain file, which a database needs" if name == "sqlite" else None
    target = path.resolve()
    if target.name.lower() in _RUN_FILES and (target.parent / HEADER_FILE).exists():
        return "belongs to a saved run"
    check_creatable(target)
    if not target.exists() or not target.stat().st_size:
        return None
    if not os.access(target, os.W_OK):
        return "is read-only"
    with target.open("rb") as file:
        is_database = file.read(len(_SQLITE_START)) == _SQLITE_START
    if name == "sqlite":
        return objection_to(target) if is_database else "exists, and is not a SQLite database"
    if is_database:
        return "is a database, which the report would replace"
    if target.suffix.lower() in _INPUT_SUFFIXES:
        return "looks like one of your own files, which the report would replace"
    return None


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
