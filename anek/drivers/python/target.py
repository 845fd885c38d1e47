"""Works out how to call a user's function, class or object."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from anek.inputs.python_file import describe_crash

METHODS = ("reply", "respond", "chat", "send", "__call__")
EXTRAS = ("history", "session_id", "user_id", "headers", "fields")


def name_of(target: object) -> str:
    return str(getattr(target, "__name__", type(target).__name__)).strip("<>")


@dataclass(frozen=True)
class Signature:
    """What the callable that takes the line wants, and what it says it returns."""

    extras: tuple[str, ...]
    returns_text: bool
    is_async: bool
    line_keyword: str | None = None


@dataclass(frozen=True)
class Target:
    make: Callable[[], Any] | None
    """Builds a trial's own agent. None when every trial calls the target itself."""
    signature: Signature | None
    """None for a factory, whose agent is not known until it is built."""


def read_target(target: Any) -> Target:
    """Raises ValueError, worded to follow the agent's name."""
    if inspect.isclass(target):
        if needed := _required(target):
            raise ValueError(
                f"needs {', '.join(needed)} to be built. "
                "Give it defaults, or name a function that takes nothing and returns one"
            )
        name = _method_name(target)
        is_plain = inspect.isfunction(inspect.getattr_static(target, name))
        return Target(target, read_signature(getattr(target, name), skip=int(is_plain)))
    if inspect.isroutine(target) and not _parameters(target):
        return Target(target, None)
    signature = read_signature(responder_of(target))
    keeps_sessions_apart = {"history", "session_id"} & set(signature.extras)
    if keeps_sessions_apart or (inspect.isroutine(target) and not inspect.ismethod(target)):
        return Target(None, signature)
    try:
        deepcopy(target)
    except Exception as error:
        raise ValueError(
            f"cannot be copied for each trial ({describe_crash(error)}). "
            "Give its class, or a function that takes nothing and returns a new one"
        ) from None
    return Target(lambda: deepcopy(target), signature)


def responder_of(agent: Any) -> Any:
    return agent if inspect.isroutine(agent) else getattr(agent, _method_name(agent))


def _method_name(agent: Any) -> str:
    offered = dir(agent)  # A class is callable, but has __call__ here only if its objects do.
    for name in METHODS:
        if name in offered and callable(getattr(agent, name)):
            return name
    raise ValueError(
        f"is not a function, and has no method named {', '.join(METHODS[:-1])} or __call__. "
        "Wrap it in a function that takes the user's line and returns the reply"
    )


def read_signature(function: Any, *, skip: int = 0) -> Signature:
    parameters = _parameters(function)[skip:]
    if not parameters:
        raise ValueError("takes no argument. Its first should be the user's line")
    line, *rest = parameters
    if unknown := [p.name for p in rest if _is_required(p) and p.name not in EXTRAS]:
        raise ValueError(
            f'wants "{unknown[0]}". After the line, anek can pass: {", ".join(EXTRAS)}'
        )
    return Signature(
        extras=tuple(p.name for p in rest if p.name in EXTRAS),
        returns_text=getattr(function, "__annotations__", {}).get("return") in (str, "str"),
        is_async=is_async(function),
        line_keyword=line.name if line.kind is line.KEYWORD_ONLY else None,
    )


def is_async(function: Any) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)


def _parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # Built-in callables may not say.
        return [inspect.Parameter("line", inspect.Parameter.VAR_POSITIONAL)]


def _required(function: Any) -> list[str]:
    return [parameter.name for parameter in _parameters(function) if _is_required(parameter)]


def _is_required(parameter: inspect.Parameter) -> bool:
    is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return parameter.default is parameter.empty and not is_variadic
