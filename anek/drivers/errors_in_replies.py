"""Tells when a server reports an error, or a cut-off reply, inside a 2xx answer."""

import re
from collections.abc import Collection
from typing import Any

from anek.drivers.events import Event, cut_short
from anek.drivers.field_names import (
    NOISE_KINDS,
    PROGRESS_KINDS,
    is_about_a_tool,
    is_set,
    kind_words,
    plain,
)
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import as_text

_FAILURES = {
    *("error", "errored", "failed", "failure", "fail", "exception", "timeout", "crashed"),
    *("abort", "aborted", "cancelled", "canceled", "incomplete", "truncated"),
}
_ERROR_KEYS = {
    *("error", "errors", "err", "errormessage", "errormsg", "errmsg", "errortext", "errorcode"),
    *("errcode", "iserror", "haserror", "exception", "traceback", "stacktrace"),
}
_STOP_KEYS = {"finishreason", "stopreason", "donereason"}
_CUT_OFF = re.compile(r"length|max.*tokens|error|abort|contentfilter|safety|context.*exceeded")
_MESSAGE_KEYS = ("message", "error", "errorText", "detail", "content", "text", "reason", "data")
_CRASH = re.compile(r"traceback|error|exception|^\s*<(!doctype|html)", re.IGNORECASE)
_TRACEBACK = "Traceback (most recent call last)"


def names_a_failure(kind: set[str]) -> bool:
    """A tool's error is not the agent's."""
    return not kind.isdisjoint(_FAILURES) and not is_about_a_tool(kind)


def failure_in(fields: Any) -> str:
    """The server's words, from an event or a bubble whose name says that it is an error."""
    said = _message_in(fields) if isinstance(fields, dict) else None
    return f"the agent sent an error: {as_text(said or fields)}"


def error_among(fields: dict[str, Any], ignored: Collection[str] = ()) -> str | None:
    """What the keys of an object around the reply say went wrong."""
    for key, value in fields.items():
        name = plain(key)
        if name in ignored:
            continue
        if name in _ERROR_KEYS and is_set(value):
            said = _message_in(fields) if isinstance(value, int) else None
            return f"the agent sent an error: {as_text(said or value)}"
        if _says_it_failed(name, value):
            said = fields.get("incomplete_details") or _message_in(fields)
            return f"the agent sent an error: {key} is {as_text(value)}. {as_text(said)}"
        if (name in _STOP_KEYS and _CUT_OFF.search(plain(str(value)))) or (
            name in ("truncated", "istruncated", "incomplete") and value is True
        ):
            return f"the reply was cut off: {key} is {as_text(value)}"
        if name.endswith(("meta", "metadata")) and isinstance(value, dict):
            stops = {k: v for k, v in value.items() if plain(k) in _STOP_KEYS}
            if error := error_among(stops, ignored):
                return error
    return None


def _says_it_failed(name: str, value: Any) -> bool:
    if name in ("success", "ok"):
        return value is False or value == "false"
    if name not in ("status", "state", "statuscode", "code"):
        return False
    if isinstance(value, dict):
        return any(_says_it_failed(plain(key), inner) for key, inner in value.items())
    if re.fullmatch(r"[45]\d\d", str(value)):
        return name != "state"
    # One or two words: "payment_failed" may be the state of the dialogue, and is not taken.
    words = kind_words([value]) - {"internal", "server", "status", "state", "task", "run"}
    return name != "code" and bool(words) and words <= _FAILURES


def _message_in(fields: dict[str, Any]) -> Any:
    said = (fields[key] for key in _MESSAGE_KEYS if isinstance(fields.get(key), str | dict))
    nested = (inner.get("error") for inner in fields.values() if isinstance(inner, dict))
    return next(filter(None, (*said, *nested)), None)


def is_a_traceback(text: str) -> bool:
    return text.lstrip().startswith(_TRACEBACK)


def read_stray(event: Event, reply: ReplyBuilder) -> None:
    """An event that is no JSON object, in a stream of such objects."""
    kind, text = kind_words([event.name]), event.text.strip()
    if names_a_failure(kind) or _CRASH.search(text[:300]):
        reply.error(failure_in(text or event.name))
    elif text.startswith("{") and not event.is_json:
        raise cut_short(event, reply.secrets)
    elif not kind & (NOISE_KINDS | PROGRESS_KINDS) and is_set(event.data):
        is_a_signal = kind_words([text]) <= NOISE_KINDS | {"keep", "done", "end"}
        if not (is_a_signal and text.isascii() and not text.isdecimal()):
            reply.unread(event.data, event.name or "a line of the stream", "text")
