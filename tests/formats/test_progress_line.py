from io import StringIO

from rich.console import Console

from anek.report.terminal.progress import Progress


def test_calibrating_counts_cases_and_calls_none_failed():
    screen = StringIO()
    terminal = Console(file=screen, force_terminal=True, force_interactive=True, _environ={})
    with Progress(terminal, noun="cases") as progress:
        progress.start(40)
        progress.advance("failed")
    assert "1/40 cases" in screen.getvalue()
    assert "failed" not in screen.getvalue()
