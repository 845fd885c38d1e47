"""Failures and errors grouped by cause, and failure labels grouped by label, worst first."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from os.path import commonprefix
from typing import get_args

from anek.analysis.forks import find_fork
from anek.analysis.results import FailureGroup, LabelGroup
from anek.analysis.trials import TrialFacts, grouped
from anek.analysis.troubles import TITLE_LENGTH, first_trouble, troubled_turn
from anek.analysis.wording import listed
from anek.errors import counted, shorten
from anek.records import BASELINE, Fault, Severity, TrialResult

SEVERITIES: tuple[Severity, ...] = get_args(Severity)

ReadTrial = Callable[[str], TrialResult]


def causes(
    trials: Sequence[TrialFacts], allowed: Set[str], regressed: Set[str], read: ReadTrial
) -> list[FailureGroup]:
    """`regressed` holds trials that fail where the first agent's passed."""
    groups = grouped(trials, lambda t: t.trouble and (t.agent, t.status, t.trouble[0]))
    baselines = {_place(t): t.id for t in trials if t.persona == BASELINE and t.held}
    found = [
        _cause(group, allowed, regressed, baselines, read) for kind, group in groups.items() if kind
    ]
    return sorted(
        found,
        key=lambda c: (
            c.allowed,
            c.status == "error",
            not c.new,
            -len(c.trials),
            c.title,
            c.message,
        ),
    )


def label_groups(trials: Sequence[TrialFacts], read: ReadTrial) -> list[LabelGroup]:
    """From the trials of one agent."""
    labelled = [(failure, trial) for trial in trials for failure in trial.failures]
    labelled_turns = sum([trial.labelled_turns for trial in trials])
    groups = []
    for failure, group in grouped(labelled, lambda pair: pair[0]).items():
        hit = list({trial.id: trial for _, trial in group}.values())
        first = read(hit[0].id).failures[hit[0].failures.index(failure)]
        groups.append(
            LabelGroup(
                label=first.label,
                severity=first.severity,
                agent=hit[0].agent,
                turns=len(group),
                labelled_turns=labelled_turns,
                reason=first.reason,
                quote=None if first.quote_found is False else first.quote,
                reach=_reach(hit),
                personas=list(dict.fromkeys(trial.persona for trial in hit)),
                trials=[trial.id for trial in hit],
            )
        )
    return groups


def worst_label_first(group: LabelGroup) -> tuple[int, int, str]:
    return SEVERITIES.index(group.severity), -group.turns, group.label


def _place(trial: TrialFacts) -> Hashable:
    return trial.scenario.id, trial.agent, trial.repetition


def _cause(
    trials: Sequence[TrialFacts],
    allowed: Set[str],
    regressed: Set[str],
    baselines: Mapping[Hashable, str],
    read: ReadTrial,
) -> FailureGroup:
    chosen = min(trials, key=lambda t: (not t.finished, t.id in allowed, t.id not in regressed))
    example, baseline = read(chosen.id), baselines.get(_place(chosen))
    first = first_trouble(example)
    texts = [trial.trouble[1] for trial in trials if trial.trouble]
    return FailureGroup(
        status="failed" if trials[0].status == "failed" else "error",
        source=first.source if isinstance(first, Fault) else "check",
        title=shorten(" ".join(_shared_words(texts).split()), TITLE_LENGTH),
        message=first.message,
        hint=None if isinstance(first, Fault) else first.hint,
        reach=_reach(trials),
        allowed=all(trial.id in allowed for trial in trials),
        new=any(trial.id in regressed for trial in trials),
        example=example.id,
        example_turn=(turn := troubled_turn(example)),
        fork=find_fork(example, read(baseline), turn) if baseline else None,
        scenarios=len({trial.scenario.id for trial in trials}),
        personas=list(dict.fromkeys(trial.persona for trial in trials)),
        agents=list(dict.fromkeys(trial.agent for trial in trials)),
        trials=[trial.id for trial in trials],
    )


def _reach(trials: Sequence[TrialFacts]) -> str:
    scenarios = len({trial.scenario.id for trial in trials})
    personas = listed(list(dict.fromkeys(trial.persona for trial in trials)), most=3)
    return f"{counted(len(trials), 'trial')} in {counted(scenarios, 'scenario')}, as {personas}"


def _shared_words(texts: Sequence[str]) -> str:
    """What the texts start and end with, around an ellipsis for the part that differs."""
    if len({text.casefold() for text in texts}) == 1:
        return texts[0]
    start = _shared_start(texts)
    end = _shared_start([text[len(start) :][::-1] for text in texts])
    return f"{start}…{end[::-1]}"


def _shared_start(texts: Sequence[str]) -> str:
    """Up to the end of a whole word."""
    return re.sub(r"^\w+", "", commonprefix(texts)[::-1])[::-1]  # noqa: RUF071
