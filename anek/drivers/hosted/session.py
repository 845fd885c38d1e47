"""One conversation with a hosted agent: the loop between its model and its tools."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from time import perf_counter

from anek.config.hosted import ModelAgent
from anek.drivers.hosted.tools import Tool, ToolFailed
from anek.drivers.templates import as_text
from anek.errors import AgentFault, Unmeasured, counted, shorten
from anek.llm.protocol import Completion, Model, ModelMessage, Request, ToolRequest
from anek.records import Reply, Span, ToolCall, total_usage
from anek.secrets import Secrets

MAX_RESULT_CHARACTERS = 1_000_000
# Less than this is only the way through anek's own queue.
_NOTABLE_WAIT_MS = 30


@dataclass
class _Turn:
    """Its clock stands still while the provider makes anek wait, which is not the agent's time."""

    started: float = field(default_factory=perf_counter)
    waited_ms: float = 0
    spans: list[Span] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)

    @property
    def elapsed_ms(self) -> float:
        return round((perf_counter() - self.started) * 1000 - self.waited_ms, 1)


@dataclass
class HostedSession:
    config: ModelAgent
    model: Model
    request: Request
    """What every call holds, less the messages."""
    tools: Mapping[str, Tool]
    """By the name that the model sees."""
    timeout: float
    secrets: Secrets
    _messages: list[ModelMessage] = field(default_factory=list)
    _calls: list[ToolCall] = field(default_factory=list)
    _answered: bool = False

    async def send(self, message: str) -> Reply:
        self._answered = False
        self._messages.append(ModelMessage("user", message))
        turn = _Turn()
        try:
            text = await self._loop(turn)
        except TimeoutError:
            late = f"the agent timed out: it did not answer within {self.timeout:g} s"
            raise AgentFault(late, timed_out=True) from None
        except AgentFault:
            self._require_success()
            raise
        self._answered = True
        return Reply(
            text,
            tool_calls=turn.calls,
            context=[as_text(call.result) for call in turn.calls if call.error is None],
            usage=total_usage(span.usage for span in turn.spans if span.usage),
            spans=turn.spans,
            latency_ms=turn.elapsed_ms,
            waited_ms=round(turn.waited_ms, 1) if turn.waited_ms >= _NOTABLE_WAIT_MS else 0,
        )

    def finish(self) -> None:
        """Raises Unmeasured when a whole conversation did not use its tools as it had to."""
        if not self._answered:
            return
        if self.config.require_tool_use and not self._calls:
            raise Unmeasured("setup", "no tool was called, and require_tool_use is set")
        self._require_success()

    def _require_success(self) -> None:
        calls = self._calls
        if self.config.require_tool_success and calls and all(call.error for call in calls):
            why = shorten(self.secrets.scrub(f"{calls[-1].name}: {calls[-1].error}"), 300)
            message = f"every tool call failed, and require_tool_success is set ({why})"
            raise Unmeasured("setup", message)

    async def _loop(self, turn: _Turn) -> str:
        rounds = 0
        while True:
            completion = await self._ask_model(turn)
            said = completion.message
            if completion.stop == "cut_off":
                message = "the reply was cut off at the token limit (max_tokens)"
                raise AgentFault(message, partial=said.text)
            if not said.text.strip() and not said.tool_requests:
                refused = completion.stop == "refusal"
                raise AgentFault(
                    "the model declined to answer" if refused else "the reply is empty"
                )
            if completion.stop == "refusal" or not said.tool_requests:
                self._messages.append(ModelMessage("assistant", said.text))
                return said.text
            if rounds == self.config.max_tool_rounds:
                message = f"still calling tools after {counted(rounds, 'round')} (max_tool_rounds)"
                raise AgentFault(message, partial=said.text)
            rounds += 1
            self._messages += [said, *await self._use_tools(said, turn)]

    async def _ask_model(self, turn: _Turn) -> Completion:
        start = turn.elapsed_ms
        request = replace(self.request, messages=self._messages, timeout=self._left(turn))
        completion = await self.model.complete(request)
        turn.waited_ms += completion.waited_ms
        took = round(turn.elapsed_ms - start, 1)
        name, usage = self.model.name, completion.usage
        turn.spans.append(
            Span(kind="model", name=name, start_ms=start, duration_ms=took, usage=usage)
        )
        return completion

    async def _use_tools(self, said: ModelMessage, turn: _Turn) -> list[ModelMessage]:
        """The calls of one round run side by side."""
        tasks = [asyncio.create_task(self._use(request, turn)) for request in said.tool_requests]
        try:
            async with asyncio.timeout(self._left(turn)):
                calls = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        turn.calls += calls
        self._calls += calls
        return [
            ModelMessage(
                "tool",
                f"Error: {call.error}" if call.error else as_text(call.result),
                answers=request.id,
                is_error=bool(call.error),
            )
            for request, call in zip(said.tool_requests, calls, strict=True)
        ]

    async def _use(self, request: ToolRequest, turn: _Turn) -> ToolCall:
        tool = self.tools.get(request.name)
        call = ToolCall(name=tool.name if tool else request.name, arguments=request.arguments)
        span = Span(kind="tool", name=call.name, start_ms=turn.elapsed_ms, duration_ms=0)
        turn.spans.append(span)
        try:
            if not tool:
                raise ToolFailed(f'there is no tool "{request.name}"')
            if not isinstance(request.arguments, dict):
                raise ToolFailed("the arguments are not a JSON object")
            result = await tool.run(request.arguments)
            if len(as_text(result)) > MAX_RESULT_CHARACTERS:
                raise ToolFailed(f"the result is over {MAX_RESULT_CHARACTERS:,} characters")
            call.result = result
        except ToolFailed as failure:
            call.error = span.error = str(failure)
        call.duration_ms = span.duration_ms = round(turn.elapsed_ms - span.start_ms, 1)
        return call

    def _left(self, turn: _Turn) -> float:
        if (seconds := self.timeout - turn.elapsed_ms / 1000) <= 0:
            raise TimeoutError
        return seconds
