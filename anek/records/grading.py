"""What the checks and the judge made of a transcript."""

from typing import Literal

from pydantic import Field

from anek.records.base import Fault, Record, Status, Usage

Severity = Literal["critical", "high", "medium", "low"]


class Verdict(Record):
    """The result of one step. A grading has one for every step of the scenario, in order."""

    keyword: str
    text: str
    line: int
    phase: Literal["given", "when", "then"]
    kind: str
    status: Literal["passed", "failed", "error", "skipped", "not_run"]
    """`not_run`: the conversation ended before this step."""
    attachment: str | None = None
    """The doc string or table under a Then."""
    turns_seen: int = 0
    """How many turns had happened once this step was done."""
    message: str = ""
    """Actual against expected, or the judge's reason."""
    hint: str | None = None
    timing: bool = False
    """The step checks time alone."""
    judged: bool = False
    negative: bool = False
    """A literal check that something is absent."""
    confidence: float | None = None
    quote: str | None = None
    quote_turn: int | None = None
    quote_found: bool | None = None


class Score(Record):
    metric: str
    value: float | None = None
    """None for a metric that has labels and no scale."""
    label: str | None = None
    low: float = 0
    high: float = 1
    turn: int | None = None
    """From 1; None for the whole conversation."""
    rubric: str | None = None
    """The rubric that this criterion belongs to. A rubric's total has `metric == rubric`."""
    reason: str = ""
    quote: str | None = None
    quote_found: bool | None = None
    unverified_claims: list[str] = Field(default_factory=list)


class FailureLabel(Record):
    label: str
    severity: Severity
    turn: int
    reason: str = ""
    quote: str | None = None
    quote_found: bool | None = None


class Grading(Record):
    record: Literal["grading"] = "grading"
    trial: str
    status: Status
    steps: list[Verdict]
    scores: list[Score] = Field(default_factory=list)
    failures: list[FailureLabel] = Field(default_factory=list)
    labelled_turns: int = 0
    """How many turns the judge looked at for failure labels."""
    fault: Fault | None = None
    """The transcript's fault, or what kept the judge from answering."""
    usage: Usage | None = None
    """What judging this trial took."""


class Label(Record):
    """A person's own verdict on one step. It stands beside the run and changes no result."""

    trial: str
    step: int
    passed: bool
    note: str = ""
    at: str
