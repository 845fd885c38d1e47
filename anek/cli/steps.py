"""`anek steps`."""

from typing import Any

import click

from anek.cli import options


@click.command("steps")
@click.argument("words", nargs=-1)
@click.option("--markdown", is_flag=True, help="Print a reference page.")
@options.settings("config")
def command(words: tuple[str, ...], markdown: bool, **flags: Any) -> None:
    """List the steps that features can use, with examples.

    With WORDS, only the steps that mention them, as in `anek steps tool`.
    """
    from anek.cli.output import print_text
    from anek.steps.reference import as_markdown, as_text
    from anek.steps.registry import load_registry

    registry = load_registry(options.settings_from(flags))
    text = as_markdown(registry) if markdown else as_text(registry, words)
    print_text(text)
