"""What `anek draft` does: writes features for what a suite lacks, and never overwrites."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from rich.progress import Progress

from anek.analysis.wording import percent
from anek.commands.coverage import DRAFTS_FOLDER, LogOptions, embedder_of, suite_of, survey_logs
from anek.engine.project import Project
from anek.errors import Problem, Refused, Unmeasured, counted
from anek.files import check_creatable, refusing_unwritable
from anek.inputs.text import MEGABYTE, read_text, shown
from anek.llm.protocol import Model
from anek.logs.drafting.describing import describe_topic
from anek.logs.drafting.expectations import LoggedExpectations
from anek.logs.drafting.features import (
    GoldenQuestion,
    TopicDraft,
    file_stem,
    page_feature,
    topic_feature,
)
from anek.logs.drafting.pages import PageSection, golden_questions, page_sections
from anek.logs.drafting.persona import PERSONA_NAME, persona_text
from anek.logs.drafting.sources import SourceKind, pages_and_logs
from anek.logs.survey import LogSurvey, lines_of
from anek.records import Scenario, Spend

_RANK = re.compile(r"^\d+_")
_SAME_QUESTION = 0.85
_ELSEWHERE = "Choose another folder with --output."


@dataclass(frozen=True)
class DraftOptions:
    output: Path | None = None
    kind: SourceKind | None = None
    topics: int = 100
    rows: int = 20
    intent_field: str | None = None


@dataclass
class DraftFile:
    name: str
    text: str
    summary: str
    written: bool = False


@dataclass
class Drafted:
    folder: Path
    files: list[DraftFile] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Of model calls. What did not depend on them was still written."""
    spend: list[Spend] = field(default_factory=list)
    """One for each model call."""


class Drafting:
    def __init__(self, project: Project, options: DraftOptions, progress: Progress) -> None:
        self._project, self._options, self._progress = project, options, progress
        self._drafted = Drafted(options.output or project.settings.base / DRAFTS_FOLDER)

    def draft(self, sources: Sequence[Path], log_options: LogOptions) -> Drafted:
        project, drafted = self._project, self._drafted
        pages, logs = pages_and_logs(sources, self._options.kind)
        texts = {
            path: project.settings.secrets.scrub(read_text(path, limit=MEGABYTE)) for path in pages
        }
        model = self._model(needed_for=pages)
        with refusing_unwritable(drafted.folder, _ELSEWHERE):
            check_creatable(drafted.folder / "draft")
        project.models.track_spend([], drafted.spend.append)
        suite = suite_of(project)
        if logs:
            survey = survey_logs(project, logs, suite, log_options, self._progress)
            self._from_log(survey, model, log_options)
        for path, text in texts.items():
            assert model
            self._from_page(path, text, model, suite)
        self._write()
        return drafted

    def _model(self, needed_for: Sequence[Path]) -> Model | None:
        settings, models = self._project.settings, self._project.models
        model = models.model("judge")
        problem = Problem("--offline is set") if settings.offline else models.unavailable(model)
        if not problem:
            return model
        if needed_for:
            message = f"drafting from a page needs a model, but {problem.message}"
            hint = problem.hint or "Name one with --model."
            raise Refused(Problem(message, hint, shown(needed_for[0])))
        if not settings.offline and (settings.model or settings.judge_model):
            raise Refused(problem)
        return None

    def _from_log(self, survey: LogSurvey, model: Model | None, options: LogOptions) -> None:
        traffic, notes = survey.traffic, self._drafted.notes
        total, groups = len(traffic.requests), survey.uncovered()
        logged = LoggedExpectations(survey, self._options.intent_field)
        drafts = [TopicDraft(g, g.name, logged.of(g)) for g in groups[: self._options.topics]]
        if model:
            self._ask(model, [partial(describe_topic, model, draft) for draft in drafts])
        for rank, draft in enumerate(drafts, 1):
            text = topic_feature(draft, traffic.source, total, self._options.rows, options.seed)
            name = f"{rank:0{max(2, len(str(len(drafts))))}}_{file_stem(draft.group.name)}.feature"
            summary = f"{percent(len(draft.group.requests) / total)} of requests"
            summary += "" if draft.expectations else ", and no Then is known"
            self._drafted.files.append(DraftFile(name, text, summary))
        pool = survey.all_topics()
        text = persona_text(
            pool, traffic.source, trust_labels=options.trust_labels, seed=options.seed
        )
        self._drafted.files.append(DraftFile(f"{PERSONA_NAME}.yaml", text, "a persona"))
        notes += traffic.notes
        if share := survey.share_above(0):
            notes.append(f"The suite already speaks to {percent(share)} of the requests.")
        if left := len(groups) - len(drafts):
            notes.append(f"{counted(left, 'smaller topic')} got no draft. --topics allows more.")

    def _from_page(self, path: Path, text: str, model: Model, suite: Sequence[Scenario]) -> None:
        found: list[GoldenQuestion] = []

        async def read(section: PageSection) -> None:
            found.extend(await golden_questions(model, section))

        embedder = embedder_of(self._project, self._progress)
        asked = list(embedder.embed(list(lines_of([each for each in suite if not each.draft]))))
        self._ask(model, [partial(read, section) for section in page_sections(text)])
        new = []
        for each in sorted(found, key=lambda each: (each.line, each.question)):
            [vector] = embedder.embed([each.question])
            if all(vector @ other < _SAME_QUESTION for other in asked):
                new.append(each)
        new = list({each.question: each for each in new}.values())
        if new:
            heading = re.match(r"\s*#+ +(.+)", text)
            feature = page_feature(heading[1] if heading else path.stem, shown(path), new)
            name = f"{file_stem(shown(path.with_suffix(''))[-40:])}.feature"
            self._drafted.files.append(DraftFile(name, feature, counted(len(new), "question")))
        if len(new) < len(found) or not new:
            questions = counted(len(found), "question")
            note = f"{shown(path)} gave {questions}, of which {len(new)} are new to the suite."
            self._drafted.notes.append(note)

    def _ask(self, model: Model, calls: Sequence[Callable[[], Awaitable[None]]]) -> None:
        task = self._progress.add_task(f"Asking {model.name}", total=len(calls))

        async def attempt(call: Callable[[], Awaitable[None]]) -> None:
            try:
                await call()
            except Unmeasured as fault:
                self._drafted.failures.append(str(fault))
            self._progress.advance(task)

        async def attempt_all() -> None:
            try:
                await self._project.models.prepare(model)
                await asyncio.gather(*map(attempt, calls))
            finally:
                await self._project.models.aclose()

        asyncio.run(attempt_all())

    def _write(self) -> None:
        folder, secrets = self._drafted.folder, self._project.settings.secrets
        with refusing_unwritable(folder, _ELSEWHERE):
            folder.mkdir(parents=True, exist_ok=True)
            if not self._options.output:
                _write_new(folder / ".gitignore", "# Drafts quote real users.\n*\n")
            # A topic's rank changes from one log to the next, and its draft must not be doubled.
            earlier = {_RANK.sub("", path.name): path.name for path in folder.iterdir()}
            for file in self._drafted.files:
                file.name = earlier.get(_RANK.sub("", file.name), file.name)
                file.written = _write_new(folder / file.name, secrets.scrub(file.text))


def _write_new(path: Path, text: str) -> bool:
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
