"""Estimates the work that timed-out requests have left at an agent.

A bot that serves one request at a time still serves those that nobody waits for, so a trial that
is sent behind them is not alone.
"""

from collections import deque

# The mean may rest on a handful of replies.
_MARGIN = 1.5


class Backlog:
    def __init__(self) -> None:
        self._abandoned: deque[float] = deque()
        """When each request was sent that no later one has been answered after."""
        self._answers = 0
        self._serving = self._last_answer = 0.0

    def answered(self, sent_at: float, now: float) -> None:
        self._answers += 1
        self._serving += now - max(sent_at, self._last_answer)
        self._last_answer = now
        while self._abandoned and self._abandoned[0] < sent_at:
            self._abandoned.popleft()

    def abandoned(self, sent_at: float) -> None:
        self._abandoned.append(sent_at)

    def seconds_left(self, now: float) -> float:
        """Next to none for an agent that serves many at once, or that never answered."""
        if not (self._abandoned and self._answers):
            return 0
        work = len(self._abandoned) * self._serving / self._answers * _MARGIN
        return max(0, max(self._last_answer, self._abandoned[0]) + work - now)
