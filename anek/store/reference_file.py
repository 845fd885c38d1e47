"""Reads and writes the reference: a sorted JSON list with a line for each scenario and persona."""

import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from anek.errors import Problem, Problems, Refused
from anek.files import write_atomically
from anek.inputs.json_rows import json_rows
from anek.inputs.text import MEGABYTE, read_text, refuse_merge_conflict, shown
from anek.records import FORMAT, KnownResult

_MARK = "anek_reference"
_MOST_BYTES = 100 * MEGABYTE
_MEND = "Mend the line, or delete it and record it again with --update-reference."


def read_reference(path: Path) -> list[KnownResult]:
    name, text = shown(path), read_text(path, limit=_MOST_BYTES)
    refuse_merge_conflict(text, name, "one line for each scenario and persona")
    rows = json_rows(text, json.JSONDecoder())
    _, first = next(rows, (1, ""))
    if not isinstance(first, dict) or not isinstance(first.get(_MARK), int):
        hint = "Name a file that --update-reference wrote, or a new one for it to write."
        raise Refused(Problem("is not a reference", hint, name))
    if first[_MARK] > FORMAT:
        raise Refused(Problem("was written by a later anek", "Upgrade anek to open it.", name))
    reader, problems = TypeAdapter(KnownResult), Problems()
    found: dict[tuple[str, str], KnownResult] = {}
    for line, row in rows:
        try:
            if isinstance(row, str):
                raise ValueError(row)
            known = reader.validate_python(row)
            counts = (map(int, share.split("/")) for share in known.passed.values())
            if not known.passed or any(passed > tries for passed, tries in counts):
                raise ValueError('"passed" should give passes out of tries, as in "4/5"')
            if found.setdefault((known.key, known.persona), known) is not known:
                raise ValueError("this scenario and persona stand here a second time")
        except ValidationError as invalid:
            error = invalid.errors()[0]
            problems.append(Problem(f'"{error["loc"][0]}": {error["msg"]}', _MEND, name, line))
        except ValueError as error:
            problems.append(Problem(str(error), _MEND, name, line))
    problems.refuse_if_any()
    return list(found.values())


def write_reference(path: Path, results: Iterable[KnownResult]) -> None:
    """Raises OSError."""
    writer = TypeAdapter(KnownResult)
    in_order = sorted(results, key=lambda r: (r.file, r.scenario, r.says, r.key, r.persona))
    rows = (writer.dump_python(known, mode="json", exclude_defaults=True) for known in in_order)
    lines = (json.dumps(row, ensure_ascii=False) for row in ({_MARK: FORMAT}, *rows))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, ["[\n", ",\n".join(lines), "\n]\n"], durable=True)
