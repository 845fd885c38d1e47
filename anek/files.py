"""Writing files: whole or not at all, and refused with the cause where that cannot be done."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from anek.errors import Problem, Refused
from anek.inputs.text import shown


def is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout. It is written to, and never read or replaced."""
    named_as_one = path.parent.as_posix() in ("/dev", "/dev/fd")
    return path.exists() and not path.is_dir() and (named_as_one or not path.is_file())


def check_creatable(path: Path) -> None:
    """Raises OSError unless a file can be made there. It leaves nothing behind."""
    TemporaryFile(dir=next(folder for folder in path.parents if folder.exists())).close()


@contextmanager
def refusing_unwritable(path: Path, hint: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(Problem(f"cannot be written: {error.strerror}", hint, shown(path))) from None


def write_atomically(
    path: Path,
    pieces: Iterable[str],
    *,
    durable: bool = False,
    last_check: Callable[[], object] = lambda: None,
) -> None:
    """`durable`: the old file stays until the new one is on the disk, which takes longer.

    `last_check` runs just before the file is replaced, and prevents that by raising.
    """
    if is_stream(path):
        _append(path, pieces)
        return
    target = path.resolve()
    draft = target.with_name(f".anek-{os.urandom(6).hex()}.part")
    try:
        _append(draft, pieces, durable=durable)
        if target.exists():
            shutil.copymode(target, draft)
        last_check()
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _append(path: Path, pieces: Iterable[str], *, durable: bool = False) -> None:
    with path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(pieces)
        if durable:
            file.flush()
            os.fsync(file.fileno())
