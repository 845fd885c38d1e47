"""Executes a scheduler in the terminal: progress while it goes, signals, and the report after."""

import asyncio
import signal
from collections.abc import Mapping
from pathlib import Path

from anek.analysis.analyse import analyse
from anek.analysis.results import Results
from anek.cli.output import console, print_text
from anek.commands.explain import NOT_EXPLAINED, Inquiry, inquiry_after
from anek.commands.outputs import write_reports
from anek.engine.scheduler import Scheduler
from anek.errors import ExitCode, Refused, Unmeasured
from anek.records import Status, Trial
from anek.report.terminal.progress import Progress
from anek.report.terminal.results import print_results

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def watch(scheduler: Scheduler, *, noun: str = "trials") -> None:
    usual = {number: signal.getsignal(number) for number in _STOP_SIGNALS}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    async def execute(progress: Progress) -> None:
        loop = asyncio.get_running_loop()

        def interrupt(*_: object) -> None:
            restore()  # A second signal stops at once.
            loop.call_soon_threadsafe(scheduler.interrupt)

        def advance(trial: Trial, status: Status) -> None:
            if own := scheduler.own_progress:
                progress.show(*own)
            else:
                progress.advance(status, added=trial.purpose != "plan")

        for number in _STOP_SIGNALS:
            signal.signal(number, interrupt)
        try:
            await scheduler.execute(advance)
        finally:
            restore()

    with Progress(console(stderr=True), noun=noun) as progress:
        trials = scheduler.run.header.plan.trials
        progress.start(len(trials), sum(scheduler.run.is_settled(trial.id) for trial in trials))
        asyncio.run(execute(progress))


def report(scheduler: Scheduler, outputs: Mapping[str, Path], *, verbose: bool = False) -> Results:
    results = analyse(scheduler.run)
    # Printed first: if the disk is full, the terminal is all there is.
    print_results(console(), results, verbose=verbose, folder=scheduler.folder)
    write_reports(results, scheduler.folder, outputs)
    return results


def watch_inquiry(inquiry: Inquiry) -> None:
    print_text(inquiry.announcement, stderr=True)
    watch(inquiry.scheduler, noun="failures")


def explain_and_report(
    scheduler: Scheduler, outputs: Mapping[str, Path], *, verbose: bool = False
) -> Results:
    """Under --explain the causes are found first. Whatever becomes of that, the run is reported."""
    inquiry = None
    try:
        if inquiry := inquiry_after(scheduler):
            watch_inquiry(inquiry)
            inquiry.save()
            inquiry.require_measured()
    except (Refused, Unmeasured) as trouble:
        said = scheduler.project.settings.secrets.scrub(str(trouble))
        print_text(f"{NOT_EXPLAINED}: {said}", stderr=True)
    results = report(scheduler, outputs, verbose=verbose)
    if inquiry and inquiry.was_interrupted:
        raise SystemExit(ExitCode.INTERRUPTED)
    return results
