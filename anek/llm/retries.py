"""When a failed model call is tried again, and in which other form."""

import asyncio
import random
import re
from collections import Counter
from dataclasses import replace
from time import perf_counter

from anek.errors import counted
from anek.llm.billing import Bill
from anek.llm.failures import CallFailed, Trouble
from anek.llm.protocol import Request
from anek.llm.responses_format import CHAT_ONLY
from anek.llm.routes import Route
from anek.llm.throttle import MAX_PAUSE_SECONDS, Throttle
from anek.llm.wire import Dialect, ModelAnswer, Wire, tier_in

FIRST_BACKOFF_SECONDS = 0.5
FOR_GOOD = (Trouble.KEY, Trouble.MODEL, Trouble.CREDIT, Trouble.ADDRESS, Trouble.GIVEN_UP)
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


class Caller:
    """Calls one model, for all the roles that use it."""

    def __init__(self, route: Route, wire: Wire, throttle: Throttle) -> None:
        self.wire = wire
        self.throttle = throttle
        self._route = route
        self._learnt: dict[Dialect, Dialect] = {}
        """The dialect that worked, by the one that was tried first."""
        self._broken: CallFailed | None = None

    async def call(self, request: Request, bill: Bill) -> tuple[ModelAnswer, float]:
        """The answer, and the seconds that the attempt which got it took. Raises CallFailed."""
        async with self.throttle.slots:
            try:
                return await self._retrying(request, bill)
            except CallFailed as failure:
                if failure.cause in FOR_GOOD:
                    self._broken = failure
                raise

    def give_up(self, failure: CallFailed) -> None:
        """Calls that wait for their turn fail in the same way, and are not sent."""
        self._broken = self._broken or CallFailed(Trouble.REQUEST, str(failure))

    async def _retrying(self, request: Request, bill: Bill) -> tuple[ModelAnswer, float]:
        failures: Counter[Trouble] = Counter()
        passed_over: set[int] = set()
        first = dialect = self._first_dialect(request)
        own: Dialect | None = None
        is_lesson = True
        while True:
            try:
                async with bill.holding(), self.throttle.turn():
                    # Chosen only now, to use what others learnt while this call was queued.
                    dialect = own or self._learnt.get(first, first)
                    started = perf_counter()
                    answer = await self._attempt(request, dialect, bill)
            except CallFailed as failure:
                failures[failure.cause] += 1
                if failure.cause is Trouble.TIMEOUT:
                    bill.charge(None)
                if failure.cause is Trouble.RATE:
                    passed_over.add(self.throttle.answers)
                    if len(passed_over) < _MOST_PASSED_OVER:
                        continue
                if other := self._another_dialect(failure, request, dialect, failures):
                    is_lesson = is_lesson and not _THIS_CALL_ONLY.search(str(failure))
                    own = other
                elif _may_fit_in_less(failure, request):
                    request = replace(request, max_tokens=request.max_tokens // 2)
                else:
                    await _wait_or_raise(failure, failures)
                continue
            if own and is_lesson:
                self._learnt[first] = own
            return answer, perf_counter() - started

    async def _attempt(self, request: Request, dialect: Dialect, bill: Bill) -> ModelAnswer:
        if self._broken:
            raise CallFailed(self._broken.cause, str(self._broken))
        try:
            async with asyncio.timeout(request.timeout):
                body = await self.wire.send(request, dialect)
        except TimeoutError:
            bill.charge(None)
            raise
        except CallFailed as failure:
            if tokens := self.wire.tokens(failure.usage):
                bill.charge(tokens)
            if failure.cause is Trouble.RATE and (failure.wait or 0) > MAX_PAUSE_SECONDS:
                message = f"asks for a wait of {failure.wait:,.0f} s, and {failure}"
                raise CallFailed(Trouble.CREDIT, message) from None
            raise
        if tokens := self.wire.tokens(body.get("usage")):
            # The answer says how it was served, which a setting of the account can decide.
            tokens = replace(tokens, tier=tier_in(body, body["usage"]))
        try:
            answer = self.wire.read(body, dialect)
        except ValueError as error:
            if tokens:
                bill.charge(tokens)
            raise CallFailed(Trouble.PASSING, f"sent an answer that is unusable: {error}") from None
        # A gateway that does not count fills in zeros, though no answer takes no tokens.
        bill.charge(tokens if tokens and tokens.sent + tokens.made else None)
        return answer

    def _first_dialect(self, request: Request) -> Dialect:
        """A gateway in OpenAI's place may lack the Responses API, so only tools go there first."""
        route, provider = self._route, self._route.provider
        suits = provider.has_responses and not CHAT_ONLY & request.options.keys()
        guess = suits and (bool(request.tools) or route.url == provider.url)
        responses = route.config.api == "responses" if route.config.api else guess
        return Dialect("schema", provider.token_field, responses)

    def _another_dialect(
        self, failure: CallFailed, request: Request, dialect: Dialect, failures: Counter[Trouble]
    ) -> Dialect | None:
        cause, is_openai = failure.cause, self._route.provider.api == "openai"
        if cause is Trouble.FORMAT and request.schema and dialect.json_mode != "prompt":
            has_object_mode = is_openai and dialect.json_mode == "schema"
            return replace(dialect, json_mode="object" if has_object_mode else "prompt")
        if not is_openai or failures[cause] > 1 or self._broken:
            return None
        if cause is Trouble.TOKEN_FIELD:
            older = dialect.token_field == "max_tokens"
            return replace(dialect, token_field="max_completion_tokens" if older else "max_tokens")
        if cause is Trouble.WANTS_RESPONSES and not dialect.responses:
            return replace(dialect, responses=True)
        may_lack_it = cause in (Trouble.MODEL, Trouble.ADDRESS) and not self._route.config.api
        if dialect.responses and may_lack_it:
            return replace(dialect, responses=False)
        return None


async def _wait_or_raise(failure: CallFailed, failures: Counter[Trouble]) -> None:
    tries = failures[failure.cause]
    if tries >= _ATTEMPTS.get(failure.cause, 1):
        if failures.total() == 1 or failure.cause not in (*_ATTEMPTS, Trouble.RATE):
            raise failure
        after = counted(failures.total(), "attempt")
        raise CallFailed(failure.cause, f"failed {after}, and at the last {failure}")
    backoff = FIRST_BACKOFF_SECONDS * 2 ** (tries - 1) * random.uniform(0.75, 1.25)
    await asyncio.sleep(backoff if failure.wait is None else min(failure.wait, MAX_PAUSE_SECONDS))


def _may_fit_in_less(failure: CallFailed, request: Request) -> bool:
    """Only for the voice and the judge: an agent's limit is a part of what is tested."""
    can_shrink = request.schema and request.max_tokens >= 2 * _LEAST_ROOM
    return bool(can_shrink and failure.cause is Trouble.CONTENT and _NO_ROOM.search(str(failure)))
