"""One side against another, on the trials that both have."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from anek.analysis.comparing.changes import Changes, changes, scenarios_in
from anek.analysis.comparing.comparison import HeadToHead
from anek.analysis.comparing.pairing import Entrant, Pair, Pairing, pair_up
from anek.analysis.figures import Finding, Interval, PairedDifference
from anek.analysis.scores import ScoreScale
from anek.analysis.statistics.paired import (
    FEW_SCENARIOS,
    bootstrap_win_rate,
    finding_of,
    paired_difference,
)
from anek.analysis.statistics.proportions import TOLERANCE
from anek.analysis.trials import TrialFacts, grouped
from anek.analysis.wording import listed, percent, span
from anek.errors import counted
from anek.records import BASELINE

_SELECTING = ("paths", "tags", "name", "personas", "trial")

ScorePairs = Mapping[ScoreScale, tuple[float, float]]


def head_to_head(first: Entrant, second: Entrant, *, tests: int) -> HeadToHead:
    """`tests` is how many head-to-heads the comparison has."""
    pairing = pair_up(first, second)
    pairs = pairing.pairs
    scored = [_shared_scores(pair) for pair in pairs]
    outcomes = [_outcome(pair, own) for pair, own in zip(pairs, scored, strict=True)]
    by_scenario = grouped(zip(pairs, outcomes, strict=True), lambda item: item[0][1].scenario.id)
    shares = [fmean([outcome for _, outcome in own]) for own in by_scenario.values()]
    win_rate = fmean(shares) if shares else None
    interval = bootstrap_win_rate(shares, tests=tests) if shares else None
    finding = finding_of(interval, level=0.5)
    by_persona = grouped(pairs, lambda pair: pair[1].persona)
    changed = changes(pairing.cells)
    return HeadToHead(
        first=first.label,
        second=second.label,
        basis="pass" if not any(scored) else "score" if all(scored) else "mixed",
        scenarios=len(shares),
        wins=outcomes.count(1),
        ties=outcomes.count(0.5),
        losses=outcomes.count(0),
        win_rate=win_rate,
        interval=interval,
        finding=finding,
        conclusion=_conclusion(first.label, second.label, finding, changed, any(scored)),
        standing=_standing(second.label, shares, interval),
        pass_rate=_pass_rates("pass rate", pairs, tests),
        by_criterion=_by_criterion(second, pairs, scored, tests),
        by_persona=[
            _pass_rates(persona, by_persona[persona], tests * len(by_persona))
            for persona in sorted(second.header.plan.personas, key=lambda name: name != BASELINE)
            if persona in by_persona
        ],
        **changed._asdict(),
        unmeasured=pairing.unmeasured,
        skipped=pairing.skipped,
        dropped=0 if _narrowed(first, second, pairing) else pairing.dropped,
        only_first=[trial.id for trial in pairing.only_first],
        only_second=[trial.id for trial in pairing.only_second],
        notes=_notes(first, second, pairing),
    )


def _narrowed(first: Entrant, second: Entrant, pairing: Pairing) -> bool:
    """The user picked part of the suite, and no failure could be a lost trial, renamed."""
    before, after = first.header.flags, second.header.flags
    picked = any(after.get(flag) and after[flag] != before.get(flag) for flag in _SELECTING)
    whole = not second.header.shard and all(trial.held for trial in pairing.only_second)
    return picked and whole


def _shared_scores(pair: Pair) -> ScorePairs:
    before, after = pair[0].scores, pair[1].scores
    # A conversation that broke off, or was half judged, has scores for only some of its turns.
    if not before or not after or any(trial.faulted or trial.incomplete for trial in pair):
        return {}
    return {metric: (value, after[metric]) for metric, value in before.items() if metric in after}


def _outcome(pair: Pair, scores: ScorePairs) -> float:
    """1 if the second won, 0 if it lost, and 0.5 for a tie. Passing settles a tie on score."""
    lead = 0.0
    if scores:
        deciding = [metric for metric in scores if metric.metric == metric.rubric] or scores
        lead = fmean([m.share(scores[m][1]) - m.share(scores[m][0]) for m in deciding])
    if abs(lead) < TOLERANCE:
        lead = bool(pair[1].held) - bool(pair[0].held)
    return 1 if lead > 0 else 0 if lead < 0 else 0.5


def _pass_rates(name: str, pairs: Sequence[Pair], tests: int) -> PairedDifference:
    outcomes = [(b.scenario.id, float(bool(a.held)), float(bool(b.held))) for a, b in pairs]
    return _difference(name, outcomes, tests)


def _by_criterion(
    second: Entrant, pairs: Sequence[Pair], scored: Sequence[ScorePairs], tests: int
) -> list[PairedDifference]:
    values: dict[ScoreScale, list[tuple[str, float, float]]] = {}
    for (_, trial), scores in zip(pairs, scored, strict=True):
        for metric, both in scores.items():
            values.setdefault(metric, []).append((trial.scenario.id, *both))
    return [
        _difference(name, values[metric], tests * len(values), metric.high - metric.low)
        for metric, name in second.scores.names.items()
        if metric in values
    ]


def _difference(
    name: str, values: Sequence[tuple[str, float, float]], tests: int, scale: float | None = None
) -> PairedDifference:
    """`values` holds the scenario of each pair of trials, and its value on each side."""
    scenarios = grouped(values, lambda value: value[0]).values()
    means = [(fmean(v[1] for v in own), fmean(v[2] for v in own)) for own in scenarios]
    return paired_difference(name, means, tests=tests, scale=scale, sizes=[*map(len, scenarios)])


def _conclusion(first: str, second: str, finding: Finding, changed: Changes, scored: bool) -> str:
    if finding == "no_data":
        return f"{second} cannot be compared with {first}: no trial was measured on both."
    # Not "breaks" and "fixes": on few tries, a change may be noise.
    verbs = {"fails": changed.newly_failing, "passes": changed.newly_passing}
    deeds = listed([f"newly {verb} {scenarios_in(own)}" for verb, own in verbs.items() if own])
    if finding == "no_difference":
        level = f"No detectable difference between {second} and {first}"
        return f"{level} overall, but {second} {deeds}." if deeds else f"{level}."
    basis = ", going by scores" if scored else ""
    return f"{second} is {finding} than {first}{basis}" + (f": it {deeds}." if deeds else ".")


def _standing(second: str, shares: Sequence[float], interval: Interval | None) -> str:
    if not shares:
        return ""
    ahead = sum(share > 0.5 + TOLERANCE for share in shares)
    behind = sum(share < 0.5 - TOLERANCE for share in shares)
    few = " So few can show only a large difference." if len(shares) < FEW_SCENARIOS else ""
    return (
        f"Counting each scenario once, {second} is ahead in {ahead:,}, level in "
        f"{len(shares) - ahead - behind:,} and behind in {behind:,}: a win rate of "
        f"{percent(fmean(shares))} (likely {span(interval)}), where 50% is level. "
        f"That is the mean of each scenario's share of wins, with a tie as half a win.{few}"
    )


def _notes(first: Entrant, second: Entrant, pairing: Pairing) -> list[str]:
    notes = [
        _unpaired(entrant.label, own)
        for entrant, own in ((first, pairing.only_first), (second, pairing.only_second))
        if own
    ]
    if pairing.unmeasured:
        notes.append(f"Left out: {counted(pairing.unmeasured, 'pair')} with an error on one side.")
    if pairing.skipped:
        notes.append(f"Left out: {counted(pairing.skipped, 'pair')} that --skip-judged skipped.")
    if pairing.edited:
        notes.append(
            f"The steps of {counted(len(pairing.edited), 'scenario')} differ between the runs."
        )
    if pairing.changed_personas:
        notes.append(f"Changed between the runs: {listed(sorted(pairing.changed_personas))}.")
    if pairing.eased:
        notes.append(
            f"Left out: {counted(pairing.eased, 'pair')} that passed once the test changed."
        )
    if first.header is not second.header:
        reworded = sum(_reworded(pair) for pair in pairing.pairs)
        if reworded:
            notes.append(f"The persona's words differ in {counted(reworded, 'pair')}.")
        judges = [entrant.header.models.get("judge") for entrant in (first, second)]
        if all(judges) and judges[0] != judges[1]:
            notes.append(f"The runs had different judges: {judges[0]} and {judges[1]}.")
    return notes


def _unpaired(label: str, trials: Sequence[TrialFacts]) -> str:
    titles = listed(list(dict.fromkeys(f'"{trial.scenario.title}"' for trial in trials)), most=3)
    failed = sum(trial.status == "failed" for trial in trials)
    among = f", {failed:,} of them failed" if failed else ""
    return f"Unpaired: {counted(len(trials), 'trial')} that only {label} has{among} ({titles})."


def _reworded(pair: Pair) -> bool:
    before, after = pair[0].opening, pair[1].opening
    return bool(before and after and before[0] == after[0] and before != after)
