"""Finds how many conversations an agent takes at once before its replies slow down.

A development bot may serve one request at a time, and our own queue must not fail it.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise
from math import sqrt
from statistics import median_high, median_low

WIDTHS = (1, 2, 4, 7, 10)
_REPLIES_TO_DECIDE = 3
_REPLIES_REMEMBERED = 30


@dataclass(eq=False)
class Sending:
    """One request that is at the agent. Times are in milliseconds."""

    at: float
    position: int
    """Its place in the agent's queue, if there is one: 1 if no other request was ahead of it."""
    alone: bool
    answered_meanwhile: list[tuple[float, float]] = field(default_factory=list)
    """When each other request was sent and answered."""

    def same_moment_ms(self, now: float) -> float:
        """Requests that are sent within this time of each other may arrive in either order."""
        return (now - self.at) / self.position / 2


class Pace:
    """`limit_ms` is the tightest time limit that the agent's replies must meet."""

    def __init__(self, limit_ms: float) -> None:
        self._limit_ms = limit_ms
        self._level = 0
        self._replies_at_level = 0
        self._open: list[Sending] = []
        self._latencies = [deque[float](maxlen=_REPLIES_REMEMBERED) for _ in WIDTHS]
        self._shares = deque[float](maxlen=_REPLIES_REMEMBERED)
        """What each reply cost the agent, supposing that it waited for all before it."""

    @property
    def width(self) -> int:
        return WIDTHS[self._level]

    def send(self, now: float) -> Sending:
        for other in self._open:
            other.alone = False
        self._open.append(Sending(now, len(self._open) + 1, alone=not self._open))
        return self._open[-1]

    def finish(self, sending: Sending, now: float, *, busy: bool, timed_out: bool) -> float:
        """How long the request stood in a queue of ours. `busy`: others wait for a slot."""
        self._open.remove(sending)
        together = sending.at - sending.same_moment_ms(now)
        for other in () if timed_out else self._open:
            other.answered_meanwhile.append((sending.at, now))
            if other.at > together and other.position < sending.position:
                other.position += 1
                sending.position -= 1
        level = min(bisect_left(WIDTHS, sending.position), len(WIDTHS) - 1)
        self._shares.append((now - sending.at) / sending.position)
        if level or sending.alone:
            self._latencies[level].append(now - sending.at)
            self._replies_at_level += busy and level == self._level
        self._adjust()
        return self._queued_ms(sending, level, now, timed_out)

    def _adjust(self) -> None:
        # Even an agent that serves one at a time keeps the limit at this width. The first few
        # replies may be its quickest, so they count for less.
        doubt = max(1.25, 4 / len(self._shares))
        safe = bisect_right(WIDTHS, self._limit_ms / (doubt * max(*self._shares, 0.001))) - 1
        level = self._level
        if self._replies_at_level >= _REPLIES_TO_DECIDE:
            self._replies_at_level = 0
            level += -1 if self._has_slowed(level) else 1
        level = min(max(level, safe), len(WIDTHS) - 1)
        if level != self._level:
            self._level, self._replies_at_level = level, 0

    def _has_slowed(self, level: int) -> bool:
        """Whether replies are nearer to growing with the load than to staying as they were."""
        lower = next((below for below in reversed(range(level)) if self._latencies[below]), None)
        if lower is None or not self._latencies[level]:
            return False
        growth = sqrt(WIDTHS[level] / WIDTHS[lower])
        return median_high(self._latencies[level]) > growth * median_low(self._latencies[lower])

    def _queued_ms(self, sending: Sending, level: int, now: float, timed_out: bool) -> float:
        """In a queue, work on a request starts as another one is answered."""
        if not self._latencies[0]:
            return 0
        usual = median_low(self._latencies[0])
        answers = [answered for _, answered in sending.answered_meanwhile]
        later = sending.at + sending.same_moment_ms(now)
        if any(sent > later for sent, _ in sending.answered_meanwhile):
            # Later requests went first. It was slow by itself, unless all were served one by one.
            served = pairwise(answers if timed_out else [*answers, now])
            was_queued = all(0.75 * usual < end - start < 1.5 * usual for start, end in served)
        else:
            was_queued = self._has_slowed(level)
        if timed_out:
            starts = [answered for answered in answers if now - answered < 2 * usual]
        else:
            starts = [answered for answered in answers if now - answered > usual / 2]
        return max(starts) - sending.at if was_queued and starts else 0
