"""JSON Schemas of the files that people type, and of results.json.

A schema made straight from the models would reject much that anek reads, such as `timeout: 30s`.
"""

import re
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode
from pydantic_core import core_schema as core

from anek.analysis.results import Results
from anek.config.settings import Config
from anek.personas import Persona
from anek.rubrics.model import Rubric

Schema = dict[str, Any]

# The draft that editors support best.
_DRAFT = "http://json-schema.org/draft-07/schema#"
_OTHER_SPELLINGS = {"behaviour": "behavior", "sceptical": "skeptical"}
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_NULL: Schema = {"type": "null"}


def json_schema(name: str) -> Schema:
    kinds: dict[str, tuple[type[BaseModel], type[GenerateJsonSchema]]] = {
        "config": (Config, _WithVariables),
        "persona": (Persona, _AsTyped),
        "rubric": (Rubric, _AsTyped),
        "results": (Results, _AsWritten),
    }
    model, generator = kinds[name]
    # results.json is only written, and holds computed fields too.
    mode: JsonSchemaMode = "serialization" if name == "results" else "validation"
    schema = model.model_json_schema(schema_generator=generator, mode=mode)
    if issubclass(generator, _AsTyped):
        _forgive_keys(schema, "#")
    return {"$schema": _DRAFT, **schema, "title": f"anek {name}"}


def _forgive_keys(part: Any, place: str) -> None:
    """`Sample phrases` is `sample_phrases`, in every mapping from here down."""
    if isinstance(part, list):
        for index, item in enumerate(part):
            _forgive_keys(item, f"{place}/{index}")
    elif isinstance(part, dict):
        for key, item in part.items():
            _forgive_keys(item, f"{place}/{key}")
        if "properties" in part:
            part["patternProperties"] = {
                f"^(?!{key}$)(?:{_any_case(key)})$": {"$ref": f"{place}/properties/{key}"}
                for key in part["properties"]
            }


def _any_case(*words: str) -> str:
    """A pattern for the words as people spell them. JSON Schema has no flag for letter case."""

    def either(found: re.Match[str]) -> str:
        letter = found[0]
        return "[ _-]" if letter == "_" else f"[{letter.lower()}{letter.upper()}]"

    others = [_OTHER_SPELLINGS[word] for word in words if word in _OTHER_SPELLINGS]
    return "|".join(re.sub(r"[A-Za-z_]", either, word) for word in (*words, *others))


def _text(pattern: str) -> Schema:
    return {"type": "string", "pattern": f"^(?:{pattern})$"}


def _or(*schemas: Schema) -> Schema:
    """Editors give better messages for one flat list of choices."""
    choices = [c for s in schemas for c in (s["anyOf"] if s.keys() == {"anyOf"} else [s])]
    return {"anyOf": [c for place, c in enumerate(choices) if c not in choices[:place]]}


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class _AsWritten(_Untitled):
    """anek writes every field, and no other."""

    def field_is_required(self, field: object, total: bool) -> bool:
        return True

    def model_fields_schema(self, schema: core.ModelFieldsSchema) -> Schema:
        return super().model_fields_schema(schema) | {"additionalProperties": False}


class _AsTyped(_Untitled):
    """What an editor's YAML parser makes of a file that anek accepts."""

    def scalar(self, *choices: Schema) -> Schema:
        return _or(*choices)

    def generate_inner(self, schema: Any) -> Schema:
        generated = super().generate_inner(schema)
        # pydantic leaves its own name for a bound that follows a reader. The shape has it already.
        generated.pop("gt", None)
        return generated

    def str_schema(self, schema: core.StringSchema) -> Schema:
        return dict(_SCALAR)

    def int_schema(self, schema: core.IntSchema) -> Schema:
        return self.scalar(super().int_schema(schema), _text(r"[-+]?\d+"))

    def float_schema(self, schema: core.FloatSchema) -> Schema:
        return self.scalar(super().float_schema(schema), _text(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?"))

    def bool_schema(self, schema: core.BoolSchema) -> Schema:
        words = _any_case("true", "false", "yes", "no", "on", "off", "y", "n", "t", "f", "0", "1")
        number = {"type": "integer", "minimum": 0, "maximum": 1}
        return self.scalar({"type": "boolean"}, _text(words), number)

    def literal_schema(self, schema: core.LiteralSchema) -> Schema:
        return self.scalar({"enum": schema["expected"]}, _text(_any_case(*schema["expected"])))

    def dict_schema(self, schema: core.DictSchema) -> Schema:
        values = self.generate_inner(schema["values_schema"])
        numbered = schema["keys_schema"]["type"] == "int"
        keys = {"propertyNames": {"pattern": r"^-?\d+$"}} if numbered else {}
        return {"type": "object", "additionalProperties": values or True, **keys}

    def model_fields_schema(self, schema: core.ModelFieldsSchema) -> Schema:
        mapping = super().model_fields_schema(schema)
        required = mapping.pop("required", [])
        for key, described in mapping["properties"].items():
            notes = {n: described.pop(n) for n in ("description", "default") if n in described}
            shape = described if key in required or not described else _or(described, _NULL)
            mapping["properties"][key] = shape | notes
        if required:
            mapping["allOf"] = [_has_key(key) for key in required]
        return mapping

    def function_before_schema(self, schema: core.BeforeValidatorFunctionSchema) -> Schema:
        """Adds the shapes that each of the models' readers takes."""
        plain = self.generate_inner(schema["schema"])
        match getattr(schema["function"]["function"], "__name__", ""):
            case "_read_seconds":
                number = {"type": "number", "exclusiveMinimum": 0}
                return self.scalar(number, _text(r"[\d.]+ *([mM]?[sS])?"))
            case "read_share":
                number = {"type": "number", "minimum": 0, "maximum": 100}
                return self.scalar(number, _text(r"(100([.,]0+)?|\d{1,2}|\d{0,2}[.,]\d+) *%?"))
            case "_read_number" | "_read_weight":
                return _or(plain, _text(r"-?\d*[.,]?\d+ *%?"))
            case "_as_list" | "_split_commas":
                return _or(plain | {"items": _or(_SCALAR, _NULL)}, _SCALAR)
            case "_read_statuses":
                return _or(plain, plain["items"], _text(r"[2-5]\d\d([, ]+[2-5]\d\d)*"))
            case "_read_behaviours":
                words = plain["items"]["anyOf"][0]["enum"]
                return _or(plain, {"enum": words}, _text(f"( *({_any_case(*words)}) *(,|$))+"))
            case "_read_scale":
                ends = {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}
                meanings = core.dict_schema(core.int_schema(), core.str_schema())
                span = _text(r"-?\d+ *([-–—]|\.\.+|[tT][oO]) *-?\d+")
                return _or(plain, span, ends, self.dict_schema(meanings))
            case "_read_labels":
                label = _or(plain["additionalProperties"], _SCALAR, _NULL)
                table = plain | {"additionalProperties": label}
                return _or(table, {"type": "array", "items": _or(_SCALAR, table)}, _SCALAR)
            case "_read_criteria":
                nameless = dict(self.resolve_ref_schema(plain["items"]))
                del nameless["allOf"]
                table = {"type": "object", "additionalProperties": _or(nameless, _SCALAR, _NULL)}
                return _or(plain | {"items": _or(plain["items"], _SCALAR, _NULL)}, table)
        # What is left and reads a list, such as an agent's `setup`, takes one item without it.
        return _or(plain, plain["items"]) if plain.get("type") == "array" else plain


class _WithVariables(_AsTyped):
    def scalar(self, *choices: Schema) -> Schema:
        return _or(*choices, {"type": "string", "pattern": r"\$\{[A-Za-z_]"})


def _has_key(key: str) -> Schema:
    spelled = {"not": {"propertyNames": {"not": {"pattern": f"^(?:{_any_case(key)})$"}}}}
    return _or({"required": [key]}, spelled)
