"""Writes results in a named format."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic_core import to_json

from anek.analysis.results import Results
from anek.files import is_stream, write_atomically
from anek.records import Label
from anek.report.formats import junit
from anek.report.formats.eee import render_eee
from anek.report.formats.html import render_html
from anek.report.formats.markdown import render_markdown
from anek.report.formats.spreadsheet import render_csv
from anek.report.formats.sqlite import add_to_database

_MOST_TRIALS_INDENTED = 500


def write_format(results: Results, name: str, path: Path, labels: Sequence[Label]) -> None:
    """Raises OSError when the file cannot be written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if name == "sqlite":
        add_to_database(results, path)
    elif name == "eee":
        # A record describes one model, so each further agent gets a file beside the first.
        for number, agent in enumerate(results.agents, 1):
            beside = number > 1 and not is_stream(path)
            file = path.with_stem(f"{path.stem}.agent-{number}") if beside else path
            write_atomically(file, [render_eee(results, agent)])
    elif name == "html":
        write_atomically(path, render_html(results, labels))
    elif name == "markdown":
        write_atomically(path, [render_markdown(results)])
    else:
        render = {"json": _render_json, "junit": junit.render_junit, "csv": render_csv}[name]
        write_atomically(path, render(results))


def _render_json(results: Results) -> Iterator[str]:
    """A large run is written a row to a line, so that its whole text is never in memory."""
    if len(results.trials) <= _MOST_TRIALS_INDENTED:
        yield results.model_dump_json(indent=2) + "\n"
        return
    yield results.model_dump_json(exclude={"scenarios", "trials"}).removesuffix("}")
    for name in ("scenarios", "trials"):
        yield f',"{name}":['
        for place, row in enumerate(getattr(results, name)):
            yield (",\n" if place else "\n") + to_json(row, inf_nan_mode="null").decode()
        yield "\n]"
    yield "}\n"
