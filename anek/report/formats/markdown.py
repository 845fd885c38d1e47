"""A summary for a pull request comment or a job page."""

import re
from collections.abc import Iterator

from anek.analysis.comparing.comparison import Comparison
from anek.analysis.results import FailureGroup, Results
from anek.errors import counted
from anek.records import TrialResult
from anek.report import overview, story
from anek.report.rerun import rerun_command
from anek.report.text import MARKS, defuse_ci_commands, duration, one_line

# GitHub takes 65,536 characters in a comment. The rest is room for what a CI job adds.
MOST_BYTES = 60_000
_MOST_CAUSES = 20
_MOST_CHANGES = 10
_MOST_CHARACTERS = 500
_ICONS = {"passed": "✅", "failed": "❌", "error": "⚠️", "interrupted": "⚠️"}
_CUT = "_More did not fit here. The HTML report has it all._"
# A word that no Markdown reader takes for markup, a link, a mention or an emoji code.
_INERT = re.compile(
    r"""(?:[^\W_]|(?<=[^\W_])[_^](?=[^\W_])|[-+=.,;?%/()'"]|[^\w\x00-\x7f]|!(?!\d)|\$(?=\d))*:?"""
)


def render_markdown(results: Results) -> str:
    footer = _inline(f"Run {results.id}, anek {results.anek_version}")
    room = MOST_BYTES - len(f"{_CUT}\n\n<sub>{footer}</sub>\n".encode())
    blocks = []
    for block in map(defuse_ci_commands, _blocks(results)):
        room -= len(block.encode()) + 2
        if room < 0:
            blocks.append(_CUT)
            break
        blocks.append(block)
    return "\n\n".join([*blocks, f"<sub>{footer}</sub>"]) + "\n"


def _blocks(results: Results) -> Iterator[str]:
    """The most important first, since the last may not fit."""
    yield f"## {_ICONS[results.status]} {_inline(results.headline)}"
    for note in results.notes:
        yield f"> **Note:** {_inline(note)}"
    if gates := [(name, message) for _, name, message in overview.gate_lines(results)]:
        yield _list("Gates", gates)
    yield from map(_table, overview.figure_tables(results))
    if blamed := overview.blame_lines(results):
        yield _list("Who it hits", blamed)
    if results.comparison:
        yield from _comparison(results.comparison)
    yield _list("This run", [*overview.facts(results), ("Time", duration(results.seconds))])
    if results.causes:
        yield "### What went wrong"
    causes = results.causes[:_MOST_CAUSES]
    for cause, example in zip(causes, story.examples(results, causes), strict=True):
        yield _cause(results, cause, example)
    if rest := len(results.causes[_MOST_CAUSES:]):
        yield f"_The HTML report has {counted(rest, 'more cause')}._"


def _comparison(comparison: Comparison) -> Iterator[str]:
    yield f"### Comparison\n\n**In short:** {_inline(comparison.conclusion)}"
    for pair in comparison.head_to_heads:
        lines = [("Wins, ties, losses", f"{pair.wins:,}, {pair.ties:,}, {pair.losses:,}")]
        if pair.conclusion != comparison.conclusion:
            lines.append(("Finding", pair.conclusion))
        lines.append(("Pass rate", f"{pair.pass_rate.figure}. {pair.pass_rate.conclusion}"))
        for label, changes in (
            ("Newly failing", pair.newly_failing),
            ("Newly flaky", pair.newly_flaky),
            ("Newly passing", pair.newly_passing),
        ):
            named = [f"{change.title} as {change.persona}" for change in changes[:_MOST_CHANGES]]
            more = "; …" if len(changes) > _MOST_CHANGES else ""
            if changes:
                lines.append((f"{label} ({len(changes):,})", "; ".join(named) + more))
        yield _list(f"{pair.second} against {pair.first}", lines, level=4)


def _cause(results: Results, cause: FailureGroup, example: TrialResult | None) -> str:
    allowed = f" {story.allowance(results)}" if cause.allowed else ""
    heading = (
        f"**{MARKS[cause.status]}** {_inline(cause.title)}<br>{_inline(cause.reach)}.{allowed}"
    )
    if not example:
        return heading
    name = one_line(f"{story.name(results, example)} ({example.path}:{example.line})", 400)
    told = story.as_text(story.tell(example, most_characters=_MOST_CHARACTERS))
    summary = "The conversation" if len(cause.trials) == 1 else "One of them"
    text = f"{MARKS[example.status]} {name}\n\n{told}\n\nrerun: {rerun_command(results, example)}"
    fence = _backticks(text, at_least=3)
    details = f"<summary>{summary}</summary>\n\n{fence}text\n{text}\n{fence}"
    return f"{heading}\n\n<details>{details}\n\n</details>"


def _list(title: str, lines: list[tuple[str, str]], level: int = 3) -> str:
    items = (f"- **{_inline(label)}**: {_inline(text)}" for label, text in lines)
    return "\n".join([f"{'#' * level} {_inline(title)}", "", *items])


def _table(table: overview.Table) -> str:
    rule = ["--:" if name in table.numeric else "---" for name in table.columns]
    cells = [[_inline(cell).replace("|", "\\|") for cell in row] for row in table.rows]
    lines = [f"| {' | '.join(row)} |" for row in (table.columns, rule, *cells)]
    if table.left_out:
        lines += ["", f"_The HTML report has {counted(table.left_out, 'more row')}._"]
    return "\n".join([f"### {_inline(table.title)}", "", *lines])


def _inline(text: str) -> str:
    """A backslash does not stop a mention or a bare link, so a risky word is set as code."""
    return " ".join(map(_word, one_line(text, 1000).split()))


def _word(word: str) -> str:
    if _INERT.fullmatch(word) and "www." not in word.lower():
        return word
    ticks = _backticks(word, at_least=1)
    return f"`{word}`" if ticks == "`" else f"{ticks} {word} {ticks}"


def _backticks(text: str, *, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
