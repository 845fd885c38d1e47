"""The files that the page may see: those inside the folder where `anek ui` was launched."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from anek.config.loading import load_settings
from anek.config.settings import Settings
from anek.errors import Problem, Refused
from anek.features.selection import DEFAULT_FOLDER
from anek.inputs.text import shown
from anek.personas import Persona, load_personas

# A run also takes the second, which Notepad writes without showing it.
_FEATURE_ENDINGS = (".feature", ".feature.txt")
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f\ud800-\udfff\\:*?"<>|]')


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
        return sorted(shown(file) for file in self._walk() if self._is_own_feature(file))

    def usual_features(self) -> list[str]:
        """Those that a run takes when it is given no paths."""
        return [path for path in self.feature_files() if stays_in(Path(DEFAULT_FOLDER), Path(path))]

    def writable_feature(self, path: str) -> Path:
        """The file itself, with every link followed. Only a .feature file of the project is one."""
        hint = "Give a name such as features/refunds.feature."
        if _NOT_IN_A_NAME.search(path) or ".." in Path(path).parts or Path(path).is_absolute():
            raise Refused(Problem("this is not a file name inside the project", hint))
        file = Path(os.path.realpath(self.root / path))
        if {Path(path).suffix.lower(), file.suffix.lower()} != {".feature"}:
            raise Refused(Problem("only a .feature file can be written here", hint, path))
        is_special = os.path.lexists(file) and not os.path.isfile(file)  # noqa: PTH113  can raise
        if is_special or not self._is_own_feature(file):
            raise Refused(Problem("is outside the project, or hidden from its runs", hint, path))
        return file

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
                if name.lower().endswith(_FEATURE_ENDINGS) and name[0] != "." and file.is_file():
                    yield file

    def _is_own_feature(self, link: Path) -> bool:
        file = Path(os.path.realpath(link))
        inside = [part for part in (file, *file.parents) if self.root in part.parents]
        is_named_so = file.name.lower().endswith(_FEATURE_ENDINGS)
        return is_named_so and bool(inside) and not any(map(self._is_foreign, inside))

    def _is_foreign(self, folder: Path) -> bool:
        return (
            folder.name.startswith(".")
            or folder.name in ("node_modules", "site-packages")
            or folder == Path(os.path.realpath(self.results_dir))
        )
