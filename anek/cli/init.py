"""anek init"""

from typing import Any

import click

from anek.cli import options


@click.command("init")
@options.value("--agent", "URL", "Greet this agent once or twice, and write its config.")
@options.settings("headers", "timeout")
def command(agent: str | None, **flags: Any) -> None:
    """Write a config, the personas and a first feature here. Nothing is overwritten."""
    if not agent and options.given(flags):
        raise click.UsageError("--header and --timeout need --agent URL.")

    from anek.cli.output import console
    from anek.commands.init import start_project
    from anek.report.text import printable

    started = start_project(agent, options.settings_from(flags))
    sections = {
        "Found": started.found,
        "Wrote": started.written,
        "Kept, as it was there already": started.kept,
        "Could not tell": started.unknown,
        "Next": started.next_steps,
    }
    out = console()
    for title, lines in sections.items():
        if lines:
            out.print(title, style="bold")
            out.print("".join(f"  {printable(line)}\n" for line in lines), soft_wrap=True)
