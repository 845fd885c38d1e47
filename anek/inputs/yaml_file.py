"""Reads YAML as it was typed: every scalar stays text, and every value knows its line."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from anek.errors import Problem, Refused
from anek.inputs.text import MAX_FILE_BYTES, read_text, shown

MAX_DEPTH = 50
MAX_ALIASED_VALUES = 100_000
# A long text counts as many values, or a few aliases of it would fill the memory.
_CHARACTERS_PER_VALUE = 100
_CURLY_QUOTED = re.compile(r"“([^“”]*)”|‘([^‘’]*)’")
_ODD_INDENT = re.compile(r"^[\t\u00a0][\t\u00a0 ]*", re.MULTILINE)
_TAB_INDENT = re.compile(r"^\t[\t ]*+[^\s#]", re.MULTILINE)
_SPACE_INDENT = re.compile(r"^ ++[^\s#]", re.MULTILINE)
_TAB_WIDTHS = (2, 4, 6, 8)
_NO_BREAK_AFTER_MARK = re.compile(r"^( *+(?:(?:- )?[\w-]++:|-))\u00a0", re.MULTILINE)

KeyPath = tuple[str | int, ...]


class Unquoted(str):
    """A scalar typed without quotes. It is text, unless its place calls for typed JSON."""

    __slots__ = ()


@dataclass
class Document:
    path: str
    data: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    source: list[str] = field(default_factory=list)
    """Empty for a file that may hold secrets, so that no message quotes it."""

    def problem(self, at: KeyPath, message: str, hint: str | None = None) -> Problem:
        """A problem on the line of the value at that key path, or of its nearest parent."""
        while at and at not in self.lines:
            at = at[:-1]
        return self.problem_on(self.lines.get(at, 1), message, hint)

    def problem_on(self, line: int, message: str, hint: str | None = None) -> Problem:
        source = self.source[line - 1] if line <= len(self.source) else None
        return Problem(message, hint, self.path, line, source)


def read_yaml(path: Path, *, quotable: bool = True, limit: int = MAX_FILE_BYTES) -> Document:
    return parse_yaml(read_text(path, limit=limit), shown(path), quotable=quotable)


def parse_yaml(text: str, path: str, *, quotable: bool = True) -> Document:
    """YAML forbids tab indents, but editors type them. Where all indents are tabs, two columns
    line up with "- ". Among spaces a tab has no known width, so it must have only one reading."""
    if "\t" not in text or not ((tab := _TAB_INDENT.search(text)) and _SPACE_INDENT.search(text)):
        return _parse(text, path, quotable, tab_width=2)
    readings, refusals = [], []
    for width in _TAB_WIDTHS:
        try:
            readings.append(_parse(text, path, quotable, tab_width=width))
        except Refused as refusal:
            refusals.append(refusal)
    if readings and all(each.data == readings[0].data for each in readings):
        return readings[0]
    message = "this line is indented with a tab and others with spaces, so its depth is unclear"
    line = text.count("\n", 0, tab.start()) + 1
    problem = Problem(message, "Indent it with spaces.", path, line)
    raise Refused(problem, *(() if readings else refusals[0].problems))


def _parse(text: str, path: str, quotable: bool, *, tab_width: int) -> Document:
    text = _ODD_INDENT.sub(lambda indent: " " * len(indent[0].expandtabs(tab_width)), text)
    text = _NO_BREAK_AFTER_MARK.sub(r"\1 ", text)
    document = Document(path, source=text.split("\n") if quotable else [])
    builder = _Builder(document)
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            builder.take(event)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        if "nesting depth" in cause:  # The parser looks ahead, and may meet its own limit first.
            raise builder.too_deep() from None
        hint = "Check the indentation, and put quotes around text that holds : # { [ * or @."
        line = mark.line + 1 if mark else 1
        raise Refused(document.problem_on(line, f"is not valid YAML: {cause}", hint)) from None
    return document


@dataclass
class _Open:
    """A mapping or list whose end has not come yet."""

    value: dict[str, Any] | list[Any]
    at: KeyPath
    anchor: str | None
    key: str | None = None
    size: int = 1
    height: int = 1
    merged: dict[str, Any] = field(default_factory=dict)


class _Builder:
    """Builds from events, without recursion, so that limits apply before any harm is done."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.stack: list[_Open] = []
        self.anchors: dict[str | None, tuple[Any, int, int]] = {}
        self.aliased = 0
        self.line = 1

    def take(self, event: yaml.Event) -> None:
        self.line = event.start_mark.line + 1 if event.start_mark else self.line
        if isinstance(event, yaml.ScalarEvent):
            self._scalar(event)
        elif isinstance(event, yaml.CollectionStartEvent):
            self._check_depth(1)
            value: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
            self.stack.append(_Open(value, self._place(), event.anchor))
        elif isinstance(event, yaml.CollectionEndEvent):
            done = self.stack.pop()
            if isinstance(done.value, dict) and done.merged:
                done.value = done.merged | done.value
            self.anchors[done.anchor] = (done.value, done.size, done.height)
            self._put(done.value, done.size, done.height)
        elif isinstance(event, yaml.AliasEvent):
            self._alias(event)

    def _scalar(self, event: yaml.ScalarEvent) -> None:
        top = self.stack[-1] if self.stack else None
        text = event.value
        if not event.style:
            curly = _CURLY_QUOTED.fullmatch(text)
            text = (curly[1] or curly[2] or "") if curly else Unquoted(text)
        if top and isinstance(top.value, dict) and top.key is None:
            if text in top.value:
                raise self._refusal(f'"{text}" is set twice', "Keep one of the two.")
            top.key = str(text)
            self.document.lines[*top.at, top.key] = self.line
            return
        self._place()
        value = None if isinstance(text, Unquoted) and not text else text
        size = 1 + len(text) // _CHARACTERS_PER_VALUE
        self.anchors[event.anchor] = (value, size, 0)
        self._put(value, size, 0)

    def _alias(self, event: yaml.AliasEvent) -> None:
        if event.anchor not in self.anchors:
            hint = "Put quotes around text that starts with *."
            raise self._refusal(f"*{event.anchor} names no anchor above it", hint)
        value, size, height = self.anchors[event.anchor]
        self.aliased += size
        if self.aliased > MAX_ALIASED_VALUES:
            raise self._refusal(f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values")
        self._check_depth(height)
        self._place()
        self._put(value, size, height)

    def _place(self) -> KeyPath:
        if not self.stack:
            if self.document.data is not None:
                raise self._refusal("holds a second document", 'Remove the "---" line above.')
            return ()
        top = self.stack[-1]
        if isinstance(top.value, list):
            self.document.lines[*top.at, len(top.value)] = self.line
            return (*top.at, len(top.value))
        if top.key is None:
            hint = 'Put quotes around text with braces, as in "{{message}}".'
            raise self._refusal("a key must be plain text", hint)
        return (*top.at, top.key)

    def _put(self, value: Any, size: int, height: int) -> None:
        if not self.stack:
            self.document.data = value
            return
        top = self.stack[-1]
        top.size += size
        top.height = max(top.height, height + 1)
        if isinstance(top.value, list):
            top.value.append(value)
        elif top.key == "<<":
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise self._refusal('"<<" can only merge in a mapping')
                top.merged = source | top.merged
        elif top.key is not None:
            top.value[top.key] = value
        top.key = None

    def _check_depth(self, added: int) -> None:
        if len(self.stack) + added > MAX_DEPTH:
            raise self.too_deep()

    def too_deep(self) -> Refused:
        return self._refusal(f"is nested past the limit of {MAX_DEPTH} levels")

    def _refusal(self, message: str, hint: str | None = None) -> Refused:
        return Refused(self.document.problem_on(self.line, message, hint))
