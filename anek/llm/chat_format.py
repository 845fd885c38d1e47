"""Chat Completions on the wire: messages, tool calls and usage, in both directions."""

import json
from collections.abc import Sequence
from typing import Any

from anek.llm.protocol import ModelMessage, ToolRequest, ToolSpec
from anek.records import Usage

# Sums of counts have to fit a float and a database column.
_ABSURD_COUNT = 10**12


def write_messages(system: str | None, messages: Sequence[ModelMessage]) -> list[dict[str, Any]]:
    first = [{"role": "system", "content": system}] if system else []
    return [*first, *map(write_message, messages)]


def write_message(message: ModelMessage) -> dict[str, Any]:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.answers, "content": message.text}
    if not message.tool_requests:
        return {"role": message.role, "content": message.text}
    calls = [
        {
            "id": request.id,
            "type": "function",
            "function": {"name": request.name, "arguments": _write_arguments(request.arguments)},
        }
        for request in message.tool_requests
    ]
    # What came with the calls goes back with them: Gemini's signatures, DeepSeek's reasoning.
    native = message.native if isinstance(message.native, dict) else {}
    for call, original in zip(calls, native.get("tool_calls") or (), strict=False):
        if "extra_content" in original:
            call["extra_content"] = original["extra_content"]
    thinking = {key: native[key] for key in ("reasoning_content",) if native.get(key)}
    return {"role": "assistant", "content": message.text or None, "tool_calls": calls, **thinking}


def write_tools(tools: Sequence[ToolSpec]) -> list[dict[str, Any]]:
    return [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                # MCP may leave out the properties of a tool that has none. OpenAI refuses that.
                "parameters": {"properties": {}, **tool.schema},
            },
        }
        for tool in tools
    ]


def read_message(wire: Any) -> ModelMessage:
    """`choices[0].message`. Raises ValueError when it has another shape."""
    if not isinstance(wire, dict):
        raise ValueError("it holds no message")
    text = read_text(wire.get("content")) or read_text(wire.get("refusal"))
    return ModelMessage("assistant", text, read_tool_calls(wire.get("tool_calls")), native=wire)


def read_text(content: Any) -> str:
    """Content is text, null or a list of parts. Parts that are not text, as thinking, drop out."""
    if isinstance(content, list):
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        return "".join(read_text(part.get("text")) for part in parts)
    return content if isinstance(content, str) else ""


def read_tool_calls(wire: Any) -> list[ToolRequest]:
    """Arguments are decoded where they are JSON, and else stay the text that came."""
    if wire and not isinstance(wire, list):
        raise ValueError("its tool_calls are not a list")
    requests = []
    for number, call in enumerate(wire or (), 1):
        function = call.get("function") if isinstance(call, dict) else None
        if not isinstance(function, dict) or not isinstance(function.get("name"), str):
            raise ValueError("one of its tool calls names no function")
        arguments = _read_arguments(function.get("arguments"))
        requests.append(
            ToolRequest(str(call.get("id") or f"call_{number}"), function["name"], arguments)
        )
    return requests


def read_usage(wire: Any) -> Usage | None:
    """The `usage` of a body or a chunk. None where the server did not count."""
    if not isinstance(wire, dict) or not isinstance(wire.get("prompt_tokens"), int):
        return None
    sent, made = count(wire, "prompt_tokens"), count(wire, "completion_tokens")
    # Gemini bills its thinking, but counts it in the total alone.
    return Usage(input_tokens=sent, output_tokens=max(made, count(wire, "total_tokens") - sent))


def count(wire: Any, key: str) -> int:
    """A number of tokens that may be missing or null."""
    number = wire.get(key) if isinstance(wire, dict) else None
    return number if isinstance(number, int) and 0 < number < _ABSURD_COUNT else 0


def _write_arguments(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _read_arguments(arguments: Any) -> Any:
    if not isinstance(arguments, str):
        return {} if arguments is None else arguments
    try:
        return json.loads(arguments.strip() or "{}")
    except (ValueError, RecursionError):
        return arguments
