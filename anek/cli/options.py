"""Makes click options of flags. Each is named as its setting is, and is None if not given."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from anek.flags import FLAGS, Flag

if TYPE_CHECKING:
    from anek.config.settings import Settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_NEED_THE_PROJECT = (
    "run",
    "hunt",
    "chat",
    "check",
    "audit",
    "explain",
    "judge",
    "ui",
    "coverage",
    "draft",
)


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


def settings(*names: str, **reworded: str) -> Decorator:
    """Flags from anek/flags.py, by name or group. A keyword gives a flag other help here."""
    chosen = [
        f for name in (*names, *reworded) for f in FLAGS.values() if name in (f.name, f.group)
    ]
    return together(*(_option(f, reworded.get(f.name, f.help)) for f in dict.fromkeys(chosen)))


def _option(flag: Flag, help: str) -> Decorator:
    if flag.name == "paths":
        return click.argument("paths", nargs=-1, type=click.Path())
    if flag.metavar is None:
        is_on = not flag.spelling.startswith("--no-")
        more: dict[str, Any] = {"is_flag": True} if is_on else {"flag_value": False}
        return click.option(flag.spelling, flag.name, default=None, help=help, **more)
    return click.option(
        flag.spelling,
        flag.name,
        metavar=flag.metavar,
        multiple=flag.many,
        type=click.Path() if flag.metavar in ("FILE", "DIR") else None,
        callback=_read_headers if flag.name == "headers" else None,
        help=help,
    )


run_id = value("--run-id", "ID", "The name to save this run under.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Show passing trials too.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
judge_alone = settings(
    "judge_model",
    "max_cost",
    model="The same as --judge-model.",
    offline="Use only cached verdicts.",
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
