"""When a failed model call is tried again, and in which other form."""

import asyncio
import random
import re
from collections import Counter
from dataclasses import replace
from time import perf_counter

from anek.errors import counted
from anek.llm.failures import CallFailed, Trouble
from anek.llm.protocol import Request
from anek.llm.routes import Route
from anek.llm.throttle import MAX_PAUSE_SECONDS, Throttle
from anek.llm.wire import Dialect, ModelAnswer, Wire

FIRST_BACKOFF_SECONDS = 0.5
_ATTEMPTS = {Trouble.BUSY: 4, Trouble.PASSING: 4, Trouble.UNREACHABLE: 4, Trouble.TIMEOUT: 2}
# The throttle waits out a 429, and gives up on a provider that takes nothing. This bounds the one
# call that is turned away again and again while others are answered.
_MOST_PASSED_OVER = 30
# vLLM, Groq and OpenAI set all of max_tokens aside, and refuse a short prompt for lack of room.
_NO_ROOM = re.compile(
    r"maximum context length|Request too large|tokens\W{0,3} (is too large|must be less|exceeds)"
)
_LEAST_ROOM = 1000
# These are about one answer or one schema, and say nothing of the next.
_THIS_CALL_ONLY = re.compile(r"(generate|validate) JSON|too (large|complex)|too many states")
FOR_GOOD = (Trouble.KEY, Trouble.MODEL, Trouble.CREDIT, Trouble.ADDRESS, Trouble.GIVEN_UP)


class Caller:
    """Calls one model, for all the roles that use it."""

    def __init__(self, route: Route, wire: Wire, throttle: Throttle) -> None:
        self.wire = wire
        self.throttle = throttle
        self._speaks_chat = route.provider.api == "openai"
        self._dialect = Dialect("schema", route.provider.token_field)
        self._broken: CallFailed | None = None

    async def call(self, request: Request) -> tuple[ModelAnswer, float]:
        """The answer, and the seconds that the attempt which got it took. Raises CallFailed."""
        async with self.throttle.slots:
            return await self._retrying(request)

    async def _retrying(self, request: Request) -> tuple[ModelAnswer, float]:
        failures: Counter[Trouble] = Counter()
        passed_over: set[int] = set()
        own: Dialect | None = None
        dialect, keep = self._dialect, True
        while True:
            try:
                async with self.throttle.turn():
                    # Chosen only now, to use what others learnt while this call was queued.
                    dialect = own or self._dialect
                    started = perf_counter()
                    answer = await self._attempt(request, dialect)
            except CallFailed as failure:
                failures[failure.cause] += 1
                if failure.cause is Trouble.RATE:
                    passed_over.add(self.throttle.answers)
                    if len(passed_over) < _MOST_PASSED_OVER:
                        continue
                if other := self._another_dialect(failure, request, dialect, failures):
                    keep = keep and not _THIS_CALL_ONLY.search(str(failure))
                    own = other
                elif _may_fit_in_less(failure, request):
                    request = replace(request, max_tokens=request.max_tokens // 2)
                else:
                    await self._wait_or_raise(failure, failures)
                continue
            if own and keep:
                self._dialect = own
            return answer, perf_counter() - started

    async def _attempt(self, request: Request, dialect: Dialect) -> ModelAnswer:
        if self._broken:
            raise CallFailed(self._broken.cause, str(self._broken))
        try:
            async with asyncio.timeout(request.timeout):
                body = await self.wire.send(request, dialect)
            return self.wire.read(body)
        except ValueError as error:
            raise CallFailed(Trouble.PASSING, f"sent an answer that is unusable: {error}") from None
        except CallFailed as failure:
            if failure.cause is Trouble.RATE and (failure.wait or 0) > MAX_PAUSE_SECONDS:
                message = f"asks for a wait of {failure.wait:,.0f} s, and {failure}"
                self._broken = CallFailed(Trouble.CREDIT, message)
                raise self._broken from None
            if failure.cause in FOR_GOOD:
                self._broken = failure
            raise

    def _another_dialect(
        self, failure: CallFailed, request: Request, dialect: Dialect, failures: Counter[Trouble]
    ) -> Dialect | None:
        if failure.cause is Trouble.FORMAT and request.schema and dialect.json_mode != "prompt":
            has_object_mode = self._speaks_chat and dialect.json_mode == "schema"
            return replace(dialect, json_mode="object" if has_object_mode else "prompt")
        if (
            failure.cause is Trouble.TOKEN_FIELD
            and self._speaks_chat
            and failures[failure.cause] == 1
        ):
            older = dialect.token_field == "max_tokens"
            return replace(dialect, token_field="max_completion_tokens" if older else "max_tokens")
        return None

    async def _wait_or_raise(self, failure: CallFailed, failures: Counter[Trouble]) -> None:
        tries = failures[failure.cause]
        if tries >= _ATTEMPTS.get(failure.cause, 1):
            if failures.total() == 1 or failure.cause not in (*_ATTEMPTS, Trouble.RATE):
                raise failure
            after = counted(failures.total(), "attempt")
            raise CallFailed(failure.cause, f"failed {after}, and at the last {failure}")
        backoff = FIRST_BACKOFF_SECONDS * 2 ** (tries - 1) * random.uniform(0.75, 1.25)
        await asyncio.sleep(
            backoff if failure.wait is None else min(failure.wait, MAX_PAUSE_SECONDS)
        )


def _may_fit_in_less(failure: CallFailed, request: Request) -> bool:
    """Only for the voice and the judge: an agent's limit is a part of what is tested."""
    can_shrink = request.schema and request.max_tokens >= 2 * _LEAST_ROOM
    return bool(can_shrink and failure.cause is Trouble.REQUEST and _NO_ROOM.search(str(failure)))
