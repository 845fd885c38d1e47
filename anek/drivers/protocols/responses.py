"""`type: responses`: an agent behind OpenAI's Responses API, which runs its own tools."""

from typing import Annotated, Any, Literal

from pydantic import Field

from anek.drivers.addresses import api_url
from anek.drivers.app_data import AppDataAgent
from anek.drivers.approvals import ApprovingConversation, ask_for_approval
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event
from anek.drivers.json_values import decoded, listed
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import StreamReader, link
from anek.drivers.templates import as_text
from anek.inputs.validation import AnyCase, Json

_ARGUMENTS = ("arguments", "input", "action", "operation", "queries", "code", "revised_prompt")
_RESULTS = ("output", "outputs", "results")
# These events repeat what an item holds when it is done, or only tell of progress.
_NOISE = (
    *("response.created", "response.queued", "response.in_progress", "response.compaction."),
    *("response.content_part.", "response.output_text.", "response.refusal."),
    *("response.reasoning", "response.mcp_list_tools."),
)


class ResponsesAgent(AppDataAgent):
    """OpenAI's Responses API. The url is a base, such as http://host/v1, or the full path."""

    type: Annotated[Literal["responses"], AnyCase]
    model: str | None = Field(None, description="The request's `model`.")
    options: dict[str, Json] = Field({}, description="More request fields, such as tools.")

    def driver(self, entry: AgentEntry) -> "RemoteDriver[ResponsesConversation]":
        endpoint = Endpoint(entry, self, {"tools", "first_token", "history"})
        endpoint.url = api_url(endpoint.url, "/responses")
        return RemoteDriver(endpoint, ResponsesConversation)


class ResponsesConversation(ApprovingConversation[ResponsesAgent]):
    """A server that stores its responses is told the last one's id. Any other gets every item."""

    async def open(self) -> None:
        self._unstored: list[Any] = [{"role": p.role, "content": p.text} for p in self.history]
        self._previous: str | None = None
        self._awaited: list[Any] = []

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        await self._create([*self._answers(False), {"role": "user", "content": line}], reply)

    async def decide(self, is_approved: bool, reply: ReplyBuilder) -> None:
        await self._create(self._answers(is_approved), reply)

    def _answers(self, is_approved: bool) -> list[Any]:
        answer = {"type": "mcp_approval_response", "approve": is_approved}
        return [answer | {"approval_request_id": request_id} for request_id in self._awaited]

    async def _create(self, said: list[Any], reply: ReplyBuilder) -> None:
        sent = [*self._unstored, *said]
        body = {"model": self.config.model, "stream": True, **self.config.options}
        body |= {"input": sent, "previous_response_id": self._previous}
        body = {key: value for key, value in body.items() if value is not None}
        reader = _Output(self, reply)
        await reader.run(self.call(body=self.with_fields(body)))
        if reply.has_failed:
            return
        self._awaited, response = list(reader.awaited), reader.response
        if response.get("store") and response.get("id"):
            self._previous, self._unstored = response["id"], []
        else:
            self._unstored = [*sent, *listed(response.get("output"))]

    def explain_silence(self, reply: ReplyBuilder) -> str | None:
        for call in reply.build().tool_calls or ():
            if call.result is None and not call.error:
                return f': it asks its client to run the tool "{call.name}". Use type: model.'
        return ": its output has no message."


class _Output(StreamReader):
    """The last event may lack text that was streamed, and may hold items that were not."""

    ending = "response.completed"

    def __init__(self, chat: ResponsesConversation, reply: ReplyBuilder) -> None:
        super().__init__(chat, reply)
        self.response: dict[str, Any] = {}
        self.awaited: dict[str, None] = {}
        self._said: dict[str, list[str]] = {}
        self._thoughts: list[str] = []
        self._done: set[str] = set()
        self._unclaimed: dict[str, None] = {}
        """Arguments that were streamed, and that no item has held yet."""

    def read(self, event: Event) -> None:
        match data := event.data:
            case {"type": "response.output_text.delta" | "response.refusal.delta", "delta": str(d)}:
                self._said.setdefault(item_id := str(data.get("item_id")), []).append(d)
                self.reply.text(d, item_id)
            case {"type": str(kind), "delta": str(d)} if kind.startswith("response.reasoning"):
                self._thoughts.append(d)
                self.reply.thought(d)
            case {"type": "response.output_item.added", "item": {"type": str(kind)} as item}:
                if kind.endswith("_call"):
                    self._read_call(kind, item)
            case {"type": "response.output_item.done", "item": item}:
                self._read_item(item)
            case {
                "type": "response.completed" | "response.failed" | "response.incomplete",
                "response": dict(response),
            } | ({"object": "response"} as response):
                self._finish(response)
            case {"type": str(kind), "arguments": str(arguments)} if _tells_of_a_call(kind):
                self._unclaimed |= {arguments: None} if decoded(arguments) else {}
            case {"type": str(kind)} if kind.startswith(_NOISE) or _tells_of_a_call(kind):
                pass
            case _:
                self.other(event)

    def _finish(self, response: dict[str, Any]) -> None:
        self.is_whole, self.response = True, response
        for item in listed(response.get("output")):
            self._read_item(item)
        for arguments in self._unclaimed:
            self.reply.unread(decoded(arguments), "the arguments of a call with no item", "tools")
        self.add_usage(response.get("usage"))
        if self.awaited:
            ask_for_approval(self.reply)
        match response:
            case {"error": {"message": said}} | {"error": str(said)} if said:
                self.reply.error(said)
            case {"status": status} if status not in (None, "completed"):
                why = as_text(response.get("incomplete_details"))
                self.reply.error(f"the response is {status} {why}")

    def _read_item(self, item: Any) -> None:
        item_id = as_text(item.get("id")) if isinstance(item, dict) else ""
        match item:
            case {"type": str(kind)} if kind.endswith(("_call", "_call_output")):
                self._read_call(kind, item)
            case {"type": "mcp_approval_request"}:
                self.awaited[item_id] = None
                self._read_call("mcp_call", item)
            case _ if item_id in self._done:
                pass
            case {"type": "message", "content": content}:
                self._read_message(item_id, listed(content))
            case {"type": "reasoning"}:
                blocks = [*listed(item.get("summary")), *listed(item.get("content"))]
                texts = [as_text(one.get("text")) for one in blocks if isinstance(one, dict)]
                streamed = "".join(self._thoughts)
                self.reply.thought("\n".join(text for text in texts if text not in streamed))
            case {"type": "mcp_list_tools" | "mcp_approval_response" | "compaction"}:
                pass
            case _:
                self.reply.unread(item, "an item of the output")
        self._done |= {item_id} - {""}

    def _read_message(self, item_id: str, blocks: list[Any]) -> None:
        texts, others = [], []
        for block in blocks:
            match block:
                case str(text) | {"text": str(text)} | {"refusal": str(text)}:
                    texts.append(text)
                    others += listed(block.get("annotations")) if isinstance(block, dict) else []
                case _:
                    self.reply.unread(block, "a block of a message")
        whole = "".join(texts)
        streamed = "".join(self._said.get(item_id, ()))
        # Some gateways give an item another id in the last event.
        is_repeat = self.is_whole and whole in map("".join, self._said.values())
        if streamed and whole.startswith(streamed):
            self.reply.text(whole[len(streamed) :], item_id)
        elif not is_repeat:
            self.reply.message(whole)
        self._said[item_id] = [whole]
        for note in others:
            match note:
                case {"url": str(url)}:
                    self.reply.add(link(url, note.get("title")))

    def _read_call(self, kind: str, item: dict[str, Any]) -> None:
        call = self.reply.tool_call(as_text(item.get("call_id") or item.get("id")) or None)
        if not kind.endswith("_output"):
            call.name = as_text(item.get("name")) or kind.removesuffix("_call")
        if key := next((key for key in _ARGUMENTS if item.get(key)), None):
            self._unclaimed.pop(as_text(item[key]), None)
            is_whole = key == "arguments" or isinstance(item[key], dict)
            call.arguments = item[key] if is_whole else {key: item[key]}
        call.result = next((decoded(item[key]) for key in _RESULTS if item.get(key)), call.result)
        call.error = item.get("error") or ("failed" if item.get("status") == "failed" else None)


def _tells_of_a_call(kind: str) -> bool:
    return kind.startswith("response.") and "_call" in kind
