"""The REST API for reading, comparing and labelling saved runs."""

from contextlib import suppress
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Path, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from anek import store
from anek.analysis.comparing.comparison import Comparison
from anek.records import Label
from anek.report.formats.html import render_html
from anek.report.page.data import BATCH_SIZE, batch, overview
from anek.ui.project import Workspace
from anek.ui.saved_runs import RunEntry, SavedRuns


class NewLabel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    trial: str = Field(description="The trial's id.")
    step: int = Field(ge=0, description="The index of a Then step in its steps, from 0.")
    passed: bool = Field(description="Your own verdict.")
    note: str = Field("", max_length=2000)


def run_routes(project: Workspace, runs: SavedRuns) -> APIRouter:
    router = APIRouter(tags=["runs"])

    @router.get("/runs")
    def list_runs() -> list[RunEntry]:
        """The newest first."""
        return runs.entries()

    @router.get("/runs/{run_id}")
    def show_run(run_id: str) -> Response:
        """`results` is results.json without its trials, and `rows` has a line for each trial."""
        return StreamingResponse(overview(runs.results(run_id)), media_type="application/json")

    @router.get("/runs/{run_id}/batches/{number}")
    def show_trials(run_id: str, number: Annotated[int, Path(ge=0)]) -> Response:
        """Whole trials, `batch_size` at a time in the order of `rows`, each with `rerun`."""
        results = runs.results(run_id)
        if number * BATCH_SIZE >= len(results.trials):
            raise HTTPException(404, "The run has no such batch.")
        return Response(b"".join(batch(results, number)), media_type="application/json")

    @router.get("/runs/{run_id}/report.html", response_class=HTMLResponse)
    def download_report(run_id: str) -> Response:
        saving = {"Content-Disposition": f'attachment; filename="anek-{quote(run_id)}.html"'}
        labels = store.load_labels(runs.folder(run_id))
        page = render_html(runs.results(run_id), labels)
        return StreamingResponse(page, headers=saving, media_type="text/html")

    @router.get("/runs/{run_id}/labels")
    def list_labels(run_id: str) -> list[Label]:
        """The latest label of each step."""
        return store.load_labels(runs.folder(run_id))

    @router.post("/runs/{run_id}/labels", status_code=201)
    def add_label(run_id: str, new: NewLabel) -> Label:
        """Overrules or confirms a verdict. The run's own result does not change."""
        steps = []
        with suppress(KeyError):
            steps = runs.results(run_id).trial(new.trial).steps
        step = steps[new.step] if new.step < len(steps) else None
        if not step or step.phase != "then" or step.status not in ("passed", "failed"):
            raise HTTPException(404, "The run has no verdict on that step of that trial.")
        label = project.secrets.scrub(Label(**new.model_dump(), at=store.now()))
        store.add_label(runs.folder(run_id), label)
        return label

    @router.get("/compare", response_model=Comparison)
    def compare(first: str, second: str) -> Response:
        """The second run against the first, as `anek compare FIRST SECOND --json` gives it."""
        return Response(to_json(runs.comparison(first, second)), media_type="application/json")

    return router
