"""`anek import`."""

from pathlib import Path
from typing import Any

import click

from anek.cli import options


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--output",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The feature to write. [default: features/NAME.feature]",
)
@click.option(
    "--max-turns", default=5, metavar="N", help="Turns that each user may take. [default: 5]"
)
@options.settings("personas_dir", "config")
def command(file: Path, output: Path | None, max_turns: int, **flags: Any) -> None:
    """Turn ArkSim's scenarios.json into a feature and personas."""
    from anek.cli.output import print_text
    from anek.commands.import_arksim import import_arksim
    from anek.errors import counted
    from anek.inputs.text import shown

    done = import_arksim(options.settings_from(flags), file, output, max_turns)
    lines = [f"Wrote {counted(done.scenarios, 'scenario')} to {shown(done.feature)}."]
    if done.personas:
        folder = shown(done.personas[0].parent)
        lines.append(f"Wrote {counted(len(done.personas), 'persona')} to {folder}.")
    lines += [*done.notes, "Next: anek check"]
    print_text("\n".join(lines))
