"""Names the files of a run, and finds runs among the folders."""

import re
import secrets
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from anek.errors import Problem, Refused, did_you_mean
from anek.inputs.text import shown

HEADER_FILE = "run.json"
RECORDS_FILE = "records.jsonl"
LABELS_FILE = "labels.jsonl"
TRIES_FOLDER = "explain"
"""Inside a run, with a run of tries for each time that it was explained."""
ELSEWHERE = "Choose another folder with --results-dir, or pass --no-save."


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def list_runs(results_dir: Path) -> list[Path]:
    """Run folders, oldest first."""
    started = {file.parent: _started_at(file) for file in results_dir.glob(f"*/{HEADER_FILE}")}
    return sorted(started, key=lambda folder: (started[folder], folder.name))


def runs_under(folder: Path) -> list[Path]:
    """The runs in that folder at any depth, less the tries that are saved inside a run."""
    found = {file.parent for file in folder.rglob(HEADER_FILE)}
    return sorted(
        r for r in found if not (r.parent.name == TRIES_FOLDER and r.parent.parent in found)
    )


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


def is_running(folder: Path) -> bool:
    try:
        with FileLock(folder / ".lock", blocking=False):
            return False
    except Timeout:
        return True
    except OSError:
        return False


def _started_at(header_file: Path) -> bytes:
    # The time stands ahead of the plan, which can be large.
    with header_file.open("rb") as file:
        found = re.search(rb'"started_at":\s*"([^"]*)"', file.read(1024))
    # A damaged run keeps its place, or an older one would be taken for the latest.
    written = datetime.fromtimestamp(header_file.stat().st_mtime, UTC)
    return found[1] if found else written.isoformat().encode()
