"""Runs a user's regex so that it cannot hang a run."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from anek.errors import Unmeasured
from anek.inputs.normalising import straighten
from anek.steps.finding import quoted

if TYPE_CHECKING:
    import regex

TIMEOUT_SECONDS = 1.0
MAX_UNROLLED = 100_000
_ATOM = re.compile(r"\\.|\[\^?\]?(?>(?:\\.|[^\]\\])*)\]|\{\s*(\d{1,20})[\d,\s]*\}|.", re.DOTALL)


@lru_cache(maxsize=512)
def compile_regex(pattern: str) -> "regex.Pattern[str]":
    """Raises ValueError."""
    import regex

    if _unrolled_size(pattern) > MAX_UNROLLED:
        raise ValueError(f"the regex repeats past the limit of {MAX_UNROLLED:,} characters")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        hint = r"Put a backslash before any of ( ) [ ] { } * + ? . $ that stands for itself."
        raise ValueError(f"the regex is not valid: {error}\n{hint}") from None


def _unrolled_size(pattern: str) -> int:
    """Compiling writes out each {n} in full, and no timeout covers that."""
    groups, last = [0], 0
    for atom in _ATOM.finditer(pattern):
        if atom[0] == "(":
            groups.append(0)
        elif atom[1]:
            groups[-1] += last * int(atom[1])
        elif not atom[0].isspace():
            last = groups.pop() if atom[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
        if groups[-1] > MAX_UNROLLED:
            break
    return sum(groups)


def search(pattern: str, reply: str) -> "regex.Match[str] | None":
    """Looks in the reply as it is, then with its quotes and dashes made plain."""
    try:
        compiled = compile_regex(pattern)
        for text in dict.fromkeys((reply, straighten(reply))):
            if found := compiled.search(text, timeout=TIMEOUT_SECONDS, concurrent=True):
                return found
    except (TimeoutError, MemoryError):
        raise Unmeasured(
            "setup",
            f"the regex {quoted(pattern)} took over {TIMEOUT_SECONDS:g} s on this reply."
            " Avoid a repeat inside a repeat, such as (a+)+",
        ) from None
    except ValueError as error:
        raise Unmeasured("setup", str(error)) from None
    return None
