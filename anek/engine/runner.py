"""Schedules the trials of a run, and saves each result as it comes."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import Literal

from anek.config.settings import Settings
from anek.engine.converse import Stage
from anek.engine.grade import Grader
from anek.engine.slots import Halted
from anek.errors import Unmeasured
from anek.records import Ending, Entry, Fault, Grading, Run, Scenario, Spend, Transcript, Trial
from anek.steps.registry import Registry
from anek.store import RunWriter

# Per agent slot, how many trials may be in wording or waiting for it.
_WORDED_AHEAD = 4
_FEWEST_WORDED_AHEAD = 32
_MOST_AWAITING_JUDGE = 1000
_MOST_EVENTS_SAVED = 20
_SLOW_ALONE_IN_A_ROW = 3
_HEARTBEAT_SECONDS = 0.05
_LOCK_SAVE_SECONDS = 2


def is_settled(run: Run, trial: Trial) -> bool:
    """Whether a resumed run leaves the trial alone. A failure always stands."""
    return trial.id in run.gradings and run.gradings[trial.id].status != "error"


def is_conversed(run: Run, trial: Trial) -> bool:
    transcript = run.transcripts.get(trial.id)
    return transcript is not None and (not transcript.fault or transcript.fault.source == "agent")


class Runner:
    def __init__(
        self,
        run: Run,
        *,
        scenarios: dict[str, Scenario],
        settings: Settings,
        registry: Registry,
        stage: Stage,
        grader: Grader,
        writer: RunWriter | None,
        on_result: Callable[[Trial], object],
    ) -> None:
        self._run = run
        # The run's own copies have had their secrets taken out.
        self._scenarios = scenarios
        self._settings = settings
        self._registry = registry
        self._stage = stage
        self._grader = grader
        self._writer = writer
        self._on_result = on_result
        self._ahead = asyncio.Semaphore(
            max(_FEWEST_WORDED_AHEAD, _WORDED_AHEAD * stage.slots.count)
        )
        self._behind = asyncio.Semaphore(_MOST_AWAITING_JUDGE)
        self._slow_in_a_crowd: deque[Trial] = deque()
        self._lags_ms: deque[float] = deque(maxlen=100_000)
        self._reason: Literal["finished", "interrupted", "fail_fast", "stopped"] = "finished"
        self._stop: Unmeasured | None = None
        self._started = perf_counter()

    async def run_trials(self) -> None:
        heartbeat = asyncio.create_task(self._keep_time())
        try:
            async with asyncio.TaskGroup() as trials:
                for trial in self._run.header.plan.trials:
                    if is_settled(self._run, trial):
                        continue
                    await self._ahead.acquire()
                    await self._behind.acquire()
                    if self._stage.slots.halted:
                        break
                    trials.create_task(self._try(trial))
            await self._retry_alone()
        finally:
            heartbeat.cancel()

    def end(self, spend: list[Spend], *, interrupted: bool) -> None:
        self._save_wordings()
        if interrupted:
            self._reason = "interrupted"
        self._keep(self._ending(spend))
        # The ending itself may be what could not be written.
        self._run.endings[-1] = self._ending(spend)

    def halt_on(self, fault: Unmeasured | None) -> None:
        if fault and not self._stop:
            self._stop, self._reason, self._stage.slots.halted = fault, "stopped", True

    async def _try(self, trial: Trial) -> None:
        scenario = self._scenarios[trial.scenario_id]
        try:
            try:
                transcript = await self._resumed(trial, scenario)
                is_new = transcript is None
                transcript = transcript or await self._stage.converse(trial, scenario)
            finally:
                self._ahead.release()
            grading = await self._grade(scenario, transcript, is_new=is_new)
        except Halted:
            return
        finally:
            self._behind.release()
        may_retry = is_new and transcript.crowded and self._settings.concurrency is None
        if may_retry and _failed_only_on_time(grading):
            self._slow_in_a_crowd.append(trial)
        else:
            self._conclude(trial)

    async def _resumed(self, trial: Trial, scenario: Scenario) -> Transcript | None:
        """The saved conversation, unless it broke off through no fault of the agent."""
        saved = self._run.transcripts.get(trial.id)
        if saved is None or is_conversed(self._run, trial):
            return saved
        # A check may have failed before the break, and another try must not hide that.
        grading = self._run.gradings.get(trial.id) or await self._grader.grade(scenario, saved)
        return saved if grading.status == "failed" else None

    async def _grade(self, scenario: Scenario, transcript: Transcript, *, is_new: bool) -> Grading:
        self.halt_on(self._stage.stop)
        saved = transcript if self._reads_raw(scenario) else _without_long_streams(transcript)
        clean = self._settings.secrets.scrub(saved)
        if is_new and clean is saved:
            self._keep(saved)
        earlier = None if is_new else self._run.gradings.get(transcript.trial)
        grading = await self._grader.grade(scenario, transcript, earlier)
        if is_new and clean is not saved:
            # Saved only beside its verdicts: checked later, a redacted reply could pass wrongly.
            self._keep(clean.model_copy(update={"redacted": True}))
        self._keep(grading)
        self.halt_on(self._grader.stop)
        return grading

    def _reads_raw(self, scenario: Scenario) -> bool:
        """Whether a step may read a raw body. A user's own code may read anything."""
        needs = (self._registry[step.kind].needs for step in scenario.steps)
        return bool(self._settings.plugins) or "raw" in needs

    async def _retry_alone(self) -> None:
        """Our own load must not fail the agent, so each of these gets one try by itself."""
        waiting = self._slow_in_a_crowd
        latest: deque[asyncio.Task[bool]] = deque(maxlen=_SLOW_ALONE_IN_A_ROW)
        async with asyncio.TaskGroup() as gradings:
            while waiting and not self._stage.slots.halted and not await _all_slow(latest):
                trial = waiting[0]
                await asyncio.sleep(self._stage.backlogs[trial.agent].seconds_left(perf_counter()))
                try:
                    again = await self._stage.converse(trial, self._scenarios[trial.scenario_id])
                except Halted:
                    break
                latest.append(gradings.create_task(self._is_slow_alone(waiting.popleft(), again)))
        for trial in waiting:
            self._conclude(trial)

    async def _is_slow_alone(self, trial: Trial, again: Transcript) -> bool:
        again.under_load = self._run.transcripts[trial.id].turns
        grading = await self._grade(self._scenarios[trial.scenario_id], again, is_new=True)
        self._conclude(trial)
        return any(_failures(grading))

    def _conclude(self, trial: Trial) -> None:
        self._on_result(trial)
        status = self._run.gradings[trial.id].status
        needed = self._scenarios[trial.scenario_id].pass_rate
        if needed is None:
            needed = self._settings.min_pass_rate
        # A pass rate may yet forgive a failure, so that is no reason to stop.
        is_fatal = status == "error" or (status == "failed" and needed in (None, 1))
        if self._settings.fail_fast and is_fatal and not self._stage.slots.halted:
            self._reason, self._stage.slots.halted = "fail_fast", True

    def _keep(self, clean: Entry) -> None:
        self._run.add(clean)
        try:
            if self._writer:
                self._writer.append(clean)
        except Unmeasured as fault:
            self.halt_on(fault)

    def _save_wordings(self) -> None:
        try:
            self._stage.voice.save()
        except Unmeasured as fault:
            self.halt_on(fault)

    async def _keep_time(self) -> None:
        """Samples the loop's delay, and saves new wordings now and then."""
        next_save = perf_counter() + _LOCK_SAVE_SECONDS
        while True:
            due = perf_counter() + _HEARTBEAT_SECONDS
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            now = perf_counter()
            self._lags_ms.append(max(0, now - due) * 1000)
            if now >= next_save:
                await asyncio.to_thread(self._save_wordings)
                # A large lock is saved less often, so that it takes at most 1% of the time.
                next_save = now + max(_LOCK_SAVE_SECONDS, (perf_counter() - now) * 100)

    def _ending(self, spend: list[Spend]) -> Ending:
        lags = sorted(self._lags_ms)
        ending = Ending(
            seconds=round(perf_counter() - self._started, 3),
            reason=self._reason,
            fault=self._stop and Fault(source=self._stop.source, message=str(self._stop)),
            spend=spend,
            loop_lag_ms=round(lags[int(len(lags) * 0.95)], 1) if lags else None,
        )
        return self._settings.secrets.scrub(ending)


async def _all_slow(latest: deque[asyncio.Task[bool]]) -> bool:
    """Waits for no more verdicts than it takes to tell, so that the agent is seldom idle."""
    if len(latest) < _SLOW_ALONE_IN_A_ROW:
        return False
    for is_slow in latest:
        if not await is_slow:
            return False
    return True


def _without_long_streams(transcript: Transcript) -> Transcript:
    """A stream's events take hundreds of times the room of its text."""
    turns = [
        turn.model_copy(update={"raw": None})
        if isinstance(turn.raw, list) and len(turn.raw) > _MOST_EVENTS_SAVED
        else turn
        for turn in transcript.turns
    ]
    return transcript.model_copy(update={"turns": turns})


def _failures(grading: Grading) -> list[bool]:
    """For each failed step, whether it failed on time."""
    timed_out = bool(grading.fault and grading.fault.timed_out)
    return [
        verdict.timing or (timed_out and verdict.phase == "when")
        for verdict in grading.steps
        if verdict.status == "failed"
    ]


def _failed_only_on_time(grading: Grading) -> bool:
    failures = _failures(grading)
    return bool(failures) and all(failures)
