"""`type: agno`: an agent or a team in Agno's AgentOS."""

import json
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import Field, model_validator

from anek.drivers.app_data import AppDataAgent
from anek.drivers.approvals import ApprovingConversation, ask_for_approval
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event
from anek.drivers.json_values import decoded_from_python, listed
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import StreamReader, add_drafts, link, replace_text
from anek.drivers.templates import as_text
from anek.inputs.validation import AnyCase
from anek.records import ChoicePart

_NOISE = (
    *("RunStarted", "RunContinued", "RunContentCompleted", "ModelRequest", "PreHook", "PostHook"),
    *("ReasoningStarted", "ReasoningCompleted", "MemoryUpdate", "SessionSummary", "Compression"),
    *("Compaction", "ParserModelResponse", "OutputModelResponse", "FollowupsStarted", "Task"),
)
_MEDIA = ("images", "videos", "audio", "files")


class AgnoAgent(AppDataAgent):
    """Agno's AgentOS. The url is its base."""

    type: Annotated[Literal["agno"], AnyCase]
    agent: str | None = Field(None, description="The agent's id.")
    team: str | None = Field(None, description="A team's id, in place of an agent's.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if bool(self.agent) == bool(self.team):
            raise ValueError('needs either "agent" or "team"')
        return self

    def driver(self, entry: AgentEntry) -> "RemoteDriver[AgnoConversation]":
        return RemoteDriver(Endpoint(entry, self, {"tools", "first_token"}), AgnoConversation)


class AgnoConversation(ApprovingConversation[AgnoAgent]):
    _pause: dict[str, Any] = {}

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        await self._run("runs", self.with_fields({"message": line}), reply)

    async def decide(self, is_approved: bool, reply: ReplyBuilder) -> None:
        if self.config.team:
            key, waiting = "requirements", self._pause.get("requirements")
            answers = [
                one
                | {"confirmation": is_approved}
                | {"tool_execution": one["tool_execution"] | {"confirmed": is_approved}}
                for one in listed(waiting)
            ]
        else:
            key, waiting = "tools", self._pause.get("tools")
            answers = [tool | {"confirmed": is_approved} for tool in listed(waiting)]
        path = f"runs/{quote(str(self._pause.get('run_id')), safe='')}/continue"
        await self._run(path, {key: json.dumps(answers)}, reply)

    async def _run(self, path: str, form: dict[str, Any], reply: ReplyBuilder) -> None:
        kind, name = (
            ("teams", self.config.team) if self.config.team else ("agents", self.config.agent)
        )
        form = {"session_id": self.session_id, "user_id": self.user_id, "stream": True} | form
        run = _Run(self, reply)
        await run.run(self.call(f"{kind}/{quote(str(name), safe='')}/{path}", form, as_form=True))
        self._pause = run.pause


class _Run(StreamReader):
    """A team's members stream their own runs, whose calls count and whose text is no reply."""

    ending = "RunCompleted"

    def __init__(self, chat: AgnoConversation, reply: ReplyBuilder) -> None:
        super().__init__(chat, reply)
        self.pause: dict[str, Any] = {}
        self._run_id: Any = None
        self._deltas: list[str] = []
        self._asides: dict[str, list[str]] = {}
        self._final: str = ""

    def read(self, event: Event) -> None:
        data = event.data if isinstance(event.data, dict) else {}
        self._run_id = self._run_id or data.get("run_id")
        is_own = data.get("run_id", self._run_id) == self._run_id
        match kind := str(data.get("event")).removeprefix("Team"):
            case "RunContent" | "RunIntermediateContent":
                self.reply.thought(as_text(data.get("reasoning_content")))
                text = as_text(data.get("content"))
                if is_own and kind == "RunContent":
                    self._deltas.append(text)
                    self.reply.text(text)
                else:
                    self._asides.setdefault(str(data.get("run_id")), []).append(text)
            case "ReasoningContentDelta" | "ReasoningStep":
                self.reply.thought(as_text(data.get("reasoning_content")))
            case "ToolCallStarted" | "ToolCallUpdated" | "ToolCallCompleted" | "ToolCallError":
                self._read_tool(data.get("tool"), data.get("error"))
            case "RunCompleted":
                self._complete(data) if is_own else None
            case "RunPaused":
                self._pause(data, is_own)
            case "RunError" | "RunCancelled":
                self.reply.error(data.get("content") or data.get("reason") or data)
            case "FollowupsCompleted":
                for followup in listed(data.get("followups")):
                    self.reply.add(ChoicePart(text=as_text(followup)))
            case "CustomEvent":
                self.app_data("CustomEvent", data)
            case _ if not kind.startswith(_NOISE):
                self.other(event)

    def _read_tool(self, tool: Any, error: Any = None) -> None:
        match tool:
            case {"tool_name": str(name)}:
                result = decoded_from_python(tool.get("result"))
                self.reply.tool_call(
                    as_text(tool.get("tool_call_id")) or None,
                    name=name,
                    arguments=tool.get("tool_args") or {},
                    result=result,
                    error=error or ((result or "failed") if tool.get("tool_call_error") else None),
                )
            case _:
                self.reply.unread(tool, "a tool event", "tools")

    def _pause(self, data: dict[str, Any], is_own: bool) -> None:
        for tool in listed(data.get("tools")):
            if not (isinstance(tool, dict) and tool.get("result")):  # It lists finished calls too.
                self._read_tool(tool)
        if is_own:
            self.is_whole, self.pause = True, data
            ask_for_approval(self.reply)

    def _complete(self, data: dict[str, Any]) -> None:
        self.is_whole, self._final = True, as_text(data.get("content"))
        self.add_usage(data.get("metrics"))
        for file in (file for key in _MEDIA for file in listed(data.get(key))):
            match file:
                case dict():
                    url = as_text(file.get("url")) or f"data:{file.get('mime_type') or ''}"
                    self.reply.add(link(url, file.get("filename"), file.get("mime_type")))
        match data:
            case {"citations": {"urls": list(cited)}}:
                for one in (one for one in cited if isinstance(one, dict) and one.get("url")):
                    self.reply.add(link(str(one["url"]), one.get("title")))

    def close(self) -> None:
        # The last event glues the messages together, so it counts only where a hook changed it.
        if self._final.strip() not in "".join(self._deltas):
            replace_text(self.reply, [self._final])
        add_drafts(self.reply, map("".join, self._asides.values()))
