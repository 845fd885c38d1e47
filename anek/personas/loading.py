"""Finds and reads persona files."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from anek.config.settings import Settings
from anek.errors import Problem, Problems, Refused
from anek.inputs.bundled import bundled
from anek.inputs.text import MEGABYTE, shown
from anek.inputs.validation import validate
from anek.inputs.yaml_file import read_yaml
from anek.personas.persona import Persona
from anek.records import BASELINE


def load_personas(settings: Settings) -> dict[str, Persona]:
    """By name. The baseline comes first. It and the personas by habit are always there."""
    found = {persona.name: persona for persona in read_personas(persona_paths(settings))}
    if all(persona.pool for persona in found.values()):
        # Adding real users to a project must not take the bundled personas out of it.
        found = {each.name: each for each in read_personas([bundled("personas")])} | found
    baseline = found.get(BASELINE) or _read(bundled("personas") / f"{BASELINE}.yaml")
    for file in _files_in(bundled("personas") / "habits"):
        found[file.stem] = found.get(file.stem) or _read(file)
    in_order = sorted(found.values(), key=lambda each: (not each.in_all_personas, each.name))
    return {BASELINE: baseline} | {persona.name: persona for persona in in_order}


def all_personas(personas: Mapping[str, Persona], chosen: Iterable[str] = ()) -> list[str]:
    """The names that @all_personas stands for. `chosen` by --personas, any may be one."""
    named = {name.casefold() for name in chosen}
    return [n for n, each in personas.items() if each.in_all_personas or n.casefold() in named]


def read_personas(
    paths: Iterable[Path], check: Callable[[Persona], None] | None = None
) -> list[Persona]:
    """The personas in these files and folders, or a refusal that lists every mistake."""
    problems = Problems()
    files: dict[Path, Path] = {}
    for path in paths:
        inside = _files_in(path) if path.is_dir() else [path]
        if not inside:
            hint = "A persona is a .yaml file. `anek init` writes five to start from."
            problems.append(Problem("holds no persona", hint, shown(path)))
        files |= {file.resolve(): file for file in inside}
    personas: dict[str, Persona] = {}
    for file in files.values():
        with problems.gather():
            persona = _read(file)
            first = personas.setdefault(persona.name, persona)
            if first is not persona:
                message = f'the name "{persona.name}" is taken by {first.path}'
                problems.append(persona.problem(("name",), message, "Rename one of the two."))
            if check:
                check(persona)
    problems.refuse_if_any()
    return list(personas.values())


def persona_paths(settings: Settings) -> list[Path]:
    if folder := settings.personas_dir:
        if not folder.exists():
            message = f"the folder of personas {shown(folder)} does not exist"
            hint = "Check personas_dir or --personas-dir."
            raise Refused(settings.problem(("personas_dir",), message, hint))
        return [folder]
    beside_config, here = settings.base / "personas", Path("personas")
    return _files_in(beside_config) or _files_in(here) or [bundled("personas")]


def _files_in(folder: Path) -> list[Path]:
    """Hidden files are left out: editors and macOS put their own copies there."""
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in (".yaml", ".yml")
        and not file.is_dir()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    )


def _read(file: Path) -> Persona:
    document = read_yaml(file, limit=MEGABYTE)
    persona = validate(Persona, document)
    persona._document = document
    if persona.name == BASELINE and persona.rules:
        message = f"{BASELINE} is the control, whose lines are sent as written"
        raise Refused(persona.problem(("rules",), message, "Remove its rules, or rename it."))
    return persona
