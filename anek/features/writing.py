"""Writes Gherkin in which any text stays text."""

import json
import re
from collections.abc import Sequence
from typing import Any

# In quotes, <name> would be taken for a placeholder and name.md for a file.
_FITS_IN_QUOTES = re.compile(r"""(?!<|\S+\.\w+$)[^"“”„\\\n]{0,200}""")
_ESCAPED_FENCES = {'"""': r"\"\"\"", "```": r"\`\`\`"}
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


def writable(text: str) -> str:
    """A feature file holds no NUL, no half of a surrogate pair and one kind of line break."""
    return _UNWRITABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", text))


def title(text: str) -> str:
    """A name for a feature or a scenario: one line, with nothing in it that looks like a tag."""
    return re.sub(
        r"(?<!\w)@|@(?=all_|persona|pass_|dataset)", "at ", _one_line(text)[:200], flags=re.I
    )


def comment(label: str, value: Any) -> str:
    return writable(f"    # {json.dumps(label)[1:-1]} = {json.dumps(value, ensure_ascii=False)}")


def step_lines(keyword: str, words: str, text: str) -> list[str]:
    """The step with its text in quotes, or else in a doc string."""
    text = writable(text)
    if _FITS_IN_QUOTES.fullmatch(text) and text.isprintable():
        return [f'    {keyword} {words} "{text}"']
    # Gherkin cannot escape a fence's own escape, so prefer the fence that the text leaves alone.
    fence = min(_ESCAPED_FENCES, key=lambda each: (_ESCAPED_FENCES[each] in text, each in text))
    body = [fence, *text.replace(fence, _ESCAPED_FENCES[fence]).split("\n"), fence]
    return [f"    {keyword} {words}:", *(f"      {line}" if line else "" for line in body)]


def table_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    escaped = [[_cell(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 60) for column in zip(*escaped, strict=True)]
    return [f"      | {' | '.join(map(str.ljust, row, widths))} |" for row in escaped]


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _cell(text: str) -> str:
    return writable(text).replace("\\", "\\\\").replace("|", "\\|").replace("\n", "\\n")
