"""Writes causes as regression scenarios, which send the failing words exactly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from anek.errors import Problem, Refused, Unmeasured
from anek.features.writing import step_lines, title
from anek.files import write_atomically
from anek.inputs.text import read_text, shown
from anek.records import Finding, Scenario, Step

_HEADING = "Feature: Wordings that once failed\n  Written by anek explain --pin.\n"
_ANY_REPLY = '    Then the response should match "."'

ReadFeature = Callable[[str], list[Scenario]]


@dataclass
class Pinned:
    added: int = 0
    unwritable: list[str] = field(default_factory=list)
    """Trials whose scenario would not read back as the same test, and so was left out."""


def check_pinnable(path: Path) -> None:
    if path.suffix != ".feature":
        raise Refused(Problem("is not a feature file", "End the name in .feature.", shown(path)))
    if path.exists() and not read_text(path).startswith(_HEADING.partition("\n")[0]):
        hint = "Name a new file, or one that --pin wrote."
        raise Refused(Problem("holds a feature of your own", hint, shown(path)))


def pin(cases: Sequence[tuple[Finding, Scenario]], path: Path, read: ReadFeature) -> Pinned:
    """Adds to the file each scenario that it does not hold yet."""
    text = before = read_text(path) if path.exists() else _HEADING
    pinned = Pinned()
    for finding, scenario in cases:
        steps = _steps(scenario)
        mark = f"  # pinned {sha256(steps.encode()).hexdigest()[:10]}"
        if mark in text:
            continue
        name = title(f"{scenario.title}, with {finding.title}")
        block = f"\n{mark}\n  Scenario: {name}\n{steps}\n"
        if _reads_back(_HEADING + block, scenario, read):
            text += block
            pinned.added += 1
        else:
            pinned.unwritable.append(finding.trial)
    try:
        if text != before:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, [text])
    except OSError as error:
        raise Unmeasured("anek", f"{shown(path)} cannot be written: {error.strerror}") from None
    return pinned


def _steps(scenario: Scenario) -> str:
    script, lines = scenario.script, []
    for fact in script.knowledge:
        lines += step_lines("Given", "the knowledge", fact)
    for step in scenario.steps:
        if step.phase == "when" and (action := script.actions[step.action]).kind == "say_exactly":
            lines += step_lines("When", "the user says exactly", action.text)
        elif step.kind not in ("knowledge", "knowledge_file", "user_knows"):
            lines += _as_written(step)
    # When the agent itself broke, any proper reply passes.
    return "\n".join(lines if scenario.steps[-1].phase == "then" else [*lines, _ANY_REPLY])


def _as_written(step: Step) -> list[str]:
    keyword, text = step.phase.title(), step.text
    if step.attachment is not None and step.attachment.startswith("| "):
        return [f"    {keyword} {text}", *(f"      {row}" for row in step.attachment.split("\n"))]
    if step.attachment is not None:
        body = ['"""', *step.attachment.replace('"""', r"\"\"\"").split("\n"), '"""']
        return [f"    {keyword} {text}", *(f"      {line}" for line in body)]
    # A dataset's value stands in the text unescaped.
    for value in step.args.values():
        if isinstance(value, str) and text.endswith(f' "{value}"'):
            return step_lines(keyword, text.removesuffix(f' "{value}"'), value)
    return [f"    {keyword} {text}"]


def _reads_back(text: str, meant: Scenario, read: ReadFeature) -> bool:
    try:
        found = read(text)
    except Refused:
        return False
    target, last = meant.steps[-1], found[0].steps[-1]
    same_check = target.phase != "then" or (last.kind, last.args) == (target.kind, target.args)
    return len(found) == 1 and found[0].script.actions == meant.script.actions and same_check
