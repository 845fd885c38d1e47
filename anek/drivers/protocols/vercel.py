"""`type: vercel`: the UI message stream of Vercel's AI SDK, as `useChat` speaks it."""

from typing import Annotated, Any, Literal
from uuid import uuid4

from anek.drivers.app_data import AppDataAgent
from anek.drivers.approvals import ApprovingConversation, ask_for_approval
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import StreamReader, link
from anek.drivers.templates import as_text
from anek.inputs.validation import AnyCase

# The state in which each event leaves a tool's part, and the fields that it sets there.
_TOOL_EVENTS = {
    "tool-input-start": ("input-streaming", ()),
    "tool-input-available": ("input-available", ("input",)),
    "tool-input-error": ("output-error", ("input", "errorText")),
    "tool-approval-request": ("approval-requested", ()),
    "tool-output-available": ("output-available", ("output",)),
    "tool-output-error": ("output-error", ("errorText",)),
    "tool-output-denied": ("output-denied", ()),
}


class VercelAgent(AppDataAgent):
    """The UI message stream of Vercel's AI SDK. The url is the chat route."""

    type: Annotated[Literal["vercel"], AnyCase]

    def driver(self, entry: AgentEntry) -> "RemoteDriver[VercelConversation]":
        endpoint = Endpoint(entry, self, {"tools", "first_token", "history"})
        return RemoteDriver(endpoint, VercelConversation)


class VercelConversation(ApprovingConversation[VercelAgent]):
    async def open(self) -> None:
        self._messages = [_message(past.role, past.text) for past in self.history]

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        # The SDK refuses a history in which a call has no outcome.
        for part in self._awaiting_approval():
            part |= {"state": "output-denied", "approval": part["approval"] | {"approved": False}}
        sent = [*self._messages, _message("user", line)]
        answer = {"id": str(uuid4()), "role": "assistant", "parts": []}
        await self._submit(sent, answer, reply)
        if not reply.has_failed:
            self._messages = [*sent, answer]

    async def decide(self, is_approved: bool, reply: ReplyBuilder) -> None:
        for part in self._awaiting_approval():
            part["state"], part["approval"]["approved"] = "approval-responded", is_approved
        await self._submit(self._messages, self._messages[-1], reply)

    def _awaiting_approval(self) -> list[dict[str, Any]]:
        parts = (part for message in self._messages[-1:] for part in message["parts"])
        return [part for part in parts if part.get("state") == "approval-requested"]

    async def _submit(self, sent: list[Any], answer: dict[str, Any], reply: ReplyBuilder) -> None:
        body = {"id": self.session_id, "trigger": "submit-message", "messages": sent}
        await _Answer(self, reply, answer).run(self.call(body=self.with_fields(body)))


def _message(role: str, text: str) -> dict[str, Any]:
    return {"id": str(uuid4()), "role": role, "parts": [{"type": "text", "text": text}]}


class _Answer(StreamReader):
    """Reads the reply, and builds the UIMessage that the next request must send back."""

    ending = 'its "finish" event'

    def __init__(
        self, chat: VercelConversation, reply: ReplyBuilder, message: dict[str, Any]
    ) -> None:
        super().__init__(chat, reply)
        self._message, self._parts = message, message["parts"]
        self._tools = {part["toolCallId"]: part for part in self._parts if "toolCallId" in part}
        self._open: dict[tuple[str, str], tuple[dict[str, Any], list[str]]] = {}
        self._texts: list[tuple[dict[str, Any], list[str]]] = []

    def read(self, event: Event) -> None:
        match data := event.data:
            case {"type": "text-delta", "delta": str(delta)}:
                self.reply.text(delta, id(self._extend("text", data, delta)))
            case {"type": "reasoning-delta", "delta": str(delta)}:
                self._extend("reasoning", data, delta)
                self.reply.thought(delta)
            case {"type": "text-start" | "text-end" | "reasoning-start" | "reasoning-end" as kind}:
                what, _, edge = kind.partition("-")
                self._extend(what, data, "")
                if edge == "end":  # The next step uses the same id again.
                    del self._open[what, str(data.get("id"))]
            case {"type": "tool-input-delta", "toolCallId": str(of), "inputTextDelta": str(delta)}:
                self.reply.tool_call(of).argument_deltas.append(delta)
            case {"type": str(kind), "toolCallId": str(call_id)} if kind in _TOOL_EVENTS:
                self._read_tool(kind, call_id, data)
            case {"type": "source-url" | "file", "url": str(url)}:
                self._parts.append(data)
                self.reply.add(link(url, data.get("title"), data.get("mediaType")))
            case {"type": str(kind)} if kind.startswith("data-") or kind == "source-document":
                self._parts += [] if data.get("transient") else [data]
                self.app_data(kind, data.get("data", data))
            case {"type": "start-step"}:
                self._parts.append({"type": "step-start"})
            case {"type": "start", "messageId": str(own_id)}:
                self._message["id"] = own_id
            case {"type": "start" | "finish-step" | "message-metadata"}:
                pass
            case {"type": "finish"}:
                self.is_whole = True
                self.check_ending(data)
            case _:
                self.other(event)

    def _extend(self, what: str, data: dict[str, Any], delta: str) -> dict[str, Any]:
        key = what, str(data.get("id"))
        if key not in self._open:
            self._open[key] = {"type": what}, []
            self._texts.append(self._open[key])
            self._parts.append(self._open[key][0])
        part, deltas = self._open[key]
        deltas.append(delta)
        if "providerMetadata" in data:
            part["providerMetadata"] = data["providerMetadata"]
        return part

    def _read_tool(self, kind: str, call_id: str, data: dict[str, Any]) -> None:
        if call_id not in self._tools:
            name = as_text(data.get("toolName"))
            named = {"type": "dynamic-tool", "toolName": name} if data.get("dynamic") else {}
            self._tools[call_id] = {"type": f"tool-{name}", "toolCallId": call_id} | named
            self._parts.append(self._tools[call_id])
        part = self._tools[call_id]
        part["state"], fields = _TOOL_EVENTS[kind]
        part |= {key: data[key] for key in (*fields, "providerExecuted") if key in data}
        if kind.startswith("tool-input") and "providerMetadata" in data:
            part["callProviderMetadata"] = data["providerMetadata"]
        if kind == "tool-approval-request":
            signed = {key: data[key] for key in data.keys() & {"signature"}}
            part["approval"] = {"id": data.get("approvalId"), **signed}
        self.reply.tool_call(
            call_id,
            name=part.get("toolName") or part["type"].removeprefix("tool-"),
            arguments=part.get("input"),
            result=part.get("output"),
            error="denied" if kind == "tool-output-denied" else part.get("errorText"),
        )

    def close(self) -> None:
        for part, deltas in self._texts:
            part |= {"text": "".join(deltas), "state": "done"}
        if any(part["state"] == "approval-requested" for part in self._tools.values()):
            ask_for_approval(self.reply)
        # A route that writes the stream by hand need not send "finish": it ends its texts.
        has_steps = {"type": "step-start"} in self._parts
        self.is_whole |= bool(self._parts) and not has_steps and not self._open
