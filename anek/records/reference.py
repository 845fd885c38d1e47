"""The known results that `--reference` holds a run to."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from anek.records.base import Record

AS_WRITTEN = "as written"
BROKE_DOWN = 0
"""Stands among the places of the checks for an agent that gave no proper reply."""


@dataclass(slots=True, kw_only=True)
class KnownResult:
    """How one scenario fared for one persona. Only `key` and `persona` identify it."""

    file: str
    scenario: str
    says: str = ""
    """The first line of an outline's row, which tells it from the others."""
    persona: str
    passed: dict[str, Annotated[str, Field(pattern=r"^\d{1,6}/[1-9]\d{0,5}$")]]
    """Passes out of tries, for each wording."""
    failing: dict[int, str] = field(default_factory=dict)
    """The checks that failed, by their place among the Then steps."""
    key: str
    """A digest of what is said and checked."""


class Reference(Record):
    digest: str
    """Of the whole file, so that shards can tell that they read the same one."""
    results: list[KnownResult]
    """Those of the run's scenarios."""
