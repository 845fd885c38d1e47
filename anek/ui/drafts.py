"""The files that `anek draft` writes: telling one, and what it becomes once it is accepted."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import PurePosixPath

from anek.errors import Problem
from anek.features.selection import DEFAULT_FOLDER
from anek.logs.drafting.notes import HOW_TO_ACCEPT, NO_CHECK_KNOWN, STAND_IN_CHECK
from anek.records import DRAFT_TAG

_TAG = re.compile(rf"(?<!\S){DRAFT_TAG}(?: +|$)", re.IGNORECASE)


def is_draft(text: str) -> bool:
    """The whole feature is tagged. A file with only some draft scenarios is the user's own."""
    return any(_is_tagged(line) for line in _above_the_feature(text))


def accepted_text(text: str) -> str:
    top = _above_the_feature(text)
    kept = [
        _TAG.sub("", line).rstrip() if _is_tagged(line) else line
        for line in top
        if line.strip() != HOW_TO_ACCEPT and line.strip().lower() != DRAFT_TAG
    ]
    return "\n".join([*kept, *text.split("\n")[len(top) :]])


def accepted_path(path: str) -> str:
    """Among the features that a run takes, and without the rank that orders drafts."""
    file = PurePosixPath(path)
    if file.parts[0] == DEFAULT_FOLDER:
        return path
    return f"{DEFAULT_FOLDER}/" + re.sub(r"^\d+_(?=[^.])", "", file.name)


def stand_in_checks(path: str, text: str) -> Iterator[Problem]:
    """A draft that knew no right reply has a step that always passes, until it is replaced."""
    lines = [line.strip() for line in text.split("\n")]
    for at in range(1, len(lines)):
        if (lines[at - 1], lines[at]) == (f"# {NO_CHECK_KNOWN}", STAND_IN_CHECK):
            hint = "Replace it with what a right reply holds, or delete the comment to keep it."
            yield Problem("this step is a stand-in, which checks nothing", hint, path, at + 1)


def _above_the_feature(text: str) -> list[str]:
    return list(takewhile(lambda line: line.strip()[:1] in ("", "#", "@"), text.split("\n")))


def _is_tagged(line: str) -> bool:
    return line.lstrip().startswith("@") and bool(_TAG.search(line.partition(" #")[0]))
