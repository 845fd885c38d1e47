"""Finds and reads rubric files."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from anek.config.settings import Settings
from anek.errors import Problems, Refused
from anek.inputs.text import MEGABYTE, shown
from anek.inputs.validation import fold_name, validate
from anek.inputs.yaml_file import Document, read_yaml
from anek.rubrics.model import Rubric, check_name


@dataclass(frozen=True)
class RubricFile:
    name: str
    rubric: Rubric
    document: Document


@cache
def load_builtin_rubrics() -> list[RubricFile]:
    return _read_folder(Path(__file__).parent / "builtin")


def load_rubrics(settings: Settings) -> list[RubricFile]:
    """The user's own: those in rubrics_dir, else in ./rubrics if it is there."""
    folder = settings.rubrics_dir or settings.base / "rubrics"
    if folder.is_dir():
        return _read_folder(folder)
    if settings.rubrics_dir:
        message = f"the rubrics folder {shown(folder)} does not exist"
        raise Refused(settings.problem(("rubrics_dir",), message))
    return []


def _read_folder(folder: Path) -> list[RubricFile]:
    problems = Problems()
    files: dict[str, RubricFile] = {}
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith("."):
            with problems.gather():
                file = _read_file(path)
                if (first := files.setdefault(file.name, file)) is not file:
                    message = f'{first.document.path} is also named "{file.name}"'
                    problems.append(file.document.problem(("name",), message, "Rename one."))
    problems.refuse_if_any()
    return list(files.values())


def _read_file(path: Path) -> RubricFile:
    document = read_yaml(path, limit=MEGABYTE)
    rubric = validate(Rubric, document)
    try:
        return RubricFile(rubric.name or check_name(fold_name(path.stem)), rubric, document)
    except ValueError as error:
        problem = document.problem((), f"the file's name {error}", 'Add a line "name: ...".')
        raise Refused(problem) from None
