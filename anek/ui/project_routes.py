"""The REST API for the project's config and personas."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from anek import __version__
from anek.llm.models import Models
from anek.ui.project import Workspace


class ProjectFacts(BaseModel):
    name: str = Field(description="The name of the project's folder.")
    anek_version: str
    agents: list[str] = Field(description="The named agents of the config.")
    default_agent: str | None = Field(description="default_agent_endpoint, without its secrets.")
    offline: bool = Field(description="Whether a run is offline unless it says otherwise.")
    models: dict[str, str] = Field(description="The voice and the judge of a run that is online.")
    metrics: list[str] = Field(description="Those that the config scores on every trial.")
    repeat: int
    usual_features: list[str] = Field(description="The files that a run with no paths takes.")


def project_routes(project: Workspace) -> APIRouter:
    router = APIRouter(tags=["project"])

    @router.get("/project")
    def describe_project() -> ProjectFacts:
        settings = project.settings()
        models = Models(settings)
        return ProjectFacts(
            name=project.root.name,
            anek_version=__version__,
            agents=list(settings.agents),
            default_agent=settings.secrets.scrub(settings.default_agent_endpoint),
            offline=settings.offline,
            models={"voice": models.model("voice").name, "judge": models.model("judge").name},
            metrics=settings.metrics,
            repeat=settings.repeat,
            usual_features=project.usual_features(),
        )

    @router.get("/personas")
    def list_personas() -> list[dict[str, Any]]:
        """Each with the fields of its YAML file, the baseline first."""
        return [persona.model_dump(mode="json") for persona in project.personas()]

    return router
