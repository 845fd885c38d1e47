"""The Messages API on the wire."""

from collections.abc import Sequence
from typing import Any

from anek.llm.chat_format import count, read_text
from anek.llm.protocol import ModelMessage, Stop, ToolRequest, ToolSpec
from anek.llm.wire import ModelAnswer, Tokens
from anek.records import Part, ThoughtPart, ToolCall, UnreadPart

_STOPS: dict[str, Stop] = {
    "end_turn": "end",
    "stop_sequence": "end",
    "tool_use": "tools",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "pause_turn": "cut_off",
    "refusal": "refusal",
    "schema_enforcement_failed": "off_schema",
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
    texts = [""]
    requests: list[ToolRequest] = []
    others: list[Part] = []
    for block in content:
        kind, name = str(block.get("type")), block.get("name")
        if kind == "text" and isinstance(block.get("text"), str):
            # Citations split one sentence into blocks, so only another block parts two texts.
            texts[-1] += block["text"]
            continue
        texts.append("")
        if kind == "tool_use" and isinstance(name, str):
            requests.append(ToolRequest(str(block.get("id")), name, block.get("input")))
        elif kind.endswith("_tool_use") and isinstance(name, str):
            others.append(ToolCall(name=name, arguments=block.get("input")))
        elif kind == "thinking" and block.get("thinking"):
            others.append(ThoughtPart(text=str(block["thinking"])))
        elif not kind.endswith(("thinking", "_tool_result")):
            others.append(UnreadPart(data=block, where="content"))
    message = ModelMessage("assistant", "\n".join(filter(None, texts)), requests, native=content)
    # Text before a refusal is what the model wrote until a classifier stopped it.
    stop = "filtered" if reason == "refusal" and message.text else _STOPS[reason]
    return ModelAnswer(message, stop, others)


def read_tokens(usage: Any) -> Tokens | None:
    if not isinstance(usage, dict):
        return None
    read = count(usage, "cache_read_input_tokens")
    written = count(usage, "cache_creation_input_tokens")
    for_an_hour = count(usage.get("cache_creation"), "ephemeral_1h_input_tokens")
    sent = count(usage, "input_tokens") + read + written
    return Tokens(sent, count(usage, "output_tokens"), read, written, for_an_hour)


def _content(message: ModelMessage) -> Any:
    if not isinstance(message.native, list):
        return message.text
    # Thinking must go back as it came, but the API refuses the blank text that it can send itself.
    return [
        block
        for block in message.native
        if block.get("type") != "text" or read_text([block]).strip()
    ]
