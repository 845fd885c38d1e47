"""`anek hunt`: plans the plain lines, and hands the scheduler to the hunter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from anek.analysis.hunting.suspects import SuspectLine
from anek.commands.prepare import Job, prepare
from anek.commands.run_header import new_header, new_run
from anek.config.settings import Settings, Thresholds
from anek.engine.plan import MAX_TRIALS
from anek.engine.project import Project
from anek.engine.scheduler import Scheduler, Source
from anek.errors import Problem, Refused, counted
from anek.hunt.hunter import Hunter
from anek.hunt.selection import HuntSelection
from anek.hunt.target import HuntTarget
from anek.llm.protocol import Model
from anek.records import Hunt, Plan
from anek.store import RunWriter

_DEFAULT_BUDGET_PER_PLAIN_CALL = 10
_SMALLEST_DEFAULT_BUDGET = 100


@dataclass(kw_only=True)
class HuntJob(Job):
    hunt: Hunt
    targets: list[HuntTarget]

    @property
    def called_models(self) -> list[Model]:
        wording = _wording_models(self.project) if self.hunt.with_model else []
        return list(dict.fromkeys([*wording, *super().called_models]))

    def new_run(self, run_id: str | None = None, derived_from: Sequence[str] = ()) -> RunWriter:
        settings = self.project.settings
        header = new_header(settings, self.plan, models=self.model_names, run_id=run_id)
        header.hunt = self.hunt
        return new_run(settings, header)

    def schedule(self, writer: RunWriter, source: Source | None = None) -> Scheduler:
        return super().schedule(writer, self._hunt)

    async def _hunt(self, scheduler: Scheduler) -> None:
        await Hunter(scheduler, self.hunt, self.targets, self.stage.slots.count).hunt()


def prepare_hunt(
    project: Project,
    budget: int | None,
    agents: Sequence[object] = (),
    *,
    earlier: Hunt | None = None,
    revise: Callable[[Plan], Plan] | None = None,
) -> HuntJob:
    """Finds every mistake, and sends nothing. `earlier` is the state of a hunt to resume."""
    settings = project.settings
    if budget and budget > MAX_TRIALS:
        raise Refused(Problem(f"--budget {budget} is over the limit of {MAX_TRIALS:,}"))
    _drop_gates_and_scores(settings)
    with_model = earlier.with_model if earlier else _has_a_voice_model(project)
    selection = HuntSelection(with_model=with_model)
    job = prepare(project, agents, planner=selection.plan, revise=revise)
    for model in _wording_models(project) if with_model else ():
        if missing := project.models.unavailable(model):
            raise Refused(missing)
    scenarios = {scenario.id: scenario for scenario in job.plan.scenarios}
    targets = [
        HuntTarget(t, scenarios[t.scenario_id], selection.voices[t.scenario_id], settings.secrets)
        for t in job.plan.trials
    ]
    for persona in {p.name: p for target in targets for p in target.voices if p.rules}.values():
        project.voice.rule_voice(persona)  # Refuses rules that would invent a fact.
    if earlier and budget and budget < earlier.budget:
        message = f"--budget {budget} is below the {earlier.budget:,} that this hunt has"
        raise Refused(Problem(message, "A budget counts all sittings, and can only be raised."))
    if earlier:
        hunt = earlier.model_copy(update={"budget": budget or earlier.budget})
    else:
        budget = _checked_budget(budget, targets, with_model=with_model)
        hunt = Hunt(budget=budget, with_model=with_model, left_out=selection.left_out)
    return HuntJob(**vars(job), hunt=hunt, targets=targets)


def _drop_gates_and_scores(settings: Settings) -> None:
    """The config's are for a plan's pass rates, which a search for failures would bias."""
    settings.drop_comparing_gates()
    settings.min_pass_rate = settings.reference = None
    settings.metrics, settings.thresholds, settings.confirm = [], Thresholds(), False


def _has_a_voice_model(project: Project) -> bool:
    """One that was asked for and cannot be had is refused later, and never silently left out."""
    settings, models = project.settings, project.models
    is_asked_for = settings.model or settings.voice_model or settings.flags.get("offline") is False
    return not settings.offline and bool(
        is_asked_for or not models.unavailable(models.model("voice"))
    )


def _wording_models(project: Project) -> list[Model]:
    return [project.models.model("voice"), project.voice.meaning.model]


def _checked_budget(budget: int | None, targets: Sequence[HuntTarget], *, with_model: bool) -> int:
    """The least is for each scenario's plain words and one wording, and to decide one failure."""
    calls = [target.calls for target in targets]
    deciding = (1 + SuspectLine().tries_for_a_new_one) * (max(calls) + with_model)
    least = 2 * sum(calls) + with_model * len(calls) + deciding
    if budget is None:
        usual = min(_DEFAULT_BUDGET_PER_PLAIN_CALL * sum(calls), MAX_TRIALS)
        return max(usual, _SMALLEST_DEFAULT_BUDGET, least)
    if budget < least:
        message = f"--budget {budget} is too small to hunt in {counted(len(calls), 'scenario')}"
        raise Refused(Problem(message, f"Give at least {least}, or select fewer scenarios."))
    return budget
