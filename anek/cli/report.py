"""`anek report`."""

from typing import Any

import click

from anek.cli import options, output


@click.command("report")
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@output.format_options
@options.settings("gates", "reference", "update_reference")
@click.option("-v", "--verbose", is_flag=True, help="Show every trial, passing ones too.")
@options.settings("results_dir", "config")
def command(runs: tuple[str, ...], verbose: bool, **flags: Any) -> None:
    """Show a saved run, write it in other formats, or merge shards.

    A RUN is an id, the start of one, or a folder that holds runs. The default is the latest.
    The exit code is the run's own, under any gates given here.
    """
    from anek.commands.report import rebuild_reports
    from anek.errors import ExitCode
    from anek.report.terminal.results import print_results

    outputs = output.take_outputs(flags)
    console = output.console()
    codes = set()
    for results, folder in rebuild_reports(options.settings_from(flags), runs, outputs):
        print_results(console, results, verbose=verbose, folder=folder)
        codes.add(results.exit_code)
        del results  # Or two runs would be in memory at once.
    click.get_current_context().exit(ExitCode.FAILED if ExitCode.FAILED in codes else max(codes))
