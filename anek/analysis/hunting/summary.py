"""The `hunt` entry of results.json."""

from pydantic import Field

from anek.records import Record, Tactic


class HuntFinding(Record):
    """A wording that fails a scenario whose plain lines pass."""

    trial: str = Field(description="The id of the wording's first trial.")
    plain_trial: str
    scenario_id: str
    title: str
    path: str
    line: int
    persona: str
    tactic: Tactic = Field(description="rules: a rule voice made it. The others are a model's.")
    plain_lines: list[str] = Field(description="The lines that were reworded, as written.")
    lines: list[str] = Field(description="The messages that were sent for them.")
    reply: str = Field(description="What the agent answered at the step that failed.")
    step: str = Field(description="The first step that failed, or the agent's fault.")
    evidence: str = Field(description="How its further tries went, in a sentence.")


class HuntSummary(Record):
    """What `anek hunt` tried and found."""

    budget: int = Field(description="The most agent calls that it could make.")
    calls: int = Field(description="Agent calls made: plain lines, wordings and further tries.")
    scenarios: int = Field(description="Scenarios on which a wording was tried.")
    wordings: int = Field(description="Wordings that passed or failed.")
    locator: list[str] = Field(
        description="The command-line words that name this hunt. Empty if it was not saved."
    )
    findings: list[HuntFinding] = Field(description="At most one for each scenario.")
    dismissed: list[str] = Field(description="Ids of failed wordings that were put down to noise.")
    undecided: list[str] = Field(description="Ids of failed wordings with too little evidence.")
    not_hunted: dict[str, list[str]] = Field(
        description='Selected scenarios on which no wording was tried, as "file:line title", '
        "by the reason."
    )
