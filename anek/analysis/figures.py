"""The figures that a run's results and a comparison share. Rates are shares of 1."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, computed_field

from anek.records import Agent, Record, Usage

GateKind = Literal[
    "answered",
    "pass_rate",
    "persona_gap",
    "threshold",
    "failure_label",
    "win_rate",
    "regression",
    "reference",
    "overall_rate",
]
StandingKind = Literal["worse", "new", "undecided", "known", "noise", "fixed"]
GateStatus = Literal["passed", "failed", "error", "deferred"]
Finding = Literal["better", "worse", "no_difference", "no_data"]


class Interval(Record):
    """A 95% confidence interval."""

    low: float
    high: float


class Summary(Record):
    """Trials by status."""

    total: int = Field(description="Every planned trial, finished or not.")
    passed: int = Field(description="Every check ran and held.")
    failed: int = Field(description="The agent was at fault.")
    errored: int = Field(description="Could not be measured. Never blamed on the agent.")
    skipped: int = Field(description="Left out by --skip-judged or --fail-fast.")

    @property
    def counted(self) -> int:
        """What a pass rate is out of: errors stay in, and skipped trials count apart."""
        return self.total - self.skipped


class Rate(Summary):
    """Trials by status, and the share that passed."""

    pass_rate: float | None = Field(
        description="passed / (total - skipped), so errors count against it. "
        "Null when every trial was skipped."
    )
    interval: Interval | None = Field(
        description="Wilson's, widened where the trials of a scenario pass or fail together."
    )
    measured_rate: float | None = Field(
        None,
        description="passed / (passed + failed): the agent's own rate, which reports show. "
        "Null when nothing was measured.",
    )
    measured_interval: Interval | None = None
    pass_k: list[float] = Field(
        description="pass^k for k = 1, 2, ...: the chance that k measured repetitions all pass. "
        "Empty without --repeat."
    )


class Spread(Record):
    """One score over several trials. A trial's value is the mean over its turns."""

    trials: int = Field(description="How many trials have the score.")
    mean: float | None = Field(description="Null for a metric that has labels and no scale.")
    deviation: float | None = Field(description="Sample standard deviation; null below 2 trials.")


class ScoreRow(Spread):
    """A metric, a rubric's criterion or a rubric's total."""

    name: str = Field(description="What to show: the metric, with its rubric if two share it.")
    metric: str
    rubric: str | None = Field(description="Its rubric. A rubric's total has metric == rubric.")
    low: float = Field(description="The bottom of the scale.")
    high: float = Field(description="The top of the scale.")
    share: float | None = Field(description="The mean on a scale from 0 to 1, for charts.")
    labels: dict[str, int] = Field(description="How often each label was given, commonest first.")


class Latency(Record):
    """The agent's own time, over its complete turns."""

    turns: int
    mean_ms: float
    p50_ms: float
    p95_ms: float
    max_ms: float
    first_token_p50_ms: float | None = Field(description="Null unless the agent streams.")


class AgentRow(Agent):
    """One agent over all of its trials."""

    rate: Rate
    scores: list[ScoreRow]
    latency: Latency | None = Field(description="Null when no turn was answered.")
    usage: Usage | None = Field(
        description="The agent's own tokens and cost in all. Null when it shows none."
    )


class PairedDifference(Record):
    """A value against a reference, paired by scenario. Errors and skipped trials are left out."""

    name: str = Field(description="The persona or the criterion.")
    unit: Literal["rate", "score"] = Field(description="A pass rate, or a score on its own scale.")
    scenarios: int = Field(description="Scenarios measured on both sides. A dataset row is one.")
    reference: float | None = Field(description="The baseline's, or the first agent's, mean.")
    value: float | None = Field(description="The persona's, or the second agent's, mean.")
    difference: float | None = Field(description="value - reference: below 0 is worse.")
    interval: Interval | None = Field(
        description="For the difference, corrected for the others that were tested with it."
    )
    finding: Finding = Field(description="better or worse only when the interval leaves out 0.")
    figure: str = Field(description='As shown: "-20 points (-31 to -8)".')
    conclusion: str = Field(description='The finding in words: "No detectable difference".')


@dataclass
class Gate:
    """Something that the run had to reach."""

    kind: GateKind
    name: Annotated[str, Field(description='What was asked: "Persona gap at most 10 points".')]
    agent: Annotated[str, Field(description="The agent that it was applied to.")]
    status: GateStatus
    message: Annotated[str, Field(description="What was found, in a sentence or two.")]
    limit: Annotated[float | None, Field(description="The least or most allowed.")] = None
    measured: Annotated[float | None, Field(description="The figure held against it.")] = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """False too if errors leave it open (error), or a shard leaves it to the merge."""
        return self.status == "passed"


@dataclass(slots=True, kw_only=True)
class Standing:
    """A scenario that failed for a persona, or has been fixed, beside the reference."""

    kind: Annotated[
        StandingKind,
        Field(
            description="worse and new (the reference lacks it) fail the run; undecided exits 3."
        ),
    ]
    scenario_id: str
    title: str
    persona: str
    agent: str
    message: Annotated[str, Field(description="The kind with its evidence, in a sentence.")]
    trials: Annotated[list[str], Field(description="Ids of its trials, follow-up tries included.")]
