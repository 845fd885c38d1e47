"""Holds one agent's trials to what came before: a reference, or another agent's trials."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from anek.analysis.regression.evidence import Evidence, Passes
from anek.analysis.regression.one_scenario import MOST_TRIES, Ruling, ScenarioTest
from anek.analysis.regression.whole_suite import MOST_ROUNDS, smallest_drop, suite_ruling
from anek.analysis.trials import TrialFacts, grouped
from anek.analysis.wording import listed, percent
from anek.errors import counted
from anek.records import Purpose


@dataclass(eq=False)
class Watched:
    """A scenario in one wording of one persona. Its lists grow with each follow-up try."""

    later: list[TrialFacts]
    earlier: list[TrialFacts] = field(default_factory=list)
    recorded: Passes = field(default_factory=Passes)
    """What a reference holds, in place of `earlier`."""
    known_checks: frozenset[int] | None = None
    """The checks that a reference knows to fail."""
    same_words: bool = True

    @property
    def planned(self) -> list[TrialFacts]:
        return [trial for trial in self.later if not trial.of]

    @property
    def can_be_repeated(self) -> bool:
        return not self.later[0].scenario.once and not any(
            trial.unknown for trial in (*self.earlier, *self.later)
        )

    @property
    def may_be_the_words(self) -> bool:
        """Some old wordings failed, so a new one that fails need not show a change."""
        before = self.evidence().before
        return not self.same_words and bool(before.failed and before.passed)

    @property
    def is_testable(self) -> bool:
        """A new wording is not, where at least as many old ones failed as passed."""
        before = self.evidence().before
        return self.same_words or self.fails_anew or before.passed > before.failed

    def evidence(self, follow_ups: Purpose | None = None) -> Evidence:
        """From the planned trials, and the follow-up tries of that purpose."""
        before = Passes.of(bool(t.held) for t in _measured(self.earlier, follow_ups))
        now = Passes.of(bool(t.held) for t in _measured(self.later, follow_ups))
        return Evidence(Passes.total([self.recorded, before]), now)

    @property
    def fails_anew(self) -> bool:
        """It mostly failed before, and now fails a check that it never did."""
        if self.known_checks is None or self.recorded.passed > self.recorded.failed:
            return False
        return not all(map(self._is_as_known, self.planned))

    def own_evidence(self) -> Evidence:
        """As the test of this scenario sees it."""
        before, now = self.evidence("confirm")
        if not self.fails_anew:
            return Evidence(before, now)
        as_known = Passes.of(map(self._is_as_known, _measured(self.later, "confirm")))
        return Evidence(Passes(before.tries, before.tries), as_known)

    def _is_as_known(self, trial: TrialFacts) -> bool:
        return set(trial.failed_checks) <= (self.known_checks or set())


def _measured(trials: Sequence[TrialFacts], follow_ups: Purpose | None) -> list[TrialFacts]:
    return [t for t in trials if t.held is not None and (not t.of or t.purpose == follow_ups)]


class RegressionCheck:
    """`shards` is how many parts the suite has. A `final` check follows up nothing as a whole."""

    def __init__(self, watched: Sequence[Watched], *, shards: int = 1, final: bool = False) -> None:
        self.watched = [each for each in watched if all(side.tries for side in each.evidence())]
        self.is_part, self._final, self._tests = shards > 1, final, len(self.watched) * shards
        self._test = ScenarioTest((each.evidence() for each in self.watched), self._tests)

    def ruling(self, watched: Watched) -> Ruling:
        if watched in self._worse_in_every_wording:
            return "worse"
        ruling = self._own_ruling(watched)
        return "open" if ruling == "worse" and watched.may_be_the_words else ruling

    def wants_a_try(self, watched: Watched) -> bool:
        return (
            watched.own_evidence().now.tries < MOST_TRIES
            and watched.can_be_repeated
            and watched not in self._worse_in_every_wording
            and self._own_ruling(watched) == "open"
        )

    def could_convict(self, watched: Watched) -> bool:
        return self._test.could_convict(watched.own_evidence().before)

    @property
    def rounds(self) -> int:
        """How often the whole plan has been run."""
        again = (sum(t.purpose == "round" for t in w.later) // len(w.planned) for w in self.watched)
        return MOST_ROUNDS if self._final else min(1 + max(again, default=0), MOST_ROUNDS)

    def suite_ruling(self, *, only_look: bool = False) -> Ruling:
        suite = [each.evidence("round") for each in self.watched]
        return suite_ruling(suite, self.rounds, only_look=only_look or self._final)

    def overall(self, ruling: Ruling) -> str:
        """The start of a sentence on a suite that is worse, or open. Trials weigh the same."""
        sides = [(len(each.planned), each.evidence("round")) for each in self.watched]
        size = sum(weight for weight, _ in sides)
        before, now = (
            sum(w * e[side].passed / e[side].tries for w, e in sides) / size for side in (0, 1)
        )
        lead = "Worse overall" if ruling == "worse" else "Perhaps worse overall"
        return f"{lead}: {percent(now)} of tries pass, against {percent(before)}"

    def reach(self) -> str | None:
        """What would not have passed it. None if anything would."""
        planned = [each.evidence() for each in self.watched]
        breaks = sum(
            each.is_testable and bool(before.passed) and self._is_worth_trying(each)
            for each, (before, _) in zip(self.watched, planned, strict=True)
        )
        passing, found = sum(bool(before.passed) for before, _ in planned), []
        if breaks:
            which = (
                "any scenario" if breaks == passing else f"{breaks:,} of the {passing:,} scenarios"
            )
            found.append(f"an outright break in {which} that passed before")
        # A drop that is spread over the shards may prompt none of them to run another round.
        drop = smallest_drop(planned, self._test.likely_rate, 1 if self._final else MOST_ROUNDS)
        if drop is not None:
            found.append(f"a drop of {counted(max(1, round(drop * 100)), 'point')} or more overall")
        return ", or ".join(found) or None

    def _own_ruling(self, watched: Watched) -> Ruling:
        # A shard knows less of the agent than the merge, which may see a point in more tries.
        if not (self.is_part or self._is_worth_trying(watched)) or not watched.is_testable:
            return "level"
        # For the same reason, a shard may have stopped where the merge would have gone on.
        was_followed_up = self._final and any(t.purpose == "confirm" for t in watched.later)
        return self._test.ruling(watched.own_evidence(), is_last_look=was_followed_up)

    def _is_worth_trying(self, watched: Watched) -> bool:
        """Not if it was known to fail often, and no number of tries would show more."""
        before = watched.own_evidence().before
        return before.passed > before.failed or self._test.could_convict(before)

    @cached_property
    def _worse_in_every_wording(self) -> set[Watched]:
        """Wordings that are too few to tell one by one can be enough together."""
        matched = (each for each in self.watched if each.same_words)
        cells = grouped(matched, lambda w: w.later[0].cell).values()
        pooled = [
            Evidence(*map(Passes.total, zip(*(w.evidence() for w in own), strict=True)))
            for own in cells
        ]
        test = ScenarioTest(pooled, self._tests)
        return {
            each
            for own, evidence in zip(cells, pooled, strict=True)
            if len(own) > 1 and test.ruling(evidence) == "worse"
            for each in own
            if each.evidence().now.failed
        }


def watch_cell(
    later: Sequence[TrialFacts], before: dict[str, Watched], known: frozenset[int] | None = None
) -> list[Watched]:
    """Sets a scenario and persona's trials against what came before, wording by wording.

    `before` has a Watched with no later trial for each old wording. New wordings stand together
    against the old ones that are left.
    """
    found, unseen, matched = [], [], by_wording(later)
    for words, own in matched.items():
        if old := before.get(words):
            found.append(Watched(own, old.earlier, old.recorded, known))
        else:
            unseen += own
    if unseen:
        left = [old for words, old in before.items() if words not in matched] or [*before.values()]
        earlier = [trial for old in left for trial in old.earlier]
        recorded = Passes.total(old.recorded for old in left)
        unseen.sort(key=lambda trial: bool(trial.of))
        found.append(Watched(unseen, earlier, recorded, known, same_words=False))
    return found


def named(cells: Iterable[tuple[str, str]]) -> str:
    """From each one's title and persona."""
    return listed([f'"{title}" as {persona}' for title, persona in dict.fromkeys(cells)], most=3)


def by_wording(trials: Sequence[TrialFacts]) -> dict[str, list[TrialFacts]]:
    """Planned trials, each followed by its own follow-up tries."""
    return {
        words: [*own, *(each for trial in own for each in trial.follow_ups)]
        for words, own in grouped(trials, lambda trial: trial.words).items()
    }
