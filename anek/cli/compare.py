"""`anek compare`."""

from typing import Any

import click

from anek.cli import options, output


@click.command("compare")
@click.argument("runs", nargs=-1, metavar="[RUN] [LATER_RUN]")
@options.settings(
    min_win_rate="What the later side needs against the first.",
    fail_on_regression="Fail when a scenario newly fails, or on a clear drop.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the comparison as JSON.")
@options.settings("results_dir", "config")
def command(runs: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Compare the agents of one run, or an earlier run with a later one.

    A RUN is an id, the start of one, a run's folder, or "latest" (the default).
    The exit code is 1 if a gate fails, and 3 if errors or missing data leave it open.
    """
    from anek.commands.compare import compare_saved

    comparison = compare_saved(options.settings_from(flags), runs)
    if as_json:
        output.print_json(comparison)
    else:
        from anek.report.terminal.comparison import print_comparison

        print_comparison(output.console(), comparison)
    click.get_current_context().exit(comparison.exit_code)
