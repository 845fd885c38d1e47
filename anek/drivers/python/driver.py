"""`type: python`, and an object given to anek.run: an agent in anek's own process."""

from collections.abc import Mapping
from contextlib import aclosing, nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from anek.config.agents import BaseAgent
from anek.config.settings import Settings
from anek.drivers.entry import AgentEntry
from anek.drivers.layout import ReplyLayout
from anek.drivers.protocol import Ability
from anek.drivers.python.session import NO_GREETING, PythonSession, PythonSubject
from anek.drivers.python.target import read_target
from anek.errors import Problem, Refused, Unmeasured
from anek.inputs.python_file import load_object
from anek.inputs.validation import AnyCase
from anek.records import Agent


class PythonAgent(BaseAgent):
    """A function or class that runs in anek's process."""

    type: Annotated[Literal["python"], AnyCase]
    target: str = Field(description="file.py:name, with the file relative to the config.")
    handoff_path: str | None = Field(
        None, description="What is set, in the dict that it returns, when a person takes over."
    )

    def driver(self, entry: AgentEntry) -> "PythonDriver":
        target = load_object(self.target, entry.settings.base if entry.key else Path())
        timeout = entry.choose("timeout", self.timeout)
        driver = PythonDriver(entry.name, target, self.target, timeout, entry.settings)
        driver.subject.handoff = ReplyLayout.of(entry, self).handoff
        return driver


class PythonDriver:
    def __init__(
        self, name: str, target: object, shown: str, timeout: float, settings: Settings
    ) -> None:
        self.agent = Agent(name=name, type="python", target=shown)
        try:
            self.subject = PythonSubject(
                target, read_target(target), shown, timeout, settings.secrets
            )
        except ValueError as error:
            raise Refused(Problem(f"the agent {shown} {error}.")) from None

    def lacks(self, ability: Ability) -> str | None:
        if ability == "health":
            return "A python agent has no URL. Remove the step, or test the agent over HTTP."
        if ability == "handoff" and not self.subject.handoff:
            return "Have the agent return a dict, and set handoff_path in its entry in the config."
        if (signature := self.subject.target.signature) is None:
            return None
        if ability == "greeting" and not hasattr(self.subject.given, "greet"):
            return NO_GREETING
        if ability in ("headers", "fields", "history") and ability not in signature.extras:
            return f'Give the agent\'s function a parameter named "{ability}".'
        if ability in ("tools", "context", "raw") and signature.returns_text:
            return "Have the agent return anek.Reply(text, tool_calls=..., context=..., raw=...)."
        if ability == "first_token" and signature.returns_text:
            return "Have the agent yield its reply in pieces."
        return None

    def running(self) -> nullcontext[None]:
        return nullcontext()

    def session(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> "aclosing[PythonSession]":
        return aclosing(PythonSession(self.subject, headers, fields))

    async def check_health(self, url: str) -> None:
        raise Unmeasured("setup", str(self.lacks("health")))
