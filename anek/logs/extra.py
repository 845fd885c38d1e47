"""Says how to install the `logs` extra, where a command finds it missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from anek.errors import Problem, Refused


@contextmanager
def needs_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        hint = (
            'Install it from a clone of anek, with: pip install "PATH_TO_ANEK[logs]"\n'
            'or from its repository, with: pip install "anek[logs] @ git+URL"'
        )
        message = f"working with logs needs anek's logs extra, and {error.name} is missing"
        raise Refused(Problem(message, hint)) from None
