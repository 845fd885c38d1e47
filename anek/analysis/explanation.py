"""The causes that `anek explain` proved, grouped so that the main finding comes first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from pydantic import Field

from anek.analysis.hunting.verdict import found_trials
from anek.errors import counted, shorten
from anek.records import Change, Finding, Record, Run, Spend, Trial

GroupedBy = Literal["phrase", "word", "habit", "reply"]
"""Of two groups of one size, that of the earlier kind says more, and is chosen."""
_Trait = tuple[GroupedBy, str]

_HABITS = {
    "typo": "A typo",
    "filler": "A filler word",
    "omission": "Leaving out small words",
    "opening": "An opening before the request",
    "closing": "A closing after the request",
    "language": "A phrase in another language",
}
_SMALL_WORD = re.compile(r".|an|the|my|me|to|of|in|on|at|it|is|am|do|for|and|was|you|\w+['’]\w+")
_REPLY_IN_A_TITLE = 100


class SharedCause(Record):
    title: str = Field(description='The proven words, as in "password" -> "pw".')
    count: int
    personas: list[str]
    trials: list[str]
    unfair: bool = Field(description="The wording changed the meaning: the voice is at fault.")


class CauseGroup(SharedCause):
    """Failures that have something in common. Each proven failure is in one group."""

    by: GroupedBy = Field(
        description="They share the persona's phrase, a lost word, a habit or the wrong reply."
    )
    detail: str = Field(description="A sentence on what else most of them share. May be empty.")
    causes: list[SharedCause] = Field(description="Those of this group, the most common first.")


class ProvenCauses(Record):
    summary: str = Field(description='As in "5 of 6 failures traced to 4 causes."')
    groups: list[CauseGroup] = Field(description="The largest first, and unfair ones last.")
    causes: list[SharedCause] = Field(description="Each distinct cause, the most common first.")
    findings: list[Finding] = Field(description="One for each failed trial that was looked at.")
    left_out: int = Field(description="Failed trials that were not looked at.")


class Explanation(ProvenCauses):
    """What `anek explain --json` prints."""

    run: str
    budget: int
    spend: list[Spend]


def saved_causes(run: Run) -> ProvenCauses | None:
    if not run.findings:
        return None
    trials = (trial.id for trial in run.header.plan.trials)
    findings = [run.findings[id] for id in trials if id in run.findings]
    return proven_causes(findings, sum(t.id not in run.findings for t in open_to_explain(run)))


def open_to_explain(run: Run) -> list[Trial]:
    """The failed trials, less follow-up tries and what a hunt has put down to chance."""
    if run.header.hunt:
        return found_trials(run)
    return [t for t in run.header.plan.trials if not t.of and run.status(t.id) == "failed"]


def proven_causes(findings: Sequence[Finding], left_out: int) -> ProvenCauses:
    proven = [finding for finding in findings if finding.conclusion == "cause"]
    fair, unfair = ([f for f in proven if f.unfair == wanted] for wanted in (False, True))
    causes = _causes(proven)
    failures = counted(len(findings), "failure")
    traced = sum(not cause.unfair for cause in causes)
    summary = f"{len(fair):,} of {failures} traced to {counted(traced, 'cause')}."
    if not fair:
        summary = f"0 of {failures} traced to a cause."
    if unfair:
        summary += f" In {len(unfair):,}, the voice changed the meaning."
    if errors := sum(finding.conclusion == "error" for finding in findings):
        summary += f" {errors:,} could not be measured."
    return ProvenCauses(
        summary=summary,
        groups=[*_groups(fair), *_groups(unfair)],
        causes=causes,
        findings=list(findings),
        left_out=left_out,
    )


def _causes(findings: Sequence[Finding]) -> list[SharedCause]:
    alike: dict[tuple[bool, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        alike[finding.unfair, finding.title.casefold()].append(finding)
    causes = [_cause(members[0].title, members) for members in alike.values()]
    return sorted(causes, key=lambda cause: (cause.unfair, -cause.count))


def _cause(title: str, members: Sequence[Finding]) -> SharedCause:
    return SharedCause(
        title=title,
        count=len(members),
        personas=list(dict.fromkeys(finding.persona for finding in members)),
        trials=[finding.trial for finding in members],
        unfair=members[0].unfair,
    )


def _groups(findings: Sequence[Finding]) -> Iterator[CauseGroup]:
    """Again and again, the most failures that share a trait and are in no group yet."""
    traits = {finding.trial: _traits(finding) for finding in findings}
    sharing: dict[_Trait, dict[str, Finding]] = defaultdict(dict)
    for finding in findings:
        for trait in traits[finding.trial]:
            sharing[trait][finding.trial] = finding
    ranks = {by: -rank for rank, by in enumerate(get_args(GroupedBy))}
    while sharing:
        best = max(sharing, key=lambda trait: (len(sharing[trait]), ranks[trait[0]]))
        members = list(sharing[best].values())
        yield _group(best[0], traits[members[0].trial][best], members)
        for member in members:
            for trait in traits[member.trial]:
                del sharing[trait][member.trial]
                if not sharing[trait]:
                    del sharing[trait]


def _traits(finding: Finding) -> dict[_Trait, str]:
    """All that a finding could share with others, each with the title of such a group."""
    traits: dict[_Trait, str] = {("phrase", finding.title.casefold()): finding.title}
    for change in finding.changes:
        traits["phrase", str(change).casefold()] = str(change)
        if habit := _habit(change):
            traits["habit", habit] = habit
        if change.kind in ("swap", "typo"):
            for word in sorted(_words(change.plain) - _words(change.worded)):
                traits["word", word] = f'Another word or spelling for "{word}"'
    if reply := _reply(finding):
        traits["reply", re.sub(r"\d+", "#", finding.reply)] = f'The wrong reply "{reply}"'
    return traits


def _group(by: GroupedBy, title: str, members: Sequence[Finding]) -> CauseGroup:
    causes = _causes(members)
    if len(causes) == 1:
        by, title = "phrase", causes[0].title
    return CauseGroup(
        **dict(_cause(title, members)), by=by, detail=_detail(by, members), causes=causes
    )


def _detail(by: GroupedBy, members: Sequence[Finding]) -> str:
    """The reply of a group that shares words, or the habit of a group that shares its reply."""
    if by == "reply":
        habits = (dict.fromkeys(map(_habit, each.changes)) for each in members)
        seen = [f"came from {habit.lower()}" for own in habits for habit in own if habit]
    else:
        seen = [f'got the reply "{reply}"' for each in members if (reply := _reply(each))]
    for what, count in Counter(seen).most_common(1):
        if count > 1 and 2 * count >= len(members):
            who = f"All {count:,}" if count == len(members) else f"{count:,} of these"
            return f"{who} {what}" + ("" if what.endswith(('."', '!"', '?"')) else ".")
    return ""


def _habit(change: Change) -> str | None:
    return _HABITS.get("language" if change.other_language else change.kind)


def _reply(finding: Finding) -> str:
    return shorten(" ".join(finding.reply.split()), _REPLY_IN_A_TITLE)


def _words(text: str) -> set[str]:
    words = re.findall(r"\w+(?:['’]\w+)?", text.casefold())
    return {word for word in words if not _SMALL_WORD.fullmatch(word)}
