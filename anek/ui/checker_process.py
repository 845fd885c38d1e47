"""Finds the mistakes of `anek check` in unsaved text, as a process that answers lines of JSON.

Checking runs the project's plugins and reads its datasets, which must not stall or end the server.
"""

import json
import os
import sys
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from anek.config.loading import CONFIG_NAMES, load_settings
from anek.drivers.protocol import Driver
from anek.engine.needs import unseen_steps
from anek.engine.project import Project
from anek.errors import Problem, Problems, Refused
from anek.features.expanding import Expander
from anek.features.loading import MAX_SCENARIOS
from anek.features.source import Source
from anek.personas import all_personas
from anek.steps.matching import Matcher
from anek.ui.vocabulary import KnownSteps, vocabulary_of

_USUAL_FOLDERS = ("personas", "rubrics")
_ROWS_IN_A_QUICK_CHECK = 20


class LoadedProject:
    """Loaded once for many checks. `is_current` tells when one of its files has changed."""

    def __init__(self, flags: dict[str, Any]) -> None:
        # Whether verdicts are cached for an offline run says nothing about the text.
        self._project = project = Project(load_settings(**flags, offline=False, save=False))
        self._stamp = self._files_now()
        try:
            self._matcher = Matcher(project.registry)
        except Refused as refusal:
            raise project.settings.secrets.scrub_refusal(refusal) from None
        self._personas: dict[str, bool] | None = None
        self._drivers: list[Driver] = []
        self._elsewhere = Problems()
        with self._elsewhere.gather():
            everyone = all_personas(project.personas)
            self._personas = {name: name in everyone for name in project.personas}
        with suppress(Refused):  # The run form may yet name the agent.
            self._drivers = list(project.drivers().values())

    def is_current(self) -> bool:
        return self._stamp == self._files_now()

    def vocabulary(self) -> KnownSteps:
        return vocabulary_of(self._project.registry, list(self._personas or ()))

    def problems(self, path: str, text: str, quick: bool) -> list[Problem]:
        project, settings = self._project, self._project.settings
        # A half-typed token is taken for a secret, and must not be hidden in later messages.
        source = Source(Path(path), text, deepcopy(settings.secrets))
        most_rows = _ROWS_IN_A_QUICK_CHECK if quick else None
        expander = Expander(source, self._matcher, self._personas, [*settings.backends], most_rows)
        problems = Problems(self._elsewhere)
        with problems.gather():
            found = list(islice(expander.scenarios(), MAX_SCENARIOS))
            problems += source.problems
            problems += (problem for each in found for problem in each.unset)
            flawed = {problem.line for problem in source.problems}
            whole = [
                each.scenario
                for each in found
                if each.scenario.steps and flawed.isdisjoint(each.written.lines)
            ]
            for driver in self._drivers:
                problems += unseen_steps(whole, project.registry, driver)
            if not flawed:  # As in a run, which needs every step to be bound first.
                problems += (problem for one in whole for problem in project.grader.problems(one))
        return source.secrets.scrub(list(dict.fromkeys(problems)))

    def _files_now(self) -> dict[Path, tuple[int, int]]:
        settings = self._project.settings
        folders = [settings.personas_dir, settings.rubrics_dir]
        folders += [top / name for top in (settings.base, Path()) for name in _USUAL_FOLDERS]
        files = [*map(Path, CONFIG_NAMES), Path(settings.flags.get("config", CONFIG_NAMES[0]))]
        files += (file for folder in folders if folder for file in folder.rglob("*"))
        for plugin in settings.plugins:
            files += (settings.base / plugin).parent.glob("*.py")
        stats = {file: file.stat() for file in files if file.is_file()}
        return {file: (stat.st_mtime_ns, stat.st_size) for file, stat in stats.items()}


def _answer_requests() -> None:
    # The user's own code must neither read the requests nor print among the answers.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    flags, loaded = json.loads(sys.argv[1]), None
    for line in requests:
        answer: dict[str, Any] = {}
        try:
            if not (loaded and loaded.is_current()):
                loaded = None
                loaded = LoadedProject(flags)
                answer["vocabulary"] = loaded.vocabulary()
            request = json.loads(line)
            answer["problems"] = loaded.problems(**request) if request else []
        except Refused as refusal:
            answer["problems"] = refusal.problems
        answers.write(to_json(answer) + b"\n")
        answers.flush()


if __name__ == "__main__":
    _answer_requests()
