"""The loop between a model and its tools, for agents whose tools anek runs."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from anek.drivers.templates import as_text
from anek.errors import counted
from anek.llm.protocol import ModelMessage, ToolRequest
from anek.records import ErrorPart, Message, Part, ToolCall


async def run_tool_loop(
    history: list[ModelMessage],
    ask: Callable[[], Coroutine[Any, Any, tuple[ModelMessage, list[Part]]]],
    run_tool: Callable[[ToolRequest], Coroutine[Any, Any, ToolCall]],
    most_rounds: int,
) -> list[Message]:
    """Asks until the model wants no more tools, and returns one message for each answer.

    `ask` sends `history`, which grows here. It returns the answer as it joins the history, and
    the answer's parts other than the tool requests that anek is to run.
    """
    messages: list[Message] = []
    while True:
        said, parts = await ask()
        requests = said.tool_requests
        if requests and len(messages) == most_rounds:
            why = f"the agent still asked for tools after {counted(most_rounds, 'round')}"
            unanswered = [ToolCall(name=one.name, arguments=one.arguments) for one in requests]
            # A request left unanswered in the history would get the next turn refused.
            said, requests = ModelMessage("assistant", said.text), ()
            parts = [*parts, *unanswered, ErrorPart(text=why)]
        tasks = [asyncio.create_task(run_tool(request)) for request in requests]
        try:
            calls = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        history += [said, *map(_result_message, requests, calls)]
        messages.append(Message(parts=[*parts, *calls]))
        if not requests:
            return [message for message in messages if message.parts]


def _result_message(request: ToolRequest, call: ToolCall) -> ModelMessage:
    text = f"Error: {call.error}" if call.error else as_text(call.result)
    return ModelMessage("tool", text, answers=request.id, is_error=bool(call.error))
