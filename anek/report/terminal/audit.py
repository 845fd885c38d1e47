"""`anek audit` in the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console

from anek.analysis.audit import Audit, AuditedScenario
from anek.analysis.trials import grouped
from anek.analysis.wording import listed
from anek.errors import counted
from anek.records import Run
from anek.report.text import MARKS, STYLES, one_line, printable

_MOST_ROWS_NAMED = 10
_SECTIONS = {
    "fooled": ("Passed by a bad agent", "failed"),
    "unaudited": ("Could not be audited", "error"),
    "skipped": ("Skipped", "skipped"),
}
_ADVICE = (
    "Give each a check that only a right answer meets: a fact that the user did not type, "
    "a tool call, or a judged step."
)


def print_audit(console: Console, audit: Audit) -> None:
    for text, style in _lines(audit):
        console.print(printable(text), style=style, soft_wrap=True)


def _lines(audit: Audit) -> Iterator[tuple[str, str]]:
    yield "Bad agents:", "bold"
    for agent in audit.agents:
        yield f"  {agent.name:<12}{agent.target}", ""
    by_standing = grouped(audit.scenarios, lambda each: str(each.standing))
    for standing, (heading, status) in _SECTIONS.items():
        if standing not in by_standing:
            continue
        yield f"\n{heading}", "bold"
        outlines = grouped(by_standing[standing], lambda e: (e.scenario.path, e.scenario.line))
        for (path, line), rows in outlines.items():
            yield f"{MARKS[status]} {path}:{line}  {_title(rows)}", STYLES[status]
            for detail in _details(audit.run, rows[0]):
                yield f"    {detail}", ""
        if standing == "fooled":
            yield _ADVICE, "dim"
    yield "", ""
    for note in audit.notes:
        yield note, "yellow"
    yield _headline(audit), "bold red" if audit.exit_code else "bold green"


def _title(rows: Sequence[AuditedScenario]) -> str:
    title = one_line(rows[0].scenario.title)
    others = [str(each.scenario.row) for each in rows[1:]]
    noun = "rows" if len(others) > 1 else "row"
    return f"{title}, and {noun} {listed(others, _MOST_ROWS_NAMED)}" if others else title


def _details(run: Run, audited: AuditedScenario) -> Iterator[str]:
    passes = [run.result(trial) for trial in audited.trials if run.status(trial.id) == "passed"]
    if not passes:
        yield one_line(audited.obstacle, 400)
        return
    if len(passes) == len(audited.trials):
        yield "It cannot fail: every bad agent passed."
    for step in passes[0].steps:
        if step.phase == "then":
            yield f"{'check':<12}{one_line(step.text)}"
    for trial in passes:
        yield f'{trial.agent:<12}passed with "{one_line(trial.turns[-1].reply, 100)}"'


def _headline(audit: Audit) -> str:
    counts = Counter(each.standing for each in audit.scenarios)
    words = {
        "fooled": "passed by a bad agent",
        "unaudited": "could not be audited",
        "skipped": "skipped",
        "sound": "caught every bad agent tried",
    }
    parts = [f"{count:,} {words[standing]}" for standing, count in sorted(counts.items())]
    lead = "Interrupted. " if audit.interrupted else ""
    return f"{lead}Of {counted(len(audit.scenarios), 'scenario')}: {', '.join(parts)}."
