"""The words that break the agent, as `anek explain` proved them or `anek hunt` found them."""

from collections.abc import Iterator, Sequence

from anek.analysis.explanation import CauseGroup
from anek.analysis.results import Results
from anek.analysis.wording import listed
from anek.errors import counted
from anek.records import Finding
from anek.report.answers import answers
from anek.report.blocks import ReportSection, listing

UNFAIR = "The rewording changed the meaning, so the voice is at fault and not the agent."
_MOST_GROUPS = 10
_MOST_FINDINGS = 20


def wording_sections(results: Results) -> Iterator[ReportSection]:
    """For Markdown. The terminal draws these in colour, line by line."""
    said = answers(results)
    if explanation := results.explanation:
        groups = [(_arrowed(group.title), _group(results, group)) for group in explanation.groups]
        proofs = [
            (_arrowed(own.title), _proof(_example(results, own.trials)))
            for own in explanation.causes
        ]
        blocks = [listing("", groups, _MOST_GROUPS)]
        yield ReportSection("Causes", said["causes"], blocks, [listing("", proofs)])
    if results.hunt:
        found = [
            (f"{own.title} as {own.persona}", f"{_pair(own.plain_lines, own.lines)} {own.evidence}")
            for own in results.hunt.findings
        ]
        yield ReportSection("Findings", said["hunt"], [listing("", found, _MOST_FINDINGS)])


def cause(results: Results, trial: str) -> str | None:
    """What experiments showed about that failed trial, in a sentence or two."""
    if (finding := results.finding(trial)) and finding.conclusion != "not_reworded":
        if finding.conclusion != "cause":
            return f"None was found: {finding.message}."
        unfair = f" {UNFAIR}" if finding.unfair else ""
        return f"{_arrowed(finding.title)} ({finding.message}).{unfair}"
    if found := results.hunted(trial):
        return f"{_pair(found.plain_lines, found.lines)} {found.evidence}"
    return None


def _arrowed(title: str) -> str:
    return title.replace('" -> "', '" → "')


def _example(results: Results, trials: Sequence[str]) -> Finding:
    finding = results.finding(trials[0])
    assert finding
    return finding


def _group(results: Results, group: CauseGroup) -> str:
    reach = f"{counted(group.count, 'trial')}, as {listed(group.personas, most=3)}."
    words = f"The words: {listed([_arrowed(own.title) for own in group.causes], most=5)}."
    shown = words if len(group.causes) > 1 else _changed(_example(results, group.trials))
    return " ".join(filter(None, [reach, shown, group.detail, UNFAIR * group.unfair]))


def _proof(finding: Finding) -> str:
    return f"{_changed(finding)} It {finding.message}. {finding.path}:{finding.line}"


def _changed(finding: Finding) -> str:
    pairs = zip(finding.plain_lines, finding.failing_lines, strict=True)
    changed = [(plain, failing) for plain, failing in pairs if plain != failing]
    return _pair([plain for plain, _ in changed], [failing for _, failing in changed])


def _pair(plain: Sequence[str], failing: Sequence[str]) -> str:
    passes, fails = (", then ".join(f'"{line}"' for line in own) for own in (plain, failing))
    return f"{passes} passes, and {fails} fails."
