"""Chat Completions on the wire: messages, tool calls and usage, in both directions."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from anek.llm.protocol import ModelMessage, Request, Stop, ToolRequest, ToolSpec
from anek.llm.wire import Dialect, ModelAnswer, Tokens
from anek.records import Part, ThoughtPart, UnreadPart, Usage

# Sums of counts have to fit a float and a database column.
_ABSURD_COUNT = 10**12
_SENT_BACK = ("reasoning_content", "reasoning_details", "extra_content")
_NOT_READ: dict[str, Literal["text", "tools"]] = {
    "audio": "text",
    "images": "text",
    "function_call": "tools",
    "executed_tools": "tools",
}
_STOPS: dict[str, Stop] = {
    "length": "cut_off",
    "model_length": "cut_off",
    "content_filter": "filtered",
    # A gateway may pass on Claude's and Gemini's own reasons.
    "max_tokens": "cut_off",
    "safety": "filtered",
    "recitation": "filtered",
    "prohibited_content": "filtered",
}
_FAILURES = ("error", "abort", "insufficient_system_resource", "malformed_function_call")


def write_request(request: Request, system: str, dialect: Dialect) -> dict[str, Any]:
    body = {**request.options, "messages": write_messages(system, request.messages)}
    if request.tools:
        body["tools"] = write_tools(request.tools)
    if request.schema and dialect.json_mode == "schema":
        schema = {"name": "answer", "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif request.schema and dialect.json_mode == "object":
        body["response_format"] = {"type": "json_object"}
    return body | {dialect.token_field: request.max_tokens}


def write_messages(system: str | None, messages: Sequence[ModelMessage]) -> list[dict[str, Any]]:
    first = [{"role": "system", "content": system}] if system else []
    return [*first, *map(write_message, messages)]


def write_message(message: ModelMessage) -> dict[str, Any]:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.answers, "content": message.text}
    # What came with an answer goes back with it: DeepSeek's and OpenRouter's reasoning, and
    # Gemini's signatures. DeepSeek wants the key even where it was empty.
    native = message.native if isinstance(message.native, dict) else {}
    thinking = {key: native[key] for key in _SENT_BACK if native.get(key) is not None}
    if not message.tool_requests:
        return {"role": message.role, "content": message.text, **thinking}
    calls = [
        {
            "id": request.id,
            "type": "function",
            "function": {"name": request.name, "arguments": write_arguments(request.arguments)},
        }
        for request in message.tool_requests
    ]
    for call, original in zip(calls, native.get("tool_calls") or (), strict=False):
        if "extra_content" in original:
            call["extra_content"] = original["extra_content"]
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


def read_answer(body: dict[str, Any]) -> ModelAnswer:
    choices = body.get("choices")
    if not (isinstance(choices, list) and choices and isinstance(choices[0], dict)):
        raise ValueError("it holds no choices")
    reason = str(choices[0].get("finish_reason")).lower()
    if reason.endswith(_FAILURES) or choices[0].get("error"):
        raise ValueError(f"it ended in an error ({choices[0].get('error') or reason})")
    message = read_message(choices[0].get("message") or ({} if reason in _STOPS else None))
    ended: Stop = "tools" if message.tool_requests else "end"
    stop = "refusal" if message.native.get("refusal") else _STOPS.get(reason, ended)
    return ModelAnswer(message, stop, list(read_other_parts(message.native)))


def read_other_parts(message: dict[str, Any]) -> Iterator[Part]:
    """The thoughts of a message or a delta, and what it holds that anek does not read."""
    thought = read_text(message.get("reasoning_content")) or read_text(message.get("reasoning"))
    if thought:
        yield ThoughtPart(text=thought)
    content = message.get("content")
    for block in content if isinstance(content, list) else [content] if content else []:
        if isinstance(block, dict) and block.get("type") in ("thinking", "reasoning"):
            yield ThoughtPart(text=read_text(block.get("thinking") or block.get("text")))
        elif block is content and isinstance(block, str):
            continue
        elif block is content or _text_in(block) is None:
            yield UnreadPart(data=block, where="content")
    for key, may_hold in _NOT_READ.items():
        if message.get(key):
            yield UnreadPart(data=message[key], may_hold=may_hold, where=key)


def read_message(wire: Any) -> ModelMessage:
    """`choices[0].message`. Raises ValueError when it has another shape."""
    if not isinstance(wire, dict):
        raise ValueError("it holds no message")
    text = "\n".join(filter(None, map(read_text, (wire.get("content"), wire.get("refusal")))))
    return ModelMessage("assistant", text, read_tool_calls(wire.get("tool_calls")), native=wire)


def read_text(content: Any) -> str:
    """Content is text, null or a list of parts. Parts that are not text, as thinking, drop out."""
    if isinstance(content, list):
        return "".join(_text_in(block) or "" for block in content)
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
        arguments = read_arguments(function.get("arguments"))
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


def read_tokens(wire: Any) -> Tokens | None:
    if not (usage := read_usage(wire)):
        return None
    details = wire.get("prompt_tokens_details")
    cache = count(details, "cached_tokens"), count(details, "cache_write_tokens")
    return Tokens(usage.input_tokens, usage.output_tokens, *cache)


def count(wire: Any, key: str) -> int:
    """A number of tokens that may be missing or null."""
    number = wire.get(key) if isinstance(wire, dict) else None
    return number if isinstance(number, int) and 0 < number < _ABSURD_COUNT else 0


def _text_in(block: Any) -> str | None:
    if isinstance(block, dict) and (kind := block.get("type")) in ("text", "refusal"):
        block = block.get(kind)
    return block if isinstance(block, str) else None


def write_arguments(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def read_arguments(arguments: Any) -> Any:
    if not isinstance(arguments, str):
        return {} if arguments is None else arguments
    try:
        return json.loads(arguments.strip() or "{}")
    except (ValueError, RecursionError):
        return arguments
