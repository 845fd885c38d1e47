"""Reads transcripts, whose lines start with their speaker, as in "[10:02] Visitor 7: hello"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from anek.logs.reading.messages import Said
from anek.logs.reading.speakers import SPEAKERS, field_key

_STAMP = r"(?:\[[^\]\n]{0,40}\]|\(?\d[\dTZ:/., +-]{3,32}+(?:\s?[AP]M)?\)?)(?: ?INFO)?[ -]{0,3}"
# Copilot Studio writes a whole chat on one line: "User says: hello; Bot says: Hi!;"
_ROLE = re.compile(
    rf"(?im)(?:^(?:{_STAMP})?|; (?=\w+ says:))({'|'.join(SPEAKERS)})(?: ?\d+| says)? ?: ?"
)
_ANYONE = re.compile(rf"(?:{_STAMP}|(?=[A-Z]))([^\s:]{{1,20}}(?: [^\s:]{{1,20}}){{0,3}}): ")
_LONGEST_MESSAGE = 100_000


def speaker_pattern(lines: Sequence[str]) -> re.Pattern[str] | None:
    """What starts a message in these lines. None where they are no transcript."""
    roles = [SPEAKERS.get(field_key(match[1])) for match in map(_ROLE.match, lines) if match]
    if {"user", "agent"} <= set(roles) and len(roles) > len(lines) / 10:
        return _ROLE
    stamped = [line for line in lines if re.match(_STAMP, line) and _ANYONE.match(line)]
    return _ANYONE if max(len(roles), len(stamped)) > max(1, len(lines) / 4) else None


def transcript_rows(
    lines: Iterable[tuple[int, Any]], speaker: re.Pattern[str]
) -> Iterator[tuple[int, Any]]:
    """A flat row for each message. A line that names no speaker carries on the one above."""
    held: list[tuple[int, dict[str, str]]] = []
    for line, text in lines:
        if not isinstance(text, str):
            yield line, text
        elif match := speaker.match(text):
            yield from held
            held = [(line, {"role": match[1], "text": text[match.end() :]})]
        elif held and len((row := held[0][1])["text"]) < _LONGEST_MESSAGE:
            row["text"] += f"\n{text}"
    yield from held


def read_transcript(text: str) -> list[Said] | None:
    """A whole chat in one cell."""
    if not _ROLE.match(text):
        return None
    _, *parts = _ROLE.split(text.removesuffix(";"))
    lines = zip(parts[::2], parts[1::2], strict=True)
    return [Said(SPEAKERS[field_key(role)], said.strip()) for role, said in lines]
