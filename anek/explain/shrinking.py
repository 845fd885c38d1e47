"""Delta debugging: the smallest subset that still fails."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T")


async def shrink(parts: Sequence[T], fails: Callable[[list[T]], Awaitable[bool]]) -> list[T]:
    """Given that all parts together fail and none passes, a subset from which none can be taken.

    This is ddmin (Zeller and Hildebrandt, 2002). `fails` should remember its answers.
    """
    kept, pieces = list(parts), 2
    while len(kept) > 1:
        cuts = [len(kept) * piece // pieces for piece in range(pieces + 1)]
        spans = list(pairwise(cuts))
        alone = [(kept[start:end], 2) for start, end in spans]
        without = [(kept[:start] + kept[end:], pieces - 1) for start, end in spans if pieces > 2]
        for candidate, next_pieces in alone + without:
            if await fails(candidate):
                kept, pieces = candidate, min(next_pieces, len(candidate))
                break
        else:
            if pieces == len(kept):
                break
            pieces = min(pieces * 2, len(kept))
    return kept
