"""One made-up agent behind every protocol, for the contract that all drivers keep.

`behave(lines)` gets the user's lines in this conversation, as the peer knows them. It returns the
reply's text, a Response to send as it is, or an iterator: pieces of text, then maybe ERROR or CUT.
"""

import json
import socket
import threading
from collections import defaultdict
from contextlib import suppress
from itertools import count

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.servers import HangUp, Response, Server

ERROR, CUT = object(), object()
SSE = {"Content-Type": "text/event-stream"}


def sse(data, event=None):
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    return f"{f'event: {event}{chr(10)}' if event else ''}data: {text}\n\n".encode()


def bytewise(chunks):
    return (bytes([byte]) for chunk in chunks for byte in chunk)


class _HttpPeer(Server):
    streams = False
    stream_type = SSE
    encode = staticmethod(sse)

    def __init__(self, behave):
        super().__init__(self.handle)
        self.behave = behave
        self.sessions = defaultdict(list)
        self.issued = count(7)

    @property
    def headers_seen(self):
        return [request.headers for request in self.requests]

    def handle(self, request):
        session, lines = self.listen(request.json)
        answer = self.behave(lines)
        if isinstance(answer, Response):
            return answer
        if not self.streams and (answer is None or isinstance(answer, str)):
            return self.whole(answer, session)
        if not self.streams:
            return Response(self.drip(answer))
        pieces = [answer] if answer is None or isinstance(answer, str) else answer
        return Response(bytewise(self.stream(pieces, session)), headers=self.stream_type)

    def drip(self, pieces):
        return (b" " for _ in pieces)

    def stream(self, pieces, session):
        for piece in pieces:
            if piece is CUT:
                yield self.encode(self.piece("never whole", session))[:-12]
                return
            error = {"error": {"message": "overloaded"}}
            yield self.encode(error if piece is ERROR else self.piece(piece, session))
        yield self.encode(self.end(session))

    def remember(self, session, line):
        session = session or f"c{next(self.issued)}"
        self.sessions[session].append(line)
        return session, list(self.sessions[session])


class Http(_HttpPeer):
    @property
    def config(self):
        body = {"input": {"text": "{{message}}"}, "conversation_id": "{{session_id}}"}
        return {"type": "http", "url": self.url, "body": body, "session_path": "conversation_id"}

    def listen(self, body):
        return self.remember(body.get("conversation_id"), body["input"]["text"])

    def whole(self, text, session):
        return {"reply": text, "conversation_id": session}

    piece = whole

    def end(self, session):
        return "[DONE]"


class HttpSse(Http):
    streams = True


class HttpNdjson(HttpSse):
    stream_type = {"Content-Type": "application/x-ndjson"}

    def encode(self, data):
        return json.dumps(data, ensure_ascii=False).encode() + b"\n"

    def end(self, session):
        return {"done": True}


class OpenAI(_HttpPeer):
    @property
    def config(self):
        return {"type": "openai", "url": f"{self.url}/v1", "model": "m", "stream": self.streams}

    def listen(self, body):
        return None, [each["content"] for each in body["messages"] if each["role"] == "user"]

    def whole(self, text, session):
        message = {"role": "assistant", "content": text}
        return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}

    def piece(self, text, session):
        return {"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": None}]}

    def end(self, session):
        return "[DONE]"


class OpenAIStream(OpenAI):
    streams = True


class Hosted(OpenAI):
    @property
    def config(self):
        return {"type": "model", "model": f"m@{self.url}/v1"}


class A2A(_HttpPeer):
    @property
    def config(self):
        return {"type": "a2a", "url": self.url}

    def card(self):
        interface = {
            "url": f"{self.url}/rpc",
            "protocolBinding": "JSONRPC",
            "protocolVersion": "1.0",
        }
        return {"supportedInterfaces": [interface], "capabilities": {"streaming": self.streams}}

    def handle(self, request):
        return self.card() if request.method == "GET" else super().handle(request)

    def listen(self, body):
        message = body["params"]["message"]
        return self.remember(message.get("contextId"), message["parts"][0]["text"])

    def whole(self, text, session):
        message = {"role": "ROLE_AGENT", "contextId": session, "parts": [{"text": text}]}
        return {"jsonrpc": "2.0", "result": {"message": message}}

    def piece(self, text, session):
        artifact = {"artifactId": "a", "parts": [{"text": text}]}
        update = {"contextId": session, "artifact": artifact, "append": True}
        return {"jsonrpc": "2.0", "result": {"artifactUpdate": update}}

    def end(self, session):
        update = {"contextId": session, "status": {"state": "TASK_STATE_COMPLETED"}}
        return {"jsonrpc": "2.0", "result": {"statusUpdate": update}}


class A2AStream(A2A):
    streams = True


class SocketServer:
    """`handler(connection)` serves one socket. `gate(connection, request)` may refuse it."""

    def __init__(self, handler, gate=None, ssl_context=None, **options):
        def serve_one(connection):
            with suppress(ConnectionClosed, OSError):
                handler(connection)

        options |= {"process_request": gate, "ssl": ssl_context, "close_timeout": 0.1}
        self._server = serve(serve_one, "127.0.0.1", 0, **options)
        port = self._server.socket.getsockname()[1]
        self.url = f"ws{'s' if ssl_context else ''}://127.0.0.1:{port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()


class WebSocket(SocketServer):
    def __init__(self, behave):
        super().__init__(self.handle, self.admit)
        self.behave = behave
        self.headers_seen = []
        self.refusals = []
        """Responses for the next handshakes: a socket has no status after that."""
        self.config = {
            "type": "websocket",
            "url": self.url,
            "body": {"input": {"text": "{{message}}"}},
            "end_event": "done",
            "quiet": "10ms",
        }

    def admit(self, connection, request):
        self.headers_seen.append(request.headers)
        if not self.refusals:
            return None
        refusal = self.refusals.pop(0)
        response = connection.respond(refusal.status, json.dumps(refusal.body))
        response.headers.update({name: str(value) for name, value in refusal.headers.items()})
        return response

    def handle(self, connection):
        lines = []
        for frame in connection:
            lines.append(json.loads(frame)["input"]["text"])
            try:
                self.answer(connection, self.behave(list(lines)))
            except HangUp:
                connection.socket.shutdown(socket.SHUT_RDWR)

    def answer(self, connection, answer):
        if isinstance(answer, Response):
            body, answer = answer.body, []
            connection.send(body if isinstance(body, str) else json.dumps(body))
        for piece in [answer] if answer is None or isinstance(answer, str) else answer:
            if piece is CUT:
                raise HangUp
            error = {"type": "error", "message": "overloaded"}
            frame = json.dumps(error if piece is ERROR else {"reply": piece}, ensure_ascii=False)
            connection.send(bytewise([frame.encode()]) if len(frame) < 99 else frame, text=True)
        connection.send('{"type": "done"}')


class Python:
    """The config names PythonAgent in this file, which asks the latest of these what to do."""

    config = {"type": "python", "target": "agent.py:PythonAgent"}
    SOURCE = "from tests.support.agent_peers import PythonAgent\n"
    latest = None

    def __init__(self, behave):
        self.behave = behave
        Python.latest = self

    def close(self):
        Python.latest = None


class PythonAgent:
    def __init__(self):
        self.lines = []

    def reply(self, message):
        self.lines.append(message)
        answer = Python.latest.behave(list(self.lines))
        if isinstance(answer, Response):
            return answer.body
        return answer if answer is None or isinstance(answer, str) else self.pieces(answer)

    def pieces(self, answer):
        for piece in answer:
            if piece in (ERROR, CUT):
                raise ConnectionError("overloaded")
            yield piece
