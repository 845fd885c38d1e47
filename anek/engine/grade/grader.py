"""Turns a transcript into verdicts and scores."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic_core import to_json

from anek.config.settings import Settings
from anek.engine.grade.questions import TrialQuestions
from anek.engine.grade.scoring import RunMetrics, failure_labels, trial_scores
from anek.engine.grade.verdicts import StepVerdicts
from anek.errors import Problem, Unmeasured
from anek.inputs.normalising import markdown_parser
from anek.inputs.python_file import describe_crash
from anek.judge.judge import Judge
from anek.judge.requests import MAX_CHARACTERS, write_document
from anek.llm.protocol import Model
from anek.records import Fault, Grading, Scenario, Status, Transcript, Verdict, total_usage
from anek.steps.context import unspoken_turn
from anek.steps.registry import Registry
from anek.steps.words import word_patterns

_OFFLINE_CHOICES = (
    "Run once with a judge (--online), which caches its verdicts.\n"
    "Or pass --skip-judged, to run only the checks that need no judge."
)


class Grader:
    def __init__(self, settings: Settings, registry: Registry, model: Model) -> None:
        # Loaded now, since grading runs while other trials are timed.
        markdown_parser()
        word_patterns()
        self._registry = registry
        self._secrets = settings.secrets
        self._offline = settings.offline
        self._metrics = RunMetrics(settings, registry.catalogue)
        self._foreseen: tuple[Scenario, TrialQuestions] | None = None
        cache_dir = settings.cache_dir if settings.save else None
        self.judge = Judge(model, settings.secrets, cache_dir, offline=settings.offline)
        self.stop: Unmeasured | None = None
        """The first fault that makes every further judge call pointless."""

    def judge_calls(self, scenario: Scenario) -> int:
        """At most this many for one trial, before retries."""
        return 0 if self._offline else len(self._foresee(scenario).calls())

    def problems(self, scenario: Scenario) -> list[Problem]:
        """What is sure to keep this scenario from being graded."""
        asked, problems = self._foresee(scenario), []
        for index, mistake in asked.mistakes.items():
            step = scenario.steps[index]
            source = f"{step.keyword.strip()} {step.text}"
            problems.append(replace(mistake, path=scenario.path, line=step.line, source=source))
        if not asked.calls():
            return problems
        if sum(map(len, scenario.script.knowledge)) > MAX_CHARACTERS:
            message = f"the knowledge is over the judge's limit of {MAX_CHARACTERS:,} characters"
            hint = "Give this scenario only the part that it needs."
            problems.append(Problem(message, hint, scenario.path, scenario.line))
        if self._offline and not self.judge.has_answered(self._subject(scenario)):
            message = f"has no cached verdict from {self.judge.name}, and this run is offline"
            judged = [index for index, check in asked.checks.items() if check.needs_judge]
            first = scenario.steps[judged[0]].line if judged else scenario.line
            what = "this step" if judged else "the scoring of this scenario"
            # Without its text, the rows of an outline make one problem and not thousands.
            problems.append(Problem(f"{what} {message}", _OFFLINE_CHOICES, scenario.path, first))
        return problems

    def run_problems(self, scenarios: Sequence[Scenario]) -> list[Problem]:
        """A metric or threshold that none of these scenarios can score."""
        return self._metrics.unscorable(scenarios, lambda each: self._foresee(each).fullest)

    async def grade(
        self, scenario: Scenario, transcript: Transcript, earlier: Grading | None = None
    ) -> Grading:
        """Never raises.

        `earlier`, a grading of these same steps, stands in for the literal checks that cannot be
        made again on a redacted transcript.
        """
        try:
            grading = await self._grade(scenario, transcript, earlier)
        except Exception as error:
            # One trial's surprise must not cost the others their results.
            fault = Fault(source="anek", message=f"anek broke: {describe_crash(error)}")
            grading = Grading(trial=transcript.trial, status="error", steps=[], fault=fault)
        return self._secrets.scrub(grading)

    def close(self) -> None:
        self.judge.close()

    async def _grade(
        self, scenario: Scenario, transcript: Transcript, earlier: Grading | None
    ) -> Grading:
        asked = TrialQuestions(scenario, transcript, self._registry, self._metrics)
        await asked.answer(self.judge, lambda c: replace(c, turns=self._secrets.scrub(c.turns)))
        self.stop = self.stop or next((f for f in asked.faults.values() if f.stops_run), None)
        if asked.calls() and not asked.faults:
            self.judge.note_answered(self._subject(scenario))

        skip_judged = self._metrics.skip_judged
        steps = StepVerdicts(self._registry, self._secrets, skip_judged, transcript, asked, earlier)
        verdicts = [await steps.verdict(index, step) for index, step in enumerate(scenario.steps)]
        fault, floor = transcript.fault, []
        if fault and fault.source == "agent" and self._metrics.metrics:
            floor = self._metrics.lowest_scores(transcript, self._foresee(scenario).fullest)
        if not fault and (unmeasured := next(iter([*asked.faults.values(), *steps.faults]), None)):
            fault = Fault(source=unmeasured.source, message=str(unmeasured))
        failures, labelled_turns = failure_labels(asked.answers)
        return Grading(
            trial=transcript.trial,
            status=_status(verdicts, fault),
            steps=verdicts,
            # A total over only the calls that were answered would flatter the agent.
            scores=trial_scores(asked.answers, floor, [] if asked.faults else asked.totals),
            failures=failures,
            labelled_turns=labelled_turns,
            fault=fault,
            usage=total_usage(asked.usages) if asked.usages else None,
        )

    def _foresee(self, scenario: Scenario) -> TrialQuestions:
        """The questions on the longest conversation that the scenario allows."""
        if not self._foreseen or self._foreseen[0] is not scenario:
            turns = [
                unspoken_turn(index)
                for index, action in enumerate(scenario.script.actions)
                for _ in range(action.turns)
            ]
            longest = Transcript(trial="", turns=turns)
            asked = TrialQuestions(scenario, longest, self._registry, self._metrics)
            self._foreseen = scenario, asked
        return self._foreseen[1]

    def _subject(self, scenario: Scenario) -> str:
        """What the judge is asked about this scenario, whatever the agent replies."""
        asked = [(n, write_document(qs, (), ())) for n, qs in self._foresee(scenario).calls()]
        script = to_json(scenario.script, include={"actions", "knowledge"}).decode()
        return self._secrets.scrub(f"{script}{asked}")


def _status(verdicts: Sequence[Verdict], fault: Fault | None) -> Status:
    statuses = {verdict.status for verdict in verdicts}
    if "failed" in statuses or (fault and fault.source == "agent"):
        return "failed"
    if fault or statuses & {"error", "not_run"}:
        return "error"
    return "skipped" if "skipped" in statuses else "passed"
