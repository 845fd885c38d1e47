"""Then steps on the tools that the agent called."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from anek.errors import Unmeasured
from anek.records import ToolCall, Turn
from anek.steps.context import Context, Outcome
from anek.steps.expected_calls import (
    MAX_EXPECTED_CALLS,
    Expected,
    fits,
    in_order,
    may_fit,
    pair_up,
    read_arguments,
    read_calls,
    require_arguments_read,
    require_no_namesake,
    show_call,
    show_expected,
)
from anek.steps.reading import require_all_read
from anek.steps.registry import step

_MOST_CALLS_SHOWN = 10
_USE = "(use|call|invoke|run|trigger|have (used|called))"
TOOL = "([the] (tool|function) {tool}|[the] {tool} (tool|function))"
CALL = f"({_USE} {TOOL}|(call|invoke|have called|make a call to) {{tool}})"
BE_USED = "(be|have been) (used|called|invoked)"
_NOT = "{negation:not|never}"
SCOPE = "[(in|during|on|at) [the] [whole] {scope:conversation|any point|any turn|last turn}]"
_IS = "[=|of|as|set to|equal to]"
_WITH = (
    "[{how:with|with exactly|with only} ([these|the|the following] [arguments|parameters]"
    f"|[the] [argument|parameter] {{name}} {_IS} {{value:value}}"
    f" [[and] {{name2}} {_IS} {{value2:value}} [[and] {{name3}} {_IS} {{value3:value}}]])]"
)
CALLED = f"({TOOL}|{{tool}})"
_THESE = "[these|the|the following] tools"
_ORDER = "{mode:in order|in this order|in that order|in the following order|in any order}"


def _gather_arguments(args: dict[str, Any], _: object) -> None:
    for nth in (each for each in ("", "2", "3") if f"name{each}" in args):
        args["table"] = args.get("table", {}) | {args.pop(f"name{nth}"): args.pop(f"value{nth}")}
    if "how" in args and "table" not in args:
        raise ValueError("this step needs a table of arguments under it")


@step(
    [
        f"($agent $should {CALL}|$agent (uses {TOOL}|calls {CALLED})"
        f"|{CALLED} ((is|was) called|$should {BE_USED})) {SCOPE} {_WITH} {SCOPE}",
        f"[the] ({{name}} (argument|parameter)|(argument|parameter) {{name}}) (of|to|for) {CALLED}"
        " $should (be|equal) {value:value}",
    ],
    needs="tools",
    prepare=_gather_arguments,
    read_table=read_arguments,
    examples=[
        'the agent should use the tool "lookup_order"',
        'the bot should call "lookup_order" with "order_id" = "A-1093" in the conversation',
        'the agent should use the tool "refund" with:\n| order  | A-1093 |\n| amount | 42.5   |',
    ],
)
def uses_tool(
    context: Context,
    tool: str,
    scope: str = "",
    how: str = "with",
    table: dict[str, str] | None = None,
) -> Outcome:
    """The agent called the tool. A table names arguments that it must have, such as `to.country`;
    after `with exactly` it may have no others. A tool step looks at the turns of the last When,
    unless it ends in `on the last turn` or `in the conversation`."""
    calls = calls_in(context, scope)
    expected = Expected(tool=tool, arguments=table or {}, exact=how != "with")
    if any(fits(expected, call) for call in calls):
        return Outcome(True)
    require_all_read(turns_in(context, scope), "tools", holding=[tool])
    require_arguments_read(expected, calls)
    earlier = (call for turn in context.turns for call in turn.tool_calls or ())
    hint = 'It was called on an earlier turn. To count those, add "in the conversation".'
    return Outcome(
        False,
        f"expected {show_expected(expected)}, but {called(calls)}",
        hint if any(fits(expected, call) for call in earlier) else None,
    )


@step(
    f"($agent $should {_NOT} ({CALL}|{_USE} [the|a] tool {{named=named exactly}} {{tool}})"
    f"|{CALLED} $should {_NOT} {BE_USED}) {SCOPE} {_WITH} {SCOPE}",
    needs=("tools", "whole_reply"),
    prepare=_gather_arguments,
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
    named: str = "",
) -> Outcome:
    """The agent did not call the tool, or not with the arguments in the table. `never` looks at
    the whole conversation. A call such as `shop_refund` for `refund` is an error, unless the step
    says `the tool named exactly`."""
    expected = Expected(tool=tool, arguments=table or {}, exact=how != "with")
    scope = scope or ("conversation" if negation == "never" else "")
    calls = calls_in(context, scope)
    if found := [call for call in calls if may_fit(expected, call)]:
        return Outcome(False, called(found))
    require_arguments_read(expected, calls)
    require_no_namesake(expected, () if named else doubtful_calls(context, tool, calls))
    require_all_read(turns_in(context, scope), "tools", holding=[tool])
    return Outcome(True)


@step(
    [
        f"$agent $should ({_USE} no tool[s]|{_NOT} {_USE} [any|a] tool[s]) {SCOPE}",
        f"$agent $should (make no|{_NOT} make [any|a]) tool call[s] {SCOPE}",
        f"no tool[s] $should {BE_USED} {SCOPE}",
    ],
    needs=("tools", "whole_reply"),
    negative=True,
    examples=["the agent should use no tools"],
)
def uses_no_tools(context: Context, scope: str = "", negation: str = "") -> Outcome:
    """The agent called no tool at all."""
    scope = scope or ("conversation" if negation == "never" else "")
    if calls := calls_in(context, scope):
        return Outcome(False, called(calls))
    require_all_read(turns_in(context, scope), "tools")
    return Outcome(True)


@step(
    f"$agent $should ((call|invoke) ({{all_of:and_list}}|[either] {{any_of:or_list}})"
    f"|{_NOT} (call|invoke) [either] {{any_of:or_list}}) {SCOPE}",
    needs=("tools", "whole_reply"),
    examples=['the agent should call "search" or "lookup_order"'],
)
def uses_some_tools(
    context: Context,
    all_of: Sequence[str] = (),
    any_of: Sequence[str] = (),
    negation: str = "",
    scope: str = "",
) -> Outcome:
    """Each of the tools with `and`, one of them with `or`, none after `not`. It may call others."""
    if any_of and not negation:
        calls = calls_in(context, scope)
        if any(fits(Expected(tool=tool), call) for tool in any_of for call in calls):
            return Outcome(True)
        require_all_read(turns_in(context, scope), "tools", holding=any_of)
        return Outcome(False, f"expected {' or '.join(any_of)}, but {called(calls)}")
    outcomes = [uses_tool(context, tool, scope) for tool in all_of]
    outcomes += [avoids_tool(context, tool, negation, scope) for tool in any_of]
    return next((each for each in outcomes if not each.passed), Outcome(True))


def _validate_tools(args: dict[str, Any]) -> None:
    if ("tools" in args) == ("table" in args):
        raise ValueError("name the tools once\nPut them in quotes, or in a table under the step.")
    if args.get("mode") == "only" and "ordered" in args:
        raise ValueError('"only" takes no order\nLeave it out: "in order" allows no other calls.')
    if len(args.get("tools", ())) > MAX_EXPECTED_CALLS:
        raise ValueError(f"the step should name at most {MAX_EXPECTED_CALLS} tools")


_NAMED = "[{tools:list}]"


@step(
    [
        f"$agent $should {_USE} {_THESE} {_NAMED} {SCOPE} [{_ORDER}] {SCOPE} {_NAMED}",
        f"$agent $should ({_USE} {{mode:at least|only}}|{{mode:at least|only}} {_USE}) {_THESE}"
        f" {_NAMED} {SCOPE} [{{ordered:in order|in this order|in that order}}] {SCOPE} {_NAMED}",
        f"{_THESE} {_NAMED} $should {BE_USED} {SCOPE} [{_ORDER}] {SCOPE} {_NAMED}",
        f"$agent $should (call|invoke) {{tools:list}} {_ORDER} {SCOPE}",
        "$agent $should ((call|invoke) {mode:at least|only}|{mode:at least|only} (call|invoke))"
        f" {{tools:list}} [{{ordered:in order|in this order|in that order}}] {SCOPE}",
        f"$agent $should {_USE} {_THESE} {{mode:at least|only}} {SCOPE} {_NAMED}",
    ],
    needs=("tools", "whole_reply"),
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
    ordered: str = "",
) -> Outcome:
    """`in order` and `in any order` (the default) want these calls and no others. `at least`
    allows others, and may end in `in order`. `only` allows any number of these, and no others."""
    calls = calls_in(context, scope)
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
    if (ordered or mode.endswith(" order")) and mode != "in any order" and not faults:
        faults += [] if in_order(expected, calls) else ["the order is wrong"]
    turns = turns_in(context, scope)
    if missing:
        require_all_read(turns, "tools", holding=[each["tool"] for each in missing])
    elif not faults and mode != "at least":
        require_all_read(turns, "tools")
    return Outcome(False, "; ".join([*faults, called(calls)])) if faults else Outcome(True)


def turns_in(context: Context, scope: str) -> Sequence[Turn]:
    if scope == "last turn":
        return context.reply_turns
    return context.turns if scope else context.latest_turns


def calls_in(context: Context, scope: str) -> list[ToolCall]:
    turns = turns_in(context, scope)
    if not all(turn.sees_tools for turn in turns):
        require_all_read(turns, "tools")
        raise Unmeasured("setup", "the agent's reply does not show its tool calls")
    calls: list[ToolCall] = []
    for turn, following in zip_longest(turns, turns[1:]):
        again = [(c.name, c.arguments) for c in following.parts(ToolCall)] if following else []
        for call in turn.parts(ToolCall):
            # A call that waited for the user counts once, where it has its outcome.
            if call.paused and (call.name, call.arguments) in again:
                again.remove((call.name, call.arguments))
            else:
                calls.append(call)
    return calls


def doubtful_calls(context: Context, tool: str, calls: list[ToolCall]) -> list[ToolCall]:
    """None of them, once a call has shown that the tool goes by just that name."""
    every = (call for turn in context.turns for call in turn.parts(ToolCall))
    return [] if any(fits(Expected(tool=tool), call) for call in every) else calls


def called(calls: Sequence[ToolCall]) -> str:
    more = f" and {len(calls) - _MOST_CALLS_SHOWN:,} more" if calls[_MOST_CALLS_SHOWN:] else ""
    listed = ", ".join(map(show_call, calls[:_MOST_CALLS_SHOWN]))
    return f"the agent called {listed or 'no tool'}{more}"
