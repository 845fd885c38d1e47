"""A2A 1.0 and 0.3 on the wire: the card and the requests."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote
from uuid import uuid4

from anek.drivers.connection import Call
from anek.drivers.paths import ReplyPath
from anek.drivers.templates import with_fields
from anek.errors import Unmeasured

CARD_PATHS = (".well-known/agent-card.json", ".well-known/agent.json")
_STREAMING = ReplyPath("capabilities.streaming")
_RPC, _REST = "JSONRPC", "HTTP+JSON"


def is_card(data: Any) -> bool:
    return isinstance(data, dict) and bool(
        data.get("supportedInterfaces") or ("url" in data and "capabilities" in data)
    )


@dataclass
class Interface:
    """Where and how a card says to talk."""

    url: str
    is_legacy: bool
    """Protocol 0.3."""
    is_rest: bool
    streams: bool
    tenant: str = ""

    def send(self, text: str, ids: dict[str, str], fields: Mapping[str, Any]) -> Call:
        message: dict[str, Any] = {"messageId": str(uuid4()), **ids}
        if self.is_legacy:
            message |= {
                "kind": "message",
                "role": "user",
                "parts": [{"kind": "text", "text": text}],
            }
            params = {"message": message, "configuration": {"blocking": True}}
            method = "message/stream" if self.streams else "message/send"
        else:
            params = {"message": message | {"role": "ROLE_USER", "parts": [{"text": text}]}}
            method = "SendStreamingMessage" if self.streams else "SendMessage"
        params = with_fields(params, fields)
        path = "message:stream" if self.streams else "message:send"
        call = self._rest("POST", path, params) if self.is_rest else self._rpc(method, params)
        accepted = {"Accept": "text/event-stream"} if self.streams else {}
        return replace(call, headers={**call.headers, **accepted})

    def get_task(self, task_id: str) -> Call:
        if self.is_rest:
            return self._rest("GET", f"tasks/{quote(task_id, safe='')}", None)
        return self._rpc("tasks/get" if self.is_legacy else "GetTask", {"id": task_id})

    def _rpc(self, method: str, params: dict[str, Any]) -> Call:
        params = params | ({"tenant": self.tenant} if self.tenant else {})
        body = {"jsonrpc": "2.0", "id": str(uuid4()), "method": method, "params": params}
        return Call("POST", self.url, {} if self.is_legacy else {"A2A-Version": "1.0"}, body)

    def _rest(self, method: str, path: str, body: Any) -> Call:
        url = "/".join(filter(None, (self.url.rstrip("/"), quote(self.tenant, safe=""), path)))
        return Call(method, url, {"A2A-Version": "1.0"}, body)


def choose_interface(card: dict[str, Any]) -> Interface:
    """The first that anek speaks, with 1.0 before 0.3."""
    offers = [
        (one.get("url"), one.get("protocolBinding"), one.get("protocolVersion"), one.get("tenant"))
        for one in objects_in(card.get("supportedInterfaces"))
    ]
    legacy = [{"url": card.get("url"), "transport": card.get("preferredTransport") or _RPC}]
    for one in legacy + objects_in(card.get("additionalInterfaces")):
        offers.append((one.get("url"), one.get("transport"), "0.3", None))
    usable = []
    for url, binding, version, tenant in offers:
        is_legacy = str(version).startswith("0.")
        if isinstance(url, str) and (binding == _RPC or (binding == _REST and not is_legacy)):
            streams = True in _STREAMING.find(card)
            usable.append(Interface(url, is_legacy, binding == _REST, streams, str(tenant or "")))
    if not usable:
        offered = ", ".join(sorted({str(binding) for url, binding, *_ in offers if url}))
        message = (
            f"the agent card offers {offered or 'nothing'}. anek speaks {_RPC}, and {_REST} in 1.0"
        )
        raise Unmeasured("setup", message)
    return min(usable, key=lambda interface: interface.is_legacy)


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
