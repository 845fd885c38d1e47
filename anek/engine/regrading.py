"""Grades conversations that already exist. No agent and no voice take part."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import perf_counter

from anek.config.settings import Settings
from anek.engine.grade import Grader
from anek.errors import Refused, Unmeasured
from anek.llm.models import Models
from anek.records import Ending, Entry, Fault, Grading, Run, Scenario, Transcript, TrialResult
from anek.steps.registry import Registry
from anek.store import RunWriter

_MOST_AT_ONCE = 200


class Judging:
    """A grader with its model. Refused when it needs that model and cannot have it."""

    def __init__(
        self, settings: Settings, registry: Registry, scenarios: Sequence[Scenario]
    ) -> None:
        self.settings = settings
        self.scenarios = {scenario.id: scenario for scenario in scenarios}
        self.models = Models(settings)
        self.model = self.models.model("judge")
        self.grader = Grader(settings, registry, self.model)
        self.calls_model = any(map(self.grader.judge_calls, scenarios))
        if self.calls_model and (missing := self.models.unavailable(self.model)):
            hints = (missing.hint, "Or choose another judge, as in --judge-model openai/MODEL.")
            raise Refused(replace(missing, hint="\n".join(filter(None, hints))))

    def refuse_what_cannot_be_graded(self) -> None:
        scenarios = list(self.scenarios.values())
        problems = self.grader.run_problems(scenarios)
        problems += [problem for each in scenarios for problem in self.grader.problems(each)]
        if problems:
            self.grader.close()
            raise Refused(*problems)


@dataclass
class Regrading:
    """Fills a new run with old transcripts and new gradings."""

    judging: Judging
    run: Run
    transcripts: Sequence[Transcript]
    earlier: Mapping[str, Grading] = field(default_factory=dict)
    writer: RunWriter | None = None
    settled: int = 0
    _stop: Unmeasured | None = None
    _work: asyncio.Task[None] | None = None
    _interrupted: bool = False

    @property
    def folder(self) -> Path | None:
        return self.writer.folder if self.writer else None

    def interrupt(self) -> None:
        self._interrupted = True
        if self._work:
            self._work.cancel()

    async def execute(self, on_result: Callable[[TrialResult], object] | None = None) -> None:
        judging, started = self.judging, perf_counter()
        # All transcripts go first, so that the new run stands alone even if it is cut short.
        for transcript in self.transcripts:
            self._save(transcript)
        self._work = asyncio.create_task(self._grade_all(on_result))
        if self._interrupted:
            self._work.cancel()
        try:
            await self._work
        except asyncio.CancelledError:
            if not self._interrupted:
                raise
        finally:
            judging.grader.close()
            await judging.models.aclose()
            seconds = round(perf_counter() - started, 3)
            ending = Ending(seconds=seconds, spend=judging.models.spend())
            if self._work.cancelled():
                ending.reason = "interrupted"
            elif stop := self._stop:
                ending.reason, ending.fault = (
                    "stopped",
                    Fault(source=stop.source, message=str(stop)),
                )
            self._save(ending)
            if self.writer:
                self.writer.close()

    async def _grade_all(self, on_result: Callable[[TrialResult], object] | None) -> None:
        judging = self.judging
        trials = {trial.id: trial for trial in self.run.header.plan.trials}
        waiting = iter(self.transcripts)

        async def work() -> None:
            while not self._stop and (transcript := next(waiting, None)):
                trial = trials[transcript.trial]
                scenario, earlier = judging.scenarios[trial.scenario_id], self.earlier.get(trial.id)
                self._save(await judging.grader.grade(scenario, transcript, earlier))
                self._stop = self._stop or judging.grader.stop
                if on_result:
                    on_result(self.run.result(trial))
                # Cached verdicts never wait, and Ctrl-C needs a turn of the loop.
                await asyncio.sleep(0)

        await asyncio.gather(*(work() for _ in range(_MOST_AT_ONCE)))

    def _save(self, record: Entry) -> None:
        clean = self.judging.settings.secrets.scrub(record)
        if isinstance(clean, Transcript) and clean is not record:
            clean.redacted = True
        self.run.add(clean)
        try:
            if self.writer:
                self.writer.append(clean)
        except Unmeasured as fault:
            self._stop = self._stop or fault
