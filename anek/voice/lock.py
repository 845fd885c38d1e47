"""anek.lock on disk: read once, and merged with what other runs wrote whenever it is saved."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from anek.errors import Problem, Refused, Unmeasured
from anek.files import check_creatable, write_atomically
from anek.inputs.text import MEGABYTE, read_text, shown
from anek.voice.lock_format import Entry, Key, parse, render

MAX_LOCK_BYTES = 200 * MEGABYTE
_LONGEST_WAIT_SECONDS = 60


class Lock:
    def __init__(self, path: Path, *, replacing: bool = False) -> None:
        """`replacing`: a wording of this run takes the place of one that the file has."""
        self.name = shown(path)
        # Resolved, so that a link stays a link.
        self._path = path.resolve()
        self._replacing = replacing
        self._saving = threading.Lock()
        self._unsaved: dict[Key, str] = {}
        self._blocks: dict[tuple[Key, Entry], str] = {}
        self._stamp = self._current_stamp()
        self._on_disk = self._read()
        self.at_start = dict(self._on_disk)
        """A run speaks from this alone, so that another run cannot change its words half-way."""

    def add(self, key: Key, says: str) -> None:
        self._unsaved[key] = says

    def save(self) -> None:
        """Safe to call from a thread while wordings are being added."""
        with self._saving:
            if not (new := self._unsaved.copy()):
                return
            try:
                with self._alone():
                    self._merge(new)
            except Timeout:
                raise self._unwritable("another run has held it for a minute") from None
            except OSError as error:
                raise self._unwritable(error.strerror) from None
            except Refused as refusal:
                raise self._unwritable(f"it was changed during the run.\n{refusal}") from None
            for key in new:
                del self._unsaved[key]

    def check_writable(self) -> None:
        try:
            check_creatable(self._path)
            if self._path.exists():
                self._path.open("ab").close()
        except OSError as error:
            hint = "Make it writable, set lock_file in the config, or pass --frozen or --offline."
            problem = Problem(f"cannot be written: {error.strerror}", hint, self.name)
            raise Refused(problem) from None

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Keeps other runs out, and leaves nothing behind in the user's repository."""
        marker = self._path.with_name(f".{self._path.name}.busy")
        marker.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(marker, timeout=_LONGEST_WAIT_SECONDS):
            try:
                yield
            finally:
                # Safe while it is held: filelock tries again when it has locked a deleted file.
                with suppress(OSError):
                    marker.unlink()

    def _merge(self, new: dict[Key, str]) -> None:
        if (stamp := self._current_stamp()) != self._stamp:
            self._on_disk, self._stamp = self._read(), stamp
            self._blocks.clear()
        for key, says in new.items():
            kept = self._on_disk.setdefault(key, Entry(says))
            if self._replacing:
                self._on_disk[key] = kept._replace(says=says)
        text = render(self._on_disk, self._blocks)
        if len(text.encode()) > MAX_LOCK_BYTES:
            raise self._unwritable(f"it would pass the limit of {MAX_LOCK_BYTES // MEGABYTE} MB")
        write_atomically(self._path, [text], durable=True)
        self._stamp = self._current_stamp()

    def _read(self) -> dict[Key, Entry]:
        if not self._path.exists():
            return {}
        return parse(read_text(self._path, limit=MAX_LOCK_BYTES), self.name)

    def _current_stamp(self) -> tuple[int, int, int] | None:
        with suppress(OSError):
            status = self._path.stat()
            return status.st_ino, status.st_mtime_ns, status.st_size
        return None

    def _unwritable(self, cause: str | None) -> Unmeasured:
        return Unmeasured("anek", f"{self.name} cannot be written: {cause}", stops_run=True)
