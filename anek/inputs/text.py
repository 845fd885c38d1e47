"""Turns a user's file into text."""

import os
import re
from pathlib import Path

from anek.errors import Problem, Refused

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 10 * MEGABYTE
_RESAVE = 'Save it as UTF-8 (in a spreadsheet, "CSV UTF-8").'
_CONFLICT = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7})(?: |$)", re.MULTILINE)


def shown(path: Path) -> str:
    """The path as messages and trial ids spell it: relative where it can be, with slashes."""
    absolute = Path(os.path.abspath(path))  # noqa: PTH100  resolve() would follow links
    here = Path.cwd()
    return (absolute.relative_to(here) if absolute.is_relative_to(here) else absolute).as_posix()


def read_text(path: Path, *, limit: int = MAX_FILE_BYTES) -> str:
    """UTF-8, with or without a BOM. Every line ends in a plain newline."""
    name = shown(path)
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise Refused(Problem(f"cannot be read: {error.strerror}", path=name)) from None
    if len(data) > limit:
        message = f"is over the limit of {limit // MEGABYTE} MB"
        raise Refused(Problem(message, "Split it into smaller files.", name))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refused(Problem("is not UTF-8 text", _RESAVE, name, line)) from None
    if "\0" in text:
        raise Refused(Problem("is not UTF-8 text: it holds NUL bytes", _RESAVE, name))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def refuse_merge_conflict(text: str, path: str, keep: str) -> None:
    """`keep` says what should stay of the two sides."""
    if conflict := _CONFLICT.search(text):
        hint = f"Delete the <<<<<<<, ======= and >>>>>>> lines, and keep {keep}."
        line = text.count("\n", 0, conflict.start()) + 1
        raise Refused(Problem("holds a merge conflict", hint, path, line))
