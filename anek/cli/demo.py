"""`anek demo`."""

from pathlib import Path

import click

from anek.cli import options
from anek.errors import ExitCode


@click.command("demo")
@options.settings("offline", "results_dir")
@options.run_id
def command(offline: bool | None, results_dir: str | None, run_id: str | None) -> None:
    """Watch anek find real persona failures in a sample bot. Needs no key."""
    from anek.cli.output import console
    from anek.cli.watching import explain_and_report, watch
    from anek.commands.demo import set_up
    from anek.commands.prepare import prepare
    from anek.engine.project import Project

    terminal = console()
    flags = set_up(Path(results_dir or "anek-results"), offline=offline)
    voice = "Rules reword each line (set ANTHROPIC_API_KEY for Claude)"
    terminal.print("Testing TechCorp Support Bot, a sample agent, in five personas.", style="bold")
    terminal.print(f"{voice if flags['offline'] else 'Claude rewords each line'}.", style="dim")
    job = prepare(Project(options.settings_from(flags)))
    scheduler = job.schedule(job.new_run(run_id))
    watch(scheduler)
    results = explain_and_report(scheduler, {})
    if results.exit_code == ExitCode.INTERRUPTED:
        raise SystemExit(ExitCode.INTERRUPTED)
    if results.summary.errored or not results.summary.passed:
        terminal.print("The demo could not be measured: see the errors above.", style="red")
        raise SystemExit(ExitCode.ERROR)
    terminal.print("\nThe demo worked: any failures above are the sample bot's own.", style="bold")
    terminal.print("Next: `anek ui` to browse this run, or `anek init --agent URL` for your agent.")
