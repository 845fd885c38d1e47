"""The data sets as (text, intent) pairs, and an empty project in which to run anek."""

import csv
import json
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from anek.cli.main import main
from anek.features.writing import table_lines

OUT_OF_SCOPE = "NO_NODES_DETECTED"
MODEL_WRITTEN = Path(__file__).resolve().with_name("model_written")
"""Written or labelled by a model that saw none of anek's code."""


class Corpora:
    def __init__(self, folder):
        self.folder = folder
        self.builders, self.real_users = map(self._hint3, ("builders", "real_users"))
        self.bank_train, self.bank_test = (
            [(row["text"].strip(), row["intent"]) for row in self.rows(f"banking77_{part}")]
            for part in ("train", "test")
        )

    def rows(self, name):
        with (self.folder / f"{name}.jsonl").open(encoding="utf-8") as file:
            return [json.loads(line) for line in file]

    def _hint3(self, part):
        with (self.folder / f"hint3_{part}.csv").open(encoding="utf-8", newline="") as file:
            return [(row["sentence"].strip(), row["label"]) for row in csv.DictReader(file)]


def made_up_bot(name):
    """Its builders' lines and its users' messages. No line has the intent NONE."""
    texts = (
        (MODEL_WRITTEN / f"{name}_{part}.tsv").read_text("utf-8") for part in ("builders", "users")
    )
    return [[tuple(row.split("\t")[::-1]) for row in text.splitlines()] for text in texts]


@contextmanager
def empty_project():
    with TemporaryDirectory() as folder, chdir(folder):
        yield


def anek(*words):
    """In this process, so that each text is embedded once."""
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def write_log(pairs, *, labelled):
    rows = ({"text": text} | ({"intent": intent} if labelled else {}) for text, intent in pairs)
    Path("log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_suite(pairs, tags=""):
    lines = [
        f"{tags}\nFeature: The builders' lines\n  Scenario Outline: A line reaches its intent",
        '    When the user says "<line>"',
        '    Then the response field "intent" should be "<intent>"',
        "    Examples:",
        *table_lines([("line", "intent"), *dict.fromkeys(pairs)]),
    ]
    Path("features").mkdir()
    Path("features/lines.feature").write_text("\n".join(lines), encoding="utf-8")


def coverage_of(suite, log):
    """`anek coverage --json`, with no labels in the log."""
    with empty_project():
        write_log(log, labelled=False)
        if suite:
            write_suite(suite)
        return json.loads(anek("coverage", "log.jsonl", "--json"))


def lines_for(pairs, intents, most, dice):
    """Up to `most` random lines of each intent."""
    own = ([pair for pair in pairs if pair[1] == intent] for intent in intents)
    return [pair for each in own for pair in dice.sample(each, min(most, len(each)))]


def intents_in(pairs):
    return sorted({intent for _, intent in pairs})
