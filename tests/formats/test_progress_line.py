from io import StringIO

from rich.console import Console

from anek.analysis.analyse import analyse
from anek.report.terminal.progress import Progress
from tests.support.runs import make_run


def test_calibrating_counts_cases_and_calls_none_failed():
    trials = analyse(make_run(1, outcome=lambda *_: "failed")).trials
    screen = StringIO()
    terminal = Console(file=screen, force_terminal=True, force_interactive=True, _environ={})
    with Progress(terminal, calibrating=True) as progress:
        progress.start(40)
        progress.advance(trials[0])
    assert "1/40 cases" in screen.getvalue()
    assert "failed" not in screen.getvalue()
