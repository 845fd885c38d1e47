"""Loads everything that a run needs and finds every mistake in it. Nothing is sent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from anek.commands.following_up import FollowUps
from anek.commands.reference import reference_for, update_reference
from anek.commands.run_header import new_header, new_run
from anek.config.settings import Settings
from anek.drivers.protocol import Driver
from anek.engine.converse import Stage
from anek.engine.needs import Needs, count_needs, unseen_steps
from anek.engine.plan import chosen_personas, make_plan, split
from anek.engine.project import Project
from anek.engine.scheduler import Scheduler, Source
from anek.engine.task import planned_tasks
from anek.errors import Problem, Problems, Refused, counted
from anek.llm.protocol import Model
from anek.logs.real_users import RealUsers
from anek.personas import Persona
from anek.records import Agent, Charge, Plan, Scenario, Shard, Spend
from anek.secrets import REDACTED
from anek.steps.registry import Registry
from anek.store import RunWriter

_UNNAMED_AGENT = Agent(name="the agent", type="unknown")


@dataclass
class Job:
    """A plan, with all that will carry it out."""

    project: Project
    plan: Plan
    shard: Shard | None
    stage: Stage
    needs: Needs
    unready: list[Problem] = field(default_factory=list)
    """What this machine lacks for the run, though the files are right: an agent, or a key."""
    spent: list[Spend] = field(default_factory=list)
    """On matching real messages, which has to come before the plan."""
    narrowed: bool = False

    @property
    def called_models(self) -> list[Model]:
        needs, models = self.needs, self.project.models
        voice = [models.model("voice")] if needs.voice_calls or needs.user_calls else []
        checker = [self.stage.voice.meaning.model] if needs.meaning_calls else []
        judge = [models.model("judge")] if needs.judge_calls else []
        return list(dict.fromkeys(voice + checker + judge))

    @property
    def model_names(self) -> dict[str, str]:
        return {model.role: model.name for model in self.called_models}

    def new_run(self, run_id: str | None = None, derived_from: Sequence[str] = ()) -> RunWriter:
        settings, names = self.project.settings, self.model_names
        header = new_header(
            settings,
            self.plan,
            models=names,
            run_id=run_id,
            derived_from=derived_from,
            shard=self.shard,
        )
        header.narrowed, header.confirmed = self.narrowed, settings.confirm
        header.reference = reference_for(settings, self.plan)
        writer = new_run(settings, header)
        for spend in self.spent:
            writer.append(Charge(spend=spend))
        return writer

    def schedule(self, writer: RunWriter, source: Source | None = None) -> Scheduler:
        source = source or self._plan_and_follow_ups
        return Scheduler(self.project, writer, source, models=self.called_models, stage=self.stage)

    async def _plan_and_follow_ups(self, scheduler: Scheduler) -> None:
        header, confirm = scheduler.run.header, self.project.settings.confirm
        # A complete run has had its turn at the reference, and a later one may have written since.
        updates = header.gates.update_reference and not scheduler.run.is_complete
        await scheduler.attempt_all(planned_tasks(self.plan))
        if header.reference or updates or confirm:
            await FollowUps(scheduler, self.plan).settle(confirm=confirm)
        if updates and header.gates.reference:
            update_reference(scheduler.run, Path(header.gates.reference))


def prepare(
    project: Project,
    agents: Sequence[object] = (),
    *,
    planner: Callable[..., Plan] = make_plan,
    revise: Callable[[Plan], Plan] | None = None,
    must_be_ready: bool = True,
) -> Job:
    """`agents` are Python objects to test. `revise` may narrow or replace the plan."""
    settings, problems, unready = project.settings, Problems(), Problems()
    personas: dict[str, Persona] = {}
    scenarios: list[Scenario] = []
    drivers: dict[str, Driver] = {}
    with problems.gather():
        personas = project.personas
        chosen_personas(settings, personas)
    with problems.gather():
        voice = project.voice
    with problems.gather():
        registry = project.registry
        with problems.gather():
            grader = project.grader
        scenarios = project.scenarios(personas)
    # After the features, whose secrets must stay out of an agent's name.
    try:
        refuse_redacted(settings)
        drivers = project.drivers(agents)
    except Refused as refusal:
        is_chosen = settings.agent or settings.default_agent_endpoint or len(settings.agents) == 1
        for problem in refusal.problems:
            is_mistake = is_chosen and problem not in settings.unset_variables
            (problems if must_be_ready or is_mistake else unready).append(problem)
    for driver in drivers.values() if scenarios else ():
        problems.extend(unseen_steps(scenarios, registry, driver))
    problems.refuse_if_any()

    tested = [driver.agent for driver in drivers.values()] or [_UNNAMED_AGENT]
    plan, shard = planner(settings, scenarios, personas, tested), None
    real_users = RealUsers(project, may_ask=must_be_ready)
    plan = real_users.fit(plan)
    refuse_if_all_skipped(settings, plan.scenarios, registry)
    if unscored := grader.run_problems(plan.scenarios):
        raise Refused(*unscored)
    if settings.trial:
        settings.drop_comparing_gates()
        if "reference" not in settings.flags:
            settings.reference = None  # The rerun of one trial asks how that trial fares.
    if settings.shard:
        plan, shard = split(plan, settings)
    planned = len(plan.trials)
    if revise:
        plan = revise(plan)
    stage = project.stage(drivers, plan.scenarios)
    job = Job(
        project,
        plan,
        shard,
        stage,
        count_needs(plan, stage, grader, offline=settings.offline),
        unready,
    )
    job.spent = real_users.spend
    job.narrowed = len(plan.trials) < planned
    unready.extend(_missing_models(job))
    if must_be_ready:
        unready.refuse_if_any()
        if job.needs.voice_calls:
            voice.check_writable()
    return job


def refuse_redacted(settings: Settings) -> None:
    """A saved run and its rerun command keep no secrets, so those have to be given again."""
    flags = [
        f'--header "{name}: ..."' for name, text in settings.headers.items() if REDACTED in text
    ]
    flags += ["--agent URL" for agent in settings.agent if REDACTED in agent]
    specs = {
        "model": settings.model,
        "voice-model": settings.voice_model,
        "judge-model": settings.judge_model,
    }
    flags += [f"--{name} MODEL" for name, spec in specs.items() if REDACTED in (spec or "")]
    if flags:
        message = "a secret was not saved with the run"
        raise Refused(Problem(message, f"Give it again: {' '.join(flags)}"))


def refuse_if_all_skipped(
    settings: Settings, scenarios: Sequence[Scenario], registry: Registry
) -> None:
    scenarios = [each for each in scenarios if not each.draft] or scenarios
    checks = (s for scenario in scenarios for s in scenario.steps if s.phase == "then")
    if settings.skip_judged and all(registry[step.kind].judged for step in checks):
        hint = "Run with a judge, or add a check that needs none, such as: should contain."
        raise Refused(Problem("--skip-judged leaves nothing to check", hint))


def _missing_models(job: Job) -> list[Problem]:
    missing = {
        m.role: found for m in job.called_models if (found := job.project.models.unavailable(m))
    }
    if not missing:
        return []
    needs = job.needs
    uses = {
        "voice": counted(needs.voice_calls + needs.user_calls, "voice call"),
        "judge": counted(needs.judge_calls, "judge call"),
    }
    causes = dict.fromkeys(missing.values())
    choices = [cause.hint for cause in causes if cause.hint]
    choices.append("Or choose another model, as in --model ollama/llama3.1 or openai/MODEL.")
    offline = "wordings then come from anek.lock, else a rule voice"
    if "voice" in missing and needs.user_calls:
        choices.append("A user with a goal cannot run --offline: leave it out with --tags.")
    elif len(missing) == 2:
        choices.append(f"Or pass --offline --skip-judged: {offline}, and nothing is judged.")
    elif "voice" in missing:
        choices.append(f"Or pass --offline: {offline}.")
    else:
        choices.append("Or pass --skip-judged, to run only the checks that need no judge.")
    wanted = " and ".join(uses[role] for role in missing)
    because = "; ".join(dict.fromkeys(cause.message for cause in causes))
    first = next(iter(causes))
    message = f"this run needs a model for {wanted}, but {because}"
    return [Problem(message, "\n".join(dict.fromkeys(choices)), first.path, first.line)]
