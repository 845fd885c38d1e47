"""anek.lock on disk. Each wording is appended as it comes, and the file is sorted at the end."""

import os
import threading
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from anek.errors import Problem, Refused, Unmeasured
from anek.files import check_creatable, write_atomically
from anek.inputs.text import MEGABYTE, read_text, shown
from anek.voice.lock_format import LockEntry, LockKey, ends_pending, parse, render, render_pending

MAX_LOCK_BYTES = 200 * MEGABYTE
_LONGEST_WAIT_SECONDS = 60
_TAIL_BYTES = 32


class Lock:
    def __init__(self, path: Path, *, replacing: bool = False) -> None:
        """`replacing`: a wording of this run takes the place of one that the file has."""
        self.name = shown(path)
        # Resolved, so that a link stays a link.
        self._path = path.resolve()
        self._replacing = replacing
        self._writing = threading.Lock()
        self.at_start = self._read()
        """A run speaks from this alone, so that another run cannot change its words half-way."""
        self.added: dict[LockKey, str] = {}

    def key_in_use(self, key: LockKey) -> LockKey:
        """With no wording for its context, a line takes one that stands alone, as in format 1."""
        alone = key._replace(after="") if key.after and key not in self.at_start else key
        return alone if alone in self.at_start else key

    def append(self, wordings: Mapping[LockKey, str]) -> None:
        """Puts wordings where a kill cannot lose them. It blocks, so call it in a thread."""
        text = render_pending(wordings, replacing=self._replacing)
        with self._alone():
            self.added.update(wordings)
            if self._ends_pending():
                self._extend(text.encode())
            else:
                # A file edited by hand may be laid out so that no block can follow it.
                self._write(render(self._read()) + text)

    def sort(self) -> None:
        """Sorts in what this run appended, and what a killed run left."""
        if not self.added and not self._ends_pending():
            return
        with self._alone():
            entries = self._read()
            for key, says in self.added.items():
                kept = entries.setdefault(key, LockEntry(says))
                if self._replacing:
                    entries[key] = kept._replace(says=says)
            self._write(render(entries))

    def delete(self, keys: Set[LockKey]) -> None:
        with self._alone():
            self._write(render({k: entry for k, entry in self._read().items() if k not in keys}))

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
        """Keeps other writers out, and turns a failure to write into a fault that stops the run."""
        marker = self._path.with_name(f".{self._path.name}.busy")
        try:
            marker.parent.mkdir(parents=True, exist_ok=True)
            with self._writing, FileLock(marker, timeout=_LONGEST_WAIT_SECONDS):
                try:
                    yield
                finally:
                    # Safe while it is held: filelock tries again when it has locked a deleted file.
                    with suppress(OSError):
                        marker.unlink()
        except Timeout:
            raise self._unwritable("another run has held it for a minute") from None
        except OSError as error:
            raise self._unwritable(error.strerror) from None
        except Refused as refusal:
            raise self._unwritable(f"it was changed during the run.\n{refusal}") from None

    def _ends_pending(self) -> bool:
        with suppress(OSError), self._path.open("rb") as file:
            file.seek(-_TAIL_BYTES, os.SEEK_END)
            return ends_pending(file.read())
        return False

    def _extend(self, blocks: bytes) -> None:
        size = self._path.stat().st_size
        self._check_size(size + len(blocks))
        try:
            with self._path.open("ab") as file:
                file.write(blocks)
        except OSError:
            os.truncate(self._path, size)  # A full disk must not leave half a block.
            raise

    def _write(self, text: str) -> None:
        self._check_size(len(text.encode()))
        write_atomically(self._path, [text], durable=True)

    def _check_size(self, size: int) -> None:
        if size > MAX_LOCK_BYTES:
            raise self._unwritable(f"it would pass the limit of {MAX_LOCK_BYTES // MEGABYTE} MB")

    def _read(self) -> dict[LockKey, LockEntry]:
        if not self._path.exists():
            return {}
        return parse(read_text(self._path, limit=MAX_LOCK_BYTES), self.name)

    def _unwritable(self, cause: str | None) -> Unmeasured:
        return Unmeasured("anek", f"{self.name} cannot be written: {cause}", stops_run=True)
