"""The `anek` command as the UI starts it. It is interrupted when its standard input closes.

The first line of that pipe holds its arguments, so that no secret shows in a list of processes.
The server closes the pipe to cancel, and the system closes it however the server dies.
"""

import json
import os
import signal
import sys
import threading
import time

from anek.errors import ExitCode

GRACE_SECONDS = 30


def python_module(name: str) -> list[str]:
    """The command that runs one of anek's modules, which no file of the project can shadow."""
    return [sys.executable, "-P", "-Xutf8", "-m", name]


def _interrupt_when_closed(lifeline: int) -> None:
    os.read(lifeline, 1)
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
        time.sleep(GRACE_SECONDS)
        os._exit(ExitCode.INTERRUPTED)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(GRACE_SECONDS)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    from anek.cli.main import main

    words = json.loads(sys.stdin.buffer.readline())
    lifeline = os.dup(0)
    # The user's own code must neither wait on the pipe nor hand it on.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # A server that was started in the background passes on an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=_interrupt_when_closed, args=(lifeline,), daemon=True).start()
        main(words, prog_name="anek")
    except KeyboardInterrupt:
        sys.exit(ExitCode.INTERRUPTED)
