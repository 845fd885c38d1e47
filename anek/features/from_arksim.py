"""Words ArkSim's scenarios as one feature."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel

from anek.datasets.arksim import TOOL_CALLS, ArkFile, ArkScenario, Assertion, ExpectedCall
from anek.features.writing import comment, step_lines, table_lines, title
from anek.steps.talking import DEFAULT_TURNS

_MODES = {
    "strict": "these tools in order",
    "unordered": "these tools in any order",
    "contains": "at least these tools",
    "within": "only these tools",
}


class FeatureWriter:
    def __init__(self, turns: int) -> None:
        self.turns = turns
        self.commented: Counter[str] = Counter()
        """What became a comment, and not a step."""

    def write(self, name: str, file: ArkFile, personas: Sequence[str | None]) -> str:
        lines = [f"Feature: {title(name)}", "  Imported from ArkSim.", *self._extras(file)]
        if file.schema_version:
            lines.append(comment("schema_version", file.schema_version))
        for scenario, persona in zip(file.scenarios, personas, strict=True):
            lines += ["", *([f"  @persona:{persona}"] if persona else [])]
            lines += self._scenario(scenario, persona)
        return "\n".join(lines) + "\n"

    def _scenario(self, scenario: ArkScenario, persona: str | None) -> Iterator[str]:
        yield f"  Scenario: {title(scenario.scenario_id)}"
        if title(scenario.scenario_id) != scenario.scenario_id:
            yield comment("scenario_id", scenario.scenario_id)
        if scenario.user_id and scenario.user_id != persona:
            yield comment("user_id", scenario.user_id)
        yield from self._extras(scenario)
        for item in scenario.knowledge:
            yield from self._extras(item, "knowledge.")
        # ArkSim shows the context to the user, and the knowledge to both the user and the judge.
        context = scenario.agent_context.strip()
        facts = [item.content for item in scenario.knowledge if item.content.strip()]
        givens = [("the user knows", f"About the agent: {context}")] if context else []
        givens += [(words, fact) for words in ("the user knows", "the knowledge") for fact in facts]
        for index, (words, text) in enumerate(givens):
            yield from step_lines("And" if index else "Given", words, text)
        within = "" if self.turns == DEFAULT_TURNS else f"within {self.turns} turns "
        yield from step_lines("When", f"{within}the user tries to", scenario.goal)
        yield "    Then the goal should be achieved"
        for assertion in scenario.assertions:
            yield from self._assertion(assertion)

    def _assertion(self, assertion: Assertion) -> Iterator[str]:
        if assertion.type != TOOL_CALLS:
            whole = (assertion.model_extra or {})["assertion"]
            yield self._comment(f"an assertion of type {assertion.type}", whole)
            return
        yield from self._extras(assertion, "assertions.")
        if not assertion.expected:
            # It always passes in ArkSim, so `should use no tools` would be another test.
            yield self._comment("an assertion with no expected calls", assertion.match_mode)
            return
        for call in assertion.expected:
            yield from self._extras(call, "assertions.expected.")
            if call.arguments and call.arg_match_mode == "ignore":
                yield self._comment("arguments that ArkSim ignores", {call.name: call.arguments})
        yield f"    And the agent should use {_MODES[assertion.match_mode]} in the conversation:"
        rows = [["tool", "arguments", "match"], *map(_row, assertion.expected)]
        names_only = all(call.arg_match_mode == "ignore" for call in assertion.expected)
        yield from table_lines([row[:1] for row in rows] if names_only else rows)

    def _extras(self, part: BaseModel, prefix: str = "") -> Iterator[str]:
        for key, value in (part.model_extra or {}).items():
            if value not in ({}, [], ""):
                yield self._comment(f"the field {prefix}{key}", value)

    def _comment(self, what: str, value: Any) -> str:
        self.commented[what] += 1
        return comment(what, value)


def _row(call: ExpectedCall) -> list[str]:
    if call.arg_match_mode == "ignore":
        return [call.name, "", ""]
    return [call.name, json.dumps(call.arguments, ensure_ascii=False), call.arg_match_mode]
