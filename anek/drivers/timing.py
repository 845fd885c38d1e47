"""The deadline, the clock and the limits of one turn, which every driver shares."""

import asyncio
from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any, Self

from anek.errors import AgentFault, counted
from anek.net.retry_after import retry_after
from anek.records import Reply

MAX_REPLY_BYTES = 10 * 1024 * 1024
MAX_RETRIES = 5
MAX_EVENTS = 200_000
FIRST_BACKOFF_SECONDS = 0.5


class Stopwatch:
    """Times the agent alone. `async with` it holds one total deadline."""

    def __init__(self, timeout: float) -> None:
        self.stall_hint: Callable[[], str] = lambda: "Raise --timeout if it needs longer."
        self._timeout = timeout
        self._zero = perf_counter()
        self._stopped: float | None = None
        self._first_token: float | None = None
        self._waited = 0.0
        self._retries = 0
        self._size = 0
        self._events = 0

    async def __aenter__(self) -> Self:
        self._deadline = await asyncio.timeout(self._timeout).__aenter__()
        return self

    async def __aexit__(self, *raised: Any) -> None:
        try:
            await self._deadline.__aexit__(*raised)
        except TimeoutError:
            raise self._late() from None

    @property
    def elapsed(self) -> float:
        return perf_counter() - self._zero

    def rewind(self, elapsed: float) -> None:
        """Takes the time since that reading off the clock: it was not the agent's."""
        self._zero = perf_counter() - elapsed

    def stop(self) -> None:
        """The reply is whole here, unless more comes and this is called again."""
        self._stopped = self.elapsed

    def note_text(self) -> None:
        """Only a stream has a first token."""
        if self._first_token is None and self._events:
            self._first_token = self.elapsed

    def count(self, size: int) -> None:
        self._size += size
        if self._size > MAX_REPLY_BYTES:
            raise too_large()

    def count_event(self) -> None:
        """Tiny events cost far more time and memory than their bytes."""
        self._events += 1
        if self._events > MAX_EVENTS:
            raise AgentFault(f"the reply is over the limit of {MAX_EVENTS:,} events")

    def allow(self, seconds: float) -> None:
        """Moves the deadline by a wait that is anek's own."""
        if not self._deadline.expired():
            self._deadline.reschedule((self._deadline.when() or 0) + seconds)

    async def back_off(self, headers: Mapping[str, str]) -> None:
        """Obeys a 429. The wait is recorded, and is no part of the deadline."""
        asked = retry_after(headers)
        seconds = FIRST_BACKOFF_SECONDS * 2**self._retries if asked is None else asked
        if self._retries == MAX_RETRIES:
            raise AgentFault(
                f"the agent answered 429 Too Many Requests {counted(MAX_RETRIES + 1, 'time')} "
                "in a row. Lower --concurrency."
            )
        if self._waited + seconds > self._timeout:
            raise AgentFault(
                f"the agent answered 429 Too Many Requests, and waiting {seconds:g} s more would "
                f"pass the timeout of {self._timeout:g} s. Lower --concurrency or raise --timeout."
            )
        self._retries += 1
        self._waited += seconds
        self.allow(seconds)
        await asyncio.sleep(seconds)

    def stamp(self, reply: Reply) -> Reply:
        """Writes the times on a reply."""
        elapsed = self.elapsed if self._stopped is None else self._stopped
        if elapsed > self._timeout:  # Code that blocks the loop outlives the deadline.
            raise self._late()
        reply.latency_ms = elapsed * 1000
        reply.waited_ms = self._waited * 1000
        if self._first_token is not None:
            reply.first_token_ms = min(self._first_token, elapsed) * 1000
        return reply

    def _late(self) -> AgentFault:
        what = "did not finish its reply" if self._size else "did not answer"
        message = f"the agent timed out: it {what} within {self._timeout:g} s. {self.stall_hint()}"
        return AgentFault(message, timed_out=True)


def too_large() -> AgentFault:
    return AgentFault(f"the reply is over the limit of {MAX_REPLY_BYTES // 2**20} MB")
