"""Where the parts of a reply are, by the path keys of an agent's config."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import Field

from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event
from anek.drivers.field_names import plain
from anek.drivers.paths import Place, ReplyPath
from anek.drivers.protocol import Ability
from anek.inputs.validation import AnyCase, Input, TextList

_KEY_FOR: dict[Ability, str] = {"tools": "tool_calls", "context": "context", "handoff": "handoff"}


class ReplyKeys(Input):
    """The keys of every type whose replies may hold more than its protocol says."""

    context_path: str | None = Field(None, description="Where the reply lists what it retrieved.")
    handoff_path: str | None = Field(None, description="What is set when a person takes over.")
    ignore: TextList = Field([], description="Keys and events that no user sees.")


class ToolKeys(Input):
    tool_calls_path: str | None = Field(None, description="Where the reply lists its tool calls.")
    tool_fields: dict[Literal["id", "name", "arguments", "result", "error"], str] = Field(
        {}, description="The path of each field inside a tool call, where it is unusual."
    )
    tool_calls_cover: Annotated[Literal["turn", "conversation"], AnyCase] | None = Field(
        None, description="Whether a reply lists the calls of its own turn, or all so far."
    )


@dataclass
class ReplyLayout:
    text: Place | None = None
    tool_calls: Place | None = None
    context: Place | None = None
    choices: Place | None = None
    handoff: Place | None = None
    error: ReplyPath | None = None
    usage: ReplyPath | None = None
    session: ReplyPath | None = None
    end_events: frozenset[str] = frozenset()
    end_path: ReplyPath | None = None
    tool_fields: dict[str, ReplyPath] = field(default_factory=dict)
    ignored: frozenset[str] = frozenset()

    @classmethod
    def of(cls, entry: AgentEntry, config: Input) -> Self:
        """From whichever of the keys that type of agent has."""
        keys = dict(vars(config))
        if "response_path" in keys:
            keys["response_path"] = entry.choose("response_path", keys["response_path"])

        def path(name: str) -> ReplyPath | None:
            return entry.path(keys.get(f"{name}_path"), f"{name}_path")

        def events(name: str) -> frozenset[str]:
            return frozenset(map(str.lower, keys.get(f"{name}_event", ())))

        def place(name: str) -> Place | None:
            return Place(found, events(name)) if (found := path(name)) else None

        return cls(
            text=place("response"),
            tool_calls=place("tool_calls"),
            context=place("context"),
            choices=place("choices"),
            handoff=place("handoff"),
            error=path("error"),
            usage=path("usage"),
            session=path("session"),
            end_events=events("end"),
            end_path=path("end"),
            tool_fields={
                name: found
                for name, text in keys.get("tool_fields", {}).items()
                if (found := entry.path(text, "tool_fields", name))
            },
            ignored=frozenset(map(plain, keys.get("ignore", ()))),
        )

    @property
    def marks_its_end(self) -> bool:
        return bool(self.end_events or self.end_path)

    def ends(self, event: Event) -> bool:
        is_flagged = self.end_path and any(self.end_path.find(event.data))
        return bool(is_flagged or (self.end_events and self.end_events & event.kinds))

    def lacks(self, *, has_events: bool = False) -> dict[Ability, str | None]:
        """For each ability that rests on a path: None, or how to set that path."""
        hints: dict[Ability, str | None] = {}
        for ability, key in _KEY_FOR.items():
            hint = f"Set {key}_path in the agent's entry under agents: in the config."
            if has_events:
                hint += (
                    f"\nIf they are a stream's own events, set {key}_path: $ and {key}_event: NAME."
                )
            hints[ability] = None if getattr(self, key) else hint
        return hints
