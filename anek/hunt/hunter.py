"""A hunt's source of trials: the plain lines, then rounds of new wordings and further tries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from anek.analysis.hunting.suspects import Suspect, SuspectLine
from anek.analysis.hunting.verdict import (
    COLLAPSED,
    calls_of,
    facts_in_order,
    has_collapsed,
    suspects_among,
)
from anek.analysis.outages import outage
from anek.analysis.trials import TrialFacts, read_facts
from anek.engine.plan import trial_id
from anek.engine.scheduler import OwnProgress, Scheduler
from anek.engine.slots import Halted
from anek.engine.task import Task
from anek.errors import Unmeasured, counted
from anek.hunt.model_wordings import ModelWordings
from anek.hunt.risks import EditRisks
from anek.hunt.search import Proposal, WordingSearch
from anek.hunt.target import HuntTarget
from anek.records import Hunt, Trial

# The trials of a round go side by side, and their results are read in the order of choosing. So
# timing does not change what a hunt tries.
_ROUND = 30
_ERRORS_TO_STOP = 10


class Hunter:
    """One sitting. All that it knows of earlier ones, it reads from the run."""

    def __init__(
        self, scheduler: Scheduler, hunt: Hunt, targets: Sequence[HuntTarget], room: int
    ) -> None:
        """`room` is how many conversations the agent may be given at once."""
        self._scheduler, self._run, self._hunt = scheduler, scheduler.run, hunt
        self._targets = {target.scenario.id: target for target in targets}
        self._round = max(room, _ROUND)
        self._risks, self._suspects = EditRisks(), SuspectLine()
        self._wordings: dict[str, Trial] = {}
        """The first trial of each wording that failed, by its id."""
        self._since_a_pass: list[TrialFacts] = []
        self._spent = self._set_aside = 0
        voice, models = scheduler.project.voice, scheduler.project.models
        self._model = (
            ModelWordings(models.model("voice"), voice.meaning, self._risks)
            if hunt.with_model
            else None
        )

    async def hunt(self) -> None:
        hunt = self._hunt
        hunt.finished = False
        try:
            passing = await self._catch_up()
            voice_of = self._scheduler.project.voice.rule_voice
            search = WordingSearch(passing, self._risks, voice_of, self._model)
            await self._search(search)
            unwordable = {target.scenario.id for target in search.exhausted if not target.tried}
            hunt.unwordable = sorted({*hunt.unwordable, *unwordable})
            hunt.finished = True
        finally:
            hunt.unfair += self._model.unfair if self._model else 0
            self._scheduler.save(hunt)

    async def _catch_up(self) -> list[HuntTarget]:
        """Sends what the run has not settled, and learns from all of it. Returns what passes."""
        run, hunt = self._run, self._hunt
        trials = {trial.id: trial for trial in run.header.plan.trials}
        await self._send(self._unsettled(trials))
        facts = facts_in_order(run, read_facts(run))
        self._spent = hunt.lost_calls + sum(map(calls_of, facts.values()))
        for trial in trials.values():
            if trial.wording:
                self._targets[trial.scenario_id].add(trial.persona, trial.wording)
                self._learn(trial, facts[trial.id])
        self._suspects = suspects_among(facts)
        self._rule()
        plain = [each for each in facts.values() if each.purpose == "plan"]
        return [] if outage(plain) else [self._targets[t.scenario.id] for t in plain if t.held]

    def _unsettled(self, trials: Mapping[str, Trial]) -> list[Task]:
        """As far as the budget goes. What an earlier sitting spent on them stays spent."""
        run, hunt = self._run, self._hunt
        facts = facts_in_order(run, read_facts(run))
        left = hunt.budget - hunt.lost_calls - sum(map(calls_of, facts.values()))
        tasks = []
        for trial in (trial for trial in trials.values() if not run.is_settled(trial.id)):
            task = self._task(trial, trials[trial.of or trial.id])
            transcript = run.transcripts.get(trial.id)
            if transcript and (not transcript.fault or run.status(trial.id) == "failed"):
                tasks.append(task)  # Only its grading is missing.
                continue
            # An added trial with no transcript may have been in flight when the sitting ended.
            unseen = 0 if transcript or trial.purpose == "plan" else self._calls(task)
            if unseen + self._calls(task) <= left:
                left -= unseen + self._calls(task)
                hunt.lost_calls += unseen + calls_of(facts[trial.id])
                tasks.append(task)
        self._scheduler.save(hunt)
        return tasks

    async def _search(self, search: WordingSearch) -> None:
        model_fault = None
        while True:
            retries, exhausted = self._retries(), len(search.exhausted)
            proposals: list[Proposal] = []
            try:
                if not model_fault:
                    proposals = await search.propose(self._round - len(retries), self._affords)
            except Unmeasured as fault:
                model_fault = fault  # What has failed already is still worth deciding.
            if retries or proposals:
                await self._play(retries, proposals)
            elif model_fault or len(search.exhausted) == exhausted:
                break
        if stop := model_fault or (self._model.fault if self._model else None):
            raise stop

    def _retries(self) -> dict[Suspect, Task]:
        """The next try of each open suspect. Sets aside the calls that deciding them may take."""
        retries, left, self._set_aside = {}, self._hunt.budget - self._spent, 0
        for suspect, tries in self._suspects.wanting_tries():
            worded = self._wordings[suspect.trial]
            first = self._targets[worded.scenario_id].plain if suspect.plain_is_next else worded
            trial = replace(
                first, id=suspect.next_try, purpose="confirm", of=first.id, wording=None
            )
            task = self._task(trial, first)
            self._set_aside += tries * self._calls(self._task(worded, worded))
            if self._calls(task) <= left:
                left -= self._calls(task)
                retries[suspect] = task
        return retries

    def _affords(self, target: HuntTarget) -> bool:
        """A wording is sent only if enough would be left to decide its failure."""
        calls = (target.calls + bool(self._model)) * (1 + self._suspects.tries_for_a_new_one)
        if self._spent + self._set_aside + calls > self._hunt.budget:
            return False
        self._set_aside += calls
        return True

    async def _play(self, retries: Mapping[Suspect, Task], proposals: Sequence[Proposal]) -> None:
        new = [self._first_try(proposal) for proposal in proposals]
        await self._send([*retries.values(), *new])
        for suspect, task in retries.items():
            suspect.note(self._read(task).held)
        for task in new:
            facts = self._read(task)
            self._learn(task.trial, facts)
            if facts.held is False:
                self._suspects.waiting.append(Suspect(task.trial.id))
        self._rule()
        if has_collapsed(self._since_a_pass):
            raise Unmeasured("setup", COLLAPSED)
        if sum(each.held is None for each in self._since_a_pass) >= _ERRORS_TO_STOP:
            raise Unmeasured("setup", "trial after trial could not be measured")

    def _first_try(self, proposal: Proposal) -> Task:
        target, persona, wording = proposal
        target.add(persona.name, wording)
        plain, number = target.plain, len(target.tried)
        trial = replace(
            plain,
            id=trial_id(plain.scenario_id, f"hunt {persona.name}", plain.agent, number),
            persona=persona.name,
            repetition=number,
            purpose="hunt",
            wording=wording,
        )
        return self._task(trial, trial)

    def _task(self, trial: Trial, first: Trial) -> Task:
        """In the words of `first`."""
        target = self._targets[trial.scenario_id]
        return Task(
            trial, target.scenario, target.to_type(first.wording) if first.wording else None
        )

    def _calls(self, task: Task) -> int:
        first_messages = sum(bool(wording.first_message) for wording in task.wordings or ())
        return self._targets[task.scenario.id].calls + first_messages

    async def _send(self, tasks: Sequence[Task]) -> None:
        # Added before any is sent, so that the run holds them in the order of choosing.
        for task in tasks:
            if addition := self._run.addition(task.trial, task.scenario):
                self._scheduler.save(addition)
        await self._scheduler.attempt_all(tasks)
        if self._scheduler.stop:
            raise Halted

    def _read(self, task: Task) -> TrialFacts:
        facts = TrialFacts(self._run.result(task.trial), task.scenario, ("", ""))
        self._spent += calls_of(facts)
        self._since_a_pass = [] if facts.held else [*self._since_a_pass, facts]
        target = self._targets[task.scenario.id]
        if facts.held:
            target.plain_failures = 0
        elif facts.held is False and not task.wordings:
            target.plain_failures += 1
        return facts

    def _learn(self, trial: Trial, facts: TrialFacts) -> None:
        target = self._targets[trial.scenario_id]
        if trial.wording and facts.held is not None:
            self._risks.learn(target, trial.wording.edits, failed=not facts.held)
        if facts.held is False:
            self._wordings[trial.id], target.is_busy = trial, True

    def _rule(self) -> None:
        suspects = self._suspects
        already = len(suspects.found)
        for suspect in suspects.rule():
            self._targets[self._wordings[suspect.trial].scenario_id].is_busy = False
        for suspect in suspects.found[already:]:
            trial = self._wordings[suspect.trial]
            self._targets[trial.scenario_id].is_busy = True
            if self._model and trial.wording:
                self._model.learn_from(self._targets[trial.scenario_id], trial.wording)
        broken = f"{counted(len(suspects.found), 'scenario')} broken"
        progress = OwnProgress(self._spent, self._hunt.budget, "agent calls", broken)
        self._scheduler.own_progress = progress
