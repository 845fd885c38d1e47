"""Turns a transcript into verdicts and scores."""

from collections.abc import Sequence

from pydantic_core import to_json

from anek.config.settings import Settings
from anek.engine.grade.steps import StepGrader
from anek.engine.grade.survey import Shape, Survey, Surveyor
from anek.errors import Problem, Unmeasured
from anek.inputs.python_file import describe_crash
from anek.judge.catalogue import load_catalogue
from anek.judge.checks import Point
from anek.judge.judge import Judge
from anek.judge.requests import MAX_CHARACTERS
from anek.judge.scoring import Scores, choose_metrics, unscorable
from anek.llm.protocol import Model
from anek.records import Fault, Grading, Scenario, Status, Transcript, Turn, Verdict
from anek.steps.context import Context
from anek.steps.registry import Registry

_OFFLINE_CHOICES = (
    "Run once with a judge (--online), which caches its verdicts.\n"
    "Or pass --skip-judged, to run only the checks that need no judge."
)


class Grader:
    def __init__(self, settings: Settings, registry: Registry, model: Model) -> None:
        self._settings = settings
        self._registry = registry
        self._catalogue = load_catalogue(settings)
        self._wanted = choose_metrics(settings, self._catalogue)
        self._surveyor = Surveyor(registry, self._catalogue, self._wanted, settings.skip_judged)
        self._noted: set[str] = set()
        self._latest: tuple[Scenario, Survey] | None = None
        self.judge = Judge(settings, model)
        self.stop: Unmeasured | None = None
        """The first fault that makes every further judge call pointless."""

    def judge_calls(self, scenario: Scenario) -> int:
        """At most this many for one trial, before retries."""
        return 0 if self._settings.offline else len(self._foresee(scenario).sheet.calls())

    def problems(self, scenario: Scenario) -> list[Problem]:
        """What is sure to keep this scenario from being graded."""
        survey = self._foresee(scenario)

        def at_step(index: int, message: str, hint: str | None) -> Problem:
            step = scenario.steps[index]
            source = f"{step.keyword.strip()} {step.text}"
            return Problem(message, hint, scenario.path, step.line, source)

        problems = [at_step(i, p.message, p.hint) for i, p in survey.mistakes.items()]
        if not survey.sheet.calls():
            return problems
        if sum(map(len, scenario.script.knowledge)) > MAX_CHARACTERS:
            message = f"the knowledge is over the judge's limit of {MAX_CHARACTERS:,} characters"
            hint = "Give this scenario only the part that it needs."
            problems.append(Problem(message, hint, scenario.path, scenario.line))
        if self._settings.offline and not self.judge.has_answered(self._subject(scenario)):
            message = f"has no cached verdict from {self.judge.name}, and this run is offline"
            judged = [index for index, step in survey.steps.items() if step.needs_judge]
            first = scenario.steps[judged[0]].line if judged else scenario.line
            what = "this step" if judged else "the scoring of this scenario"
            # Without its text, the rows of an outline make one problem and not thousands.
            problems.append(Problem(f"{what} {message}", _OFFLINE_CHOICES, scenario.path, first))
        return problems

    def run_problems(self, scenarios: Sequence[Scenario]) -> list[Problem]:
        """A metric or threshold that none of these scenarios can score."""
        if not any(metric.needs for metric in self._wanted.named):
            return []
        return unscorable(self._settings, self._wanted, list(map(self._at_best, scenarios)))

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
        return self._settings.secrets.scrub(grading)

    def close(self) -> None:
        self.judge.close()

    async def _grade(
        self, scenario: Scenario, transcript: Transcript, earlier: Grading | None
    ) -> Grading:
        turns = [turn for turn in transcript.turns if turn.complete]
        fault = transcript.fault
        survey = self._surveyor.survey(scenario, Shape.of(scenario, transcript))
        await self._fill_in(survey, scenario, turns)

        steps = StepGrader(self._settings, self._registry, scenario, transcript, survey, earlier)
        verdicts = await steps.verdicts()
        scores = Scores(survey.sheet.answered())
        if fault and fault.source == "agent" and self._wanted.metrics:
            at = self._at_best(scenario)
            unanswered = len(turns) + 1 if len(turns) < max(1, len(transcript.turns)) else None
            scores.mark_broken_off([m for m in self._wanted.metrics if not at.lacks(m)], unanswered)
        unmeasured = next(iter(survey.sheet.faults or steps.faults), None)
        if unmeasured and not fault:
            fault = Fault(source=unmeasured.source, message=str(unmeasured))
        return Grading(
            trial=transcript.trial,
            status=_status(verdicts, fault),
            steps=verdicts,
            # A total over only the calls that were answered would flatter the agent.
            scores=scores.with_totals(() if survey.sheet.faults else survey.totals),
            failures=scores.failures,
            labelled_turns=len(scores.labelled_turns),
            fault=fault,
            usage=survey.sheet.usage,
        )

    async def _fill_in(self, survey: Survey, scenario: Scenario, turns: list[Turn]) -> None:
        sheet, script = survey.sheet, scenario.script
        if not sheet.probes:
            return

        def context_at(seen: int) -> Context:
            return Context(self._settings.secrets.scrub(turns[:seen]), script)

        await sheet.fill_in(self.judge, turns, script.knowledge, context_at)
        self.stop = self.stop or next((fault for fault in sheet.faults if fault.stops_run), None)
        if not sheet.faults and scenario.id not in self._noted and sheet.calls():
            self._noted.add(scenario.id)
            self.judge.note_answered(self._subject(scenario))

    def _foresee(self, scenario: Scenario) -> Survey:
        """The survey of the longest conversation that the scenario allows."""
        if not self._latest or self._latest[0] is not scenario:
            self._latest = scenario, self._surveyor.survey(scenario, Shape.longest(scenario))
        return self._latest[1]

    def _at_best(self, scenario: Scenario) -> Point:
        """A point that has all that the scenario gives to check against."""
        goldens = self._foresee(scenario).golden_points
        return goldens[0] if goldens else Point(self._catalogue, bool(scenario.script.knowledge))

    def _subject(self, scenario: Scenario) -> str:
        calls = self._foresee(scenario).sheet.calls()
        asked = [(seen, [probe.question for probe in probes]) for seen, probes in calls]
        script = to_json(scenario.script, include={"actions", "knowledge"}).decode()
        return self._settings.secrets.scrub(f"{script}{asked}")


def _status(verdicts: Sequence[Verdict], fault: Fault | None) -> Status:
    statuses = {verdict.status for verdict in verdicts}
    if "failed" in statuses or (fault and fault.source == "agent"):
        return "failed"
    if fault or statuses & {"error", "not_run"}:
        return "error"
    return "skipped" if "skipped" in statuses else "passed"
