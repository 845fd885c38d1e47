"""Work that the page starts. It runs in its own process, so serving never adds to a latency."""

import json
import subprocess
import tempfile
import threading
import time
from contextlib import suppress

from fastapi import HTTPException

from anek.store import new_run_id
from anek.ui.child import GRACE_SECONDS, python_module
from anek.ui.orders import Work

_MOST_OUTPUT_BYTES = 200_000


class ChildJob:
    def __init__(self, work: Work) -> None:
        self.id = work.resumes or new_run_id()
        self.command, self.controls, self.resumes = work.command, work.controls, work.resumes
        self.started_ns = time.time_ns()
        # A file, since a full pipe would stall the run.
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  closed with the server
        self._process = subprocess.Popen(
            python_module("anek.ui.child"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            # Ctrl-C in the terminal must reach it once, through the server, and not twice.
            start_new_session=True,
        )
        run = f"--resume={self.id}" if work.resumes else f"--run-id={self.id}"
        assert self._process.stdin
        with suppress(BrokenPipeError):  # Its error output says why it has gone.
            self._process.stdin.write(json.dumps([work.command, run, *work.words]).encode() + b"\n")
            self._process.stdin.flush()

    @property
    def exit_code(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    def error_output(self) -> str:
        self._errors.seek(0)
        data = self._errors.read(_MOST_OUTPUT_BYTES)
        # Cut at a line, so that no secret is left in half where scrubbing would miss it.
        whole = data if len(data) < _MOST_OUTPUT_BYTES else data.rpartition(b"\n")[0]
        return whole.decode(errors="replace").strip()

    def cancel(self) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()

    def end(self) -> None:
        self.cancel()
        try:
            self._process.wait(GRACE_SECONDS + 1)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._errors.close()


class Jobs(dict[str, ChildJob]):
    """By the id of the run that each one makes."""

    def __init__(self) -> None:
        super().__init__()
        self._starting = threading.Lock()

    def running(self) -> ChildJob | None:
        return next((job for job in list(self.values()) if job.exit_code is None), None)

    def start(self, work: Work) -> ChildJob:
        with self._starting:
            if busy := self.running():
                # Two at once would slow the agent down, and fail each other's time checks.
                raise HTTPException(409, f"Run {busy.id} is still going. Cancel it, or wait.")
            job = ChildJob(work)
            if earlier := self.get(job.id):
                earlier.end()
            self[job.id] = job
        return job

    def end(self) -> None:
        for job in self.values():
            job.end()
