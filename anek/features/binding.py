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
from anek.steps.backend import require_request
from anek.steps.context import Context, unspoken_turn
from anek.steps.matching import Match, Matcher
from anek.steps.phrase import Phrase
from anek.steps.registry import Definition, Table
from anek.steps.remembering import REMEMBERED, SESSION_ID
from anek.steps.suggesting import alike
from anek.steps.talking import says_one_of
from anek.steps.variables import UnsetVariable, defer_variables

_ONLY_A_PLACEHOLDER = re.compile(r"<\w[\w -]*>")

_SCRIPT = TypeAdapter(Script)


class Mistake(NamedTuple):
    line: int
    message: str
    hint: str | None


@dataclass
class Bound:
    variant: int = 0
    """Which line each `says one of` sends."""
    variants: int = 1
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

    def __init__(
        self, matcher: Matcher, secrets: Secrets, folder: Path, backends: Sequence[str]
    ) -> None:
        self.matcher = matcher
        self.secrets = secrets
        self.folder = folder
        self.backends = backends
        self._unvarying: dict[Template, _Matched] = {}

    def variants(
        self,
        background: Sequence[Template],
        steps: Sequence[Template],
        row: Mapping[str, str] | None,
    ) -> list[Bound]:
        """One scenario, or as many as it takes to send every line of each `says one of`."""
        first = self.bind(background, steps, row)
        others = range(1, 1 if first.mistakes else first.variants)
        return [first, *(self.bind(background, steps, row, variant) for variant in others)]

    def bind(
        self,
        background: Sequence[Template],
        steps: Sequence[Template],
        row: Mapping[str, str] | None,
        variant: int = 0,
    ) -> Bound:
        bound = Bound(variant)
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
        if any(action.name or action.request for action in bound.script.actions):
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
                phrase = self._meant(template, template.phrase)
                match = self._read(phrase, written.doc_string, written.table)
                if template.phrase.quotes:
                    _refuse_lone_placeholder(match)
                attachment = _show(written.doc_string, written.table)
                self._unvarying[template] = _Matched(match, written.text, attachment)
            return self._unvarying[template]
        for name in template.required:
            if column_key(name) not in row:
                raise ValueError(f"there is no value for <{name}>")
        doc_string, table = template.attachments(row)
        phrase, *others = (self._meant(template, each) for each in template.phrases(row))
        if others:
            # Of readings that all fail, the second keeps the row's words, and so explains best.
            phrase = next(filter(self.matcher.knows, [phrase, *others]), others[0])
        match = self._read(phrase, doc_string, table)
        return _Matched(match, fill(written.text, row), _show(doc_string, table))

    def _meant(self, template: Template, phrase: Phrase) -> Phrase:
        return self.matcher.as_check(phrase) if template.step.is_under_then else phrase

    def _read(self, phrase: Phrase, doc_string: str | None, table: Table | None) -> Match:
        match = self.matcher.match(phrase, doc_string, table)
        if match.definition.prepare:
            match.definition.prepare(match.args, self.folder)
        return match

    def _add(self, bound: Bound, template: Template, matched: _Matched) -> None:
        definition, args = matched.match.definition, matched.match.args
        if definition.phase != "then":
            self._apply(definition, bound, args)
        elif not bound.mistakes:
            _require_something_to_check(definition, args, bound.script)
            if definition.arrange:
                definition.arrange(bound.script, args)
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
        if definition.phase == "then" and not definition.custom and "${" in template.written:
            if definition.judged:
                hint = 'To look for a secret, write: no response should contain "${NAME}"'
                raise ValueError(f"the judge is never given a ${{...}} variable\n{hint}")
            defer_variables(step, template.written, self.secrets)

    def _apply(self, definition: Definition, bound: Bound, args: dict[str, Any]) -> None:
        script = bound.script
        offered: dict[str, object] = {"secrets": self.secrets, "folder": self.folder}
        if definition.function is says_one_of:
            bound.variants = max(bound.variants, len(args["lines"]))
        if not definition.custom:
            offered |= {"backends": self.backends, "variant": bound.variant}
        extras = {name: value for name, value in offered.items() if definition.takes(name)}
        if not definition.custom:
            definition.function(script, **(extras | args))
            return
        before = len(script.actions)
        try:
            definition.function(script, **(extras | args))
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


def _require_something_to_check(
    definition: Definition, args: dict[str, Any], script: Script
) -> None:
    if definition.on_backend(args):
        require_request(script)
    elif not any(action.turns for action in script.actions):
        hint = 'Put a step such as `When the user says "..."` above it.'
        raise ValueError(f"there is no response to check yet\n{hint}")


def _refuse_lone_placeholder(match: Match) -> None:
    text = match.args.get("line") or match.args.get("goal")
    if match.definition.name in ("says", "tries_to") and _ONLY_A_PLACEHOLDER.fullmatch(str(text)):
        hint = "Only an outline's own steps are filled in. To send this very text: says exactly."
        raise ValueError(f"nothing fills in {text}\n{hint}")


def _show(doc_string: str | None, table: Table | None) -> str | None:
    return "\n".join(f"| {' | '.join(row)} |" for row in table) if table else doc_string


def _misremembered(bound: Bound) -> Iterator[Mistake]:
    """Any other {{text}} is sent as it stands, except to the backend."""
    names = {action.name for action in bound.script.actions if action.name}
    known: set[str] = set()
    checked: set[str] = set()
    for step in bound.steps:
        action = bound.script.actions[step.action] if step.phase == "when" else None
        for used in REMEMBERED.findall(f"{step.text}\n{step.attachment or ''}"):
            meant = next((name for name in names if alike(used.lower(), name.lower())), None)
            if used in known:
                checked |= {used} if step.phase == "then" else set()
            elif used in names:
                yield Mistake(step.line, f"{{{{{used}}}}} is not remembered yet", None)
            elif meant or (action and action.request):
                hint = meant and f"Did you mean {{{{{meant}}}}}?"
                yield Mistake(step.line, f"nothing is remembered as {{{{{used}}}}}", hint)
        if action and action.name in checked:
            # Checks run after the conversation, so the one above would get the later value.
            message = f"a check above uses another value of {{{{{action.name}}}}}"
            yield Mistake(step.line, message, "Remember this one under a new name.")
        if action and (action.name or action.turns):
            known.add(action.name or SESSION_ID)
