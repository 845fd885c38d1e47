"""Draws a seeded sample of whole conversations in one pass, though their rows are interleaved."""

import heapq
from collections import Counter
from hashlib import blake2b
from math import inf
from typing import Any, NamedTuple

from anek.logs.reading.pieces import RowContent

_ROWS_IN_A_UNIT = 500
_MESSAGES_TO_A_UNIT = 40


class Placed(NamedTuple):
    order: int
    path: str
    line: int
    piece: RowContent


class ChatSample:
    """Keeps the units whose hashes are lowest. A unit is a conversation, or a trace."""

    def __init__(self, size: int | None, seed: int) -> None:
        self.units: dict[int, list[Placed]] = {}
        self.seen = 0
        self._size, self._seed = size or inf, seed
        self._rows_of: Counter[int] = Counter()
        self._highest: list[int] = []
        self._ceiling = inf
        self._messages = 0

    def add(self, placed: Placed) -> None:
        name = placed.piece.trace or placed.piece.chat
        unit, before = self._hash(name or [placed.order]), 0
        if name:
            before = self._rows_of[unit]
            self._rows_of[unit] += 1
        # A log with one id on every row must not be held whole.
        if before >= _ROWS_IN_A_UNIT:
            unit = self._hash((unit, before // _ROWS_IN_A_UNIT))
        self.seen += before % _ROWS_IN_A_UNIT == 0
        if unit >= self._ceiling:
            return
        if unit not in self.units:
            heapq.heappush(self._highest, -unit)
        self.units.setdefault(unit, []).append(placed)
        self._messages += len(placed.piece.said)
        while len(self.units) > self._size or self._too_long():
            self._ceiling = highest = -heapq.heappop(self._highest)
            self._messages -= sum(len(each.piece.said) for each in self.units.pop(highest))

    def _too_long(self) -> bool:
        return len(self.units) > 1 and self._messages > _MESSAGES_TO_A_UNIT * self._size

    def _hash(self, name: Any) -> int:
        return int.from_bytes(blake2b(ascii((self._seed, name)).encode(), digest_size=7).digest())
