"""Gives each step of one trial its verdict."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from anek.engine.grade.literal import check_privately, check_redacted
from anek.engine.grade.questions import TrialQuestions
from anek.errors import Unmeasured
from anek.records import Grading, Step, Transcript, Verdict
from anek.secrets import Secrets
from anek.steps.context import Outcome
from anek.steps.reading import require_whole
from anek.steps.registry import EVERY_TURN, Registry
from anek.steps.variables import variable_values


@dataclass
class StepVerdicts:
    registry: Registry
    secrets: Secrets
    skip_judged: bool
    transcript: Transcript
    asked: TrialQuestions
    """The judge has answered these already."""
    earlier: Grading | None
    faults: list[Unmeasured] = field(default_factory=list)

    async def verdict(self, index: int, step: Step) -> Verdict:
        definition, check = self.registry[step.kind], self.asked.checks.get(index)
        fault, fault_step = self.transcript.fault, self.transcript.fault_step
        verdict = Verdict(
            keyword=step.keyword,
            text=step.text,
            line=step.line,
            phase=step.phase,
            kind=step.kind,
            status="passed",
            attachment=step.attachment if step.phase == "then" else None,
            turns_seen=sum(turn.action <= step.action for turn in self.transcript.turns),
            timing=definition.timing,
            negative=definition.is_negative(step.args),
            judged=check.needs_judge if check else definition.judged,
        )
        if fault and index == fault_step:
            verdict.status, verdict.message = fault.status, fault.message
        elif fault_step is not None and index > fault_step:
            verdict.status = "not_run"
            if verdict.negative and self._is_open_to_failure(step):
                with suppress(Unmeasured):
                    if not (outcome := await self._outcome(index, step)).passed:
                        _write(outcome, verdict)
        elif mistake := self.asked.mistakes.get(index):
            verdict.status, verdict.message, verdict.hint = "error", mistake.message, mistake.hint
            self.faults.append(Unmeasured("setup", mistake.message))
        elif check and check.needs_judge and self.skip_judged:
            verdict.status, verdict.message = "skipped", "skipped by --skip-judged"
        elif definition.on_backend(step.args) and not self.transcript.backend:
            verdict.status, verdict.message = "skipped", "nothing was sent to the backend"
        elif step.phase == "when":
            answers = (each for each in self.transcript.backend if each.action == step.action)
            verdict.message = "".join(f"{each.request} answered {each.status}" for each in answers)
        elif step.phase == "then":
            try:
                _write(await self._outcome(index, step), verdict)
            except Unmeasured as unmeasured:
                verdict.status, verdict.message = "error", str(unmeasured)
                self.faults.append(unmeasured)
        return verdict

    def _is_open_to_failure(self, step: Step) -> bool:
        """Whether a `never` after the break can fail on the turns before it, whatever came next."""
        fault, turns = self.transcript.fault, self.transcript.turns
        # A set-up that was found broken after whole replies makes them no evidence.
        if not fault or not turns or (fault.source == "setup" and turns[-1].complete):
            return False
        never_calls = step.kind == "avoids_tool" and step.args["negation"] == "never"
        return EVERY_TURN in step.args or (never_calls and not step.args.get("scope"))

    async def _outcome(self, index: int, step: Step) -> Outcome:
        turns = [turn for turn in self.asked.whole.turns if turn.action <= step.action]
        definition = self.registry[step.kind]
        if not turns and not definition.on_backend(step.args):
            raise Unmeasured("anek", "the conversation has no reply to check at this step")
        if check := self.asked.checks.get(index):
            outcome = check.decide(self.asked.answers_to(check.questions))
            require_whole(turns[min(q.turn or 1 for q in check.questions) - 1 :])
            return outcome
        context = replace(
            self.asked.whole,
            turns=turns,
            remembered=self.transcript.remembered | variable_values(step, self.secrets),
            backend=[each for each in self.transcript.backend if each.action <= step.action],
        )
        if not self.transcript.redacted:
            return await check_privately(definition, step, context, self.secrets)
        # An earlier verdict was reached while no secret had been taken out.
        earlier = self.earlier.steps[index] if self.earlier and self.earlier.steps else None
        if earlier and earlier.status in ("passed", "failed"):
            return Outcome(earlier.status == "passed", earlier.message, earlier.hint)
        return await check_redacted(definition, step, context)


def _write(outcome: Outcome, verdict: Verdict) -> None:
    verdict.status = "passed" if outcome.passed else "failed"
    verdict.message, verdict.hint = outcome.message, outcome.hint
    if answer := outcome.answer:
        verdict.confidence, verdict.quote = answer.confidence, answer.quote
        verdict.quote_turn, verdict.quote_found = answer.quote_turn, answer.quote_found
