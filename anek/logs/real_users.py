"""Gives a persona with a pool its opening lines, and takes out the trials that have none."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from anek.engine.converse import spoken_lines
from anek.engine.plan import narrow
from anek.engine.project import Project
from anek.errors import Problem, Refused, shorten
from anek.llm.models import Models
from anek.logs.extra import needs_extra
from anek.personas import Persona
from anek.records import Plan, Scenario, Spend
from anek.voice.meaning import MeaningCheck, checking_model

_NO_MATCH = "no real message matches"
_TOPIC = re.compile(r"(\d{1,3}(?:\.\d+)?)% (.+)", re.DOTALL)


class RealUsers:
    def __init__(self, project: Project, *, may_ask: bool) -> None:
        """`may_ask` is false for `anek check`, which calls no model and writes no lock."""
        self.project, self.may_ask = project, may_ask
        self.spend: list[Spend] = []
        # Apart from the run's models, since the run counts this spend again as it starts.
        self._models = Models(project.settings)
        self._models.track_spend([], self.spend.append)

    def fit(self, plan: Plan) -> Plan:
        """The plan less the unmatched trials. Each matched scenario learns its topic's share."""
        if not (pooled := [name for name in plan.personas if self.project.personas[name].pool]):
            return plan
        scenarios = {scenario.id: scenario for scenario in plan.scenarios}
        unmatched: set[tuple[str, str]] = set()
        for persona in map(self.project.personas.__getitem__, pooled):
            ids = dict.fromkeys(t.scenario_id for t in plan.trials if t.persona == persona.name)
            openings = defaultdict(list)
            for scenario in map(scenarios.__getitem__, ids):
                if lines := spoken_lines(scenario):
                    openings[lines[0]].append(scenario)
                elif all(action.kind != "pursue" for action in scenario.script.actions):
                    unmatched.add((scenario.id, persona.name))
            self._match(persona, openings)
            for line, own in openings.items():
                note = self.project.voice.topic_note(persona, line)
                if note == _NO_MATCH:
                    unmatched |= {(scenario.id, persona.name) for scenario in own}
                elif topic := _TOPIC.fullmatch(note or ""):
                    for scenario in (each for each in own if each.traffic is None):
                        scenario.traffic, scenario.topic = float(topic[1]) / 100, topic[2]
        fitted = narrow(plan, lambda trial: (trial.scenario_id, trial.persona) not in unmatched)
        if not fitted.trials:
            hint = "No match is made up. `anek coverage` shows what real users do ask."
            raise Refused(Problem("no real message matches any of these scenarios", hint))
        fitted.pooled = pooled
        left_out = {scenario_id for scenario_id, _ in unmatched}
        fitted.unmatched = [
            f"{each.path}:{each.row_line or each.line} {each.title}"
            for each in plan.scenarios
            if each.id in left_out
        ]
        return fitted

    def _match(self, persona: Persona, openings: Mapping[str, Sequence[Scenario]]) -> None:
        settings, voice = self.project.settings, self.project.voice
        repetitions = range(1, settings.repeat + 1)
        missing = [
            line
            for line in openings
            if (note := voice.topic_note(persona, line)) != _NO_MATCH
            and not (note and all(voice.knows(persona, line, each) for each in repetitions))
        ]
        if not missing:
            return
        if settings.frozen:
            message = f'anek.lock has no match of "{shorten(missing[0], 60)}" for {persona.name}'
            hint = "--frozen adds none. Run once without it, then commit the file."
            raise Refused(Problem(message, hint))
        check = self._meaning_check(persona)
        if self.may_ask:
            voice.check_writable()
        elif check:
            return
        # On a thread, since this one may have a loop running.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, self._word(persona, openings, missing, check)).result()

    async def _word(
        self,
        persona: Persona,
        openings: Mapping[str, Sequence[Scenario]],
        missing: Sequence[str],
        check: MeaningCheck | None,
    ) -> None:
        with needs_extra():
            from anek.logs.embeddings import Embedder
            from anek.logs.matching import PoolMatcher, confirm_by_model, deal

        settings, voice = self.project.settings, self.project.voice
        embedder = Embedder(settings.embedding_model, settings.base)
        matcher = PoolMatcher(persona.pool, openings, embedder, trust_labels=persona.trust_labels)
        found = {line: matcher.candidates(line) for line in missing}
        try:
            found = await confirm_by_model(check, found, settings.repeat) if check else found
        finally:
            await self._models.aclose()
        total = sum(map(len, persona.pool.values()))
        notes = dict.fromkeys(missing, _NO_MATCH)
        for line, candidates in found.items():
            for topic, _ in Counter(each.topic for each in candidates).most_common(1):
                notes[line] = f"{100 * len(persona.pool[topic]) / total:.2f}% {topic}"
        wordings = {
            (line, repetition): candidate.wording
            for line, dealt in deal(found, settings.repeat).items()
            for repetition, candidate in enumerate(dealt, 1)
            if not voice.knows(persona, line, repetition)
        }
        await voice.adopt(persona, wordings, notes, saving=self.may_ask)

    def _meaning_check(self, persona: Persona) -> MeaningCheck | None:
        model = None if self.project.settings.offline else checking_model(self._models)
        if model and not self._models.unavailable(model):
            return MeaningCheck(model)
        if persona.trust_labels:
            return None
        message = f"{persona.name} needs a model to confirm that a real message matches a line"
        hint = 'Run with one. Or, if the names under "pool" are right, set trust_labels: true.'
        raise Refused(persona.problem(("trust_labels",), message, hint))
