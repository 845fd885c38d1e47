"""Shows that a run is alive: one redrawn line in a terminal, an occasional plain one in a log."""

import threading
from collections import Counter
from contextlib import ExitStack
from time import monotonic
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.text import Text

from anek.records import Status
from anek.report.text import MARKS, STYLES, duration

LOG_EVERY_SECONDS = 15.0
_BAR_WIDTH = 20


class Progress:
    """`advance` only counts, since it shares the loop that times the agent. A thread draws."""

    def __init__(self, console: Console, *, noun: str = "trials") -> None:
        self._console = console
        self._noun, self._remark = noun, ""
        self._counts: Counter[str] = Counter()
        self._total = self._done_before = 0
        self._started = monotonic()
        self._drawing = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._drawing.close()

    def start(self, total: int, done: int = 0) -> None:
        self._drawing.close()
        self._counts = Counter(dict.fromkeys([*MARKS, "judged"], 0))
        self._total, self._done_before, self._started = total, done, monotonic()
        if self._console.is_interactive:
            live = Live(console=self._console, get_renderable=self._with_bar, transient=True)
            self._drawing.enter_context(live)
            return
        stopped = threading.Event()
        logger = threading.Thread(target=self._log_until, args=(stopped,), daemon=True)
        logger.start()
        self._drawing.callback(logger.join)
        self._drawing.callback(stopped.set)

    def advance(self, status: Status, *, added: bool = False) -> None:
        self._total += added
        # A try or a labelled case that fails is no failure, so their verdicts are not told apart.
        is_verdict = self._noun != "trials" and status != "error"
        self._counts["judged" if is_verdict else status] += 1

    def show(self, done: int, total: int, noun: str, remark: str) -> None:
        """In place of `advance`, for work that keeps its own count."""
        if noun != self._noun:
            self._done_before, self._started = done, monotonic()
        self._counts = Counter(judged=done - self._done_before)
        self._total, self._noun, self._remark = total, noun, f"  {remark}"

    def _log_until(self, stopped: threading.Event) -> None:
        while not stopped.wait(LOG_EVERY_SECONDS):
            self._console.print(self._line(), soft_wrap=True)

    def _with_bar(self) -> Text:
        filled = _BAR_WIDTH * (self._done_before + self._counts.total()) // max(self._total, 1)
        bar = Text(no_wrap=True, overflow="ellipsis")
        bar.append("━" * filled, "red" if self._counts["failed"] else "green")
        bar.append("─" * (_BAR_WIDTH - filled) + " ", "dim")
        return bar.append_text(self._line())

    def _line(self) -> Text:
        done, elapsed = self._counts.total(), monotonic() - self._started
        line = Text(f"{self._done_before + done:,}/{self._total:,} {self._noun}{self._remark}")
        for status, word in (("passed", "passed"), ("failed", "failed"), ("error", "errored")):
            if self._counts[status]:
                line.append(f"  {self._counts[status]:,} {word}", STYLES[status])
        line.append(f"  {_clock(elapsed)}", "dim")
        left = self._total - self._done_before - done
        if done >= 10 and elapsed > 5 and left > 0:
            line.append(f", about {_clock(elapsed / done * left + 1)} left", "dim")
        return line


def _clock(seconds: float) -> str:
    return f"{int(seconds)} s" if seconds < 60 else duration(seconds)
