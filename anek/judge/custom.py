"""Metrics written in Python."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from types import ModuleType
from typing import Any, TypeVar, overload

from anek.errors import Unmeasured, shorten
from anek.inputs.python_file import describe_crash
from anek.inputs.user_code import call_off_the_loop
from anek.inputs.validation import fold_name
from anek.judge.metrics import Metric, Scope, label_range
from anek.judge.questions import Answer
from anek.rubrics.model import check_name

_MARK = "__anek_metric__"

F = TypeVar("F", bound=Callable[..., Any])
Labels = Sequence[str] | Mapping[str, float]


@overload
def metric(name: F, /) -> F: ...
@overload
def metric(
    name: str | None = None,
    *,
    scale: tuple[float, float] | None = None,
    labels: Labels | None = None,
    scope: Scope = "conversation",
) -> Callable[[F], F]: ...
def metric(
    name: Any = None,
    *,
    scale: tuple[float, float] | None = None,
    labels: Labels | None = None,
    scope: Scope = "conversation",
) -> Any:
    """Makes a function a metric, in a file that `plugins:` names.

    It takes an `anek.Context` and returns a number on `scale` (0 to 1 unless given) or one of
    `labels`, alone or in a pair with a reason. It may be async.
    """
    if callable(name):
        return metric()(name)
    if scope not in ("turn", "conversation"):
        raise ValueError('scope should be "turn" or "conversation"')
    if isinstance(labels, str) or (labels is not None and (scale or len(labels) < 2)):
        raise ValueError("a metric takes a scale, or a list of two or more labels")
    values: dict[str, float | None] = {
        fold_name(label): float(labels[label]) if isinstance(labels, Mapping) else None
        for label in labels or ()
    }
    low, high = scale or label_range(values)
    if not (math.isfinite(low) and math.isfinite(high) and low < high):
        raise ValueError("a metric's values should run from a lower number to a higher one")

    def mark(function: F) -> F:
        known_as = check_name(fold_name(name or function.__name__))
        setattr(function, _MARK, Metric(known_as, scope, low, high, values, function=function))
        return function

    return mark


def python_metrics(plugins: Iterable[ModuleType]) -> list[Metric]:
    values = (value for plugin in plugins for value in vars(plugin).values() if callable(value))
    marks = (getattr(value, _MARK, None) for value in values)
    found = dict.fromkeys(mark for mark in marks if isinstance(mark, Metric))
    # Copies, since the catalogue may rename one and an imported module outlives this run.
    return [replace(mark) for mark in found]


async def measure(custom: Metric, context: object) -> Answer:
    """Raises Unmeasured when the function crashes or answers off its scale."""
    assert custom.function
    try:
        result = await call_off_the_loop(partial(custom.function, context))
    except (Exception, SystemExit) as error:
        message = f'the metric "{custom.name}" crashed: {describe_crash(error)}'
        raise Unmeasured("setup", message) from None
    value, reason = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
    if custom.labels:
        if isinstance(value, str) and fold_name(value) in custom.labels:
            return Answer(fold_name(value), str(reason))
        wanted = f"one of {', '.join(custom.labels)}"
    else:
        if isinstance(value, Real) and custom.low <= float(value) <= custom.high:
            return Answer(repr(float(value)), str(reason))
        wanted = f"a number from {custom.low:g} to {custom.high:g}"
    message = f'the metric "{custom.name}" returned {shorten(repr(value), 80)}, not {wanted}'
    raise Unmeasured("setup", message)
