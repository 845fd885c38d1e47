"""Splits a streamed body into events."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing

import httpx
from httpx_sse import EventSource

from anek.drivers.events import Event, read_event

# Each event comes with whether it was closed properly. Only the last one may not be.
Events = AsyncGenerator[tuple[Event, bool], None]
Splitter = Callable[[AsyncIterator[bytes]], Events]

SSE = "text/event-stream"
_NDJSON = ("ndjson", "jsonl", "jsonlines", "json-lines", "stream+json")


def splitter_for(content_type: str) -> Splitter | None:
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type == SSE:
        return split_sse
    return split_ndjson if media_type.endswith(_NDJSON) else None


async def split_sse(chunks: AsyncIterator[bytes]) -> Events:
    closed = True

    async def closing_the_last() -> AsyncIterator[bytes]:
        # A browser drops an unclosed last event in silence. We must see it, to tell a cut.
        nonlocal closed
        tail = b""
        async for chunk in chunks:
            tail = (tail + chunk)[-4:]
            yield chunk
        closed = tail.replace(b"\r\n", b"\n").replace(b"\r", b"\n").endswith(b"\n\n")
        yield b"\n\n"

    # A stream is UTF-8 whatever its header says, and may start with a BOM.
    headers = {"content-type": f"{SSE}; charset=utf-8-sig"}
    source = EventSource(httpx.Response(200, headers=headers, content=closing_the_last()))
    async with aclosing(source.aiter_sse()) as events:
        async for event in events:
            name = "" if event.event == "message" else event.event
            if event.data or name:
                yield read_event(event.data, name=name), closed


async def split_ndjson(chunks: AsyncIterator[bytes]) -> Events:
    pending = bytearray()
    async for chunk in chunks:
        head, newline, rest = chunk.rpartition(b"\n")
        if newline:
            for line in (pending + head).split(b"\n"):
                if line.strip():
                    yield _read_line(line), True
            pending.clear()
        pending += rest
    if pending.strip():
        yield _read_line(pending), False


def _read_line(line: bytearray) -> Event:
    return read_event(line.decode("utf-8-sig", "replace").removesuffix("\r"))
