"""Gathers the questions of one trial, and has them answered in as few judge calls as it can."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from anek.engine.grade.scoring import RunMetrics
from anek.errors import Problem, Refused, Unmeasured
from anek.judge.custom import measure
from anek.judge.judge import Judge
from anek.judge.questions import Answers, Question
from anek.records import Scenario, Transcript, Usage
from anek.steps.context import Context, JudgedCheck
from anek.steps.registry import Registry
from anek.steps.remembering import fill
from anek.steps.scored import agrees_with

# Past this, providers refuse the schema as too complex, and answers get careless.
MAX_QUESTIONS_PER_CALL = 50


class TrialQuestions:
    """What the judged steps and the run's metrics ask about one transcript."""

    def __init__(
        self, scenario: Scenario, transcript: Transcript, registry: Registry, metrics: RunMetrics
    ) -> None:
        turns = [turn for turn in transcript.turns if turn.complete]
        self.whole = Context(turns, scenario.script, transcript.remembered)
        self.checks: dict[int, JudgedCheck] = {}
        self.mistakes: dict[int, Problem] = {}
        self.totals = list(metrics.totals)
        self.answers: Answers = {}
        self.faults: dict[Question, Unmeasured] = {}
        self.usages: list[Usage] = []
        # Each question, and how many turns the call that answers it is shown.
        self._shown: dict[Question, int] = {}

        self._golden: dict[int, str] = {}
        judged = [
            (index, registry[step.kind], fill(step.args, self._context(seen).values), seen)
            for index, step in enumerate(scenario.steps[: transcript.fault_step])
            if registry[step.kind].judged and (seen := sum(t.action <= step.action for t in turns))
        ]
        self._golden = {n: args["answer"] for _, d, args, n in judged if d.function is agrees_with}
        # Half a conversation that the voice broke off says nothing about the agent.
        if turns and (not transcript.fault or transcript.fault.source == "agent"):
            self._add(metrics.questions(self.whole, map(self._context, self._golden)))
        for index, definition, args, seen in judged:
            try:
                check = self.checks[index] = registry.ask(definition, self._context(seen), args)
            except Refused as refusal:
                self.mistakes[index] = refusal.problems[0]
                continue
            if not (metrics.skip_judged and check.needs_judge):
                self._add(check.questions, seen)
                self.totals += [check.total] if check.total else []

    @property
    def fullest(self) -> Context:
        """A context with all that the scenario gives a metric to be checked against."""
        return replace(self.whole, golden_answer=next(iter(self._golden.values()), None))

    def calls(self) -> list[tuple[int, list[Question]]]:
        """Each judge call, as how many turns it is shown and what it is asked."""
        by_turns: dict[int, list[Question]] = {}
        for question, shown in self._shown.items():
            if question.needs_judge:
                by_turns.setdefault(shown, []).append(question)
        return [
            (shown, questions[start : start + MAX_QUESTIONS_PER_CALL])
            for shown, questions in by_turns.items()
            for start in range(0, len(questions), MAX_QUESTIONS_PER_CALL)
        ]

    async def answer(self, judge: Judge, scrub: Callable[[Context], Context]) -> None:
        """`scrub` takes the secrets out of what a Python metric is given."""
        groups = self.calls() + [(q.upto, [q]) for q in self._shown if not q.needs_judge]

        async def answer_group(shown: int, questions: list[Question]) -> None:
            context, metric = self._context(shown), questions[0].metric
            try:
                if metric and metric.function:
                    answers, usage = [await measure(metric, scrub(context))], None
                else:
                    given = context.script.knowledge, context.script.history
                    answers, usage = await judge.ask(questions, context.turns, *given)
            except Unmeasured as fault:
                self.faults.update(dict.fromkeys(questions, fault))
            else:
                self.answers.update(zip(questions, answers, strict=True))
                self.usages += [usage] if usage else []

        if groups:
            await asyncio.gather(*(answer_group(*group) for group in groups))
            # In the order asked, whichever call came back first.
            self.answers = {q: self.answers[q] for q in self._shown if q in self.answers}

    def answers_to(self, questions: Sequence[Question]) -> Answers:
        """Raises the fault of the first one that has no answer."""
        if fault := next((self.faults[q] for q in questions if q in self.faults), None):
            raise fault.with_traceback(None)
        return {question: self.answers[question] for question in questions}

    def _context(self, seen: int) -> Context:
        turns = self.whole.turns[:seen]
        return replace(self.whole, turns=turns, golden_answer=self._golden.get(seen))

    def _add(self, questions: Iterable[Question], shown: int | None = None) -> None:
        """A question is answered once, where it is first added. By default, at its own turn."""
        for question in questions:
            self._shown.setdefault(question, shown or question.upto)
