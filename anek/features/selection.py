"""Which files to read, and which of their scenarios to run."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from anek.errors import Problem, Problems, Refused, counted, did_you_mean, shorten
from anek.features.expanding import Located
from anek.inputs.normalising import fold
from anek.inputs.text import shown
from anek.records import Scenario

DEFAULT_FOLDER = "features"

_WITH_LINES = re.compile(r"(.+?)((?::\d{1,9})+)")
_OPERATORS = ("and", "or", "not")
_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__MACOSX")


def find_files(paths: Sequence[str], problems: Problems) -> dict[Path, set[int] | None]:
    """Each file once, with the lines that were asked for; None for all of it."""
    files: dict[Path, set[int] | None] = {}
    for typed in paths or [DEFAULT_FOLDER]:
        numbered = None if os.path.exists(typed) else _WITH_LINES.fullmatch(typed)  # noqa: PTH110
        path = Path(shown(Path(numbered[1] if numbered else typed)))
        with problems.gather():
            for file in _files_at(path, has_lines=bool(numbered), given=bool(paths)):
                lines = files.setdefault(file, set())
                asked = set(map(int, numbered[2][1:].split(":"))) if numbered else None
                files[file] = None if lines is None or asked is None else lines | asked
    return files


def _files_at(path: Path, *, has_lines: bool, given: bool) -> list[Path]:
    name = shown(path)
    if not os.path.exists(path):  # noqa: PTH110  Path.exists raises on a name that is too long
        hint = "Name a feature file or folder, or run `anek init` to write a first one."
        usual = (
            _features_under(Path(DEFAULT_FOLDER), set()) if Path(DEFAULT_FOLDER).is_dir() else ()
        )
        if given and (same := next((each for each in usual if each.stem == path.stem), None)):
            hint = f'Did you mean "{shown(same)}"?'
        elif given and (beside := [shown(each) for each in _listing(path.parent)]):
            hint = did_you_mean(name, beside)
        raise Refused(Problem("does not exist", hint, name))
    if not path.is_dir():
        return [path]
    if has_lines:
        raise Refused(Problem("is a folder, so it has no lines", path=name))
    if files := list(_features_under(path, set())):
        return files
    raise Refused(Problem("holds no .feature file", "`anek init` writes a first one.", name))


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(each for each in folder.iterdir() if not each.name.startswith((".", "~$")))
    except OSError:
        return []


def _features_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    if not os.access(folder, os.R_OK | os.X_OK):
        raise Refused(Problem("cannot be read: Permission denied", path=shown(folder)))
    for entry in _listing(folder):
        if entry.is_dir():
            if entry.name not in _SKIPPED_FOLDERS:
                yield from _features_under(entry, seen)
        # Notepad adds .txt without showing it.
        elif entry.name.lower().endswith((".feature", ".feature.txt")):
            yield entry


def is_on_line(located: Located, line: int) -> bool:
    """A row's line picks that row, and any other line all that it stands over."""
    scenario, written, row_set, _ = located
    if any(line in span for span in written.shared_lines):
        return True
    examples = next((each for each in written.examples if line in each.lines), None)
    if not examples or not row_set:
        return line in written.lines
    if line in examples.rows and line != next(iter(examples.rows)):
        return line == scenario.row_line
    return examples is row_set.examples or not examples.rows


class Filter:
    """--tags and --name. Both forgive letter case."""

    def __init__(self, tags: str | None, names: Sequence[str]) -> None:
        self.tags = tags
        self.names = names
        self._has_tags = _tag_test(tags) if tags else None

    def apply(self, scenarios: list[Scenario]) -> list[Scenario]:
        tagged = scenarios
        if has_tags := self._has_tags:
            tagged = [each for each in scenarios if has_tags([tag.lower() for tag in each.tags])]
            if not tagged:
                tags = sorted({tag for scenario in scenarios for tag in scenario.tags})
                hint = f"Their tags: {shorten(' '.join(tags), 400)}" if tags else "None has a tag."
                raise _nothing(f'--tags "{self.tags}"', scenarios, hint)
        if not self.names:
            return tagged
        titles = [fold(scenario.title) for scenario in tagged]
        for name in self.names:
            if not any(fold(name) in title for title in titles):
                hint = did_you_mean(name, [scenario.name for scenario in tagged[:2000]])
                raise _nothing(f'--name "{name}"', tagged, hint)
        wanted = list(map(fold, self.names))
        pairs = zip(tagged, titles, strict=True)
        return [scenario for scenario, title in pairs if any(name in title for name in wanted)]


def _nothing(flag: str, among: list[Scenario], hint: str) -> Refused:
    return Refused(Problem(f"{flag} matches none of {counted(len(among), 'scenario')}", hint))


def _tag_test(expression: str) -> Callable[[list[str]], bool]:
    from cucumber_tag_expressions import TagExpressionError, parse  # type: ignore[import-untyped]

    def with_at(word: re.Match[str]) -> str:
        return word[0] if word[0] in _OPERATORS or word[0][0] == "@" else f"@{word[0]}"

    hint = 'Join tags with and, or, not and brackets, as in "@smoke and not (@slow or @wip)".'
    if re.search(r",\s*@|[~!&|]", expression):
        raise Refused(Problem(f'--tags "{expression}" is not a tag expression', hint))
    try:
        parsed = parse(re.sub(r"(?:\\.|[^\s()])+", with_at, expression.lower()))
    except (TagExpressionError, RecursionError):
        raise Refused(Problem(f'--tags "{expression}" is not a tag expression', hint)) from None
    return lambda tags: bool(parsed.evaluate(tags))
