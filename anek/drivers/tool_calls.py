"""Reads tool calls in the shapes that agents and frameworks report them."""

from collections.abc import Callable
from typing import Any

from anek.drivers.events import read_event
from anek.drivers.reply_builder import PendingCall

_KEYS = {
    "id": ("tool_call_id", "toolCallId", "tool_use_id", "call_id", "id"),
    "name": ("name", "tool", "tool_name", "toolName", "function"),
    "arguments": ("arguments", "args", "input", "tool_input", "parameters", "params"),
    "result": ("result", "output", "response", "observation", "content"),
    "error": ("error",),
    "signature": ("extra_content",),
    "duration_ms": ("duration_ms", "durationMs", "latency_ms", "elapsed_ms"),
}


class ToolCallReader:
    """A stream may send one call in pieces: its arguments bit by bit, and its result later."""

    def __init__(self, new_call: Callable[[], PendingCall] = PendingCall) -> None:
        self.calls: list[PendingCall] = []
        self._new_call = new_call
        self._known: dict[tuple[str, str], PendingCall] = {}

    def take(self, item: Any) -> None:
        fields = _flatten(item)
        piece = {
            field: value
            for field, keys in _KEYS.items()
            if (value := next((fields[k] for k in keys if fields.get(k) is not None), "")) != ""
        }
        call = self._call_for(piece, fields.get("index"))
        if _is_fragment(call.arguments) and isinstance(piece.get("arguments"), str):
            piece["arguments"] = call.arguments + piece["arguments"]
        vars(call).update(piece)

    def _call_for(self, piece: dict[str, Any], index: Any) -> PendingCall:
        keys = [
            (k, str(v)) for k, v in (("id", piece.get("id")), ("index", index)) if v is not None
        ]
        call = self._known.get(keys[0]) if keys else None
        if not keys and self.calls and _goes_on(piece, self.calls[-1]):
            call = self.calls[-1]
        if call is None or _is_another(piece, call):
            call = self._new_call()
            self.calls.append(call)
        self._known.update(dict.fromkeys(keys, call))
        return call


def _goes_on(piece: dict[str, Any], call: PendingCall) -> bool:
    """Whether a piece with neither an id nor an index is more of the last call."""
    if "arguments" not in piece:
        return bool(piece.keys() - {"name"}) and call.result is None and call.error is None
    is_open = call.arguments is None or _is_fragment(call.arguments)
    return is_open and "name" not in piece and isinstance(piece["arguments"], str)


def _is_another(piece: dict[str, Any], call: PendingCall) -> bool:
    """Some agents give every call the same id."""
    before = call.arguments
    differs = before and not _is_fragment(before) and piece.get("arguments", before) != before
    return "name" in piece and bool(differs or piece["name"] != call.name)


def _is_fragment(arguments: Any) -> bool:
    if not isinstance(arguments, str):
        return False
    return not (arguments.endswith("}") and read_event(arguments).is_json)


def _flatten(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {"name": item}
    inner = item.get("function")
    return item | {"function": None} | inner if isinstance(inner, dict) else item
