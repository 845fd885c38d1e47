"""The test of whether a failed wording is a finding, or the agent's noise.

A wording that failed is a suspect. It and its plain line are sent again in turn, and only these new
tries are evidence, since the first failure was searched for. The likelihood of "the wording fails
more often" is set against the likeliest rate that the two could share. If they do share one,
whatever it is, that ratio ever reaches N with a chance of at most 1/N.

Suspects share the hunt's error rate in the order that they were tried. A finding hands its share on
to the next suspect, and any other suspect uses its share up (the fallback procedure). So a steady
agent needs six tries for each finding, and the bar rises as an agent shows noise.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import ceil, fsum, log2, sqrt

from anek.analysis.regression.evidence import Passes

FALSE_ALARM_RATE = 0.05
MOST_TRIES = 60
# How a true finding may look: a weight, how often the wording fails, and how often the plain line.
_WEAKNESSES = ((0.65, 1, 0), (0.1, 1, 0.15), (0.1, 0.9, 0.1), (0.1, 0.7, 0.1), (0.05, 0.5, 0.05))
_CLEARED_BELOW = 0.1


@dataclass(eq=False)
class Suspect:
    trial: str
    sent: int = 0
    """The tries so far, with those that could not be measured."""
    worded: Passes = field(default_factory=Passes)
    plain: Passes = field(default_factory=Passes)
    strength: float = 1
    """The highest that the likelihood ratio has been."""
    cleared: bool = False

    @property
    def next_try(self) -> str:
        return f"{self.trial}-{self.sent + 1}"

    @property
    def plain_is_next(self) -> bool:
        return self.sent % 2 == 1

    def note(self, held: bool | None) -> None:
        """Takes in the result of `next_try`."""
        tried = Passes.of([] if held is None else [held])
        if self.plain_is_next:
            self.plain = Passes.total([self.plain, tried])
        else:
            self.worded = Passes.total([self.worded, tried])
        self.sent += 1
        if not self.cleared:
            ratio = _likelihood_ratio(self.worded, self.plain)
            self.strength, self.cleared = max(self.strength, ratio), ratio < _CLEARED_BELOW


class SuspectLine:
    """The suspects of one hunt, ruled on in the order that they were added."""

    def __init__(self, suspects: Iterable[Suspect] = ()) -> None:
        self.waiting = deque(suspects)
        self.found: list[Suspect] = []
        self.dropped: list[Suspect] = []
        """Cleared, or still undecided after MOST_TRIES."""

    def rule(self, *, on_all: bool = False) -> list[Suspect]:
        """Rules up to the first open suspect, unless `on_all`. Returns those ruled on."""
        ruled = []
        while self.waiting:
            first = self.waiting[0]
            is_found = first.strength >= _bar(len(self.dropped))
            if not (is_found or _is_over(first) or on_all):
                break
            (self.found if is_found else self.dropped).append(first)
            ruled.append(self.waiting.popleft())
        return ruled

    def wanting_tries(self) -> Iterator[tuple[Suspect, int]]:
        """Each suspect that is still open, with about how many more tries it needs."""
        dropped = len(self.dropped)
        for suspect in self.waiting:
            if suspect.strength >= _bar(dropped):
                continue
            if _is_over(suspect):
                dropped += 1
            else:
                yield suspect, _tries_to(dropped, suspect.strength)

    @property
    def tries_for_a_new_one(self) -> int:
        return _tries_to(len(self.dropped) + sum(map(_is_over, self.waiting)), 1)


def _is_over(suspect: Suspect) -> bool:
    return suspect.cleared or suspect.sent >= MOST_TRIES


def _bar(dropped: int) -> float:
    """The first share is half of the error rate, and all the later ones add up to the other."""
    share = 1 / sqrt(dropped) - 1 / sqrt(dropped + 1) if dropped else 1
    return 2 / (FALSE_ALARM_RATE * share)


def _tries_to(dropped: int, strength: float) -> int:
    """A try at best doubles the ratio. On an agent that has shown noise, some will go astray."""
    return max(ceil(log2(_bar(dropped) / strength) * (1.5 if dropped else 1)), 1)


def _likelihood_ratio(worded: Passes, plain: Passes) -> float:
    both = Passes.total([worded, plain])
    if_weak = fsum(w * _chance(worded, a) * _chance(plain, b) for w, a, b in _WEAKNESSES)
    return if_weak / _chance(both, both.failed / both.tries) if both.tries else 1


def _chance(tries: Passes, failure_rate: float) -> float:
    return failure_rate**tries.failed * (1 - failure_rate) ** tries.passed
