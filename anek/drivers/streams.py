"""Splits a streamed body into events.

An SSE library would drop a line that is no field, and a last event that is not closed. Those are
how a crash shows, so they are kept here.
"""

from collections.abc import Iterator
from dataclasses import replace

from anek.drivers.events import Event, read_event

_NDJSON = ("ndjson", "jsonl", "jsonlines", "json-lines", "stream+json")


class LineSplitter:
    """NDJSON: each line is an event."""

    def __init__(self) -> None:
        self._pending = bytearray()
        self._awaits_line_feed = False
        self._encoding = "utf-8-sig"

    def feed(self, chunk: bytes) -> Iterator[Event]:
        fresh = chunk.removeprefix(b"\n") if self._awaits_line_feed else chunk
        *lines, rest = fresh.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n")
        self._awaits_line_feed = chunk.endswith(b"\r")
        for line in lines:
            yield from self._read(self._line_ending_with(line))
        self._pending += rest

    def close(self) -> Iterator[Event]:
        """The event that the stream ended inside, if any."""
        yield from self._read(self._line_ending_with(b""))
        yield from self._read("")

    def _line_ending_with(self, end: bytes) -> str:
        line = (self._pending + end).decode(self._encoding, "replace")
        self._pending.clear()
        self._encoding = "utf-8"
        return line

    def _read(self, line: str) -> Iterator[Event]:
        if line.strip():
            yield read_event(line)


class SseSplitter(LineSplitter):
    def __init__(self) -> None:
        super().__init__()
        self._name = ""
        self._data: list[str] = []

    def _read(self, line: str) -> Iterator[Event]:
        field, _, value = line.partition(":")
        if field == "data":
            self._data.append(value.removeprefix(" "))
        elif field == "event":
            self._name = value.removeprefix(" ")
        elif not line:
            name, data = "" if self._name == "message" else self._name, "\n".join(self._data)
            self._name, self._data = "", []
            if data or name:
                yield read_event(data, name=name)
        elif line.strip() and field not in ("", "id", "retry"):
            yield replace(read_event(line), is_stray=True)


def splitter_for(content_type: str) -> LineSplitter | None:
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type == "text/event-stream":
        return SseSplitter()
    return LineSplitter() if media_type.endswith(_NDJSON) else None
