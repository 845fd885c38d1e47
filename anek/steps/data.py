"""Then steps on JSON: a reply that is JSON, and the fields of the body around it."""

from functools import lru_cache
from typing import Any

from anek.drivers.paths import ReplyPath, walk
from anek.errors import Unmeasured, did_you_mean
from anek.steps.context import Context, Outcome
from anek.steps.registry import step
from anek.steps.typography import quoted
from anek.steps.values import as_shown, parse_json, stands_for

_FIELD = (
    "([the] [raw] [response|reply|body] field {path} [(of|in) ($response|the raw (reply|response))]"
    "|[the] {path} field [(of|in) $response])"
)
_EQUAL = "(be|equal|be equal to) {value:value}"
# A path finds no nulls, so they are given a stand-in while it looks.
_NULL = object()


@step(
    "$response ($should be|is) [valid] JSON",
    examples=["the response should be valid JSON"],
)
def is_json(context: Context) -> Outcome:
    """The whole text of the last reply is JSON."""
    try:
        parse_json(context.reply)
    except ValueError as error:
        hint = "It is inside a Markdown code fence." if "```" in context.reply else None
        return Outcome(False, f"the reply is not JSON ({error}): {quoted(context.reply)}", hint)
    return Outcome(True)


@lru_cache(maxsize=256)
def _path(text: str) -> ReplyPath:
    try:
        return ReplyPath(text)
    except ValueError as error:
        hint = 'Write it as in "data.items.0.id", or in JSONPath.'
        raise ValueError(f"the path cannot be read: {error}\n{hint}") from None


def _validate_path(args: dict[str, Any]) -> None:
    _path(args["path"])


@step(
    f"{_FIELD} $should [{{negation:not|never}}] {_EQUAL}",
    needs="raw",
    validate=_validate_path,
    examples=[
        'the response field "intent" should be "password_reset"',
        'the field "meta.escalated" should equal false',
        'the field "$.sources[0].id" should not be null',
    ],
)
def field_equals(context: Context, path: str, value: Any, negation: str = "") -> Outcome:
    """A field of the raw reply, by a dotted path or JSONPath. Where the path finds several
    values, as over the events of a stream, one match counts. A missing field always fails."""
    if (raw := context.turn.raw) is None:
        raise Unmeasured("setup", "this reply has no raw body, or it was not saved with the run")
    found = [_swap(each, _NULL, None) for each in _path(path).find(_swap(raw, None, _NULL))]
    if not found:
        paths = dict.fromkeys(".".join(keys) for keys, _ in walk(raw) if keys)
        hint = did_you_mean(path, list(paths)[:200]) if paths else None
        return Outcome(False, f"the reply has no field {quoted(path)}", hint)
    equal = any(stands_for(value, each) for each in found)
    actual = as_shown(found[0] if len(found) == 1 else found)
    return Outcome(equal != bool(negation), f"{path} is {actual}")


def _swap(data: Any, old: object, new: object) -> Any:
    if isinstance(data, dict):
        return {key: _swap(value, old, new) for key, value in data.items()}
    if isinstance(data, list):
        return [_swap(item, old, new) for item in data]
    return new if data is old else data
