"""Reads and writes labels.jsonl: people's own verdicts on a run."""

from pathlib import Path

from pydantic import ValidationError

from anek.errors import Problem, Refused
from anek.files import refusing_unwritable, write_atomically
from anek.inputs.text import shown
from anek.records import Label
from anek.store.folders import ELSEWHERE, LABELS_FILE


def add_label(folder: Path, label: Label) -> None:
    with (
        refusing_unwritable(folder, ELSEWHERE),
        (folder / LABELS_FILE).open("a", encoding="utf-8") as file,
    ):
        file.write(label.model_dump_json() + "\n")


def remove_label(folder: Path, trial: str, step: int) -> None:
    kept = [label for label in load_labels(folder) if (label.trial, label.step) != (trial, step)]
    with refusing_unwritable(folder, ELSEWHERE):
        lines = (label.model_dump_json() + "\n" for label in kept)
        write_atomically(folder / LABELS_FILE, lines, durable=True)


def load_labels(folder: Path) -> list[Label]:
    """The latest label of each step."""
    file = folder / LABELS_FILE
    latest: dict[tuple[str, int], Label] = {}
    for number, line in enumerate(file.read_bytes().splitlines() if file.exists() else [], 1):
        try:
            if line.strip():
                label = Label.model_validate_json(line)
                latest[label.trial, label.step] = label
        except ValidationError:
            problem = Problem("this label is damaged", "Delete the line.", shown(file), number)
            raise Refused(problem) from None
    return list(latest.values())
