"""Reads and writes run.json."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from anek.errors import Problem, Refused
from anek.inputs.text import shown
from anek.records import FORMAT, Header, Scenario
from anek.secrets import Secrets
from anek.store.folders import HEADER_FILE


def load_header(folder: Path) -> Header:
    file = folder / HEADER_FILE
    try:
        data = json.loads(file.read_bytes())
        if data["format"] > FORMAT:
            message = f"was saved in format {data['format']}, by a later anek"
            raise Refused(Problem(message, "Upgrade anek to open it.", shown(file)))
        return _unpack(data)
    except OSError as error:
        raise Refused(Problem(f"cannot be read: {error.strerror}", path=shown(file))) from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refused(Problem("is damaged, or is not a saved run", path=shown(file))) from None


def without_secrets(header: Header, secrets: Secrets) -> Header:
    """A copy with its own lists of trials and scenarios, since a source may add to them."""
    plan = header.plan
    clean = secrets.scrub(
        header.model_copy(update={"plan": plan.model_copy(update={"trials": []})})
    )
    # Trials find their agent and persona by name, though `X-Auth-Team: support` hides the word.
    clean.plan.trials, clean.plan.scenarios = list(plan.trials), list(clean.plan.scenarios)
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
        yield f"{',' if number else ''}\n{json.dumps(data, ensure_ascii=False)}"
    yield f']}},"knowledge":{json.dumps(list(places), ensure_ascii=False)}}}'


def _unpack(data: dict[str, Any]) -> Header:
    scenarios, reader = data["plan"]["scenarios"], TypeAdapter(Scenario)
    # In place, so that a large plan is not held twice.
    for place, scenario in enumerate(scenarios):
        script = scenario["script"]
        script["knowledge"] = [data["knowledge"][number] for number in script["knowledge"]]
        scenarios[place] = reader.validate_python(scenario)
    return Header.model_validate(data)
