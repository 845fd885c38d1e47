"""Decides, from repeated tries, whether some words cause a failure, and which."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from math import log
from typing import Protocol

from anek.analysis.statistics.proportions import ALPHA, TOLERANCE, fisher
from anek.explain.difference import Difference, Edit
from anek.explain.shrinking import shrink
from anek.records import Conclusion, Tally

_FIRST_TRIES = 2
_CONFIRMING_TRIES = 3
_MOST_TRIES = 10
_MOST_TRIES_PER_CANDIDATE = 7
_DECIDING_ODDS = log(15)


class Attempts(Protocol):
    @property
    def left(self) -> int: ...

    async def fails(self, lines: Sequence[str]) -> bool:
        """Holds one fresh conversation with those lines."""


@dataclass
class Search:
    difference: Difference
    attempts: Attempts
    is_faithful: Callable[[Sequence[str]], Awaitable[bool]] | None = None
    """Whether shrunk lines still mean what the plain ones do."""
    plain: Tally = field(default_factory=Tally)
    worded: Tally = field(default_factory=Tally)
    confirmed: Tally = field(default_factory=Tally)
    edits: list[Edit] = field(default_factory=list)
    smallest: bool = True
    _answers: dict[tuple[str, ...], bool] = field(default_factory=dict)

    async def conclude(self) -> Conclusion:
        plain, worded = self.plain, self.worded
        await self._fill(_FIRST_TRIES)
        steady = worded.failed == worded.tries == plain.tries == _FIRST_TRIES and not plain.failed
        if steady and await self._narrow(noisy=False):
            return "cause"
        for tries in range(_CONFIRMING_TRIES, _MOST_TRIES + 1):
            await self._fill(tries)
            if min(plain.tries, worded.tries) < tries:
                return "out_of_budget"
            if plain.failed == plain.tries:
                return "plain_fails"
            if not worded.failed and tries > _CONFIRMING_TRIES:
                return "not_reproduced"
            if _fails_more(worded, plain):
                if await self._narrow(noisy=True):
                    return "cause"
                return "flaky" if self.attempts.left else "out_of_budget"
        return "flaky"

    @property
    def failing_lines(self) -> list[str]:
        return self.difference.apply(self.edits)

    async def _narrow(self, *, noisy: bool) -> bool:
        self._answers, self.smallest = {}, True

        async def fails(edits: list[Edit]) -> bool:
            return await self._still_fails(tuple(self.difference.apply(edits)), noisy=noisy)

        self.edits = await shrink(self.difference.edits, fails)
        if self.is_faithful and not await self.is_faithful(self.failing_lines):
            self.difference = self.difference.in_whole_lines()
            self.edits = await shrink(self.difference.edits, fails)
        return await self._confirm(self.failing_lines)

    async def _still_fails(self, lines: tuple[str, ...], *, noisy: bool) -> bool:
        if list(lines) == self.difference.plain:
            return False
        if lines not in self._answers:
            self._answers[lines] = await self._weigh(lines, noisy=noisy)
        return self._answers[lines]

    async def _weigh(self, lines: Sequence[str], *, noisy: bool) -> bool:
        """Do these lines fail as the persona's do, or as the plain ones do? A sequential test."""
        high, low = (
            (tally.failed + 0.5) / (tally.tries + 1) for tally in (self.worded, self.plain)
        )
        odds = 0.0
        for _ in range(_MOST_TRIES_PER_CANDIDATE if noisy else 1):
            # Enough is kept back to confirm whatever has been found.
            if self.attempts.left <= 2 * (_MOST_TRIES if noisy else _CONFIRMING_TRIES):
                self.smallest = False
                return False
            failed = await self._try(lines, Tally())
            odds += log(high / low) if failed else log((1 - high) / (1 - low))
            if abs(odds) >= _DECIDING_ODDS:
                break
        return odds > 0

    async def _confirm(self, lines: Sequence[str]) -> bool:
        """On new tries alone: those that picked these lines are biased towards failing."""
        self.confirmed = Tally()
        for tries in range(1, _MOST_TRIES + 1):
            await self._try_until(lines, self.confirmed, tries)
            await self._try_until(self.difference.plain, self.plain, tries)
            if tries >= _CONFIRMING_TRIES and _fails_more(self.confirmed, self.plain):
                return True
            if tries >= _CONFIRMING_TRIES and not self.confirmed.failed:
                break
        return False

    async def _fill(self, tries: int) -> None:
        await self._try_until(self.difference.worded, self.worded, tries)
        await self._try_until(self.difference.plain, self.plain, tries)

    async def _try_until(self, lines: Sequence[str], tally: Tally, tries: int) -> None:
        while tally.tries < tries and self.attempts.left:
            await self._try(lines, tally)

    async def _try(self, lines: Sequence[str], tally: Tally) -> bool:
        failed = await self.attempts.fails(lines)
        tally.tries += 1
        tally.failed += failed
        return failed


def _fails_more(suspect: Tally, control: Tally) -> bool:
    """Three failures in three against none in three is the least evidence that will do."""
    return fisher(suspect.failed, suspect.tries, control.failed, control.tries) <= ALPHA + TOLERANCE
