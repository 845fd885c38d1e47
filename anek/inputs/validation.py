"""Checks a YAML document against a model, and words each mistake for the person who made it."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from anek.errors import Problem, Refused, did_you_mean
from anek.inputs.yaml_file import Document, KeyPath, Unquoted

_JSON_SCALAR = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,17})?")
_WANTED = {
    "string_type": "should be one piece of text",
    "list_type": 'should be a list, with "- " before each item',
    "dict_type": 'should be "key: value" lines',
    "model_type": 'should be "key: value" lines',
    "model_attributes_type": 'should be "key: value" lines',
    "bool_parsing": "should be true or false",
    "int_parsing": "should be a whole number",
    "float_parsing": "should be a number",
}

M = TypeVar("M", bound=BaseModel)


def as_json(value: Any) -> Any:
    """Gives unquoted scalars their JSON type. `no`, `007` and `12:30` stay text."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, Unquoted):
        word = value.lower()
        return json.loads(word) if _JSON_SCALAR.fullmatch(word) else str(value)
    return value


def fold_name(value: Any) -> Any:
    """One spelling for a key or a fixed word: `Sample phrases` is `sample_phrases`."""
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    if isinstance(value, list):
        return [item for item in value if item is not None]
    return [value] if isinstance(value, str) else value


def _read_seconds(value: Any) -> Any:
    typed = re.fullmatch(r"([\d.]+)\s*(ms|s)", str(value).strip().lower())
    return float(typed[1]) / (1000 if typed[2] == "ms" else 1) if typed else value


Seconds = Annotated[float, BeforeValidator(_read_seconds), Field(gt=0)]
Json = Annotated[Any, BeforeValidator(as_json)]
TextList = Annotated[list[str], BeforeValidator(_as_list)]
AnyCase = BeforeValidator(fold_name)


class Input(BaseModel):
    """A model of something that people type. Keys forgive case; an empty value is no value."""

    model_config = ConfigDict(extra="forbid", defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        folded: dict[str, Any] = {}
        for key, value in data.items():
            name = fold_name(key) if fold_name(key) in cls.model_fields else key
            if name in folded:
                raise ValueError(f'sets "{name}" twice')
            if value is not None or name not in cls.model_fields:
                folded[name] = value
        return folded


def validate(model: type[M], document: Document, at: KeyPath = ()) -> M:
    """The value at that key path as a model, or a refusal that lists every mistake in it."""
    data = document.data
    for key in at:
        data = data[key]
    try:
        return model.model_validate({} if data is None else data)
    except ValidationError as invalid:
        problems = [_problem(model, document, at, data, error) for error in invalid.errors()]
        raise Refused(*problems) from None


def describe(error: ErrorDetails) -> str:
    """What is wrong with a value, to follow its name."""
    message = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return _WANTED.get(error["type"], message)


def _problem(
    model: type[BaseModel], document: Document, root: KeyPath, data: Any, error: ErrorDetails
) -> Problem:
    at = (*root, *_as_typed(data, error["loc"]))
    if error["type"] == "extra_forbidden":
        key = str(error["loc"][-1])
        return document.problem(at, f'unknown key "{key}"', _key_hint(key, model))
    if error["type"] == "missing":
        key = str(error["loc"][-1])
        return document.problem(at, f'"{key}" is missing', f'Add a line "{key}: ...".')
    name = ".".join(str(key) for key in at if isinstance(key, str))
    hint = None
    if error["type"] == "string_type" and isinstance(error["input"], dict):
        hint = "Put quotes around text that holds a colon."
    return document.problem(at, f"{name or 'the file'} {describe(error)}", hint)


def _as_typed(data: Any, location: KeyPath) -> Iterator[str | int]:
    """pydantic's location in the keys that were typed, without the tags of unions."""
    for part in location:
        if isinstance(data, dict):
            typed = part if part in data else next((k for k in data if fold_name(k) == part), None)
        else:
            is_item = isinstance(data, list) and isinstance(part, int) and part < len(data)
            typed = part if is_item else None
        if typed is not None:
            data = data[typed]
            yield typed


def _key_hint(key: str, model: type[BaseModel]) -> str:
    if fold_name(key) in (keys := _keys(model)):
        return "This key belongs at another depth. Check its indentation, and the key above it."
    return did_you_mean(key, keys)


def _keys(model: type[BaseModel]) -> set[str]:
    schema = model.model_json_schema()
    return {
        key
        for part in (schema, *schema.get("$defs", {}).values())
        for key in part.get("properties", ())
    }
