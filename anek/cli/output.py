"""How every command prints, and the flags that ask for report files."""

import errno
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TextIO, cast

import click

from anek.cli.options import together, value
from anek.errors import Problem, Refused, Unmeasured, counted
from anek.report.text import defuse_ci_commands, printable

if TYPE_CHECKING:
    from rich.console import Console

_PIPED_WIDTH = 120
_MOST_PROBLEMS = 200
_FORMATS = {
    "json": "Write a copy of results.json.",
    "html": "Write a copy of the HTML report.",
    "junit": "Write JUnit XML, for CI.",
    "markdown": "Write a summary for a pull request or a job.",
    "csv": "Write a row for each trial, for a spreadsheet.",
    "sqlite": "Add the run to a SQLite database.",
    "eee": "Write the Every Eval Ever summary.",
}
_TRAILING_SPACES = re.compile(r"(?<! ) +\n")
_PLAIN_GLYPHS = str.maketrans("✓✗·│─━→›–—×−≥≤", "+x.|-=>>--x-><") | {ord("…"): "..."}

format_options = together(*(value(f"--{name}", "FILE", help) for name, help in _FORMATS.items()))


def take_outputs(flags: dict[str, Any]) -> dict[str, Path]:
    """Pops the format flags, and returns the file for each format that was asked for."""
    typed = {name: flags.pop(name, None) for name in _FORMATS}
    return {name: Path(file).expanduser() for name, file in typed.items() if file is not None}


class _Stream:
    """A standard stream that takes any text, and outlives its reader."""

    def __init__(self, stream: TextIO | None) -> None:
        # Python has None for a stream that was closed before it started.
        self._stream = stream = stream or io.StringIO()
        self.encoding = stream.encoding or "utf-8"
        self.isatty = stream.isatty
        self.fileno = stream.fileno

    def write(self, text: str) -> None:
        text = _TRAILING_SPACES.sub("\n", defuse_ci_commands(text))
        if not self.encoding.lower().startswith("utf"):
            text = text.translate(_PLAIN_GLYPHS)
        try:
            self._stream.write(text.encode(self.encoding, "backslashreplace").decode(self.encoding))
            self._stream.flush()
        except OSError as error:
            # Mostly, nobody is reading. The run goes on, and Python's last flush must not fail it.
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if error.errno == errno.ENOSPC and self._stream is sys.stdout:
                raise Unmeasured("anek", f"the output was lost: {error.strerror}") from None

    def flush(self) -> None:
        """Each write is flushed already."""


def console(*, stderr: bool = False) -> "Console":
    """Prints text as text: no markup, emoji codes or highlighting."""
    from rich.console import Console

    stream = _Stream(sys.stderr if stderr else sys.stdout)
    return Console(
        file=cast(IO[str], stream),
        markup=False,
        emoji=False,
        highlight=False,
        width=None if stream.isatty() or "COLUMNS" in os.environ else _PIPED_WIDTH,
        # A CI log may ask for colour, but it cannot be redrawn.
        force_interactive=None if stream.isatty() else False,
    )


def print_text(text: str, *, stderr: bool = False) -> None:
    """Unwrapped, and with its control characters spelled out."""
    console(stderr=stderr).print(printable(text), soft_wrap=True)


def print_error(error: Refused | Unmeasured) -> None:
    context = click.get_current_context(silent=True)
    secrets = context.meta.get("secrets") if context else None
    refusal = error if isinstance(error, Refused) else Refused(Problem(str(error)))
    problems = (secrets.scrub_refusal(refusal) if secrets else refusal).problems
    stream = _Stream(sys.stderr)
    coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    label = click.style("error:", fg="red", bold=True) if coloured else "error:"
    blocks = [f"{label} {printable(text)}" for text in _told_once(problems[:_MOST_PROBLEMS])]
    if len(problems) > 1:
        cut = f" The first {_MOST_PROBLEMS} are shown." if len(problems) > _MOST_PROBLEMS else ""
        blocks.append(f"{counted(len(problems), 'problem')}.{cut}")
    stream.write("\n\n".join(blocks) + "\n")


def _told_once(problems: list[Problem]) -> Iterator[str]:
    """One cause, such as a key that the config lacks, can refuse the same step on many lines."""
    alike: dict[Problem, list[Problem]] = {}
    for problem in problems:
        key = replace(problem, line=None) if problem.line and problem.source else problem
        alike.setdefault(key, []).append(problem)
    for first, *others in alike.values():
        if len(others) > 2:
            yield f"{first}\n    The same on lines {', '.join(str(each.line) for each in others)}."
        else:
            yield from map(str, (first, *others))


def print_json(data: Any) -> None:
    """Plain JSON data or a record, in ASCII so that any console can show it."""
    plain = data.model_dump(mode="json") if hasattr(data, "model_dump") else data
    # JSON has its own way to defuse a CI command, which leaves the value as it was.
    _Stream(sys.stdout).write(json.dumps(plain, indent=2).replace("##", "#\\u0023") + "\n")
