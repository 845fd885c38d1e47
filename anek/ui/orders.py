"""What the page may ask to have run, and the command line that each request becomes.

Every value goes in as --flag=value, and every path after --, so none can be read as a flag.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from anek.errors import Problem, Refused, did_you_mean
from anek.flags import FLAGS
from anek.ui.project import Workspace

Text = Annotated[str, Field(min_length=1, max_length=2000, pattern=r"^[^\x00-\x1f]*$")]


class _Order(BaseModel):
    model_config = ConfigDict(extra="forbid")

    metrics: list[Text] = Field([], max_length=100, description="As --metrics.")
    offline: bool = Field(False, description="As --offline.")
    skip_judged: bool = Field(False, description="As --skip-judged.")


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

    def words(self, project: Workspace) -> list[str]:
        settings = project.settings()
        project.refuse_escaping_personas(settings)
        for agent in self.agent:
            if agent not in settings.agents and not re.match(r"https?://", agent, re.IGNORECASE):
                hint = did_you_mean(agent, settings.agents) if settings.agents else None
                raise Refused(Problem("an agent is a name in the config, or an http(s) URL", hint))
        files = project.feature_files()
        paths = self.paths or [file for file in files if file.startswith("features/")]
        if not paths:
            raise Refused(Problem("features/ holds no feature file", "`anek init` writes one."))
        if unknown := {re.sub(r":\d+$", "", path) for path in paths} - set(files):
            raise Refused(Problem("is not a feature file of this project", path=min(unknown)))
        flags = project.flags | self.model_dump(exclude={"paths"})
        return [*flag_words(flags | {"results_dir": project.results_dir}), "--", *paths]


class JudgeOrder(_Order):
    judge_model: Text | None = Field(None, description="As --judge-model.")

    def words(self, project: Workspace, folder: Path) -> list[str]:
        places = {"config": project.flags.get("config"), "results_dir": project.results_dir}
        return [*flag_words(places | self.model_dump()), "--", str(folder.absolute())]


def flag_words(flags: Mapping[str, Any]) -> list[str]:
    words = []
    for name, given in flags.items():
        flag = FLAGS[name].spelling
        for value in given if isinstance(given, list) else [given]:
            if value:
                words.append(flag if value is True else f"{flag}={value}")
    return words
