"""`anek explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from anek.cli import options
from anek.errors import ExitCode, Problem, Refused, counted

if TYPE_CHECKING:
    from anek.analysis.explanation import Explanation
    from anek.commands.explain import Inquiry

BUDGET = 200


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
    default=100,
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
@options.connection
@options.judge_model
@options.max_cost
@options.offline
@options.config
@options.results_dir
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
    from anek.commands.explain import Inquiry, find_failures
    from anek.explain.pinning import check_pinnable
    from anek.report.terminal.explanation import print_explanation

    options.settings_from(flags)
    saved, failures = find_failures(run, trial, options.given(flags))
    if not failures:
        raise Refused(Problem(f"no trial failed in run {saved.header.id}: nothing to explain"))
    if pin:
        check_pinnable(pin)
    inquiry = Inquiry(saved, failures[:limit], options.given(flags))
    explanation = follow(inquiry, budget=budget, left_out=len(failures[limit:]))
    if as_json:
        print_json(explanation)
    else:
        print_explanation(console(), explanation)
    if pin:
        pinned = inquiry.pin(explanation, pin)
        said = f"Added {counted(pinned.added, 'regression scenario')} to {pin}"
        if pinned.unwritable:
            said += f"\nLeft out, as Gherkin cannot hold their text: {', '.join(pinned.unwritable)}"
        print_text(said, stderr=as_json)
    if any(finding.conclusion == "error" for finding in explanation.findings):
        raise SystemExit(ExitCode.ERROR)


def follow(inquiry: "Inquiry", *, budget: int = BUDGET, left_out: int = 0) -> "Explanation":
    """Runs the inquiry, and says how far it has come."""
    import asyncio
    from itertools import count

    from anek.cli.output import console

    terminal, total, done = console(stderr=True), len(inquiry.cases), count(1)
    title = f"Trying {counted(total, 'failure')} again on the agent"
    if not terminal.is_interactive:
        terminal.print(f"{title}…")
    with terminal.status(title, refresh_per_second=4) as status:
        return asyncio.run(
            inquiry.explain(
                budget=budget,
                left_out=left_out,
                on_finding=lambda _: status.update(f"{title}: {next(done)} done"),
            )
        )
