"""Streams the rows of a CSV, JSON, JSON Lines or text file, so that no log is held whole."""

import codecs
import csv
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO, cast

from anek.datasets.spreadsheet import CsvHeader, find_header
from anek.errors import Problem, Refused
from anek.inputs.json_rows import json_rows
from anek.inputs.text import MEGABYTE, shown
from anek.logs.extra import needs_extra
from anek.logs.reading.speakers import field_key

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".txt", ".log")
MAX_ROW_LENGTH = 32 * MEGABYTE
_HEAD_LENGTH = 100_000
_RESAVE = 'Export it as CSV or JSON in UTF-8 (in a spreadsheet, "CSV UTF-8").'
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


class BadRow(NamedTuple):
    why: str


Rows = Iterator[tuple[int, Any]]


@contextmanager
def opened(path: Path) -> Iterator[tuple[TextIO, BinaryIO]]:
    """A log's text, and the file under it, which tells how far reading has come."""
    try:
        with path.open("rb") as raw:
            zipped = path.suffix.lower() == ".gz"
            stream = cast(BinaryIO, gzip.GzipFile(fileobj=raw)) if zipped else raw
            # Excel's "Unicode Text" and PowerShell's > write UTF-16, and say so.
            is_wide = stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            stream.seek(0)
            # Bytes that are not text spoil their own row only.
            reading = ("utf-16", "replace") if is_wide else ("utf-8-sig", "surrogateescape")
            yield TextIOWrapper(stream, *reading), raw
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refused(Problem(f"cannot be read: {cause}", path=shown(path))) from None


def read_rows(path: Path, names: Collection[str], on_bytes: Callable[[int], None]) -> Rows:
    """Each row's line, with its value or a BadRow. `names` tells a CSV's header from a title."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    with opened(path) as (file, raw):
        rows, reported, line = _rows(file, suffix, names, shown(path)), 0, 0
        try:
            for count, (line, row) in enumerate(rows):
                if not count % 1000:
                    on_bytes(raw.tell() - reported)
                    reported = raw.tell()
                yield line, row
        except EOFError:
            yield line + 1, BadRow("the compressed file is cut off here")


def is_a_table(head: str, names: Collection[str]) -> bool:
    """Whether text starts with a header that has one of the `names`, and rows of its width."""
    header = _header(head, names)
    if not (header and header.wanted and header.filled > 1):
        return False
    below = head.split("\n")[header.line :][:10]
    with suppress(csv.Error):
        widths = [len(cells) for cells in csv.reader(below, delimiter=header.separator) if cells]
        return 2 * widths.count(len(header.cells)) > len(widths)
    return False


def _header(head: str, names: Collection[str]) -> CsvHeader | None:
    return find_header(head, [c for c in re.split(r'[,;\t|"\n]', head) if field_key(c) in names])


def _rows(file: TextIO, suffix: str, names: Collection[str], name: str) -> Rows:
    head = file.read(_HEAD_LENGTH)
    file.seek(0)
    if head.count("\0") > len(head) / 20 or head.startswith(("PK\3\4", "PAR1")):
        raise Refused(Problem("is not a text file", _RESAVE, name))
    is_json = "json" in suffix or re.match(r'\s*(\[\s*)?\{\s*"', head)
    if suffix in (".csv", ".tsv") or (not is_json and is_a_table(head, names)):
        return _csv_rows(file, head, names)
    if not is_json:
        return _lines(file)
    lines = [text for _, text in islice(_lines(file), 20)]
    file.seek(0)
    whole = [
        isinstance(text, str) and text[0] in '{["' and not isinstance(_decoded(text), BadRow)
        for text in lines
    ]
    # An indented document has few lines that are JSON by themselves.
    if 2 * sum(whole) >= len(lines) and lines[:1] != ["["] and (len(lines) != 1):
        return ((line, _decoded(text)) for line, text in _lines(file))
    text = file.read(MAX_ROW_LENGTH + 1)
    return _document_rows(text) if len(text) <= MAX_ROW_LENGTH else _streamed_rows(file)


def _lines(file: TextIO) -> Iterator[tuple[int, str | BadRow]]:
    for line, text in enumerate(iter(lambda: file.readline(MAX_ROW_LENGTH), ""), 1):
        if len(text) == MAX_ROW_LENGTH:
            while text and not text.endswith("\n"):
                text = file.readline(MAX_ROW_LENGTH)
            yield line, BadRow(f"the row is over the limit of {MAX_ROW_LENGTH // MEGABYTE} MB")
        elif text := text.strip().lstrip("\ufeff"):
            yield line, text


def _decoded(text: str | BadRow) -> Any:
    try:
        return text if isinstance(text, BadRow) else _DECODER.decode(text)
    except RecursionError:
        return BadRow("the row is nested too deeply")
    except ValueError as error:
        return BadRow(f"is not valid JSON: {getattr(error, 'msg', error)}")


def _document_rows(text: str) -> Rows:
    if re.match(r'\s*\[\s*["\[]', text) and isinstance(items := _decoded(text.strip()), list):
        yield from enumerate(items, 1)
        return
    for line, row in json_rows(text, _DECODER):
        yield line, BadRow(row) if isinstance(row, str) else row


def _streamed_rows(file: TextIO) -> Rows:
    """The items of a large document's outermost long list. Their places count items, not lines."""
    with needs_extra():
        import ijson

    def rewound() -> BinaryIO:
        file.buffer.seek(0)
        file.buffer.seek(3 * (file.buffer.read(3) == "\ufeff".encode()))
        return file.buffer

    count = 0
    try:
        events = islice(ijson.parse(rewound(), multiple_values=True), 500_000)
        starts = Counter(
            place
            for place, event, _ in events
            if event in ("start_map", "start_array", "string")
            and place.rpartition(".")[2] in ("item", "")
        )
        listed = min(starts, key=lambda place: (starts[place] < 20, len(place)), default="")
        items = ijson.items(rewound(), listed, multiple_values=True, use_float=True)
        for count, row in enumerate(items, 1):
            yield count, row
    except (ijson.JSONError, UnicodeDecodeError):
        yield count + 1, BadRow("is not valid JSON from this item on")


def _csv_rows(file: TextIO, head: str, names: Collection[str]) -> Rows:
    if not (header := _header(head, names)):
        return
    widths = {len(cells) for cells in csv.reader(head.split("\n")[:50]) if cells}
    alone = len(header.cells) == 1 or (
        not header.wanted and 1 in widths and header.separator == ","
    )
    # In a file of one column, a comma is part of the text.
    separator = "\x1f" if alone else header.separator
    # Far down one column, "message" is what somebody typed.
    is_high = sum(map(bool, head.split("\n")[: header.line])) < 3
    skipped = header.line if not alone or (header.wanted and is_high) else 0
    held: list[tuple[int, str]] = []
    again: list[tuple[int, str]] = []
    source = islice(enumerate(file, 1), skipped, None)

    def feed() -> Iterator[str]:
        while numbered := again.pop() if again else next(source, None):
            held.append(numbered)
            yield numbered[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=True, strict=not alone
            ):
                line, cells = held[0][0], [cell.strip() for cell in cells]
                if alone and len(held) > 1 and not held[-1][1].rstrip().endswith('"'):
                    raise csv.Error("a quote is not closed")
                held.clear()
                if not any(cells) or (skipped and cells == header.cells):
                    continue
                if alone:
                    yield line, {header.cells[0]: cells[0]} if skipped else cells[0]
                elif any(cells[len(header.cells) :]):
                    most = len(header.cells)
                    yield line, BadRow(f"the row has {len(cells)} cells, and the header has {most}")
                else:
                    yield line, dict(zip(header.cells, cells, strict=False))
            return
        except csv.Error as error:
            # An open quote swallows the rows below it, so those are read again.
            yield held[0][0], BadRow(f"is not valid CSV: {error}")
            again += reversed(held[1:])
            held.clear()
