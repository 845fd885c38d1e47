"""The page and its REST API."""

from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer

from anek import __version__
from anek.errors import Refused
from anek.report.page.document import document
from anek.ui.checker import Checker
from anek.ui.feature_routes import feature_routes
from anek.ui.job_routes import job_routes
from anek.ui.jobs import Jobs
from anek.ui.project import Workspace
from anek.ui.project_routes import project_routes
from anek.ui.refusals import in_ui_words
from anek.ui.run_routes import run_routes
from anek.ui.saved_runs import SavedRuns

_ENTRY = Path(__file__).with_name("web") / "ui.js"
_ERROR = {
    "description": "Refused. `detail` says why, in text.",
    "content": {"application/json": {"example": {"detail": "There is no such run."}}},
}


def build_app(
    project: Workspace, jobs: Jobs, checker: Checker, closing: Callable[[], bool]
) -> FastAPI:
    """Serve it only behind a Guard. `closing` tells open streams that the server is stopping."""
    # FastAPI's own documentation pages load their code from a CDN.
    app = FastAPI(
        title="anek",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    runs = SavedRuns(project.results_dir, jobs)
    token = HTTPBearer(auto_error=False, description="The token that `anek ui` prints.")
    api = APIRouter(prefix="/api", dependencies=[Depends(token)], responses={"4XX": _ERROR})
    api.include_router(project_routes(project))
    api.include_router(feature_routes(project, checker))
    api.include_router(run_routes(project, runs))
    api.include_router(job_routes(project, runs, jobs, closing))
    app.include_router(api)

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        pieces = document(_ENTRY, "anek", ['<div id="page"></div>'], connects=True)
        return HTMLResponse("".join(pieces))

    @app.exception_handler(Refused)
    def refuse(_: Request, refusal: Refused) -> JSONResponse:
        detail = in_ui_words(str(project.secrets.scrub_refusal(refusal)))
        return JSONResponse({"detail": detail}, 422)

    @app.exception_handler(RequestValidationError)
    def refuse_shape(_: Request, invalid: RequestValidationError) -> JSONResponse:
        lines = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors()]
        return JSONResponse({"detail": project.secrets.scrub("\n".join(lines))}, 422)

    return app
