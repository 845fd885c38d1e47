"""report.html: one file that holds a run and the page that shows it."""

import gzip
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from io import BytesIO

from pydantic_core import to_json

from anek.analysis.results import Results
from anek.records import Label
from anek.report.page.data import BATCH_SIZE, batch, overview, row, trials_in_batch
from anek.report.page.document import WEB, document
from anek.report.text import printable


def render_html(results: Results, labels: Sequence[Label] = ()) -> Iterator[str]:
    title = f"{results.status.title()} · anek run {results.id}"
    return document(WEB / "report.js", title, _body(results, labels))


def _body(results: Results, labels: Sequence[Label]) -> Iterator[str]:
    yield f'<div id="page"><noscript>{_without_scripts(results)}</noscript></div>\n'
    yield _block("labels", [to_json(labels)])
    rows: list[bytes] = []
    for number in range(-(-len(results.trials) // BATCH_SIZE)):
        trials = trials_in_batch(results, number)
        rows += (to_json(row(trial)) for trial in trials)
        yield _block(f"batch-{number}", batch(results, trials))
    yield _block("overview", overview(results, rows))


def _block(name: str, pieces: Iterable[bytes]) -> str:
    """Packed, so that the file can be mailed and no reply can close the element."""
    with gzip.GzipFile(fileobj=(packed := BytesIO()), mode="wb", compresslevel=3, mtime=0) as file:
        file.writelines(pieces)
    text = b64encode(packed.getvalue()).decode()
    return f'<script type="application/gzip" id="{name}">{text}</script>\n'


def _without_scripts(results: Results) -> str:
    """Mail previews and some CI servers run no script. They still get the verdict."""
    gates = [f"{gate.name}: {gate.status}. {gate.message}" for gate in results.gates]
    advice = "Download this file and open it in a browser to see the whole report."
    lines = (f"<p>{escape(printable(line))}</p>" for line in [*results.notes, *gates, advice])
    return f"<main><h1>{escape(results.headline)}</h1>{''.join(lines)}</main>"
