"""`anek check`."""

from typing import Any

import click

from anek.cli import options
from anek.errors import counted


@click.command("check")
@options.selection
@options.value("--repeat", "N", "Plan each trial N times. [default: 1]")
@options.connection
@options.models
@options.wording
@options.scoring
@options.config
def command(**flags: Any) -> None:
    """Find every mistake and count the planned calls, sending nothing."""
    from anek.api.preparing import prepare
    from anek.cli.output import console
    from anek.report.text import printable

    job = prepare(options.settings_from(flags), must_be_ready=False)
    job.grader.close()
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
    for source, name in (("lock", "anek.lock"), ("rules", "a rule voice")):
        if needs.voices[source]:
            lines.append(f"  {counted(needs.voices[source], 'trial')} worded by {name}")
    if job.unready:
        lines += ["", "Before this can run:", *"\n".join(map(str, job.unready)).splitlines()]
    terminal = console()
    for line in lines:
        terminal.print(printable(job.settings.secrets.scrub(line)), soft_wrap=True)
