"""Failures and errors grouped by cause, and failure labels grouped by label, worst first."""

import re
from collections.abc import Collection, Hashable, Sequence
from typing import get_args

from anek.analysis.results import Cause, LabelGroup
from anek.analysis.trials import grouped
from anek.analysis.wording import reach, whole_step
from anek.errors import shorten
from anek.records import Fault, Severity, TrialResult, Verdict

SEVERITIES: tuple[Severity, ...] = get_args(Severity)

_TITLE_LENGTH = 200
# Past its opening words, what follows a colon or a quote is one trial's detail, such as a body.
_DETAIL = re.compile(r"""(?<=.{16})(?::\s|\s["'`{\[<]|\n).*""", re.DOTALL)
# Three digits alone are kept, because 500 and 401 are different causes.
_NUMBER = re.compile(r"(?<![\w.])(?![1-5]\d\d\b(?!\.\d))\w*\d[\w.,-]*")


def causes(trials: Sequence[TrialResult], allowed: Collection[str]) -> list[Cause]:
    troubled = [(t, _first_trouble(t)) for t in trials if t.status in ("failed", "error")]
    groups = grouped(troubled, lambda pair: (pair[0].status, _cause_key(*pair)))
    found = [_cause(group, allowed) for group in groups.values()]
    return sorted(
        found, key=lambda c: (c.allowed, c.status == "error", -len(c.trials), c.title, c.message)
    )


def label_groups(trials: Sequence[TrialResult]) -> list[LabelGroup]:
    """From the trials of one agent."""
    labelled = [(trial, failure) for trial in trials for failure in trial.failures]
    labelled_turns = sum([trial.labelled_turns for trial in trials])
    groups = []
    for group in grouped(labelled, lambda pair: (pair[1].label, pair[1].severity)).values():
        first = group[0][1]
        hit = list({trial.id: trial for trial, _ in group}.values())
        groups.append(
            LabelGroup(
                label=first.label,
                severity=first.severity,
                agent=hit[0].agent,
                turns=len(group),
                labelled_turns=labelled_turns,
                reason=first.reason,
                quote=None if first.quote_found is False else first.quote,
                reach=reach(hit),
                personas=list(dict.fromkeys(trial.persona for trial in hit)),
                trials=[trial.id for trial in hit],
            )
        )
    return groups


def worst_label_first(group: LabelGroup) -> tuple[int, int, str]:
    return SEVERITIES.index(group.severity), -group.turns, group.label


def _first_trouble(trial: TrialResult) -> Verdict | Fault:
    """A fault comes first: a check on a broken conversation is not the thing to mend."""
    if trial.fault and trial.fault.status == trial.status:
        return trial.fault
    step = next((step for step in trial.steps if step.status == trial.status), None)
    source = "agent" if trial.status == "failed" else "anek"
    return step or Fault(source=source, message="no reason was recorded")


def _cause_key(trial: TrialResult, trouble: Verdict | Fault) -> Hashable:
    if isinstance(trouble, Fault):
        return trouble.source, _NUMBER.sub("#", _DETAIL.sub("", trouble.message[:_TITLE_LENGTH]))
    # Rows fill one step with different words.
    if trial.row is not None:
        return trial.path, trouble.line
    return whole_step(trouble).casefold()


def _cause(group: Sequence[tuple[TrialResult, Verdict | Fault]], allowed: Collection[str]) -> Cause:
    trials = [trial for trial, _ in group]
    first = group[0][1]
    texts = [t.message if isinstance(t, Fault) else whole_step(t) for _, t in group]
    return Cause(
        status="failed" if trials[0].status == "failed" else "error",
        source=first.source if isinstance(first, Fault) else "check",
        title=shorten(" ".join(_shared_words(texts).split()), _TITLE_LENGTH),
        message=first.message,
        hint=None if isinstance(first, Fault) else first.hint,
        reach=reach(trials),
        allowed=all(trial.id in allowed for trial in trials),
        scenarios=len({trial.scenario_id for trial in trials}),
        personas=list(dict.fromkeys(trial.persona for trial in trials)),
        agents=list(dict.fromkeys(trial.agent for trial in trials)),
        trials=[trial.id for trial in trials],
    )


def _shared_words(texts: Sequence[str]) -> str:
    """What the texts start and end with, around an ellipsis for the part that differs."""
    if len({text.casefold() for text in texts}) == 1:
        return texts[0]
    start = _shared_start(texts)
    end = _shared_start([text[len(start) :][::-1] for text in texts])
    return f"{start}…{end[::-1]}"


def _shared_start(texts: Sequence[str]) -> str:
    """Up to the end of a whole word."""
    first, last = min(texts), max(texts)
    size = next(
        (i for i, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first)
    )
    return re.sub(r"^\w+", "", first[:size][::-1])[::-1]
