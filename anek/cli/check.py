"""`anek check`."""

from typing import Any

import click

from anek.cli import options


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
    from anek.cli.output import print_text
    from anek.commands.check import check

    print_text(check(options.settings_from(flags)))
