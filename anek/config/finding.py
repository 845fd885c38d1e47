"""Notices a command that was typed in a subfolder of the project."""

import os
from pathlib import Path

from anek.config.loading import CONFIG_NAMES
from anek.errors import Problem, Refused


def refuse_a_subfolder() -> None:
    """Going on would silently leave out the project's agents, gates, personas and lock."""
    here = Path.cwd()
    for steps, folder in enumerate([here, *here.parents]):
        name = next((name for name in CONFIG_NAMES if os.path.exists(folder / name)), None)  # noqa: PTH110
        if name and steps:
            above = "/".join([".."] * steps)
            hint = f"Run anek from there: cd {above}\nOr use it here: --config {above}/{name}"
            raise Refused(Problem(f"{name} is not in this folder, but in {above}", hint))
        if name or os.path.exists(folder / ".git"):  # noqa: PTH110  Path.exists can raise
            return
