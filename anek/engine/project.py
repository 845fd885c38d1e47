"""All that a user's files and flags stand for. Each part is loaded once, when first asked for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from anek.config.settings import Settings
from anek.drivers.choosing import choose_drivers
from anek.drivers.protocol import Driver
from anek.engine.backends import Backends
from anek.engine.converse import Stage
from anek.engine.grade import Grader
from anek.engine.own_load import tightest_limit_ms
from anek.engine.slots import Slots
from anek.errors import Refused
from anek.features.loading import load_scenarios
from anek.inputs.python_file import forget_user_modules
from anek.inputs.text import shown
from anek.llm.models import Models
from anek.personas import Persona, all_personas, load_personas
from anek.records import Scenario
from anek.steps.registry import Registry, load_registry
from anek.voice.meaning import checking_model
from anek.voice.simulated_user import SimulatedUser
from anek.voice.voice import Voice


class Project:
    """A part whose files are wrong raises Refused. None touches the network."""

    def __init__(self, settings: Settings) -> None:
        forget_user_modules()
        self.settings = settings
        self.models = Models(settings)

    @cached_property
    def personas(self) -> dict[str, Persona]:
        return load_personas(self.settings)

    @cached_property
    def registry(self) -> Registry:
        return load_registry(self.settings)

    @cached_property
    def grader(self) -> Grader:
        return Grader(self.settings, self.registry, self.models.model("judge"))

    @cached_property
    def voice(self) -> Voice:
        return Voice(self.settings, self.models.model("voice"), checking_model(self.models))

    def scenarios(
        self, personas: Mapping[str, Persona] | None = None, **selection: Any
    ) -> list[Scenario]:
        """`selection` replaces paths, tags or name. Persona tags are checked against `personas`."""
        settings = self.settings.model_copy(update=selection) if selection else self.settings
        everyone = all_personas(personas or {}, settings.personas)
        names = {name: name in everyone for name in personas or ()}
        return load_scenarios(settings, self.registry, names or None)

    def read_feature(self, text: str, source: str = "") -> list[Scenario]:
        """The scenarios of a feature that is not saved yet. Its problems name `source`."""
        with TemporaryDirectory() as folder:
            draft = Path(folder, "draft.feature")
            draft.write_text(text, encoding="utf-8")
            try:
                return self.scenarios(paths=[str(draft)], tags=None, name=[])
            except Refused as refusal:
                problems = (
                    replace(p, message=f"as a feature: {p.message}", path=source, line=None)
                    if p.path == shown(draft)
                    else p
                    for p in refusal.problems
                )
                raise Refused(*problems) from None

    def drivers(self, objects: Sequence[object] = ()) -> dict[str, Driver]:
        """By agent name. `objects` are Python agents to test."""
        return {d.agent.name: d for d in choose_drivers(self.settings, self.models, objects)}

    def stage(self, drivers: Mapping[str, Driver], scenarios: Iterable[Scenario]) -> Stage:
        """What it takes to hold the conversations of those scenarios."""
        settings, scenarios = self.settings, list(scenarios)
        slots = Slots(settings.concurrency, tightest_limit_ms(settings, self.registry, scenarios))
        user = SimulatedUser(self.models.model("voice"), settings.secrets, settings.prompts)
        return Stage(self.personas, drivers, self.voice, user, slots, Backends(settings, scenarios))
