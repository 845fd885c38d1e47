"""What every record shares."""

from collections.abc import Iterable
from math import fsum
from typing import Literal

from pydantic import BaseModel, ConfigDict

from anek.errors import FaultSource

Status = Literal["passed", "failed", "error", "skipped"]


class Record(BaseModel):
    # Building validators on first use keeps start-up short.
    model_config = ConfigDict(defer_build=True)


class Usage(Record):
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    """None when the price is unknown, which is not the same as free."""


def total_usage(usages: Iterable[Usage]) -> Usage:
    """One unknown cost makes the whole cost unknown."""
    parts = list(usages)
    costs = [part.cost_usd for part in parts if part.cost_usd is not None]
    return Usage(
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost_usd=fsum(costs) if len(costs) == len(parts) else None,
    )


class Fault(Record):
    """Why work stopped early. Only a fault of the agent fails a trial; any other is an error."""

    source: FaultSource
    message: str
    timed_out: bool = False

    @property
    def status(self) -> Status:
        return "failed" if self.source == "agent" else "error"
