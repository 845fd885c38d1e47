"""What a scenario, a persona and an agent are, whatever their names and places."""

from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from anek.records.plan import Plan, Scenario, Script


def digest(*values: Any) -> str:
    return sha256(to_json(values)).hexdigest()[:16]


def talk_digest(scenario: Scenario) -> str:
    """Of all that reaches the agent or a simulated user. Give it a scenario without secrets."""
    # Without defaults, so that a field that a later release adds changes no digest.
    script = _script_type().dump_json(scenario.script, exclude={"knowledge"}, exclude_defaults=True)
    return digest(script, [step.args for step in scenario.steps if step.kind == "available"])


def content_digest(scenario: Scenario) -> str:
    """Of what is said and what is checked. Names, lines, comments and tags play no part."""
    checks = [(s.kind, s.args, s.action) for s in scenario.steps if s.phase == "then"]
    return digest(talk_digest(scenario), list(map(_text_digest, scenario.script.knowledge)), checks)


def differences(before: Plan, after: Plan) -> Iterator[str]:
    """What has changed among the agents, personas, scenarios and rubrics that both plans name."""
    agents = {agent.name: agent for agent in before.agents}
    for agent in after.agents:
        old = agents.get(agent.name, agent)
        if (old.type, old.target) != (agent.type, agent.target):
            yield f"the agent {agent.name} was {old.target}, and is {agent.target}"
        elif old.digest and agent.digest and old.digest != agent.digest:
            yield f"the config of the agent {agent.name} has changed"
    for name in after.personas.keys() & before.personas.keys():
        old_digest, new_digest = before.persona_digests.get(name), after.persona_digests.get(name)
        is_edited = old_digest and new_digest and old_digest != new_digest
        if is_edited or before.personas[name] != after.personas[name]:
            yield f"the persona {name} has changed"
    for name, value in after.other_digests.items():
        if before.other_digests.get(name, value) != value:
            yield f"{name} has changed"
    scenarios = {scenario.id: scenario for scenario in before.scenarios}
    for scenario in after.scenarios:
        was = scenarios.get(scenario.id)
        if was and (was.pass_rate, was.once, was.draft, content_digest(was)) != (
            scenario.pass_rate,
            scenario.once,
            scenario.draft,
            content_digest(scenario),
        ):
            yield f'"{scenario.title}" in {scenario.path} has changed'


# The rows of an outline share their knowledge, which can be long.
_text_digest = lru_cache(maxsize=16)(digest)


@lru_cache
def _script_type() -> TypeAdapter[Script]:
    return TypeAdapter(Script)
