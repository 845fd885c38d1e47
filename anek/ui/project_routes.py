"""The REST API for the project's own files."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from anek import __version__
from anek.errors import Refused
from anek.inputs.text import read_text
from anek.ui.outline import FeatureText, Outline, read_feature
from anek.ui.project import Workspace


class ProjectFacts(BaseModel):
    name: str = Field(description="The name of the project's folder.")
    anek_version: str
    agents: list[str] = Field(description="The named agents of the config.")
    default_agent: str | None = Field(description="default_agent_endpoint, without its secrets.")


def project_routes(project: Workspace) -> APIRouter:
    router = APIRouter(tags=["project"])

    @router.get("/project")
    def describe_project() -> ProjectFacts:
        settings = project.settings()
        return ProjectFacts(
            name=project.root.name,
            anek_version=__version__,
            agents=list(settings.agents),
            default_agent=settings.secrets.scrub(settings.default_agent_endpoint),
        )

    @router.get("/features", response_model=list[Outline])
    def list_features() -> list[Outline]:
        return [outline(path) for path in project.feature_files()]

    def outline(path: str) -> Outline:
        try:
            return read_feature(path, project.secrets.scrub(read_text(project.root / path)))
        except Refused:
            return Outline(path=path)  # Opening the file shows why.

    @router.get("/features/{path:path}")
    def show_feature(path: str) -> FeatureText:
        return read_feature(path, project.feature_text(path))

    @router.get("/personas")
    def list_personas() -> list[dict[str, Any]]:
        """Each with the fields of its YAML file, the baseline first."""
        return [persona.model_dump(mode="json") for persona in project.personas()]

    return router
