"""Lines and tables as the terminal draws them, and the blocks that several commands print."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table as RichTable
from rich.text import Text

from anek.analysis.figures import Gate
from anek.report.blocks import ReportSection, Table, filled
from anek.report.overview import gate_line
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


def print_section(console: Console, section: ReportSection, *, details: bool) -> None:
    answer = [Line("  ", one_line(line, 2000)) for line in section.answer.splitlines()]
    print_lines(console, [*heading(section.title), *answer])
    for block in filled([*section.blocks, *(section.details if details else ())]):
        if isinstance(block, str):
            print_lines(console, [Line("  ", one_line(block, 2000), style="dim")])
            continue
        if block.title:
            print_lines(console, [Line("", ""), Line("  ", block.title, style="bold")])
        if block.columns:
            console.print(Padding.indent(_grid(block), 2))
        else:
            print_lines(console, [Line("    ", ": ".join(row)) for row in block.rows])
        if block.left_out:
            print_lines(console, [Line("    ", f"… and {block.left_out:,} more", style="dim")])


def _grid(table: Table) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    drawn.header_style = drawn.border_style = "dim"
    for name in table.columns:
        numeric = name.startswith(">")
        drawn.add_column(name.lstrip(">"), justify="right" if numeric else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(Text(cell, _CELL_STYLES.get(cell, "")) for cell in row))
    return drawn


def heading(title: str) -> list[Line]:
    return [Line("", ""), Line("", one_line(title, 2000), style="bold")]


def detail(label: str, text: str, style: str = "") -> Line:
    return Line(f"    {label:<8}", one_line(text, 600), "dim", style)


def gate_block(gates: Sequence[Gate], *, naming_agents: bool) -> Iterator[Line]:
    yield from heading("Gates") if gates else ()
    for gate in gates:
        name, message = gate_line(gate, f" on {gate.agent}" if naming_agents else "")
        yield Line("  ", name, style=STYLES.get(gate.status, STYLES["skipped"]))
        yield Line("    ", message, style="dim" if gate.passed else "")


def note_lines(notes: Iterable[str]) -> list[Line]:
    return [Line("Note: ", one_line(note, 2000), "yellow") for note in notes]
