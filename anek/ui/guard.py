"""Lets a request in only when it comes from the person who launched the server."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from anek.inputs.text import MEGABYTE

MAX_BODY_BYTES = MEGABYTE
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_OLD_TOKEN = (
    "This address is out of date: each start of `anek ui` prints a new one, with a new token. "
    "Open that one."
)
_OLD_TAB_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Out of date · anek</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<body style="font: 16px/1.5 system-ui; max-width: 32em; margin: 20vh auto; padding: 1em">
<h1>This address is out of date</h1>
<p>Each start of <code>anek ui</code> prints a new address in its terminal. Open that one.
Your runs and features are as you left them.</p>
"""


class Guard:
    """No cookie is used: a browser would also send it to every other port, the agent's included."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._token = secrets.token_urlsafe(24)
        self._ticket: str | None = secrets.token_urlsafe(24)
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        self.url = f"http://127.0.0.1:{port}/?token={self._token}"
        self.launch_url = f"http://127.0.0.1:{port}/?ticket={self._ticket}"
        """Works once. Other users of the machine can read a browser's command line."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._intercept(Request(scope)) or self._app
        await app(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        headers, query = request.headers, request.query_params
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return _refusal(403, "The Host header is not this server's address.")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return _refusal(403, "Requests from other sites are refused.")
        if self._ticket and _same(query.get("ticket", ""), self._ticket):
            self._ticket = None
            return RedirectResponse(self.url, 303)
        bearer = headers.get("authorization", "").partition(" ")[2]
        # Only a read may carry it in the address, as a link and an event stream must.
        in_address = query.get("token", "") if request.method == "GET" else ""
        if not _same(bearer or in_address, self._token):
            is_a_person = "text/html" in headers.get("accept", "")
            return HTMLResponse(_OLD_TAB_PAGE, 401) if is_a_person else _refusal(401, _OLD_TOKEN)
        if "transfer-encoding" in headers:
            return _refusal(411, "Send the body with a Content-Length.")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return _refusal(413, "The body is over the limit of 1 MB.")
        return None


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)
