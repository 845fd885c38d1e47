"""Gives each step of one trial its verdict."""

from dataclasses import dataclass, field

from anek.config.settings import Settings
from anek.engine.grade.literal import check_privately, check_redacted
from anek.engine.grade.survey import JudgedStep, Survey
from anek.errors import Unmeasured
from anek.records import Grading, Scenario, Step, Transcript, Verdict
from anek.steps.context import Context, Outcome
from anek.steps.registry import Registry


@dataclass
class StepGrader:
    settings: Settings
    registry: Registry
    scenario: Scenario
    transcript: Transcript
    survey: Survey
    """Its sheet is filled in."""
    earlier: Grading | None
    faults: list[Unmeasured] = field(default_factory=list)

    async def verdicts(self) -> list[Verdict]:
        fault, fault_step = self.transcript.fault, self.transcript.fault_step
        verdicts = []
        for index, step in enumerate(self.scenario.steps):
            verdict = self._not_run(step)
            verdicts.append(verdict)
            if fault and index == fault_step:
                verdict.status, verdict.message = fault.status, fault.message
            elif fault_step is not None and index > fault_step:
                continue
            elif step.phase != "then":
                verdict.status = "passed"
            else:
                try:
                    await self._check(index, step, verdict)
                except Unmeasured as unmeasured:
                    verdict.status, verdict.message = "error", str(unmeasured)
                    self.faults.append(unmeasured)
        return verdicts

    def _not_run(self, step: Step) -> Verdict:
        definition = self.registry[step.kind]
        return Verdict(
            keyword=step.keyword,
            text=step.text,
            line=step.line,
            phase=step.phase,
            kind=step.kind,
            status="not_run",
            attachment=step.attachment if step.phase == "then" else None,
            turns_seen=sum(turn.action <= step.action for turn in self.transcript.turns),
            timing=definition.timing,
            judged=definition.judged,
        )

    async def _check(self, index: int, step: Step, verdict: Verdict) -> None:
        turns = [t for t in self.transcript.turns if t.complete and t.action <= step.action]
        if not turns:
            raise Unmeasured("anek", "the conversation has no reply to check at this step")
        if mistake := self.survey.mistakes.get(index):
            verdict.hint = mistake.hint
            raise Unmeasured("setup", mistake.message)
        if judged := self.survey.steps.get(index):
            self._conclude(judged, verdict)
            return
        context, remembered = Context(turns, self.scenario.script), self.transcript.remembered
        definition = self.registry[step.kind]
        if not self.transcript.redacted:
            secrets = self.settings.secrets
            outcome = await check_privately(definition, step, context, remembered, secrets)
        elif earlier := self._earlier_verdict(index):
            outcome = Outcome(earlier.status == "passed", earlier.message, earlier.hint)
        else:
            outcome = await check_redacted(definition, step, context, remembered)
        verdict.status = "passed" if outcome.passed else "failed"
        verdict.message, verdict.hint = outcome.message, outcome.hint

    def _conclude(self, judged: JudgedStep, verdict: Verdict) -> None:
        verdict.judged = judged.needs_judge
        if verdict.judged and self.settings.skip_judged:
            verdict.status, verdict.message = "skipped", "skipped by --skip-judged"
            return
        readings = self.survey.sheet.read(judged.probes)
        passed, verdict.message, answer = judged.check.conclude(judged.at, readings)
        verdict.status = "passed" if passed else "failed"
        verdict.confidence, verdict.quote = answer.confidence, answer.quote
        verdict.quote_turn, verdict.quote_found = answer.quote_turn, answer.quote_found

    def _earlier_verdict(self, index: int) -> Verdict | None:
        """What this step made of the conversation while no secret had been taken out."""
        verdict = self.earlier.steps[index] if self.earlier and self.earlier.steps else None
        return verdict if verdict and verdict.status in ("passed", "failed") else None
