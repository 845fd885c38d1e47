"""What every dataset format is read into."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from anek.errors import Problem, Refused
from anek.inputs.normalising import fold

MAX_ROWS = 100_000
_MOST_PROBLEMS = 20


class ListedText(str):
    """A list of texts, one on each line as in a doc string. A step on a list takes its items."""

    @property
    def items(self) -> list[str]:
        return self.split("\n")


class Row(NamedTuple):
    line: int
    values: dict[str, str]
    """By column_key."""


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """`Golden Answer`, `golden_answer` and `golden-answer` are one column."""
    return re.sub(r"[\s_-]+", "_", fold(name))


class Dataset:
    def __init__(self, path: str) -> None:
        self.path = path
        self.rows: list[Row] = []
        self.problems: list[Problem] = []
        self._names: dict[str, str] = {}

    @property
    def columns(self) -> list[str]:
        return list(self._names.values())

    def name_columns(self, names: Iterable[str]) -> None:
        for name in names:
            self._names.setdefault(column_key(name), name)

    def add(self, line: int, cells: Iterable[tuple[str, Any]]) -> None:
        """A null is no value."""
        values: dict[str, str] = {}
        for name, value in cells:
            if (key := column_key(name)) in values:
                return self.report(line, f'the row sets "{name}" twice', "Keep one of the two.")
            self._names.setdefault(key, name)
            if value is not None:
                values[key] = _as_text(value)
        if len(self.rows) == MAX_ROWS:
            message = f"is past the limit of {MAX_ROWS:,} rows"
            raise Refused(Problem(message, "Split it into smaller files.", self.path, line))
        return self.rows.append(Row(line, values))

    def report(self, line: int, message: str, hint: str | None = None) -> None:
        self.problems.append(Problem(message, hint, self.path, line))
        if len(self.problems) == _MOST_PROBLEMS:
            rest = Problem("was not read any further", path=self.path, line=line)
            raise Refused(*self.problems, rest)


def _as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ListedText("\n".join(value))
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=float)
    return str(value)
