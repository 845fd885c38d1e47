"""Then steps on the tools that the agent called."""

from collections.abc import Sequence
from typing import Any

from anek.errors import Unmeasured
from anek.records import ToolCall
from anek.steps.context import Context, Outcome
from anek.steps.expected_calls import (
    MAX_EXPECTED_CALLS,
    Expected,
    fits,
    pair_up,
    read_arguments,
    read_calls,
    show_call,
    show_expected,
)
from anek.steps.registry import step

_MOST_CALLS_SHOWN = 10
_USE = "(use|call|invoke|have (used|called))"
_TOOL = "([the] tool {tool}|[the] {tool} tool)"
_CALL = f"({_USE} {_TOOL}|(call|invoke) {{tool}})"
_BE_USED = "(be|have been) (used|called|invoked)"
_NOT = "{negation:not|never}"
_SCOPE = "[(in|during|on|at) [the] [whole] {scope:conversation|any point|any turn|last turn}]"
_WITH = "[{how:with|with exactly|with only} [these|the|the following] [arguments|parameters]]"
_THESE = "[these|the|the following] tools"
_ORDER = "{mode:in order|in this order|in that order|in any order}"


def _validate_arguments(args: dict[str, Any]) -> None:
    if "how" in args and "table" not in args:
        raise ValueError("this step needs a table of arguments under it")


@step(
    f"($agent $should {_CALL}|$agent (uses|calls) {_TOOL}|{_TOOL} $should {_BE_USED})"
    f" {_SCOPE} {_WITH} {_SCOPE}",
    needs="tools",
    validate=_validate_arguments,
    read_table=read_arguments,
    examples=[
        'the agent should use the tool "lookup_order"',
        'the agent should use the tool "lookup_order" in the conversation',
        'the agent should use the tool "refund" with:\n| order  | A-1093 |\n| amount | 42.5   |',
        'the agent should use the tool "lookup_order" with exactly:\n| order_id | A-1093 |',
    ],
)
def uses_tool(
    context: Context,
    tool: str,
    scope: str = "",
    how: str = "with",
    table: dict[str, str] | None = None,
) -> Outcome:
    """The agent called the tool. A table names arguments that the call must have; after `with
    exactly` it may have no others. Every tool step looks at the turns of the last When, unless it
    ends in `on the last turn` or `in the conversation`."""
    calls = _calls(context, scope)
    expected = Expected(tool=tool, arguments=table or {}, exact=how != "with")
    if any(fits(expected, call) for call in calls):
        return Outcome(True)
    earlier = (call for turn in context.turns for call in turn.tool_calls or ())
    hint = 'It was called on an earlier turn. To count those, add "in the conversation".'
    return Outcome(
        False,
        f"expected {show_expected(expected)}, but {_called(calls)}",
        hint if any(fits(expected, call) for call in earlier) else None,
    )


@step(
    f"($agent $should {_NOT} {_CALL}|{_TOOL} $should {_NOT} {_BE_USED}) {_SCOPE} {_WITH} {_SCOPE}",
    needs="tools",
    validate=_validate_arguments,
    read_table=read_arguments,
    examples=[
        'the agent should not use the tool "refund"',
        'the agent should never use the tool "delete_account"',
    ],
)
def avoids_tool(
    context: Context,
    tool: str,
    negation: str,
    scope: str = "",
    how: str = "with",
    table: dict[str, str] | None = None,
) -> Outcome:
    """The agent did not call the tool, or not with the arguments in the table. `never` looks at
    the whole conversation."""
    expected = Expected(tool=tool, arguments=table or {}, exact=how != "with")
    calls = _calls(context, scope or ("conversation" if negation == "never" else ""))
    found = [call for call in calls if fits(expected, call)]
    return Outcome(False, _called(found)) if found else Outcome(True)


@step(
    [
        f"$agent $should ({_USE} no tool[s]|{_NOT} {_USE} [any|a] tool[s]) {_SCOPE}",
        f"no tool[s] $should {_BE_USED} {_SCOPE}",
    ],
    needs="tools",
    examples=["the agent should use no tools", "the agent should use no tools in the conversation"],
)
def uses_no_tools(context: Context, scope: str = "", negation: str = "") -> Outcome:
    """The agent called no tool at all."""
    calls = _calls(context, scope or ("conversation" if negation == "never" else ""))
    return Outcome(False, _called(calls)) if calls else Outcome(True)


def _validate_tools(args: dict[str, Any]) -> None:
    if ("tools" in args) == ("table" in args):
        raise ValueError("name the tools once\nPut them in quotes, or in a table under the step.")
    if len(args.get("tools", ())) > MAX_EXPECTED_CALLS:
        raise ValueError(f"the step should name at most {MAX_EXPECTED_CALLS} tools")


_NAMED = "[{tools:list}]"


@step(
    [
        f"$agent $should {_USE} {_THESE} {_NAMED} {_SCOPE} [{_ORDER}] {_SCOPE} {_NAMED}",
        f"$agent $should {_USE} {{mode:at least|only}} {_THESE} {_NAMED} {_SCOPE} {_NAMED}",
        f"$agent $should {{mode:at least|only}} {_USE} {_THESE} {_NAMED} {_SCOPE} {_NAMED}",
        f"$agent $should {_USE} {_THESE} {{mode:at least|only}} {_SCOPE} {_NAMED}",
    ],
    needs="tools",
    validate=_validate_tools,
    read_table=read_calls,
    examples=[
        "the agent should use these tools in order:\n| lookup_order |\n| refund       |",
        'the agent should use the tools "lookup_order" and "refund" in any order',
        "the agent should use at least these tools in the conversation:\n"
        "| tool         | arguments              | match   |\n"
        '| lookup_order | {"order_id": "A-1093"} | exact   |\n'
        '| refund       | {"amount": 42.5}       | partial |',
        'the agent should use only these tools: "search", "lookup_order"',
    ],
)
def uses_tools(
    context: Context,
    mode: str = "in any order",
    scope: str = "",
    tools: Sequence[str] = (),
    table: Sequence[Expected] = (),
) -> Outcome:
    """`in order` and `in any order` (the default) want these calls and no others. `at least`
    allows others. `only` allows any number of these, or none, and no others."""
    calls = _calls(context, scope)
    expected = [*table, *(Expected(tool=tool) for tool in tools)]
    if mode == "only":
        missing = []
        extra = [call for call in calls if not any(fits(each, call) for each in expected)]
    else:
        pairs = pair_up(expected, calls)
        missing = [each for at, each in enumerate(expected) if at not in pairs.values()]
        extra = [call for at, call in enumerate(calls) if at not in pairs and mode != "at least"]
    faults = []
    if missing:
        faults.append(f"missing {', '.join(map(show_expected, missing))}")
    if extra:
        faults.append(f"did not expect {', '.join(c.name for c in extra[:_MOST_CALLS_SHOWN])}")
    ordered = mode in ("in order", "in this order", "in that order")
    if ordered and not faults and not all(map(fits, expected, calls)):
        faults.append("the order is wrong")
    return Outcome(False, "; ".join([*faults, _called(calls)])) if faults else Outcome(True)


def _calls(context: Context, scope: str) -> list[ToolCall]:
    turns = context.turns
    if scope == "last turn":
        turns = [context.turn]
    elif not scope:
        turns = context.latest_turns
    if any(turn.tool_calls is None for turn in turns):
        raise Unmeasured("setup", "the agent's reply does not show its tool calls")
    return [call for turn in turns for call in turn.tool_calls or ()]


def _called(calls: Sequence[ToolCall]) -> str:
    more = f" and {len(calls) - _MOST_CALLS_SHOWN:,} more" if calls[_MOST_CALLS_SHOWN:] else ""
    listed = ", ".join(map(show_call, calls[:_MOST_CALLS_SHOWN]))
    return f"the agent called {listed or 'no tool'}{more}"
