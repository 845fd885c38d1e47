"""`type: ag_ui`: the AG-UI protocol. The client keeps the messages and the state."""

from contextlib import suppress
from typing import Annotated, Any, Literal
from uuid import uuid4

from anek.drivers.app_data import AppDataAgent
from anek.drivers.approvals import ApprovingConversation, ask_for_approval
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event
from anek.drivers.json_values import decoded, listed
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import StreamReader, replace_text
from anek.drivers.templates import as_text
from anek.inputs.validation import AnyCase

_NOISE = {
    *("RUN_STARTED", "STEP_STARTED", "STEP_FINISHED", "SUBAGENT_STARTED", "SUBAGENT_FINISHED"),
    *("TEXT_MESSAGE_END", "TOOL_CALL_END", "RAW"),
    *("REASONING_START", "REASONING_END", "REASONING_MESSAGE_START", "REASONING_MESSAGE_END"),
    *("THINKING_START", "THINKING_END", "THINKING_TEXT_MESSAGE_START", "THINKING_TEXT_MESSAGE_END"),
}


class AgUiAgent(AppDataAgent):
    """AG-UI. The url is the endpoint that takes a run."""

    type: Annotated[Literal["ag_ui"], AnyCase]

    def driver(self, entry: AgentEntry) -> "RemoteDriver[AgUiConversation]":
        endpoint = Endpoint(entry, self, {"tools", "first_token", "history"})
        return RemoteDriver(endpoint, AgUiConversation)


class AgUiConversation(ApprovingConversation[AgUiAgent]):
    async def open(self) -> None:
        self.messages = [_message(past.role, past.text) for past in self.history]
        self.state: Any = {}
        self.interrupts: list[dict[str, Any]] = []

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        await self._run([_message("user", line)], {"status": "cancelled"}, reply)

    async def decide(self, is_approved: bool, reply: ReplyBuilder) -> None:
        await self._run([], {"status": "resolved", "payload": {"approved": is_approved}}, reply)

    async def _run(self, said: list[Any], answer: dict[str, Any], reply: ReplyBuilder) -> None:
        sent = [*self.messages, *said]
        body = {"threadId": self.session_id, "runId": str(uuid4()), "messages": sent}
        body |= {"state": self.state, "tools": [], "context": [], "forwardedProps": {}}
        if self.interrupts:
            body["resume"] = [{"interruptId": one["id"], **answer} for one in self.interrupts]
        run = _Run(self, reply, sent)
        accept = {"Accept": "text/event-stream"}
        await run.run(self.call(body=self.with_fields(body), headers=accept))
        if not reply.has_failed:
            self.messages, self.interrupts = run.thread, run.interrupts


def _message(role: str, text: str) -> dict[str, Any]:
    return {"id": str(uuid4()), "role": role, "content": text}


def _calls_in(messages: list[Any]) -> dict[str, dict[str, Any]]:
    """The name and arguments of each call, by its id."""
    calls = (call for message in messages for call in listed(message.get("toolCalls")))
    return {
        str(call.get("id")): call["function"]
        for call in calls
        if isinstance(call, dict) and isinstance(call.get("function"), dict)
    }


class _Run(StreamReader):
    """Reads the reply, and builds the messages that the next run must send back."""

    ending = "RUN_FINISHED"

    def __init__(self, chat: AgUiConversation, reply: ReplyBuilder, sent: list[Any]) -> None:
        super().__init__(chat, reply)
        self.thread = sent
        self.interrupts: list[dict[str, Any]] = []
        self._chat, self._earlier_calls = chat, _calls_in(sent)
        self._new: dict[str, dict[str, Any]] = {}
        self._deltas: dict[str, list[str]] = {}
        self._calls: dict[str, dict[str, Any]] = {}
        self._snapshot: list[Any] | None = None
        self._before_snapshot = 0
        self._message_id, self._call_id = str(uuid4()), ""

    def read(self, event: Event) -> None:
        match data := event.data:
            case {"type": "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK", "delta": str(delta)}:
                if self._extend(data, "assistant", delta)["role"] == "assistant":
                    self.reply.text(delta, self._message_id)
            case {"type": "TEXT_MESSAGE_START" | "TEXT_MESSAGE_CHUNK"} if not data.get("delta"):
                self._extend(data, "assistant", "")
            case {"type": "REASONING_MESSAGE_CONTENT" | "REASONING_MESSAGE_CHUNK"}:
                self._extend(data, "reasoning", delta := as_text(data.get("delta")))
                self.reply.thought(delta)
            case {"type": "THINKING_TEXT_MESSAGE_CONTENT", "delta": str(delta)}:
                self.reply.thought(delta)
            case {"type": "TOOL_CALL_START" | "TOOL_CALL_ARGS" | "TOOL_CALL_CHUNK"}:
                self._read_call(data)
            case {"type": "TOOL_CALL_RESULT", "toolCallId": str(call_id), "content": content}:
                own_id = str(data.get("messageId") or uuid4())
                result = {"id": own_id, "role": "tool", "toolCallId": call_id, "content": content}
                self._new[own_id] = result
                self._read_result(result)
            case {
                "type": "REASONING_ENCRYPTED_VALUE",
                "entityId": str(of),
                "encryptedValue": value,
            }:
                owner = self._new.get(f"reasoning {of}") or self._new.get(of) or self._calls.get(of)
                self._read_hidden_value(owner or {}, value)
            case {"type": "MESSAGES_SNAPSHOT", "messages": list(messages)}:
                self._snapshot = [message for message in messages if isinstance(message, dict)]
                self._before_snapshot = len(self._new)
            case {"type": "STATE_SNAPSHOT", "snapshot": state}:
                self._chat.state = state
            case {"type": "STATE_DELTA", "delta": list(patch)}:
                from jsonpath import JSONPatch, JSONPatchError

                # AG-UI's own client also goes on when a patch does not fit.
                with suppress(JSONPatchError, TypeError):
                    self._chat.state = JSONPatch(patch).apply(self._chat.state)
            case {"type": "CUSTOM", "name": str(name)}:
                self.app_data(name, data.get("value"))
            case {"type": "ACTIVITY_SNAPSHOT" | "ACTIVITY_DELTA", "activityType": str(name)}:
                self.app_data(name, data.get("content") or data.get("patch"))
            case {"type": "RUN_ERROR" | "SUBAGENT_ERROR"}:
                self.reply.error(data.get("message") or data)
            case {"type": "RUN_FINISHED"}:
                self._finish(data)
            case {"type": str(kind)} if kind in _NOISE:
                pass
            case _:
                self.other(event)

    def _extend(self, data: dict[str, Any], role: str, delta: str) -> dict[str, Any]:
        """A chunk with no id goes on with the message before it."""
        self._message_id = own_id = str(data.get("messageId") or self._message_id)
        key = own_id if role == "assistant" else f"{role} {own_id}"  # Some use one id for both.
        if key not in self._new:
            self._new[key] = {"id": own_id, "role": data.get("role") or role}
        self._deltas.setdefault(key, []).append(delta)
        return self._new[key]

    def _read_call(self, data: dict[str, Any]) -> None:
        self._call_id = call_id = str(data.get("toolCallId") or self._call_id)
        call = self.reply.tool_call(call_id, name=as_text(data.get("toolCallName")) or None)
        call.argument_deltas.append(as_text(data.get("delta")))
        if call_id not in self._calls and call_id not in self._earlier_calls:
            self._calls[call_id] = {"id": call_id, "type": "function"}
            parent_id = str(data.get("parentMessageId") or uuid4())
            parent = self._new.setdefault(parent_id, {"id": parent_id, "role": "assistant"})
            parent.setdefault("toolCalls", []).append(self._calls[call_id])

    def _read_result(self, message: dict[str, Any]) -> None:
        call_id = str(message.get("toolCallId"))
        result = decoded(message.get("content"))
        call = self.reply.tool_call(call_id, result=result, error=message.get("error"))
        if not call.name and (approved := self._earlier_calls.get(call_id)):
            call.name, call.arguments = as_text(approved.get("name")), approved.get("arguments")

    def _read_hidden_value(self, owner: dict[str, Any], value: Any) -> None:
        owner["encryptedValue"] = value
        match decoded(value):
            # AG-UI's result event has no field for a failure, so Pydantic AI marks it here.
            case {"pydantic_ai": {"outcome": "failed" | "retried" | "denied"}} if (
                "toolCallId" in owner
            ):
                self.reply.tool_call(owner["toolCallId"], error=owner["content"])

    def _finish(self, data: dict[str, Any]) -> None:
        self.is_whole = True
        for counts in listed(data.get("usage")):
            self.add_usage(counts, "inputTokens", "outputTokens")
        self.app_data("result", data.get("result"))
        match data.get("outcome"):
            case None | "success" | {"type": "success"}:
                pass
            case {"type": "interrupt", "interrupts": list(interrupts)}:
                self.interrupts = [
                    one for one in interrupts if isinstance(one, dict) and "id" in one
                ]
                for interrupt in self.interrupts:
                    self.reply.message(as_text(interrupt.get("message")))
                ask_for_approval(self.reply)
            case outcome:
                self.reply.error(f"the run ended as {as_text(outcome)}")

    def close(self) -> None:
        for key, deltas in self._deltas.items():
            self._new[key]["content"] = "".join(deltas)
        for call_id, sent_back in self._calls.items():
            call = self.reply.tool_call(call_id)
            arguments = "".join(call.argument_deltas) or "{}"
            sent_back["function"] = {"name": call.name, "arguments": arguments}
            call.arguments = arguments
        if self._snapshot is None:
            self.thread = [*self.thread, *self._new.values()]
        else:
            self._read_snapshot(self._snapshot)

    def _read_snapshot(self, snapshot: list[Any]) -> None:
        """A snapshot is the whole thread, and has the last word on this run's part of it."""
        earlier, streamed = {str(one.get("id")) for one in self.thread}, [*self._new.values()]
        start = max((at for at, one in enumerate(snapshot) if one.get("role") == "user"), default=0)
        known = {str(one.get("id")) for one in snapshot}
        after = [one for one in streamed[self._before_snapshot :] if one["id"] not in known]
        self.thread = [*snapshot, *after]
        fresh = [one for one in self.thread[start:] if str(one.get("id")) not in earlier]
        for call_id, call in _calls_in(fresh).items():
            name, arguments = as_text(call.get("name")), call.get("arguments")
            self.reply.tool_call(call_id, name=name, arguments=arguments)
        for message in fresh:
            if message.get("role") == "tool":
                self._read_result(message)
            elif message.get("role") == "activity":
                self.app_data(as_text(message.get("activityType")), message.get("content"))
        if _texts(fresh) != _texts(streamed):
            replace_text(self.reply, _texts(fresh))


def _texts(messages: list[Any]) -> list[str]:
    said = (one.get("content") for one in messages if one.get("role") == "assistant")
    return [as_text(text) for text in said if text]
