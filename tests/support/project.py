"""An empty folder in which a test writes files and runs anek, as a user would."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from click.testing import CliRunner

from anek.cli.main import CRASHED, main
from anek.store import find_run
from tests.support.report_data import unpacked


@dataclass
class Finished:
    code: int
    output: str
    stdout: str


class Project:
    def __init__(self, root: Path):
        self.root = root

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return path

    def scenario(self, *steps, tags="", name="features/test.feature"):
        """Writes a feature of one scenario, whose first step is on line 4."""
        lines = ["Feature: Test", f"  {tags}", "  Scenario: Example", *(f"    {s}" for s in steps)]
        return self.write(name, "\n".join(lines).encode() + b"\n")

    def anek(self, *args):
        """Runs the CLI in this process, which is quick. A traceback fails the test."""
        result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
        assert CRASHED not in result.output, result.output
        return Finished(result.exit_code, result.output, result.stdout)

    def spawn(self, *args, **options):
        """Starts the CLI as its own process, for signals, pipes and limits."""
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [sys.executable, "-m", "anek", *map(str, args)]
        return subprocess.Popen(command, cwd=self.root, **(defaults | options))

    @property
    def run_folder(self):
        return find_run(self.root / "anek-results")

    @property
    def results(self):
        """results.json of the latest run."""
        return json.loads((self.run_folder / "results.json").read_bytes())

    def everything_saved(self):
        files = [path for path in (self.root / "anek-results").rglob("*") if path.is_file()]
        # Unpacked, since base64 both hides a word and spells some by chance.
        return "\n".join(unpacked(file.read_bytes().decode(errors="replace")) for file in files)
