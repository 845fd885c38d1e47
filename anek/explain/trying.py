"""Sends a case's tries, and tells an agent that is down from one that some words break."""

from collections.abc import Sequence
from dataclasses import dataclass

from anek.analysis.troubles import is_unanswered
from anek.engine.scheduler import Scheduler
from anek.engine.slots import Halted
from anek.errors import Unmeasured
from anek.explain.case import FailedCase

_UNANSWERED_TO_SUSPECT = 3
_UNANSWERED_TO_BE_SURE = 6


class NoAnswer(Unmeasured):
    """Not even the plain lines get a reply."""


@dataclass
class AgentHealth:
    """What the tries of all cases have shown of one agent."""

    answers: int = 0
    down: str | None = None
    """Once this is said, nothing more is sent."""


class Tries:
    def __init__(
        self, case: FailedCase, scheduler: Scheduler, health: AgentHealth, most: int
    ) -> None:
        self._case, self._scheduler, self._health, self._most = case, scheduler, health, most
        self._plain = [line.plain for line in case.lines]
        self.sent = self.agent_calls = 0
        self._has_answered = False
        self.failing_replies: dict[tuple[str, ...], str] = {}
        self._unanswered: list[str] = []
        """The fault of each try since the last that got a reply."""

    @property
    def left(self) -> int:
        return self._most - self.sent

    @property
    def once_answered(self) -> bool:
        """If not, silence may only mean that this scenario always breaks the agent."""
        return self._has_answered or self._case.got_a_reply or self._case.plain_passed

    async def fails(self, lines: Sequence[str]) -> bool:
        failed = await self._send(lines)
        # Where the trial failed on its reply, no reply is another failure, and no evidence.
        while self._case.got_a_reply and self._is_brief_silence() and self.left:
            failed = await self._send(lines)
        if self._case.got_a_reply and self._unanswered:
            failed = list(lines) == self._plain  # Either way, it counts against a cause.
        if not self._is_brief_silence():
            await self.require_an_answer()
        return failed

    async def require_an_answer(self) -> None:
        """Failures with no reply are evidence only if the plain lines still get one after them."""
        health, answers = self._health, self._health.answers
        while 0 < len(self._unanswered) < _UNANSWERED_TO_BE_SURE and self.left:
            await self._send(self._plain)
        is_sure = len(self._unanswered) >= _UNANSWERED_TO_BE_SURE
        if not is_sure and (self._has_answered or not self._unanswered):
            return
        fault = self._unanswered[-1]
        if self.once_answered and health.answers == answers:
            health.down = health.down or is_down(fault)
        raise NoAnswer("agent", health.down or fault)

    def _is_brief_silence(self) -> bool:
        return 0 < len(self._unanswered) < _UNANSWERED_TO_SUSPECT

    async def _send(self, lines: Sequence[str]) -> bool:
        if self._health.down:
            raise NoAnswer("agent", self._health.down)
        self.sent += 1
        try:
            attempt = await self._scheduler.attempt(self._case.task(lines, self.sent))
        except Halted as halted:
            raise self._scheduler.stop or halted from None
        transcript, grading = attempt.transcript, attempt.grading
        turns, fault = transcript.turns, grading.fault
        self.agent_calls += len(turns)
        if grading.status not in ("passed", "failed"):
            messages = "; ".join(verdict.message for verdict in grading.steps if verdict.message)
            source, message = (fault.source, fault.message) if fault else ("judge", messages)
            raise Unmeasured(source, f"{source}: {message}")
        if transcript.fault and is_unanswered(transcript):
            self._unanswered.append(transcript.fault.message)
            reply = f"(no reply: {transcript.fault.message})"
        else:
            self._unanswered, self._has_answered = [], True
            self._health.answers += 1
            reply = turns[-1].reply if turns else ""
        if grading.status == "failed":
            self.failing_replies[tuple(lines)] = reply
        return grading.status == "failed"


def is_down(fault: str) -> str:
    return f"the agent is down: {fault}"
