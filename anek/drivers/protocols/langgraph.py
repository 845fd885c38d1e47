"""`type: langgraph`: a graph behind a LangGraph server, with a thread for each trial."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal
from uuid import uuid4

from pydantic import Field

from anek.drivers.app_data import AppDataAgent
from anek.drivers.approvals import ApprovingConversation, ask_for_approval
from anek.drivers.bubbles import read_bubble
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event
from anek.drivers.json_values import decoded, listed
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import StreamReader, add_drafts, link
from anek.drivers.templates import as_text
from anek.inputs.validation import AnyCase

_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}
# The first three repeat the message's tool_calls.
_SILENT_BLOCKS = ("tool_use", "tool_call", "function_call", "redacted_thinking")


class LangGraphAgent(AppDataAgent):
    """A LangGraph server. The url is its base, and the graph's state has `messages`."""

    type: Annotated[Literal["langgraph"], AnyCase]
    assistant: str = Field(description="The graph's name, or an assistant's id.")
    stream: bool = Field(True, description="Ask for each token, which costs about 1 KB.")

    def driver(self, entry: AgentEntry) -> "RemoteDriver[LangGraphConversation]":
        hint = None if self.stream else 'Remove "stream: false" from the agent in the config.'
        endpoint = Endpoint(entry, self, {"tools", "first_token", "history"}, {"first_token": hint})
        return RemoteDriver(endpoint, LangGraphConversation)


class LangGraphConversation(ApprovingConversation[LangGraphAgent]):
    async def open(self) -> None:
        self.seen: set[str] = set()
        """The ids of earlier turns' messages, which the server sends again and again."""
        self.calls: dict[str, dict[str, Any]] = {}
        self.interrupts: dict[str, Any] = {}
        self._unsent = [self._message(past.role, past.text) for past in self.history]

    def _message(self, role: str, text: str) -> dict[str, str]:
        self.seen.add(own_id := str(uuid4()))
        return {"id": own_id, "role": role, "content": text}

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        if self.interrupts:
            await self._resume(line, {"type": "reject", "message": line}, reply)
        else:
            messages, self._unsent = [*self._unsent, self._message("user", line)], []
            await self._run({"input": {"messages": messages}}, reply)

    async def decide(self, is_approved: bool, reply: ReplyBuilder) -> None:
        await self._resume(is_approved, {"type": "approve" if is_approved else "reject"}, reply)

    async def _resume(self, answer: Any, decision: dict[str, str], reply: ReplyBuilder) -> None:
        answers = {
            of: {"decisions": [decision] * len(requests)}
            if (requests := _actions(asked))
            else answer
            for of, asked in self.interrupts.items()
        }
        resume = answers if len(answers) > 1 else next(iter(answers.values()))
        await self._run({"command": {"resume": resume}}, reply)

    async def _run(self, start: dict[str, Any], reply: ReplyBuilder) -> None:
        modes = ["values", "updates", "custom", *(["messages-tuple"] if self.config.stream else [])]
        body = start | {
            "assistant_id": self.config.assistant,
            "context": {"user_id": self.user_id},
            "stream_mode": modes,
            "stream_subgraphs": True,
            "if_not_exists": "create",
            "on_disconnect": "cancel",
        }
        self.interrupts = {}
        call = self.call(f"threads/{self.session_id}/runs/stream", self.with_fields(body))
        await _GraphRun(self, reply).run(call)


def _actions(asked: Any) -> list[Any]:
    """The calls that LangChain's human-in-the-loop middleware wants a decision on."""
    return listed(asked.get("action_requests")) if isinstance(asked, dict) else []


def _has_id(message: Any) -> bool:
    return isinstance(message, dict) and isinstance(message.get("id"), str)


def _role(message: dict[str, Any]) -> str:
    role = str(message.get("role") or message.get("type"))
    return _ROLES.get(role, role)


class _GraphRun(StreamReader):
    """The reply is what the graph's own state gains. Tool calls also count in any subgraph."""

    ending = "the graph's step ended"

    def __init__(self, chat: LangGraphConversation, reply: ReplyBuilder) -> None:
        super().__init__(chat, reply)
        self._chat = chat
        self._state: Any = None
        self._has_stepped = False
        self._updated: dict[str, dict[str, Any]] = {}
        self._tokens: dict[str, list[str]] = {}
        self._drafts: list[str] = []
        self._failures: list[Event] = []

    def read(self, event: Event) -> None:
        mode, _, subgraph = event.name.partition("|")
        self.is_whole = mode in ("values", "updates", "end", "feedback") and not subgraph
        match mode, event.data:
            case "messages", [dict(chunk), _]:
                if _role(chunk) == "assistant" and (text := _text(chunk)):
                    self.conversation.watch.note_text()
                    self._tokens.setdefault(str(chunk.get("id")), []).append(text)
                # The rest is a kilobyte of metadata for each token, not worth saving.
                event.data = {"id": chunk.get("id"), "content": chunk.get("content")}
            case "values", {"messages": list(thread)} if not (subgraph or self._has_stepped):
                self._state = event.data
                self._chat.seen |= {one["id"] for one in thread if _has_id(one)}
            case "values", state:
                self._state = self._state if subgraph else state
            case "updates", dict(nodes):
                self._has_stepped = True
                self._read_updates(nodes)
            case "custom", value:
                self.app_data("custom", value)
            case "metadata" | "end" | "feedback", _:
                pass
            case _:
                self._failures.append(event)

    def _read_updates(self, nodes: dict[str, Any]) -> None:
        for interrupt in listed(nodes.get("__interrupt__")):
            if isinstance(interrupt, dict):
                self._chat.interrupts[str(interrupt.get("id"))] = interrupt.get("value")
        updates = (update for node in nodes.values() for update in listed(node))
        channels = (
            one for update in updates if isinstance(update, dict) for one in update.values()
        )
        for message in (item for channel in channels for item in listed(channel)):
            match message:
                case {"type": "ai" | "tool", "id": str() | None as own_id} if (
                    own_id not in self._chat.seen
                ):
                    self._updated[str(own_id or uuid4())] = message

    def close(self) -> None:
        shown = self._new_in_state()
        places = {str(message.get("id")): at for at, message in enumerate(shown)}
        done = 0
        for own_id, message in self._updated.items():
            if own_id not in places:
                self._drafts.append(_text(message) if _role(message) == "assistant" else "")
                self._read_calls(message)
            while done <= places.get(own_id, -1):
                self._read_message(shown[done])
                done += 1
        for message in shown[done:]:
            self._read_message(message)
        self._chat.seen |= {*places, *self._updated} - {"None"}
        for asked in self._chat.interrupts.values():
            self.reply.pause_calls()
            match asked:
                case {"question": str(question), **rest}:  # The name that LangGraph's docs use.
                    asked = {"text": question, **rest}
            if not _actions(asked):
                read_bubble(asked, self.reply, "an interrupt")
        if any(map(_actions, self._chat.interrupts.values())):
            ask_for_approval(self.reply)
        add_drafts(self.reply, [*self._drafts, *map("".join, self._tokens.values())])
        for event in self._failures:
            self.other(event)

    def _new_in_state(self) -> list[dict[str, Any]]:
        match self._state:
            case {"messages": list(thread)} if all(isinstance(one, dict) for one in thread):
                seen = self._chat.seen
                known = [at for at, one in enumerate(thread) if str(one.get("id")) in seen]
                said = [at for at, one in enumerate(thread) if _role(one) == "user"]
                return thread[max(known or said, default=-1) + 1 :]
            case state if state:
                self.reply.unread(state, "the state", "text", 'The graph needs "messages" in it.')
        return []

    def _read_message(self, message: dict[str, Any]) -> None:
        if _role(message) == "assistant":
            self.reply.end_message()
            match message:
                case {"additional_kwargs": {"reasoning_content": str(thought)}}:
                    self.reply.thought(thought)
            for block in listed(message.get("content")):
                self._read_block(block)
            if isinstance(metadata := message.get("response_metadata"), dict):
                self.check_ending(metadata)
        elif _role(message) not in ("user", "tool", "system"):
            self.reply.unread(message, "a message of the state")
        self._read_calls(message)

    def _read_block(self, block: Any) -> None:
        match block:
            case str(text) | {"type": "text", "text": str(text)} | {"refusal": str(text)}:
                self.reply.text(text)
            case {"type": "thinking" | "reasoning" as kind}:
                self.reply.thought(as_text(block.get(kind) or block.get("summary") or None))
            case {"url": str(url)} | {"image_url": str(url) | {"url": str(url)}}:
                self.reply.add(link(url, media_type=block.get("mime_type")))
            case {"type": kind} if kind in _SILENT_BLOCKS:
                pass
            case _:
                self.reply.unread(block, "a block of a message's content")

    def _read_calls(self, message: dict[str, Any]) -> None:
        self.add_usage(message.get("usage_metadata"))
        for call in [
            *listed(message.get("tool_calls")),
            *listed(message.get("invalid_tool_calls")),
        ]:
            match call:
                case {"name": str(name), "args": arguments}:
                    call_id = str(call.get("id") or uuid4())
                    self._chat.calls[call_id] = {"name": name, "arguments": arguments}
                    self.reply.tool_call(call_id, name=name, arguments=arguments)
                case _:
                    self.reply.unread(call, "a message's tool_calls", "tools")
        if _role(message) == "tool":
            call_id, result = str(message.get("tool_call_id")), decoded(message.get("content"))
            asked = self._chat.calls.get(call_id, {"name": as_text(message.get("name"))})
            error = result if message.get("status") == "error" else None
            self.reply.tool_call(call_id, **asked, result=result, error=error)


def _text(message: dict[str, Any]) -> str:
    def pieces() -> Iterator[str]:
        for block in listed(message.get("content")):
            match block:
                case str(text) | {"type": "text", "text": str(text)}:
                    yield text

    return "".join(pieces())
