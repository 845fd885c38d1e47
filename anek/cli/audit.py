"""`anek audit`."""

from typing import Any

import click

from anek.cli import options


@click.command("audit")
@options.settings("paths", "tags", "name")
@click.option(
    "--borrow-from", metavar="RUN", help="The saved run that lends replies. [default: the latest]"
)
@options.settings("models", "skip_judged", "personas_dir", "rubrics_dir", "config", "results_dir")
def command(borrow_from: str | None, **flags: Any) -> None:
    """List the scenarios that a bad agent would pass.

    One bad agent parrots, one always apologises, and one gives another scenario's saved reply.
    Your own agent is never called, and nothing is saved.

    Exit codes: 0 every bad agent was caught, 1 one passed, 2 wrong input, 3 not fully audited.
    """
    from anek.cli.output import console
    from anek.cli.watching import watch
    from anek.commands.audit import Auditing
    from anek.report.terminal.audit import print_audit

    auditing = Auditing(options.settings_from(flags), borrow_from)
    watch(auditing.scheduler)
    audit = auditing.conclude()
    print_audit(console(), audit)
    raise SystemExit(audit.exit_code)
