"""Gathers an outline's rows, from its Examples tables and its datasets."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from anek.datasets import Row, column_key, load_dataset
from anek.errors import Refused, did_you_mean
from anek.features.parsing import Examples, Tag, WrittenScenario
from anek.features.placeholders import Template
from anek.features.source import Source
from anek.features.tags import dataset_tags
from anek.inputs.text import shown


@dataclass(frozen=True)
class RowSet:
    rows: list[Row]
    examples: Examples | None
    dataset: str | None = None
    """The file that the rows came from, when it is not the feature."""


def is_outline(scenario: WrittenScenario, templates: Iterable[Template]) -> bool:
    if scenario.is_outline or scenario.examples or dataset_tags(scenario.tags):
        return True
    return bool(dataset_tags(scenario.inherited_tags)) and any(t.required for t in templates)


def row_sets(
    source: Source, scenario: WrittenScenario, templates: list[Template]
) -> Iterator[RowSet]:
    """Only the sets that can fill every placeholder. The others are reported."""
    own = dataset_tags(scenario.tags)
    if not own and not scenario.examples:
        own = dataset_tags(scenario.inherited_tags)[-1:]
    with_tags = range(scenario.lines.start - 1, scenario.lines.stop)
    if not own and not scenario.examples and not source.lost_any_of(with_tags):
        hint = 'Add an "Examples:" table under its steps, or a @dataset:FILE tag above it.'
        source.report(scenario.line, "the outline has no rows to run", hint)
    for examples in scenario.examples:
        tags = dataset_tags(examples.tags)
        if len(examples.rows) > 1:
            yield from _from_table(source, examples, templates)
        elif not (tags or own or source.lost_any_of(examples.lines)):
            hint = "Add a header row of column names, and a row of values under it."
            source.report(examples.line, "these examples have no rows to run", hint)
        for tag in tags:
            yield from _from_dataset(source, tag, examples, templates)
    for tag in own:
        yield from _from_dataset(source, tag, None, templates)


def _from_table(source: Source, examples: Examples, templates: list[Template]) -> Iterator[RowSet]:
    (header_line, header), *body = examples.rows.items()
    keys = list(map(column_key, header))
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        source.report(header_line, f'two columns are named "{twice}"', "Rename one of the two.")
    elif _fills_all(source, templates, header, "the examples have"):
        rows = [Row(line, dict(zip(keys, cells, strict=True))) for line, cells in body]
        # A row of empty cells is a spacer, unless it is the only way to write an empty value.
        rows = [row for row in rows if len(keys) == 1 or any(row.values.values())] or rows
        yield RowSet(rows, examples)


def _from_dataset(
    source: Source, tag: Tag, examples: Examples | None, templates: list[Template]
) -> Iterator[RowSet]:
    path = source.folder / tag.name.replace("\\", "/")
    wanted = [name for template in templates for name in template.names]
    if not path.is_file():
        beside = [file.name for file in path.parent.glob("*.*") if file.suffix != ".feature"]
        hint = did_you_mean(path.name, beside) if beside else "It is relative to the feature file."
        source.report(tag.line, f"the dataset {shown(path)} does not exist", hint)
    elif not wanted:
        hint = 'Put a column\'s name in a step, as in: When the user says "<question>"'
        source.report(tag.line, "no step uses the dataset, so every row would be the same", hint)
    else:
        yield from _loaded(source, path, examples, templates, wanted)


def _loaded(
    source: Source,
    path: Path,
    examples: Examples | None,
    templates: list[Template],
    wanted: list[str],
) -> Iterator[RowSet]:
    try:
        dataset = load_dataset(path, wanted)
    except Refused as refusal:
        source.problems += refusal.problems
        return
    if _fills_all(source, templates, dataset.columns, f"{shown(path)} has"):
        yield RowSet(dataset.rows, examples, shown(path))


def _fills_all(source: Source, templates: list[Template], columns: list[str], who: str) -> bool:
    keys = set(map(column_key, columns))
    unfilled = [
        (template.step.line, name)
        for template in templates
        for name in template.required
        if column_key(name) not in keys
    ]
    for line, name in unfilled:
        hint = (
            f"{did_you_mean(name, filter(None, columns))}\nFor the text itself, write \\<{name}>."
        )
        source.report(line, f"{who} no column for <{name}>", hint)
    return not unfilled
