"""Lets a check hold ${VAR}, without its value ever being saved with the step."""

import os
from typing import Any

from anek.errors import Problem, Unmeasured
from anek.inputs.variables import VARIABLE, expand_variables
from anek.records import Step
from anek.secrets import Secrets


class UnsetVariable(ValueError):
    """Refuses only a run that selects the scenario."""


def expand(value: str, secrets: Secrets, more_hint: str = "") -> str:
    def refuse(problem: Problem) -> None:
        raise UnsetVariable(f"{problem.message}\n{problem.hint}{more_hint}")

    return expand_variables(value, secrets, refuse)


def defer_variables(step: Step, written: str, secrets: Secrets) -> None:
    """Puts {{$VAR}} in the step's args for each ${VAR} in `written`, the step as it was typed.

    One that only a dataset's value brought in stays text.
    """
    standing_for = {}
    for typed in VARIABLE.finditer(written):
        escaped, name, _ = typed.groups()
        value = expand(typed[0], secrets, f"\nFor the text itself, write ${typed[0]}.")
        if not escaped and os.environ.get(name, "").strip():
            step.variables += (name,)
            value = f"{{{{${name}}}}}"
        elif not value:
            raise UnsetVariable(f"{typed[0]} is empty, so the step would check nothing")
        standing_for[typed[0]] = value

    def replaced(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: replaced(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(replaced, value))
        if isinstance(value, str):
            return VARIABLE.sub(lambda found: standing_for.get(found[0], found[0]), value)
        return value

    step.args = replaced(step.args)


def variable_values(step: Step, secrets: Secrets) -> dict[str, str]:
    """What each {{$VAR}} of the step stands for now."""
    try:
        return {f"${name}": expand(f"${{{name}}}", secrets) for name in step.variables}
    except UnsetVariable as unset:
        raise Unmeasured("setup", str(unset).replace("\n", ". ")) from None
