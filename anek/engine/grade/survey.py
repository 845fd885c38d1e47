"""Works out what the judge must be asked about a conversation, before it is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from anek.errors import Problem, Refused
from anek.judge.catalogue import GOLDEN_RUBRIC, Catalogue
from anek.judge.checks import Agreement, Check, Point, Probe, RubricCheck, ScoreCheck
from anek.judge.metrics import Total
from anek.judge.scoring import Wanted
from anek.judge.sheet import Sheet
from anek.records import Scenario, Script, Transcript
from anek.steps.registry import Registry
from anek.steps.remembering import fill


class Shape(NamedTuple):
    """All that the questions depend on. A plan knows it at its longest, a transcript exactly."""

    actions: Sequence[int]
    """The action that made each complete turn."""
    steps_run: int
    first_retrieval: int | None = 1
    """The first turn that shows retrieved context or a tool result."""
    remembered: Mapping[str, str] = {}
    scorable: bool = True

    @classmethod
    def longest(cls, scenario: Scenario) -> "Shape":
        talking = [(i, a) for i, a in enumerate(scenario.script.actions) if a.kind != "remember"]
        actions = [index for index, action in talking for _ in range(action.max_turns)]
        return cls(actions, len(scenario.steps))

    @classmethod
    def of(cls, scenario: Scenario, transcript: Transcript) -> "Shape":
        turns = [turn for turn in transcript.turns if turn.complete]
        retrieving = (
            number
            for number, turn in enumerate(turns, 1)
            if any(turn.context or ()) or any(call.result for call in turn.tool_calls or ())
        )
        return cls(
            [turn.action for turn in turns],
            len(scenario.steps) if transcript.fault_step is None else transcript.fault_step,
            next(retrieving, None),
            transcript.remembered,
            # Half a conversation that the voice broke off says nothing about the agent.
            scorable=not transcript.fault or transcript.fault.source == "agent",
        )


class JudgedStep(NamedTuple):
    check: Check
    at: Point
    probes: list[Probe]

    @property
    def needs_judge(self) -> bool:
        return any(probe.question for probe in self.probes)


@dataclass
class Survey:
    """A scenario's judged steps by position, and the sheet that will answer them."""

    sheet: Sheet = field(default_factory=Sheet)
    steps: dict[int, JudgedStep] = field(default_factory=dict)
    mistakes: dict[int, Problem] = field(default_factory=dict)
    golden_points: list[Point] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)


@dataclass
class Surveyor:
    registry: Registry
    catalogue: Catalogue
    wanted: Wanted
    skip_judged: bool

    def survey(self, scenario: Scenario, shape: Shape) -> Survey:
        checks: dict[int, tuple[Check, int]] = {}
        for index, step in enumerate(scenario.steps[: shape.steps_run]):
            definition = self.registry[step.kind]
            if definition.judged and (seen := sum(a <= step.action for a in shape.actions)):
                checks[index] = definition.function(**fill(step.args, shape.remembered)), seen
        goldens = {
            n: check.golden_answer for check, n in checks.values() if isinstance(check, Agreement)
        }
        points = {
            seen: self._point(scenario.script, shape, seen, goldens.get(seen))
            for seen in {seen for _, seen in checks.values()}
        }
        survey = Survey(golden_points=[points[seen] for seen in goldens])
        survey.totals += self.wanted.totals
        if self.wanted.metrics and shape.actions and shape.scorable:
            end = self._point(scenario.script, shape, len(shape.actions), None)
            survey.sheet.add(self.wanted.probes(end, survey.golden_points))
        for index, (check, seen) in checks.items():
            try:
                survey.steps[index] = JudgedStep(check, points[seen], check.probes(points[seen]))
            except Refused as refusal:
                survey.mistakes[index] = refusal.problems[0]
                continue
            if not (self.skip_judged and survey.steps[index].needs_judge):
                survey.sheet.add(survey.steps[index].probes, seen)
                survey.totals += self._totals_of(check)
        return survey

    def _point(self, script: Script, shape: Shape, seen: int, golden_answer: str | None) -> Point:
        latest = shape.actions[seen - 1]
        goals = [action.text for action in script.actions[: latest + 1] if action.kind == "pursue"]
        return Point(
            self.catalogue,
            has_knowledge=bool(script.knowledge),
            goals=fill(goals, shape.remembered),
            golden_answer=golden_answer,
            retrieved=shape.first_retrieval is not None and shape.first_retrieval <= seen,
            first=shape.actions.index(latest) + 1,
            last=seen,
        )

    def _totals_of(self, check: Check) -> list[Total]:
        if isinstance(check, Agreement):
            return [self.catalogue.rubric(GOLDEN_RUBRIC)]
        if isinstance(check, RubricCheck):
            return [self.catalogue.rubric(check.name)]
        found = self.catalogue.find(check.name) if isinstance(check, ScoreCheck) else None
        return [found] if isinstance(found, Total) else []
