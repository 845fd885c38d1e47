"""Binds the steps of one scenario, or of one row of an outline, to their definitions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from anek.datasets import column_key
from anek.errors import Refused
from anek.features.placeholders import Template, fill
from anek.inputs.python_file import describe_crash
from anek.records import Script, Step
from anek.secrets import Secrets
from anek.steps.context import Context, unspoken_turn
from anek.steps.matching import Match, Matcher
from anek.steps.registry import Definition, Table
from anek.steps.remembering import REMEMBERED
from anek.steps.setup import UnsetVariable
from anek.steps.suggesting import alike

_ONLY_A_PLACEHOLDER = re.compile(r"<\w[\w -]*>")

_SCRIPT = TypeAdapter(Script)


class Mistake(NamedTuple):
    line: int
    message: str
    hint: str | None


@dataclass
class Bound:
    script: Script = field(default_factory=Script)
    steps: list[Step] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    unset: list[Mistake] = field(default_factory=list)

    def note(self, line: int, error: ValueError | Refused) -> None:
        if isinstance(error, ValueError):
            message, _, hint = str(error).partition("\n")
            kept = self.unset if isinstance(error, UnsetVariable) else self.mistakes
            kept.append(Mistake(line, message, hint or None))
            return
        for problem in error.problems:
            place = ":".join(str(part) for part in (problem.path, problem.line) if part)
            message = f"{place}: {problem.message}" if place else problem.message
            self.mistakes.append(Mistake(line, message, problem.hint))


class _Matched(NamedTuple):
    match: Match
    text: str
    attachment: str | None


class Binder:
    """Binds for one feature file."""

    def __init__(self, matcher: Matcher, secrets: Secrets, folder: Path) -> None:
        self.matcher = matcher
        self.secrets = secrets
        self.folder = folder
        self._unvarying: dict[Template, _Matched] = {}

    def bind(
        self,
        background: Sequence[Template],
        steps: Sequence[Template],
        row: Mapping[str, str] | None,
    ) -> Bound:
        bound = Bound()
        to_validate = []
        for index, template in enumerate((*background, *steps)):
            try:
                matched = self._match(template, row if index >= len(background) else None)
                self._add(bound, template, matched)
            except (ValueError, Refused) as error:
                bound.note(template.step.line, error)
            else:
                to_validate.append((bound.steps[-1], matched.match.definition))
        for step, definition in to_validate:
            try:
                self._validate(definition, step, bound)
            except (ValueError, Refused) as error:
                bound.note(step.line, error)
        if any(action.kind == "remember" for action in bound.script.actions):
            bound.mistakes += _misremembered(bound)
        return bound

    def _validate(self, definition: Definition, step: Step, bound: Bound) -> None:
        if definition.validate:
            definition.validate(step.args)
        if definition.judged and self._has_catalogue:
            # Whether a golden answer stands beside the step is for the grader to say.
            context = Context([unspoken_turn(step.action)], bound.script, golden_answer="?")
            self.matcher.registry.ask(definition, context, step.args)

    @cached_property
    def _has_catalogue(self) -> bool:
        try:
            return bool(self.matcher.registry.catalogue)
        except Refused:
            return False  # The grader reports a broken rubric, once and at its own line.

    def _match(self, template: Template, row: Mapping[str, str] | None) -> _Matched:
        written = template.step
        if row is None or not template.varies:
            if template not in self._unvarying:
                match = self.matcher.match(template.phrase, written.doc_string, written.table)
                if template.phrase.quotes:
                    _refuse_lone_placeholder(match)
                attachment = _show(written.doc_string, written.table)
                self._unvarying[template] = _Matched(match, written.text, attachment)
            return self._unvarying[template]
        for name in template.required:
            if column_key(name) not in row:
                raise ValueError(f"there is no value for <{name}>")
        doc_string, table = template.attachments(row)
        phrase, *others = template.phrases(row)
        if others:
            # Of readings that all fail, the second keeps the row's words, and so explains best.
            phrase = next(filter(self.matcher.knows, [phrase, *others]), others[0])
        match = self.matcher.match(phrase, doc_string, table)
        return _Matched(match, fill(written.text, row), _show(doc_string, table))

    def _add(self, bound: Bound, template: Template, matched: _Matched) -> None:
        definition, args = matched.match.definition, matched.match.args
        if definition.phase != "then":
            self._apply(definition, bound.script, args)
        elif not bound.script.actions and not bound.mistakes:
            hint = 'Put a step such as `When the user says "..."` above it.'
            raise ValueError(f"there is no response to check yet\n{hint}")
        step = Step(
            keyword=template.step.keyword,
            text=matched.text,
            line=template.step.line,
            phase=definition.phase,
            kind=definition.name,
            args=args,
            action=len(bound.script.actions) - 1,
            attachment=matched.attachment,
        )
        bound.steps.append(step)

    def _apply(self, definition: Definition, script: Script, args: dict[str, Any]) -> None:
        offered = {"secrets": self.secrets, "folder": self.folder}
        extras = {name: value for name, value in offered.items() if definition.takes(name)}
        if not definition.custom:
            definition.function(script, **args, **extras)
            return
        before = len(script.actions)
        try:
            definition.function(script, **args, **extras)
            _SCRIPT.validate_json(_SCRIPT.dump_json(script, warnings="error"))
        except Refused:
            raise
        except (Exception, SystemExit) as error:
            crash = " ".join(describe_crash(error).split())
            raise ValueError(f"the step {definition.name} crashed: {crash}") from None
        self.secrets.add_headers(script.headers)
        added, wanted = len(script.actions) - before, int(definition.phase == "when")
        if added != wanted:
            hint = "A When appends exactly one Action to script.actions, and a Given none."
            raise ValueError(f"the step {definition.name} added {added} actions\n{hint}")


def _refuse_lone_placeholder(match: Match) -> None:
    text = match.args.get("line") or match.args.get("goal")
    if match.definition.name in ("says", "tries_to") and _ONLY_A_PLACEHOLDER.fullmatch(str(text)):
        hint = "Only an outline's own steps are filled in. To send this very text: says exactly."
        raise ValueError(f"nothing fills in {text}\n{hint}")


def _show(doc_string: str | None, table: Table | None) -> str | None:
    return "\n".join(f"| {' | '.join(row)} |" for row in table) if table else doc_string


def _misremembered(bound: Bound) -> Iterator[Mistake]:
    """Any other {{text}} is sent as it stands."""
    names = {action.name: at for at, action in enumerate(bound.script.actions) if action.name}
    known: set[str] = set()
    for step in bound.steps:
        for used in REMEMBERED.findall(f"{step.text}\n{step.attachment or ''}"):
            if used in known:
                continue
            if used in names:
                yield Mistake(step.line, f"{{{{{used}}}}} is not remembered yet", None)
            elif meant := next((n for n in names if alike(used.lower(), n.lower())), None):
                hint = f"Did you mean {{{{{meant}}}}}?"
                yield Mistake(step.line, f"nothing is remembered as {{{{{used}}}}}", hint)
        if step.phase == "when" and (name := bound.script.actions[step.action].name):
            known.add(name)
