"""`type: direct_line`: a Bot Framework bot behind Direct Line 3, whose replies are polled for."""

import asyncio
from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import Field

from anek.drivers.app_data import AppDataAgent
from anek.drivers.conversation import Conversation
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, excerpt, what_came
from anek.drivers.json_values import listed
from anek.drivers.protocols.direct_line_cards import read_action, read_attachment
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import add_drafts, field_of
from anek.drivers.templates import as_text
from anek.errors import AgentFault, Unmeasured
from anek.inputs.validation import AnyCase, Seconds
from anek.records import ChoicePart, HandoffPart

Activity = dict[str, Any]
_USUAL_QUIET_SECONDS = 0.3
_TYPING_SECONDS = 3
# What the error handler of Microsoft's templates says. Only an emulator also gets the trace.
_STOCK_ERROR = ("The bot encountered an error or bug.", "The agent encountered an error or bug.")
_NOISE = ("typing", "trace", "conversationUpdate", "messageReaction", "endOfConversation", "delay")
_SET_QUIET = "Set quiet to more than the bot's longest pause."


class DirectLineAgent(AppDataAgent):
    """Bot Framework's Direct Line 3. The url ends in /directline."""

    type: Annotated[Literal["direct_line"], AnyCase]
    quiet: Seconds | None = Field(None, description="Seconds of silence that end a reply.")

    def driver(self, entry: AgentEntry) -> "RemoteDriver[DirectLineConversation]":
        return RemoteDriver(Endpoint(entry, self, {"greeting", "handoff"}), DirectLineConversation)


class DirectLineConversation(Conversation[DirectLineAgent]):
    async def open(self) -> None:
        started = await self.fetch(self.call("conversations", {"user": {"id": self.user_id}}))
        if isinstance(started.data, dict) and isinstance(started.data.get("token"), str):
            self.secrets.add(started.data["token"])
        self.session_id = field_of(started, "conversationId", self)
        self._activities = f"conversations/{quote(self.session_id, safe='')}/activities"
        self._watermark = ""
        self._own_ids: list[str] = []

    async def hear_greeting(self, reply: ReplyBuilder) -> None:
        await self._listen(reply)

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        await self._post({"text": line}, reply)

    async def click(self, choice: ChoicePart, reply: ReplyBuilder) -> None:
        is_activity = isinstance(choice.payload, dict)
        await self._post(choice.payload if is_activity else {"text": choice.text}, reply)

    async def _post(self, fields: Activity, reply: ReplyBuilder) -> None:
        activity = self.with_fields({"type": "message", "from": {"id": self.user_id}} | fields)
        posted = await self.fetch(self.call(self._activities, activity))
        self._own_ids.append(field_of(posted, "id", self))
        await self._listen(reply)

    async def _listen(self, reply: ReplyBuilder) -> None:
        """Most bots have said all by the time that they accept a line. Others answer later."""
        heard: list[Activity] = []
        polls = 0

        async def has_answered() -> bool:
            nonlocal polls
            polls += 1
            heard.extend(await self._poll(reply))
            return any(one.get("type") == "message" or _ends_the_turn(one) for one in heard)

        await self.poll(has_answered)
        last_heard = self.watch.elapsed
        while not any(map(_ends_the_turn, heard)):
            quiet = self.config.quiet or _USUAL_QUIET_SECONDS
            has_more = (
                heard[-1].get("type") == "typing" or heard[-1].get("inputHint") == "ignoringInput"
            )
            self.watch.allow(quiet)
            await asyncio.sleep(quiet)
            if news := await self._poll(reply):
                heard += news
                last_heard = self.watch.elapsed
                self.watch.allow(-quiet)
            elif not has_more or self.watch.elapsed - last_heard > _TYPING_SECONDS:
                if (polls > 1 or has_more) and self._own_ids and not self.config.quiet:
                    reply.unread(None, "what may come after a pause", hint=_SET_QUIET)
                break
        self.watch.rewind(last_heard)
        self.watch.stop()

    async def _poll(self, reply: ReplyBuilder) -> list[Activity]:
        """Reads, and returns, the bot's new activities in this turn."""
        since = f"?watermark={quote(self._watermark)}" if self._watermark else ""
        answer = await self.fetch(self.call(self._activities + since))
        match answer.data:
            case {"activities": list(every)} if all(isinstance(one, dict) for one in every):
                self._watermark = as_text(answer.data.get("watermark")) or self._watermark
            case _:
                raise AgentFault(f"a poll got no activities. {what_came([answer], self.secrets)}")
        *earlier_ids, own_id = self._own_ids or [""]
        echo = next((at for at, one in enumerate(every) if one.get("id") == own_id), 0)
        news = []
        for at, activity in enumerate(every):
            answers = activity.get("replyToId")
            if activity.get("id") in self._own_ids:
                continue
            if answers not in earlier_ids and (at >= echo or answers == own_id):
                news.append(activity)
            elif self.history and activity.get("type") == "message":  # Else it is the greeting.
                late = excerpt(as_text(activity.get("text") or activity), self.secrets)
                raise Unmeasured(
                    "setup", f'"{late}" came after the last reply seemed over. {_SET_QUIET}'
                )
        reply.http_status = self.connection.last_status
        for activity in news:
            reply.events.append(Event(as_text(activity), activity, is_json=True))
            _read_activity(activity, reply, self.config)
        return news


def _ends_the_turn(activity: Activity) -> bool:
    return (
        activity.get("type") in ("endOfConversation", "handoff")
        or activity.get("name") in ("turn.complete", "handoff.initiate")
        or activity.get("inputHint") == "expectingInput"
    )


def _read_activity(activity: Activity, reply: ReplyBuilder, config: DirectLineAgent) -> None:
    match activity:
        case {"type": "message", "text": text} if text in _STOCK_ERROR:
            reply.error(text)
        case {"type": "trace", "valueType": "https://www.botframework.com/schemas/error"}:
            reply.error(activity.get("value") or activity)
        case {"type": "message"}:
            reply.end_message()
            reply.message(as_text(activity.get("text")))
            for attachment in listed(activity.get("attachments")):
                read_attachment(attachment, reply)
            match activity:
                case {"suggestedActions": {"actions": actions}}:
                    for action in listed(actions):
                        read_action(action, reply)
            add_drafts(reply, [as_text(activity.get("speak"))])
            config.read_app_data("value", activity.get("value"), reply)
            # Beside a text or a card, channelData is the channel's own bookkeeping.
            if not (activity.get("text") or activity.get("attachments")):
                config.read_app_data("channelData", activity.get("channelData"), reply)
        case {"type": "handoff"} | {"type": "event", "name": "handoff.initiate"}:
            reply.add(HandoffPart())
        case {"type": "event", "name": "turn.complete"}:
            pass
        case {"type": "event"}:
            config.read_app_data(as_text(activity.get("name")), activity.get("value"), reply)
        case _ if activity.get("type") not in _NOISE:
            config.keep_unread(as_text(activity.get("type")), activity, reply, "text")
