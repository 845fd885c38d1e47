"""What `anek coverage` does, and the reading of a log and a suite that `anek draft` shares."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.progress import Progress

from anek.engine.project import Project
from anek.features.selection import DEFAULT_FOLDER
from anek.logs.coverage import Coverage, measure_coverage
from anek.logs.embeddings import Embedder
from anek.logs.reading import ColumnFlags
from anek.logs.reading.chats import log_files
from anek.logs.survey import LogSurvey
from anek.logs.traffic import read_traffic
from anek.records import Scenario
from anek.voice.english import is_english

DRAFTS_FOLDER = "anek-drafts"


@dataclass(frozen=True)
class LogOptions:
    sample: int = 5000
    seed: int = 0
    trust_labels: bool = False
    columns: ColumnFlags = field(default_factory=ColumnFlags)


def suite_of(project: Project, *, with_drafts: bool = False) -> list[Scenario]:
    """A project with no features yet has an empty suite, and that is no mistake."""
    usual = [Path(DEFAULT_FOLDER), *([project.settings.base / DRAFTS_FOLDER] * with_drafts)]
    paths = project.settings.paths or [str(p) for p in usual if any(p.rglob("*.feature"))]
    return project.scenarios(paths=paths) if paths else []


def embedder_of(project: Project, progress: Progress) -> Embedder:
    task = progress.add_task("Embedding", total=None, visible=False)

    def on_text(done: int, total: int) -> None:
        progress.update(task, completed=done, total=total, visible=True)

    return Embedder(project.settings.embedding_model, project.settings.base, on_text)


def survey_logs(
    project: Project,
    logs: Sequence[Path],
    suite: Sequence[Scenario],
    options: LogOptions,
    progress: Progress,
) -> LogSurvey:
    size = sum(file.stat().st_size for file in log_files(logs) if file.is_file())
    reading = progress.add_task("Reading", total=size)
    traffic = read_traffic(
        logs,
        options.columns,
        project.settings.secrets,
        sample=options.sample,
        seed=options.seed,
        on_bytes=lambda count: progress.advance(reading, count),
    )
    progress.update(reading, completed=size)
    first = traffic.requests[:200]
    is_foreign = sum(is_english(request.text) for request in first) < len(first) / 2
    if is_foreign and "embedding_model" not in project.settings.model_fields_set:
        traffic.notes.append(
            "Most requests are not in English, so the default model finds only those that are "
            "worded alike. Name a multilingual embedding_model in the config."
        )
    accepted = [scenario for scenario in suite if not scenario.draft]
    embedder = embedder_of(project, progress)
    return LogSurvey(traffic, accepted, embedder, trust_intents=options.trust_labels)


def coverage(
    project: Project,
    logs: Sequence[Path],
    options: LogOptions,
    progress: Progress,
    min_coverage: float | None = None,
) -> Coverage:
    suite = suite_of(project, with_drafts=True)
    survey = survey_logs(project, logs, suite, options, progress)
    with_drafts = None
    if len(suite) > len(survey.scenarios):
        with_drafts = max(survey.against(suite).share_above(0), survey.share_above(0))
    found = measure_coverage(survey, min_coverage=min_coverage, share_with_drafts=with_drafts)
    return project.settings.secrets.scrub(found)
