"""Splits a streamed body into events.

An SSE library would drop a line that is no field, and a last event that is not closed. Those are
how a crash shows, so they are kept here.
"""

import re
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
        whole, end, rest = fresh.replace(b"\r\n", b"\n").replace(b"\r", b"\n").rpartition(b"\n")
        self._awaits_line_feed = chunk.endswith(b"\r")
        lines = self._lines_ending_with(whole) if end else []
        self._pending += rest
        return self._read(lines)

    def close(self) -> Iterator[Event]:
        """The event that the stream ended inside, if any."""
        return self._read([*self._lines_ending_with(b""), ""])

    def _lines_ending_with(self, end: bytes) -> list[str]:
        text = (self._pending + end).decode(self._encoding, "replace")
        self._pending.clear()
        self._encoding = "utf-8"
        return text.split("\n")

    def _read(self, lines: list[str]) -> Iterator[Event]:
        return (read_event(line) for line in lines if line.strip())


class SseSplitter(LineSplitter):
    def __init__(self) -> None:
        super().__init__()
        self._name = ""
        self._data: list[str] = []

    def _read(self, lines: list[str]) -> Iterator[Event]:
        for line in lines:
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


def events_in_a_body(body: bytes, content_type: str) -> Iterator[Event] | None:
    """A stream that came under another content type, as n8n's does under application/json."""
    if re.match(rb"(event:.*\n)?data: ?\{", body):
        splitter: LineSplitter = SseSplitter()
    elif "text/plain" not in content_type.lower() and re.match(rb'\{".*\}\r?\n\{"', body):
        splitter = LineSplitter()
    else:
        return None
    return splitter.feed(body + b"\n\n")
