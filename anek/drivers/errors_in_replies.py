"""Tells when a server reports an error, or a cut-off reply, inside a 2xx answer."""

import re
from collections.abc import Collection
from http import HTTPStatus
from typing import Any

from anek.drivers.events import Event, cut_short
from anek.drivers.field_names import (
    END_KINDS,
    ENVELOPES,
    KIND_KEYS,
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
    *("error", "errored", "failed", "failure", "fail", "exception", "timeout", "crashed", "fatal"),
    *("abort", "aborted", "cancelled", "canceled", "incomplete", "truncated", "overloaded"),
}
# These three are matched against names and values as `plain` spells them.
_ERROR_KEY = re.compile(
    r"(is|has|llm|model|upstream|provider|server|internal)?"
    r"(err|errors?|exception)(message|msg|text|code|type|description|details?)?"
    r"|traceback|stacktrace"
)
_FAILED_FLAG = re.compile(r"(is|has)?(failed|timedout|timeout|aborted)")
# "payment_failed" may be the state of the dialogue, and is not taken.
_FAILED_STATUS = re.compile(
    r"(internal|server|status|state|task|run|upstream|model|llm|api|provider|agent|service)*"
    rf"({'|'.join(_FAILURES)}|timedout|ratelimit(ed)?|(?<=service)unavailable)+"
)
_HTTP_ERRORS = {str(code) for code in (*HTTPStatus, *range(520, 530)) if code >= 400}
_STOP_KEYS = {"finishreason", "stopreason", "donereason"}
_CUT_OFF = re.compile(
    r"length|max.*tokens|error|abort|contentfilter|safety|recitation|prohibited|context.*exceeded"
)
_MESSAGE_KEYS = ("message", "error", "errorText", "detail", "content", "text", "reason", "data")
_CRASH = re.compile(r"traceback|error|exception|^\s*<(!doctype|html)", re.IGNORECASE)
_OUTAGE = re.compile(
    r"timed?.?out|rate.?limit|overloaded|upstream|internal.(server.)?error|exception|traceback",
    re.IGNORECASE,
)
_SAID_TO_A_USER = ("reply", "answer", "response", "text", "content", "output")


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
        if _ERROR_KEY.fullmatch(name) and _is_an_error(value):
            said = _message_in(fields) if isinstance(value, int) else None
            return f"the agent sent an error: {as_text(said or value)}"
        if name == "detail" and len(fields) == 1 and _CRASH.search(str(value)[:300]):
            return f"the agent sent an error: {as_text(value)}"
        if _says_it_failed(name, value) and not _reports_a_cancellation(value, fields):
            said = fields.get("incomplete_details") or _message_in(fields)
            return f"the agent sent an error: {key} is {as_text(value)}. {as_text(said)}"
        if _says_it_was_cut_off(name, value, fields):
            return f"the reply was cut off: {key} is {as_text(value)}"
        if isinstance(value, dict) and (name.endswith(("meta", "metadata")) or name == "delta"):
            # Any other status in there may be that of a document or an order.
            inner = {k: v for k, v in value.items() if plain(k) != "status" or v == "error"}
            if error := error_among(inner, (*ignored, "state", "code", "detail")):
                return error
        elif isinstance(value, dict) and name in ENVELOPES and "error" not in ignored:
            said = value.get("error")
            # Any other error in there may be a declined card, which the reply explains.
            if said and _OUTAGE.search(as_text(said)[:300]):
                return f"the agent sent an error: {as_text(said)}"
    return None


def _is_an_error(value: Any) -> bool:
    """Some servers always send the key, with the code 200 when all went well."""
    parts = value.values() if isinstance(value, dict) else [value]
    return any(is_set(part) and part not in (200, "200") for part in parts)


def _says_it_failed(name: str, value: Any) -> bool:
    if name in ("success", "ok", "issuccess", "succeeded", "successful"):
        return str(value).lower() in ("false", "0")
    if name in ("result", "outcome", "level", "subtype"):
        return isinstance(value, str) and bool(re.fullmatch(r"error(_\w+)?", value.lower()))
    if name not in ("status", "state", "statuscode", "code"):
        return value is True and bool(_FAILED_FLAG.fullmatch(name))
    if isinstance(value, dict):  # Under "state", it is the memory of the dialogue.
        return name != "state" and any(
            _says_it_failed(plain(key), inner) for key, inner in value.items()
        )
    if str(value) in _HTTP_ERRORS:
        return name != "state"
    is_a_word = name != "code" and isinstance(value, str)
    return is_a_word and bool(_FAILED_STATUS.fullmatch(plain(value)))


def _reports_a_cancellation(status: Any, fields: dict[str, Any]) -> bool:
    """Beside "Your order is cancelled", that status is the order's."""
    texts = (str(value).lower() for key, value in fields.items() if plain(key) in _SAID_TO_A_USER)
    return "cancel" in str(status).lower() and any("cancel" in text for text in texts)


def _says_it_was_cut_off(name: str, value: Any, fields: dict[str, Any]) -> bool:
    if name == "reason" and kind_words(map(fields.get, KIND_KEYS)) & END_KINDS:
        return bool(_CUT_OFF.fullmatch(plain(str(value))))
    if name in _STOP_KEYS:
        return bool(_CUT_OFF.search(plain(str(value))))
    return name in ("truncated", "istruncated", "incomplete") and value is True


def _message_in(fields: dict[str, Any]) -> Any:
    said = (fields[key] for key in _MESSAGE_KEYS if isinstance(fields.get(key), str | dict))
    nested = (inner.get("error") for inner in fields.values() if isinstance(inner, dict))
    return next(filter(None, (*said, *nested)), None)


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
