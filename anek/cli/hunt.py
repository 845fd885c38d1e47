"""`anek hunt`."""

from typing import Any

import click

from anek.cli import options
from anek.cli.output import format_options, take_outputs


@click.command("hunt")
@options.value(
    "--budget",
    "N",
    "The most agent calls, counting every try. [default: 10 for each turn, at least 100]",
    type=click.IntRange(1),
)
@options.settings(
    "selection",
    "connection",
    "models",
    "skip_judged",
    "project",
    "results_dir",
    "save",
    personas="The voices to use. [default: a scenario's tags, else all]",
    agent="The agent to test.",
    offline="Make no model call: use the rule voices alone.",
)
@options.value(
    "--resume",
    "[RUN]",
    "Go on with a hunt, with a higher --budget if you give one. [default: the latest]",
    is_flag=False,
    flag_value="latest",
)
@options.run_id
@format_options
@options.verbose
def command(
    budget: int | None, resume: str | None, run_id: str | None, verbose: bool, **flags: Any
) -> None:
    """Search for fair wordings that break the scenarios that pass.

    PATHS are files, folders or file:line, and features/ by default. With no key it uses the rule
    voices. A model adds new words, asides, self-corrections and split messages.

    Exit codes: 0 nothing found, 1 found, 2 wrong input, 3 could not be measured, 130 interrupted.
    """
    from anek.cli.watching import report, watch
    from anek.commands.hunt import prepare_hunt
    from anek.commands.outputs import check_outputs
    from anek.commands.resume import resume_hunt
    from anek.engine.project import Project

    if resume and run_id:
        raise click.UsageError("--resume does not go with --run-id.")
    outputs = take_outputs(flags)
    check_outputs(outputs)
    # Loaded even for a saved run, so that a refusal is scrubbed of today's secrets.
    settings = options.settings_from(flags)
    if resume:
        scheduler = resume_hunt(resume, options.given(flags), budget)
    else:
        job = prepare_hunt(Project(settings), budget)
        scheduler = job.schedule(job.new_run(run_id))
    watch(scheduler)
    raise SystemExit(report(scheduler, outputs, verbose=verbose).exit_code)
