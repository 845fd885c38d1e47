"""What the page may ask to have run, and the command line that each request becomes.

Every value goes in as --flag=value, and every path after --, so none can be read as a flag.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from anek.errors import Problem, Problems, Refused, did_you_mean
from anek.features.selection import find_files
from anek.flags import FLAGS
from anek.ui.project import Workspace, stays_in

Text = Annotated[str, Field(min_length=1, max_length=2000, pattern=r"^[^\x00-\x1f]*$")]

_GRADING_CONTROLS = {
    "metrics": "Metrics",
    "offline": "Offline",
    "online": "Online",
    "skip_judged": "Skip judged steps",
    "judge_model": "Judge model",
}
_RUN_CONTROLS = _GRADING_CONTROLS | {
    "agent": "Agent",
    "personas": "Personas",
    "tags": "Tags",
    "repeat": "Repetitions",
    "model": "Model",
}
_JUDGE_CONTROLS = _GRADING_CONTROLS | {"saved_steps": "Use the saved steps"}


@dataclass(frozen=True)
class Work:
    command: str
    words: list[str]
    controls: Mapping[str, str] = field(default_factory=dict)
    """The label that its form has for each flag."""
    resumes: str | None = None
    """The id of the run that it goes on with."""


class _Order(BaseModel):
    model_config = ConfigDict(extra="forbid")

    metrics: list[Text] = Field([], max_length=100, description="As --metrics.")
    offline: bool | None = Field(None, description="As --offline or --online. Else as the config.")
    skip_judged: bool = Field(False, description="As --skip-judged.")
    judge_model: Text | None = Field(None, description="As --judge-model.")


class RunOrder(_Order):
    paths: list[Text] = Field(
        [],
        max_length=5000,
        description="Feature files of the project, each with an optional :line. "
        "By default, those under features/.",
    )
    agent: list[Text] = Field(
        [], max_length=20, description="Names from the config, or http(s) URLs, as --agent."
    )
    personas: list[Text] = Field([], max_length=200, description="As --personas.")
    tags: Text | None = Field(None, description="As --tags.")
    repeat: int | None = Field(None, ge=1, le=1000, description="As --repeat.")
    model: Text | None = Field(None, description="As --model.")

    def work(self, project: Workspace) -> Work:
        settings = project.settings()
        project.refuse_escaping_personas(settings)
        for agent in self.agent:
            if agent not in settings.agents and not re.match(r"https?://", agent, re.IGNORECASE):
                hint = did_you_mean(agent, settings.agents) if settings.agents else None
                raise Refused(Problem("an agent is a name in the config, or an http(s) URL", hint))
        named = {re.sub(r":\d+$", "", path) for path in self.paths}
        if unknown := named - set(project.feature_files()):
            raise Refused(Problem("is not a feature file of this project", path=min(unknown)))
        flags = project.flags | self.model_dump(exclude={"paths"})
        words = flag_words(flags | {"results_dir": project.results_dir})
        return Work("run", [*words, "--", *(self.paths or _everything(project))], _RUN_CONTROLS)


def _everything(project: Workspace) -> list[str]:
    """No paths, as in a plain `anek run`, unless that would follow a link out of the project."""
    if not (usual := project.usual_features()):
        raise Refused(Problem("features/ holds no feature file", "Write one under Features."))
    is_safe = all(stays_in(project.root, file) for file in find_files([], Problems()))
    return [] if is_safe else usual


class JudgeOrder(_Order):
    saved_steps: bool = Field(False, description="As --saved-steps.")

    def work(self, project: Workspace, folder: Path) -> Work:
        places = {"config": project.flags.get("config"), "results_dir": project.results_dir}
        words = flag_words(places | self.model_dump(exclude={"saved_steps"}))
        words += ["--saved-steps"] * self.saved_steps
        return Work("judge", [*words, "--", str(folder.absolute())], _JUDGE_CONTROLS)


def flag_words(flags: Mapping[str, Any]) -> list[str]:
    words: list[str] = []
    for name, given in flags.items():
        on, _, off = FLAGS[name].spelling.partition("/")
        if isinstance(given, bool):
            words += filter(None, [on if given else off])
        elif isinstance(given, dict):
            words += (f"{on}={key}: {text}" for key, text in given.items())
        else:
            words += (f"{on}={v}" for v in (given if isinstance(given, list) else [given]) if v)
    return words
