"""`anek check`."""

from typing import Any

import click

from anek.cli import options


@click.command("check")
@options.settings(
    "selection",
    "personas_dir",
    "repeat",
    "connection",
    "models",
    "wording",
    "scoring",
    "rubrics_dir",
    "config",
)
def command(**flags: Any) -> None:
    """Find every mistake and count the planned calls, sending nothing."""
    from anek.cli.output import print_text
    from anek.commands.check import check

    print_text(check(options.settings_from(flags)))
