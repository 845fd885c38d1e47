"""A feature file's lines, and the mistakes found in them."""

import re
from pathlib import Path

from anek.errors import Problem
from anek.inputs.text import shown
from anek.secrets import Secrets, names_a_secret
from anek.steps.phrase import read_phrase

_SETS_SOMETHING = re.compile(r"hea?der|field|bearer|authorization|\bx-|api.?key|://", re.I)
_SHORTEST_TOKEN = 8


class Source:
    def __init__(self, path: Path, text: str, secrets: Secrets) -> None:
        self.path = shown(path)
        self.folder = path.parent
        self.lines = text.removesuffix("\n").split("\n")
        self.problems: list[Problem] = []
        self.dropped_lines: set[int] = set()
        self.secrets = secrets

    def problem(self, line: int, message: str, hint: str | None = None) -> Problem:
        line = min(line, len(self.lines))
        text = self.lines[line - 1]
        self._hide_secrets_in(text)
        scrub = self.secrets.scrub
        return Problem(scrub(message), scrub(hint), self.path, line, scrub(text))

    def report(self, line: int, message: str, hint: str | None = None) -> None:
        self.problems.append(self.problem(line, message, hint))

    def drop(self, line: int, message: str, hint: str | None = None) -> None:
        """Reports a line that is left out. What then seems to be missing is no new mistake."""
        self.report(line, message, hint)
        self.dropped_lines.add(line)

    def lost_any_of(self, *spans: range) -> bool:
        dropped = self.dropped_lines
        return bool(dropped) and any(not dropped.isdisjoint(span) for span in spans)

    def _hide_secrets_in(self, text: str) -> None:
        """A mistyped set-up step never ran, so nothing has noted its secret yet."""
        if not _SETS_SOMETHING.search(text):
            return
        quotes = read_phrase(text).quotes
        for name, value in zip(("", *quotes), quotes, strict=False):
            if "${" not in value:
                self.secrets.add_headers({name: value})
            self.secrets.add_url(value if "://" in value else "")
        words = re.findall(r"(?<![\w{])[\w.~+/=-]+", text)
        named = next((at for at, word in enumerate(words) if names_a_secret(word)), len(words))
        for word in words[named + 1 :]:
            if len(word) >= _SHORTEST_TOKEN:
                self.secrets.add(word)
