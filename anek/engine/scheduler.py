"""The one scheduler. It alone handles slots, stopping, the budget, interrupts and resuming."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, suppress
from time import perf_counter
from typing import NamedTuple

from anek.engine.attempting import Attempter
from anek.engine.converse import Stage
from anek.engine.project import Project
from anek.engine.slots import Halted
from anek.engine.task import Attempt, Task
from anek.errors import Unmeasured
from anek.inputs.python_file import describe_crash
from anek.llm.protocol import Model
from anek.records import Charge, Ending, EndingReason, Entry, Fault, Spend, Status, Trial
from anek.store import RunWriter

Source = Callable[["Scheduler"], Awaitable[object]]
"""Hands tasks to the scheduler, and may choose each by the results so far."""
OnResult = Callable[[Trial, Status], object]

# Per agent slot, how many trials may be in wording or waiting for it.
_WORDED_AHEAD = 4
_FEWEST_WORDED_AHEAD = 32
_MOST_AWAITING_JUDGE = 1000
_HEARTBEAT_SECONDS = 0.05


class OwnProgress(NamedTuple):
    """How far a source has come, where a count of its trials would not say."""

    done: int
    total: int
    noun: str
    remark: str


class Scheduler:
    """One sitting of a run: its first, or a resumed one.

    `models` are loaded before any agent is timed; any other loads at its first call. Without a
    `stage`, conversations are only graded.
    """

    def __init__(
        self,
        project: Project,
        writer: RunWriter,
        source: Source,
        *,
        models: Sequence[Model] = (),
        stage: Stage | None = None,
    ) -> None:
        self.project, self.run, self.folder = project, writer.run, writer.folder
        self.stop: Unmeasured | None = None
        """The fault that halted the run."""
        self.own_progress: OwnProgress | None = None
        self.billed_to: Scheduler | None = None
        """An ended run that this one's model calls count toward as well."""
        self._writer, self._source, self._models, self._stage = writer, source, models, stage
        self._attempter = Attempter(project, stage, self.run, self.save)
        ahead = _WORDED_AHEAD * stage.slots.count if stage else 0
        self._ahead = asyncio.Semaphore(max(_FEWEST_WORDED_AHEAD, ahead))
        self._behind = asyncio.Semaphore(_MOST_AWAITING_JUDGE)
        self._reason: EndingReason = "finished"
        self._on_result: OnResult | None = None
        self._work: asyncio.Task[None] | None = None
        self._lags_ms: deque[float] = deque(maxlen=100_000)

    async def execute(self, on_result: OnResult | None = None) -> None:
        """Runs the source to its end. However that comes, all that finished is saved."""
        started, self._on_result = perf_counter(), on_result
        self._work = asyncio.create_task(self._run_source())
        if self._reason == "interrupted":
            self._work.cancel()
        try:
            await self._work
        except asyncio.CancelledError:
            was_asked, self._reason = self._reason == "interrupted", "interrupted"
            if not was_asked:
                raise
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, Unmeasured):
                self.halt_on(error)
            elif not isinstance(error, Halted):
                # A refusal at the start, or a crash in `on_result`: the caller gets that error.
                self.halt_on(Unmeasured("setup", describe_crash(error)))
                raise error from error.__cause__
        finally:
            del self._source  # It may hold a whole earlier run, and the reports need the room.
            self._end(perf_counter() - started)

    def interrupt(self) -> None:
        """Drops the work in flight, and so ends `execute`."""
        self._reason = "interrupted"
        if self._work:
            self._work.cancel()

    async def attempt(self, task: Task) -> Attempt:
        """A trial that the run has settled is read, not sent. Raises Halted once the run stops."""
        if self.run.is_settled(task.trial.id):
            return Attempt(self.run.transcripts[task.trial.id], self.run.gradings[task.trial.id])
        await self._admit(task)
        return await self._attempt(task)

    async def attempt_all(self, tasks: Iterable[Task]) -> None:
        """Attempts them side by side, taking each from `tasks` only when there is room for it."""

        async def attempt(task: Task) -> None:
            with suppress(Halted):
                await self._attempt(task)

        async with asyncio.TaskGroup() as group:
            with suppress(Halted):
                for task in tasks:
                    if not self.run.is_settled(task.trial.id):
                        await self._admit(task)
                        group.create_task(attempt(task))

    def save(self, record: Entry) -> None:
        try:
            self._writer.append(record)
        except Unmeasured as fault:
            self.halt_on(fault)

    def halt_on(self, fault: Unmeasured | None) -> None:
        if fault and not self.stop:
            self.stop = fault
            self._halt("stopped")

    def _halt(self, reason: EndingReason) -> None:
        if self._reason != "interrupted":
            self._reason = reason
        if self._stage:
            self._stage.slots.halted = True

    async def _run_source(self) -> None:
        models = self.project.models
        models.track_spend(self.run.spend, self._charge)
        async with AsyncExitStack() as stack:
            stack.callback(self.project.grader.close)
            stack.push_async_callback(models.aclose)
            # All that is slow to load does so now, before any agent is timed.
            for model in self._models:
                await models.prepare(model)
            for driver in self._stage.drivers.values() if self._stage else ():
                await stack.enter_async_context(driver.running())
            stack.callback(asyncio.create_task(self._sample_lag()).cancel)
            await self._source(self)

    def _charge(self, spend: Spend) -> None:
        self.save(Charge(spend=spend))
        if self.billed_to:
            self.billed_to.save(Charge(spend=spend))

    async def _admit(self, task: Task) -> None:
        if task.scenario.once and task.trial.purpose != "plan":
            raise Unmeasured("setup", f'"{task.scenario.title}" is @once, so it is not sent again')
        await self._ahead.acquire()
        await self._behind.acquire()
        if self._reason != "finished":
            self._ahead.release()
            self._behind.release()
            raise Halted

    async def _attempt(self, task: Task) -> Attempt:
        try:
            try:
                transcript = await self._attempter.conversation(task)
            finally:
                self._ahead.release()
            self.halt_on(self._stage.stop if self._stage else None)
            attempt = await self._attempter.grade(task, transcript)
        finally:
            self._behind.release()
        self.halt_on(self.project.grader.stop)
        if self._on_result:
            self._on_result(task.trial, attempt.grading.status)
        if self._reason == "finished" and self._fails_fast(task, attempt.grading.status):
            self._halt("fail_fast")
        return attempt

    def _fails_fast(self, task: Task, status: Status) -> bool:
        settings, own_rate = self.project.settings, task.scenario.pass_rate
        needed = settings.min_pass_rate if own_rate is None else own_rate
        # A pass rate may yet forgive a failure, so that is no reason to stop.
        is_fatal = status == "error" or (status == "failed" and needed in (None, 1))
        may_be_allowed = settings.reference or settings.min_overall_rate is not None
        return (
            settings.fail_fast
            and not task.trial.of
            and is_fatal
            and not (may_be_allowed and status == "failed")
            and not task.scenario.draft
        )

    async def _sample_lag(self) -> None:
        while True:
            due = perf_counter() + _HEARTBEAT_SECONDS
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            self._lags_ms.append(max(0, perf_counter() - due) * 1000)

    def _end(self, seconds: float) -> None:
        try:
            if self._stage:
                self._stage.voice.save()
        except Unmeasured as fault:
            self.halt_on(fault)
        lags = sorted(self._lags_ms)
        lag = round(lags[int(len(lags) * 0.95)], 1) if lags else None
        stop = self.stop
        ending = Ending(
            seconds=round(seconds, 3),
            reason=self._reason,
            fault=stop and Fault(source=stop.source, message=str(stop)),
            loop_lag_ms=lag,
        )
        self.save(ending)
        if self.stop and not stop:
            # The ending itself could not be written, and the report must still say so.
            last = self.run.endings[-1]
            last.reason, last.fault = self._reason, Fault(source="anek", message=str(self.stop))
        self._writer.close()
