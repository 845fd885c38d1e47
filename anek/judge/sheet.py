"""All that one trial's grading must find out, grouped into as few judge calls as it allows."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from anek.errors import Unmeasured
from anek.judge.checks import Probe, Reading
from anek.judge.custom import measure
from anek.judge.judge import Judge
from anek.judge.questions import Answer, Question
from anek.records import Turn, Usage, total_usage

# Past this, providers refuse the schema as too complex, and answers get careless.
MAX_QUESTIONS_PER_CALL = 50


class Sheet:
    def __init__(self) -> None:
        self.probes: dict[Probe, int] = {}
        """Each probe, and how many turns the call that answers it sees."""
        self.faults: list[Unmeasured] = []
        self._results: dict[Probe, Answer | Unmeasured] = {}
        self._usages: list[Usage] = []

    def add(self, probes: Iterable[Probe], seen: int | None = None) -> None:
        """A probe is answered once, where it is first added. By default, at its own turn."""
        for probe in probes:
            self.probes.setdefault(probe, seen or probe.upto)

    def calls(self) -> list[tuple[int, list[Probe]]]:
        by_point: dict[int, list[Probe]] = {}
        for probe, seen in self.probes.items():
            if probe.question:
                by_point.setdefault(seen, []).append(probe)
        return [
            (seen, probes[start : start + MAX_QUESTIONS_PER_CALL])
            for seen, probes in by_point.items()
            for start in range(0, len(probes), MAX_QUESTIONS_PER_CALL)
        ]

    async def fill_in(
        self,
        judge: Judge,
        turns: Sequence[Turn],
        knowledge: Sequence[str],
        context_at: Callable[[int], object],
    ) -> None:
        work = [self._ask(judge, probes, turns[:seen], knowledge) for seen, probes in self.calls()]
        work += [self._measure(p, context_at(p.upto)) for p in self.probes if not p.question]
        if len(work) == 1:
            await work[0]
        elif work:
            await asyncio.gather(*work)

    def read(self, probes: Iterable[Probe]) -> list[Reading]:
        """Raises the fault of the first one that has no answer."""
        readings = []
        for probe in probes:
            if isinstance(result := self._results[probe], Unmeasured):
                raise result.with_traceback(None)
            readings.append(Reading(probe, result))
        return readings

    def answered(self) -> list[Reading]:
        results = ((probe, self._results[probe]) for probe in self.probes)
        return [Reading(probe, result) for probe, result in results if isinstance(result, Answer)]

    @property
    def usage(self) -> Usage | None:
        return total_usage(self._usages) if self._usages else None

    async def _ask(
        self, judge: Judge, probes: list[Probe], turns: Sequence[Turn], knowledge: Sequence[str]
    ) -> None:
        questions: list[Question] = [probe.question for probe in probes if probe.question]
        try:
            answers, usage = await judge.ask(questions, turns, knowledge)
        except Unmeasured as fault:
            self._fail(probes, fault)
        else:
            self._results.update(zip(probes, answers, strict=True))
            self._usages += [usage] if usage else []

    async def _measure(self, probe: Probe, context: object) -> None:
        assert probe.metric
        try:
            self._results[probe] = await measure(probe.metric, context)
        except Unmeasured as fault:
            self._fail([probe], fault)

    def _fail(self, probes: list[Probe], fault: Unmeasured) -> None:
        self._results.update(dict.fromkeys(probes, fault))
        self.faults.append(fault)
