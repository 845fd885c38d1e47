"""The command that a report offers for one trial."""

import shlex

from anek.analysis.results import Results
from anek.records import TrialResult
from anek.report.text import printable


def rerun_command(results: Results, trial: TrialResult) -> str:
    """Runs that trial again, and no other."""
    path = f"./{trial.path}" if trial.path.startswith("-") else trial.path
    words = ["anek", "run", f"{path}:{trial.line}", "--personas", trial.persona]
    words += ["--agent", trial.agent, *results.rerun_flags]
    if trial.row is not None or results.repeats > 1:
        words += ["--trial", trial.id]
    return printable(shlex.join(words))
