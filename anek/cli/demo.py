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
    from anek.cli.explain import BUDGET, follow
    from anek.cli.output import console
    from anek.cli.watching import report, watch
    from anek.commands.demo import set_up
    from anek.commands.explain import Inquiry
    from anek.commands.prepare import prepare
    from anek.engine.project import Project
    from anek.report.terminal.explanation import print_explanation

    terminal = console()
    flags = set_up(Path(results_dir or "anek-results"), offline=offline)
    voice = "Rules reword each line (set ANTHROPIC_API_KEY for Claude)"
    terminal.print("Testing TechCorp Support Bot, a sample agent, in five personas.", style="bold")
    terminal.print(f"{voice if flags['offline'] else 'Claude rewords each line'}.", style="dim")
    job = prepare(Project(options.settings_from(flags)))
    scheduler = job.schedule(job.new_run(run_id))
    watch(scheduler)
    results = report(scheduler, {})
    if results.exit_code == ExitCode.INTERRUPTED:
        raise SystemExit(ExitCode.INTERRUPTED)
    run = scheduler.run
    if results.summary.errored or not results.summary.passed:
        terminal.print("The demo could not be measured: see the errors above.", style="red")
        raise SystemExit(ExitCode.ERROR)
    if failed := [t for t in run.header.plan.trials if run.status(t.id) == "failed"]:
        terminal.print("\nWhy did they fail? This is what `anek explain` finds.", style="bold")
        inquiry = Inquiry(scheduler.folder, run, failed, {"results_dir": results_dir}, BUDGET)
        print_explanation(terminal, follow(inquiry))
    terminal.print("\nThe demo worked: any failures above are the sample bot's own.", style="bold")
    terminal.print("Next: `anek ui` to browse this run, or `anek init --agent URL` for your agent.")
