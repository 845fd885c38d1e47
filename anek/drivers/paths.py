"""Finds values in a reply, by a dotted path or by JSONPath."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from anek.drivers.events import Event
from anek.drivers.field_names import TEXT_KEYS
from anek.drivers.json_values import listed

WHOLE = "$"
_INDEX = re.compile(r"\[(-?\d+)\]")
_QUOTED = re.compile(r"""(['"])(?>(?:\\.|(?!\1).)*)\1""")
_USES_A_REGEX = re.compile(r"=~|\b(?:match|search)\s*\(")
_JSONPATH_ONLY = re.compile(r"[\[\]*?]|\.\.")


class ReplyPath:
    """`a.0.b` and `a[0].b` are walked here. A key applied to a list applies to each item."""

    def __init__(self, text: str) -> None:
        """Raises ValueError for a path that cannot be read."""
        self.text = text.strip()
        dotted = re.sub(r"^\$?(\.(?!\.)|$)", "", _INDEX.sub(r".\1", self.text))
        self.keys = dotted.split(".") if dotted else []
        self._query = _compile(self.text) if _JSONPATH_ONLY.search(dotted) else None
        if not self.text or (self._query is None and not all(self.keys)):
            raise ValueError("it has an empty part")
        self.is_dotted = self._query is None
        self.has_position = any(key.removeprefix("-").isdecimal() for key in self.keys)
        self.holder: ReplyPath | None = None
        """For a JSONPath that ends in a key, the path to the objects that have it."""
        if not self.is_dotted:
            self.keys = re.findall(r"(?:^|\.)(\w+)", re.sub(r"\[.*\]", "", dotted))
            if last := re.fullmatch(r"(.*[^.])\.\w+", self.text):
                self.holder = ReplyPath(last[1])

    @property
    def is_whole(self) -> bool:
        return self.is_dotted and not self.keys

    def find(self, data: Any) -> list[Any]:
        """Every value at the path. A null is no value."""
        found = [data]
        if self._query is not None:
            # The library would parse a string as JSON.
            found = self._query.findall(data) if isinstance(data, dict | list) else []
        elif self.keys and isinstance(data, dict) and self.text in data:
            found = [data[self.text]]
        else:
            for key in self.keys:
                found = [child for parent in found for child in _children(parent, key)]
        return [value for value in found if value is not None]

    def objects_above(self, data: Any) -> Iterator[Any]:
        """What a JSONPath passes through, between the whole and each value that it finds."""
        if self._query is None or not isinstance(data, dict | list):
            return
        for match in self._query.finditer(data):
            while (match := match.parent) and match.parent:
                yield match.obj

    def items(self, data: Any) -> list[Any]:
        """The values at the path, with a list counted as its items."""
        lists = (value if isinstance(value, list) else [value] for value in self.find(data))
        return [item for items in lists for item in items if item is not None]

    def word(self, data: Any) -> str | int | None:
        """An id or a token. A number stays a number, as the server will want it back."""
        values = self.find(data)
        return next((v for v in values if type(v) in (str, int) and v != ""), None)


@dataclass(frozen=True)
class Place:
    """A path, and the events that it applies to: all of them when none is named."""

    path: ReplyPath
    events: frozenset[str] = frozenset()

    def covers(self, event: Event) -> bool:
        return not (self.events and event.streamed) or not self.events.isdisjoint(event.kinds)

    def items(self, event: Event) -> list[Any]:
        return self.path.items(event.data) if self.covers(event) else []


def _compile(text: str) -> Any:
    import jsonpath

    # The library runs a regex with no deadline.
    if _USES_A_REGEX.search(_QUOTED.sub("", text)):
        raise ValueError("a regex in a path could hang the run, so compare with == or contains")
    try:
        return jsonpath.compile(text if text.startswith(("$", "[", ".")) else f"$.{text}")
    except jsonpath.JSONPathError as error:
        raise ValueError(str(error).splitlines()[0]) from None


def _children(parent: Any, key: str) -> list[Any]:
    if isinstance(parent, dict):
        return [parent[key]] if key in parent else []
    if not isinstance(parent, list):
        return []
    if key.removeprefix("-").isdecimal():
        return [parent[int(key)]] if -len(parent) <= int(key) < len(parent) else []
    return [item[key] for item in parent if isinstance(item, dict) and key in item]


def text_in(item: Any) -> str:
    """The text of one bubble or passage: itself, or its usual field."""
    if isinstance(item, dict):
        return next((item[k] for k in TEXT_KEYS if isinstance(item.get(k), str) and item[k]), "")
    return str(item) if type(item) in (str, int, float) else ""


def walk(data: Any, at: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value with the keys that lead to it. Positions in lists are left out."""
    yield at, data
    for item in listed(data):
        if isinstance(item, dict):
            for key, value in item.items():
                yield from walk(value, (*at, str(key)))


def guess_text_path(data: Any, *, unlike: str | None = None) -> str | None:
    """The path that most looks like a reply. `unlike` is the line sent, which some bots echo."""
    ranked = []
    for at, value in walk(data):
        texts = listed(value)
        if at and texts and all(isinstance(text, str) and text for text in texts):
            last = at[-1].lower()
            rank = next((i for i, key in enumerate(TEXT_KEYS) if key in last), len(TEXT_KEYS))
            is_prose = any(" " in text for text in texts)
            is_named = rank < len(TEXT_KEYS) and not re.search(r"(id|type|[a-z]_token)$", last)
            if is_named or is_prose:
                is_echo = value == unlike
                ranked.append((not is_named, is_echo, not is_prose, len(at), rank, ".".join(at)))
    return min(ranked)[-1] if ranked else None


def is_html(text: str) -> bool:
    return bool(re.match(r"\s*<(!doctype|html)", text, re.IGNORECASE))
