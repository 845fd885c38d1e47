"""The flags that say how to read a log, which `anek coverage` and `anek draft` share."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from anek.cli import options
from anek.cli.output import console

if TYPE_CHECKING:
    from rich.progress import Progress

    from anek.commands.coverage import LogOptions

reading = options.together(
    click.option(
        "--features",
        "paths",
        metavar="PATH",
        type=click.Path(),
        multiple=True,
        help="The suite. [default: features]",
    ),
    click.option(
        "--sample",
        type=click.IntRange(1, 10_000),
        default=5000,
        metavar="N",
        help="The most requests to look at. [default: 5000]",
    ),
    click.option("--seed", default=0, metavar="N", help="Picks the sample. [default: 0]"),
    click.option("--trust-labels", is_flag=True, help="Vouch that the log's intents are right."),
    options.value("--text-column", "NAME", "The column of messages."),
    options.value("--reply-column", "NAME", "The column of replies, where a row holds both."),
    options.value("--role-column", "NAME", 'The column that says who wrote a row, or "none".'),
    options.value("--user-role", "VALUE", "What that column calls a user.", multiple=True),
    options.value("--agent-role", "VALUE", "What that column calls the agent.", multiple=True),
    options.value("--conversation-column", "NAME", "The column of conversation ids."),
    options.value("--intent-column", "NAME", 'The column of intents, or "none".'),
    options.settings("config"),
)


def take_log_options(flags: dict[str, Any]) -> "LogOptions":
    """Pops those flags that are no settings."""
    from anek.commands.coverage import LogOptions
    from anek.logs.reading import ColumnFlags

    columns = ColumnFlags(**{each.name: flags.pop(each.name) for each in fields(ColumnFlags)})
    return LogOptions(flags.pop("sample"), flags.pop("seed"), flags.pop("trust_labels"), columns)


def progress_bars() -> "Progress":
    from rich.progress import Progress

    screen = console(stderr=True)
    return Progress(console=screen, transient=True, disable=not screen.is_interactive)
