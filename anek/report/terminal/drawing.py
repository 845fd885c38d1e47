"""Lines and tables as the terminal draws them, and the blocks that several commands print."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

from anek.analysis.figures import Gate
from anek.errors import counted
from anek.report import overview
from anek.report.story import Line
from anek.report.text import MARKS, STYLES, one_line

_NARROWEST_TEXT = 20
_STATUS_STYLES = {f"{MARKS[status]} {status}": style for status, style in STYLES.items()}
_CELL_STYLES = _STATUS_STYLES | {"critical": "bold red", "high": "red", "medium": "yellow"}


def print_lines(console: Console, lines: Sequence[Line]) -> None:
    """Only a terminal gets wrapped text: in a log, a whole line is easier to search."""
    wraps, width = console.is_terminal, console.width
    segments = []
    for line in lines:
        room = max(width - len(line.lead), _NARROWEST_TEXT)
        rows = line.text.expandtabs(4).split("\n")
        if wraps and not line.whole:
            rows = [piece.plain.rstrip() for row in rows for piece in Text(row).wrap(console, room)]
        indent = "\n" + " " * len(line.lead)
        segments.append(Segment(line.lead, Style.parse(line.lead_style)))
        for place, row in enumerate(rows):
            segments += [Segment(indent if place else ""), Segment(row, Style.parse(line.style))]
        if wraps and line.note and cell_len(rows[-1] + line.note) > room:
            segments += [Segment(indent), Segment(line.note.lstrip(), Style.parse("dim"))]
        else:
            segments.append(Segment(line.note, Style.parse("dim")))
        segments.append(Segment.line())
    console.print(Segments(segment for segment in segments if segment.text), crop=False)


def print_table(console: Console, table: overview.Table) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    drawn.header_style = drawn.border_style = "dim"
    for name in table.columns:
        drawn.add_column(
            name, justify="right" if name in table.numeric else "left", overflow="fold"
        )
    for row in table.rows:
        drawn.add_row(*(Text(cell, _CELL_STYLES.get(cell, "")) for cell in row))
    print_lines(console, heading(table.title))
    console.print(Padding.indent(drawn, 2))
    if table.left_out:
        console.print(f"  … and {counted(table.left_out, 'more row')}", style="dim")


def heading(title: str) -> list[Line]:
    return [Line("", ""), Line("", title, style="bold")]


def gate_block(gates: Iterable[tuple[Gate, str, str]]) -> Iterator[Line]:
    for place, (gate, name, message) in enumerate(gates):
        if not place:
            yield from heading("Gates")
        yield Line("  ", name, style=STYLES.get(gate.status, STYLES["skipped"]))
        yield Line("    ", message, style="dim" if gate.passed else "")


def note_lines(notes: Iterable[str]) -> list[Line]:
    return [Line("Note: ", one_line(note, 2000), "yellow") for note in notes]
