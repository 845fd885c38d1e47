"""One conversation with a hosted agent: the loop between its model and its tools."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter

from anek.config.hosted import ModelAgent
from anek.drivers.hosted.tools import Tool, ToolFailed
from anek.drivers.protocol import Speaker
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import as_text
from anek.drivers.tool_loop import run_tool_loop
from anek.errors import AgentFault, Unmeasured, shorten
from anek.llm.protocol import Completion, Model, ModelMessage, Request, ToolRequest
from anek.records import ChoicePart, ErrorPart, Message, Part, Reply, Span, ToolCall, total_usage
from anek.secrets import Secrets

MAX_RESULT_CHARACTERS = 1_000_000
# Less than this is only the way through anek's own queue.
_NOTABLE_WAIT_MS = 30
_BROKEN_OFF = {
    "cut_off": "the reply was cut off at the token limit (max_tokens)",
    "filtered": "the provider's content filter stopped the reply",
    "off_schema": "the reply did not fit the agent's schema (schema_enforcement_failed)",
}


@dataclass
class _Turn:
    """Its clock stands still while the provider makes anek wait, which is not the agent's time."""

    started: float = field(default_factory=perf_counter)
    waited_ms: float = 0
    spans: list[Span] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    """All that has come so far, for a turn that runs out of time."""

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
        earlier = list(self._messages)
        self._messages.append(ModelMessage("user", message))
        turn = _Turn()
        ask, use = partial(self._ask_model, turn), partial(self._use, turn)
        try:
            messages = await run_tool_loop(self._messages, ask, use, self.config.max_tool_rounds)
        except TimeoutError:
            late = f"the agent timed out: it did not answer within {self.timeout:g} s"
            came = Reply(messages=[Message(parts=turn.parts)], sees_tools=True, spans=turn.spans)
            raise AgentFault(late, partial=came, timed_out=True) from None
        reply = Reply(
            messages=messages,
            sees_tools=True,
            usage=total_usage(span.usage for span in turn.spans if span.usage),
            spans=turn.spans,
            latency_ms=turn.elapsed_ms,
            waited_ms=round(turn.waited_ms, 1) if turn.waited_ms >= _NOTABLE_WAIT_MS else 0,
        )
        reply.context = [as_text(c.result) for c in reply.parts(ToolCall) if c.result is not None]
        self._answered = bool(reply.text) and not any(reply.parts(ErrorPart))
        if not self._answered:
            self._require_success()
        # Providers refuse an empty message, and a filter would stop each turn after its cause.
        if not self._messages[-1].text.strip():
            self._messages = self._messages[:-1] if self._answered else earlier
        return reply

    async def choose(self, choice: ChoicePart) -> Reply:
        return await self.send(choice.text)

    async def greet(self) -> Reply:
        raise Unmeasured("setup", "an agent of type model never speaks first")

    async def recall(self, history: Sequence[tuple[Speaker, str]]) -> None:
        self._messages += [ModelMessage(role, text) for role, text in history]

    async def restart(self) -> None:
        self._messages = []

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

    async def _ask_model(self, turn: _Turn) -> tuple[ModelMessage, list[Part]]:
        start = turn.elapsed_ms
        request = replace(self.request, messages=self._messages, timeout=self._left(turn))
        completion = await self.model.complete(request)
        turn.waited_ms += completion.waited_ms
        took = round(turn.elapsed_ms - start, 1)
        name, usage = self.model.name, completion.usage
        turn.spans.append(
            Span(kind="model", name=name, start_ms=start, duration_ms=took, usage=usage)
        )
        said, parts = self._read(completion)
        turn.parts += parts
        return said, parts

    def _read(self, completion: Completion) -> tuple[ModelMessage, list[Part]]:
        said, answer = completion.message, ReplyBuilder(self.secrets)
        if completion.stop == "off_schema":
            said = ModelMessage("assistant", "")
        for part in completion.other_parts:
            answer.add(part)
        answer.text(said.text)
        if completion.stop in _BROKEN_OFF:
            answer.error(_BROKEN_OFF[completion.stop])
        elif completion.stop == "refusal" and not said.text.strip():
            answer.error("the model declined to answer")
        if answer.has_failed or completion.stop == "refusal":
            for unused in said.tool_requests:
                answer.tool_call(name=unused.name, arguments=unused.arguments)
            # A request left unanswered in the history would get the next turn refused.
            said = ModelMessage("assistant", said.text)
        return said, [part for parts in answer.parts() for part in parts]

    async def _use(self, turn: _Turn, request: ToolRequest) -> ToolCall:
        tool = self.tools.get(request.name)
        call = ToolCall(name=tool.name if tool else request.name, arguments=request.arguments)
        span = Span(kind="tool", name=call.name, start_ms=turn.elapsed_ms, duration_ms=0)
        turn.spans.append(span)
        turn.parts.append(call)
        self._calls.append(call)
        try:
            if not tool:
                raise ToolFailed(f'there is no tool "{request.name}"')
            if not isinstance(request.arguments, dict):
                raise ToolFailed("the arguments are not a JSON object")
            async with asyncio.timeout(self._left(turn)):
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
