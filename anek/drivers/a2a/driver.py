"""`type: a2a`: protocol 1.0 or 0.3, as the agent's card says."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from anek.config.agents import A2AAgent
from anek.drivers.a2a.wire import CARD_PATHS, Interface, Progress, choose_interface, is_card
from anek.drivers.addresses import check_url, public_url, resolve, same_origin
from anek.drivers.call import Call
from anek.drivers.entry import Entry
from anek.drivers.events import Event, check_for_error, excerpt
from anek.drivers.faults import BadStatus
from anek.drivers.protocol import Ability
from anek.drivers.reading import Reader, Shape
from anek.drivers.remote import Conversation, RemoteDriver
from anek.drivers.timing import Stopwatch, timed
from anek.errors import AgentFault
from anek.inputs.headers import merge_headers
from anek.records import Reply

_UNDER_WAY = ("submitted", "working")
_ANSWERED = ("message", "completed", "input_required")
_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.05, 0.5


def card_urls(url: str) -> list[str]:
    """The URL itself if it names a card; else the usual places under it, then under its host."""
    address, mark, query = url.partition("?")
    if address.endswith(".json"):
        return [url]
    bases = (address.rstrip("/") + "/", resolve(url, "/"))
    return list(dict.fromkeys(b + path + mark + query for b in bases for path in CARD_PATHS))


class A2ADriver(RemoteDriver):
    def __init__(self, entry: Entry, config: A2AAgent) -> None:
        super().__init__(entry, config, "a2a")
        self.config = config
        self.shape = Shape(
            tool_calls=entry.place(config.tool_calls_path, "tool_calls_path"),
            context=entry.place(config.context_path, "context_path"),
        )
        entry.check_template(self.url, self.known, "url")
        if config.endpoint:
            with entry.checking("endpoint", subject="endpoint"):
                check_url(resolve(self.url, config.endpoint))
        self.interface: Interface | None = None
        self.reading_card = asyncio.Lock()

    def lacks(self, ability: Ability) -> str | None:
        if ability == "first_token" and self.config.stream is False:
            return 'Take "stream: false" off the agent in the config.'
        return super().lacks(ability)

    def new_conversation(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> "A2AConversation":
        return A2AConversation(self, headers, fields)


class A2AConversation(Conversation):
    driver: A2ADriver

    def __init__(
        self, driver: A2ADriver, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> None:
        super().__init__(driver, headers, fields)
        self._last = Progress()

    async def exchange(self, message: str, watch: Stopwatch) -> Reply:
        interface = self.driver.interface or await self.read_card()
        watch.allow(watch.elapsed)
        watch.rewind(0)
        ids = {"contextId": self._last.context_id} if self._last.context_id else {}
        shown: dict[str, str] = {}
        if self._last.state == "input_required":
            # Only then: a finished task cannot take another message.
            ids["taskId"], shown = self._last.task_id, self._last.artifacts
        progress = Progress(self._last.context_id, artifacts=dict(shown))
        reader = Reader(self.driver.shape, watch, self.secrets)

        def take(event: Event) -> bool:
            if reader.take(event) and event.is_done:
                return True
            check_for_error(event, self.secrets)
            is_update = progress.take(event.data)
            watch.revise(_new_artifacts(progress, shown), streamed=event.streamed)
            return is_update and progress.state not in _UNDER_WAY

        await self._call(interface.send(message, ids, self.fields), watch, take)
        is_stream = any(event.streamed for event in reader.events)
        if is_stream and progress.state in ("", *_UNDER_WAY):
            raise AgentFault("the stream broke off before the task had ended")
        pause = _FIRST_POLL_SECONDS
        while progress.state in _UNDER_WAY:
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_POLL_SECONDS)
            reader = Reader(self.driver.shape, watch, self.secrets)
            await self._call(interface.get_task(progress.task_id), watch, take)
        self._last = progress
        if progress.state and progress.state not in _ANSWERED:
            said = excerpt(progress.status_text, self.secrets)
            raise AgentFault(f"the task ended as {progress.state}: {said}")
        texts = dict.fromkeys([*_new_artifacts(progress, shown), progress.status_text])
        text = "\n".join(filter(None, texts)) or progress.history_text
        watch.revise([text], streamed=is_stream)
        return reader.reply()

    async def _call(self, call: Call, watch: Stopwatch, take: Callable[[Event], bool]) -> None:
        driver = self.driver
        if driver.config.endpoint or same_origin(call.url, driver.url):
            call = replace(call, headers=merge_headers(call.headers, self.headers()))
            await self.connection.exchange(call, watch, take)
            return
        try:
            await self.anonymous.exchange(call, watch, take)
        except AgentFault as fault:
            raise AgentFault(
                f"{fault} The agent card points to another origin, "
                f"{public_url(call.url, self.secrets)}, which gets none of your headers. "
                "To send them there, or to use another address, set endpoint in the agent's config."
            ) from None

    async def read_card(self) -> Interface:
        driver = self.driver
        async with driver.reading_card:
            if driver.interface is None:
                url, card = await self._find_card()
                interface = choose_interface(card)
                try:
                    interface.url = resolve(url, driver.config.endpoint or interface.url)
                    check_url(interface.url)
                except ValueError as error:
                    message = f"the address in the agent card {error}. Set endpoint in the config."
                    raise AgentFault(message) from None
                if driver.config.stream is not None:
                    interface.streams = driver.config.stream
                driver.interface = interface
            return driver.interface

    async def _find_card(self) -> tuple[str, dict[str, Any]]:
        urls = card_urls(self.url())
        for url in urls:
            try:
                async with timed(self.driver.timeout) as watch:
                    answer = await self.connection.fetch(Call("GET", url, self.headers()), watch)
            except BadStatus as fault:
                if fault.status in (404, 405):
                    continue
                raise AgentFault(f"the agent card cannot be read: {fault}") from None
            if is_card(answer.data):
                return url, answer.data
        shown = public_url(urls[0], self.secrets)
        raise AgentFault(f"there is no agent card at {shown}. Set url to the card's address.")


def _new_artifacts(progress: Progress, shown: dict[str, str]) -> list[str]:
    """A task that goes on repeats the artifacts of its earlier turns."""
    return [text for key, text in progress.artifacts.items() if text and text != shown.get(key)]
