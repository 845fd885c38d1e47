"""Tells when the fields of a 2xx answer report an error, or a reply that was cut off."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from http import HTTPStatus
from typing import Any

from anek.drivers.field_names import (
    END_KINDS,
    ENVELOPES,
    KIND_KEYS,
    is_about_a_tool,
    is_set,
    kind_words,
    plain,
    words_of,
)
from anek.drivers.json_values import listed
from anek.drivers.paths import text_in
from anek.drivers.templates import as_text

Fields = dict[str, Any]
_Rule = Callable[[str, Any, Fields], str | None]

# In a piece of a stream, these flags only say that more follows.
MORE_FOLLOWS = frozenset({"partial", "ispartial"})

SUCCESS_CODE = re.compile(r"(?i)[01]|20\d|20000|ok|success|done|end")

_FAILURES = {
    *("error", "errored", "failed", "failure", "fail", "exception", "timeout", "crashed", "fatal"),
    *("abort", "aborted", "cancelled", "canceled", "incomplete", "truncated", "overloaded"),
}
# The patterns down to _CUT_OFF are matched against names and values as `plain` spells them.
# A name about the machinery reports the agent's failure. `payment_error` is the dialogue's own.
_PLUMBING = "base|http|rpc|response|run|webhook|upstream|llm|model|api|provider|generation"
_MACHINERY = f"({_PLUMBING}|is|has|last|internal|server|status|state|task|agent|service|stream)*"
_ERROR_KEY = re.compile(
    rf"{_MACHINERY}(err|errors?|exception)(message|msg|text|code|no|type|description|details?)?"
    rf"|{_MACHINERY}errorreason|faultstring|traceback|stacktrace"
)
_STATUS_KEY = re.compile(rf"({_PLUMBING})?(status|statuscode|code|resp)|webhookstatuses|state")
_FAILED_FLAG = re.compile(r"(is|has)?(failed|timedout|timeout|aborted|tripwire)")
_CUT_OFF_FLAG = re.compile(r"(is|was)?(truncated|incomplete|partial|cutoff)")
_FAILED_STATUS = re.compile(
    rf"{_MACHINERY}({'|'.join(_FAILURES)}|timedout|stopped|partial|(?<=service)unavailable"
    r"|ratelimit(ed|exceeded)?|(deadline|quota)exceeded|resourceexhausted)+"
    r"|\w*status(truncated\w*|contentfilter)"
)
_STOP_KEY = re.compile(r"(finish|(force)?stop|done|completion)reason|stoptype")
# These count even under a bare `reason`, in what ends a stream.
_OUT_OF_ROOM = re.compile(r"length|max\w*(tokens|steps|turns|iterations?)|error|contentfilter")
_CUT_OFF = re.compile(
    rf"{_OUT_OF_ROOM.pattern}|(?<!de)limit|fail|abort|cancel|timeout|malformed|invalid|insufficient"
    r"|truncat|context\w*exceeded|safety|recitation|prohibited|block(ed|list)|spii|sensitive"
    r"|throttl"
)
_HTTP_ERRORS = {str(code) for code in (*HTTPStatus, *range(520, 530)) if code >= 400}
_MESSAGE_KEYS = (
    *("message", "msg", "status_msg", "errmsg", "error", "errorText", "detail", "content", "text"),
    *("reason", "data"),
)
OUTAGE = re.compile(
    r"timed?.?out|rate.?limit|overloaded|upstream|internal.(server.)?error|exception|traceback",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    rf"erro|fail|invalid|denied|busy|fehler|失败|错误|异常|超时|繁忙|{OUTAGE.pattern}",
    re.IGNORECASE,
)
_ENDS_AS_A_SENTENCE = re.compile(r"(?<!\.\.)[.!?。！？][\W_]{0,5}\Z")
# An object with one of these describes a run of the agent, so its status is not an order's.
_OF_A_RUN = {"runid", "taskid", "jobid", "workflowid", "object", "incompletedetails"}
_OF_A_CHAT = re.compile(
    rf"(session|conversation|thread|chat|message|request|trace|user|agent|bot|{_PLUMBING})?id"
)
# One of these may fail or be cancelled while the agent works well.
_BUSINESS = {"order", "payment", "refund", "booking", "reservation", "appointment"}
# What these hold is not about this reply, even where it has a finish reason.
_OF_OTHER_CALLS = {"debug", "trace", "steps", "history", "choices", "candidates", "messages"}


def names_a_failure(kind: Collection[str]) -> bool:
    """A tool's error is not the agent's, and nor is `payment_failed`."""
    if "error" not in kind and not _BUSINESS.isdisjoint(kind):
        return False
    has_failed = not _FAILURES.isdisjoint(kind) or ("run" in kind and "expired" in kind)
    return has_failed and not is_about_a_tool(kind)


def failure_in(fields: Any) -> str:
    """The server's words, from an event or a bubble whose name says that it is an error."""
    said = _message_in(fields) if isinstance(fields, dict) else None
    return f"the agent sent an error: {as_text(said or fields)}"


def error_among(fields: Fields, ignored: Collection[str] = ()) -> str | None:
    """What the keys of an object around the reply say went wrong."""
    for key, value in fields.items():
        rule, is_nest = _rule_for(key), isinstance(value, dict | list)
        if (rule or is_nest) and plain(key) not in ignored:
            if rule and (error := rule(key, value, fields)):
                return error
            if is_nest and (error := _error_inside(key, value, ignored)):
                return error
    return None


@lru_cache(maxsize=4096)
def _rule_for(key: str) -> _Rule | None:
    """Most keys have none, so that an event of a stream costs little."""
    name = plain(key)
    if _ERROR_KEY.fullmatch(name):
        return _error_field
    if name.endswith("exception"):
        return _named_exception
    if _STATUS_KEY.fullmatch(name):
        return _status
    if _STOP_KEY.fullmatch(name) or name == "reason":
        return _stop_reason
    if name == "fallbackreason":
        return _fallback
    if _FAILED_FLAG.fullmatch(name) or _CUT_OFF_FLAG.fullmatch(name):
        return _flag
    if name in ("success", "ok", "issuccess", "succeeded", "successful"):
        return _success
    if name in ("result", "outcome", "level", "subtype"):
        return _outcome
    return _lone_detail if name == "detail" else None


def _error_field(key: str, value: Any, fields: Fields) -> str | None:
    """Some servers always send the key, with the code 200 or -1 when all went well."""
    holder = value if isinstance(value, dict) else {key: value}
    fine = ("200",) if value == -1 and _explains_a_failure(fields) else ("200", "-1")
    if not any(is_set(part) and str(part) not in fine for part in holder.values()):
        return None
    said = _message_in(fields) if isinstance(value, int) else None
    return f"the agent sent an error: {as_text(said or value)}"


def _named_exception(key: str, value: Any, fields: Fields) -> str | None:
    """AWS sends `throttlingException` alone. Beside a reply, `deliveryException` is a parcel's."""
    return failure_in(value) if value and len(fields) == 1 else None


def _status(key: str, value: Any, fields: Fields) -> str | None:
    name = plain(key)
    if isinstance(value, dict | list):
        # Under "state", it is the memory of the dialogue. A list under "status" is of other things.
        statuses = [] if name == "state" else listed(value) if name[-2:] == "es" else [value]
        failed = any(isinstance(one, dict) and error_among(one) for one in statuses)
    elif str(value) in _HTTP_ERRORS:
        # As text and with no message, it may be the code of a product.
        is_a_products = name == "code" and isinstance(value, str) and not _message_in(fields)
        failed = name != "state" and not is_a_products
    elif type(value) is int:
        is_fine = name == "state" or SUCCESS_CODE.fullmatch(str(value))
        failed = not is_fine and _explains_a_failure(fields)
    else:
        is_a_word = name != "code" and isinstance(value, str)
        failed = is_a_word and bool(_FAILED_STATUS.fullmatch(plain(value)))
        failed = failed and not _is_an_orders(plain(value), fields)
    return _failed(key, value, fields) if failed else None


def _explains_a_failure(fields: Fields) -> bool:
    """Each service has its own codes, so the message beside one decides."""
    said = next((fields[key] for key in _MESSAGE_KEYS[:3] if is_set(fields.get(key))), None)
    return isinstance(said, str) and bool(_TROUBLE.search(said[:300]))


def _is_an_orders(status: str, fields: Fields) -> bool:
    """An order, a booking or a form may have these states, beside a reply that is whole."""
    text, names = text_in(fields), set(map(plain, fields))
    things = [] if names & _OF_A_RUN else [thing for thing in _BUSINESS if f"{thing}id" in names]
    if status not in ("cancelled", "canceled", "stopped", "incomplete", "partial"):
        return status == "failed" and any(thing in text.lower() for thing in things)
    if things or status[:4] in text.lower():
        return True
    if not text or names & _OF_A_RUN:
        return False
    is_of_a_thing = any(name.endswith("id") and not _OF_A_CHAT.fullmatch(name) for name in names)
    is_whole = status not in ("incomplete", "partial") and _ENDS_AS_A_SENTENCE.search(text[-9:])
    return is_of_a_thing or bool(is_whole) or any(name.startswith("missing") for name in names)


def _stop_reason(key: str, value: Any, fields: Fields) -> str | None:
    if not isinstance(value, str) or not _CUT_OFF.search(plain(value)):
        return None
    if plain(key) == "reason":
        is_an_end = kind_words(map(fields.get, KIND_KEYS)) & END_KINDS
        if not (is_an_end and _OUT_OF_ROOM.fullmatch(plain(value))):
            return None
    return f"the reply was cut off: {key} is {value}"


def _fallback(key: str, value: Any, fields: Fields) -> str | None:
    """An agent that falls back on a line that it did not understand has not failed."""
    is_an_outage = isinstance(value, str) and (OUTAGE.search(value) or "error" in plain(value))
    return _failed(key, value, fields) if is_an_outage else None


def _flag(key: str, value: Any, fields: Fields) -> str | None:
    if value is True and _CUT_OFF_FLAG.fullmatch(plain(key)):
        return f"the reply was cut off: {key} is true"
    return _failed(key, value, fields) if value is True else None


def _success(key: str, value: Any, fields: Fields) -> str | None:
    return _failed(key, value, fields) if str(value).lower() in ("false", "0") else None


def _outcome(key: str, value: Any, fields: Fields) -> str | None:
    is_an_error = isinstance(value, str) and re.fullmatch(r"error(_\w+)?", value, re.IGNORECASE)
    return _failed(key, value, fields) if is_an_error else None


def _lone_detail(key: str, value: Any, fields: Fields) -> str | None:
    is_a_crash = len(fields) == 1 and _TROUBLE.search(str(value)[:300])
    return f"the agent sent an error: {as_text(value)}" if is_a_crash else None


def _failed(key: str, value: Any, fields: Fields) -> str:
    said = fields.get("incomplete_details") or _message_in(fields)
    return f"the agent sent an error: {key} is {as_text(value)}. {as_text(said)}"


def _error_inside(key: str, nest: Any, ignored: Collection[str]) -> str | None:
    """Off the way to the text, most errors and statuses are those of a document or an order."""
    name = plain(key)
    if name in _OF_OTHER_CALLS or is_about_a_tool(words_of(key)):
        return None
    for inner in listed(nest):
        if not isinstance(inner, dict):
            continue
        if name.endswith(("meta", "metadata")) or name == "delta":
            own = {k: v for k, v in inner.items() if plain(k) != "status" or v == "error"}
            error = error_among(own, (*ignored, "state", "code", "detail"))
        elif name in ("header", "fault"):
            error = error_among(inner, ignored)
        elif name in ENVELOPES and OUTAGE.search(as_text(inner.get("error"))[:300]):
            error = None if "error" in ignored else failure_in(inner["error"])
        else:
            reasons = {k: v for k, v in inner.items() if _is_a_models_reason(k, v)}
            error = error_among({"type": key, **reasons}, ignored)
        if error:
            return error
    return None


def _is_a_models_reason(key: str, value: Any) -> bool:
    """A cheque or a subscription may have a `stop_reason` too."""
    if _rule_for(key) is not _stop_reason or not isinstance(value, str):
        return False
    return plain(key) == "finishreason" or bool(_OUT_OF_ROOM.fullmatch(plain(value)))


def _message_in(fields: Fields) -> Any:
    said = (fields[key] for key in _MESSAGE_KEYS if isinstance(fields.get(key), str | dict))
    nested = (inner.get("error") for inner in fields.values() if isinstance(inner, dict))
    return next(filter(None, (*said, *nested)), None)
