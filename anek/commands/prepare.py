"""Loads everything that a run needs and finds every mistake in it. Nothing is sent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from anek.config.settings import DEFAULT_CONCURRENCY, Settings
from anek.drivers.choosing import choose_drivers
from anek.drivers.protocol import Driver
from anek.engine.converse import Stage
from anek.engine.grade import Grader
from anek.engine.needs import Needs, count_needs, unseen_steps
from anek.engine.plan import chosen_personas, make_plan, split
from anek.engine.slots import Slots
from anek.errors import Problem, Problems, Refused, counted
from anek.features.loading import load_scenarios
from anek.llm.models import Models
from anek.llm.protocol import Model
from anek.personas import Persona, load_personas
from anek.records import Agent, Plan, Scenario, Shard
from anek.secrets import REDACTED
from anek.steps.registry import Registry, load_registry
from anek.voice.simulated_user import SimulatedUser
from anek.voice.voice import Voice

_UNNAMED_AGENT = Agent(name="the agent", type="unknown")


@dataclass
class Job:
    """A plan, with all that will carry it out."""

    settings: Settings
    plan: Plan
    shard: Shard | None
    registry: Registry
    models: Models
    stage: Stage
    grader: Grader
    needs: Needs
    unready: list[Problem] = field(default_factory=list)
    """What this machine lacks for the run, though the files are right: an agent, or a key."""

    @property
    def called_models(self) -> list[Model]:
        needs = self.needs
        voice = [self.models.model("voice")] if needs.voice_calls or needs.user_calls else []
        return voice + ([self.models.model("judge")] if needs.judge_calls else [])

    @property
    def model_names(self) -> dict[str, str]:
        return {model.role: model.name for model in self.called_models}


def prepare(
    settings: Settings,
    agents: Sequence[object] = (),
    *,
    revise: Callable[[Plan], Plan] | None = None,
    must_be_ready: bool = True,
) -> Job:
    """`agents` are Python objects to test. `revise` may narrow or replace the plan."""
    problems, unready = Problems(), Problems()
    models = Models(settings)
    personas: dict[str, Persona] = {}
    scenarios: list[Scenario] = []
    drivers: list[Driver] = []
    with problems.gather():
        personas = load_personas(settings)
        chosen_personas(settings, personas)
    with problems.gather():
        voice_model = models.model("voice")
        voice, user = Voice(settings, voice_model), SimulatedUser(settings, voice_model)
    with problems.gather():
        registry = load_registry(settings)
        with problems.gather():
            grader = Grader(settings, registry, models.model("judge"))
        scenarios = load_scenarios(settings, registry, list(personas) or None)
    # After the features, whose secrets must stay out of an agent's name.
    try:
        refuse_redacted(settings)
        drivers = choose_drivers(settings, models, agents)
    except Refused as refusal:
        is_chosen = settings.agent or settings.default_agent_endpoint or len(settings.agents) == 1
        for problem in refusal.problems:
            is_mistake = is_chosen and problem not in settings.unset_variables
            (problems if must_be_ready or is_mistake else unready).append(problem)
    for driver in drivers if scenarios else ():
        problems.extend(unseen_steps(scenarios, registry, driver))
    problems.refuse_if_any()

    plan = make_plan(settings, scenarios, personas, [d.agent for d in drivers] or [_UNNAMED_AGENT])
    shard = None
    refuse_if_all_skipped(settings, plan.scenarios, registry)
    if unscored := grader.run_problems(plan.scenarios):
        raise Refused(*unscored)
    if settings.trial:
        settings.drop_comparing_gates()
    if settings.shard:
        plan, shard = split(plan, settings)
    if revise:
        plan = revise(plan)
    slots = Slots(settings.concurrency or DEFAULT_CONCURRENCY)
    stage = Stage(personas, {driver.agent.name: driver for driver in drivers}, voice, user, slots)
    needs = count_needs(plan, stage, grader, offline=settings.offline)
    job = Job(settings, plan, shard, registry, models, stage, grader, needs, unready)
    unready.extend(_missing_models(job))
    if must_be_ready:
        unready.refuse_if_any()
        if needs.voice_calls:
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
    checks = (s for scenario in scenarios for s in scenario.steps if s.phase == "then")
    if settings.skip_judged and all(registry[step.kind].judged for step in checks):
        hint = "Run with a judge, or add a check that needs none, such as: should contain."
        raise Refused(Problem("--skip-judged leaves nothing to check", hint))


def _missing_models(job: Job) -> list[Problem]:
    missing = {m.role: found for m in job.called_models if (found := job.models.unavailable(m))}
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
