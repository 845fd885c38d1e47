"""Reads and writes run.json."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from anek.errors import Problem, Refused
from anek.inputs.text import shown
from anek.records import FORMAT, Header, Scenario, Trial
from anek.secrets import Secrets
from anek.store.folders import HEADER_FILE
from anek.store.format1 import upgrade_steps

_OF_A_TRIAL = {"id", "scenario_id", "persona", "agent", "repetition"}
_OF_A_SCENARIO = {"id", "path", "line", "feature", "name", "script", "steps"}
_REPEATED = {"path", "feature", "name", "keyword", "kind", "id", "scenario_id", "persona", "agent"}
# A search for secrets holds several copies of all its texts.
_SCRUBBED_AT_ONCE = 500
_reader = cache(TypeAdapter)


def load_header(folder: Path) -> Header:
    file = folder / HEADER_FILE
    try:
        data = _parsed(file)
        if data["format"] > FORMAT:
            message = f"was saved in format {data['format']}, by a later anek"
            raise Refused(Problem(message, "Upgrade anek to open it.", shown(file)))
        header = _unpack(data)
        if header.format == 1:
            upgrade_steps(header.plan)
        return header
    except OSError as error:
        raise Refused(Problem(f"cannot be read: {error.strerror}", path=shown(file))) from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refused(Problem("is damaged, or is not a saved run", path=shown(file))) from None


def without_secrets(header: Header, secrets: Secrets) -> Header:
    """A copy with its own lists of trials and scenarios, since a source may add to them."""
    plan = header.plan
    bare = plan.model_copy(update={"trials": [], "scenarios": []})
    clean = secrets.scrub(header.model_copy(update={"plan": bare}))
    for start in range(0, len(plan.scenarios), _SCRUBBED_AT_ONCE):
        clean.plan.scenarios += secrets.scrub(plan.scenarios[start : start + _SCRUBBED_AT_ONCE])
    # Trials find their agent and persona by name, though `X-Api-Key: support` hides the word.
    clean.plan.trials = list(plan.trials)
    clean.plan.personas = dict(zip(plan.personas, clean.plan.personas.values(), strict=True))
    for shown_agent, agent in zip(clean.plan.agents, plan.agents, strict=True):
        shown_agent.name = agent.name
    return clean


def pack_header(header: Header) -> Iterator[str]:
    """The file in pieces. Each text of knowledge stands once, though 10,000 rows may share it."""
    places: dict[str, int] = {}
    without_scenarios = header.model_dump_json(exclude_none=True, exclude={"plan": {"scenarios"}})
    yield without_scenarios.removesuffix("}}") + ',"scenarios":['
    for number, scenario in enumerate(header.plan.scenarios):
        data = to_jsonable_python(scenario, exclude_none=True)
        texts = scenario.script.knowledge
        data["script"]["knowledge"] = [places.setdefault(text, len(places)) for text in texts]
        yield f"{',' if number else ''}\n{json.dumps(data)}"
    yield f']}},"knowledge":{json.dumps(list(places), ensure_ascii=False)}}}'


def _parsed(file: Path) -> Any:
    """A scenario that has a line to itself is parsed as it is read: the whole text is large."""
    decoder = json.JSONDecoder(object_hook=_compacted)
    scenarios: list[Any] = []
    rest: list[str] = []
    with file.open(encoding="utf-8-sig") as lines:
        for line in lines:
            if rest and line.startswith('{"id": '):
                scenario, end = decoder.raw_decode(line)
                line = f"{len(scenarios)}{line[end:]}"
                scenarios.append(scenario)
            rest.append(line)
    data = decoder.decode("".join(rest))
    if scenarios:
        data["plan"]["scenarios"] = [scenarios[place] for place in data["plan"]["scenarios"]]
    return data


def _compacted(data: dict[str, Any]) -> Any:
    """Makes each scenario and trial a record as soon as it is parsed: a dict is much larger."""
    for name in _REPEATED & data.keys():
        if isinstance(data[name], str):
            data[name] = sys.intern(data[name])
    if isinstance(data.get("args"), dict):
        data["args"] = {sys.intern(name): given for name, given in data["args"].items()}
    with suppress(ValidationError):  # Header's own validation reports it, or the format is later.
        if data.keys() >= _OF_A_TRIAL:
            return _reader(Trial).validate_python(data)
        if data.keys() >= _OF_A_SCENARIO:
            bare = data | {"script": data["script"] | {"knowledge": []}}
            scenario = _reader(Scenario).validate_python(bare)
            scenario.tags, scenario.personas = _shared(*scenario.tags), _shared(*scenario.personas)
            return scenario, _shared(*data["script"]["knowledge"])
    return data


@lru_cache(maxsize=64)
def _shared(*items: Any) -> list[Any]:
    """One list for all the rows of an outline."""
    return list(items)


def _unpack(data: dict[str, Any]) -> Header:
    for scenario, places in data["plan"]["scenarios"]:
        scenario.script.knowledge = _shared(*(data["knowledge"][place] for place in places))
    data["plan"]["scenarios"] = [scenario for scenario, _ in data["plan"]["scenarios"]]
    return Header.model_validate(data)
