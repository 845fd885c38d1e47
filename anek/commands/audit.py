"""What `anek audit` does: a run like any other, against bad agents, that is never saved."""

from collections.abc import Sequence
from dataclasses import replace

from anek.analysis.audit import Audit, audit_of
from anek.commands.executing import Sitting
from anek.commands.prepare import Job
from anek.config.settings import DEFAULT_CONCURRENCY, Settings, Thresholds
from anek.engine.bad_agents import APOLOGISER, BORROWER, PARROT, BadStage, borrow_replies
from anek.engine.grade import Grader
from anek.engine.needs import count_needs
from anek.engine.plan import make_plan, narrow
from anek.engine.slots import Slots
from anek.errors import counted
from anek.features.loading import load_scenarios
from anek.inputs.text import shown
from anek.llm.models import Models
from anek.llm.protocol import Model
from anek.personas import load_personas
from anek.records import Scenario, Turn
from anek.steps.registry import load_registry
from anek.store import find_run, list_runs, load_run
from anek.voice.simulated_user import SimulatedUser
from anek.voice.voice import Voice


class Auditing:
    """Execute `sitting`, then conclude. No driver of the user's is ever built."""

    def __init__(self, settings: Settings, borrow_from: str | None = None) -> None:
        # Scores and repeats decide no scenario's verdict, so an audit does not pay for them.
        unscored = {"metrics": [], "thresholds": Thresholds(), "repeat": 1, "save": False}
        self._settings = settings = settings.model_copy(update=unscored)
        self._notes: list[str] = []
        models = Models(settings)
        voice, judge = models.model("voice"), models.model("judge")
        self._no_judge = None if settings.skip_judged else self._lack(models, judge)
        settings.skip_judged |= bool(self._no_judge)

        personas, registry = load_personas(settings), load_registry(settings)
        grader = Grader(settings, registry, judge)
        # Without its persona tags, a scenario runs once and its lines are sent as written.
        self._scenarios = [
            replace(scenario, personas=[])
            for scenario in load_scenarios(settings, registry, list(personas))
        ]
        no_user = self._lack(models, voice)
        self._left_out = {
            scenario.id: f"a user with a goal needs a model, and {no_user}"
            for scenario in self._scenarios
            if no_user and any(action.kind == "pursue" for action in scenario.script.actions)
        }
        borrowed = self._borrow(self._scenarios, borrow_from)
        agents = [PARROT, APOLOGISER, BORROWER] if borrowed else [PARROT, APOLOGISER]
        plan = narrow(
            make_plan(settings, self._scenarios, personas, agents),
            lambda trial: (
                trial.scenario_id not in self._left_out
                and (trial.agent != BORROWER.name or trial.scenario_id in borrowed)
            ),
        )
        speakers = Voice(settings, voice), SimulatedUser(settings, voice)
        stage = BadStage(personas, {}, *speakers, Slots(DEFAULT_CONCURRENCY), borrowed=borrowed)
        needs = count_needs(plan, stage, grader, offline=settings.offline)
        job = Job(settings, plan, None, registry, models, stage, grader, needs)
        self.sitting = Sitting.new(job)

    def conclude(self) -> Audit:
        scrub = self._settings.secrets.scrub
        return audit_of(
            self.sitting.run,
            scrub(self._scenarios),
            left_out=scrub(self._left_out),
            no_judge=scrub(self._no_judge),
            notes=self._notes,
        )

    def _lack(self, models: Models, model: Model) -> str | None:
        if self._settings.offline:
            return "this audit is offline"
        problem = models.unavailable(model)
        return f"{problem.message} (or pass --model)" if problem else None

    def _borrow(
        self, scenarios: Sequence[Scenario], reference: str | None
    ) -> dict[str, list[Turn]]:
        folder = self._settings.results_dir
        if not reference and not list_runs(folder):
            self._notes.append(
                f"The borrower was not tried: {shown(folder)} has no saved reply to borrow. "
                "Run `anek run` first."
            )
            return {}
        saved = load_run(find_run(folder, reference))
        borrowed = borrow_replies(scenarios, saved)
        if without := len(scenarios) - len(borrowed):
            self._notes.append(
                f"The borrower was not tried on {counted(without, 'scenario')}: run "
                f"{saved.header.id} has no saved reply to borrow that answers something else."
            )
        return borrowed
