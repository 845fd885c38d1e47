"""Reads the flags of `anek run` out of pytest's options."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import pytest

from anek.cli import options, run
from anek.cli.output import take_outputs
from anek.commands.outputs import check_outputs
from anek.config.loading import load_settings
from anek.config.settings import Settings
from anek.errors import Refused
from anek.flags import FLAGS
from anek.report.text import defuse_ci_commands, printable
from anek.secrets import Secrets

_LEFT_TO_PYTEST = {flag.name: flag.in_pytest for flag in FLAGS.values() if flag.in_pytest} | {
    "failed": "Use --last-failed.",
    "verbose": "Use pytest's own -v.",
    "resume": "Use `anek run --resume`.",
}


def read_flags(config: pytest.Config) -> tuple[Settings, dict[str, Path], str | None]:
    """The settings, the report files and the run's id."""
    try:
        typed = [word for text in config.getoption("anek_args") for word in _split(text)]
        typed += [f"--agent={agent}" for agent in config.getoption("anek_agent")]
        flags = _parse(config.getini("anek_args")) | _parse(typed)
    except (ValueError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else error
        raise pytest.UsageError(f"--anek-args: {message}") from None
    for name, hint in _LEFT_TO_PYTEST.items():
        if name in flags:
            what = "a path" if name == "paths" else f"--{name.replace('_', '-')}"
            raise pytest.UsageError(f"--anek-args does not take {what}. {hint}")
    outputs, run_id = take_outputs(flags), flags.pop("run_id", None)
    if config.getoption("maxfail") == 1:
        flags["fail_fast"] = True
    with refusing(Secrets()):
        check_outputs(outputs)
        return load_settings(**flags), outputs, run_id and str(run_id)


def as_safe_text(text: object, secrets: Secrets) -> str:
    """pytest prints what it is given, into a terminal or a CI log."""
    if isinstance(text, Refused):
        text = secrets.scrub_refusal(text)
    return defuse_ci_commands(printable(secrets.scrub(str(text))))


@contextmanager
def refusing(secrets: Secrets) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise pytest.UsageError(f"anek: {as_safe_text(refusal, secrets)}") from None


def _split(text: str) -> list[str]:
    """As a shell would, but the backslashes of a Windows path stay."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt" or re.search(r"\\\w", text):
        lexer.escape = ""
    return list(lexer)


def _parse(words: list[str]) -> dict[str, Any]:
    context = run.command.make_context("anek run", list(words), help_option_names=[])
    flags = options.given(context.params)
    return flags if flags["verbose"] else {k: v for k, v in flags.items() if k != "verbose"}
