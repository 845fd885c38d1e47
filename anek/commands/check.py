"""What `anek check` does: prepares a run, and says what it would ask of the agent and models."""

from anek.commands.prepare import prepare
from anek.config.settings import Settings
from anek.engine.project import Project
from anek.errors import counted


def check(settings: Settings) -> str:
    job = prepare(Project(settings), must_be_ready=False)
    job.project.grader.close()
    plan, needs, names = job.plan, job.needs, job.model_names
    files = len({scenario.path for scenario in plan.scenarios})
    calls = [
        ("agent", needs.agent_calls, bool(needs.user_calls), [a.name for a in plan.agents]),
        ("voice", needs.voice_calls + needs.user_calls, bool(needs.user_calls), []),
        ("judge", needs.judge_calls, bool(needs.judge_calls), []),
    ]
    lines = [
        f"No mistakes in {counted(files, 'feature file')}.",
        f"{counted(len(plan.scenarios), 'scenario')} in {counted(len(plan.personas), 'persona')}"
        f" make {counted(len(plan.trials), 'trial')}, with:",
    ]
    for role, number, is_most, agents in calls:
        callee = ", ".join(agents) or names.get(role)
        amount = f"{'up to ' if is_most else ''}{counted(number, f'{role} call')}"
        lines.append(f"  {amount} to {callee}" if number else f"  {amount}")
    if needs.meaning_calls:
        checker = job.stage.voice.meaning.model.name
        lines.append(f"  {counted(needs.meaning_calls, 'meaning check')} by {checker}")
    for source, name in (("lock", "anek.lock"), ("rules", "a rule voice")):
        if needs.voices[source]:
            lines.append(f"  {counted(needs.voices[source], 'trial')} worded by {name}")
    if job.unready:
        lines += ["", "Before this can run:", *"\n".join(map(str, job.unready)).splitlines()]
    return settings.secrets.scrub("\n".join(lines))
