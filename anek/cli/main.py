"""The `anek` command."""

from importlib import import_module
from typing import Any

import click

from anek import __version__
from anek.errors import ExitCode, Refused, Unmeasured, did_you_mean

CRASHED = "anek itself broke. Please report it, with this:"
# As --help lists them. Each is the `command` of the module with its name.
_GROUPS = {
    "Get started": ["demo", "init", "chat"],
    "Write tests": ["steps", "check", "personas", "audit", "import"],
    "Start from chat logs": ["coverage", "draft"],
    "Run them": ["run", "hunt", "explain"],
    "Read the results": ["report", "compare", "ui"],
    "Work on the judge": ["judge", "calibrate", "prompts"],
    "Editors and shells": ["schema", "completion"],
}
COMMANDS = [name for names in _GROUPS.values() for name in names]


def _load(name: str) -> click.Command:
    module = "import_arksim" if name == "import" else name
    command: click.Command = import_module(f"anek.cli.{module}").command
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(n.ljust(width), _load(n).get_short_help_str(200)) for n in names]
                )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        typed = args[0]
        if typed not in COMMANDS and not typed.startswith("-") and not ctx.resilient_parsing:
            is_a_feature = ".feature" in typed or typed.startswith("features")
            hint = did_you_mean("run" if is_a_feature or typed == "test" else typed, COMMANDS)
            ctx.fail(f"No such command {typed!r}. {hint}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (Refused, Unmeasured) as error:
            from anek.cli.output import print_error

            print_error(error)
            ctx.exit(ExitCode.REFUSED if isinstance(error, Refused) else ExitCode.ERROR)
        except KeyboardInterrupt:
            ctx.exit(ExitCode.INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise  # click ends these quietly.
        except Exception as error:
            # Python's own exit code, 1, would blame the agent, and its traceback hides no secret.
            from traceback import format_exc

            from anek.cli.output import print_error

            about_a_file = isinstance(error, OSError) and error.filename
            message = str(error) if about_a_file else f"{CRASHED}\n{format_exc().rstrip()}"
            print_error(Unmeasured("anek", message))
            ctx.exit(ExitCode.ERROR)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="anek")
def main() -> None:
    """Test AI agents with plain Gherkin, in the voice of every kind of user.

    New here? Run `anek demo`, then `anek init`.
    """
