"""Passes and tries, before and now, in the same words."""

from collections.abc import Iterable
from typing import NamedTuple, Self


class Passes(NamedTuple):
    passed: int = 0
    tries: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> Self:
        counted = list(outcomes)
        return cls(sum(counted), len(counted))

    @classmethod
    def total(cls, parts: Iterable["Passes"]) -> Self:
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def failed(self) -> int:
        return self.tries - self.passed

    def __str__(self) -> str:
        return f"{self.passed} of {self.tries}"


class Evidence(NamedTuple):
    before: Passes
    now: Passes
