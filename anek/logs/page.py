"""The coverage page: one file, whose picture gives each topic an area for its share."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from anek.logs.coverage import Coverage
from anek.logs.terminal import headline, remarks
from anek.report.page.document import document
from anek.report.text import printable


def render_coverage(coverage: Coverage) -> Iterator[str]:
    data = coverage.model_dump_json(exclude={"messages"})
    said = "".join(
        f"<p>{escape(printable(line))}</p>" for line in [*remarks(coverage), *coverage.notes]
    )
    body = (
        f'<main id="page" data-coverage="{escape(data)}">'
        f'<p class="muted">anek coverage · {escape(printable(coverage.log))}</p>'
        f'<h1>{escape(headline(coverage))}</h1><div class="note">{said}</div></main>\n'
    )
    return document(Path(__file__).with_name("web") / "coverage.js", "anek coverage", [body])
