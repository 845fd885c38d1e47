"""Reads a dataset in the format that its name says."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from anek.datasets.rows import Dataset
from anek.datasets.spreadsheet import read_csv
from anek.errors import Problem, Refused
from anek.inputs.json_rows import json_rows
from anek.inputs.text import MEGABYTE, read_text, shown
from anek.inputs.validation import as_json
from anek.inputs.yaml_file import KeyPath, parse_yaml

MAX_DATASET_BYTES = 50 * MEGABYTE

_CSV = (".csv", ".tsv")
_JSON = (".jsonl", ".ndjson", ".json")
SUFFIXES = (*_JSON, *_CSV, ".yaml", ".yml")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


def load_dataset(path: Path, wanted: Sequence[str]) -> Dataset:
    """`wanted` names the columns in use, which tells a CSV's header from a title above it."""
    dataset = Dataset(shown(path))
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        hint = 'Use .jsonl, .csv or .yaml. In a spreadsheet, save it as "CSV UTF-8".'
        raise Refused(Problem("is not a kind of dataset that anek reads", hint, dataset.path))
    text = read_text(path, limit=MAX_DATASET_BYTES)
    if suffix in _CSV:
        read_csv(text, wanted, dataset)
    elif suffix in _JSON:
        _read_json(text, dataset)
    else:
        _read_yaml(text, dataset)
    if not dataset.rows and not dataset.problems:
        dataset.report(1, "holds no rows")
    if dataset.problems:
        raise Refused(*dataset.problems)
    return dataset


def _read_json(text: str, dataset: Dataset) -> None:
    # Decimal keeps 42.50 as it was typed. NaN is how data tools write a missing value.
    decoder = json.JSONDecoder(
        parse_float=Decimal,
        parse_constant=lambda _: None,
        strict=False,
        object_pairs_hook=unique_keys,
    )
    hint = 'Each line is one object, as in {"question": "...", "answer": "..."}.'
    for line, row in json_rows(text, decoder):
        if isinstance(row, dict):
            dataset.add(line, row.items())
        else:
            dataset.report(line, row, hint)


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'"{key}" is set twice')
        if isinstance(value, str) and not value.isascii() and _HALF_A_PAIR.search(value):
            raise ValueError(f'"{key}" holds half of a \\u surrogate pair')
        found[key] = value
    return found


def _read_yaml(text: str, dataset: Dataset) -> None:
    document = parse_yaml(text, dataset.path, quotable=False)
    rows: Any = document.data or []
    at: KeyPath = ()
    if isinstance(rows, dict):
        lists = [key for key, value in rows.items() if isinstance(value, list)]
        if len(lists) == 1:
            at, rows = (lists[0],), rows[lists[0]]
    hint = 'Start each row with "- ", as in "- question: ...".'
    if not isinstance(rows, list):
        return dataset.report(1, "should be a list of rows", hint)
    for index, row in enumerate(rows):
        line = document.lines.get((*at, index), 1)
        if isinstance(row, dict):
            dataset.add(line, [(key, _nested_as_json(value)) for key, value in row.items()])
        elif row is not None:
            dataset.report(line, 'the row should be "column: value" lines', hint)
    return None


def _nested_as_json(value: Any) -> Any:
    if isinstance(value, str):
        # A block of text ends in a line break that nobody meant to send.
        return value.removesuffix("\n")
    return as_json(value) if isinstance(value, dict) else value
