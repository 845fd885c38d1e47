"""`anek explain`."""

from pathlib import Path
from typing import Any

import click

from anek.cli import options
from anek.errors import Refused, Unmeasured, counted
from anek.explain import BUDGET, LIMIT


@click.command("explain")
@click.argument("run", required=False)
@click.argument("trial", required=False)
@click.option(
    "--budget",
    type=click.IntRange(10),
    default=BUDGET,
    show_default=True,
    metavar="N",
    help="The most agent calls for each failure.",
)
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=LIMIT,
    show_default=True,
    metavar="N",
    help="The most failures to look at.",
)
@options.value(
    "--pin",
    "FILE",
    "Add each cause to this feature file, as a regression scenario.",
    type=click.Path(path_type=Path),
)
@options.as_json
@options.settings("connection", "judge_model", "max_cost", "offline", "config", "results_dir")
def command(
    run: str | None,
    trial: str | None,
    budget: int,
    limit: int,
    pin: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Find the words that make a persona fail, by trying them on the live agent.

    By default it explains the failures of the latest run.
    """
    from anek.cli.output import console, print_json, print_text
    from anek.cli.watching import watch_inquiry
    from anek.commands.explain import inquiry_into
    from anek.explain.pinning import check_pinnable
    from anek.report.terminal.explanation import print_explanation

    options.settings_from(flags)
    if pin:
        check_pinnable(pin)
    inquiry = inquiry_into(run, trial, options.given(flags), budget=budget, limit=limit)
    watch_inquiry(inquiry)
    try:
        inquiry.save()
        inquiry.rewrite_reports()
    except (Refused, Unmeasured) as trouble:
        print_text(f"The causes were not saved with the run: {trouble}", stderr=True)
    if inquiry.was_interrupted:
        raise KeyboardInterrupt
    if as_json:
        print_json(inquiry.explanation())
    else:
        print_explanation(console(), inquiry.explanation())
    if pin:
        pinned = inquiry.pin(pin)
        said = f"Added {counted(pinned.added, 'regression scenario')} to {pin}"
        if pinned.unwritable:
            said += f"\nLeft out, as Gherkin cannot hold their text: {', '.join(pinned.unwritable)}"
        print_text(said, stderr=as_json)
    inquiry.require_measured()
