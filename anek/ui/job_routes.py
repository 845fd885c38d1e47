"""The REST API for starting, following and cancelling runs."""

from collections.abc import Callable

from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from anek.commands.judge import WITHOUT_A_JUDGE
from anek.commands.run_header import reopen
from anek.llm.models import Models
from anek.ui.following import follow
from anek.ui.jobs import Jobs
from anek.ui.orders import JudgeOrder, RunOrder, Work, flag_words
from anek.ui.project import Workspace
from anek.ui.repeating import (
    GivenSecrets,
    Preconditions,
    preconditions,
    rerunning,
    resuming,
    with_secrets,
)
from anek.ui.saved_runs import SavedRuns


class StartedJob(BaseModel):
    id: str = Field(description="The id of the run. Its events tell how it goes.")


class JudgeDefaults(BaseModel):
    judge: str = Field(description="The judge that is used unless another is named.")
    earlier_judge: str | None = Field(description="The run's own, if it called one.")
    offline: bool
    metrics: list[str]


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


def job_routes(
    project: Workspace, runs: SavedRuns, jobs: Jobs, closing: Callable[[], bool]
) -> APIRouter:
    router = APIRouter(tags=["work"])

    def start(work: Work) -> StartedJob:
        return StartedJob(id=jobs.start(work).id)

    @router.post("/runs", status_code=202)
    def start_run(order: RunOrder) -> StartedJob:
        return start(order.work(project))

    @router.post("/demo", status_code=202)
    def start_demo() -> StartedJob:
        return start(Work("demo", flag_words({"results_dir": project.results_dir})))

    @router.get("/runs/{run_id}/judge")
    def describe_judging(run_id: str) -> JudgeDefaults:
        """What judging the run again would use, under today's config."""
        header = runs.header(run_id)
        settings = reopen(header, {"config": project.flags.get("config")}, without=WITHOUT_A_JUDGE)
        return JudgeDefaults(
            judge=Models(settings).model("judge").name,
            earlier_judge=header.models.get("judge"),
            offline=settings.offline,
            metrics=settings.metrics,
        )

    @router.post("/runs/{run_id}/judge", status_code=202)
    def judge_again(run_id: str, order: JudgeOrder) -> StartedJob:
        """Grades the saved conversations again, as a new run. The agent is not called."""
        return start(order.work(project, runs.folder(run_id)))

    @router.get("/runs/{run_id}/resume")
    def describe_resuming(run_id: str) -> Preconditions:
        return preconditions(resuming(project, run_id, runs.header(run_id)))

    @router.post("/runs/{run_id}/resume", status_code=202)
    def resume_run(run_id: str, given: GivenSecrets) -> StartedJob:
        """Finishes the run, as `anek run --resume` does."""
        return start(with_secrets(resuming(project, run_id, runs.header(run_id)), given.secrets))

    def rerun_of(run_id: str, trial: str) -> Work:
        found = runs.trial(run_id, trial)
        return rerunning(project, runs.header(run_id), runs.results(run_id), found)

    @router.get("/runs/{run_id}/trials/{trial}/rerun")
    def describe_rerun(run_id: str, trial: str) -> Preconditions:
        return preconditions(rerun_of(run_id, trial), runs.trial(run_id, trial))

    @router.post("/runs/{run_id}/trials/{trial}/rerun", status_code=202)
    def rerun_trial(run_id: str, trial: str, given: GivenSecrets) -> StartedJob:
        """Runs that trial alone, as a new run."""
        return start(with_secrets(rerun_of(run_id, trial), given.secrets))

    @router.post("/runs/{run_id}/cancel", status_code=204)
    def cancel_run(run_id: str) -> None:
        """As Ctrl-C would. All that finished is saved."""
        if run_id not in jobs or runs.goes_elsewhere(run_id):
            raise HTTPException(404, "This server did not start that run. Stop it where it runs.")
        jobs[run_id].cancel()

    @router.get("/runs/{run_id}/events", response_class=EventStream)
    def follow_run(run_id: str) -> EventStream:
        """Server-sent events, from the run's start: `plan`, then `trials`, then `end`."""
        job = None if runs.goes_elsewhere(run_id) else jobs.get(run_id)
        if not job:
            runs.folder(run_id)
        return EventStream(follow(runs, run_id, job, project.secrets, closing))

    return router
