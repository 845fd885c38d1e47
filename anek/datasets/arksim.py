"""Reads ArkSim's scenarios.json. Fields that anek has no place for are kept, not dropped."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from anek.datasets.loading import MAX_DATASET_BYTES, unique_keys
from anek.errors import Problem, Refused
from anek.inputs.text import read_text, shown
from anek.inputs.validation import AnyCase, describe

TOOL_CALLS = "tool_calls"
_LIKE_ARKSIM = re.compile(r'"(scenario_id|schema_version|goal)"|"scenarios"')
_WHAT_IT_IMPORTS = (
    "`anek import` reads only ArkSim's scenarios.json, and not Botium, Rasa or promptfoo files.\n"
    "For tests from another tool, save them as CSV or JSONL rows, for an outline's @dataset: tag."
)


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_no_value(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None}


def _not_blank(value: Any) -> Any:
    if isinstance(value, str) and not any(char.isprintable() for char in "".join(value.split())):
        raise ValueError("is empty")
    return value


Text = Annotated[str, BeforeValidator(_not_blank)]


class ExpectedCall(_Open):
    name: Text
    arguments: dict[str, Any] = {}
    arg_match_mode: Annotated[Literal["ignore", "exact", "partial"], AnyCase] = "ignore"


class Assertion(_Open):
    type: str
    match_mode: Annotated[Literal["strict", "unordered", "contains", "within"], AnyCase] = (
        "unordered"
    )
    expected: list[ExpectedCall] = []


def _other_kinds_stay_whole(data: Any) -> Any:
    if isinstance(data, dict) and isinstance(data.get("type"), str) and data["type"] != TOOL_CALLS:
        return {"type": data["type"], "assertion": data}
    return data


class Knowledge(_Open):
    content: str = ""


def _text_is_content(data: Any) -> Any:
    return {"content": data} if isinstance(data, str) else data


class ArkScenario(_Open):
    scenario_id: Text
    goal: Text
    user_id: str = ""
    user_profile: str = ""
    agent_context: str = ""
    knowledge: list[Annotated[Knowledge, BeforeValidator(_text_is_content)]] = []
    assertions: list[Annotated[Assertion, BeforeValidator(_other_kinds_stay_whole)]] = []


class ArkFile(_Open):
    schema_version: str = ""
    scenarios: list[ArkScenario] = Field(min_length=1)


def read_arksim(path: Path) -> ArkFile:
    text = read_text(path, limit=MAX_DATASET_BYTES)
    if not text.lstrip().startswith(("{", "[")):
        raise _not_arksim(path)
    try:
        data = json.loads(text, object_pairs_hook=unique_keys)
        if not _LIKE_ARKSIM.search(text) and data:
            raise _not_arksim(path)
        return ArkFile.model_validate({"scenarios": data} if isinstance(data, list) else data)
    except ValidationError as invalid:
        problems = []
        for error in invalid.errors():
            place = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in error["loc"])
            wrong = _WRONG.get(error["type"]) or describe(error)
            message = f"{place.lstrip('.') or 'the file'} {wrong}"
            problems.append(Problem(message, None, shown(path), _line(text, data, error["loc"])))
        raise Refused(*problems) from None
    except RecursionError:
        raise Refused(Problem("is nested too deeply", path=shown(path))) from None
    except ValueError as error:
        message = f"is not valid JSON: {getattr(error, 'msg', error)}"
        line = getattr(error, "lineno", None)
        raise Refused(Problem(message, _WHAT_IT_IMPORTS, shown(path), line)) from None


def _not_arksim(path: Path) -> Refused:
    return Refused(Problem("is not an ArkSim file", _WHAT_IT_IMPORTS, shown(path)))


_WRONG = {
    "missing": "is missing",
    "too_short": "is empty",
    "list_type": "should be a list",
    "dict_type": "should be an object",
    "model_type": "should be an object",
}


def _line(text: str, data: Any, location: tuple[str | int, ...]) -> int | None:
    """Where the scenario's id stands."""
    try:
        scenario = (data if isinstance(data, list) else data["scenarios"])[int(location[1])]
        at = text.index(json.dumps(scenario["scenario_id"], ensure_ascii=False))
    except (LookupError, TypeError, ValueError):
        return None
    return text.count("\n", 0, at) + 1
