"""What experiments on the live agent showed about one failed trial."""

from typing import Literal

from pydantic import Field

from anek.records.base import Record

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
ChangeKind = Literal[
    "swap",
    "typo",
    "filler",
    "omission",
    "opening",
    "closing",
    "casing",
    "punctuation",
    "split",
    "wording",
]
"""wording: the persona's whole line, where no part of it can stand alone."""
_WORDLESS = {"casing": "letter case", "punctuation": "punctuation", "split": "sent as two messages"}


class Tally(Record):
    failed: int = 0
    tries: int = 0


class Change(Record):
    turn: int = Field(description="The turn of the chat, from 1.")
    kind: ChangeKind = "swap"
    plain: str = Field(description="The words that are taken out. May be empty.")
    worded: str = Field(description="The persona's words in their place. May be empty.")
    other_language: bool = Field(False, description="It clearly leaves English.")

    def __str__(self) -> str:
        if self.kind in _WORDLESS:
            return _WORDLESS[self.kind]
        if self.plain and self.worded:
            return f'"{self.plain}" -> "{self.worded}"'
        if not self.worded:
            return f'dropped "{self.plain}"'
        return f'{"added" if self.kind == "swap" else f"the {self.kind}"} "{self.worded}"'


class Finding(Record):
    """One failed trial, explained or not."""

    record: Literal["finding"] = "finding"
    trial: str
    scenario: str
    path: str
    line: int
    persona: str
    agent: str
    step: str = Field(description="The first step that failed. Every try checks that one.")
    conclusion: Conclusion
    message: str = Field("", description="The evidence, as a sentence.")
    changes: list[Change] = Field([], description="The proven words.")
    smallest: bool = Field(True, description="False when the budget ended the search early.")
    plain_lines: list[str] = []
    worded_lines: list[str] = Field([], description="What the persona typed in the trial.")
    failing_lines: list[str] = Field([], description="The plain lines with only the changes made.")
    reply: str = Field("", description="What the agent last answered to the failing lines.")
    plain: Tally = Field(default_factory=Tally)
    worded: Tally = Field(default_factory=Tally)
    confirmed: Tally = Field(default_factory=Tally)
    agent_calls: int = 0
    same_meaning: bool | None = Field(None, description="Null when no judge said.")
    meaning_reason: str = ""

    @property
    def title(self) -> str:
        return " and ".join(dict.fromkeys(map(str, self.changes)))

    @property
    def unfair(self) -> bool:
        """The wording changed the meaning, so the voice is at fault and not the agent."""
        return self.same_meaning is False

    def replaces(self, earlier: "Finding | None") -> bool:
        """A proven cause stays true of its run, though the agent is since mended."""
        return not earlier or self.conclusion == "cause" or earlier.conclusion != "cause"
