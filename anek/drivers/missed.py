"""Tells a path that misses from a reply that has nothing there. The first must not pass a check."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from anek.drivers.events import Event, excerpt
from anek.drivers.paths import ReplyPath, walk
from anek.errors import Unmeasured
from anek.secrets import Secrets

TOOL_CALLS_KEY = re.compile(r"(tool|function)_?(call|use|invocation)s?|tools_?(used|called)", re.I)
_TOOL_EVENT = re.compile(r"(on_)?(tool|function)([_.-]?(call|use|start)(_start)?)?")
_LEAST_LIKENESS = 0.8


def check_no_call_is_missed(path: ReplyPath, events: Sequence[Event], secrets: Secrets) -> None:
    """For a reply in which no tool call was found."""
    for event in events:
        if event.streamed and (kinds := sorted(filter(_TOOL_EVENT.fullmatch, event.kinds))):
            raise Unmeasured(
                "setup",
                f'no tool call was read, but the stream has a "{kinds[0]}" event: '
                f"{excerpt(event.text, secrets)}. Check tool_calls_path and tool_calls_event.",
            )
    if any([] in path.find(event.data) and not path.items(event.data) for event in events):
        return
    for event in events:
        for at, value in walk(event.data):
            if at and _holds_calls(at[-1], value):
                raise Unmeasured(
                    "setup",
                    f'tool_calls_path "{path.text}" read nothing, but the reply has tool calls at '
                    f'"{".".join(at)}". Set tool_calls_path to that, and check tool_calls_event.',
                )
    check_spelling("tool_calls_path", path, events)


def check_spelling(key: str, path: ReplyPath, events: Sequence[Event]) -> None:
    """A list with nearly the path's name gives a slip away, even while that list is empty."""
    if any(path.find(event.data) for event in events):
        return
    typed = _letters(path.text.rpartition(".")[2])
    for event in events:
        for at, value in walk(event.data):
            if at and isinstance(value, list) and _is_like(typed, _letters(at[-1])):
                raise Unmeasured(
                    "setup",
                    f'{key} "{path.text}" finds nothing, but the reply has a list at '
                    f'"{".".join(at)}". Set {key} to that.',
                )


def _holds_calls(key: str, value: Any) -> bool:
    if TOOL_CALLS_KEY.fullmatch(key):
        return bool(value) and isinstance(value, list | dict)
    return any(
        isinstance(item, dict)
        and (
            item.get("type") == "tool_use"
            or (
                item.keys() & {"name", "tool", "tool_name"}
                and item.keys() & {"arguments", "args", "tool_input"}
            )
        )
        for item in (value if isinstance(value, list) else [value])
    )


def _letters(key: str) -> str:
    return re.sub(r"[_-]", "", key).lower()


def _is_like(typed: str, key: str) -> bool:
    is_as_long = abs(len(typed) - len(key)) <= 1
    return is_as_long and SequenceMatcher(None, typed, key).ratio() >= _LEAST_LIKENESS
