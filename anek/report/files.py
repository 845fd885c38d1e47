"""Writes a report so that a reader sees the old file or the new one, never half of either."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path


def is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout. It is written to, and never read or replaced."""
    named_as_one = path.parent.as_posix() in ("/dev", "/dev/fd")
    return path.exists() and not path.is_dir() and (named_as_one or not path.is_file())


def write_atomically(path: Path, pieces: Iterable[str]) -> None:
    if is_stream(path):
        _append(path, pieces)
        return
    target = path.resolve()
    draft = target.with_name(f".anek-{os.urandom(6).hex()}.part")
    try:
        _append(draft, pieces)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _append(path: Path, pieces: Iterable[str]) -> None:
    with path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(pieces)
