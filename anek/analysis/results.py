"""results.json: the one model that every report reads. Rates are shares of 1.

A sentence that several reports show is worded here, once. It may hold text from users and agents,
so a report escapes it like any other text. Rows that a run has thousands of are slotted
dataclasses, a fifth of a model's size.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, cast

from pydantic import Field, SerializerFunctionWrapHandler, field_serializer, model_validator

from anek.analysis.comparing.comparison import Comparison
from anek.analysis.explanation import ProvenCauses
from anek.analysis.figures import (
    AgentRow,
    Gate,
    PairedDifference,
    Rate,
    ScoreRow,
    Spread,
    Standing,
    Summary,
)
from anek.analysis.forecast import Forecast
from anek.analysis.hunting.summary import HuntFinding, HuntSummary
from anek.analysis.on_demand import OnDemand
from anek.errors import FaultSource
from anek.records import (
    FORMAT,
    Fault,
    Finding,
    Record,
    Severity,
    Shard,
    Spend,
    Status,
    TrialResult,
    VoiceKind,
    upgrade_turns,
)


@dataclass(slots=True, kw_only=True)
class Cell:
    """The repetitions of one scenario for one persona and agent."""

    persona: str
    status: Annotated[
        Status, Field(description="The worst of its trials: failed, error, skipped, passed.")
    ]
    flaky: Annotated[bool, Field(description="Some repetitions passed and some failed.")]
    rate: Rate
    scores: Annotated[
        dict[str, Spread], Field(description="By score name. Empty without --repeat.")
    ]
    trials: Annotated[list[str], Field(description="Trial ids, by repetition.")]


class Blame(Record):
    """Whom a failing scenario hits. Errors play no part in it."""

    kind: Literal["everyone", "plain", "personas", "flaky", "unclear"] = Field(
        description="plain: the lines always fail as written, though some rewordings pass. "
        "unclear: there is too little evidence to tell a persona problem from noise."
    )
    personas: list[str] = Field(
        description="The personas that are singled out, or for another kind all that failed."
    )
    label: str = Field(description='A few words, for a table: "fails only for maria_garcia".')
    message: str = Field(description="The label with its evidence, in a sentence or two.")


@dataclass(slots=True, kw_only=True)
class ScenarioRow:
    """One scenario, or one row of an outline or dataset, on one agent: a row of the heatmap."""

    scenario_id: str
    feature: str
    title: Annotated[str, Field(description="Its name, with the row if it has one.")]
    path: str
    line: int
    row: int | None
    agent: str
    status: Annotated[Status, Field(description="The worst of its cells.")]
    cells: Annotated[
        list[Cell], Field(description="For the personas that it ran as, in the run's order.")
    ]
    blame: Annotated[Blame | None, Field(description="Null when no trial failed.")]


class PersonaRow(Record):
    """One persona on one agent."""

    persona: str
    agent: str
    status: Status = Field(description="The worst of its trials.")
    rate: Rate
    turns: int = Field(description="Turns over all of its trials.")
    failed_steps: int = Field(description="Failed steps over all of its trials.")
    scores: list[ScoreRow]
    gap: PairedDifference | None = Field(
        description="Its pass rate against the baseline's on the same scenarios. "
        "Null for the baseline, and when the baseline did not run."
    )


class Fork(Record):
    """A turn at which the agent answered a persona otherwise than the baseline, which passed."""

    turn: int = Field(description="From 1.")
    baseline_reply: str


class FailureGroup(Record):
    """One agent's trials that failed, or went unmeasured, alike. Each is in exactly one."""

    status: Literal["failed", "error"]
    source: Literal["check"] | FaultSource = Field(description="A check, or whose fault it was.")
    title: str = Field(description="The step that failed first, or the fault.")
    message: str = Field(description="What the example was told.")
    hint: str | None
    reach: str = Field(description='As shown: "6 trials in 2 scenarios, as maria_garcia".')
    allowed: bool = Field(description="Every one is within the allowance of a pass rate.")
    new: bool = Field(False, description="Some are newly failing against the first agent.")
    example: str = Field("", description="The id of the trial that reports show.")
    example_turn: int = Field(0, description="Its turn at fault, from 1; 0 if nothing was said.")
    fork: Fork | None = Field(None, description="An earlier turn at which the example went astray.")
    scenarios: int = Field(description="How many scenarios it hits. A dataset row is one.")
    personas: list[str]
    agents: list[str]
    trials: list[str] = Field(description="Trial ids, in the order of Results.trials.")


class LabelGroup(Record):
    """One failure label that the judge gave one agent, across trials."""

    label: str
    severity: Severity
    agent: str
    turns: int = Field(description="How many turns have the label.")
    labelled_turns: int = Field(description="How many of the agent's turns the judge looked at.")
    reason: str = Field(description="The judge's reason in the first of the trials.")
    quote: str | None = Field(description="Its quote, if that is really in the transcript.")
    reach: str = Field(description='As shown: "6 trials in 2 scenarios, as maria_garcia".')
    personas: list[str]
    trials: list[str] = Field(description="Trial ids, in the order of Results.trials.")


class Results(Record):
    """All that is known of one run."""

    format: int = Field(FORMAT, description="The version of this file's layout.")
    anek_version: str
    id: str = Field(description="The run's id, which names its folder.")
    started_at: str
    passed: bool = Field(description="True only when the exit code is 0.")
    exit_code: int = Field(description="0 passed, 1 failed, 3 error, 130 interrupted.")
    status: Literal["passed", "failed", "error", "interrupted"] = Field(
        description="The exit code in a word."
    )
    headline: str = Field(description='The verdict: "Failed: 18 of 20 trials passed, 2 failed."')
    notes: list[str] = Field(description="What a reader must know beside the headline.")
    summary: Summary = Field(description="Counted in trials. Drafts are not among them.")
    drafts: Summary | None = Field(None, description="The trials of drafts, which decide nothing.")
    unmatched: list[str] = Field([], description="Scenarios that no real message matches.")
    forecast: list[Forecast] = Field([], description="By agent, where shares of traffic are known.")
    gates: list[Gate] = Field(description="Every gate, those of the comparison included.")

    ending: Literal["finished", "interrupted", "fail_fast", "stopped", "unfinished"] = Field(
        description="How the last sitting ended. unfinished: it was killed, or is still going."
    )
    fault: Fault | None = Field(description="What stopped the run.")
    seconds: float = Field(description="Over all sittings.")
    loop_lag_ms: float | None = Field(
        description="The 95th percentile of anek's own delay, which latencies include."
    )
    models: dict[str, str] = Field(description="Role (voice, judge) to provider/model.")
    voices: dict[VoiceKind, int] = Field(description="How many turns each kind of voice worded.")
    spend: list[Spend] = Field(description="Model calls, tokens and cost, by role and model.")
    cost_usd: float | None = Field(description="The sum of spend. Null if a price is unknown.")
    rerun_flags: list[str] = Field(description="Command-line words that repeat the set-up.")
    rerun_agents: dict[str, str | None] = Field(
        {},
        description="What --agent must say where an agent's name lacks a secret of its URL. "
        "Null for the config's default agent.",
    )
    shard: Shard | None
    derived_from: list[str] = Field(description="Runs that this one judged again, reran or merged.")
    repeats: int = Field(description="The most repetitions that any trial has.")
    personas: dict[str, str] = Field(description="Name to description, the baseline first.")

    agents: list[AgentRow] = Field(description="Each agent's rate, scores, latency and usage.")
    persona_rows: list[PersonaRow] = Field(description="By agent, then persona.")
    scenarios: list[ScenarioRow] = Field(description="In the plan's order, then by agent.")
    causes: list[FailureGroup] = Field(
        description="Failures, then errors; new and wide ones first."
    )
    explanation: ProvenCauses | None = Field(
        None, description="The words that `anek explain` proved. Null until it has run."
    )
    failure_labels: list[LabelGroup] = Field(description="The most severe first, then the widest.")
    allowed_failures: list[str] = Field(
        description="Ids of failed trials that a pass rate or reference allows, or that a shard "
        "leaves to the merged run. They do not fail this run."
    )
    rerun_alone: list[str] = Field([], description="Trials that a run of format 1 tried twice.")
    reference: list[Standing] | None = Field(
        None, description="Under --reference, what failed or is fixed."
    )
    hunt: HuntSummary | None = Field(None, description="What `anek hunt` tried and found.")
    comparison: Comparison | None = Field(description="Null with one agent.")
    trials: Sequence[TrialResult] = Field(
        description="One for each planned trial, by scenario, persona, agent and repetition. "
        "Its follow-up tries come after it, with its id in `of`."
    )

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, saved: Any) -> Any:
        if isinstance(saved, dict) and saved.get("format") == 1:
            saved = deepcopy(saved) | {"format": FORMAT}
            for trial in saved.get("trials", ()):
                upgrade_turns(trial)
        return saved

    @field_serializer("trials", mode="wrap")
    def _read_trials(self, trials: Any, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        return dump(list(trials))

    def trial(self, id: str) -> TrialResult:
        if isinstance(self.trials, OnDemand):
            return cast(TrialResult, self.trials.read(id))
        return {trial.id: trial for trial in self.trials}[id]

    def standing(self, trial: str) -> Standing | None:
        return self._standings.get(trial)

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        return {trial: each for each in self.reference or () for trial in each.trials}

    def finding(self, trial: str) -> Finding | None:
        """What `anek explain` made of that trial."""
        return self._findings.get(trial)

    @cached_property
    def _findings(self) -> dict[str, Finding]:
        return {each.trial: each for each in self.explanation.findings} if self.explanation else {}

    def hunted(self, trial: str) -> HuntFinding | None:
        """The hunt's finding that this trial is, if it is one."""
        return self._hunted.get(trial)

    @cached_property
    def _hunted(self) -> dict[str, HuntFinding]:
        return {each.trial: each for each in self.hunt.findings} if self.hunt else {}

    def __repr__(self) -> str:
        # A notebook prints it, and asyncio.run builds it unseen, so it leaves the trials out.
        return f"<Results {self.id}: {self.headline}>"
