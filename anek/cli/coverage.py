"""`anek coverage`."""

from pathlib import Path
from typing import Any

import click

from anek.cli import log_options, options
from anek.cli.output import console, print_json, print_text
from anek.errors import ExitCode, Problem, Refused
from anek.logs.extra import needs_extra


@click.command("coverage")
@click.argument("logs", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="LOG...")
@options.value("--min-coverage", "PERCENT", "Fail below this share of requests.")
@click.option("--html", type=click.Path(path_type=Path), metavar="FILE", help="Write a page.")
@options.as_json
@click.option("-v", "--verbose", is_flag=True, help="List every topic, scenario and tool.")
@log_options.reading
def command(
    logs: tuple[Path, ...],
    min_coverage: str | None,
    html: Path | None,
    as_json: bool,
    verbose: bool,
    **flags: Any,
) -> None:
    """Say what share of real users' requests the suite speaks to.

    LOG is a file or folder of chats: CSV, JSON, or an export of OpenTelemetry, Langfuse, LangSmith
    or Rasa. Nothing leaves this machine.

    Exit codes: 0 measured; 1 below --min-coverage; 2 wrong input.
    """
    with needs_extra():
        from anek.commands.coverage import coverage
    from anek.commands.outputs import check_outputs
    from anek.config.settings import read_share
    from anek.engine.project import Project
    from anek.files import refusing_unwritable, write_atomically
    from anek.logs.page import render_coverage
    from anek.logs.terminal import coverage_lines
    from anek.report.terminal.drawing import print_lines

    try:
        least = None if min_coverage is None else read_share(min_coverage)
    except ValueError as error:
        raise Refused(Problem(f"--min-coverage {error}")) from None
    if html and html.resolve() in map(Path.resolve, logs):
        raise Refused(Problem("is the log, which the page would replace", path=str(html)))
    check_outputs({"html": html} if html else {})
    reading = log_options.take_log_options(flags)
    with log_options.progress_bars() as progress:
        found = coverage(Project(options.settings_from(flags)), logs, reading, progress, least)
    if as_json:
        print_json(found)
    else:
        print_lines(console(), coverage_lines(found, verbose=verbose))
    if html:
        with refusing_unwritable(html, "Give --html another file."):
            html.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(html, render_coverage(found))
        print_text(f"Wrote {html}", stderr=as_json)
    raise SystemExit(ExitCode.PASSED if found.passed else ExitCode.FAILED)
