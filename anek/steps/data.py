"""Then steps on the fields of the reply's body, or of the backend's answer."""

import re
from functools import lru_cache
from typing import Any

from anek.drivers.paths import ReplyPath
from anek.errors import Unmeasured, did_you_mean
from anek.inputs.normalising import fold, is_blank, rendered
from anek.steps.context import Context, Outcome
from anek.steps.finding import find, quoted
from anek.steps.parameters import AMOUNT, COMPARED, is_within
from anek.steps.regexes import search
from anek.steps.registry import step
from anek.steps.values import (
    as_shown,
    decoded,
    holds_value,
    nested,
    stands_for,
    texts_in,
    values_named,
)

BACKEND = "[the] {backend:backend|backend's|api|api's} [response|answer]"
_BODY = f"($response [body|json]|the raw (reply|response)|{BACKEND})"
_NOUN = "(field|property|key|attribute|json path|jsonpath|array|list)"
_FIELD = (
    f"([the] [raw] [response|reply|body] [json] {_NOUN} {{path}} [(of|in) {_BODY}]"
    f"|{BACKEND} [json] {_NOUN} {{path}}|[the] {{path}} {_NOUN} [(of|in) {_BODY}])"
)
_WHOLE = f"({BACKEND} [body]|$response (body|json))"
# A path finds no nulls, so they are given a stand-in while it looks.
_NULL = object()
_NUMERAL = re.compile(r"-?\d{1,30}(\.\d+)?")


@lru_cache(maxsize=256)
def _path(text: str) -> ReplyPath:
    try:
        return ReplyPath(text)
    except ValueError as error:
        hint = 'Write it as in "data.items.0.id", or in JSONPath.'
        raise ValueError(f"the path cannot be read: {error}\n{hint}") from None


def validate_path(args: dict[str, Any]) -> None:
    _path(args.get("path", "$"))


def bodies(context: Context, backend: str) -> list[Any]:
    """Where a field is looked for: in the body, then in a reply whose own text is JSON."""
    if backend:
        return [context.backend[-1].body]
    in_text = decoded(rendered(context.reply) if "```" in context.reply[:20] else context.reply)
    found = [body for body in (context.turn.raw, in_text) if isinstance(body, dict | list)]
    if not found and context.turn.raw is None:
        raise Unmeasured("setup", "this reply has no raw body, or it was not saved with the run")
    return found or [context.turn.raw]


def field_values(context: Context, path: str, backend: str = "", negation: str = "") -> list[Any]:
    """From the first body that has the field. After `not` from each, and after `never` from those
    of earlier replies too."""
    found: list[Any] = []
    for body in _bodies_so_far(context, backend, negation):
        if negation or not found:
            found += _path(path).find(_swap(body, None, _NULL))
    return [_swap(each, _NULL, None) for each in found]


def _bodies_so_far(context: Context, backend: str, negation: str) -> list[Any]:
    moments = context.at_each_turn() if negation == "never" and not backend else [context]
    return [body for moment in moments for body in bodies(moment, backend)]


def _swap(data: Any, old: object, new: object) -> Any:
    if isinstance(data, dict):
        return {key: _swap(value, old, new) for key, value in data.items()}
    if isinstance(data, list):
        return [_swap(item, old, new) for item in data]
    return new if data is old else data


def _outcome(context: Context, path: str, backend: str, found: list[Any], passed: bool) -> Outcome:
    """A missing field fails every check on its value, the negative ones too."""
    if found:
        name = "the answer" if path == "$" else path
        return Outcome(passed, f"{name} is {as_shown(found[0] if len(found) == 1 else found)}")
    paths = dict.fromkeys(".".join(keys) for keys, _ in nested(bodies(context, backend)) if keys)
    hint = did_you_mean(path, list(paths)[:200]) if paths else None
    whose = "the backend's answer" if backend else "the reply"
    return Outcome(False, f"{whose} has no field {quoted(path)}", hint)


@step(
    [
        f"{_FIELD} $should $maybe_not (be|equal|be equal to) {{value:value}}",
        f"{_FIELD} $should $maybe_not be one of {{options:list}}",
        f"{BACKEND} {_NOUN} {{path}} (is|equals) {{value:value}}",
        f"{_BODY} $should $maybe_not (have|contain|include) [a|an|the] {_NOUN} {{path}}"
        " (with [the] value|equal to|set to|of|=) {value:value}",
    ],
    needs="raw",
    validate=validate_path,
    examples=[
        'the response field "intent" should be "password_reset"',
        'the field "$.sources[0].id" should not be null',
        'the field "state" should be one of "open", "pending"',
    ],
)
def field_equals(
    context: Context,
    path: str,
    value: Any = None,
    options: list[str] | None = None,
    negation: str = "",
    backend: str = "",
) -> Outcome:
    """A field of the raw reply, or of a reply that is JSON, by a dotted path or JSONPath. Where the
    path finds several values, one match counts. A missing field always fails."""
    found, wanted = field_values(context, path, backend, negation), options or [value]
    if negation:
        # An object that has a null inside is not itself null.
        own = [each for each in found if value is not None or options or not _is_nest(each)]
        passed = not any(holds_value(each, typed) for each in own for typed in wanted)
    else:
        passed = any(stands_for(typed, each) for each in found for typed in wanted)
    return _outcome(context, path, backend, found, passed)


def _is_empty(value: Any) -> bool:
    return decoded(value) in (None, [], {}) or (isinstance(value, str) and is_blank(value))


def _is_nest(value: Any) -> bool:
    return isinstance(decoded(value), dict | list)


@step(
    [
        f"{_FIELD} ($should $maybe_not (exist|be (present|{{absent:absent|missing}}))|exists"
        "|is (present|{absent:absent|missing})|does {negation=not} exist)",
        f"{_BODY} $should $maybe_not (have|contain|include) [a|an|the|{{absent=no}}]"
        f" ({_NOUN} {{path}}|{{path}} {_NOUN})",
    ],
    needs="raw",
    validate=validate_path,
    examples=['the field "ticket.id" should exist', 'the field "password" should be absent'],
)
def field_exists(
    context: Context, path: str, negation: str = "", absent: str = "", backend: str = ""
) -> Outcome:
    """The field is there, even as null. An absent one is sought at any depth and in any letter
    case, unless its path starts with `$`."""
    found = field_values(context, path, backend, negation)
    if bool(negation) == bool(absent):
        return _outcome(context, path, backend, found, True)
    searched = _bodies_so_far(context, backend, negation)
    if not any(map(_is_nest, searched)):
        raise Unmeasured("setup", f"the body is not JSON: {as_shown(searched[0])}")
    if not path.startswith("$") and not any(map(str.isdecimal, re.split(r"[.\[\]]", path))):
        found = found or list(values_named(searched, path))[:1]
    return _outcome(context, path, backend, found, False) if found else Outcome(True)


@step(
    [
        f"({_FIELD}|{_WHOLE}) $should (contain|include) {{value:value}}",
        f"({_FIELD}|{_WHOLE}) (contains|includes) {{value:value}}",
        f"({_FIELD}|{_WHOLE}) $should {{negation:not|never}} (contain|include) {{value:value}}",
    ],
    needs="raw",
    validate=validate_path,
    examples=['the field "tags" should contain "urgent"'],
)
def field_contains(
    context: Context, value: Any, path: str = "$", negation: str = "", backend: str = ""
) -> Outcome:
    """A text holds the value, or a list has it as an item."""
    found, text = field_values(context, path, backend, negation), str(value)
    is_text = isinstance(value, str)
    if negation:
        names = [keys[-1] for keys, _ in nested(found) if keys]
        in_text = (find(each, text, hard=True) for each in [*texts_in(found), *names] if is_text)
        passed = not holds_value(found, value) and not any(in_text)
    else:
        items = [item for each in found if isinstance(each, list) for item in each]
        others = [each for each in found if path == "$" or not isinstance(each, list | None)]
        passed = any(stands_for(value, i) or fold(str(i)) == fold(text) for i in items) or any(
            find(each, text, whole_word=not is_text) for each in texts_in(others)
        )
    return _outcome(context, path, backend, found, passed)


@step(
    [
        f"{_FIELD} ($should $maybe_not be|is) ({COMPARED} {{count:number}}"
        "|between {count:number} and {upper:number})",
        f"{_FIELD} $should $maybe_not {{comparison=exceed}} {{count:number}}",
    ],
    needs="raw",
    validate=validate_path,
    examples=['the field "confidence" should be greater than 0.8'],
)
def field_compares(
    context: Context, path: str, negation: str = "", backend: str = "", **amount: Any
) -> Outcome:
    """Every value that the path finds is a number within the bound, or after `not` outside it."""
    found = field_values(context, path, backend, negation)
    amount |= {"comparison": "above"} if amount.get("comparison") == "exceed" else {}
    numbers = [
        float(each) if isinstance(each, str) else each
        for each in found
        if type(each) in (int, float) or (isinstance(each, str) and _NUMERAL.fullmatch(each))
    ]
    fitting = [each for each in numbers if is_within(each, **amount) != bool(negation)]
    passed = len(fitting) == len(found)
    return _outcome(context, path, backend, found, passed)


@step(
    [
        f"{_FIELD} $should (have|contain) {AMOUNT} (item[s]|entries|element[s])",
        f"{_FIELD} $should have [a] (length|size) [of] {AMOUNT}",
        f"{_FIELD} $should $maybe_not be empty",
    ],
    needs="raw",
    validate=validate_path,
    examples=[
        'the field "sources" should have at least 2 items',
        'the field "id" should not be empty',
    ],
)
def field_size(
    context: Context, path: str, negation: str = "", backend: str = "", **amount: Any
) -> Outcome:
    """How many items a list has. Null, a blank text, `[]` and `{}` are empty."""
    found = field_values(context, path, backend, negation)
    if amount:
        passed = all(isinstance(each, list) and is_within(len(each), **amount) for each in found)
    else:
        passed = all(_is_empty(each) != bool(negation) for each in found)
    return _outcome(context, path, backend, found, passed)


@step(
    [
        f"{_FIELD} $should match [the] [regex|pattern] {{pattern:regex}}",
        f"{_FIELD} $should {{negation:not|never}} match [the] [regex|pattern]"
        " {pattern:unwanted_regex}",
    ],
    needs="raw",
    validate=validate_path,
    examples=[r'the field "ticket.id" should match "^T-\d+$"'],
)
def field_matches(
    context: Context, path: str, pattern: str, negation: str = "", backend: str = ""
) -> Outcome:
    """The regex matches somewhere in the field's text. After `not`, in no value inside it."""
    found = field_values(context, path, backend, negation)
    texts = [str(each) for each in found if type(each) in (str, int, float)]
    texts += [str(value) for _, value in nested(found) if negation and not _is_nest(value)]
    has_a_match = any(search(pattern, text) for text in texts)
    return _outcome(context, path, backend, found, has_a_match != bool(negation))
