"""Records what passes between anek and a real server, and plays the server's part again.

A replay answers only the very requests that the real server got. Ids differ from run to run, so a
recording numbers them, and a replay demands that each number stands for one id throughout.
`xz -dc recordings/NAME.json.xz` shows one.
"""

import json
import lzma
import re
from pathlib import Path

import httpx

from tests.support.servers import HangUp, Response

RECORDINGS = Path(__file__).with_name("recordings")
# A UUID, or what anek's Twilio driver makes up: a SID, or a number in a form.
_ID = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=SM)[0-9a-f]{32}|(?<=From=%2B)[0-9]+"
)
_NUMBERED = "00000000-0000-4000-8000-{:012}"
_LOOPBACK = re.compile(r"(?<=127\.0\.0\.1):\d+")


def load(name):
    path = RECORDINGS / f"{name}.json.xz"
    return json.loads(lzma.decompress(path.read_bytes())) if path.exists() else {}


def save(name, tapes):
    text = json.dumps(tapes, indent=1, ensure_ascii=False, sort_keys=True)
    (RECORDINGS / f"{name}.json.xz").write_bytes(lzma.compress(text.encode()))


def _asked(request):
    return f"{request.method} {request.path} {request.body.decode()}".rstrip()


class Recorder:
    """Passes each request on to the real server."""

    def __init__(self, url):
        self.tape, self._url, self._numbers = [], url, {}

    def __call__(self, request):
        headers = {k: v for k, v in request.headers.items() if k.lower() != "content-length"}
        body, is_cut = b"", False
        sending = {"content": request.body, "headers": headers, "timeout": 120, "trust_env": False}
        with httpx.stream(request.method, self._url + request.path, **sending) as response:
            try:
                for chunk in response.iter_bytes():
                    body += chunk
            except httpx.TransportError:
                is_cut = True
        exchange = {
            "request": self._numbered(_asked(request)),
            "status": response.status_code,
            "type": response.headers.get("Content-Type", ""),
            "body": _LOOPBACK.sub("", self._numbered(body.decode())),
            "is_cut": is_cut,
        }
        self.tape.append(exchange)
        return respond(exchange, body)

    def _numbered(self, text):
        def number(found):
            return self._numbers.setdefault(found[0], _NUMBERED.format(len(self._numbers)))

        return _ID.sub(number, text)


class Player:
    """Answers from a tape, in order. Only the number of polls may differ from the recording."""

    def __init__(self, tape):
        self.strays = []
        self._tape, self._next, self._ids = tape, 0, {}

    def __call__(self, request):
        asked = _asked(request)
        places = [self._next]
        while places[-1] < len(self._tape) and self._is_repeat(places[-1]):
            places.append(places[-1] + 1)
        places += [self._next - 1] if request.method == "GET" and self._next else []
        for at in places:
            if at < len(self._tape) and self._matches(self._tape[at]["request"], asked):
                self._next = at + 1
                body = _ID.sub(
                    lambda id: self._ids.setdefault(id[0], id[0]), self._tape[at]["body"]
                )
                return respond(self._tape[at], body.encode())
        self.strays.append(asked)
        return Response({"error": "The real server never got this request."}, 599)

    def _is_repeat(self, at):
        asked = self._tape[at]["request"]
        return at > 0 and asked.startswith("GET") and asked == self._tape[at - 1]["request"]

    def _matches(self, recorded, asked):
        if _ID.sub("", recorded) != _ID.sub("", asked):
            return False
        ids = dict(self._ids)
        for number, sent in zip(_ID.findall(recorded), _ID.findall(asked), strict=True):
            if ids.setdefault(number, sent) != sent:
                return False
        if len(set(ids.values())) < len(ids):
            return False
        self._ids = ids
        return True


def respond(exchange, body):
    def cut_short():
        yield body
        raise HangUp

    headers = {"Content-Type": exchange["type"]}
    return Response(cut_short() if exchange["is_cut"] else body, exchange["status"], headers)
