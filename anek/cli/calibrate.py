"""`anek calibrate`."""

from typing import Any

import click

from anek.cli import options
from anek.cli.output import console, print_json
from anek.errors import ExitCode


@click.command("calibrate")
@click.argument("labels", type=click.Path())
@options.judge_alone
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Judge only N of the cases.")
@click.option("--seed", default=0, metavar="N", help="Picks the sample. [default: 0]")
@click.option("--json", "as_json", is_flag=True, help="Print the figures and every case as JSON.")
@options.settings("config", "results_dir")
@options.settings(save="Use no cached verdict.")
@click.option("-v", "--verbose", is_flag=True, help="List every wrong case, however many.")
def command(
    labels: str, sample: int | None, seed: int, as_json: bool, verbose: bool, **flags: Any
) -> None:
    """Measure a judge against conversations whose right verdict is known.

    LABELS is a JSONL file of labelled conversations, or a run that was labelled in `anek ui`.

    Exit codes: 0 measured, however poor the judge; 2 wrong input; 3 some case got no verdict.
    """
    from anek.cli.watching import watch
    from anek.commands.calibrate import prepare_calibration
    from anek.report.terminal.calibration import print_calibration

    # Loaded so that a refusal is scrubbed of today's secrets.
    options.settings_from(flags)
    work = prepare_calibration(labels, options.given(flags), sample=sample, seed=seed)
    watch(work.scheduler, noun="cases")
    calibration = work.result()
    if as_json:
        print_json(calibration)
    else:
        print_calibration(console(), calibration, verbose=verbose)
    if calibration.interrupted:
        raise SystemExit(ExitCode.INTERRUPTED)
    raise SystemExit(ExitCode.ERROR if calibration.errors.count else ExitCode.PASSED)
