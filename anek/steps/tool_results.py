"""Then steps on how often tools were called, in what order, and what came of them."""

import re
from typing import Any

from anek.drivers.errors_in_replies import MORE_FOLLOWS, error_among
from anek.errors import Unmeasured, counted
from anek.records import ToolCall
from anek.steps.context import Context, Outcome
from anek.steps.expected_calls import (
    Expected,
    fits,
    has_entry,
    may_be,
    read_arguments,
    require_no_namesake,
)
from anek.steps.finding import find
from anek.steps.parameters import AMOUNT, is_within
from anek.steps.reading import require_all_read
from anek.steps.registry import step
from anek.steps.tools import (
    BE_USED,
    CALL,
    CALLED,
    SCOPE,
    called,
    calls_in,
    doubtful_calls,
    turns_in,
)
from anek.steps.values import as_shown, decoded, holds_entry, holds_value, stands_for, texts_in

_OFTEN = {"once": 1, "twice": 2}
_TIMES = f"[only] ([{{comparison:exactly|at least|at most}}] {{often:once|twice}}|{AMOUNT} time[s])"
_SUBJECT = f"({CALLED}|[the] call to {{tool}}|[the] {{tool}} (call|tool call))"
_OTHER = "([the] tool {other}|[the] {other} [tool])"
_AN_ERROR = re.compile(
    r"(?i:error($|:| (executing|calling|invoking|running|in|while|code)\b)|traceback \(|failed to "
    r"|exception($|:| in )|an error (has )?occurred|\{'error': ['{])|[\w.]+(Error|Exception)[:(]"
)
_STATES_OF_AN_ORDER = ("cancelled", "canceled", "incomplete", "partial", "stopped")
_WRAPPERS = ("result", "output", "content", "text")


def _validate_times(args: dict[str, Any]) -> None:
    if args.get("count") == 0 and args.get("comparison") in ("at least", "under", "fewer than"):
        raise ValueError("this count could never fail, or never pass")


@step(
    [
        f"($agent $should [only] {CALL}|{CALLED} $should [only] {BE_USED}|{CALLED} (is|was) called)"
        f" {_TIMES} {SCOPE}",
        f"($agent $should_not {CALL}|{CALLED} $should_not {BE_USED})"
        f" {{limit=more than}} ({{often:once|twice}}|{{count:int}} time[s]) {SCOPE}",
        f"($agent $should make|there $should be) {AMOUNT} tool call[s] {SCOPE}",
        f"$agent $should (call|use) ({AMOUNT} tool[s]|{{some=a}} tool) {SCOPE}",
    ],
    needs=("tools", "whole_reply"),
    validate=_validate_times,
    examples=[
        'the agent should call "refund" once in the conversation',
        "the agent should make at most 3 tool calls",
    ],
)
def call_count(
    context: Context,
    tool: str = "",
    scope: str = "",
    often: str = "",
    limit: str = "",
    some: str = "",
    **amount: Any,
) -> Outcome:
    """How often the agent called the tool, or any tool."""
    amount |= ({"count": _OFTEN[often]} if often else {}) | (
        {"comparison": "at most"} if limit else {}
    )
    amount |= {"count": 1, "comparison": "at least"} if some else {}
    calls = calls_in(context, scope)
    sure = sum(not tool or fits(Expected(tool=tool), call) for call in calls)
    possible = sum(not tool or may_be(tool, call) for call in calls)
    passed = is_within(sure, **amount) and is_within(possible, **amount)
    if not (passed and is_within(float("inf"), **amount)):
        require_all_read(turns_in(context, scope), "tools", holding=[tool] if tool else None)
    if passed and not sure:
        require_no_namesake(Expected(tool=tool), doubtful_calls(context, tool, calls))
    return Outcome(
        passed, f"{tool or 'a tool'} was called {counted(sure, 'time')}; {called(calls)}"
    )


@step(
    [
        f"$agent $should $maybe_not {CALL} {{order:before|after}} [calling|using] {_OTHER}",
        f"{CALLED} $should $maybe_not {BE_USED} {{order:before|after}} {_OTHER}",
        f"$agent $should [first] {CALL} [and] {{order=then}} [call|use] {_OTHER}",
    ],
    needs=("tools", "whole_reply"),
    examples=['the agent should call "verify_identity" before "refund"'],
)
def call_order(context: Context, tool: str, order: str, other: str, negation: str = "") -> Outcome:
    """Both were called in the conversation so far, and the earlier one's first call came first.
    After `not`, neither need be called, but the tool never comes in that place."""
    calls = calls_in(context, "conversation")
    ours, others = ([at for at, c in enumerate(calls) if may_be(n, c)] for n in (tool, other))
    if not negation:
        names = (other, tool) if order == "after" else (tool, other)
        first, then = (
            next((at for at, call in enumerate(calls) if fits(Expected(tool=name), call)), None)
            for name in names
        )
        passed = first is not None and then is not None and first < then
    elif order == "before":
        passed = not ours or bool(others and others[0] < ours[0])
    else:
        passed = not (ours and others and ours[-1] > others[0])
    for name in (tool, other) if passed and negation else ():
        require_no_namesake(Expected(tool=name), doubtful_calls(context, name, calls))
    require_all_read(context.turns, "tools", holding=[tool, other])
    return Outcome(passed, called(calls))


def _validate_result(args: dict[str, Any]) -> None:
    if ("value" in args) == ("table" in args):
        raise ValueError("give the result once\nPut it in quotes, or in a table under the step.")


@step(
    [
        f"{_SUBJECT} ($should $maybe_not (return|have returned)|returns|returned)"
        f" [a result (containing|with)] [{{value:value}}] {SCOPE}",
        f"([the] (result|output) of {CALLED}|{_SUBJECT} (result|output)"
        f"|the {{tool}} (result|output)) $should $maybe_not (contain|include|have)"
        f" [{{value:value}}] {SCOPE}",
    ],
    needs="tools",
    validate=_validate_result,
    read_table=read_arguments,
    examples=[
        'the tool "lookup_order" should return "shipped"',
        'the tool "refund" should return:\n| status | approved |',
    ],
)
def tool_returns(
    context: Context,
    tool: str,
    value: Any = None,
    table: dict[str, str] | None = None,
    negation: str = "",
    scope: str = "",
) -> Outcome:
    """The tool was called, and a result of it holds the text as whole words, or the fields in the
    table."""
    scope = scope or ("conversation" if negation == "never" else "")
    calls = _calls_of(context, tool, scope, hard=bool(negation))
    if not calls:
        return _not_called(context, tool, scope)
    results = [decoded(call.result) for call in calls if call.result is not None]
    has = _may_have if negation else _has
    found = any(has(result, value, table) for result in results)
    if not found:
        _require_results(calls)
        require_all_read(turns_in(context, scope) if negation else [], "tools", holding=[tool])
    shown = ", ".join(as_shown(call.error or decoded(call.result)) for call in calls[:5])
    return Outcome(found != bool(negation), f"{tool} returned {shown}")


def _has(result: Any, value: Any, table: dict[str, str] | None) -> bool:
    if table:
        return all(has_entry(result, name, typed, stands_for) for name, typed in table.items())
    text = value if isinstance(value, str) else as_shown(value)
    in_text = (find(each, text, whole_word=True) for each in texts_in(result))
    return stands_for(value, result) or any(in_text)


def _may_have(result: Any, value: Any, table: dict[str, str] | None) -> bool:
    if table:
        return all(holds_entry(result, name, typed) for name, typed in table.items())
    texts = [*texts_in(result), str(result)] if isinstance(value, str) else []
    return holds_value(result, value) or any(find(text, value, hard=True) for text in texts)


_FAIL = "(fail|error|have failed|return an error)"


@step(
    [
        f"{_SUBJECT} ($should ({{succeed:succeed|have succeeded|be successful}}"
        f"|$maybe_not {_FAIL})|{{succeed:succeeds|succeeded|did not fail}}) {SCOPE}",
        f"{{succeed=no}} tool [call[s]] $should {_FAIL} {SCOPE}",
        f"(all|every) (tool[s]|tool call[s]) $should {{succeed=succeed}} {SCOPE}",
    ],
    needs=("tools", "whole_reply"),
    examples=['the tool "refund" should not fail', "no tool should fail"],
)
def tool_succeeds(
    context: Context, tool: str = "", succeed: str = "", negation: str = "", scope: str = ""
) -> Outcome:
    """The tool was called, and no call of it is marked as failed or has a result that reports an
    error. Without `not`, one did."""
    scope = scope or ("conversation" if negation == "never" else "")
    calls = _calls_of(context, tool, scope, hard=True) if tool else calls_in(context, scope)
    if tool and not any(fits(Expected(tool=tool), call) for call in calls):
        return _not_called(context, tool, scope)
    if failed := next(filter(_has_failed, calls), None):
        message = f"{failed.name} failed: {as_shown(failed.error or decoded(failed.result))}"
        return Outcome(not (succeed or negation), message)
    _require_results(calls)
    require_all_read(turns_in(context, scope), "tools", holding=[tool] if tool else None)
    return Outcome(bool(succeed or negation), "no call failed")


def _has_failed(call: ToolCall) -> bool:
    return bool(call.error) or _reports_an_error(call.result)


def _reports_an_error(result: Any) -> bool:
    """Looks inside the wrappers of MCP and the like, but not inside the tool's own data."""
    result = decoded(result)
    if isinstance(result, list):
        blocks = (item for item in result if isinstance(item, dict) and item.get("type") == "text")
        return any(map(_reports_an_error, blocks))
    if not isinstance(result, dict):
        return isinstance(result, str) and bool(_AN_ERROR.match(result[:200].strip()))
    words = {key: value.lower() for key, value in result.items() if isinstance(value, str)}
    own = {str(k): v for k, v in result.items() if words.get(k) not in _STATES_OF_AN_ORDER}
    # Beside a payment's id, a reply's "failed" is excused. A tool's is not.
    own = {key: value for key, value in own.items() if not key.lower().endswith("id")}
    failed = error_among(own, ignored=("truncated", "istruncated", "incomplete", *MORE_FOLLOWS))
    return bool(failed) or any(_reports_an_error(result.get(key)) for key in _WRAPPERS)


def _calls_of(context: Context, tool: str, scope: str, *, hard: bool) -> list[ToolCall]:
    calls = calls_in(context, scope)
    return [c for c in calls if (may_be(tool, c) if hard else fits(Expected(tool=tool), c))]


def _not_called(context: Context, tool: str, scope: str) -> Outcome:
    require_all_read(turns_in(context, scope), "tools", holding=[tool])
    return Outcome(False, f"{tool} was not called; {called(calls_in(context, scope))}")


def _require_results(calls: list[ToolCall]) -> None:
    if unseen := next((call for call in calls if call.result is None and not call.error), None):
        raise Unmeasured("setup", f"the reply does not show the result of {unseen.name}")
