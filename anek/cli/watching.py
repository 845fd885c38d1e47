"""Runs a sitting in the terminal: progress while it goes, signals, and the report after."""

import asyncio
import signal
from collections.abc import Mapping
from pathlib import Path

from anek.analysis.analyse import analyse
from anek.analysis.results import Results
from anek.cli.output import console
from anek.commands.executing import Sitting
from anek.commands.outputs import write_reports
from anek.engine.regrading import Regrading
from anek.report.terminal.progress import Progress
from anek.report.terminal.results import print_results

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def watch(sitting: Sitting | Regrading, *, calibrating: bool = False) -> None:
    usual = {number: signal.getsignal(number) for number in _STOP_SIGNALS}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    async def execute(progress: Progress) -> None:
        loop = asyncio.get_running_loop()

        def interrupt(*_: object) -> None:
            restore()  # A second signal stops at once.
            loop.call_soon_threadsafe(sitting.interrupt)

        for number in _STOP_SIGNALS:
            signal.signal(number, interrupt)
        try:
            await sitting.execute(progress.advance)
        finally:
            restore()

    with Progress(console(stderr=True), calibrating=calibrating) as progress:
        progress.start(len(sitting.run.header.plan.trials), sitting.settled)
        asyncio.run(execute(progress))


def report(
    sitting: Sitting | Regrading, outputs: Mapping[str, Path], *, verbose: bool = False
) -> Results:
    results = analyse(sitting.run)
    # Printed first: if the disk is full, the terminal is all there is.
    print_results(console(), results, verbose=verbose, folder=sitting.folder)
    write_reports(results, sitting.folder, outputs)
    return results
