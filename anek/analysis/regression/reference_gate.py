"""--reference: passes when nothing is worse than the known results."""

from collections.abc import Sequence

from anek.analysis.figures import Gate, GateStatus, Standing, StandingKind
from anek.analysis.gates import left_open
from anek.analysis.regression.check import RegressionCheck, Watched, named, watch_cell
from anek.analysis.regression.evidence import Passes
from anek.analysis.regression.one_scenario import MOST_TRIES, Ruling
from anek.analysis.trials import TrialFacts, by_cell, grouped
from anek.errors import counted
from anek.records import Header

_NAME = "No worse than the reference"
_THICKER = "Record it with more tries: --repeat 5 --update-reference."
_FAILURES_BEFORE_A_FIX = 3


class ReferenceCheck:
    """One agent's planned trials against the run's reference."""

    def __init__(self, trials: Sequence[TrialFacts], header: Header) -> None:
        assert header.reference
        known = {(each.key, each.persona): each for each in header.reference.results}
        self._trials, self._unknown = trials, []
        watched: list[Watched] = []
        for own in by_cell(trials).values():
            if result := known.get((reference_key(own, header), own[0].persona)):
                before = {
                    words: Watched([], recorded=Passes(*map(int, share.split("/"))))
                    for words, share in result.passed.items()
                }
                watched += watch_cell(own, before, frozenset(result.failing))
            else:
                self._unknown.append(own)
        recorded = (each.recorded for each in watched if each.same_words)
        self._is_noisy = any(each.passed and each.failed for each in recorded)
        shards = header.shard.count if header.shard else 1
        self.check = RegressionCheck(watched, shards=shards, final=header.merged)

    def conclude(self) -> tuple[Gate, list[Standing], list[str]]:
        """The gate, how each failure stands, and the failures that do not fail the run."""
        check, suite = self.check, self.check.suite_ruling()
        standings = [s for each in check.watched if (s := self._standing(each, suite == "worse"))]
        standings += [
            _standing("new", own, "It is new or edited, so it must pass.")
            for own in self._unknown
            # A tagged pass rate says what passing means for its scenario.
            if own[0].scenario.pass_rate is None and any(t.status == "failed" for t in own)
        ]
        by_kind = grouped(standings, lambda standing: str(standing.kind))
        excused = {
            id
            for kind in ("undecided", "known", "noise")
            for s in by_kind.get(kind, ())
            for id in s.trials
        }
        allowed = [t.id for t in self._trials if t.status == "failed" and t.id in excused]
        errors = sum(t.incomplete for trial in self._trials for t in (trial, *trial.follow_ups))
        reach = check.reach()
        # With only known failures and nothing that could be caught, a pass would mean nothing.
        is_blind = not reach and bool(allowed)
        status: GateStatus = "passed"
        if suite == "worse" or by_kind.keys() & {"worse", "new"}:
            status = "failed"
        elif suite == "open" or "undecided" in by_kind or errors or is_blind:
            status = "error"
        all_clear = "Nothing that was measured is worse." if errors else "Nothing is worse."
        sentences = self._findings(by_kind, suite) or [all_clear]
        if status != "failed":
            sentences.append(self._reach(reach))
        for kind, lead in (
            ("known", "Known failures"),
            ("noise", "Failed, but passed when repeated"),
        ):
            sentences += [f"{lead}: {len(by_kind[kind]):,}."] if kind in by_kind else []
        passing = (own[0].scenario.id for own in self._unknown if all(t.held for t in own))
        if check.watched and (unknown := len(set(passing))):
            sentences.append(f"New or edited, and passing: {counted(unknown, 'scenario')}.")
        if fixed := by_kind.get("fixed"):
            sentences.append(f"Fixed: {_named(fixed)}. Keep that with --update-reference.")
        message = " ".join(sentences) + left_open(errors)
        worse = len(by_kind.get("worse", ()))
        return (
            Gate("reference", _NAME, self._trials[0].agent, status, message, 0, worse),
            standings,
            allowed,
        )

    def _findings(self, by_kind: dict[str, list[Standing]], suite: Ruling) -> list[str]:
        found = []
        if suite == "worse" or (suite == "open" and "worse" not in by_kind):
            found.append(f"{self.check.overall(suite)} in the reference.")
        leads = {"worse": "Worse", "new": "New or edited, and failing", "undecided": "Undecided"}
        found += [f"{lead}: {_named(by_kind[k])}." for k, lead in leads.items() if k in by_kind]
        return found

    def _reach(self, reach: str | None) -> str:
        if not self.check.watched:
            return "The reference knows none of these scenarios, so each had to pass."
        if not any(each.recorded.passed for each in self.check.watched):
            return "The reference never saw these scenarios pass, so it can catch no break."
        said = (
            f"It could have caught {reach}."
            if reach
            else f"The reference is too thin to catch anything. {_THICKER}"
        )
        if reworded := sum(not each.same_words for each in self.check.watched):
            said += f" The words of {counted(reworded, 'scenario')} are not the reference's."
        return said

    def _standing(self, watched: Watched, is_suite_worse: bool) -> Standing | None:
        before, now = watched.evidence("confirm")
        counts, trials = f"it passed {now}, against {before} in the reference", watched.later
        known = watched.known_checks or frozenset()
        if any(not known.issuperset(trial.failed_negatives) for trial in trials):
            message = "Worse: it did what a check forbids, and the reference has never seen that."
            return _standing("worse", trials, message)
        if not now.failed:
            could_be_luck = self._is_noisy and before.tries < _FAILURES_BEFORE_A_FIX
            is_fixed = not before.passed and watched.same_words and not could_be_luck
            return _standing("fixed", trials, f"Fixed: {counts}.") if is_fixed else None
        ruling = self.check.ruling(watched)
        if watched.fails_anew and ruling != "level":
            counts = "it now fails a check that passed in the reference"
        if ruling == "worse" or (is_suite_worse and before.passed * 2 > before.tries):
            return _standing("worse", trials, f"Worse: {counts}.")
        if ruling == "open":
            why = "It was not repeated enough to tell."
            if trials[0].scenario.once:
                why = "It is @once, so it was not repeated."
            elif watched.may_be_the_words:
                why = "Its words are new, and some old ones failed too. Record these ones."
            elif now.tries >= MOST_TRIES:
                why = f"{MOST_TRIES} tries cannot tell that from noise. {_THICKER}"
            return _standing("undecided", trials, f"Undecided: {counts}. {why}")
        if before.failed:
            return _standing("known", trials, f"Known failure: {counts}.")
        return _standing("noise", trials, f"Within noise: {counts}.")


def reference_key(trials: Sequence[TrialFacts], header: Header) -> str:
    """A scenario whose judged steps were skipped is another test than the whole one."""
    is_partial = header.flags.get("skip_judged") and any(t.has_judged_step for t in trials)
    return trials[0].content_digest + ("-literal" if is_partial else "")


def _standing(kind: StandingKind, trials: Sequence[TrialFacts], message: str) -> Standing:
    first = trials[0]
    return Standing(
        kind=kind,
        scenario_id=first.scenario.id,
        title=first.scenario.title,
        persona=first.persona,
        agent=first.agent,
        message=message,
        trials=[trial.id for trial in trials],
    )


def _named(standings: Sequence[Standing]) -> str:
    return named((each.title, each.persona) for each in standings)
