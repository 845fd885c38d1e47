"""Test AI agents with plain Gherkin, in the voice of every kind of user."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from anek.analysis.results import Results as Results
    from anek.commands.run import run as run
    from anek.commands.run import run_async as run_async
    from anek.drivers.hosted.tools import tool as tool
    from anek.drivers.python.returned import Reply as Reply
    from anek.errors import Refused as Refused
    from anek.judge.custom import metric as metric
    from anek.records import ToolCall as ToolCall
    from anek.steps.context import Context as Context
    from anek.steps.context import Outcome as Outcome
    from anek.steps.registry import step as step

# Loaded on first use, so that `anek --help` pays for none of it.
_HOMES = {
    "Context": "anek.steps.context",
    "Outcome": "anek.steps.context",
    "Refused": "anek.errors",
    "Reply": "anek.drivers.python.returned",
    "Results": "anek.analysis.results",
    "ToolCall": "anek.records",
    "metric": "anek.judge.custom",
    "run": "anek.commands.run",
    "run_async": "anek.commands.run",
    "step": "anek.steps.registry",
    "tool": "anek.drivers.hosted.tools",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'anek' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
