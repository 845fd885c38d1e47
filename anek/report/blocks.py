"""The pieces that the terminal and Markdown both draw a report from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from anek.report.text import one_line

_MOST_ROWS = 40


class Table(NamedTuple):
    """Every cell is one printable line. With no columns, it is a list of subjects and texts."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    left_out: int


class ReportSection(NamedTuple):
    title: str
    answer: str
    blocks: Sequence[Table | str] = ()
    details: Sequence[Table | str] = ()
    """The figures and their method, for a reader who asks for them."""


def table(title: str, rows: Sequence[Mapping[str, str]]) -> Table:
    """A heading that starts with ">" marks numbers. A column with nothing in it is dropped."""
    columns = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    cells = [[one_line(row[name], 120) for name in columns] for row in rows[:_MOST_ROWS]]
    return Table(one_line(title, 400), columns, cells, len(rows) - len(cells))


def listing(title: str, lines: Iterable[tuple[str, str]], most: int = _MOST_ROWS) -> Table:
    every = list(lines)
    rows = [[one_line(subject, 400), one_line(text, 600)] for subject, text in every[:most]]
    return Table(one_line(title, 400), (), rows, len(every) - len(rows))


def filled(blocks: Iterable[Table | str]) -> list[Table | str]:
    return [block for block in blocks if (block.rows if isinstance(block, Table) else block)]
