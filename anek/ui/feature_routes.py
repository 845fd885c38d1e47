"""The REST API for reading, checking, writing and reviewing feature files."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from anek.errors import Problem, Problems, Refused
from anek.inputs.text import read_text
from anek.ui.checker import Checker
from anek.ui.completion import LineOffer, completions
from anek.ui.drafts import accepted_path, accepted_text, is_draft, stand_in_checks
from anek.ui.excerpt import scenario_around
from anek.ui.feature_files import FeatureFiles
from anek.ui.outline import FeatureText, Outline, keywords_in, outline_of
from anek.ui.project import Workspace
from anek.ui.refusals import in_ui_words
from anek.ui.vocabulary import KnownSteps

_MOST_PROBLEMS = 200

Version = Annotated[str, Field(description="As it was when the file was read.")]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class UnsavedFeature(_Body):
    path: str = Field(description="Where it would stand. The files that it names are beside that.")
    text: str
    line: int | None = Field(
        None, description="Check only the scenario at this line, with a dataset's first rows."
    )


class EditedFeature(_Body):
    text: str
    version: Version | None = Field(description="Null for a new file.")


class ReviewedDraft(_Body):
    path: str
    version: Version
    to: str | None = Field(None, description="Where an accepted one goes. By default, features/.")


class LineBeingTyped(_Body):
    typed: str = Field(description="The line, up to the caret.")
    above: str = Field("", description="The text before that line.")


class WrittenFeature(BaseModel):
    path: str
    version: str


class CheckedFeature(BaseModel):
    problems: list[Problem] = Field(description=f"The first {_MOST_PROBLEMS}, by line.")
    total: int
    lines: tuple[int, int] | None = Field(description="The first and last, if only some were read.")
    keywords: list[str]


def feature_routes(project: Workspace, checker: Checker) -> APIRouter:
    router = APIRouter(tags=["features"])
    files = FeatureFiles(project)

    @router.get("/features")
    def list_features() -> list[Outline]:
        return [outline(path) for path in project.feature_files()]

    def outline(path: str) -> Outline:
        try:
            return outline_of(path, project.secrets.scrub(read_text(project.root / path)))
        except Refused:
            return Outline(path=path)  # Opening the file shows why.

    @router.get("/features/{path:path}")
    def show_feature(path: str) -> FeatureText:
        opened = files.open(path)
        about = dict(outline_of(path, opened.text))
        return FeatureText(**about, **vars(opened), keywords=keywords_in(opened.text))

    @router.put("/features/{path:path}")
    def save_feature(path: str, edit: EditedFeature) -> WrittenFeature:
        """Whole or not at all. 409 if the file on disk is not the version that was edited."""
        saved, version = files.save(path, files.with_secrets(path, edit.text), edit.version)
        return WrittenFeature(path=saved, version=version)

    @router.post("/check")
    def check_feature(unsaved: UnsavedFeature) -> CheckedFeature:
        """The mistakes that `anek check` would find in this text. Nothing is saved."""
        path, found = unsaved.path, Problems()
        if path not in project.feature_files():
            project.writable_feature(path)
        excerpt = None
        with found.gather():
            text = files.with_secrets(path, unsaved.text)
            excerpt = scenario_around(text, unsaved.line) if unsaved.line else None
            found += checker.problems(path, excerpt.text if excerpt else text, quick=bool(excerpt))
        found += stand_in_checks(path, unsaved.text)
        lines = (excerpt.first, excerpt.last) if excerpt else None
        if lines:
            found[:] = (
                p for p in found if p.path == path and lines[0] <= (p.line or 0) <= lines[1]
            )
        found.sort(key=lambda problem: (problem.path == path, problem.line or 0))
        worded = [
            replace(one, message=in_ui_words(one.message), hint=one.hint and in_ui_words(one.hint))
            for one in found[:_MOST_PROBLEMS]
        ]
        keywords = keywords_in(unsaved.text)
        return CheckedFeature(problems=worded, total=len(found), lines=lines, keywords=keywords)

    @router.get("/steps")
    def list_steps() -> KnownSteps:
        """Every step, those of the project's plugins included."""
        return checker.vocabulary(reload=True)

    @router.post("/complete")
    def complete_line(line: LineBeingTyped) -> list[LineOffer]:
        return completions(line.above, line.typed, checker.vocabulary())

    @router.post("/drafts/accept")
    def accept_draft(draft: ReviewedDraft) -> WrittenFeature:
        """Takes the draft's tag off and moves it. Refused if a run would then be refused."""
        text = draft_text(draft)
        target = draft.to or accepted_path(draft.path)
        stays = project.writable_feature(target) == project.writable_feature(draft.path)
        # Checked with its lines as they are now, and against the files beside its new place.
        found = [*checker.problems(target, text), *stand_in_checks(target, text)]
        Problems(
            replace(p, path=draft.path) if p.path == target else p for p in found
        ).refuse_if_any()
        saved, version = files.save(target, accepted_text(text), draft.version if stays else None)
        if not stays:
            files.delete(draft.path, draft.version)
        return WrittenFeature(path=saved, version=version)

    @router.post("/drafts/drop", status_code=204)
    def drop_draft(draft: ReviewedDraft) -> None:
        """Deletes it. No other file can be deleted."""
        draft_text(draft)
        files.delete(draft.path, draft.version)

    def draft_text(draft: ReviewedDraft) -> str:
        opened = files.open(draft.path)
        if opened.version != draft.version:
            raise HTTPException(409, f"{draft.path} changed on disk. Read it again first.")
        if not is_draft(opened.text):
            raise Refused(Problem("is not a draft", path=draft.path))
        return read_text(project.root / draft.path)

    return router
