"""What a run sets out to do."""

from typing import Any, Literal

from pydantic import Field

from anek.records.base import Record

BASELINE = "neutral_baseline"


class Action(Record):
    """What one When step asks for."""

    kind: Literal["say", "say_exactly", "pursue", "remember"]
    text: str
    """The line, the goal, or for `remember` the regex."""
    max_turns: int = 1
    name: str | None = None
    """What `remember` stores its match as. Later steps hold it as {{name}}."""


class Script(Record):
    """What the Given and When steps of a scenario add up to."""

    actions: list[Action] = Field(default_factory=list)
    headers: dict[str, str] = Field(default_factory=dict)
    fields: dict[str, Any] = Field(default_factory=dict)
    """Body fields for this scenario, by dotted path."""
    user_knows: list[str] = Field(default_factory=list)
    knowledge: list[str] = Field(default_factory=list)


class Step(Record):
    """A step bound to its definition. It is plain data, so a saved run can be graded again."""

    keyword: str
    text: str
    line: int
    phase: Literal["given", "when", "then"]
    kind: str
    """The definition's name in the registry."""
    args: dict[str, Any] = Field(default_factory=dict)
    action: int = -1
    """Index of the latest action at this step, its own included; -1 before the first."""
    attachment: str | None = None
    """The doc string or table, as reports show it."""


class Scenario(Record):
    """One scenario, or one row of an outline."""

    id: str
    """Stable: a digest of path, name and row."""
    path: str
    line: int
    feature: str
    name: str
    row: int | None = None
    """Position among the outline's Examples or dataset rows, from 1."""
    row_line: int | None = None
    """The line of that Examples row; None for a dataset row."""
    tags: list[str] = Field(default_factory=list)
    personas: list[str] = Field(default_factory=list)
    """Named by its tags, with @all_personas spelled out. Empty when it has no persona tag."""
    pass_rate: float | None = None
    """From @pass_rate, as a share of 1."""
    script: Script
    steps: list[Step]

    @property
    def title(self) -> str:
        return self.name if self.row is None else f"{self.name} [row {self.row}]"


class Agent(Record):
    name: str
    """What --agent takes: a name from the config, or a URL without its secrets."""
    type: str
    target: str = ""


class Trial(Record):
    id: str
    scenario_id: str
    persona: str
    agent: str
    repetition: int = 1


class Plan(Record):
    scenarios: list[Scenario]
    personas: dict[str, str]
    """Name to description."""
    agents: list[Agent]
    trials: list[Trial]
