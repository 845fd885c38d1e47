"""`@anek.tool`: a Python function that a hosted agent may call."""

import inspect
import re
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, overload

from pydantic import TypeAdapter, ValidationError, validate_call
from pydantic_core import to_jsonable_python

from anek.errors import Problem, Refused
from anek.inputs.python_file import describe_crash, load_module, load_object
from anek.inputs.worker import Worker
from anek.llm.protocol import ToolSpec

_MARK = "__anek_tool__"
# What both APIs allow in a tool's name.
_NOT_IN_A_NAME = re.compile(r"[^a-zA-Z0-9_-]")
_LONGEST_NAME = 64

F = TypeVar("F", bound=Callable[..., Any])


class ToolFailed(Exception):
    """The model is told this, and may try something else."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    run: Callable[[dict[str, Any]], Awaitable[Any]]
    """Returns JSON data, or raises ToolFailed."""
    origin: str

    @property
    def spec(self) -> ToolSpec:
        name = _NOT_IN_A_NAME.sub("_", self.name)[:_LONGEST_NAME]
        return ToolSpec(name, self.description, self.schema)


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(*, name: str | None = None, description: str | None = None) -> Callable[[F], F]: ...
def tool(
    function: F | None = None, /, *, name: str | None = None, description: str | None = None
) -> F | Callable[[F], F]:
    """Marks a function, sync or async. The model sees its name, docstring and type hints."""

    def mark(marked: F) -> F:
        setattr(marked, _MARK, (name, description))
        return marked

    if function is not None and not callable(function):
        raise TypeError('write @anek.tool, or @anek.tool(name="...")')
    return mark if function is None else mark(function)


def load_tools(target: str, base: Path) -> list[Tool]:
    """`file.py` gives every marked function in it, and `file.py:name` the one named."""
    if not target.endswith(".py"):
        return [_from_function(load_object(target, base), target)]
    values = vars(load_module(base / target)).values()
    marked = {id(v): v for v in values if inspect.getattr_static(v, _MARK, None)}
    if not marked:
        raise Refused(Problem(f"{target} holds no tool", "Put @anek.tool above each function."))
    return [_from_function(function, target) for function in marked.values()]


def _from_function(function: Any, origin: str) -> Tool:
    name, description = getattr(function, _MARK, (None, None))
    name = name or getattr(function, "__name__", origin)
    try:
        checked = validate_call(function)
        schema = TypeAdapter(function).json_schema()
    except Exception as error:
        message = f'"{name}" in {origin} cannot be a tool: {str(error).splitlines()[0]}'
        raise Refused(Problem(message, "Use a function whose type hints JSON can fill.")) from None
    if schema.get("type") != "object":
        message = f'"{name}" in {origin} cannot be a tool: its arguments must have names'
        raise Refused(Problem(message, "Remove *args, and any / from its parameters."))

    async def run(arguments: dict[str, Any]) -> Any:
        try:
            result = await _call(checked, arguments)
            return to_jsonable_python(result, fallback=str, inf_nan_mode="strings")
        except ValidationError as invalid:
            mistakes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors())
            raise ToolFailed("; ".join(mistakes)) from None
        except (Exception, SystemExit) as error:
            raise ToolFailed(describe_crash(error)) from None

    return Tool(name, description or inspect.getdoc(function) or "", schema, run, origin)


async def _call(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    if inspect.iscoroutinefunction(function):
        return await function(**arguments)
    with closing(Worker()) as worker:
        result = await worker.run(lambda: function(**arguments))
    return await result if inspect.isawaitable(result) else result
