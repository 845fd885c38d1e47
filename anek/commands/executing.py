"""Carries out a prepared job."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Self

from anek.commands.prepare import Job
from anek.commands.run_header import new_header
from anek.engine.converse import Stage
from anek.engine.grade import Grader
from anek.engine.runner import Runner, is_settled
from anek.errors import Unmeasured
from anek.inputs.python_file import describe_crash
from anek.llm.models import Models
from anek.llm.protocol import Model
from anek.records import Run, TrialResult
from anek.store import RunWriter


@asynccontextmanager
async def started(
    models: Models, called: Sequence[Model], stage: Stage, grader: Grader
) -> AsyncIterator[None]:
    """Starts the models and drivers. All that is slow to load does so before any timing."""
    async with AsyncExitStack() as stack:
        stack.callback(grader.close)
        stack.push_async_callback(models.aclose)
        for model in called:
            models.prepare(model)
        for driver in stage.drivers.values():
            await stack.enter_async_context(driver.running())
        yield


class Sitting:
    """One go at a run: its first, or a resumed one."""

    def __init__(self, job: Job, run: Run, writer: RunWriter | None) -> None:
        self.job = job
        self.run = run
        self._writer = writer
        self._trials: asyncio.Task[None] | None = None
        self._interrupted = False

    @classmethod
    def new(cls, job: Job, *, run_id: str | None = None, derived_from: Sequence[str] = ()) -> Self:
        settings = job.settings
        header = new_header(
            settings,
            job.plan,
            models=job.model_names,
            run_id=run_id,
            derived_from=derived_from,
            shard=job.shard,
        )
        writer = RunWriter.create(settings.results_dir, header) if settings.save else None
        return cls(job, Run(header), writer)

    @property
    def folder(self) -> Path | None:
        return self._writer.folder if self._writer else None

    @property
    def settled(self) -> int:
        return sum(is_settled(self.run, trial) for trial in self.run.header.plan.trials)

    def interrupt(self) -> None:
        """Drops the work in flight. `execute` then returns, with all that finished saved."""
        self._interrupted = True
        if self._trials:
            self._trials.cancel()

    async def execute(self, on_result: Callable[[TrialResult], object] | None = None) -> None:
        job, run = self.job, self.run
        runner = Runner(
            run,
            scenarios={scenario.id: scenario for scenario in job.plan.scenarios},
            settings=job.settings,
            registry=job.registry,
            stage=job.stage,
            grader=job.grader,
            writer=self._writer,
            on_result=lambda trial: on_result and on_result(run.result(trial)),
        )

        async def run_trials() -> None:
            async with started(job.models, job.called_models, job.stage, job.grader):
                await runner.run_trials()

        self._trials = asyncio.create_task(run_trials())
        if self._interrupted:
            self._trials.cancel()
        try:
            await self._trials
        except asyncio.CancelledError:
            if not self._interrupted:
                raise
        except Unmeasured as fault:
            runner.halt_on(fault)
        except Exception as error:
            # A refusal at the start, or a crash in `on_result`: the caller gets that very error.
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            runner.halt_on(Unmeasured("setup", describe_crash(error)))
            raise error from error.__cause__
        finally:
            runner.end(job.models.spend(), interrupted=self._trials.cancelled())
            if self._writer:
                self._writer.close()
