"""What `anek explain` found: the content of its --json."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from anek.records import Record, Spend

Conclusion = Literal[
    "cause",
    "plain_fails",
    "not_reproduced",
    "flaky",
    "out_of_budget",
    "not_reworded",
    "not_tried",
    "error",
]


class Tally(Record):
    failed: int = 0
    tries: int = 0


class Change(Record):
    turn: int
    plain: str
    worded: str

    def __str__(self) -> str:
        if self.plain and self.worded:
            return f'"{self.plain}" -> "{self.worded}"'
        return f'added "{self.worded}"' if self.worded else f'dropped "{self.plain}"'


class Finding(Record):
    """One failed trial, explained or not."""

    trial: str
    scenario: str
    path: str
    line: int
    persona: str
    agent: str
    step: str
    """The first step that failed. It is the one that every try checks."""
    conclusion: Conclusion
    message: str = ""
    changes: list[Change] = Field(default_factory=list)
    smallest: bool = True
    """False when the budget ended the search early."""
    plain_lines: list[str] = Field(default_factory=list)
    worded_lines: list[str] = Field(default_factory=list)
    failing_lines: list[str] = Field(default_factory=list)
    """The plain lines with the changes made."""
    phrase_lines: list[str] = Field(default_factory=list)
    """The same, but with whole phrases where a change is part of a term such as "code word"."""
    reply: str = ""
    """What the agent last answered to the failing lines."""
    plain: Tally = Field(default_factory=Tally)
    worded: Tally = Field(default_factory=Tally)
    confirmed: Tally = Field(default_factory=Tally)
    agent_calls: int = 0
    same_meaning: bool | None = None
    """None when no judge said."""
    meaning_reason: str = ""


class SharedCause(Record):
    title: str
    count: int
    personas: list[str]
    trials: list[str]
    unfair: bool
    """The judge found that the rewording changed the meaning, so the voice is at fault."""


class Explanation(Record):
    run: str
    budget: int
    causes: list[SharedCause]
    findings: list[Finding]
    left_out: int
    """Failures beyond the limit, which were not looked at."""
    spend: list[Spend]


def group_causes(findings: Sequence[Finding]) -> list[SharedCause]:
    """Equal causes together, the most common first."""
    groups: dict[tuple[bool, str], list[tuple[str, Finding]]] = defaultdict(list)
    for finding in findings:
        if finding.conclusion == "cause":
            title = " and ".join(dict.fromkeys(map(str, finding.changes)))
            groups[finding.same_meaning is False, title.casefold()].append((title, finding))
    causes = [
        SharedCause(
            title=members[0][0],
            count=len(members),
            personas=list(dict.fromkeys(finding.persona for _, finding in members)),
            trials=[finding.trial for _, finding in members],
            unfair=unfair,
        )
        for (unfair, _), members in groups.items()
    ]
    return sorted(causes, key=lambda cause: (cause.unfair, -cause.count))
