"""Going on from a saved run: resuming it, or running one of its trials again.

A run keeps no secret, so the page asks for each one that stood in a URL or a header.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from anek.analysis.results import Results
from anek.errors import Problem, Refused, counted
from anek.features.tags import ONCE
from anek.flags import FLAGS
from anek.records import Header, TrialResult
from anek.secrets import REDACTED
from anek.ui.orders import Text, Work, flag_words
from anek.ui.project import Workspace, stays_in


class Blank(BaseModel):
    before: str
    after: str


class Preconditions(BaseModel):
    secrets: list[Blank] = Field(description="Where each secret stood that must be given again.")
    once: bool = Field(False, description="The scenario is tagged @once: its effects are real.")


class GivenSecrets(BaseModel):
    model_config = ConfigDict(extra="forbid")

    secrets: list[Text] = Field([], max_length=100, description="One for each, in their order.")


def resuming(project: Workspace, run_id: str, header: Header) -> Work:
    lacking = {
        name: given
        for name in ("agent", "headers")
        if REDACTED in str(given := header.flags.get(name))
    }
    return Work("run", flag_words(lacking | {"results_dir": project.results_dir}), resumes=run_id)


def rerunning(project: Workspace, header: Header, results: Results, trial: TrialResult) -> Work:
    """By the trial's id, since an edit of the file may have moved another scenario to its line."""
    if not any(stays_in(home, Path(trial.path)) for home in (project.root, project.results_dir)):
        raise Refused(Problem("is not a feature file of this project", path=trial.path))
    flags: dict[str, Any] = {
        name: given for name, given in header.flags.items() if name in FLAGS and FLAGS[name].rerun
    }
    flags |= {
        "agent": results.rerun_agents.get(trial.agent, trial.agent),
        "personas": trial.persona,
        "name": None if REDACTED in trial.scenario else trial.scenario,
        "trial": trial.of or trial.id,
        "results_dir": project.results_dir,
    }
    return Work("run", [*flag_words(flags), "--", trial.path])


def preconditions(work: Work, trial: TrialResult | None = None) -> Preconditions:
    blanks = [
        Blank(before="…".join(parts[:at]), after="…".join(parts[at:]))
        for parts in (word.partition("=")[2].split(REDACTED) for word in work.words)
        for at in range(1, len(parts))
    ]
    return Preconditions(secrets=blanks, once=bool(trial and ONCE in trial.tags))


def with_secrets(work: Work, secrets: list[str]) -> Work:
    if (needed := len(preconditions(work).secrets)) != len(secrets):
        message = f"this needs {counted(needed, 'secret')} that the run did not save"
        raise Refused(Problem(message, "Give one for each."))
    left = iter(secrets)

    def filled(word: str) -> str:
        flag, sign, value = word.partition("=")
        first, *others = value.split(REDACTED)
        return flag + sign + first + "".join(next(left) + part for part in others)

    return replace(work, words=list(map(filled, work.words)))
