"""What a persona changed in a scenario's lines, in parts that can each be made alone."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from anek.records import Change, ChangeKind
from anek.voice.english import has_foreign_word, is_english


class LinePart(NamedTuple):
    kind: ChangeKind
    plain: str = ""
    worded: str = ""

    def change(self, turn: int) -> Change:
        return Change(turn=turn, other_language=self._leaves_english(), **self._asdict())

    def _leaves_english(self) -> bool:
        """Only where that is sure: a word that is merely unknown, or "y", may be slang."""
        old, new = (
            set(re.findall(r"\w\w+", text.casefold())) for text in (self.plain, self.worded)
        )
        is_a_phrase = self.kind in ("swap", "wording")
        return is_a_phrase and is_english(self.plain) and any(map(has_foreign_word, new - old))


@dataclass(frozen=True)
class PartedLine:
    """With any choice of its parts, it is still a line that the persona might type."""

    plain: str
    worded: str
    parts: Sequence[LinePart]
    compose: Callable[[Collection[int]], str]
    """The line with the parts of those numbers. Never asked for all of them, or for none."""

    @classmethod
    def whole(cls, plain: str, worded: str) -> "PartedLine":
        parts = [LinePart("wording", plain, worded)] if plain != worded else []
        return cls(plain, worded, parts, lambda _: worded)

    def with_parts(self, numbers: Collection[int]) -> str:
        if not numbers:
            return self.plain
        return self.worded if len(numbers) == len(self.parts) else self.compose(numbers)


class Edit(NamedTuple):
    line: int
    part: int


class Difference:
    def __init__(self, lines: Sequence[PartedLine]) -> None:
        self.lines = lines
        self.plain = [line.plain for line in lines]
        self.worded = [line.worded for line in lines]
        self.edits = [Edit(at, n) for at, line in enumerate(lines) for n in range(len(line.parts))]
        """All of them together give the persona's lines."""

    def apply(self, edits: Sequence[Edit]) -> list[str]:
        """The plain lines with only those edits made."""
        return [
            line.with_parts({edit.part for edit in edits if edit.line == at})
            for at, line in enumerate(self.lines)
        ]

    def in_whole_lines(self) -> "Difference":
        return Difference([PartedLine.whole(line.plain, line.worded) for line in self.lines])
