"""One trial's conversation with a Python agent."""

import asyncio
import inspect
from collections.abc import AsyncIterable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from anek.drivers.earlier_turns import EarlierCalls
from anek.drivers.paths import Place
from anek.drivers.protocol import Speaker
from anek.drivers.python.reply import PythonReply
from anek.drivers.python.target import (
    Signature,
    Target,
    is_async,
    read_signature,
    responder_of,
)
from anek.drivers.templates import as_text
from anek.drivers.timing import Stopwatch
from anek.errors import AgentFault, Unmeasured
from anek.inputs.python_file import describe_crash
from anek.inputs.user_code import is_a_crash
from anek.inputs.worker import Worker
from anek.records import ChoicePart, Reply
from anek.secrets import Secrets

_CLOSE_SECONDS = 5
NO_GREETING = "Give the agent a method greet(), which returns its greeting."


@dataclass
class PythonSubject:
    """The agent under test, as all of its conversations share it."""

    given: Any
    target: Target
    shown: str
    timeout: float
    secrets: Secrets
    handoff: Place | None = None


class PythonSession:
    def __init__(
        self, subject: PythonSubject, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> None:
        self._subject = subject
        self._history: list[dict[str, str]] = []
        self._extras: dict[str, Any] = {
            "history": self._history,
            "session_id": str(uuid4()),
            "user_id": str(uuid4()),
            "headers": dict(headers),
            "fields": dict(fields),
        }
        self._agent: Any = subject.given
        self._signature: Signature | None = None
        self._worker: Worker | None = None
        self._is_idle = False
        self._earlier_calls = EarlierCalls("turn")

    async def send(self, message: str) -> Reply:
        signature = await self._ready()
        named = {name: deepcopy(self._extras[name]) for name in signature.extras}
        line = [] if signature.line_keyword else [message]
        named |= {signature.line_keyword: message} if signature.line_keyword else {}
        reply = await self._turn(responder_of(self._agent), *line, **named)
        await self.recall([("user", message), ("assistant", reply.text)])
        return reply

    async def choose(self, choice: ChoicePart) -> Reply:
        return await self.send(as_text(choice.payload) or choice.text)

    async def greet(self) -> Reply:
        await self._ready()
        if not hasattr(self._agent, "greet"):
            raise Unmeasured("setup", NO_GREETING)
        reply = await self._turn(self._agent.greet)
        await self.recall([("assistant", reply.text)])
        return reply

    async def recall(self, history: Sequence[tuple[Speaker, str]]) -> None:
        self._history += [{"role": role, "content": text} for role, text in history]

    async def restart(self) -> None:
        await self.aclose()
        self._history.clear()
        self._extras["session_id"] = str(uuid4())
        self._agent, self._signature = self._subject.given, None

    async def _ready(self) -> Signature:
        self._is_idle = False
        self._signature = self._signature or await self._build()
        return self._signature

    async def _turn(self, function: Any, /, *given: Any, **named: Any) -> Reply:
        watch = Stopwatch(self._subject.timeout)
        reply = PythonReply(watch, self._subject.secrets, self._subject.handoff)
        with reply.builder.kept_on_fault():
            async with watch:
                with _blaming_the_agent():
                    await self._read(
                        lambda: function(*given, **named), is_async(function), watch, reply
                    )
            whole = watch.stamp(reply.finish(self._earlier_calls))
        whole.session_id = self._extras["session_id"]
        self._is_idle = True
        return whole

    async def _read(
        self, call: Callable[[], Any], on_loop: bool, watch: Stopwatch, reply: PythonReply
    ) -> None:
        def start() -> Any:
            watch.rewind(0)
            answer = call()
            if isinstance(answer, Iterator):
                return drain(answer)
            watch.stop()
            return answer

        def drain(pieces: Iterator[Any]) -> PythonReply:
            for piece in pieces:
                if self._worker is None:  # The trial is over, and nobody is listening.
                    break
                reply.take_piece(piece)
            watch.stop()
            return reply

        answer = start() if on_loop else await self._in_thread(start)
        if inspect.isawaitable(answer):
            answer = await answer
            watch.stop()
        if isinstance(answer, Iterator):
            await self._in_thread(lambda: drain(answer))
        elif isinstance(answer, AsyncIterable):
            async for piece in answer:
                reply.take_piece(piece)
            watch.stop()
        elif answer is not reply:
            reply.take_whole(answer)

    async def _build(self) -> Signature:
        target = self._subject.target
        if make := target.make:
            # Async code expects to be built where its loop runs.
            on_loop = inspect.iscoroutinefunction(make) or (
                target.signature and target.signature.is_async
            )
            async with Stopwatch(self._subject.timeout):
                with _blaming_the_agent():
                    made = make() if on_loop else await self._in_thread(make)
                    self._agent = await made if inspect.isawaitable(made) else made
        if target.signature:
            return target.signature
        shown = self._subject.shown
        try:
            signature = read_signature(responder_of(self._agent))
        except ValueError as error:
            message = f"{shown} takes no line, so it should return the agent. Its result {error}."
            raise Unmeasured("setup", message, stops_run=True) from None
        for name in ("headers", "fields", "history"):
            if self._extras[name] and name not in signature.extras:
                message = f'the scenario sets {name}, but {shown} has no parameter named "{name}"'
                raise Unmeasured("setup", message)
        return signature

    async def _in_thread(self, job: Callable[[], Any]) -> Any:
        self._worker = self._worker or Worker()
        return await self._worker.run(job)

    async def aclose(self) -> None:
        try:
            if self._is_idle and self._agent is not self._subject.given:
                # The replies are in, so a fault in tidying up changes no verdict.
                with suppress(AgentFault, TimeoutError), _blaming_the_agent():
                    async with asyncio.timeout(_CLOSE_SECONDS):
                        await self._close_agent()
        finally:
            if self._worker:
                self._worker.close()
                self._worker = None

    async def _close_agent(self) -> None:
        close = getattr(self._agent, "aclose", None) or getattr(self._agent, "close", None)
        if callable(close):
            closed = close() if inspect.iscoroutinefunction(close) else await self._in_thread(close)
            if inspect.isawaitable(closed):
                await closed


@contextmanager
def _blaming_the_agent() -> Iterator[None]:
    try:
        yield
    except (AgentFault, Unmeasured):
        raise
    except BaseException as error:
        if not is_a_crash(error):
            raise
        raise AgentFault(f"the agent raised {describe_crash(error)}") from None
