"""The tool calls that a step expects: read from its table, and paired with the real ones."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NotRequired, TypedDict

from anek.drivers.field_names import plain, words_of
from anek.errors import Unmeasured
from anek.inputs.normalising import fold, letters_of
from anek.records import ToolCall
from anek.steps.finding import find
from anek.steps.registry import Table
from anek.steps.suggesting import alike
from anek.steps.values import (
    as_shown,
    decoded,
    holds_entry,
    holds_value,
    nested,
    parse_json,
    same_json,
    stands_for,
    texts_in,
    values_named,
)

MAX_EXPECTED_CALLS = 200

_NAME_HEADINGS = {"name", "argument", "arg", "key", "parameter", "param", "field"}
_COLUMNS = {
    **dict.fromkeys(("tool", "tools", "name", "tool name", "tool_name"), "tool"),
    **dict.fromkeys(("arguments", "args"), "arguments"),
    "match": "match",
}
_NAMESPACE = re.compile(r"^.*(?:[./:]|__|-(?=[^-]*_))(?=.)")
# A call's number, a leaked control token, or the ending of a class's name.
_SUFFIX = re.compile(r"(?<=.)(?::\d+|<\|.*|_tool|Tool)$")
# With one of these in front, a name is that of another tool: it reads, or does the opposite.
_OTHER_ACTIONS = {
    *("get", "check", "list", "find", "search", "look", "lookup", "fetch", "read", "view", "show"),
    *("describe", "explain", "estimate", "calculate", "quote", "preview", "simulate", "track"),
    *("validate", "verify", "can", "is", "has", "cancel", "undo", "revert", "deny", "reject", "un"),
    *("retrieve", "query", "update", "modify", "change", "edit", "return", "draft", "propose"),
}
_RUNS_CODE = re.compile(
    r"\b(python|interpreter|repl)\b|^code$|\b(run|exec|eval).*code|code (run|exec|tool|sand|mode)"
)
_IN_CODE = re.compile(r"\b(\w+)\(")
_RELAYED_AT = ("tool", "toolname", "toolslug", "recipientname", "functionname")
# Arguments under these have no names of their own.
_UNNAMED = re.compile(r"(tool)?(arg\d*|args|input|params)")
_HOW_CLOSE = {"": False, "partial": False, "exact": True, "exactly": True}


class Expected(TypedDict):
    tool: str
    arguments: NotRequired[dict[str, Any]]
    exact: NotRequired[bool]
    typed: NotRequired[bool]
    """The arguments were written as JSON, so "42" is not 42."""


def read_arguments(table: Table) -> dict[str, str]:
    hint = "Write one argument on each row: | order_id | A-1093 |"
    if len(table[0]) != 2:
        raise ValueError(f"a table of arguments has two columns\n{hint}")
    has_header = table[0][0].lower() in _NAME_HEADINGS and table[0][1].lower() == "value"
    rows = [row for row in table[has_header:] if any(row)]
    arguments = {row[0]: row[1] for row in rows}
    if not rows or "" in arguments:
        raise ValueError(f"the table lacks the name of an argument\n{hint}")
    if len(arguments) < len(rows):
        raise ValueError("the table names an argument twice")
    return arguments


def read_calls(table: Table) -> list[Expected]:
    columns = [_COLUMNS.get(cell.lower()) for cell in table[0]]
    if None not in columns and "tool" in columns and len(set(columns)) == len(columns):
        rows = [dict(zip(map(str, columns), row, strict=True)) for row in table[1:] if any(row)]
    elif len(columns) == 1 or len(table) == 1:
        rows = [{"tool": cell} for row in table for cell in row if cell]
    else:
        raise ValueError("the table has no header that fits\nWrite: | tool | arguments | match |")
    if not 0 < len(rows) <= MAX_EXPECTED_CALLS:
        raise ValueError(f"the table should name from 1 to {MAX_EXPECTED_CALLS} tools")
    return list(map(_read_call, rows))


def _read_call(row: dict[str, str]) -> Expected:
    if not row["tool"]:
        raise ValueError("a row of the table names no tool")
    if (match := row.get("match", "").lower()) not in _HOW_CLOSE:
        raise ValueError(f'"{match}" is no way to match arguments\nWrite partial or exact.')
    try:
        arguments = parse_json(row.get("arguments") or "{}")
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        hint = 'Write them as in {"order_id": "A-1093"}.'
        raise ValueError(f"the arguments of {row['tool']} are not a JSON object\n{hint}")
    return Expected(tool=row["tool"], arguments=arguments, exact=_HOW_CLOSE[match], typed=True)


def fits(expected: Expected, call: ToolCall) -> bool:
    """The strict comparison of a positive check."""
    if fold(expected["tool"]) != fold(call.name):
        return False
    wanted, actual = expected.get("arguments", {}), _arguments_of(call)
    if not isinstance(actual, dict):
        return not wanted and not expected.get("exact")
    if expected.get("exact") and (call.unread is not None or not actual.keys() <= wanted.keys()):
        return False
    same = same_json if expected.get("typed") else stands_for
    return all(has_entry(actual, name, value, same) for name, value in wanted.items())


def has_entry(data: Any, path: str, value: Any, same: Callable[[Any, Any], bool]) -> bool:
    """`path` is a key, or keys with dots between them."""
    for key in [path] if isinstance(data, dict) and path in data else path.split("."):
        if isinstance(data, list):
            data = {str(index): item for index, item in enumerate(data)}
        if not isinstance(data, dict) or key not in data:
            return False
        data = data[key]
    return same(value, data)


def may_be(tool: str, call: ToolCall) -> bool:
    """Whether a call is of this tool: in any spelling, under any namespace, or through a tool
    that runs others."""
    keys = (*_RELAYED_AT, "name") if "tool" in call.name.lower() else _RELAYED_AT
    relayed = (value for at, value in nested(call.arguments) if at and plain(at[-1]) in keys)
    names = [call.name, *(name for name in relayed if isinstance(name, str))]
    if _RUNS_CODE.search(" ".join(words_of(call.name))):
        names += [name for text in texts_in(call.arguments) for name in _IN_CODE.findall(text)]
    names += [_SUFFIX.sub("", name) for name in names]
    names += [_NAMESPACE.sub("", name) for name in names]
    return letters_of(tool) in map(letters_of, names)


def require_no_namesake(expected: Expected, calls: Sequence[ToolCall]) -> None:
    """Raises Unmeasured for a call such as `shop_refund`, which may or may not be of `refund`."""
    tool = expected["tool"]
    for call in calls:
        is_a_namesake = not may_be(tool, call) and _extends(call.name, words_of(tool))
        if is_a_namesake and may_fit(expected | {"tool": call.name}, call):
            raise Unmeasured(
                "setup",
                f'the agent called {call.name}, which may be "{tool}" under a longer name. Use '
                f'that name in the step, or write: should not use the tool named exactly "{tool}"',
            )


def _extends(called: str, tool: tuple[str, ...]) -> bool:
    """By a server's name in front, unless it has a marked one, or by a version or `mcp` behind."""
    name = words_of(own := _NAMESPACE.sub("", called))
    for at in range(len(name) if own == called else 1):
        is_inside = tool and name[at : at + len(tool)] == tool
        ending = name[at + len(tool) :][:1]
        if is_inside and _OTHER_ACTIONS.isdisjoint(name[:at]) and ending in ((), ("v",), ("mcp",)):
            return True
    return False


def may_fit(expected: Expected, call: ToolCall) -> bool:
    """The hard look of a negative check."""
    if not may_be(expected["tool"], call):
        return False
    wanted, actual = expected.get("arguments", {}), _arguments_of(call)
    if expected.get("exact") and isinstance(actual, dict):
        named = {letters_of(part) for name in wanted for part in (name, name.partition(".")[0])}
        if not named.issuperset(map(letters_of, actual)):
            return False
    return all(holds_entry(actual, name, value) for name, value in wanted.items())


def require_arguments_read(expected: Expected, calls: Sequence[ToolCall]) -> None:
    """Raises Unmeasured if a call of this tool may have the arguments, where they are not seen."""
    wanted = expected.get("arguments", {})
    for call in (call for call in calls if wanted and may_be(expected["tool"], call)):
        actual = decoded(call.arguments) if call.arguments != "" else {}
        if call.unread is not None or not isinstance(actual, dict):
            held = call.arguments if call.unread is None else call.unread
            seen = "are not shown" if held is None else f"were not read: {as_shown(held)}"
            hint = "For an http agent, tool_fields says where they are"
            raise Unmeasured("setup", f"the arguments of {call.name} {seen}. {hint}")
        for name, value in wanted.items():
            others = () if any(True for _ in values_named(actual, name)) else actual
            for key in others:
                if _may_stand_for(name, value, key, actual[key]):
                    message = f'{call.name} has no argument "{name}", but "{key}" may hold it'
                    raise Unmeasured("setup", f"{message}. Use that name in the step")


def _may_stand_for(name: str, value: Any, key: str, given: Any) -> bool:
    """The value stands under a like name or under none, or in a text beside its own name."""
    ours, theirs = letters_of(name), letters_of(key)
    if theirs.removeprefix(ours) in ("cents", "incents", "minor", "minorunits", "pence"):
        if not re.fullmatch(r"\d{1,15}(\.\d+)?", str(value)):
            return ours in theirs
        amounts = (value, round(float(value) * 100))
        return ours in theirs and any(holds_value(given, amount) for amount in amounts)
    if alike(ours, theirs) or ours in theirs or theirs in ours:
        return holds_value(given, value)
    if not (_UNNAMED.fullmatch(theirs) or name in texts_in(given)):
        return False
    in_text = (find(text, str(value), hard=True) for text in texts_in(given) if name in text)
    return holds_value(given, value) or any(in_text)


def _arguments_of(call: ToolCall) -> Any:
    return {} if call.arguments in (None, "") else decoded(call.arguments)


def pair_up(expected: Sequence[Expected], calls: Sequence[ToolCall]) -> dict[int, int]:
    """As many pairs as there can be, call to expectation. Taking the first fit is not enough: a
    loose expectation could use up the only call that suits a strict one."""
    suits = [[at for at, call in enumerate(calls) if fits(each, call)] for each in expected]
    pairs: dict[int, int] = {}

    def place(wish: int, tried: set[int]) -> bool:
        for call in suits[wish]:
            if call not in tried:
                tried.add(call)
                if call not in pairs or place(pairs[call], tried):
                    pairs[call] = wish
                    return True
        return False

    for wish in range(len(expected)):
        place(wish, set())
    return pairs


def in_order(expected: Sequence[Expected], calls: Sequence[ToolCall]) -> bool:
    """Other calls may stand between the expected ones."""
    remaining = iter(calls)
    return all(any(fits(each, call) for call in remaining) for each in expected)


def show_expected(expected: Expected) -> str:
    arguments = expected.get("arguments")
    if expected.get("exact"):
        return f"{expected['tool']} with exactly {as_shown(arguments)}"
    return expected["tool"] + (f" with {as_shown(arguments)}" if arguments else "")


def show_call(call: ToolCall) -> str:
    arguments = _arguments_of(call)
    failed = " (it failed)" if call.error else ""
    return call.name + (f" with {as_shown(arguments)}" if arguments else "") + failed
