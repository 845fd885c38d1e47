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
    from anek.commands.explain import Inquiry, find_failures
    from anek.explain.pinning import check_pinnable
    from anek.report.terminal.explanation import print_explanation

    options.settings_from(flags)
    folder, saved, failures = find_failures(run, trial, options.given(flags))
    if not failures:
        raise Refused(Problem(f"no trial failed in run {saved.header.id}: nothing to explain"))
    if pin:
        check_pinnable(pin)
    inquiry = Inquiry(folder, saved, failures[:limit], options.given(flags), budget)
    explanation = follow(inquiry, left_out=len(failures[limit:]))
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


def follow(inquiry: "Inquiry", *, left_out: int = 0) -> "Explanation":
    """Runs the inquiry, and says how far it has come."""
    from anek.cli.output import print_text
    from anek.cli.watching import watch

    print_text(f"Trying {counted(len(inquiry.cases), 'failure')} again on the agent…", stderr=True)
    watch(inquiry.scheduler, noun="tries")
    return inquiry.conclude(left_out)
