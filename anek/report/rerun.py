"""The command that a report offers for one trial."""

import re
import shlex
import sys
from collections.abc import Sequence

from anek.analysis.results import Results
from anek.records import BASELINE, TrialResult
from anek.report.text import printable


def rerun_command(results: Results, trial: TrialResult) -> str | None:
    """Runs that trial again, and no other. Only `explain` sends a hunt's wording again."""
    if results.hunt and trial.persona != BASELINE:
        found = results.hunted(trial.of or trial.id)
        if not (found and results.hunt.locator):
            return None
        return command_line(["anek", "explain", *results.hunt.locator, found.trial])
    path = f"./{trial.path}" if trial.path.startswith("-") else trial.path
    words = ["anek", "run", f"{path}:{trial.line}", "--personas", trial.persona]
    if agent := results.rerun_agents.get(trial.agent, trial.agent):
        words += ["--agent", agent]
    words += results.rerun_flags
    if trial.row is not None or (results.repeats > 1 and not results.hunt):
        words += ["--trial", trial.of or trial.id]
    return printable(command_line(words))


def command_line(words: Sequence[str]) -> str:
    """Quoted for this system's shell. cmd.exe and PowerShell share only the double quote."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(w if re.fullmatch(r"[\w./\\:=-]+", w) else _double_quoted(w) for w in words)


def _double_quoted(word: str) -> str:
    # A doubled quote, unlike \", keeps cmd.exe inside the quotes, where & and | are plain text.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
