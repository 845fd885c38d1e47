"""Runs an ASGI app in a thread."""

import socket
import threading
from contextlib import contextmanager

import uvicorn


@contextmanager
def serving(app):
    """Serves a bot on a free loopback port, and gives the URL of its /chat."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    # The socket listens already, so a request simply waits until the server has started.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/chat"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(5)
