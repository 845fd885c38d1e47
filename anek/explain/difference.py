"""What a persona changed in a scenario's lines, in parts that can each be made alone."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from anek.records import ChangeKind


class LinePart(NamedTuple):
    kind: ChangeKind
    plain: str = ""
    worded: str = ""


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
