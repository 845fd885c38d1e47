"""`type: gradio`: a ChatInterface, through the queue that Gradio's own clients use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from anek.drivers.app_data import AppDataAgent
from anek.drivers.conversation import Conversation
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, what_came
from anek.drivers.json_values import listed
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import StreamReader, add_drafts, field_of, link
from anek.drivers.templates import as_text
from anek.errors import AgentFault, Unmeasured
from anek.inputs.validation import AnyCase
from anek.records import ChoicePart, ThoughtPart

_NOISE = ("estimation", "process_starts", "progress", "heartbeat", "close_stream")


class GradioAgent(AppDataAgent):
    """A Gradio ChatInterface. The url is its page."""

    type: Annotated[Literal["gradio"], AnyCase]
    api_name: str | None = Field(None, description="Which chat, on a page that has several.")

    def driver(self, entry: AgentEntry) -> "RemoteDriver[GradioConversation]":
        endpoint = Endpoint(entry, self, {"first_token", "greeting"})
        return RemoteDriver(endpoint, partial(GradioConversation, {}))


@dataclass
class GradioChat:
    """What the page's config says of one ChatInterface."""

    queue: str
    index: int
    is_multimodal: bool
    other_inputs: list[Any]
    """What the page would send after the line. The server fills in the history itself."""
    chatbot: dict[str, Any]


def find_chats(page: Any) -> dict[str, GradioChat]:
    """By API name: the endpoints that take a line and a history, and give a reply and a history."""
    chats: dict[str, GradioChat] = {}
    try:
        components = {component["id"]: component for component in page["components"]}
        chatbots = [one["props"] for one in components.values() if one["type"] == "chatbot"]
        for endpoint in page["dependencies"]:
            inputs = [components[own_id] for own_id in endpoint["inputs"]]
            outputs = [components[own_id]["type"] for own_id in endpoint["outputs"]]
            match [one["type"] for one in inputs], outputs:
                case ["textbox" | "multimodaltextbox" as box, "state", *_], ["json", "state", *_]:
                    chats[endpoint["api_name"]] = GradioChat(
                        queue=f"{page.get('api_prefix', '')}/queue",
                        index=endpoint["id"],
                        is_multimodal=box != "textbox",
                        other_inputs=[one["props"].get("value") for one in inputs[1:]],
                        chatbot=chatbots[min(len(chats), len(chatbots) - 1)],
                    )
    except (LookupError, TypeError, AttributeError):
        return {}
    return chats


class GradioConversation(Conversation[GradioAgent]):
    def __init__(self, chats: dict[str, GradioChat], *rest: Any) -> None:
        super().__init__(*rest)
        self._chats = chats
        """Shared by the run's conversations, so that the page is fetched once."""

    async def open(self) -> None:
        if not self._chats:
            page = await self.fetch(self.call("config"))
            self._chats.update(find_chats(page.data))
            if not self._chats:
                came = what_came([page], self.secrets)
                raise AgentFault(f"the page has no Gradio ChatInterface. {came}")
        name = (self.config.api_name or next(iter(self._chats))).removeprefix("/")
        if name not in self._chats:
            names = ", ".join(self._chats)
            raise Unmeasured("setup", f'no chat has the api_name "{name}". Choose from: {names}')
        self._chat = self._chats[name]

    async def hear_greeting(self, reply: ReplyBuilder) -> None:
        chatbot = self._chat.chatbot
        _read_messages(chatbot.get("value") or chatbot.get("placeholder"), reply)
        for example in listed(chatbot.get("examples")):
            match example:
                case {"text": str(text)}:
                    reply.add(ChoicePart(text=example.get("display_text") or text, payload=text))

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        chat = self._chat
        said = {"text": line, "files": []} if chat.is_multimodal else line
        body = {"data": [said, *chat.other_inputs], "fn_index": chat.index}
        body = self.with_fields(body | {"session_hash": self.session_id})
        field_of(await self.fetch(self.call(f"{chat.queue}/join", body)), "event_id", self)
        await _Job(self, reply).run(self.call(f"{chat.queue}/data?session_hash={self.session_id}"))


class _Job(StreamReader):
    """The first value comes whole, each later one as edits, and the last whole again."""

    ending = "process_completed"

    def __init__(self, chat: GradioConversation, reply: ReplyBuilder) -> None:
        super().__init__(chat, reply)
        self._value: list[Any] = []
        self._replaced: list[Any] = []
        self._failures: list[Any] = []

    def read(self, event: Event) -> None:
        match data := event.data:
            case {"msg": "process_generating", "output": {"data": [value, *_]}, "success": True}:
                if value:
                    self.conversation.watch.note_text()
                if self._value:
                    self._edit(value)
                else:
                    self._value = [value]
                event.data = value  # The rest is timings, for each token.
            case {"msg": "process_completed", "output": {"data": [value, *_]}, "success": True}:
                self._replaced += self._value
                self._value, self.is_whole = [value], True
            case {"success": False, "output": {"error": error}}:
                self._failures.append(error or "the app raised an error. Look in its log.")
            case {"success": False} | {"msg": "unexpected_error" | "queue_full"}:
                self._failures.append(data.get("message") or data)
            case {"msg": "log", "log": toast}:
                self._replaced.append(as_text(toast))
            case {"msg": kind} if kind in _NOISE:
                pass
            case _:
                self.other(event)

    def _edit(self, edits: Any) -> None:
        try:
            for action, path, new in edits:
                parent, last = self._value, 0
                for step in path:
                    parent, last = parent[last], step
                if action == "append":
                    parent[last] += new
                elif action == "add" and isinstance(parent, list):
                    parent.insert(last, new)
                elif action == "delete":
                    self._replaced.append(parent.pop(last))
                else:
                    self._replaced += [parent[last]] if action == "replace" else []
                    parent[last] = new
        except (LookupError, TypeError, ValueError, AttributeError):
            self.reply.unread(edits, "an edit of the reply", "text")

    def close(self) -> None:
        for value in self._value:
            _read_messages(value, self.reply)
        add_drafts(self.reply, _texts(self._replaced))
        for failure in self._failures:
            self.reply.error(failure)


def _read_messages(value: Any, reply: ReplyBuilder) -> None:
    for message in listed(value):
        match message:
            case {"role": "user" | "system"}:
                pass
            case {"metadata": {"title": str(title)}, "content": content} if title:
                # It is shown folded under its title, which is how apps show thoughts and tools.
                text = "\n".join([title, *_texts(content)])
                reply.add(ThoughtPart(text=text, inline=True))
                continue
            case {"content": content}:
                _read_content(content, reply)
            case _:
                _read_content(message, reply)
        for option in listed(message.get("options")) if isinstance(message, dict) else ():
            match option:
                case {"value": str(payload)}:
                    reply.add(ChoicePart(text=str(option.get("label") or payload), payload=payload))
                case _:
                    reply.unread(option, "a message's options", "text")
        reply.end_message()


def _read_content(content: Any, reply: ReplyBuilder) -> None:
    for piece in listed(content):
        match piece:
            case str(text) | {"text": str(text)}:
                reply.message(text)
                _read_content(piece.get("files") if isinstance(piece, dict) else None, reply)
            case {"file": dict(file)} | ({"path": str()} as file):
                url = as_text(file.get("url") or file.get("path"))
                reply.add(link(url, piece.get("alt_text"), file.get("mime_type")))
            case _:
                reply.unread(piece, "a message's content", "text")


def _texts(value: Any) -> Iterator[str]:
    for piece in listed(value):
        if isinstance(piece, dict):
            yield from _texts(piece.get("content") or piece.get("text"))
        elif isinstance(piece, list):
            yield from _texts(piece)
        elif isinstance(piece, str):
            yield piece
