"""What comparing agents, or two runs, gives."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from anek.analysis.figures import AgentRow, Finding, Gate, Interval, PairedDifference
from anek.records import FORMAT, Record


class Side(AgentRow):
    """One agent in one run."""

    label: str = Field(description="Unique in the comparison: the agent's name, or its run's id.")
    run: str = Field(description="The id of its run.")


@dataclass(slots=True, kw_only=True)
class ScenarioChange:
    """A scenario whose result changed for one persona."""

    scenario_id: str
    title: str
    path: str
    line: int
    persona: str
    before: Annotated[str, Field(description='Passes on the first side: "3 of 3".')]
    after: Annotated[str, Field(description="Passes on the second side.")]
    first_trial: Annotated[
        str, Field(description="The id of a trial that shows the first side's result.")
    ]
    second_trial: Annotated[
        str, Field(description="The id of a trial that shows the second side's.")
    ]


class HeadToHead(Record):
    """The second side against the first. A pair is the same scenario, persona and repetition."""

    first: str = Field(description="The label of the reference side.")
    second: str = Field(description="The label of the side that wins or loses.")
    basis: Literal["score", "pass", "mixed"] = Field(
        description="What decided the pairs: rubric score where both have one, and else passing."
    )
    scenarios: int = Field(description="Scenarios with at least one measured pair.")
    wins: int = Field(description="Pairs in which the second side did better.")
    ties: int
    losses: int
    win_rate: float | None = Field(
        description="A tie is half a win, and each scenario weighs the same, so 0.5 is level."
    )
    interval: Interval | None = Field(description="From a bootstrap over scenarios.")
    finding: Finding = Field(description="better or worse only when the interval leaves out 0.5.")
    conclusion: str = Field(description="The finding, and what broke or was fixed, in a sentence.")
    standing: str = Field("", description="The win rate with its figures, in a sentence.")
    pass_rate: PairedDifference = Field(description="Over the pairs. Each trial counts once.")
    by_criterion: list[PairedDifference] = Field(description="Each score that both sides have.")
    by_persona: list[PairedDifference] = Field(description="The pass rate of each persona.")
    newly_failing: list[ScenarioChange] = Field(
        description="From always passing to always failing, or a drop too large for chance."
    )
    newly_flaky: list[ScenarioChange] = Field(
        description="From always passing to sometimes failing."
    )
    newly_passing: list[ScenarioChange] = Field(description="The reverse of newly_failing.")
    unmeasured: int = Field(description="Pairs left out for an error on either side.")
    skipped: int = Field(description="Pairs left out because of --skip-judged.")
    dropped: int = Field(
        0,
        description="Trials that passed on the first side, and that the second lacks although no "
        "flag left them out. They keep a gate from passing.",
    )
    only_first: list[str] = Field(description="Ids of the trials that only the first side has.")
    only_second: list[str] = Field(description="Ids of the trials that only the second side has.")
    notes: list[str] = Field(description="What was left out or differs in set-up, in sentences.")


class Comparison(Record):
    """The output of `anek compare`, and part of the results of a run with several agents."""

    format: int = FORMAT
    passed: bool = Field(description="Something was compared, and every gate passed.")
    exit_code: int = Field(description="Of `anek compare`: 0, 1 (a gate failed) or 3 (no data).")
    conclusion: str = Field(description="The whole comparison in a sentence.")
    sides: list[Side] = Field(description="The first is the reference for the gates.")
    head_to_heads: list[HeadToHead] = Field(description="Each side against each earlier one.")
    matrix: list[list[float | None]] = Field(
        description="matrix[i][j] is the win rate of sides[i] against sides[j], if they met."
    )
    gates: list[Gate] = Field(description="--min-win-rate and --fail-on-regression.")
    notes: list[str] = Field(description="Agents that had no counterpart, in sentences.")
