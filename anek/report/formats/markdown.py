"""A summary for a pull request comment or a job page."""

import re
from collections.abc import Iterator

from anek.analysis.results import FailureGroup, Results
from anek.report import overview, story
from anek.report.answers import answers
from anek.report.blocks import ReportSection, Table, filled, listing
from anek.report.comparison import comparison_section
from anek.report.text import MARKS, defuse_ci_commands, duration, one_line
from anek.report.wordings import wording_sections

# GitHub takes 65,536 characters in a comment. The rest is room for what a CI job adds.
MOST_BYTES = 60_000
_MOST_CAUSES = 20
_MOST_CHARACTERS = 500
_ICONS = {"passed": "✅", "failed": "❌", "error": "⚠️", "skipped": "⏭️"}
_CUT = "_More did not fit here. The HTML report has it all._"
# A word that no Markdown reader takes for markup, a link, a mention or an emoji code.
_INERT = re.compile(
    r"""(?:[^\W_]|(?<=[^\W_])[_^](?=[^\W_])|[-+=.,;?%/()'"]|[^\w\x00-\x7f]|!(?!\d)|\$(?=\d))*:?"""
    r"|<\$?[\d.]+%?"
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
    yield f"## {_ICONS[overview.shown_status(results)]} {_inline(results.headline)}"
    for note in results.notes:
        yield f"> **Note:** {_inline(note)}"
    named = len(results.agents) > 1
    gates = [overview.gate_line(gate, f" on {gate.agent}" * named) for gate in results.gates]
    compared = [comparison_section(results.comparison)] if results.comparison else []
    facts = [*overview.facts(results)]
    facts += [("Time", duration(results.seconds))] if results.seconds else []
    for section in (
        *([ReportSection("Gates", "", [listing("", gates)])] if gates else []),
        *compared,
        *wording_sections(results),
        *overview.sections(results),
        ReportSection("This run", "", [listing("", facts)]),
    ):
        yield f"### {_inline(section.title)}"
        yield from map(_block, filled([*section.answer.splitlines(), *section.blocks]))
        if details := "\n\n".join(map(_block, filled(section.details))):
            yield _folded("The figures", details)
    if results.causes:
        yield f"### What went wrong\n\n{_inline(answers(results)['failures'])}"
    yield from (_cause(results, cause) for cause in results.causes[:_MOST_CAUSES])
    if rest := len(results.causes[_MOST_CAUSES:]):
        yield f"_The HTML report has {rest:,} more._"


def _cause(results: Results, cause: FailureGroup) -> str:
    allowed = f" {_inline(story.allowance(results, cause.example))}" if cause.allowed else ""
    reach = _inline(cause.reach + overview.on(results, cause.agents[0]))
    heading = f"**{MARKS[cause.status]}** {_inline(cause.title)}<br>{reach}.{allowed}"
    if not (example := results.trial(cause.example)).finished:
        return heading
    name = one_line(f"{story.name(results, example)} ({example.path}:{example.line})", 400)
    told = story.as_text(story.tell(example, most_characters=_MOST_CHARACTERS))
    summary = "The conversation" if len(cause.trials) == 1 else "One of them"
    closing = story.as_text(story.closing(results, example))
    text = f"{MARKS[example.status]} {name}\n\n{told}\n\n{closing}"
    fence = _backticks(text, at_least=3)
    return f"{heading}\n\n" + _folded(summary, f"{fence}text\n{text}\n{fence}")


def _folded(summary: str, content: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{content}\n\n</details>"


def _block(block: Table | str) -> str:
    if isinstance(block, str):
        # A sentence that starts with a name such as "1." or "-" must not become a list.
        return re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", _inline(block))
    if block.columns:
        head = [name.lstrip(">") for name in block.columns]
        rule = ["--:" if name.startswith(">") else "---" for name in block.columns]
        cells = [[_inline(cell).replace("|", "\\|") for cell in row] for row in block.rows]
        lines = [f"| {' | '.join(row)} |" for row in (head, rule, *cells)]
    else:
        lines = [f"- **{_inline(subject)}**: {_inline(text)}" for subject, text in block.rows]
    title = [f"#### {_inline(block.title)}", ""] if block.title else []
    more = ["", f"_The HTML report has {block.left_out:,} more._"] if block.left_out else []
    return "\n".join([*title, *lines, *more])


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
