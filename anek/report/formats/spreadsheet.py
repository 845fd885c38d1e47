"""CSV with a row for each trial, safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from anek.analysis.results import Results
from anek.errors import shorten
from anek.records import BackendAnswer, Score, TrialResult, Turn
from anek.report import story
from anek.report.text import defuse_ci_commands, printable
from anek.report.wordings import cause

COLUMNS = (
    *("run", "trial", "feature", "scenario", "row", "path", "line", "tags", "persona", "agent"),
    *("repetition", "status", "reason", "turns", "failed_steps", "latency_ms"),
    *("intent", "sent", "reply", "conversation", "failure_labels", "purpose", "of", "cause"),
)
# Excel holds 32,767 UTF-16 units in a cell, and an emoji takes two.
_MOST_CHARACTERS = 16_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def render_csv(results: Results) -> Iterator[str]:
    scores = {(s.rubric, s.metric): s.name for agent in results.agents for s in agent.scores}
    # Without the byte order mark, Excel garbles all that is not ASCII.
    yield "\ufeff" + _line([*COLUMNS, *(f"score:{name}" for name in scores.values())])
    for trial in results.trials:
        by_metric: dict[tuple[str | None, str], list[Score]] = {key: [] for key in scores}
        for score in trial.scores:
            by_metric.setdefault((score.rubric, score.metric), []).append(score)
        cells = [results.id, *_cells(trial), cause(results, trial.id)]
        yield _line([*cells, *(_score(by_metric[key]) for key in scores)])


def _cells(trial: TrialResult) -> list[object]:
    last = trial.turns[-1] if trial.turns else None
    return [
        *(trial.id, trial.feature, trial.scenario, trial.row, trial.path, trial.line),
        " ".join(tag.lstrip("@") for tag in trial.tags),
        *(trial.persona, trial.agent, trial.repetition, trial.status, story.reason(trial)),
        len(trial.turns),
        sum(step.status == "failed" for step in trial.steps),
        round(sum(turn.latency_ms for turn in trial.turns), 1) if last else None,
        *((last.intent, last.sent, last.reply) if last else (None, None, None)),
        "\n".join(_conversation(trial)),
        " ".join(dict.fromkeys(failure.label for failure in trial.failures)),
        *(trial.purpose, trial.of),
    ]


def _conversation(trial: TrialResult) -> Iterator[str]:
    yield from (f"{story.SPEAKERS[who]} (given): {text}" for who, text in trial.history)
    events: list[Turn | BackendAnswer] = [*trial.turns, *trial.backend.values()]
    for event in sorted(events, key=lambda event: event.action):
        if isinstance(event, Turn):
            yield from _exchange(event)
        else:
            yield f"backend: {event.request} answered {event.status} {story.body_text(event)}"


def _exchange(turn: Turn) -> Iterator[str]:
    if turn.restarted:
        yield "(a new conversation)"
    yield {"typed": "user: ", "clicked": "click: ", "opened": "(opened)"}[turn.how] + turn.sent
    yield from (": ".join(story.part_text(p)) for message in turn.messages for p in message.parts)


def _score(scores: Sequence[Score]) -> float | str:
    if values := [score.value for score in scores if score.value is not None]:
        return round(fmean(values), 4)
    return " ".join(score.label for score in scores if score.label)


def _line(cells: Sequence[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(_as_text(c) if isinstance(c, str) else c for c in cells)
    return line.getvalue()


def _as_text(cell: str) -> str:
    text = shorten(defuse_ci_commands(printable(cell)), _MOST_CHARACTERS)
    return f"'{text}" if _FORMULA.match(text) else text
