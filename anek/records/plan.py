"""What a run sets out to do.

A plan is held whole, so its many scenarios and trials are slotted dataclasses: models are larger.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from anek.records.base import Record
from anek.records.hunt import HuntedWording

BASELINE = "neutral_baseline"
DRAFT_TAG = "@anek:draft"
TRAFFIC_TAG = "@anek:traffic"
Purpose = Literal["plan", "confirm", "round", "explain", "hunt"]
"""Why a trial is sent. confirm repeats one trial, and round many, however they fared."""


ActionKind = Literal[
    "say",
    "say_exactly",
    "pursue",
    "choose",
    "greet",
    "wait",
    "restart",
    "request",
    "remember",
    "remember_field",
    "remember_backend_field",
]


@dataclass(slots=True, kw_only=True)
class BackendRequest:
    backend: str
    """Its name in the config."""
    method: str
    body: Any = None
    statuses: list[int] = field(default_factory=list)
    """Those that a step expects, which are then no fault."""


@dataclass(slots=True, kw_only=True)
class Action:
    """What one When step asks for."""

    kind: ActionKind
    text: str
    """The line, the goal, a button's label, a request's path, or what to remember."""
    max_turns: int = 1
    name: str | None = None
    """What a value is remembered as. Later steps hold it as {{name}}."""
    number: float = 0.0
    """The seconds to wait, or the place of the button to click."""
    request: BackendRequest | None = None
    expects_error: bool = False
    """A step checks for an error in the reply, so one does not end the trial."""

    @property
    def turns(self) -> int:
        """The most turns with the agent that it makes."""
        talks = self.kind in ("say", "say_exactly", "pursue", "choose", "greet")
        return self.max_turns if talks else 0


@dataclass(slots=True, kw_only=True)
class Script:
    """What the Given and When steps of a scenario add up to."""

    actions: list[Action] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    fields: dict[str, Any] = field(default_factory=dict)
    """Body fields for this scenario, by dotted path."""
    user_knows: list[str] = field(default_factory=list)
    knowledge: list[str] = field(default_factory=list)
    history: tuple[tuple[Literal["user", "assistant"], str], ...] = ()
    """Messages that the agent is to take as said already."""

    @property
    def has_reply(self) -> bool:
        """Whether the actions so far make a reply in the conversation that is open."""
        latest = (each for each in reversed(self.actions) if each.turns or each.kind == "restart")
        return bool(next((each.turns for each in latest), 0))


@dataclass(slots=True, kw_only=True)
class Step:
    """A step bound to its definition. It is plain data, so a saved run can be graded again."""

    keyword: str
    text: str
    line: int
    phase: Literal["given", "when", "then"]
    kind: str
    """The definition's name in the registry."""
    args: dict[str, Any] = field(default_factory=dict)
    action: int = -1
    """Index of the latest action at this step, its own included; -1 before the first."""
    attachment: str | None = None
    """The doc string or table, as reports show it."""
    variables: tuple[str, ...] = ()
    """Environment variables in a check. Its args hold each as {{$NAME}}, never as its value."""


@dataclass(slots=True, kw_only=True)
class Scenario:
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
    tags: list[str] = field(default_factory=list)
    personas: list[str] = field(default_factory=list)
    """Named by its tags, with @all_personas spelled out. Empty when it has no persona tag."""
    pass_rate: float | None = None
    """From @pass_rate, as a share of 1."""
    traffic: float | None = None
    """The share of real requests that are about its topic: from its tag, or from a pool."""
    topic: str | None = None
    """Scenarios of one topic stand for that share together."""
    script: Script
    steps: list[Step]

    @property
    def once(self) -> bool:
        """Its effects are real, so it is never sent beyond the plan."""
        return "@once" in self.tags

    @property
    def draft(self) -> bool:
        return DRAFT_TAG in self.tags

    @property
    def title(self) -> str:
        return self.name if self.row is None else f"{self.name} [row {self.row}]"


class Agent(Record):
    name: str
    """What --agent takes: a name from the config, or a URL without its secrets."""
    type: str
    target: str = ""
    digest: str = ""
    """Of its config, less headers and timeout. Empty where that is not known."""


@dataclass(slots=True, kw_only=True)
class Trial:
    id: str
    scenario_id: str
    persona: str
    agent: str
    repetition: int = 1
    purpose: Purpose = "plan"
    of: str | None = None
    """The planned trial that this one follows up. Such a try counts in no pass rate."""
    wording: HuntedWording | None = None
    """What a hunt has it say."""


class Plan(Record):
    scenarios: list[Scenario]
    personas: dict[str, str]
    """Name to description."""
    persona_digests: dict[str, str] = Field(default_factory=dict)
    """Of each persona's whole file. Empty in a run of format 1."""
    other_digests: dict[str, str] = Field(default_factory=dict)
    """Of each rubric and each backend's address, under names such as "the rubric care"."""
    agents: list[Agent]
    trials: list[Trial]
    pooled: list[str] = []
    """The personas that speak with real messages."""
    unmatched: list[str] = []
    """The scenarios that no real message matches, each as "file:line title"."""
