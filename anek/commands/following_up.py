"""The source behind --reference and --confirm: the plan, then more tries of what is still open."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from anek.analysis.comparing.compare import entrants_of
from anek.analysis.comparing.pairing import pair_up
from anek.analysis.drafts import accepted
from anek.analysis.regression.check import RegressionCheck, Watched
from anek.analysis.regression.recording import first_wordings, objection, shows_noise
from anek.analysis.regression.reference_gate import ReferenceCheck
from anek.analysis.regression.rival_gate import rival_check
from anek.analysis.scenarios import blame_of
from anek.analysis.trials import TrialFacts, grouped, read_facts
from anek.engine.scheduler import Scheduler
from anek.engine.task import Task
from anek.records import BASELINE, Plan, Purpose

_MOST_ROUNDS_FOR_BLAME = 5
_TRIES_OF_A_LONE_PERSONA = 3


class FollowUps:
    """`plan` is the whole plan, with its secrets."""

    def __init__(self, scheduler: Scheduler, plan: Plan) -> None:
        self._scheduler, self._run = scheduler, scheduler.run
        self._scenarios = {scenario.id: scenario for scenario in plan.scenarios}
        self._planned = {trial.id: trial for trial in plan.trials}

    async def settle(self, *, confirm: bool) -> None:
        run, header = self._run, self._run.header
        # An earlier sitting may have left tries that could not be measured.
        unsettled = [trial for trial in header.plan.trials if trial.of]
        await self._scheduler.attempt_all(
            Task(t, self._scenarios[t.scenario_id]) for t in unsettled
        )
        trials = accepted(read_facts(run))
        entrants = entrants_of(run, trials)
        if any(entrant.outage for entrant in entrants):
            return
        if header.gates.update_reference and not objection(trials, None):
            await self._measure_noise(trials)
        if confirm:
            rows = grouped(trials, lambda trial: (trial.scenario.id, trial.agent)).values()
            await asyncio.gather(*(self._settle_blame(row) for row in rows if _failed(row)))
        for entrant in entrants if header.reference else ():
            await self._settle_check(ReferenceCheck(entrant.trials, header).check)
        for later in entrants[1:] if confirm and header.gates.fail_on_regression else ():
            await self._settle_check(rival_check(pair_up(entrants[0], later).cells, header))

    async def _measure_noise(self, trials: Sequence[TrialFacts]) -> None:
        """For a reference. A steady agent gets only one more try of each failure that looks odd."""
        if not shows_noise(trials):
            passing = {trial.cell for trial in trials if trial.held}
            odd = [t for t in first_wordings(trials) if not t.held and t.cell in passing]
            await asyncio.gather(*(self._try_again(t, "round") for t in odd if not t.follow_ups))
        while shows_noise(trials) and (lacking := first_wordings(trials)):
            tried = await asyncio.gather(*(self._try_again(t, "round") for t in lacking))
            if any(each.incomplete or each.held is None for each in tried):
                return

    async def _settle_check(self, check: RegressionCheck) -> None:
        # The merge may not share a shard's ruling, so a shard leaves nothing open.
        if check.suite_ruling() == "worse" and not check.is_part:
            return
        wanting = grouped(filter(check.wants_a_try, check.watched), check.could_convict)
        # Those that can at best be cleared come last: once the gate has failed, they need not be.
        for group in (wanting.get(True, []), wanting.get(False, [])):
            await asyncio.gather(*(self._settle_one(check, each) for each in group))
            if not check.is_part and any(check.ruling(each) == "worse" for each in check.watched):
                return
        while check.suite_ruling() == "open":
            again = [each for each in check.watched if each.same_words and each.can_be_repeated]
            if not again:
                return
            await asyncio.gather(*(self._repeat(w, t, "round") for w in again for t in w.planned))

    async def _settle_one(self, check: RegressionCheck, watched: Watched) -> None:
        failure = next((t for t in watched.planned if t.held is False), watched.later[0])
        while check.wants_a_try(watched):
            await self._repeat(watched, failure, "confirm")

    async def _repeat(self, watched: Watched, trial: TrialFacts, purpose: Purpose) -> None:
        """On both sides, where the earlier one is a live agent."""
        rivals = (t for t in watched.earlier if not t.of and t.repetition == trial.repetition)
        if rival := next(rivals, None):
            watched.earlier.append(await self._try_again(rival, purpose))
        watched.later.append(await self._try_again(trial, purpose))

    async def _settle_blame(self, row: Sequence[TrialFacts]) -> None:
        """Repeats each persona's failure, and one pass to set them against."""
        failures = list({trial.persona: trial for trial in reversed(_failed(row))}.values())
        passes = sorted((t for t in row if t.held), key=lambda trial: trial.persona != BASELINE)
        while not row[0].scenario.once and len(failures[0].follow_ups) < _MOST_ROUNDS_FOR_BLAME:
            blame, tries = blame_of(row), [each for t in row for each in (t, *t.follow_ups)]
            if len({trial.persona for trial in row}) == 1:
                is_open = not any(t.held for t in tries) and len(tries) < _TRIES_OF_A_LONE_PERSONA
            else:
                is_open = bool(blame and blame.kind == "unclear")
            if not is_open or any(trial.unknown for trial in tries):
                return
            await asyncio.gather(*(self._try_again(t, "confirm") for t in [*failures, *passes[:1]]))

    async def _try_again(self, first: TrialFacts, purpose: Purpose) -> TrialFacts:
        """It has the same repetition, so the voice gives it the same words."""
        name = f"{first.id}-{len(first.follow_ups) + 1}"
        trial = replace(self._planned[first.id], id=name, purpose=purpose, of=first.id)
        await self._scheduler.attempt(Task(trial, self._scenarios[trial.scenario_id]))
        return first.follow_up(self._run.result(trial))


def _failed(trials: Sequence[TrialFacts]) -> list[TrialFacts]:
    return [trial for trial in trials if trial.held is False]
