"""The REST API for starting, following and cancelling runs."""

from collections.abc import Callable

from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from anek.ui.following import follow
from anek.ui.jobs import Jobs
from anek.ui.orders import JudgeOrder, RunOrder, flag_words
from anek.ui.project import Workspace
from anek.ui.saved_runs import SavedRuns


class StartedJob(BaseModel):
    id: str = Field(description="The id of the new run. Its events tell how it goes.")


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


def job_routes(
    project: Workspace, runs: SavedRuns, jobs: Jobs, closing: Callable[[], bool]
) -> APIRouter:
    router = APIRouter(tags=["work"])

    @router.post("/runs", status_code=202)
    def start_run(order: RunOrder) -> StartedJob:
        return StartedJob(id=jobs.start("run", order.words(project)).id)

    @router.post("/demo", status_code=202)
    def start_demo() -> StartedJob:
        return StartedJob(
            id=jobs.start("demo", flag_words({"results_dir": project.results_dir})).id
        )

    @router.post("/runs/{run_id}/judge", status_code=202)
    def judge_again(run_id: str, order: JudgeOrder) -> StartedJob:
        """Grades the saved conversations again, as a new run. The agent is not called."""
        return StartedJob(id=jobs.start("judge", order.words(project, runs.folder(run_id))).id)

    @router.post("/runs/{run_id}/cancel", status_code=204)
    def cancel_run(run_id: str) -> None:
        """As Ctrl-C would. All that finished is saved."""
        if run_id not in jobs:
            raise HTTPException(404, "This server did not start that run. Stop it where it runs.")
        jobs[run_id].cancel()

    @router.get("/runs/{run_id}/events", response_class=EventStream)
    def follow_run(run_id: str) -> EventStream:
        """Server-sent events, from the run's start: `plan`, then `trials`, then `end`."""
        job = jobs.get(run_id)
        if not job:
            runs.folder(run_id)
        return EventStream(follow(lambda: runs.find(run_id), job, project.secrets, closing))

    return router
