"""What an A2A agent's results add up to: the state of its task, and the parts of its reply."""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from anek.drivers.bubbles import BubbleReader
from anek.drivers.protocols.a2a_wire import objects_in
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import as_text
from anek.records import LinkPart

_WRAPPERS = ("task", "message", "statusUpdate", "artifactUpdate")
WireParts = list[dict[str, Any]]


@dataclass
class TaskProgress:
    context_id: str = ""
    task_id: str = ""
    state: str = ""
    """`completed`, `input_required` and so on; `message` for a reply with no task."""
    status: WireParts = field(default_factory=list)
    artifacts: dict[str, WireParts] = field(default_factory=dict)
    shown: dict[str, WireParts] = field(default_factory=dict)
    """The artifacts of earlier turns, which a task that goes on repeats."""
    _notes: list[WireParts] = field(default_factory=list)
    """The messages of earlier states, such as "Looking that up"."""
    _history: list[WireParts] = field(default_factory=list)

    @property
    def status_text(self) -> str:
        return _text(self.status)

    def next_turn(self) -> "TaskProgress":
        artifacts = {key: list(parts) for key, parts in self.artifacts.items()}
        return TaskProgress(self.context_id, artifacts=artifacts, shown=self.artifacts)

    def take(self, data: Any) -> bool:
        """True for a change of status. A whole task may only repeat how it stood before."""
        result = data.get("result", data) if isinstance(data, dict) else None
        if not isinstance(result, dict):
            return False
        result = next((result[k] for k in _WRAPPERS if isinstance(result.get(k), dict)), result)
        self.context_id = str(result.get("contextId") or self.context_id)
        if "parts" in result:
            self.state, self.status = "message", [*self.status, *_parts(result)]
            return False
        is_update = "status" in result and "id" not in result
        if isinstance(status := result.get("status"), dict):
            self.task_id = str(result.get("taskId") or result.get("id") or self.task_id)
            said = _parts(status.get("message"))
            if self.status and self.state == "working" and (is_update or said != self.status):
                self._notes.append(self.status)
            state = str(status.get("state")).lower().removeprefix("task_state_")
            self.state, self.status = state.replace("-", "_"), said
        if history := objects_in(result.get("history")):
            since_the_line = list(takewhile(_is_the_agents, reversed(history)))
            self._history = list(map(_parts, reversed(since_the_line)))
        for artifact in objects_in(result.get("artifacts")) + objects_in([result.get("artifact")]):
            key = str(artifact.get("artifactId"))
            if result.get("append") is not True:
                self.artifacts[key] = []
            self.artifacts.setdefault(key, []).extend(_parts(artifact))
        return is_update

    def write_to(self, reply: ReplyBuilder, bubbles: BubbleReader) -> None:
        new = [parts for key, parts in self.artifacts.items() if parts != self.shown.get(key)]
        said = set(map(_text, new))
        answer = [*new, _less_repeated_text(self.status, said)]
        said.add(self.status_text)
        # A stream's notes may be the tokens of one message.
        notes = [[part for note in self._notes for part in note]] if self._notes else self._history
        for parts in notes:
            if parts not in (*new, self.status):
                _write(_less_repeated_text(parts, said), reply, bubbles, is_a_note=any(said))
        for parts in answer:
            _write(parts, reply, bubbles, is_a_note=False)


def _less_repeated_text(parts: WireParts, said: set[str]) -> WireParts:
    is_repeated = _text(parts) in said
    return [part for part in parts if not (is_repeated and _text([part]))]


def _write(
    parts: WireParts, reply: ReplyBuilder, bubbles: BubbleReader, *, is_a_note: bool
) -> None:
    reply.end_message()
    has_text = bool(_text(parts))
    for part in parts:
        marks = part["metadata"] if isinstance(part.get("metadata"), dict) else {}
        file = part["file"] if isinstance(part.get("file"), dict) else part
        if _is_a_thought(part):
            reply.thought(as_text(part.get("text")))
        elif isinstance(text := part.get("text"), str):
            reply.thought(text, may_be_shown=True) if is_a_note else reply.text(text)
        elif file.keys() & {"uri", "url", "bytes", "raw"}:
            name, url = file.get("name") or file.get("filename"), file.get("uri") or file.get("url")
            media_type = as_text(file.get("mimeType") or file.get("mediaType")) or None
            reply.add(LinkPart(url=as_text(url), text=as_text(name), media_type=media_type))
        elif "function" in str(marks.get("adk_type")) and isinstance(part.get("data"), dict):
            bubbles.read_if_no_message({"type": "function"} | part["data"])
        elif part.get("data") and (has_text or is_a_note):
            bubbles.read(part["data"], "a data part")
        elif part.get("data"):  # With no text beside it, the data is the answer.
            reply.message(as_text(part["data"]))
        elif rest := {key: part[key] for key in part.keys() - {"kind", "metadata"} if part[key]}:
            reply.unread(rest, "a part")


def _is_a_thought(part: dict[str, Any]) -> bool:
    marks = part.get("metadata")
    return isinstance(marks, dict) and True in (marks.get("adk_thought"), marks.get("thought"))


def _is_the_agents(message: dict[str, Any]) -> bool:
    return "agent" in str(message.get("role")).lower()


def _parts(holder: Any) -> WireParts:
    return objects_in(holder.get("parts")) if isinstance(holder, dict) else []


def _text(parts: WireParts) -> str:
    texts = (part.get("text") for part in parts if not _is_a_thought(part))
    return "".join(text for text in texts if isinstance(text, str))
