"""The three ways that work stops: wrong input, a faulty agent, or a failure to measure."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from enum import IntEnum
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from anek.records import Reply

FaultSource = Literal["agent", "voice", "judge", "setup", "budget", "anek"]


class ExitCode(IntEnum):
    PASSED = 0
    FAILED = 1
    REFUSED = 2
    ERROR = 3
    INTERRUPTED = 130


@dataclass(frozen=True)
class Problem:
    """One mistake in the input: what, where, and how to mend it."""

    message: str
    hint: str | None = None
    path: str | None = None
    line: int | None = None
    source: str | None = None

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        lines = [f"{place}: {self.message}" if place else self.message]
        if self.source:
            lines.append(f"    | {shorten(self.source.strip(), 200)}")
        if self.hint:
            lines.extend(f"    {line}" for line in self.hint.splitlines())
        return "\n".join(lines)


class Refused(Exception):
    """The input is wrong, and nothing was sent."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = list(dict.fromkeys(problems))
        super().__init__("\n".join(map(str, self.problems)))


class Problems(list[Problem]):
    """Gathers mistakes, so that all of them are reported together."""

    @contextmanager
    def gather(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.extend(refusal.problems)

    def refuse_if_any(self) -> None:
        if self:
            raise Refused(*self)


class AgentFault(Exception):
    """The agent did not answer properly, so the trial fails."""

    def __init__(
        self, message: str, *, partial: "Reply | str" = "", timed_out: bool = False
    ) -> None:
        super().__init__(message)
        self.partial = partial
        self.timed_out = timed_out


class Unmeasured(Exception):
    """Something other than the agent broke, so the trial is an error."""

    def __init__(self, source: FaultSource, message: str, *, stops_run: bool = False) -> None:
        super().__init__(message)
        self.source: FaultSource = source
        self.stops_run = stops_run


def did_you_mean(word: str, options: Iterable[str]) -> str:
    """A hint that names the nearest option, or else lists them."""
    by_folded = {option.casefold(): option for option in options}
    if close := get_close_matches(word.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[close[0]]}"?'
    if not by_folded:
        return "None is defined."
    return f"Choose from: {shorten(', '.join(sorted(by_folded.values())), 400)}"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
