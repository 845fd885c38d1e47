"""`anek judge`."""

from typing import Any

import click

from anek.cli import options
from anek.cli.output import format_options, print_text, take_outputs


@click.command("judge")
@click.argument("run", required=False)
@options.judge_alone
@options.settings("scoring", "rubrics_dir")
@click.option("--saved-steps", is_flag=True, help="Use the run's own steps, not the files' now.")
@options.settings("gates", "reference", "config", "results_dir")
@options.value("--run-id", "ID", "The name to save the new run under.")
@options.settings("save")
@format_options
@options.verbose
def command(
    run: str | None, run_id: str | None, saved_steps: bool, verbose: bool, **flags: Any
) -> None:
    """Grade a saved run again, without calling the agent.

    Takes the Then steps and rubrics as they are now, and writes a new run. RUN is an id or a
    folder, and the latest run by default.
    """
    from anek.cli.watching import report, watch
    from anek.commands.judge import rejudge
    from anek.commands.outputs import check_outputs

    outputs = take_outputs(flags)
    check_outputs(outputs)
    # Loaded so that a refusal is scrubbed of today's secrets.
    options.settings_from(flags)
    scheduler, gone = rejudge(run, options.given(flags), run_id=run_id, saved_steps=saved_steps)
    for path in gone:
        print_text(f"{path} is gone, so its saved steps are used.", stderr=True)
    watch(scheduler)
    raise SystemExit(report(scheduler, outputs, verbose=verbose).exit_code)
