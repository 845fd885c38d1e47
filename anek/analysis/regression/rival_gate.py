"""--fail-on-regression, on passes and failures: a later side against the first."""

from collections.abc import Sequence

from anek.analysis.figures import GateStatus
from anek.analysis.regression.check import RegressionCheck, Watched, by_wording, named, watch_cell
from anek.analysis.regression.one_scenario import MOST_TRIES
from anek.analysis.trials import TrialFacts, grouped
from anek.records import Header

Cells = Sequence[tuple[list[TrialFacts], list[TrialFacts]]]


def rival_check(cells: Cells, header: Header) -> RegressionCheck:
    """`cells` are each scenario and persona's planned trials on the two sides."""
    watched = []
    for earlier, later in cells:
        before = {words: Watched([], own) for words, own in by_wording(earlier).items()}
        watched += watch_cell(later, before)
    shards = header.shard.count if header.shard else 1
    return RegressionCheck(watched, shards=shards, final=header.merged and header.confirmed)


def rival_verdict(cells: Cells, first: Header, second: Header) -> tuple[GateStatus, str]:
    check, followed_up = rival_check(cells, second), first is second and second.confirmed
    by_ruling, suite = (
        grouped(check.watched, check.ruling),
        check.suite_ruling(only_look=not followed_up),
    )
    found = []
    if suite == "worse" or (suite == "open" and "worse" not in by_ruling):
        found.append(f"{check.overall(suite)}.")
    if worse := by_ruling.get("worse"):
        found.append(f"Newly failing: {_named(worse)}.")
    if worse or suite == "worse":
        return "failed", " ".join(found)
    # Where nothing more is sent, a scenario that still mostly passes has not flipped.
    undecided = [
        each
        for each in by_ruling.get("open", ())
        if followed_up or (now := each.evidence().now).failed >= now.passed
    ]
    if undecided:
        found.append(f"Newly failing, or noise: {_named(undecided)}.")
    if found:
        advice = "To tell, run both agents together with --confirm, or each with --repeat 5."
        if followed_up:
            advice = (
                f"It is @once, could not be measured, or is undecided after {MOST_TRIES} tries."
            )
        elif undecided and all(each.may_be_the_words for each in undecided):
            advice = "The persona's words differ. To tell, give both runs the same anek.lock."
        return "error", " ".join([*found, advice])
    reach = check.reach()
    could = f"It would not have passed {reach}." if reach else "So few passes could show little."
    return "passed", f"Nothing is detectably worse. {could}"


def _named(watched: Sequence[Watched]) -> str:
    return named((each.later[0].scenario.title, each.later[0].persona) for each in watched)
