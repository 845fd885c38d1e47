"""Finds what an agent sent and no path read, so that no negative check passes over it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from anek.drivers import field_names as names
from anek.drivers.bubbles import HOW_TO_READ
from anek.drivers.events import DONE, Event, excerpt, what_came
from anek.drivers.field_names import is_never_shown, kind_words, plain, words_of
from anek.drivers.json_values import listed
from anek.drivers.layout import ReplyLayout
from anek.drivers.paths import WHOLE, Place, ReplyPath, guess_text_path, is_html, walk
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.tool_calls import ToolCallReader, hides_its_name, looks_like_a_call
from anek.errors import Unmeasured
from anek.secrets import Secrets

_LEAST_LIKENESS = 0.8
# Most events of these kinds are bookkeeping, but a text in one may be shown.
_MAY_SPEAK = {"message", "step", "start", "started", "begin"}
_ACTION_KEYS = ("action", "actions")
_CALLING = {"tool", "tools", "function", "functions", "call", "calls", "actions", "invocations"}
_OFFERED = re.compile(
    r"(^|\.)(agent|assistant|bot|model|capabilities|settings|options)\.(tools|functions)$"
)
_COUNT_OF_CALLS = re.compile(r"(num|n)?(tool|function)s?(calls?|uses?|used)(count|made)?")
_NOT_THIS_TURNS = {
    *("available", "allowed", "enabled", "definitions", "config", "request", "choice", "ids"),
    *("history", "earlier", "previous", "past", "suggested"),
}


def keep_missed_text(
    events: Sequence[Event], layout: ReplyLayout, known: str, reply: ReplyBuilder
) -> None:
    """For events of a stream in which nothing was read. Text that only repeats `known` is noise."""
    places = [place for place in (layout.tool_calls, layout.context, layout.handoff) if place]
    paths = [*(place.path for place in places), layout.session, layout.end_path]
    skipped = layout.ignored | {plain(key) for path in paths if path for key in path.keys[-1:]}
    # By event and key, since a text that is not read may come in deltas too.
    missed: dict[tuple[str, str], list[str]] = defaultdict(list)
    for event in events:
        kind = kind_words(event.names)
        if any(place.path.is_whole and place.covers(event) for place in places):
            continue
        if kind & names.NOISE_KINDS:
            if kind & _MAY_SPEAK and (said := _own_words(event.data, known)):
                reply.aside(said, min(event.kinds))
            continue
        for key, value in _shown_values("", event.data, skipped):
            if kind & names.PROGRESS_KINDS:
                if plain(key) in names.TEXT | names.CARD_LINES:
                    reply.thought(f"{value}\n", may_be_shown=True)
            elif isinstance(value, str) or not kind <= names.END_KINDS:
                missed[min(event.kinds, default="an event"), key].append(str(value))
    known = "".join(known.split())
    unread: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for (where, key), pieces in missed.items():
        if "".join("".join(pieces).split()) not in known:
            unread[where][key] = pieces
    for where, data in unread.items():
        reply.unread(data, where, "text", HOW_TO_READ)


def _shown_values(key: str, data: Any, skipped: Collection[str]) -> Iterator[tuple[str, Any]]:
    if isinstance(data, list):
        for item in data:
            yield from _shown_values(key, item, skipped)
    elif isinstance(data, dict):
        for inner, value in data.items():
            name = plain(inner)
            is_noise = is_never_shown(inner) and name not in names.TEXT
            if not (is_noise or name in skipped or names.TOOL_CALLS.fullmatch(name)):
                yield from _shown_values(inner, value, skipped)
    elif data and not isinstance(data, bool) and data != DONE:
        yield key, data


def _own_words(data: Any, known: str) -> list[str]:
    fields = data.items() if isinstance(data, dict) else ()
    texts = (value for key, value in fields if plain(key) in names.TEXT and isinstance(value, str))
    return [text for text in texts if "".join(text.split()) not in known]


def keep_missed_calls(
    events: Sequence[Event], layout: ReplyLayout, tools: ToolCallReader, reply: ReplyBuilder
) -> None:
    """Keeps as unread whatever looks like a tool call, unless it repeats one that was read."""
    calls = layout.tool_calls
    missed: dict[str, list[Any]] = {}
    for event in events:
        if tools.has_read(event.data):
            continue
        for key in _ACTION_KEYS if isinstance(event.data, dict) else ():
            if event.data.get(key) and key not in layout.ignored and _is_names(event.data[key]):
                reply.aside(event.data[key], key, "tools")
        kind = kind_words(event.names) if event.streamed else set()
        if names.is_about_a_tool(kind) and not kind & _NOT_THIS_TURNS:
            is_read = bool(calls and calls.covers(event) and calls.path.find(event.data))
            if not is_read and not tools.adds_nothing(event.data):
                missed.setdefault(f'the "{min(event.kinds)}" event', []).append(event.data)
            continue
        for where, value in _calls_in(event.data, "", tools, layout.ignored):
            if not tools.adds_nothing(value):
                missed.setdefault(where, []).append(value)
    path = calls.path if calls else None
    if path and not missed and not tools.calls and (near := _list_named_like(path, events)):
        missed[near] = []
    how = f'tool_calls_path "{path.text}" (or tool_calls_event) misses it. ' if path else ""
    for call in tools.calls if any(missed.values()) else ():
        call.unread = call.unread or missed  # It counts only for a call with no arguments.
    for where, data in missed.items():
        # A call that does not show its name could be of any tool.
        known = None if any(map(hides_its_name, data)) else data
        reply.unread(known, where, "tools", f"{how}If it is no call, list its name under ignore.")


def _is_names(value: Any) -> bool:
    return all(isinstance(one, str) and re.fullmatch(r"[\w.-]+", one) for one in listed(value))


def _calls_in(
    data: Any, where: str, tools: ToolCallReader, ignored: Collection[str]
) -> Iterator[tuple[str, Any]]:
    words = set(words_of(where.rpartition(".")[2]))
    # A bare name there is a tool that the agent has. With arguments, it is still a call.
    words = set() if _OFFERED.search(where) else words
    is_so_named = bool(words & _CALLING)
    for item in listed(data):
        if tools.has_read(item):
            continue
        if isinstance(item, list):
            yield from _calls_in(item, where, tools, ignored)
        elif looks_like_a_call(item, is_so_named=is_so_named):
            yield where or WHOLE, item
        elif isinstance(item, str) and _names_a_tool(item, words):
            yield where, item
        elif isinstance(item, dict):
            for key, value in item.items():
                is_nested = isinstance(value, dict | list)
                if plain(key) in ignored or _NOT_THIS_TURNS.intersection(words_of(key)):
                    continue
                if plain(key) == "partialjson" and value:
                    yield f"{where}.{key}", {"arguments": value}
                elif type(value) is int and _COUNT_OF_CALLS.fullmatch(plain(key)):
                    if value and not tools.calls:  # It counts calls that it does not show.
                        yield f"{where}.{key}".lstrip("."), {"arguments": value}
                elif words & {"tools", "calls"} and is_nested and key not in _DEFINITION_KEYS:
                    yield where, {key: value}  # Calls by their names, as keys.
                elif is_nested or (isinstance(value, str) and not is_never_shown(key)):
                    yield from _calls_in(value, f"{where}.{key}".lstrip("."), tools, ignored)


_DEFINITION_KEYS = ("function", "parameters", "input_schema", "inputSchema")


def _names_a_tool(text: str, key_words: set[str]) -> bool:
    is_a_name = bool(re.match(r"[\w.:/-]+(\(|$)", text)) and names.is_set(text)
    is_of_tools = key_words & {"tool", "tools", "function", "functions", "calls"}
    return is_a_name and bool(is_of_tools) and not key_words & {"result", "output", "error"}


def check_context_path(path: ReplyPath, events: Sequence[Event]) -> None:
    if near := _list_named_like(path, events):
        raise Unmeasured(
            "setup",
            f'context_path "{path.text}" finds nothing, but the reply has a list at "{near}". '
            "Set context_path to that.",
        )


def _list_named_like(path: ReplyPath, events: Sequence[Event]) -> str | None:
    """A list with nearly the path's name gives a slip away, even while that list is empty."""
    if any(path.find(event.data) for event in events):
        return None
    typed = plain(path.text.rpartition(".")[2])
    for event in events:
        for at, value in walk(event.data):
            if at and isinstance(value, list) and _is_like(typed, plain(at[-1])):
                return ".".join(at)
    return None


def _is_like(typed: str, key: str) -> bool:
    is_as_long = abs(len(typed) - len(key)) <= 1
    return is_as_long and SequenceMatcher(None, typed, key).ratio() >= _LEAST_LIKENESS


def explain_no_text(events: Sequence[Event], place: Place | None, secrets: Secrets) -> str:
    """Shows what came in place of a reply, and where the text may be."""
    where = f' at "{place.path.text}"' if place and not place.path.is_whole else ""
    message = f"{where}. {what_came(events, secrets)}"
    if place and place.events:
        message += f' Only "{", ".join(sorted(place.events))}" events were read (response_event).'
        kinds = sorted({kind for event in events for kind in event.kinds})
        if kinds and not set(kinds) & set(place.events):
            message += f" The events that came: {excerpt(', '.join(kinds), secrets)}."
    if place and (better := _better_path(events)) and better != place.path.text:
        typed = f"'{better}'" if better == WHOLE else better
        message += f" If the text is there, use --response-path {typed} (response_path)."
    return message


def _better_path(events: Sequence[Event]) -> str | None:
    for event in events:
        if isinstance(event.data, str) and event.data.strip() and not is_html(event.data):
            return WHOLE
        if guess := guess_text_path(event.data):
            return guess
    return None
