"""Which scenarios a hunt takes, and in whose voices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from anek.analysis.hunting.verdict import located
from anek.analysis.wording import listed
from anek.config.settings import Settings
from anek.engine.converse import spoken_lines
from anek.engine.plan import chosen_personas, make_plan
from anek.errors import Problem, Refused
from anek.personas import Persona, all_personas
from anek.records import BASELINE, Agent, Plan, Scenario


class HuntSelection:
    """`plan` fills `voices` and `left_out`."""

    def __init__(self, *, with_model: bool) -> None:
        self.with_model = with_model
        self.voices: dict[str, list[Persona]] = {}
        """By scenario id."""
        self.left_out: dict[str, list[str]] = {}

    def plan(
        self,
        settings: Settings,
        scenarios: Sequence[Scenario],
        personas: Mapping[str, Persona],
        agents: Sequence[Agent],
    ) -> Plan:
        """One trial of each scenario that can be hunted, in its plain words."""
        if len(agents) > 1:
            raise Refused(Problem("a hunt takes one agent", "Give --agent once."))
        chosen, taken = chosen_personas(settings, personas), []
        for scenario in scenarios:
            # The baseline rewords nothing, so a tag that names it alone is like no tag.
            tagged = [name for name in scenario.personas if name != BASELINE]
            names = tagged or chosen or all_personas(personas)
            voices = [
                personas[name]
                for name in names
                if name != BASELINE
                and (not chosen or name in chosen)
                and (self.with_model or personas[name].rules)
            ]
            if why := _objection(scenario, voices):
                self.left_out.setdefault(why, []).append(located(scenario))
            else:
                self.voices[scenario.id] = voices
                taken.append(scenario)
        if not taken:
            reasons = (f"- {why}: {listed(own, 3)}" for why, own in self.left_out.items())
            raise Refused(Problem("no selected scenario can be hunted", "\n".join(reasons)))
        plainly = settings.model_copy(update={"personas": [], "repeat": 1})
        plan = make_plan(plainly, [replace(each, personas=[]) for each in taken], personas, agents)
        plan.scenarios = taken
        plan.personas |= {p.name: p.description for own in self.voices.values() for p in own}
        return plan


def _objection(scenario: Scenario, voices: Sequence[Persona]) -> str | None:
    if scenario.once:
        return "@once forbids more tries"
    if scenario.draft:
        return "a draft decides nothing"
    if any(action.kind == "pursue" for action in scenario.script.actions):
        return "a user with a goal has no plain words"
    if not spoken_lines(scenario):
        return "no line may be reworded"
    return None if voices else "no chosen persona can reword (without a model, one needs rules)"
