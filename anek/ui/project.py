"""The files that the page may see: those inside the folder where `anek ui` was launched."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from anek.config.loading import load_settings
from anek.config.settings import Settings
from anek.errors import Problem, Refused
from anek.inputs.text import read_text, shown
from anek.personas import Persona, load_personas


def stays_in(folder: Path, path: Path) -> bool:
    """With every link followed. realpath, unlike Path.resolve, survives a loop of links."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


class Workspace:
    def __init__(self, launched: Settings) -> None:
        self.root = Path.cwd()
        self.results_dir = launched.results_dir
        self.secrets = launched.secrets
        self.flags: dict[str, Any] = launched.flags

    def settings(self) -> Settings:
        """Read again each time, so that an edit of the config needs no restart."""
        settings = load_settings(**self.flags)
        self.secrets = settings.secrets
        return settings

    def feature_files(self) -> list[str]:
        return sorted(shown(file) for file in self._walk() if stays_in(self.root, file))

    def feature_text(self, path: str) -> str:
        if path not in self.feature_files():
            raise HTTPException(404, "The project has no such feature file.")
        return self.settings().secrets.scrub(read_text(self.root / path))

    def personas(self) -> list[Persona]:
        settings = self.settings()
        self.refuse_escaping_personas(settings)
        return list(load_personas(settings).values())

    def refuse_escaping_personas(self, settings: Settings) -> None:
        """A folder that the user named may lie anywhere, but no link may lead out of it."""
        named = settings.personas_dir
        homes = [self.root, named or settings.base]
        for folder in [named] if named else [settings.base / "personas", Path("personas")]:
            for path in chain([folder], folder.rglob("*")):
                if not any(stays_in(home, path) for home in homes):
                    hint = "Copy it in, or name its folder as personas_dir."
                    raise Refused(Problem("links outside the project", hint, shown(path)))

    def _walk(self) -> Iterator[Path]:
        for parent, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if not self._is_foreign(Path(parent, name))]
            for name in files:
                file = Path(parent, name)
                if file.suffix.lower() == ".feature" and name[0] != "." and file.is_file():
                    yield file

    def _is_foreign(self, folder: Path) -> bool:
        return (
            folder.name.startswith(".")
            or folder.name in ("node_modules", "site-packages")
            or folder == self.results_dir.absolute()
        )
