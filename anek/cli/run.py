"""`anek run`."""

from typing import Any

import click

from anek.cli import options
from anek.cli.output import format_options, print_text, take_outputs
from anek.flags import FLAGS


@click.command("run")
@options.settings(*FLAGS)
@options.value(
    "--resume",
    "[RUN]",
    "Finish an interrupted run. [default: the latest]",
    is_flag=False,
    flag_value="latest",
)
@options.switch("--failed", "Rerun the latest run's failures as a new run.")
@options.run_id
@format_options
@options.verbose
def command(
    resume: str | None, failed: bool | None, run_id: str | None, verbose: bool, **flags: Any
) -> None:
    """Run feature files against an agent, in each persona's voice.

    PATHS are files, folders or file:line, and features/ by default.

    Exit codes: 0 passed, 1 failed, 2 wrong input, 3 could not be measured, 130 interrupted.
    """
    from anek.cli.watching import explain_and_report, watch
    from anek.commands import resume as resuming
    from anek.commands.outputs import check_outputs
    from anek.commands.prepare import prepare
    from anek.commands.rerun_failures import rerun_failures
    from anek.engine.project import Project

    if resume and (failed or run_id):
        raise click.UsageError("--resume goes with neither --failed nor --run-id.")
    if failed and flags["update_reference"]:
        raise click.UsageError("--failed would record only the failures in the reference.")
    outputs = take_outputs(flags)
    check_outputs(outputs)
    # Loaded even for a saved run, so that a refusal is scrubbed of today's secrets.
    settings = options.settings_from(flags)
    if resume:
        scheduler = resuming.resume(resume, options.given(flags))
        if scheduler.run.is_complete:
            print_text(
                f"Run {scheduler.run.header.id} is complete: nothing to resume.", stderr=True
            )
    elif failed:
        scheduler = rerun_failures(options.given(flags), run_id)
    else:
        job = prepare(Project(settings))
        scheduler = job.schedule(job.new_run(run_id))
    watch(scheduler)
    raise SystemExit(explain_and_report(scheduler, outputs, verbose=verbose).exit_code)
