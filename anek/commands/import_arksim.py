"""Turns ArkSim's scenarios.json into a feature and its personas."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import yaml

from anek.config.settings import Settings
from anek.datasets.arksim import ArkFile, read_arksim
from anek.engine.project import Project
from anek.errors import Problem, Refused, counted
from anek.features.from_arksim import FeatureWriter
from anek.features.selection import DEFAULT_FOLDER
from anek.features.writing import writable
from anek.inputs.bundled import bundled
from anek.inputs.text import shown
from anek.personas.loading import load_personas, persona_paths
from anek.records import BASELINE


@dataclass(frozen=True)
class Imported:
    feature: Path
    scenarios: int
    personas: list[Path]
    notes: list[str]


def import_arksim(settings: Settings, source: Path, feature: Path | None, turns: int) -> Imported:
    """Writes every file or none, and never over one that exists."""
    file = read_arksim(source)
    feature = feature or Path(DEFAULT_FOLDER, f"{source.stem}.feature")
    if feature.is_dir():
        feature /= f"{source.stem}.feature"
    if feature.exists():
        hint = "Remove it, or name another file with --output."
        raise Refused(Problem("already exists, and was left as it is", hint, shown(feature)))

    cast = _Cast(settings)
    writer = FeatureWriter(turns)
    text = writer.write(source.stem, file, list(cast.personas_of(file)))
    # A file can be valid for ArkSim and still be past one of anek's limits.
    Project(settings).read_feature(text, shown(source))
    _write_new({feature: text} | cast.files | cast.bundled_copies())

    notes = [
        f"Kept as a comment, and not checked: {what} ({counted(times, 'time')})."
        for what, times in writer.commented.items()
    ]
    if cast.bundled_copies():
        notes.append(f"Copied the bundled personas to {shown(cast.folder)}, to keep them in use.")
    if cast.files:
        notes.append("@all_personas now includes the imported personas.")
    return Imported(feature, len(file.scenarios), list(cast.files), notes)


class _Cast:
    """One persona for each user and profile, under a name that is free."""

    def __init__(self, settings: Settings) -> None:
        self.folder = settings.personas_dir or settings.base / "personas"
        is_new = settings.personas_dir and not any(settings.personas_dir.glob("*"))
        self.replaces_bundled = not is_new and persona_paths(settings) == [bundled("personas")]
        if not settings.personas_dir and not self.replaces_bundled and not self.folder.is_dir():
            self.folder = Path("personas")
        known = {} if is_new else load_personas(settings)
        self.taken = {BASELINE: ""} | {name: each.description for name, each in known.items()}
        self.files: dict[Path, str] = {}

    def personas_of(self, file: ArkFile) -> Iterator[str | None]:
        names: dict[tuple[str, str], str] = {}
        for scenario in file.scenarios:
            user = scenario.user_id, writable(scenario.user_profile).strip()
            if user[1] and user not in names:
                names[user] = self._add(*user)
            yield names.get(user)

    def _add(self, user_id: str, profile: str) -> str:
        stem = "_".join(re.findall(r"\w[\w-]*", user_id.lower()))[:50] or "user"
        for number in count(1):
            name = stem if number == 1 else f"{stem}_{number}"
            path = self.folder / f"{name}.yaml"
            if self.taken.get(name) == profile:
                break
            if name not in self.taken and not path.exists():
                description = yaml.dump(profile, default_style='"', allow_unicode=True, width=96)
                self.files[path] = f'name: "{name}"\ndescription: {description}'
                self.taken[name] = profile
                break
        return name

    def bundled_copies(self) -> dict[Path, str]:
        """A folder of personas hides the bundled ones, which other features may name."""
        if not self.files or not self.replaces_bundled:
            return {}
        originals = bundled("personas").glob("*.yaml")
        return {self.folder / each.name: each.read_text(encoding="utf-8") for each in originals}


def _write_new(files: dict[Path, str]) -> None:
    written = []
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8", newline="\n") as file:
                written.append(path)
                file.write(text)
        except OSError as error:
            for each in written:
                with suppress(OSError):
                    each.unlink()
            message = f"cannot be written: {error.strerror}"
            raise Refused(Problem(message, "Nothing was imported.", shown(path))) from None
