"""Crosses scenarios with personas, agents and repetitions."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256

from pydantic import BaseModel

from anek.config.settings import Settings
from anek.errors import Problem, Refused, counted, did_you_mean
from anek.personas import Persona
from anek.records import BASELINE, Agent, Plan, Scenario, Shard, Trial, content_digest, digest
from anek.rubrics import load_rubrics

MAX_TRIALS = 250_000


def trial_id(scenario_id: str, persona: str, agent: str, repetition: int) -> str:
    return sha256(f"{scenario_id}\0{persona}\0{agent}\0{repetition}".encode()).hexdigest()[:12]


def make_plan(
    settings: Settings,
    scenarios: Sequence[Scenario],
    personas: Mapping[str, Persona],
    agents: Sequence[Agent],
) -> Plan:
    chosen = chosen_personas(settings, personas)
    pairs = [(scenario, name) for scenario in scenarios for name in _speakers(scenario, chosen)]
    if not pairs:
        message = f"no selected scenario is tagged for {', '.join(chosen)}"
        raise Refused(Problem(message, "Tag one with @all_personas, or leave out --personas."))
    if (total := len(pairs) * settings.repeat * len(agents)) > MAX_TRIALS:
        message = f"the plan has {total:,} trials, over the limit of {MAX_TRIALS:,}"
        raise Refused(Problem(message, "Select fewer scenarios, personas or repetitions."))
    trials = [
        Trial(
            id=trial_id(scenario.id, persona, agent.name, repetition),
            scenario_id=scenario.id,
            persona=persona,
            agent=agent.name,
            repetition=repetition,
        )
        for scenario, persona in pairs
        for repetition in range(1, settings.repeat + 1)
        for agent in agents
    ]
    described = {name: persona.description for name, persona in personas.items()}
    plan = Plan(
        scenarios=list(scenarios),
        personas=described,
        persona_digests={name: _digest_of(each, settings) for name, each in personas.items()},
        other_digests=_other_digests(settings),
        agents=[
            agent.model_copy(update={"digest": _agent_digest(agent, settings)}) for agent in agents
        ],
        trials=trials,
    )
    wanted = set(settings.trial)
    if unknown := sorted(wanted - {trial.id for trial in trials}):
        hint = "A trial's id follows from its file, scenario name, row, persona, agent and repeat."
        raise Refused(Problem(f"no planned trial has the id {', '.join(unknown)}", hint))
    return narrow(plan, lambda trial: not wanted or trial.id in wanted)


def chosen_personas(settings: Settings, personas: Mapping[str, Persona]) -> list[str]:
    """The names that --personas gives, as the persona files spell them."""
    spelled = {name.casefold(): name for name in personas}
    if unknown := [name for name in settings.personas if name.casefold() not in spelled]:
        raise Refused(
            *(Problem(f'--personas: no persona "{n}"', did_you_mean(n, personas)) for n in unknown)
        )
    return list(dict.fromkeys(spelled[name.casefold()] for name in settings.personas))


def narrow(plan: Plan, keep: Callable[[Trial], bool]) -> Plan:
    """The plan with only those trials, and only the scenarios and personas that they use."""
    trials = list(filter(keep, plan.trials))
    scenario_ids = {trial.scenario_id for trial in trials}
    speakers = {trial.persona for trial in trials}
    return Plan(
        scenarios=[scenario for scenario in plan.scenarios if scenario.id in scenario_ids],
        personas={name: text for name, text in plan.personas.items() if name in speakers},
        persona_digests=plan.persona_digests,
        other_digests=plan.other_digests,
        agents=plan.agents,
        trials=trials,
        pooled=plan.pooled,
        unmatched=plan.unmatched,
    )


def split(plan: Plan, settings: Settings) -> tuple[Plan, Shard]:
    """One shard of the plan. Compared agents stay together, so that they hear the same words."""
    typed = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", settings.shard or "")
    if not typed or not 1 <= int(typed[1]) <= int(typed[2]):
        raise Refused(Problem(f'--shard "{settings.shard}" is not I/N', "Count from 1, as in 1/3."))
    index, count = int(typed[1]), int(typed[2])
    units = list(dict.fromkeys(map(without_agent, plan.trials)))
    if len(units) < count:
        message = f"{counted(len(units), 'trial')} cannot fill {count} shards"
        raise Refused(Problem(message, "Use fewer shards."))
    mine = set(units[index - 1 :: count])
    whole = digest(
        sorted(settings.metrics),
        settings.skip_judged,
        [(content_digest(s), s.pass_rate) for s in map(settings.secrets.scrub, plan.scenarios)],
        [plan.persona_digests[name] for name in plan.personas],
        [trial.id for trial in plan.trials],
    )
    shard = Shard(index=index, count=count, plan_digest=whole, total_trials=len(plan.trials))
    return narrow(plan, lambda trial: without_agent(trial) in mine), shard


def without_agent(trial: Trial) -> tuple[str, str, int]:
    return trial.scenario_id, trial.persona, trial.repetition


def _agent_digest(agent: Agent, settings: Settings) -> str:
    # A header may hold a job's id or a fresh token, and a longer timeout makes no other agent.
    if config := settings.agents.get(agent.name.partition("#")[0]):
        own = _digest_of(config, settings, exclude={"headers", "timeout"})
        return digest(own, files) if (files := _contents_of_files(config, settings)) else own
    return digest(settings.message_field, settings.response_path)


def _other_digests(settings: Settings) -> dict[str, str]:
    parts = {f"the backend {name}": entry.url for name, entry in settings.backends.items()}
    for plugin in settings.plugins:
        with suppress(OSError):  # Loading the steps reports a missing file.
            parts[f"the plugin {plugin}"] = (settings.base / plugin).read_text("utf-8", "replace")
    with suppress(Refused):  # The grader reports a broken rubric.
        parts |= {f"the rubric {file.name}": file.document.data for file in load_rubrics(settings)}
    return {name: digest(settings.secrets.scrub(part)) for name, part in parts.items()}


def _contents_of_files(config: BaseModel, settings: Settings) -> list[str]:
    """An agent that runs in this process is its prompt and its code."""
    named = vars(config)
    targets = [named.get("target"), named.get("system_file"), *named.get("tools", ())]
    paths = (settings.base / re.sub(r":\w+$", "", str(each)) for each in targets if each)
    return [path.read_text("utf-8", "replace") for path in paths if path.is_file()]


def _digest_of(typed: BaseModel, settings: Settings, exclude: set[str] | None = None) -> str:
    data = typed.model_dump(mode="json", exclude_defaults=True, exclude=exclude)
    return digest(settings.secrets.scrub(data))


def _speakers(scenario: Scenario, chosen: Sequence[str]) -> Sequence[str]:
    if not scenario.personas:
        return chosen or [BASELINE]
    return [name for name in scenario.personas if not chosen or name in chosen]
