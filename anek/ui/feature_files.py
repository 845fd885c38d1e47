"""Opens, saves and deletes the project's feature files. A change made on disk is never lost."""

import codecs
import os
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from fastapi import HTTPException

from anek.errors import Problem, Refused
from anek.files import refusing_unwritable, write_atomically
from anek.inputs.text import read_text, shown
from anek.secrets import REDACTED, encodable
from anek.ui.project import Workspace

_NOT_WRITABLE = "Make the file and its folder writable."


@dataclass(frozen=True)
class OpenedFile:
    text: str
    """Without the config's secrets."""
    version: str


class FeatureFiles:
    """A `version` is that of the file as it was opened, or None for one that is to be new."""

    def __init__(self, project: Workspace) -> None:
        self._project = project
        self._writing = threading.Lock()

    def open(self, path: str) -> OpenedFile:
        if path not in self._project.feature_files():
            raise HTTPException(404, "The project has no such feature file.")
        # The version first: a change between the two reads then refuses the save.
        version = _version(Path(path)) or ""
        return OpenedFile(self._project.settings().secrets.scrub(read_text(Path(path))), version)

    def with_secrets(self, path: str, edited: str) -> str:
        """The edited text, with each line that was shown without its secret as the file has it."""
        edited = encodable(edited).replace("\r\n", "\n").replace("\r", "\n")
        if REDACTED not in edited or path not in self._project.feature_files():
            return edited
        written = read_text(Path(path))
        return _restored(path, edited, written, self._project.settings().secrets.scrub(written))

    def save(self, path: str, text: str, version: str | None) -> tuple[str, str]:
        """Returns where the file is, with links to folders followed, and its new version."""
        file = self._project.writable_feature(path)
        if "\0" in text:
            raise Refused(Problem("a feature cannot hold a NUL character", path=path))
        with self._writing, refusing_unwritable(file, _NOT_WRITABLE):
            _require_version(file, version)
            if version is None:
                file.parent.mkdir(parents=True, exist_ok=True)
            elif not os.access(file, os.W_OK):
                raise Refused(Problem("is read-only", _NOT_WRITABLE, path))
            else:
                text = _saved_like(file.read_bytes(), text)

            def last_check() -> None:
                _require_version(file, version)
                if version is None:
                    file.touch(exist_ok=False)  # Only one of two programs can claim the name.

            write_atomically(file, [text], durable=True, last_check=last_check)
        return shown(file), sha256(text.encode()).hexdigest()

    def delete(self, path: str, version: str) -> None:
        file = self._project.writable_feature(path)
        with self._writing, refusing_unwritable(file, _NOT_WRITABLE):
            _require_version(file, version)
            file.unlink()


def _version(file: Path) -> str | None:
    try:
        return sha256(file.read_bytes()).hexdigest()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refused(Problem(f"cannot be read: {error.strerror}", path=shown(file))) from None


def _require_version(file: Path, version: str | None) -> None:
    if (found := _version(file)) == version:
        return
    if version is None:
        raise HTTPException(409, f"{shown(file)} exists already. Choose another name.")
    change = "changed on disk" if found else "was moved or deleted"
    raise HTTPException(409, f"{shown(file)} {change} after you opened it, so it was left alone.")


def _saved_like(old: bytes, text: str) -> str:
    """With the file's own line ends and byte order mark, so that a diff shows only the edit."""
    if old.count(b"\r\n") * 2 > old.count(b"\n"):
        text = text.replace("\n", "\r\n")
    return "\ufeff" * old.startswith(codecs.BOM_UTF8) + text


def _restored(path: str, edited: str, written: str, scrubbed: str) -> str:
    if written == scrubbed:
        return edited
    hint = "Undo that, or put a variable such as ${TOKEN} in place of [redacted]."
    if written.count("\n") != scrubbed.count("\n"):
        raise Refused(Problem("holds a secret of several lines, which is hidden here", hint, path))
    originals: dict[str, list[str]] = defaultdict(list)
    for line, hidden in zip(written.split("\n"), scrubbed.split("\n"), strict=True):
        originals[hidden.strip()].append(line.strip())
    lines = edited.split("\n")
    copies, seen = Counter(map(str.strip, lines)), Counter[str]()
    for at, line in enumerate(lines):
        if REDACTED in (hidden := line.strip()):
            # Lines that look alike may hide different secrets, and then only their order tells.
            candidates = originals[hidden]
            if len(set(candidates)) != 1 and len(candidates) != copies[hidden]:
                message = "a line with a hidden secret was changed"
                raise Refused(Problem(message, hint, path, at + 1))
            lines[at] = line.replace(hidden, candidates[seen[hidden] % len(candidates)])
            seen[hidden] += 1
    return "\n".join(lines)
