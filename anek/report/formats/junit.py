"""JUnit XML. It holds a failure or an error exactly when the run does not exit 0."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from anek.analysis.figures import Gate
from anek.analysis.results import Results
from anek.report import story
from anek.report.overview import on
from anek.report.text import defuse_ci_commands, one_line, printable
from anek.report.wordings import cause

_MOST_CHARACTERS = 2000
_ELEMENTS = {"failed": "failure", "error": "error", "skipped": "skipped", "deferred": "skipped"}


class _Case(NamedTuple):
    group: str
    name: str
    element: str | None
    kind: str = ""
    message: str = ""
    seconds: float = 0
    trial: str | None = None
    """Its id. The trial is read again when its case is written."""
    line: int = 0


def render_junit(results: Results) -> Iterator[str]:
    suites = _trial_suites(results)
    if results.gates:
        suites[""] = [_gate_case(results, gate) for gate in results.gates]
    cases = [case for suite in suites.values() for case in suite]
    if not results.passed and not any(case.element in ("failure", "error") for case in cases):
        message = " ".join([results.headline, *results.notes])
        cases.append(_Case("Gates", "The run is complete", "error", results.status, message))
        suites.setdefault("", []).append(cases[-1])

    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f"<testsuites{_attributes(name='anek', **_counts(cases), time=results.seconds)}>\n"
    for path, suite in suites.items():
        attributes = _attributes(
            name=suite[0].group,
            **_counts(suite),
            skipped=sum(case.element == "skipped" for case in suite),
            time=float(sum(case.seconds for case in suite)),
            timestamp=results.started_at[:19],
            file=path,
        )
        yield f"  <testsuite{attributes}>\n"
        run = _attributes(name="anek.run", value=results.id)
        yield f"    <properties><property{run}/></properties>\n"
        yield from (_render_case(results, case) for case in suite)
        yield "  </testsuite>\n"
    yield "</testsuites>\n"


def _trial_suites(results: Results) -> dict[str, list[_Case]]:
    allowed = set(results.allowed_failures)
    suites: dict[str, list[_Case]] = {}
    for trial in (each for each in results.trials if not each.of):
        element = "skipped" if trial.id in allowed else _ELEMENTS.get(trial.status)
        fault = trial.fault
        kind = fault.source if fault and fault.status == trial.status else "check"
        seconds = sum(turn.latency_ms for turn in trial.turns) / 1000
        lead = f"{story.allowance(results, trial.id)} " if trial.id in allowed else ""
        group, name = trial.feature or trial.path, story.name(results, trial)
        case = _Case(group, name, element, kind, lead, seconds, trial.id, trial.line)
        suites.setdefault(trial.path, []).append(case)
    copies = Counter(case[:2] for suite in suites.values() for case in suite)
    for path, suite in suites.items():
        for place, case in enumerate(suite):
            # CI systems fold cases of one name into one, which could hide a failure.
            if copies[case[:2]] > 1:
                suite[place] = case._replace(name=f"{case.name} ({path}:{case.line})")
    return suites


def _gate_case(results: Results, gate: Gate) -> _Case:
    name = gate.name + on(results, gate.agent)
    return _Case("Gates", name, _ELEMENTS.get(gate.status), gate.kind, gate.message)


def _render_case(results: Results, case: _Case) -> str:
    start = f"    <testcase{_attributes(classname=case.group, name=case.name)}"
    start += f' time="{case.seconds:.3f}"'
    if not case.element:
        return f"{start}/>\n"
    body = message = case.message
    if case.trial:
        trial = results.trial(case.trial)
        found = cause(results, trial.id)
        message += (f"Cause: {found} " if found else "") + story.reason(trial)
        told = story.tell(trial, most_characters=_MOST_CHARACTERS) + story.closing(results, trial)
        body = f"{trial.path}:{trial.line}\n{story.as_text(told)}"
    # The story stays out of <system-out>, where CI systems obey [[ATTACHMENT|path]].
    kind = "" if case.element == "skipped" else case.kind
    attributes = _attributes(message=one_line(message, 500), type=kind)
    text = escape(defuse_ci_commands(printable(body)), quote=False)
    return f"{start}>\n      <{case.element}{attributes}>{text}</{case.element}>\n    </testcase>\n"


def _counts(cases: Sequence[_Case]) -> dict[str, int]:
    elements = Counter(case.element for case in cases)
    return {"tests": len(cases), "failures": elements["failure"], "errors": elements["error"]}


def _attributes(**values: str | float) -> str:
    texts = {k: f"{v:.3f}" if isinstance(v, float) else str(v) for k, v in values.items()}
    pairs = (f' {k}="{escape(printable(v))}"' for k, v in texts.items() if v)
    return defuse_ci_commands("".join(pairs))
