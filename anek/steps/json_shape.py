"""Then steps on a reply that is JSON, and on its schema."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from anek.errors import Unmeasured, shorten
from anek.inputs.text import MEGABYTE, read_text
from anek.steps.context import Context, Outcome
from anek.steps.data import BACKEND
from anek.steps.finding import quoted
from anek.steps.regexes import search
from anek.steps.registry import step
from anek.steps.values import parse_json

_MOST_SHOWN = 3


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


def _read_schema(args: dict[str, Any], folder: Path) -> None:
    """Puts the schema itself in the step, so that a saved run needs no file."""
    from jsonschema import SchemaError

    text = args["schema"].strip()
    if not text.startswith("{"):
        text = read_text(folder / text.replace("\\", "/"), limit=MEGABYTE)
    try:
        schema = parse_json(text)
        kind = _validator_class(schema)
        kind.check_schema(schema)
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"the schema is not valid JSON: {error}") from None
    except SchemaError as error:
        raise ValueError(f"the schema is not valid: {shorten(error.message, 200)}") from None
    if not isinstance(schema, dict) or not schema.keys() & kind.VALIDATORS.keys():
        hint = 'It needs a keyword such as "type" or "required". An example is not a schema.'
        raise ValueError(f"every reply would match this schema\n{hint}")
    args["schema"] = schema


def _validator_class(schema: Any) -> Any:
    from jsonschema import Draft202012Validator, ValidationError, validators

    def pattern_in_time(_: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not search(pattern, value):
            yield ValidationError(f"{value!r} does not match {pattern!r}")

    kind = validators.validator_for(schema, default=Draft202012Validator)
    return validators.extend(kind, {"pattern": pattern_in_time})  # type: ignore[no-untyped-call]


@step(
    f"($response [{{body=body}}]|the {{body=raw}} (reply|response)|{BACKEND})"
    " ($should (match|conform to|follow|satisfy|(validate|be valid) against|be valid according to"
    "|be [valid] JSON matching)|matches)"
    " [the|this|the following] [JSON] schema [in|from] [the] [file] {schema}",
    prepare=_read_schema,
    examples=[
        'the response should match the JSON schema:\n"""\n{"required": ["id"]}\n"""',
        'the response body should match the schema "reply.schema.json"',
    ],
)
def matches_schema(
    context: Context, schema: dict[str, Any], body: str = "", backend: str = ""
) -> Outcome:
    """The text of the last reply, or its whole `body`, fits a JSON Schema. A file's path is
    relative to the feature, and a `$ref` must stay inside the schema."""
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if body and context.turn.raw is None:
        raise Unmeasured("setup", "this reply has no raw body, or it was not saved with the run")
    if body or backend:
        data = context.backend[-1].body if backend else context.turn.raw
    elif (outcome := is_json(context)).passed:
        data = parse_json(context.reply)
    else:
        hint = outcome.hint or 'For the JSON around the text, write "the response body".'
        return Outcome(False, outcome.message, hint)
    kind = _validator_class(schema)
    # With an empty registry, no $ref is fetched.
    validator = kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
    try:
        errors = list(islice(validator.iter_errors(data), _MOST_SHOWN))
    except (Unresolvable, RecursionError) as error:
        message = f"a $ref of the schema cannot be followed: {shorten(str(error), 200)}"
        raise Unmeasured("setup", message) from None
    return Outcome(
        not errors, "; ".join(f"{e.json_path}: {shorten(e.message, 200)}" for e in errors)
    )
