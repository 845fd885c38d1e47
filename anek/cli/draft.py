"""`anek draft`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from anek.cli import log_options, options
from anek.cli.output import print_text
from anek.errors import ExitCode, counted
from anek.logs.extra import needs_extra

if TYPE_CHECKING:
    from anek.commands.draft import Drafted

_FOLDER = click.Path(path_type=Path)


@click.command("draft")
@click.argument("sources", nargs=-1, required=True, type=_FOLDER, metavar="SOURCE...")
@options.value("--output", "DIR", "[default: anek-drafts, which git ignores]", type=_FOLDER)
@click.option("--as", "kind", type=click.Choice(["log", "page"]), help="What the sources are.")
@options.value(
    "--topics", "N", "The most to draft. [default: 100]", type=click.IntRange(1), default=100
)
@options.value(
    "--rows", "N", "Real messages to a topic. [default: 20]", type=click.IntRange(1), default=20
)
@options.value("--intent-field", "PATH", "Where the agent's reply shows its intent.")
@options.settings(
    "max_cost", model="The model that drafts. [default: the judge's]", offline="Use no model."
)
@log_options.reading
def command(sources: tuple[Path, ...], **flags: Any) -> None:
    """Write draft features for what the suite does not cover.

    SOURCE is a chat log, as for `anek coverage`, or a help page or system prompt in Markdown or
    text. A log also gives the persona real_users. No file is ever overwritten.

    Exit codes: 0 drafted; 2 wrong input; 3 some call to the model failed.
    """
    with needs_extra():
        from anek.commands.draft import Drafting, DraftOptions
    from anek.engine.project import Project

    own = DraftOptions(*map(flags.pop, ("output", "kind", "topics", "rows", "intent_field")))
    reading = log_options.take_log_options(flags)
    settings = options.settings_from(flags)
    with log_options.progress_bars() as progress:
        drafted = Drafting(Project(settings), own, progress).draft(sources, reading)
    print_text(settings.secrets.scrub("\n".join(_summary(drafted))))
    raise SystemExit(ExitCode.ERROR if drafted.failures else ExitCode.PASSED)


def _summary(drafted: "Drafted") -> list[str]:
    from anek.inputs.text import shown
    from anek.records import total_usage
    from anek.report.text import dollars

    folder, width = shown(drafted.folder), max((len(f.name) for f in drafted.files), default=0)
    lines = [
        f"  {file.name:<{width}}  {file.summary if file.written else 'exists, and was left alone'}"
        for file in drafted.files
    ]
    lines += ["", *(f"Note: {note}" for note in drafted.notes)]
    lines += [
        f"{counted(count, 'model call')} failed: {why}"
        for why, count in Counter(drafted.failures).most_common(3)
    ]
    if spend := drafted.spend:
        cost = dollars(total_usage(spend).cost_usd)
        lines.append(f"{counted(len(spend), 'call')} to {spend[0].model}: {cost}")
    lines.append(f"Wrote {counted(sum(f.written for f in drafted.files), 'file')} to {folder}.")
    if any(file.name.endswith(".feature") for file in drafted.files):
        lines.append(f"Try them with: anek run {shlex.quote(folder)}")
        lines.append(
            "A logged reply may be the bug, so a draft decides nothing until you accept it."
        )
    return lines
