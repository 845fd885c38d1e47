"""Flags that several commands share. Each is named as its setting is, and is None if not given."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from anek.config.settings import Settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_NEED_THE_PROJECT = ("run", "check", "audit", "explain", "judge", "ui")


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def value(flag: str, metavar: str, help: str, **more: Any) -> Decorator:
    return click.option(flag, metavar=metavar, help=help, **more)


def switch(flag: str, help: str) -> Decorator:
    return click.option(flag, is_flag=True, default=None, help=help)


def _read_headers(_: click.Context, __: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    pairs = [line.partition(":") for line in lines]
    if not all(name.strip() and colon for name, colon, _ in pairs):
        raise click.BadParameter('write it as "Name: value"')
    return {name.strip(): text.strip() for name, _, text in pairs}


config = click.option(
    "--config", type=click.Path(), metavar="FILE", help="In place of ./anek.config.yaml."
)
results_dir = value("--results-dir", "DIR", "Where runs are saved. [default: anek-results]")
personas_dir = value("--personas-dir", "DIR", "The folder of personas. [default: personas]")
offline = click.option(
    "--offline/--online", default=None, help="Make no model call: use anek.lock, else rule voices."
)

header = click.option(
    "--header",
    "headers",
    metavar='"NAME: VALUE"',
    multiple=True,
    callback=_read_headers,
    help="A header for every request to the agent.",
)
timeout = value("--timeout", "SECONDS", "How long one whole reply may take. [default: 60]")
judge_model = value("--judge-model", "PROVIDER/MODEL", "The model that judges.")
max_cost = value("--max-cost", "USD", "Stop when model calls have cost this much.")
rubrics_dir = value("--rubrics-dir", "DIR", "The folder of rubrics. [default: rubrics]")
skip_judged = switch("--skip-judged", "Skip the steps that need a judge.")
named = value("--name", "TEXT", "Only scenarios whose name holds this.", multiple=True)
run_id = value("--run-id", "ID", "The name to save this run under.")
no_save = click.option("--no-save", "save", flag_value=False, default=None, help="Save no run.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Show passing trials too.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

selection = together(
    click.argument("paths", nargs=-1, type=click.Path()),
    value("--tags", "EXPR", 'Only scenarios that match, as in "@smoke and not @slow".'),
    named,
    value("--personas", "A,B", "Narrow tagged scenarios; apply to untagged ones.", multiple=True),
    personas_dir,
)

connection = together(
    value("--agent", "URL|NAME", "The agent to test. Repeat it to compare agents.", multiple=True),
    value("--message-field", "FIELD", "Where the request holds the line. [default: message]"),
    value("--response-path", "PATH", "Where the reply is: a.b or JSONPath. [default: reply]"),
    header,
    timeout,
    value("--concurrency", "N", "Conversations at the agent at once. [default: 10]"),
)

models = together(
    value("--model", "PROVIDER/MODEL", "The model for both voice and judge."),
    value("--voice-model", "PROVIDER/MODEL", "The model that words the lines."),
    judge_model,
    max_cost,
    offline,
)

judge_alone = together(
    judge_model,
    value("--model", "PROVIDER/MODEL", "The same as --judge-model."),
    max_cost,
    click.option("--offline/--online", default=None, help="Use only cached verdicts."),
)

wording = together(
    switch("--fresh", "Reword every line, and update anek.lock."),
    switch("--frozen", "Refuse to add to anek.lock."),
)

scoring = together(
    value("--metrics", "A,B", 'Score these on every trial; "all" for the built-in.', multiple=True),
    rubrics_dir,
    skip_judged,
)

gates = together(
    value("--min-pass-rate", "PERCENT", "Of each scenario's repetitions and rows. [default: 100]"),
    value("--max-persona-gap", "POINTS", "How far a persona may fall below the baseline."),
    value("--min-win-rate", "PERCENT", "What each later agent needs against the first."),
    switch("--fail-on-regression", "Fail when a later agent does worse than the first."),
)


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were typed. click gives an empty tuple for a repeatable one that was not."""
    return {
        name: list(typed) if isinstance(typed, tuple) else typed
        for name, typed in flags.items()
        if typed is not None and typed not in ((), {})
    }


def settings_from(flags: dict[str, Any]) -> "Settings":
    from anek.config.finding import refuse_a_subfolder
    from anek.config.loading import load_settings

    context = click.get_current_context()
    if context.command.name in _NEED_THE_PROJECT and not flags.get("config"):
        refuse_a_subfolder()
    settings = load_settings(**given(flags))
    # The last line of defence: every error that the command prints is scrubbed with these.
    context.meta["secrets"] = settings.secrets
    return settings
