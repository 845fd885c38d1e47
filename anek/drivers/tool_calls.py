"""Reads tool calls in the shapes that agents and frameworks report them."""

from typing import Any

from anek.drivers.events import read_event
from anek.drivers.reply_builder import PendingCall, ReplyBuilder
from anek.records import Part

_KEYS = {
    "id": ("tool_call_id", "toolCallId", "tool_use_id", "call_id", "id"),
    "name": ("name", "tool", "tool_name", "toolName", "function"),
    "arguments": ("arguments", "args", "input", "tool_input", "parameters", "params"),
    "result": ("result", "output", "response", "observation", "content"),
    "error": ("error",),
    "extra_content": ("extra_content",),
    "duration_ms": ("duration_ms", "durationMs", "latency_ms", "elapsed_ms"),
}


class ToolCallReader:
    """A stream may send one call in pieces: its arguments bit by bit, and its result later."""

    def __init__(self, reply: ReplyBuilder | None = None) -> None:
        self._new_call = reply.tool_call if reply else PendingCall
        self._calls: list[dict[str, Any]] = []
        self._known: dict[tuple[str, str], dict[str, Any]] = {}

    def take(self, item: Any) -> None:
        fields = _flatten(item)
        piece = {
            field: value
            for field, keys in _KEYS.items()
            if (value := next((fields[k] for k in keys if fields.get(k) is not None), "")) != ""
        }
        call = self._call_for(piece, fields.get("index"))
        if _is_fragment(call.get("arguments")) and isinstance(piece.get("arguments"), str):
            piece["arguments"] = call["arguments"] + piece["arguments"]
        call.update(piece)
        pending, name, duration = call["pending"], call.get("name"), call.get("duration_ms")
        pending.name = name if isinstance(name, str) else ""
        pending.arguments, pending.result = call.get("arguments"), call.get("result")
        pending.error, pending.unread = call.get("error"), None if pending.name else item
        pending.duration_ms = duration if isinstance(duration, int | float) else None

    def _call_for(self, piece: dict[str, Any], index: Any) -> dict[str, Any]:
        keys = [
            (k, str(v)) for k, v in (("id", piece.get("id")), ("index", index)) if v is not None
        ]
        call = self._known.get(keys[0]) if keys else None
        if not keys and self._calls and _goes_on(piece, self._calls[-1]):
            call = self._calls[-1]
        elif not keys and self._calls and "arguments" not in piece and piece.keys() - {"name"}:
            last = self._calls[-1]  # A result with no id belongs to the call that awaits one.
            call = None if last.keys() & {"result", "error"} else last
        if call is None or _is_another(piece, call):
            call = {"pending": self._new_call()}
            self._calls.append(call)
        self._known.update(dict.fromkeys(keys, call))
        return call

    def ids(self) -> list[str]:
        """Empty for a call that came with none."""
        return [str(call.get("id", "")) for call in self._calls]

    def extras(self) -> list[dict[str, Any]]:
        """For each call, what must go back with it: Gemini's signature."""
        return [{key: call[key] for key in call.keys() & {"extra_content"}} for call in self._calls]

    def parts(self) -> list[Part]:
        return [call["pending"].as_part() for call in self._calls]


def _goes_on(piece: dict[str, Any], call: dict[str, Any]) -> bool:
    """Gemini sends the rest of the arguments with neither an id nor an index."""
    is_open = "arguments" not in call or _is_fragment(call["arguments"])
    return is_open and "name" not in piece and isinstance(piece.get("arguments"), str)


def _is_another(piece: dict[str, Any], call: dict[str, Any]) -> bool:
    """Some agents give every call the same id."""
    if "name" not in piece:
        return False
    before = call.get("arguments")
    differs = before and not _is_fragment(before) and piece.get("arguments", before) != before
    return bool(differs or piece["name"] != call.get("name"))


def _is_fragment(arguments: Any) -> bool:
    if not isinstance(arguments, str):
        return False
    return not (arguments.endswith("}") and read_event(arguments).is_json)


def _flatten(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {"name": item}
    inner = item.get("function")
    return item | {"function": None} | inner if isinstance(inner, dict) else item
