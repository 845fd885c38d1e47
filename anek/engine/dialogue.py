"""One trial's session with the agent: takes a slot, makes each turn, and records it."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from time import perf_counter
from typing import Any

from anek.drivers.protocol import Driver, Session
from anek.engine.own_load import OWN_QUEUE
from anek.engine.slots import Slot
from anek.errors import AgentFault, Unmeasured
from anek.records import Reply, Script, Turn
from anek.steps.reading import error_text, is_shown, require_all_read


class Dialogue:
    def __init__(
        self,
        driver: Driver,
        script: Script,
        slot: Slot,
        turns: list[Turn],
        on_start: Callable[[], object],
    ) -> None:
        """Each turn is added to `turns`. `on_start` is called before anything reaches the agent."""
        self.slot = slot
        self._driver, self._script, self._turns, self._on_start = driver, script, turns, on_start
        self._closing = AsyncExitStack()
        self._session: Session | None = None
        self._started = 0.0
        self._restarted = False

    async def turn(
        self, index: int, request: Callable[[Session], Awaitable[Reply]], **said: Any
    ) -> None:
        """Makes a turn for the action at `index`. `said` is the user's side of the Turn."""
        session = await self._open()
        sent_at = perf_counter()

        def record(reply: Reply, *, complete: bool) -> None:
            turn = Turn(
                action=index,
                complete=complete,
                restarted=self._restarted,
                queued_ms=queued.ms,
                start_ms=round((sent_at - self._started) * 1000, 1),
                **said,
                **(vars(reply) | {"latency_ms": round(reply.latency_ms, 1)}),
            )
            self._turns.append(turn)
            self._restarted = False

        came = None
        try:
            with self.slot.requesting() as queued:
                came = await request(session)
            _require_an_answer(came, may_be_an_error=self._script.actions[index].expects_error)
        except (AgentFault, Unmeasured) as fault:
            partial = came or (fault.partial if isinstance(fault, AgentFault) else "")
            came = Reply(partial) if isinstance(partial, str) else partial
            came.latency_ms = came.latency_ms or (perf_counter() - sent_at) * 1000
            record(came, complete=False)
            if isinstance(fault, AgentFault) and fault.timed_out and queued.ms:
                raise Unmeasured("setup", f"{fault}: {OWN_QUEUE}") from None
            raise
        record(came, complete=True)

    async def restart(self) -> None:
        if self._session:  # A trial's first conversation is new anyway.
            await self.slot.take()
            await self._session.restart()
            self._restarted = True

    async def aclose(self) -> None:
        try:
            await self._closing.aclose()
        finally:
            self.slot.give_up()

    async def _open(self) -> Session:
        await self.slot.take()
        if self._session is None:
            self._on_start()
            self._started = perf_counter()
            opening = self._driver.session(self._script.headers, self._script.fields)
            self._session = await self._closing.enter_async_context(opening)
            if self._script.history:
                await self._session.recall(self._script.history)
        return self._session


def _require_an_answer(reply: Reply, *, may_be_an_error: bool) -> None:
    if errors := error_text([reply]):
        if not may_be_an_error:
            raise AgentFault(errors)
    elif not any(is_shown(message) for message in reply.messages):
        require_all_read([reply], "text")
        raise AgentFault("the agent's reply is empty")
