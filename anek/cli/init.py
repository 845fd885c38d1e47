"""anek init"""

from typing import Any

import click

from anek.cli import options


@click.command("init")
@options.value("--agent", "URL", "Work out this agent's config, and prove it with a short chat.")
@options.settings("headers", "timeout")
def command(agent: str | None, **flags: Any) -> None:
    """Write a config, the personas and a first feature here. Nothing is overwritten."""
    if not agent and options.given(flags):
        raise click.UsageError("--header and --timeout need --agent URL.")

    from anek.cli.output import console
    from anek.commands.init import start_project, what_will_be_sent
    from anek.report.text import printable

    def show(title: str, lines: list[str]) -> None:
        if lines:
            out.print(title, style="bold")
            out.print("".join(f"  {printable(line)}\n" for line in lines), soft_wrap=True)

    out, settings = console(), options.settings_from(flags)
    if agent:
        show("Sending", what_will_be_sent(agent, settings))
    started = start_project(agent, settings)
    show("Found", started.found)
    show("Wrote", started.written)
    show("Kept, as it was there already", started.kept)
    show("Could not tell", started.unknown)
    show("Next", started.next_steps)
