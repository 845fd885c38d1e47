"""`type: adk`: the API server of Google's Agent Development Kit."""

from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import Field

from anek.drivers.app_data import AppDataAgent
from anek.drivers.approvals import ApprovingConversation, ask_for_approval
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event
from anek.drivers.json_values import listed
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import StreamReader, add_drafts, field_of, link
from anek.drivers.templates import as_text
from anek.inputs.validation import AnyCase

_CONFIRM = "adk_request_confirmation"
_GOOD_ENDS = (None, "STOP", "FINISH_REASON_UNSPECIFIED")


class AdkAgent(AppDataAgent):
    """Google's ADK. The url is the base of `adk api_server` or `adk web`."""

    type: Annotated[Literal["adk"], AnyCase]
    app: str = Field(description="The app, as /list-apps names it.")

    def driver(self, entry: AgentEntry) -> "RemoteDriver[AdkConversation]":
        endpoint = Endpoint(entry, self, {"tools", "first_token", "history"})
        return RemoteDriver(endpoint, AdkConversation)


class AdkConversation(ApprovingConversation[AdkAgent]):
    async def open(self) -> None:
        self._awaited: dict[str, Any] = {}
        app, events = f"apps/{quote(self.config.app, safe='')}", []
        if self.history:
            # The model hears a turn by any other author as hearsay.
            agent = field_of(await self.fetch(self.call(f"{app}/app-info")), "rootAgentName", self)
            for past in self.history:
                author, role = ("user", "user") if past.role == "user" else (agent, "model")
                content = {"role": role, "parts": [{"text": past.text}]}
                events.append({"author": author, "content": content})
        # Older servers take the whole body as the session's state.
        body = {"events": events} if events else {}
        made = await self.fetch(self.call(f"{app}/users/{self.user_id}/sessions", body))
        self.session_id = field_of(made, "id", self)

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        await self._run([{"text": line}], reply)

    async def decide(self, is_approved: bool, reply: ReplyBuilder) -> None:
        answer = {"name": _CONFIRM, "response": {"confirmed": is_approved}}
        await self._run([{"functionResponse": {"id": of, **answer}} for of in self._awaited], reply)

    async def _run(self, parts: list[Any], reply: ReplyBuilder) -> None:
        body = {"appName": self.config.app, "userId": self.user_id, "sessionId": self.session_id}
        message = {"newMessage": {"role": "user", "parts": parts}, "streaming": True}
        run = _Invocation(self, reply, list(self._awaited.values()))
        await run.run(self.call("run_sse", self.with_fields(body | message)))
        self._awaited = run.awaited


class _Invocation(StreamReader):
    """Partial events are followed by one that repeats them whole, and only that one is read."""

    ending = "its partial text was repeated whole"

    def __init__(self, chat: AdkConversation, reply: ReplyBuilder, decided: list[Any]) -> None:
        super().__init__(chat, reply)
        self.awaited: dict[str, Any] = {}
        """The call that each request for approval is about."""
        self._decided = {str(call.get("id")): call for call in decided}
        self._partial: dict[str, list[str]] = {}
        self._drafts: list[str] = []

    def read(self, event: Event) -> None:
        match data := event.data:
            case {"errorCode": _} | {"errorMessage": _} | {"error": _}:
                if not self.reply.has_failed:  # A crash is reported twice.
                    self.reply.error(data.get("errorMessage") or data.get("error") or data)
            case {"partial": True, "author": str(author), "content": {"parts": list(parts)}}:
                deltas = self._partial.setdefault(author, [])
                for part in parts:
                    match part:
                        case {"text": str(delta)} if not part.get("thought"):
                            self.conversation.watch.note_text()
                            deltas.append(delta)
            case {"author": str(author)}:
                self._read_whole(data, author)
            case _:
                self.other(event)

    def _read_whole(self, data: dict[str, Any], author: str) -> None:
        if content := data.get("content"):
            self._drafts.append("".join(self._partial.pop(author, ())))
            for part in listed(content.get("parts") if isinstance(content, dict) else content):
                self._read_part(part)
            self.reply.end_message()
        if not data.get("partial"):
            self.add_usage(data.get("usageMetadata"), "promptTokenCount", "candidatesTokenCount")
        if data.get("finishReason") not in _GOOD_ENDS or data.get("interrupted"):
            self.reply.error(f"the server cut the reply off: {data.get('finishReason')}")
        match data:
            case {"actions": {"renderUiWidgets": widgets}}:
                self.app_data("renderUiWidgets", widgets)
            case {"output": output} if not content:
                self.app_data("output", output)

    def _read_part(self, part: Any) -> None:
        match part:
            case {"text": str(text)}:
                (self.reply.thought if part.get("thought") else self.reply.text)(text)
            case {"functionCall": {"id": str(of), "args": {"originalFunctionCall": dict(call)}}}:
                self.awaited[of] = call
            case {"functionCall": {"name": str(name)} as call}:
                self.reply.tool_call(_id_of(call), name=name, arguments=call.get("args", {}))
            case {"functionResponse": {"name": str(name)} as answer}:
                self._read_result(name, answer)
            case {"executableCode": code}:
                self.reply.tool_call(name="code_execution", arguments=code)
            case {"fileData": {"fileUri": str(url)} as file}:
                self.reply.add(link(url, file.get("displayName"), file.get("mimeType")))
            case {"inlineData": {"mimeType": str(kind)} as file} if not kind.startswith("text"):
                self.reply.add(link(f"data:{kind}", file.get("displayName"), kind))
            case dict() if part.keys() <= {"thought", "thoughtSignature", "codeExecutionResult"}:
                pass
            case _:
                self.reply.unread(part, "a part of an event's content")

    def _read_result(self, name: str, answer: dict[str, Any]) -> None:
        call_id, result = _id_of(answer), answer.get("response")
        if any(_id_of(call) == call_id for call in self.awaited.values()):
            return  # It only says that the call awaits approval.
        arguments = self._decided.get(str(call_id), {}).get("args")
        call = self.reply.tool_call(call_id, name=name, arguments=arguments, result=result)
        match result:
            case {"error": error}:
                call.error = error
            case {"result": value, **rest} if not rest:  # ADK wraps what is no object.
                call.result = value

    def close(self) -> None:
        for deltas in self._partial.values():
            self.reply.message("".join(deltas))
        add_drafts(self.reply, self._drafts)
        if self.awaited:
            ask_for_approval(self.reply)
        self.is_whole = not self._partial


def _id_of(call: dict[str, Any]) -> str | None:
    return as_text(call.get("id")) or None
