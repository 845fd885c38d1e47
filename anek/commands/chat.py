"""What `anek chat` does: holds one conversation with the agent, a line at a time."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager

from anek.config.settings import Settings
from anek.drivers.protocol import Ability, Session
from anek.engine.project import Project
from anek.errors import AgentFault, Problem, Refused, Unmeasured
from anek.records import ErrorPart, Message, Reply, Turn
from anek.steps.acting import chosen


class Chat:
    """A request that cannot be made raises Refused, and the chat can go on."""

    def __init__(self, settings: Settings) -> None:
        self._project = Project(settings)
        self.driver, *others = self._project.drivers().values()
        if others:
            raise Refused(Problem("a chat is with one agent", "Give --agent once."))
        self.turns: list[Turn] = []
        """Without their secrets."""
        self._session: Session
        self._latest: Turn | None = None

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._project.models.aclose)
            await stack.enter_async_context(self.driver.running())
            self._session = await stack.enter_async_context(self.driver.session({}, {}))
            yield

    async def say(self, line: str) -> Turn:
        return await self._turn(self._session.send(line), line, "typed")

    async def click(self, button: str) -> Turn:
        """By its label, or by its place from 1."""
        if not self._latest:
            raise Refused(Problem("no reply has offered a choice yet"))
        place = int(button) if button.isdecimal() and len(button) < 4 else 0
        try:
            choice = chosen(self._latest, "" if place else button, place or 1)
        except (AgentFault, Unmeasured) as fault:
            raise Refused(Problem(str(fault))) from None
        return await self._turn(self._session.choose(choice), choice.text, "clicked")

    async def greet(self) -> Turn:
        self._require("greeting")
        if self._latest:
            raise Refused(Problem("this conversation is already open", "Type :new first."))
        return await self._turn(self._session.greet(), "", "opened")

    async def restart(self) -> None:
        self._require("restart")
        await self._session.restart()
        self._latest = None

    def _require(self, ability: Ability) -> None:
        if hint := self.driver.lacks(ability):
            raise Refused(Problem(f"{self.driver.agent.name} cannot do that", hint))

    async def _turn(self, request: Awaitable[Reply], sent: str, how: str) -> Turn:
        """A fault becomes an error in the reply, under whatever had come."""
        try:
            reply = await request
        except (AgentFault, Unmeasured) as fault:
            partial = fault.partial if isinstance(fault, AgentFault) else None
            reply = partial if isinstance(partial, Reply) else Reply(partial or "")
            reply.messages.append(Message(parts=[ErrorPart(text=str(fault))]))
        said = {"action": 0, "intent": sent, "sent": sent, "voice": "as_written", "how": how}
        restarted = bool(self.turns) and not self._latest
        self._latest = Turn(**(said | vars(reply)), restarted=restarted)
        self.turns.append(self._project.settings.secrets.scrub(self._latest))
        return self.turns[-1]
