"""Looks for the judge's quote in what the judge was shown."""

import json
import re
from collections.abc import Iterator
from typing import Any

from anek.inputs.normalising import fold, straighten

_ELLIPSIS = re.compile(r"\[?\.{3,}\]?")
# A judge that copies faithfully still drops quotes and Markdown, and shows JSON's escapes.
_DROPPED = re.compile(r"[\"'`*\\]")


class QuoteFinder:
    """Searches the conversation of one request or, if it has none, its questions' given texts."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._parts: dict[int | None, list[Any]] = {
            turn["turn"]: [part for name, part in reversed(turn.items()) if name != "turn"]
            for turn in document["conversation"]
        } or {None: [question.get("given") for question in document["questions"].values()]}

    def find(self, quote: str, cited: int) -> tuple[bool, int | None]:
        """Whether the quote is there, and its turn: the true one, else the one cited."""
        order = sorted(self._parts, key=lambda turn: turn != cited)
        if any(map(str.isalnum, quote)) and any(quote in t for t in _texts(self._parts[order[0]])):
            return True, order[0]
        pieces = [piece.strip(" .,") for piece in _ELLIPSIS.split(_plain(quote))]
        if pieces := [piece for piece in pieces if piece]:
            for turn in order:
                if any(_holds(_plain(text), pieces) for text in _texts(self._parts[turn])):
                    return True, turn
        return False, cited if cited in self._parts else None


def _texts(parts: list[Any]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, str):
            yield part
        elif part:
            yield json.dumps(part, ensure_ascii=False, default=str).replace("\\n", " ")


def _plain(text: str) -> str:
    return fold(_DROPPED.sub("", straighten(text)))


def _holds(text: str, pieces: list[str]) -> bool:
    start = 0
    for piece in pieces:
        if (found := text.find(piece, start)) < 0:
            return False
        start = found + len(piece)
    return True
