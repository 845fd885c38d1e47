"""Reads CSV as spreadsheets save it: any separator, a title above the header, empty rows."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import islice
from typing import NamedTuple

from anek.datasets.rows import Dataset, column_key

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_MOST_ROWS_ABOVE = 30
_HEAD_LENGTH = 100_000
_TOTAL = re.compile(r"(grand )?(totals?|sum|average):?", re.IGNORECASE)


class CsvHeader(NamedTuple):
    wanted: int
    """How many of the columns in use it names."""
    filled: int
    line: int
    separator: str
    cells: list[str]


def read_csv(text: str, wanted: Sequence[str], dataset: Dataset) -> None:
    if not (header := find_header(text, wanted)):
        return None
    names = header.cells
    keys = list(map(column_key, names))
    for name in wanted:
        if keys.count(column_key(name)) > 1:
            return dataset.report(header.line, f'two columns are named "{name}"', "Rename one.")
    dataset.name_columns(filter(None, names))
    kept = [at for at, key in enumerate(keys) if key and keys.index(key) == at]
    # In a file of one column, a comma is part of the text.
    separator = header.separator if len(names) > 1 else _NO_SEPARATOR
    below = text.split("\n", header.line - 1)[-1]
    line = header.line
    try:
        for start, line_after, cells in islice(_rows(below, separator, strict=True), 1, None):
            at_line, line = header.line + start - 1, header.line + line_after
            if not any(cells) or cells == names:
                continue
            if any(cells[len(names) :]):
                message = f"the row has {len(cells)} cells, and the header has {len(names)}"
                hint = f'Put "quotes" around a value that holds {separator!r}.'
                dataset.report(at_line, message, hint)
            else:
                dataset.add(at_line, [(names[at], cells[at]) for at in kept if at < len(cells)])
    except csv.Error as error:
        hint = 'Close each quote, and write "" for a quote inside a quoted value.'
        dataset.report(max(line, header.line + 1), f"is not valid CSV: {error}", hint)
    if len(names) > 1 and len(dataset.rows) > 1:
        _drop_total(dataset, wanted)
    return None


def _drop_total(dataset: Dataset, wanted: Sequence[str]) -> None:
    """A last row that sums up the others is no test."""
    line, values = dataset.rows[-1]
    label, *figures = [value for value in values.values() if value] or [""]
    if not _TOTAL.fullmatch(label) or any(map(str.isalpha, "".join(figures))):
        return
    if all(values.get(column_key(name)) for name in wanted):
        hint = "Delete it. If it is a test, move it above another row."
        dataset.report(line, f'the last row, "{label}", looks like a sum of the others', hint)
    else:
        dataset.rows.pop()


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, int, list[str]]]:
    """Each row with its first and last line."""
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    first = 1
    for cells in reader:
        yield first, reader.line_num, [cell.strip() for cell in cells]
        first = reader.line_num + 1


def find_header(text: str, wanted: Sequence[str]) -> CsvHeader | None:
    """The first row that names most of the columns in use, split the way that suits it best."""
    keys = set(map(column_key, wanted))
    candidates = []
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            rows = _rows(text[:_HEAD_LENGTH], separator, strict=False)
            for line, _, cells in islice((row for row in rows if any(row[2])), _MOST_ROWS_ABOVE):
                named = len(keys.intersection(map(column_key, cells)))
                candidates.append(CsvHeader(named, sum(map(bool, cells)), line, separator, cells))
    if not candidates:
        return None
    most = max(candidate.wanted for candidate in candidates)
    best = [candidate for candidate in candidates if candidate.wanted == most]
    first = min(candidate.line for candidate in best)
    on_first = [candidate for candidate in best if candidate.line == first]
    return max(on_first, key=lambda candidate: (candidate.filled, len(candidate.cells)))
