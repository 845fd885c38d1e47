"""Fills in ${VAR} from the environment, in the config and in steps."""

import os
import re
from collections.abc import Callable

from anek.errors import Problem
from anek.secrets import Secrets

VARIABLE = re.compile(r"\$(\$)?\{([A-Za-z_]\w*)(?::-([^}]*))?\}")


def expand_variables(text: str, secrets: Secrets, on_unset: Callable[[Problem], None]) -> str:
    """Takes ${VAR} and ${VAR:-default}. $${VAR} is the text ${VAR}, and an unset one stays."""

    def fill(match: re.Match[str]) -> str:
        escaped, name, default = match.groups()
        if escaped:
            return match[0][1:]
        if found := os.environ.get(name, "").strip():
            secrets.add_variable(name, found)
            return found
        if default is not None:
            secrets.add_named(name, default)
            return default
        message = f"the environment variable {name} is not set"
        on_unset(Problem(message, f"Set it: export {name}=..."))
        return match[0]

    return VARIABLE.sub(fill, text)
