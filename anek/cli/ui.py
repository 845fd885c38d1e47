"""`anek ui`."""

from typing import Any

import click

from anek.cli import options


@click.command("ui")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The port on 127.0.0.1; 0 for any. [default: 8765, or a free one]",
)
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
@options.settings("config", "results_dir", "personas_dir")
def command(port: int | None, no_open: bool, **flags: Any) -> None:
    """Browse, start, compare and review runs in your browser.

    It listens on this machine only, and its address holds a token that is new at each launch.
    """
    from anek.cli.output import console
    from anek.ui.server import serve

    def announce(url: str) -> None:
        console().print(f"anek is at {url}\nPress Ctrl-C to stop.", soft_wrap=True)

    serve(options.settings_from(flags), port=port, open_browser=not no_open, announce=announce)
