"""Rewrites the generated half of docs/reference.md from the config model and the CLI."""

from collections.abc import Iterator
from pathlib import Path

import click

from anek.cli.main import main
from anek.config.settings import Config

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
MARK = "<!-- The rest of this page is written by scripts/reference.py. -->\n"


def config_keys() -> Iterator[str]:
    yield from ("", "## Config keys", "", "| Key | Default | Meaning |", "|---|---|---|")
    for name, field in Config.model_fields.items():
        is_plain = isinstance(field.default, str | int | float | Path)
        default = f"`{str(field.default).lower()}`" if is_plain else ""
        yield f"| `{name}` | {default} | {field.description} |"


def commands(group: click.Group, context: click.Context) -> Iterator[str]:
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        own = click.Context(command, context, name)
        if isinstance(command, click.Group):
            yield from commands(command, own)
            continue
        usage = " ".join([own.command_path, *command.collect_usage_pieces(own)[1:]])
        yield from ("", f"### `{usage}`", "", command.get_short_help_str(200))
        records = [p.get_help_record(own) for p in command.params if isinstance(p, click.Option)]
        rows = [[cell.replace("|", r"\|") for cell in record] for record in records if record]
        if rows:
            yield from ("", "| Flag | Meaning |", "|---|---|")
            yield from (f"| `{flag}` | {' '.join(text.split())} |" for flag, text in rows)


def page() -> str:
    generated = [
        *config_keys(),
        "",
        "## Commands",
        *commands(main, click.Context(main, None, "anek")),
    ]
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(generated) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
