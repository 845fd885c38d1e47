"""A whole run: its plan, and whatever has finished."""

from collections import UserDict
from typing import Any, Literal, Protocol, TypeVar, cast

from pydantic import Field

from anek.records.base import Fault, Record, Status, Usage, total_usage
from anek.records.finding import Finding
from anek.records.grading import FailureLabel, Grading, Score, Verdict
from anek.records.hunt import Hunt
from anek.records.plan import Plan, Purpose, Scenario, Trial
from anek.records.reference import Reference
from anek.records.transcript import BackendAnswer, Transcript, Turn

FORMAT = 2


class Gates(Record):
    """What a run must reach. Rates and gaps are shares of 1."""

    min_pass_rate: float | None = None
    min_overall_rate: float | None = None
    max_persona_gap: float | None = None
    min_win_rate: float | None = None
    fail_on_regression: bool = False
    reference: str | None = None
    """The file's path."""
    update_reference: bool = False
    thresholds: dict[str, float] = Field(default_factory=dict)
    fail_on: list[str] = Field(default_factory=list)


class Shard(Record):
    index: int
    count: int
    plan_digest: str
    """Of the whole plan before it was split. Shards of one run agree on it."""
    total_trials: int


class Header(Record):
    """The content of run.json."""

    format: int = FORMAT
    anek_version: str
    id: str
    started_at: str
    flags: dict[str, Any] = Field(default_factory=dict)
    """The settings given on the command line or to `anek.run`, without secrets."""
    rerun_flags: list[str] = Field(default_factory=list)
    """Command-line words that repeat this run's set-up, less its agents and selection."""
    models: dict[str, str] = Field(default_factory=dict)
    """Role (voice, judge) to provider/model, for the roles in use."""
    metrics: list[str] | None = None
    """Those scored on every trial. None in a run of format 1."""
    gates: Gates = Field(default_factory=Gates)
    reference: Reference | None = None
    confirmed: bool = False
    """--confirm: failures were followed up."""
    hunt: Hunt | None = None
    merged: bool = False
    """It was made of shards."""
    regraded: bool = False
    """`anek judge` made it, from another run's conversations."""
    narrowed: bool = False
    """The plan holds only some of the trials that its flags select."""
    shard: Shard | None = None
    derived_from: list[str] = Field(default_factory=list)
    """The runs that this one judged again, reran or merged."""
    plan: Plan

    @property
    def locator(self) -> list[str]:
        """The command-line words with which another command finds this run."""
        given = (name for name in ("config", "results_dir") if self.flags.get(name))
        flags = ((f"--{name.replace('_', '-')}", str(self.flags[name])) for name in given)
        return [self.id, *(word for flag in flags for word in flag)]


class Spend(Usage):
    role: str
    model: str
    calls: int = 0
    uncounted_usd: float = 0
    """The most that calls with no token counts may have cost. Only --max-cost counts it."""


class Charge(Record):
    """One model call, saved as it is paid for, so that a kill loses no spend."""

    record: Literal["charge"] = "charge"
    spend: Spend


class Begun(Record):
    """A trial of a @once scenario is about to reach the agent, and so is never sent again."""

    record: Literal["begun"] = "begun"
    trial: str


class CostLimit(Record):
    """A --max-cost that was given to --resume. It replaces the run's own."""

    record: Literal["cost_limit"] = "cost_limit"
    usd: float


class Addition(Record):
    """A trial that a source added while the run went. Its scenario, if that is new too."""

    record: Literal["addition"] = "addition"
    added: Trial
    scenario: Scenario | None = None


EndingReason = Literal["finished", "interrupted", "fail_fast", "stopped"]


class Ending(Record):
    """Closes one sitting of a run. A resumed run has several, and a killed one may have none."""

    record: Literal["ending"] = "ending"
    seconds: float
    reason: EndingReason = "finished"
    fault: Fault | None = None
    """What stopped the run."""
    spend: list[Spend] = Field(default_factory=list)
    """What no charge holds: the spend of merged shards, or of a sitting in format 1."""
    loop_lag_ms: float | None = None
    """The 95th percentile of anek's own delay, which latencies include."""


class TrialResult(Record):
    """One planned trial joined with all that is known of it: an entry of results.json."""

    id: str
    feature: str
    scenario: str
    scenario_id: str
    path: str
    line: int
    row: int | None
    tags: list[str]
    persona: str
    agent: str
    repetition: int
    purpose: Purpose = "plan"
    of: str | None = None
    """For a follow-up try, the planned trial that it repeats."""
    status: Status
    finished: bool
    """False when the run ended before this trial was graded."""
    fault: Fault | None
    steps: list[Verdict]
    history: tuple[tuple[Literal["user", "assistant"], str], ...] = ()
    """Messages that the agent was to take as said already."""
    turns: list[Turn]
    backend: dict[int, BackendAnswer] = Field(default_factory=dict)
    """What the backend answered, by the index of the step that asked."""
    under_load: list[Turn] | None
    goal_endings: dict[int, str]
    scores: list[Score]
    failures: list[FailureLabel]
    labelled_turns: int
    judge_usage: Usage | None


def is_partly_graded(trial: Grading | TrialResult) -> bool:
    """Some of it was not measured. A failed trial can have lost its judge as well."""
    if trial.status != "failed":
        return trial.status == "error"
    if trial.fault and trial.fault.source != "agent":
        return True
    return any(step.status == "error" for step in trial.steps)


Entry = Transcript | Grading | Charge | CostLimit | Begun | Addition | Hunt | Finding | Ending
"""A line of records.jsonl."""
Saved = TypeVar("Saved", Transcript, Grading)


class Stored(Protocol):
    def read(self) -> Entry: ...


class Latest(UserDict[str, Saved]):
    """The latest record of each trial. A stored one is read anew each time it is asked for."""

    data: dict[str, Any]

    def __getitem__(self, trial: str) -> Saved:
        held = self.data[trial]
        return cast(Saved, held if isinstance(held, Record) else held.read())


class Run:
    def __init__(self, header: Header) -> None:
        self.header = header
        self.scenarios: dict[str, Scenario] = {s.id: s for s in header.plan.scenarios}
        self.transcripts: Latest[Transcript] = Latest()
        self.gradings: Latest[Grading] = Latest()
        self.statuses: dict[str, Status] = {}
        """Of the graded trials, known without reading a record."""
        self.begun: set[str] = set()
        self.findings: dict[str, Finding] = {}
        """By failed trial, once `anek explain` has looked at it."""
        self.endings: list[Ending] = []
        self._added = {trial.id for trial in header.plan.trials if trial.purpose != "plan"}
        self._partly_graded: set[str] = set()
        self._spend: dict[tuple[str, str], Spend] = {}

    @property
    def spend(self) -> list[Spend]:
        """By role and model, over all sittings."""
        return list(self._spend.values())

    def status(self, trial: str) -> Status:
        """That of the trial's result, known without reading a record."""
        return self.statuses.get(trial) or self._unfinished(trial).status

    def is_settled(self, trial: str) -> bool:
        """Whether a resumed run leaves the trial alone."""
        return trial in self.statuses and trial not in self._partly_graded

    @property
    def is_complete(self) -> bool:
        has_ended = bool(self.endings) and self.endings[-1].reason == "finished"
        return has_ended and all(self.is_settled(trial.id) for trial in self.header.plan.trials)

    def was_sent(self, trial: str) -> bool:
        """Whether the trial may have reached the agent."""
        transcript = self.transcripts.get(trial)
        return trial in self.begun or bool(transcript and transcript.turns)

    def addition(self, trial: Trial, scenario: Scenario) -> Addition | None:
        """What adds the trial to this run. None if it is there already."""
        if trial.purpose == "plan" or trial.id in self._added:
            return None
        return Addition(added=trial, scenario=None if scenario.id in self.scenarios else scenario)

    def add(self, record: Entry, stored: Stored | None = None) -> None:
        """A trial's later record replaces its earlier one. With `stored`, only that is held."""
        if isinstance(record, Transcript):
            self.transcripts.data[record.trial] = stored or record
            self.gradings.data.pop(record.trial, None)
            self.statuses.pop(record.trial, None)
        elif isinstance(record, Grading):
            self.gradings.data[record.trial] = stored or record
            self.statuses[record.trial] = record.status
            self._partly_graded.discard(record.trial)
            if is_partly_graded(record):
                self._partly_graded.add(record.trial)
        elif isinstance(record, Addition):
            self._added.add(record.added.id)
            self.header.plan.trials.append(record.added)
            if record.scenario:
                self.header.plan.scenarios.append(record.scenario)
                self.scenarios[record.scenario.id] = record.scenario
        elif isinstance(record, Hunt):
            self.header.hunt = record
        elif isinstance(record, CostLimit):
            self.header.flags["max_cost"] = record.usd
        elif isinstance(record, Begun):
            self.begun.add(record.trial)
        elif isinstance(record, Finding):
            if record.replaces(self.findings.get(record.trial)):
                self.findings[record.trial] = record
        elif isinstance(record, Charge):
            self._count(record.spend)
        else:
            self.endings.append(record)
            for spend in record.spend:
                self._count(spend)

    def _count(self, spend: Spend) -> None:
        if before := self._spend.get((spend.role, spend.model)):
            uncounted = before.uncounted_usd + spend.uncounted_usd
            sums = {"calls": before.calls + spend.calls, "uncounted_usd": uncounted}
            spend = spend.model_copy(update=dict(total_usage([before, spend])) | sums)
        if spend.calls:
            self._spend[spend.role, spend.model] = spend

    def adopt(self, other: "Run") -> None:
        """Takes over the trials' records of a shard, without reading them."""
        self.transcripts.data |= other.transcripts.data
        self.gradings.data |= other.gradings.data
        self.statuses |= other.statuses
        self._partly_graded |= other._partly_graded
        self.begun |= other.begun
        self.findings |= other.findings

    def result(self, trial: Trial) -> TrialResult:
        scenario = self.scenarios[trial.scenario_id]
        transcript = self.transcripts.get(trial.id) or Transcript(trial=trial.id)
        grading = self.gradings.get(trial.id) or self._unfinished(trial.id)
        return TrialResult(
            id=trial.id,
            feature=scenario.feature,
            scenario=scenario.name,
            scenario_id=scenario.id,
            path=scenario.path,
            line=scenario.row_line or scenario.line,
            row=scenario.row,
            tags=scenario.tags,
            persona=trial.persona,
            agent=trial.agent,
            repetition=trial.repetition,
            purpose=trial.purpose,
            of=trial.of,
            status=grading.status,
            finished=trial.id in self.gradings,
            fault=grading.fault,
            steps=grading.steps,
            history=scenario.script.history,
            turns=transcript.turns,
            backend={
                index: answer
                for answer in transcript.backend
                for index, step in enumerate(scenario.steps)
                if step.phase == "when" and step.action == answer.action
            },
            under_load=transcript.under_load,
            goal_endings=dict(transcript.goal_endings),
            scores=grading.scores,
            failures=grading.failures,
            labelled_turns=grading.labelled_turns,
            judge_usage=grading.usage,
        )

    def _unfinished(self, trial: str) -> Grading:
        ending = self.endings[-1] if self.endings else None
        if ending and ending.reason == "fail_fast":
            return Grading(trial=trial, status="skipped", steps=[])
        fault = (ending and ending.fault) or Fault(
            source="anek", message="the run ended before this trial finished"
        )
        return Grading(trial=trial, status="error", steps=[], fault=fault)
