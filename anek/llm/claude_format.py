"""The Messages API on the wire."""

from collections.abc import Sequence
from typing import Any

from anek.llm.chat_format import count, read_text
from anek.llm.protocol import ModelMessage, Stop, ToolRequest, ToolSpec
from anek.llm.wire import ModelAnswer, Tokens

_STOPS: dict[str, Stop] = {
    "end_turn": "end",
    "stop_sequence": "end",
    "tool_use": "tools",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "pause_turn": "cut_off",
    "refusal": "refusal",
}


def write_messages(messages: Sequence[ModelMessage]) -> list[dict[str, Any]]:
    written: list[dict[str, Any]] = []
    results: list[dict[str, Any]] = []
    for message in messages:
        if message.role != "tool":
            results = []
            written.append({"role": message.role, "content": _content(message)})
            continue
        # The results of one round of calls must share one user message.
        if not results:
            written.append({"role": "user", "content": results})
        result = {"type": "tool_result", "tool_use_id": message.answers, "content": message.text}
        results.append({**result, "is_error": message.is_error})
    return written


def write_tools(tools: Sequence[ToolSpec]) -> list[dict[str, Any]]:
    return [
        {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
        for tool in tools
    ]


def read_answer(body: dict[str, Any]) -> ModelAnswer:
    content, reason = body.get("content"), str(body.get("stop_reason"))
    if not isinstance(content, list) or not all(isinstance(block, dict) for block in content):
        raise ValueError("it holds no content")
    if reason not in _STOPS:
        raise ValueError(f"it stopped for the reason {reason}")
    requests = [
        ToolRequest(str(block.get("id")), str(block.get("name")), block.get("input"))
        for block in content
        if block.get("type") == "tool_use"
    ]
    message = ModelMessage("assistant", read_text(content), requests, native=content)
    if not isinstance(usage := body.get("usage"), dict):
        return ModelAnswer(message, _STOPS[reason], None)
    read = count(usage, "cache_read_input_tokens")
    written = count(usage, "cache_creation_input_tokens")
    sent = count(usage, "input_tokens") + read + written
    return ModelAnswer(
        message, _STOPS[reason], Tokens(sent, count(usage, "output_tokens"), read, written)
    )


def _content(message: ModelMessage) -> Any:
    if not isinstance(message.native, list):
        return message.text
    # Thinking must go back as it came, but the API refuses the blank text that it can send itself.
    return [
        block
        for block in message.native
        if block.get("type") != "text" or read_text([block]).strip()
    ]
