"""The REST API for reading, comparing and labelling saved runs."""

import threading
from math import ceil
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
from anek.report.page.data import BATCH_SIZE, batch, overview, trials_in_batch
from anek.ui.project import Workspace
from anek.ui.run_entry import RunEntry
from anek.ui.saved_runs import SavedRuns


class NewLabel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    trial: str = Field(description="The trial's id.")
    step: int = Field(ge=0, description="The index of a Then step in its steps, from 0.")
    passed: bool = Field(description="Your own verdict.")
    note: str = Field("", max_length=2000)


def run_routes(project: Workspace, runs: SavedRuns) -> APIRouter:
    router = APIRouter(tags=["runs"])
    labelling = threading.Lock()

    @router.get("/runs")
    def list_runs() -> list[RunEntry]:
        """The newest first."""
        return runs.entries()

    @router.get("/runs/{run_id}")
    def show_run(run_id: str) -> Response:
        """`results` is results.json without its trials, and `rows` has a line for each trial."""
        return StreamingResponse(overview(runs.results(run_id)), media_type="application/json")

    @router.get("/runs/{run_id}/entry")
    def show_entry(run_id: str) -> RunEntry:
        """As the list has it. This is the quick way to ask whether it is going."""
        return runs.entry(run_id)

    @router.get("/runs/{run_id}/trials/{trial}/so-far", include_in_schema=False)
    def show_finished_trials(run_id: str, trial: str) -> Response:
        """For the page, while a run goes: one scenario's finished trials, with their batches."""
        results = runs.so_far(run_id, trial)
        numbers = range(ceil(len(results.trials) / BATCH_SIZE))
        batches = b",".join(b"".join(batch(results, trials_in_batch(results, n))) for n in numbers)
        body = b'{"overview":%b,"batches":[%b]}' % (b"".join(overview(results)), batches)
        return Response(body, media_type="application/json")

    @router.get("/runs/{run_id}/batches/{number}")
    def show_trials(run_id: str, number: Annotated[int, Path(ge=0)]) -> Response:
        """Whole trials, `batch_size` at a time in the order of `rows`, each with `rerun`."""
        results = runs.results(run_id)
        if not (trials := trials_in_batch(results, number)):
            raise HTTPException(404, "The run has no such batch.")
        return Response(b"".join(batch(results, trials)), media_type="application/json")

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
        steps = runs.trial(run_id, new.trial).steps
        step = steps[new.step] if new.step < len(steps) else None
        if not step or step.phase != "then" or step.status not in ("passed", "failed"):
            raise HTTPException(404, "The run has no verdict on that step of that trial.")
        label = project.secrets.scrub(Label(**new.model_dump(), at=store.now()))
        with labelling:
            store.add_label(runs.folder(run_id), label)
        return label

    @router.delete("/runs/{run_id}/labels/{trial}/{step}", status_code=204)
    def remove_label(run_id: str, trial: str, step: int) -> None:
        with labelling:
            store.remove_label(runs.folder(run_id), trial, step)

    @router.get("/compare", response_model=Comparison)
    def compare(first: str, second: str, plain: bool = False) -> Response:
        """The second run against the first, as `anek compare FIRST SECOND --json` gives it.

        With `plain`, the runs are called Before and After.
        """
        return Response(
            to_json(runs.comparison(first, second, plain=plain)), media_type="application/json"
        )

    return router
