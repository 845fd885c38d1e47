"""Reads the spans of OpenTelemetry, Langfuse and LangSmith, and the turns that a trace holds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from anek.logs.reading.messages import (
    Fields,
    LoggedCall,
    Said,
    fields_of,
    first_of,
    messages_within,
    unpacked,
)
from anek.logs.reading.pieces import CHAT_IDS, RowContent, seconds
from anek.logs.reading.speakers import field_key

_SESSION = ("gen_ai.conversation.id", "session.id", "langfuse.session.id")
_INPUT = ("gen_ai.input.messages", "langfuse.observation.input", "gen_ai.prompt", "input.value")
_OUTPUT = (
    "gen_ai.output.messages",
    "langfuse.observation.output",
    "gen_ai.completion",
    "output.value",
)
_KIND = ("gen_ai.operation.name", "langfuse.observation.type", "openinference.span.kind")
_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,5})\.(role|content|tool_calls.+name)")
_EVENT = re.compile(r"gen_ai\.(?:(user|assistant|tool)\.message|choice)")


def read_span(row: Fields) -> list[RowContent] | None:
    """None where the row is not from one of the three tools."""
    if "runtype" in row:
        return [_langsmith_run(row)]
    if "attributes" in row and row.keys() & {"traceid", "context"}:
        return [_otel_span(row)]
    traced = row.keys() & {"input", "output"}
    if traced and row.keys() >= {"traceid", "type"}:
        return [_langfuse_row(row, row["traceid"], row["type"], row.get("parentobservationid"))]
    if traced and "id" in row and row.keys() & {"projectid", "observations", "bookmarked"}:
        return [_langfuse_row(row, row["id"], "trace", None)]
    return None


def turns_of_trace(pieces: Sequence[RowContent]) -> list[Said]:
    """What the user typed in this trace and what followed, after the agent's line before it."""
    spans: dict[Any, RowContent] = {}
    for piece in sorted(pieces, key=lambda each: (each.kind != "root", seconds(each.time) or 0)):
        # OpenTelemetry's events bring one span's messages a row at a time.
        known = spans.setdefault(piece.span or id(piece), piece._replace(said=[]))
        known.said.extend(piece.said)
    talks = [span for span in spans.values() if span.kind != "tool"]
    # The outermost span has the user's own words. A prompt inside may wrap them.
    typed = next(filter(None, (_user_texts(span.said) for span in talks)), [None])[-1]
    tellings = [_from_line(span.said, typed) for span in talks if typed in _user_texts(span.said)]
    if not tellings:
        return []
    said = max(reversed(tellings), key=len)
    replies = [
        each for span in talks for each in span.said[-1:] if each.speaker == "agent" and each.text
    ]
    if replies and len(_user_texts(said)) == 1:
        from_root = talks[0].kind == "root" and replies[0] in talks[0].said[-1:]
        reply = replies[0 if from_root else -1]
        said = said if said[-1].text == reply.text else [*_without_reply(said), reply]
    said = [each for each, _ in groupby(said)]
    named = {call.name for each in said for call in each.calls}
    ran = [each for span in spans.values() if span.kind == "tool" for each in span.said]
    return [*said, *(each for each in ran if each.calls[0].name not in named)]


def _user_texts(said: Sequence[Said]) -> list[str | None]:
    return [each.text for each in said if each.speaker == "user"]


def _from_line(said: list[Said], typed: str | None) -> list[Said]:
    start = max(at for at, each in enumerate(said) if each.speaker == "user" and each.text == typed)
    before = [Said("agent", e.text) for e in said[:start][-1:] if e.speaker == "agent" and e.text]
    return [*before, *said[start:]]


def _without_reply(said: list[Said]) -> list[Said]:
    return said[:-1] if said[-1].speaker == "agent" and not said[-1].calls else said


def _piece(name: Any, kind: Any, inner: Any, given: Any, returned: Any, **place: Any) -> RowContent:
    if field_key(str(kind)) in ("tool", "executetool"):
        return RowContent([Said("agent", "", (LoggedCall(str(name)),))], kind="tool", **place)
    if field_key(str(kind)) in ("retriever", "embedding", "embeddings"):
        return RowContent([], **place)
    said = [*messages_within(given, "user"), *messages_within(returned, "agent")]
    kept = [each for each in said if each.speaker != "system"]
    return RowContent(kept, kind="inner" if inner else "root", **place)


def _langsmith_run(row: Fields) -> RowContent:
    # A run's own session_id names its project. The conversation is in the metadata.
    extra = fields_of(unpacked(row.get("extra") or {}), '"extra"')
    metadata = fields_of(unpacked(extra.get("metadata") or row.get("metadata") or {}), "metadata")
    return _piece(
        row.get("name"),
        row["runtype"],
        row.get("parentrunid"),
        row.get("inputs"),
        row.get("outputs"),
        chat=first_of(metadata, *CHAT_IDS),
        time=row.get("starttime"),
        trace=str(first_of(row, "traceid", "id")),
    )


def _langfuse_row(row: Fields, trace: Any, kind: Any, parent: Any) -> RowContent:
    return _piece(
        row.get("name"),
        kind,
        parent,
        row.get("input"),
        row.get("output"),
        chat=first_of(row, "sessionid"),
        time=first_of(row, "starttime", "timestamp"),
        trace=str(trace),
    )


def _otel_span(row: Fields) -> RowContent:
    ids = fields_of(row["context"], '"context"') if "context" in row else row
    attributes = _attributes(row["attributes"])
    time = first_of(row, "starttimeunixnano", "starttime", "timeunixnano", "observedtimeunixnano")
    given, returned = first_of(attributes, *_INPUT), first_of(attributes, *_OUTPUT)
    numbered: dict[tuple[bool, int], Fields] = defaultdict(lambda: {"role": "assistant"})
    for key, value in attributes.items():
        if match := _NUMBERED.fullmatch(key):
            message = numbered[match[1] == "completion", int(match[2])]
            if match[3] in ("role", "content"):
                message[match[3]] = value
            else:
                message.setdefault("tool_calls", []).append(value)
    given = given or [numbered[key] for key in sorted(numbered)]
    name = row.get("eventname") or attributes.get("event.name")
    if event := _EVENT.fullmatch(str(name)):
        body = fields_of(_any_value(row.get("body", {})), '"body"')
        given = {"role": event[1]} | body if event[1] else body
    return _piece(
        attributes.get("gen_ai.tool.name") or row.get("name"),
        first_of(attributes, *_KIND),
        name or first_of(row, "parentspanid", "parentid"),
        given,
        returned,
        chat=first_of(attributes, *_SESSION),
        time=time,
        trace=str(ids.get("traceid") or time),
        span=ids.get("spanid"),
    )


def _attributes(value: Any) -> Fields:
    if isinstance(value := unpacked(value), dict):
        return value
    return {each["key"]: _any_value(each.get("value")) for each in value}


def _any_value(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict) or len(value) != 1:
        return value or None
    [(kind, inner)] = value.items()
    if field_key(kind) == "kvlistvalue":
        return _attributes(inner.get("values", []))
    if field_key(kind) == "arrayvalue":
        return [*map(_any_value, inner.get("values", []))]
    return inner if field_key(kind).endswith("value") else value
