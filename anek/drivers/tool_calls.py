"""Reads tool calls in the shapes that agents and frameworks report them."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from anek.drivers.events import read_event
from anek.drivers.field_names import is_about_a_tool, is_set, kind_words, plain
from anek.drivers.json_values import decoded
from anek.drivers.paths import ReplyPath
from anek.drivers.reply_builder import PendingCall

# As `plain` spells them. An earlier one wins.
_KEYS = {
    "id": ("toolcallid", "tooluseid", "callid", "id"),
    "name": ("toolname", "toolcallname", "functionname", "name", "tool", "function"),
    "arguments": (
        *("arguments", "args", "input", "toolinput", "toolargs", "toolarguments", "parameters"),
        *(
            "params",
            "inputs",
            "kwargs",
            "argumentsjson",
            "argstext",
            "actioninput",
            "delta",
            "partialjson",
            "inputtextdelta",
            "argstextdelta",
        ),
    ),
    "result": (
        "result",
        "output",
        "response",
        "observation",
        "content",
        "toolresult",
        "tooloutput",
    ),
    "error": ("error", "errortext", "errormessage"),
    "signature": ("extracontent",),
    "duration_ms": ("durationms", "latencyms", "elapsedms"),
}
_KNOWN = {key for keys in _KEYS.values() for key in keys} | {"description", "log"}
_WRAPPERS = {
    *("function", "functioncall", "functionresponse", "toolcall", "tooluse", "toolinvocation"),
    *("tool", "custom", "call", "delta", "contentblock"),
}
_BOOKKEEPING = re.compile(
    r"^(type|kind|event|role|index|status|state|time\w*|\w+edat|\w*(run|message)id)$"
)
_INNER = ("toolcalls", "children", "calls", "subcalls", "steps")
_FAILED_FLAGS = ("iserror", "toolcallerror", "failed")


class ToolCallReader:
    """A stream may send one call in pieces: its arguments bit by bit, and its result later."""

    def __init__(
        self, new_call: Callable[[], PendingCall], paths: Mapping[str, ReplyPath] | None = None
    ) -> None:
        self.calls: list[PendingCall] = []
        self._new_call, self._paths = new_call, paths or {}
        self._known: dict[tuple[str, str], PendingCall] = {}
        self._read: dict[int, Any] = {}

    def has_read(self, item: Any) -> bool:
        return id(item) in self._read

    @cached_property
    def _mentions(self) -> set[str]:
        return {repr((call.name, given)) for call in self.calls for given in (call.given, None)}

    def adds_nothing(self, item: Any) -> bool:
        """Whether it is only another mention of a call that was read. Ask once all are read."""
        piece = _piece_of(_flatten(item))
        name, given = piece.get("name"), PendingCall(arguments=piece.get("arguments")).given
        if name is None:
            call = self._known.get(("id", str(piece.get("id"))))
            if call and call.given:
                return True
            return bool(self.calls) and not given and bool(piece or not _unknown(_flatten(item)))
        return repr((name, given or None)) in self._mentions

    def take(self, item: Any) -> None:
        if isinstance(item, dict):
            if self.has_read(item):  # Two paths may lead to it.
                return
            self._read[id(item)] = item
        if isinstance(item := decoded(item), list):
            for inner in item:
                self.take(inner)
            return
        fields = _flatten(item)
        piece = _piece_of(fields)
        if fields.get("tool") == "" and piece.keys() <= {"id"}:
            return  # Dify's steps all have the key, and leave it empty if they call nothing.
        for name, path in self._paths.items():
            if found := path.find(item):
                piece[name] = found[0]
        call = self._call_for(piece, fields.get("index"))
        if piece.get("arguments") == "" and call.arguments is not None:
            del piece["arguments"]
        if _is_fragment(call.arguments) and isinstance(piece.get("arguments"), str):
            piece["arguments"] = call.arguments + piece["arguments"]
        vars(call).update(piece)
        # Unless arguments are found, any field that we do not know may hold them.
        unknown = _unknown(fields, [path.keys[0] for path in self._paths.values() if path.keys])
        if unknown:
            call.unread = (call.unread or {}) | unknown
        # The calls of an agent that was itself called as a tool.
        for calls in (unknown[key] for key in _INNER if isinstance(unknown.get(key), list)):
            self.take([inner for inner in calls if looks_like_a_call(inner, is_so_named=False)])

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


def looks_like_a_call(item: Any, *, is_so_named: bool) -> bool:
    """`is_so_named` says that it stands under a key such as `tools`."""
    if not isinstance(item, dict):
        return False
    fields = _flatten(item)
    schema = fields.get("parameters")
    piece = _piece_of(fields)
    is_a_definition = (
        "inputschema" in fields
        or (isinstance(schema, dict) and (not schema or "properties" in schema))
        or ("description" in fields and piece.keys() == {"name"} and "status" not in fields)
    )
    if is_a_definition or not isinstance(piece.get("name"), str):
        return False
    has_arguments = fields.keys() & {"arguments", "args", "toolinput", "toolargs"}
    is_typed = is_about_a_tool(kind_words([fields.get("type")])) or fields.keys() & {
        "tool",
        "toolname",
    }
    return bool(is_so_named or has_arguments or is_typed)


def hides_its_name(item: Any) -> bool:
    fields = _flatten(item)
    return "name" not in _piece_of(fields) and not _unknown(fields)


def _piece_of(fields: dict[str, Any]) -> dict[str, Any]:
    piece = {
        field: value
        for field, keys in _KEYS.items()
        if (value := next((fields[k] for k in keys if fields.get(k) not in (None, "")), None))
        is not None
    }
    if "arguments" not in piece and "name" in piece and fields.get("arguments") == "":
        piece["arguments"] = ""
    has_failed = any(is_set(fields.get(flag)) for flag in _FAILED_FLAGS) or (
        kind_words([fields.get("status"), fields.get("state")]) & {"error", "failed", "failure"}
    )
    if has_failed or fields.get("success") is False:
        piece.setdefault("error", piece.get("result") or "it is marked as failed")
    return piece


def _unknown(fields: dict[str, Any], known: Iterable[str] = ()) -> dict[str, Any]:
    skipped = _KNOWN | set(map(plain, known))
    return {
        key: value
        for key, value in fields.items()
        if key not in skipped and not _BOOKKEEPING.search(key)
        if value not in (None, "", [], {}) and not isinstance(value, bool)
    }


def _goes_on(piece: dict[str, Any], call: PendingCall) -> bool:
    """Whether a piece with neither an id nor an index is more of the last call."""
    if "arguments" not in piece:
        return bool(piece.keys() - {"name"}) and call.result is None and call.error is None
    is_open = call.arguments is None or _is_fragment(call.arguments)
    return is_open and "name" not in piece and isinstance(piece["arguments"], str)


def _is_another(piece: dict[str, Any], call: PendingCall) -> bool:
    """Some agents give every call the same id."""
    before = call.arguments
    differs = (
        before and not _is_fragment(before) and piece.get("arguments", before) not in (before, "")
    )
    return "name" in piece and bool(call.name) and bool(differs or piece["name"] != call.name)


def _is_fragment(arguments: Any) -> bool:
    if not isinstance(arguments, str):
        return False
    return not (arguments.endswith("}") and read_event(arguments).is_json)


def _flatten(item: Any) -> dict[str, Any]:
    """The fields of a call and of what wraps it, under their `plain` names."""
    if not isinstance(item, dict):
        return {"name": item}
    fields = {plain(key): value for key, value in item.items()}
    for name in _WRAPPERS & fields.keys():
        if isinstance(fields[name], dict):
            fields |= _flatten(fields.pop(name))
    return fields
