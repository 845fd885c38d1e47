"""Loopback HTTP servers that answer from a function and remember what they were asked."""

import json
import socket
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """The body is JSON data, text, bytes, or an iterator of byte chunks to stream."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class HangUp(Exception):
    """Raise it from a handler or a streamed body to cut the connection."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
        try:
            if len(body) < length:
                raise HangUp  # The client was killed while it sent.
            self._send(self.server.answer(Request(self.command, self.path, self.headers, body)))
        except (HangUp, OSError):
            self.close_connection = True

    do_GET = do_POST = do_PUT = do_DELETE = _serve

    def _send(self, response):
        body, headers = response.body, {"Content-Type": "application/json"}
        if isinstance(body, dict | list):
            body = json.dumps(body)
        if isinstance(body, str):
            body = body.encode()
        streamed = isinstance(body, Iterable) and not isinstance(body, bytes)
        headers |= {"Transfer-Encoding": "chunked"} if streamed else {"Content-Length": len(body)}
        self.send_response(response.status)
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if not streamed:
            self.wfile.write(body)
            return
        for chunk in body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`handler(request)` returns a Response, or just its body."""

    request_queue_size = 512

    def __init__(self, handler, ssl_context=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if ssl_context:
            self.socket = ssl_context.wrap_socket(self.socket, server_side=True)
        self.handler = handler
        self.url = f"http{'s' if ssl_context else ''}://127.0.0.1:{self.server_port}"
        self.requests = []
        self.most_at_once = self._at_once = 0
        self._counting = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request):
        with self._counting:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            answer = self.handler(request)
        finally:
            with self._counting:
                self._at_once -= 1
        return answer if isinstance(answer, Response) else Response(answer)

    def handle_error(self, request, client_address):
        with suppress(OSError):
            request.close()
        # A client that has read a stream's [DONE] may hang up before the last chunk.
        if not isinstance(sys.exception(), ConnectionResetError):
            super().handle_error(request, client_address)

    def close(self):
        self.shutdown()
        self.server_close()


def hold_port(port=0):
    """A socket that refuses connections, and keeps other tests from being given its port."""
    held = socket.socket()
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    held.bind(("127.0.0.1", port))
    return held


class Bot(Server):
    """An agent in anek's default shape. `reply(message)` returns text, a body or a Response."""

    def __init__(self, reply):
        def handler(request):
            if request.method == "GET":
                return Response({}, 200 if request.path == "/health" else 404)
            answer = reply(request.json["message"])
            return {"reply": answer} if isinstance(answer, str) else answer

        super().__init__(handler)
        self.chat = f"{self.url}/chat"

    @property
    def heard(self):
        return [request.json["message"] for request in self.requests if request.method == "POST"]
