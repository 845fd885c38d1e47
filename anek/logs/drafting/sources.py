"""Tells pages from logs. A page goes to a model as it is, so no log may pass for one."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Literal

from anek.errors import Problem, Refused
from anek.inputs.text import shown
from anek.logs.reading.columns import HEADER_NAMES
from anek.logs.reading.rows import SUFFIXES, is_a_table, opened
from anek.logs.reading.transcripts import speaker_pattern
from anek.personal_data import find_personal_data

SourceKind = Literal["log", "page"]
_MARKED_UP = (".md", ".markdown", ".mdx", ".rst", ".prompt")
_PAGES = (*_MARKED_UP, ".txt")
_DATA = {*SUFFIXES, ".gz"} - {".txt"}


def pages_and_logs(
    sources: Sequence[Path], kind: SourceKind | None
) -> tuple[list[Path], list[Path]]:
    """`kind` is what the user says that they all are."""
    pages: list[Path] = []
    logs: list[Path] = []
    for source in sources:
        for path in [source] if kind == "log" else _pages_in(source, kind) or [source]:
            is_a_page = kind == "page" if kind else _is_a_page(path)
            (pages if is_a_page else logs).append(path)
    return pages, logs


def _pages_in(folder: Path, kind: SourceKind | None) -> list[Path]:
    """Empty for a folder of logs, which may have a README."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    suffixes = {path.suffix.lower() for path in files}
    if not kind and (suffixes & _DATA or suffixes.isdisjoint(_MARKED_UP)):
        return []
    return [path for path in files if path.suffix.lower() in _PAGES]


def _is_a_page(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".html", ".htm", ".pdf", ".docx"):
        hint = "Save it as Markdown or text."
        raise Refused(Problem("is neither a log nor a page that anek reads", hint, shown(path)))
    if suffix not in _PAGES or not path.is_file():
        return suffix in _PAGES
    with opened(path) as (file, _):
        text = file.read(20_000).strip()
    lines = [line for line in text.split("\n") if line.strip()]
    speaker = speaker_pattern(lines)
    is_a_chat = speaker and 2 * sum(bool(speaker.match(line)) for line in lines) > len(lines)
    if suffix != ".txt" and not speaker:
        return True
    is_data = text.startswith(("{", "[")) or is_a_table(text, HEADER_NAMES)
    if suffix == ".txt" and (is_a_chat or is_data):
        return False
    paragraphs = re.split(r"\n\s*\n", text)
    is_a_list = len(lines) > 5 and (
        len(paragraphs) <= 1 + len(lines) / 20
        or (len(paragraphs) == len(lines) and median(map(len, lines)) < 80)
    )
    if speaker or is_a_list or len({found.text for found in find_personal_data(text)}) > 2:
        message = "could be a help page, or a log of real users' messages"
        raise Refused(Problem(message, "Say which, with --as page or --as log.", shown(path)))
    return True
