"""Spares most events of a stream a full reading: they differ from the last only in their text."""

from dataclasses import dataclass
from typing import Any, Self

from anek.drivers.events import Event
from anek.drivers.field_names import plain
from anek.drivers.paths import Place

# These differ from one event to the next, and no reader looks at their values.
_COUNTERS = {
    *("id", "index", "seq", "sequence", "sequencenumber", "obfuscation"),
    *("timestamp", "ts", "time", "created", "createdat"),
}


@dataclass
class PlainDelta:
    """An event that was read in full, and held nothing but a piece of text."""

    event: Event
    place: Place
    keys: list[str]
    """The way to that text."""

    @classmethod
    def of(cls, event: Event, place: Place) -> Self | None:
        """None if it has a list or an object off the way to its text, which may be a tool call."""
        if not place.path.is_dotted or place.path.is_whole:
            return None
        data, keys = event.data, list(place.path.keys)
        for at, key in enumerate(keys):
            if isinstance(data, list) and len(data) == 1 and key == "0":
                data = data[0]
            elif isinstance(data, dict) and key in data and _is_flat(data, key):
                data = data[key]
            else:
                return None
            if at == len(place.path.keys) - 1 and isinstance(data, dict):
                keys.append("content")
        return cls(event, place, keys) if isinstance(data, str) else None

    def text_of(self, event: Event, place: Place | None) -> str | None:
        """The text of an event that is otherwise like this one."""
        if place is not self.place or event.name != self.event.name or not event.streamed:
            return None
        data, known = event.data, self.event.data
        for key in self.keys:
            if type(data) is not type(known) or len(data) != len(known):
                return None
            if isinstance(known, list):
                data, known = data[0], known[0]
                continue
            if data.keys() != known.keys():
                return None
            for name, value in data.items():
                is_same = value == known[name] and type(value) is type(known[name])
                if not (is_same or name == key or _is_a_counter(name, value)):
                    return None
            data, known = data[key], known[key]
        return data if isinstance(data, str) and data else None


def _is_flat(fields: dict[str, Any], text_key: str) -> bool:
    others = (value for key, value in fields.items() if key != text_key)
    return not any(value and isinstance(value, dict | list) for value in others)


def _is_a_counter(name: str, value: Any) -> bool:
    return plain(name) in _COUNTERS and not isinstance(value, dict | list)
