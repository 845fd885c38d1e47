"""Serves the UI on loopback until it is stopped."""

import errno
import os
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from anek.config.settings import Settings
from anek.errors import Problem, Refused
from anek.ui.app import build_app
from anek.ui.checker import Checker
from anek.ui.guard import Guard
from anek.ui.jobs import Jobs
from anek.ui.project import Workspace

USUAL_PORT = 8765


def serve(
    settings: Settings, *, port: int | None, open_browser: bool, announce: Callable[[str], object]
) -> None:
    jobs, checker = Jobs(), Checker(settings.flags)
    with _listen(port) as listener:
        # asyncio does not set it on this kind of socket, and each answer would wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = build_app(Workspace(settings), jobs, checker, closing=lambda: server.should_exit)
        guard = Guard(app, listener.getsockname()[1])
        # An access log would hold the token.
        config = uvicorn.Config(
            guard,
            lifespan="off",
            ws="none",
            access_log=False,
            log_level="error",
            proxy_headers=False,
        )
        server: uvicorn.Server = uvicorn.Server(config)
        # uvicorn raises the signal again once it has stopped, and the jobs must still be ended.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with suppress(KeyboardInterrupt):
                announce(guard.url)
                if open_browser:
                    opening = threading.Thread(target=webbrowser.open, args=(guard.launch_url,))
                    opening.daemon = True
                    opening.start()
                server.run([listener])
        finally:
            checker.end()
            jobs.end()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        message = f"port {port} cannot be used: {os.strerror(error.errno or errno.EINVAL)}"
        raise Refused(Problem(message, "Leave out --port, and a free one is chosen.")) from None
